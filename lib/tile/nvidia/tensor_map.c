/* A tensor map usually describes one tensor, and the host encodes it for each launch. Ours
 * describes all of memory, and two of a box's coordinates spell its address. So the map is a
 * constant of the kernel, and a launch needs neither a further argument nor a workspace.
 *
 * The other two axes are just as long as the box. To copy less, a box starts part of the way along
 * them, from an address that is as much lower. What then lies past their ends arrives as zero. */
#include "tile/nvidia/tensor_map.h"

#include "tile/nvidia/ptx.h"

enum { UNIT = 16, ADDRESS_LENGTH = 1 << 30 }; /* so that two axes span 64 bits */

typedef enum { BYTES, ROWS, LOW_ADDRESS, HIGH_ADDRESS, RANK } MapAxis;

/* In the words that `cuTensorMapEncodeTiled` gives for it on sm_90. Strides count units, and
 * lengths are one less than they are. Zeros give the base address, bytes as elements, and zeros as
 * fill. */
static Line tensor_map(int32_t rows, int64_t pitch, bool fetches_pairs) {
  enum {
    FORMAT = 2,
    STRIDES,
    LENGTHS = 8,
    BOX = 13,
    BOX_BYTES = 16,
    SWIZZLE_BYTES = 18,
    WORDS = 32
  };
  enum { SWIZZLE_128_BYTES = 3 << 13, PROMOTE_256_BYTES = 3 << 17 };
  const uint32_t words[WORDS] = {
      [FORMAT] = (RANK - 1) << 4 | SWIZZLE_128_BYTES | fetches_pairs * PROMOTE_256_BYTES,
      [STRIDES + ROWS - 1] = (uint32_t)(pitch / UNIT),
      [STRIDES + LOW_ADDRESS - 1] = 1,
      [STRIDES + HIGH_ADDRESS - 1] = ADDRESS_LENGTH,
      [LENGTHS + BYTES] = BAND_BYTES - 1,
      [LENGTHS + ROWS] = rows - 1,
      [LENGTHS + LOW_ADDRESS] = ADDRESS_LENGTH - 1,
      [LENGTHS + HIGH_ADDRESS] = ADDRESS_LENGTH - 1,
      [BOX] = (BAND_BYTES - 1) << 24,
      [BOX + ROWS] = rows - 1,
      [BOX_BYTES] = rows * BAND_BYTES,
      [SWIZZLE_BYTES] = CHUNK_BYTES,
  };
  Line text = format_line(".b32 data[%d] = {", WORDS);
  for (int32_t i = 0; i < WORDS; i++)
    APPEND(text.text, "%u%s", words[i], i + 1 < WORDS ? ", " : "}");
  return text;
}

/* Declares a variable named `data` in this state space. */
static Value address_of(Builder *b, const char *space, const char *declaration) {
  const Line text = format_line("{ .%s .align %d %s; cvta.%s.u64 $0, data; }", space, BAND_BYTES,
                                declaration, space);
  return ptx(b, text.text, b->i64, NO_VALUES);
}

/* Where a box starts along an axis, if it takes this length of it, or else the least. */
static Value shortfall(Builder *b, Value length, Value has_any, int32_t whole, int32_t least) {
  const Value missing = maximum(b, sub(b, int32(b, whole), length), 0);
  return choose(b, has_any, missing, int32(b, whole - least));
}

/* A box is one band of the tile. As in other copies, a piece that starts inside is copied whole.
 * With nothing inside, it would touch the base address, so it then takes one row of zeros. */
void copy_boxes(Builder *b, const TileLoader *loader, Value start, const Value extent[2],
                Value buffer, Value barrier) {
  const LdsLayout *layout = &loader->shape.layout;
  const Axis along = loader->spec.matrix.contiguous;
  const int32_t rows = box_rows(&loader->spec), box_bytes = rows * BAND_BYTES;
  const int64_t pitch = pitch_bytes(loader).constant;
  /* Memory is faster if L2 fetches a row's next line along with this one. */
  const bool fetches_pairs = layout->bytes % (2 * box_bytes) == 0 && pitch % (2 * BAND_BYTES) == 0;
  const Value map = address_of(b, "const", tensor_map(rows, pitch, fetches_pairs).text);
  const Value zeros = address_of(b, "global", format_line(".b8 data[%d]", BAND_BYTES).text);
  const Value first = emit(b, "llvm.ptrtoint", b->i64, VALUES(start));
  const Value row_bytes = bit_and(
      b, add(b, mul(b, extent[along], dtype_bytes(loader->spec.matrix.type)), UNIT - 1), -UNIT);
  const Value has_rows = greater(b, extent[other_axis(along)], 0);
  ptx(b, "mbarrier.expect_tx.relaxed.cta.shared.b64 [$0], $1;", NO_TYPE,
      VALUES(barrier, int32(b, layout->bytes)));
  for (int32_t band = 0; band < layout->bytes / box_bytes; band++) {
    const Value bytes = sub(b, row_bytes, band * BAND_BYTES);
    const Value has_any = bit_and(b, has_rows, greater(b, bytes, 0));
    Value at[RANK];
    at[BYTES] = shortfall(b, bytes, has_any, BAND_BYTES, UNIT);
    at[ROWS] = shortfall(b, extent[other_axis(along)], has_any, rows, 1);
    const Value source = choose(b, has_any, add(b, first, band * BAND_BYTES), zeros);
    const Value skipped = scale_add(b, at[ROWS], pitch, at[BYTES]);
    Value units = quotient(b, sub(b, source, widen(b, skipped)), UNIT);
    at[LOW_ADDRESS] = wrap(b, split_index(b, &units, ADDRESS_LENGTH));
    at[HIGH_ADDRESS] = wrap(b, units);
    ptx(b,
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[$0], [$1, {$2, $3, $4, $5}], [$6];",
        NO_TYPE,
        VALUES(add(b, buffer, band * box_bytes), map, at[BYTES], at[ROWS], at[LOW_ADDRESS],
               at[HIGH_ADDRESS], barrier));
  }
}
