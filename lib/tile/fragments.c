#include "tile/fragments.h"

#include "tile/buffer.h"
#include "tile/nvidia/matrix.h"
#include "tile/order.h"

/* In a transposing read each of 16 lanes names 8 bytes of a row, and gets 8 bytes of a column. */
enum { TRANSPOSED_LANES = 16, TRANSPOSED_BITS = 64, WIDEST_READ_BITS = 128 };

static const char *transposing_read(const Geometry *g, const FeedSpec *spec, Axis stored_along) {
  const int32_t bits = dtype_bits(spec->matrix.type), width = TRANSPOSED_BITS / bits;
  /* A read of several runs would reach past a wave's part of the tile. */
  const bool overreaches = width > spec->run && spec->wave_tile[DEPTH] % (width * depth_groups(g));
  if (stored_along == DEPTH || spec->of_scales || !g->design->transposes_reads || overreaches)
    return NULL;
  return bits == 16  ? "rocdl.ds.read.tr16.b64"
         : bits == 8 ? "rocdl.ds.read.tr8.b64"
         : bits == 4 ? "rocdl.ds.read.tr4.b64"
                     : NULL;
}

static bool reads_blocks(const Geometry *g, const FeedSpec *spec) {
  return g->design->reads_blocks && dtype_bits(spec->matrix.type) == 16;
}

/* The consecutive depths that one instruction reads. */
static int32_t read_width(const Geometry *g, const FeedSpec *spec, Axis stored_along) {
  return stored_along == DEPTH
             ? min_i32(spec->run, WIDEST_READ_BITS / dtype_bits(spec->matrix.type))
         : transposing_read(g, spec, OUTER) ? TRANSPOSED_BITS / dtype_bits(spec->matrix.type)
                                            : 1;
}

/* It is the width of what neighbouring groups of four rows are read for in one cycle. */
int32_t chunk_padding(const Geometry *g, const FeedSpec *spec) {
  const int32_t bits = dtype_bits(spec->matrix.type);
  if (!transposing_read(g, spec, spec->matrix.contiguous))
    return g->matrix->size == 32 ? 16 : 32;
  return (bits == 8 && g->matrix->size == 32 && spec->run >= read_width(g, spec, OUTER)) ||
                 (bits == 16 && spec->run == read_width(g, spec, OUTER))
             ? 32
             : 16;
}

int32_t fragment_reads(const Geometry *g, const FeedSpec *spec, const FeedShape *shape) {
  if (reads_blocks(g, spec))
    return works_in_teams(g) ? 0 : 1;
  return fragment_items(g) / read_width(g, spec, shape->stored_along);
}

int32_t feed_fragments(const Geometry *g, const FeedSpec *spec) {
  return blocks_in(g, spec->wave_tile[OUTER]) * steps_in(g, spec->wave_tile[DEPTH]);
}

Value first_read_offset(Kernel *k, const Feed *feed, int32_t block) {
  Builder *b = k->b;
  const FeedSpec *spec = &feed->spec;
  const Geometry *g = &k->geometry;
  if (works_in_teams(g))
    return int32(b, 0);
  Value outer = k->lane_row, depth = mul(b, k->depth_group, spec->run);
  if (reads_blocks(g, spec)) {
    const int32_t rows = feed->shape.stored_along == DEPTH ? g->matrix->size : 1;
    depth = k->lane;
    outer = split_index(b, &depth, rows);
    depth = mul(b, depth, rows);
  } else if (transposing_read(g, spec, feed->shape.stored_along)) {
    const int32_t width = read_width(g, spec, OUTER);
    const Value piece = split_index(b, &outer, TRANSPOSED_LANES / width);
    const int32_t run = min_i32(spec->run, width);
    depth = add(b, depth, split_index(b, &outer, run));
    depth = scale_add(b, split_index(b, &outer, width / run), run * depth_groups(g), depth);
    outer = scale_add(b, outer, TRANSPOSED_LANES, mul(b, piece, width));
  }
  outer = add(b, add(b, outer, feed->view.wave_start[OUTER]), block * k->geometry.matrix->size);
  if (is_thin(spec))
    outer = minimum(b, outer, spec->matrix.extent[OUTER] - 1);
  depth = add(b, depth, feed->view.wave_start[DEPTH]);
  const bool by_depth = feed->shape.stored_along == DEPTH;
  const Value byte =
      quotient(b, mul(b, by_depth ? depth : outer, dtype_bits(spec->matrix.type)), 8);
  return emit_lds_offset(b, &feed->shape.layout, (TilePosition){by_depth ? outer : depth, byte});
}

Value read_address(Kernel *k, const Feed *feed, Value tile) {
  /* With many reads, LLVM would hold an address for each, outside the loop. */
  const bool by_elements = read_width(&k->geometry, &feed->spec, feed->shape.stored_along) == 1;
  if (feed->spec.buffers + feed->spec.spare_buffers == 1 && !by_elements)
    return feed->lane_offset;
  const Value address = recomputed(k, add(k->b, feed->lane_offset, buffer_offset(k, feed, tile)));
  spend_vector(k, 1);
  return address;
}

static Value piece_pointer(Kernel *k, const Feed *feed, Value address, int32_t block,
                           int32_t depth) {
  Builder *b = k->b;
  const int32_t element_bits = dtype_bits(feed->spec.matrix.type);
  const int32_t outer = feed->shape.blocks_apart ? 0 : block * k->geometry.matrix->size;
  if (feed->shape.blocks_apart)
    address = add(b, address, feed->block_offsets[block]);
  const int32_t offset = feed->shape.stored_along == DEPTH
                             ? lds_offset(&feed->shape.layout, outer, depth * element_bits / 8)
                             : lds_offset(&feed->shape.layout, depth, outer * element_bits / 8);
  const bool swizzled = feed->shape.layout.swizzled;
  if (swizzled)
    address = step_swizzled(b, address, offset);
  return advance_by(b, emit(b, "llvm.inttoptr", type_of(k->lds), VALUES(address)),
                    swizzled ? 0 : offset);
}

static Value read_piece(Kernel *k, const Feed *feed, Value address, int32_t block, int32_t depth) {
  Builder *b = k->b;
  const FeedSpec *spec = &feed->spec;
  const Geometry *g = &k->geometry;
  const int32_t element_bits = dtype_bits(spec->matrix.type);
  const int32_t bits = read_width(g, spec, feed->shape.stored_along) * element_bits;
  const char *transposing = transposing_read(g, spec, feed->shape.stored_along);
  const int32_t unit = transposing && element_bits == 16 ? 16 : min_i32(bits, 32);
  const Type type = vector_type(integer_type(b, unit), bits / unit);
  if (depth >= spec->wave_tile[DEPTH])
    return zeros(b, type);
  const Value pointer = piece_pointer(k, feed, address, block, depth);
  if (transposing)
    return emit_with(b, transposing, type, VALUES(pointer), "{noalias_scopes = " COPY_SCOPE "}");
  /* A vector is aligned to its size unless it says otherwise. */
  return emit_with(b, "llvm.load", type, VALUES(pointer), "{noalias_scopes = " COPY_SCOPE "}");
}

Value read_fragment(Kernel *k, const Feed *feed, Value address, int32_t block, int32_t step) {
  const Geometry *g = &k->geometry;
  if (reads_blocks(g, &feed->spec)) {
    const int32_t depth = step * fragment_depth(g);
    return read_blocks(k, piece_pointer(k, feed, address, block, depth),
                       feed->shape.stored_along == OUTER,
                       depth + g->matrix->depth >= feed->spec.wave_tile[DEPTH]);
  }
  const int32_t count = fragment_reads(g, &feed->spec, &feed->shape);
  Value pieces[MAX_FRAGMENT_ITEMS];
  for (int32_t i = 0; i < count; i++) {
    const int32_t item = step * fragment_items(g) + i * fragment_items(g) / count;
    pieces[i] = read_piece(k, feed, address, block, item_depth(g, item, feed->spec.run));
  }
  const int32_t words = fragment_items(g) * dtype_bits(feed->spec.matrix.type) / 32;
  return bitcast(k->b, concatenate(k->b, (Values){count, pieces}), vector_type(k->b->i32, words));
}

Value read_scale(Kernel *k, const Feed *feed, Value address, int32_t block, int32_t step) {
  enum { F32_FRACTION_BITS = 23 };
  Builder *b = k->b;
  const Value piece = read_piece(k, feed, address, block, step * lane_groups(&k->geometry));
  const Value scale = extend(b, vector_item(b, piece, 0), b->i32);
  return feed->spec.matrix.type == DTYPE_F32
             ? binary_integer(b, SHIFT_RIGHT, scale, F32_FRACTION_BITS)
             : scale;
}
