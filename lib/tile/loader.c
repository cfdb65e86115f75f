#include "tile/loader.h"

#include "tile/buffer.h"
#include "tile/fragments.h"
#include "tile/order.h"
#include "tile/pages.h"
#include "tile/patches.h"
#include "tile/pipeline.h"

enum {
  WORD_BYTES = 4,
  WIDE_COPY_BYTES = 16,
  MAX_HELD_OFFSETS = 8, /* with more copies than this, each works out its own address */
  STAGED_LOADS = 16,    /* in flight at once */
  SWIZZLED_DEPTH = 16,  /* that one read may span */
  COPY_INSTRUCTIONS = 3,
  OFFSET_INSTRUCTIONS = 3,
  GATHER_INSTRUCTIONS = 24,
};

static Size row_length(const Matrix *matrix) { return matrix->extent[matrix->contiguous]; }

static bool ends_loosely(const LoaderSpec *spec) {
  return spec->loose_end && spec->moving == spec->matrix.contiguous;
}

/* Those that a workgroup's wide copies take a line of at once. */
static int32_t round_rows(const MmaLayout *mma) {
  return workgroup_threads(mma) * WIDE_COPY_BYTES / BAND_BYTES;
}

static bool holds_offsets(const LoaderSpec *spec, const LoaderShape *shape) {
  return shape->direct && !shape->by_lines && !spec->matrix.gather.bytes && !spec->checks_rows &&
         shape->copies <= (shape->lane_bytes > WORD_BYTES ? MAX_HELD_OFFSETS : 2);
}

/* Whether each piece of this size is aligned as the chip needs, and wholly inside or outside the
 * tile. */
static bool moves_in_pieces_of(const MmaLayout *mma, const LoaderSpec *spec, int32_t bytes) {
  const Matrix *matrix = &spec->matrix;
  const int32_t elements = 8 * bytes / dtype_bits(matrix->type);
  if (spec->tile[matrix->contiguous] % elements &&
      !size_at_most(row_length(matrix), spec->tile[matrix->contiguous]))
    return false;
  if (matrix->gather.bytes)
    return matrix->contiguous == AXIS_K && gather_run(&matrix->gather, matrix->type) >= elements;
  const bool by_words = ends_loosely(spec) && !mma->microarch->swizzles_lds;
  return !matrix->pages.size &&
         rows_align_to(matrix, by_words ? elements * WORD_BYTES / bytes : elements);
}

static int32_t word_elements(const LoaderSpec *spec) { return 32 / dtype_bits(spec->matrix.type); }

int32_t overrun_piece(const TileLoader *loader) {
  const LoaderSpec *spec = &loader->spec;
  const bool overruns =
      spec->ends_anywhere && spec->moving == spec->matrix.contiguous && loader->shape.direct;
  return overruns ? loader->shape.lane_bytes / dtype_bytes(spec->matrix.type) : 1;
}

static int32_t staged_batch(const LoaderSpec *spec) { return STAGED_LOADS / word_elements(spec); }

static int32_t copy_instructions(const LoaderSpec *spec, const LoaderShape *shape) {
  const int32_t offset = holds_offsets(spec, shape) || shape->by_lines ? 0
                         : spec->matrix.gather.bytes                   ? GATHER_INSTRUCTIONS
                                                                       : OFFSET_INSTRUCTIONS;
  return (COPY_INSTRUCTIONS + offset) * (shape->direct ? 1 : word_elements(spec));
}

/* Bands keep whole fragments free of bank conflicts, at the price of padding that not every tile
 * needs or can afford. */
static LdsLayout copy_layout(const MmaLayout *mma, const LoaderSpec *spec) {
  const Axis contiguous = spec->matrix.contiguous;
  const int32_t bits = dtype_bits(spec->matrix.type);
  int32_t columns = spec->tile[contiguous];
  int32_t rows =
      is_thin(spec) ? planned_extent(&spec->matrix, AXIS_MN) : spec->tile[other_axis(contiguous)];
  if (spec->of_scales)
    return scales_layout(rows, columns * bits / 8, chunk_padding(mma, spec));
  if (spec->by_boxes)
    return boxed_layout(box_rows(spec), columns * bits / 8);
  if (mma->microarch->swizzles_lds)
    return swizzled_layout(round_up(spec->tile[other_axis(contiguous)], SWIZZLED_DEPTH),
                           columns * bits / 8);
  /* Every lane reads, whether or not its part of a fragment exists. */
  if (contiguous == AXIS_MN) {
    rows = round_up(rows, spec->run * depth_groups(mma));
    columns = round_up(columns, mma->matrix->size);
  } else {
    rows = is_thin(spec) ? rows : round_up(rows, mma->matrix->size);
    columns = round_up(columns, fragment_depth(mma));
  }
  const bool compact = is_thin(spec) || (!mma->microarch->copies_to_lds &&
                                         (contiguous == AXIS_MN || rows < BAND_ROWS));
  const int32_t row_bytes = columns * bits / 8;
  if (compact)
    return compact_layout(rows, row_bytes);
  const bool moves_along_rows = contiguous == AXIS_K && spec->moving == AXIS_K;
  if (moves_along_rows && rows <= BAND_ROWS / 2 && row_bytes > BAND_BYTES)
    return half_banded_layout(row_bytes, chunk_padding(mma, spec));
  return banded_layout(rows, row_bytes, chunk_padding(mma, spec));
}

/* A wave's start and a block's place in its part add up, unless they can carry between digits. */
static bool has_blocks_apart(const LoaderSpec *spec, const LdsLayout *layout) {
  const int32_t wave_outer = spec->wave_tile[AXIS_MN];
  if (is_thin(spec))
    return wave_outer > spec->mma.matrix->size;
  const bool by_whole_bands = spec->matrix.contiguous == AXIS_K && !spec->of_scales &&
                              !layout->swizzled && wave_outer % BAND_ROWS == 0;
  return wave_outer < spec->tile[AXIS_MN] && wave_outer & (wave_outer - 1) && !by_whole_bands &&
         !gathers_scales(spec);
}

static LoaderShape copy_shape(const MmaLayout *mma, const LoaderSpec *spec) {
  LoaderShape shape = {copy_layout(mma, spec), spec->matrix.contiguous,
                       .direct = mma->microarch->copies_to_lds &&
                                 moves_in_pieces_of(mma, spec, WORD_BYTES)};
  const bool wide =
      shape.direct && !spec->of_scales && moves_in_pieces_of(mma, spec, WIDE_COPY_BYTES);
  shape.lane_bytes = wide ? WIDE_COPY_BYTES : WORD_BYTES;
  shape.by_lines =
      wide && shape.layout.swizzled && !spec->matrix.gather.bytes &&
      round_rows(mma) % SWIZZLED_ROWS == 0 &&
      round_up(spec->tile[other_axis(spec->matrix.contiguous)], SWIZZLED_DEPTH) % round_rows(mma) ==
          0;
  /* Every wave makes as many copies, so that one count serves all their waits. */
  const int32_t round_bytes = mma->waves * mma->microarch->wave_size * shape.lane_bytes;
  shape.copies = ceil_div(shape.layout.bytes, round_bytes);
  shape.counted = shape.direct ? counted_copies(mma, shape.copies) : 0;
  shape.buffer_bytes = round_up(ceil_div(shape.copies * round_bytes, shape.layout.chunk_bytes) *
                                    shape.layout.chunk_pitch,
                                WIDE_COPY_BYTES);
  const int32_t wave_outer = spec->wave_tile[AXIS_MN];
  shape.blocks_apart = has_blocks_apart(spec, &shape.layout);
  shape.registers = 1 + (shape.blocks_apart ? blocks_in(mma, wave_outer) : 0) +
                    (holds_offsets(spec, &shape) ? shape.copies
                     : shape.by_lines            ? 2
                     : shape.direct              ? 4
                                                 : 14) +
                    (spec->matrix.gather.bytes || spec->matrix.pages.size ? 12 : 0);
  /* On RDNA, LLVM holds an address for each copy, and for each row that is read by elements. */
  if (mma->microarch->generation == GFX11 || mma->microarch->generation == GFX12)
    shape.registers +=
        2 * shape.copies + (spec->matrix.contiguous == AXIS_MN ? spec->tile[AXIS_K] : 0);
  shape.issue_cycles =
      shape.copies * copy_instructions(spec, &shape) * mma->microarch->issue.vector;
  shape.round_trips =
      shape.direct ? 0
                   : ceil_div(shape.copies, staged_batch(spec)) * (spec->matrix.pages.size ? 2 : 1);
  return shape;
}

static LoaderShape arriving_shape(const LoaderSpec *spec) {
  LoaderShape shape = {.stored_along = spec->matrix.contiguous, .direct = true, .registers = 1};
  MmaLayout copying = spec->mma;
  if (spec->producers)
    copying.waves = spec->producers;
  if (spec->borrowed || shape_strips(&copying, spec, &shape))
    return shape;
  if (!shape_patches(&copying, spec, &shape))
    return copy_shape(&copying, spec);
  if (spec->matrix.pages.size)
    add_patch_lookups(&copying, spec, &shape);
  return shape;
}

LoaderShape loader_shape(const LoaderSpec *spec) {
  LoaderShape shape = arriving_shape(spec);
  if (spec->conversion) {
    shape.converted_offset = shape.buffer_bytes;
    shape.buffer_bytes += converted_layout(spec).bytes;
  }
  return shape;
}

bool can_lend(const LoaderSpec *spec) {
  const bool transposes = spec->mma.microarch->transposes_reads || reads_blocks(spec);
  return spec->matrix.contiguous == AXIS_K && transposes && loader_shape(spec).direct;
}

static int64_t longest_pitch(const LoaderSpec *spec) {
  /* Padding, and the copies that even out the waves, add up to this many rows. */
  const int64_t rows = spec->tile[other_axis(spec->matrix.contiguous)] + 160;
  return INT32_MAX / rows / max_i32(dtype_bytes(spec->matrix.type), 1);
}

WfStatus check_loader(Context *cx, const LoaderSpec *spec) {
  const Matrix *matrix = &spec->matrix;
  if (!matrix->gather.bytes && planned_pitch(matrix) > longest_pitch(spec))
    return fail(cx, WF_MISFIT, "a tile of %s spans 2 GiB or more", tensor_name(matrix->tensor));
  return WF_OK;
}

static Extent find_pitch(KernelBuilder *kb, const LoaderSpec *spec) {
  const Tensor *tensor = kernel_tensor(kb, spec->matrix.tensor);
  Size pitch = tensor_stride(&kb->plan->sizes, tensor, pitched_dim(tensor));
  if (size_at_most(pitch, 0)) /* a single row, or a convolution's filter */
    pitch = spec->matrix.extent[spec->matrix.contiguous];
  bound_size(pitch, longest_pitch(spec),
             format_line("the stride between %s's rows", tensor->name).text);
  return size_extent(kb, pitch);
}

static Value advance_along(KernelBuilder *kb, const TileLoader *loader, Value pointer, Axis axis,
                           Value by) {
  const Matrix *matrix = &loader->spec.matrix;
  const TensorRef ref = {
      pointer, matrix->type, {axis == matrix->contiguous ? fixed_extent(1) : loader->pitch}};
  return move_ref(kb->b, ref, (Coordinates){{by}}).origin;
}

/* Of a paged matrix, where it would start if the pool were all its own. */
static Value view_origin(KernelBuilder *kb, const TileLoader *loader) {
  const Matrix *matrix = &loader->spec.matrix;
  Value origin = loader->view.matrix.origin;
  for (Axis axis = AXIS_MN; axis <= AXIS_K && !matrix->gather.bytes; axis++)
    if (axis == matrix->contiguous || !matrix->pages.size)
      origin = advance_along(kb, loader, origin, axis, loader->view.first[axis]);
  return origin;
}

Value extent_in_tile(KernelBuilder *kb, const LoaderSpec *spec, Axis axis, Value first) {
  const Size whole = spec->matrix.extent[axis];
  const int32_t length = spec->tile[axis];
  if (size_at_most(whole, length) || divides_size(length, whole))
    return int32(kb->b, min_i64(whole.value, length));
  return as_scalar(kb, minimum(kb->b, sub(kb->b, size_value(kb, whole), first), length));
}

static void fetch_tile(KernelBuilder *kb, TileLoader *loader, Value tile);

static void find_reads(KernelBuilder *kb, TileLoader *loader) {
  Builder *b = kb->b;
  const Value first = first_read_offset(kb, loader, 0);
  loader->lane_offset =
      emit(b, "llvm.ptrtoint", b->i32, VALUES(advance(b, loader->buffers, first)));
  for (int32_t i = 0;
       loader->shape.blocks_apart && i < blocks_in(&kb->mma, loader->spec.wave_tile[AXIS_MN]); i++)
    loader->block_offsets[i] = sub(b, first_read_offset(kb, loader, i), first);
}

TileLoader open_loader(KernelBuilder *kb, const LoaderSpec *spec, const LoaderView *view) {
  Builder *b = kb->b;
  TileLoader loader = {*spec, loader_shape(spec), *view, .pitch = find_pitch(kb, spec)};
  loader.origin = view_origin(kb, &loader);
  loader.buffers = advance_by(b, kb->lds, spec->lds_offset);
  find_reads(kb, &loader);
  if (loader.shape.lookups && (kb->is_producer || !spec->producers))
    look_up_pages(kb, &loader, int32(b, 0));
  if (loader.shape.patch.turns)
    fetch_tile(kb, &loader, int32(b, 0));
  else
    loader.next_word = look_up_tile(b, &loader, int32(b, 0));
  return loader;
}

TileLoader borrow_loader(KernelBuilder *kb, const LoaderSpec *spec, const LoaderView *view,
                         const TileLoader *lender) {
  TileLoader loader = {*spec, loader_shape(spec), *view, .buffers = lender->buffers};
  loader.spec.spare_buffers = lender->spec.spare_buffers;
  loader.shape.layout = lender->shape.layout;
  loader.shape.buffer_bytes = lender->shape.buffer_bytes;
  find_reads(kb, &loader);
  return loader;
}

/* Turns an index in a tile into one from the first byte of the tile, which a matrix of 4-bit
 * elements may share with the matrix before. Aligned rows rule that out, and tiles start at even
 * places. */
static Value from_first_byte(Builder *b, const TileLoader *loader, Value element) {
  const Value nibble = loader->view.matrix.nibble;
  return is_present(nibble) && !loader->shape.direct ? add(b, element, nibble) : element;
}

/* What of one tile lies in the matrix. A plain matrix's buffer ends with the tile's last row, so
 * the hardware's range check zeroes the rows after it. */
typedef struct {
  Value buffer;
  Value first[2], extent[2];
  Value start, left; /* of a plain matrix: the buffer's address, and the true moving extent */
} Source;

static Source tile_source(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  Builder *b = kb->b;
  const LoaderSpec *spec = &loader->spec;
  const Matrix *matrix = &spec->matrix;
  const int32_t length = spec->tile[spec->moving];
  const Value zero = int32(b, 0), skipped = find_tile(b, loader, tile, loader->next_word).start;
  const Value left = minimum(b, sub(b, loader->view.extent[spec->moving], skipped), length);
  Source source = {0};
  for (Axis axis = AXIS_MN; axis <= AXIS_K; axis++) {
    source.first[axis] =
        axis == spec->moving ? add(b, loader->view.first[axis], skipped) : loader->view.first[axis];
    source.extent[axis] = axis == spec->moving ? left : loader->view.extent[axis];
  }
  if (matrix->pages.size)
    return source;
  if (matrix->gather.bytes) {
    source.buffer = make_buffer(kb, loader->origin, int32(b, matrix->gather.bytes));
    return source;
  }
  Value columns = source.extent[matrix->contiguous];
  const int32_t unit = ends_loosely(spec) && (loader->shape.direct || loader->shape.patch.turns)
                           ? word_elements(spec)
                           : overrun_piece(loader);
  if (unit > 1)
    columns = bit_and(b, add(b, columns, unit - 1), -unit);
  const Value last_row = sub(b, source.extent[other_axis(matrix->contiguous)], 1);
  Value size = add(b, times_extent(b, last_row, loader->pitch), columns);
  size = dtype_bytes(matrix->type) ? mul(b, size, dtype_bytes(matrix->type))
                                   : quotient(b, add(b, from_first_byte(b, loader, size), 1), 2);
  spend_scalar(kb, 4);
  Value start = advance_along(kb, loader, loader->origin, spec->moving, skipped);
  if (loader->view.members > 1) {
    TensorRef first = loader->view.matrix;
    first.origin = start;
    start = move_ref(b, first, (Coordinates){{[DIM_HEAD] = modulo(b, tile, loader->view.members)}})
                .origin;
  }
  spend_scalar(kb, 4);
  source.start = start;
  source.left = left;
  source.buffer = make_buffer(kb, start, choose(b, greater(b, left, 0), size, zero));
  /* Then the check of the columns is the same in every tile, and leaves the loop. */
  if (spec->moving == matrix->contiguous &&
      (spec->loose_end || (divides_size(length, row_length(matrix)) && !spec->ends_anywhere)))
    source.extent[spec->moving] = int32(b, length);
  return source;
}

typedef struct {
  Value offset, element;
} Place;

/* Of the element that is `further` along the row from a position in the tile. */
static Place source_place(KernelBuilder *kb, const TileLoader *loader, const Source *source,
                          TilePosition position, int32_t further) {
  Builder *b = kb->b;
  const Matrix *matrix = &loader->spec.matrix;
  const int32_t bytes = dtype_bytes(matrix->type);
  const Value column =
      add(b, bytes ? quotient(b, position.byte, bytes) : mul(b, position.byte, 2), further);
  Value inside = less(b, column, source->extent[matrix->contiguous]);
  if (matrix->gather.bytes || loader->spec.checks_rows)
    inside =
        bit_and(b, inside, less(b, position.row, source->extent[other_axis(matrix->contiguous)]));
  if (!matrix->gather.bytes) {
    const Value element =
        from_first_byte(b, loader, add(b, times_extent(b, position.row, loader->pitch), column));
    return (Place){offset_if(b, inside, bytes ? mul(b, element, bytes) : quotient(b, element, 2)),
                   element};
  }
  Value at[2];
  for (Axis axis = AXIS_MN; axis <= AXIS_K; axis++)
    at[axis] = add(b, source->first[axis], axis == matrix->contiguous ? column : position.row);
  return (Place){gather_offset(b, &matrix->gather, matrix->type, at, inside)};
}

/* Rows that are not aligned to a word are fetched element by element. */
static Value fetch_word(KernelBuilder *kb, const TileLoader *loader, const Source *source,
                        TilePosition position) {
  Builder *b = kb->b;
  const int32_t bits = dtype_bits(loader->spec.matrix.type);
  if (loader->spec.matrix.pages.size)
    return fetch_paged_word(kb, loader, source->first[loader->spec.moving], position);
  Value word = int32(b, 0);
  for (int32_t i = 0; i < word_elements(&loader->spec); i++) {
    const Place place = source_place(kb, loader, source, position, i);
    Value x = load_from_buffer(kb, source->buffer, place.offset, integer_type(b, max_i32(bits, 8)));
    x = extend(b, x, b->i32);
    if (bits < 8)
      x = bit_and(b, binary(b, SHIFT_RIGHT, x, mul(b, modulo(b, place.element, 2), bits)), 0xF);
    word = bit_or(b, word, binary_integer(b, SHIFT_LEFT, x, i * bits));
  }
  return word;
}

static void copy_words(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  Builder *b = kb->b;
  const LoaderShape *shape = &loader->shape;
  const Source source = tile_source(kb, loader, tile);
  spend_scalar(kb, 3);
  const Value buffer = advance(b, loader->buffers, buffer_offset(kb, loader, tile));
  const bool held = holds_offsets(&loader->spec, shape);
  const Value wave = held ? kb->wave : as_scalar(kb, kb->wave);
  const Value lane = held ? kb->lane : recomputed(kb, kb->lane);
  const Value lane_offset =
      mul(b, modulo(b, lane, kb->mma.microarch->wave_size), shape->lane_bytes);
  const TilePosition own = emit_tile_position(b, &shape->layout, lane_offset);
  Value places[STAGED_LOADS], words[STAGED_LOADS];
  for (int32_t i = 0, staged = 0; i < shape->copies; i++) {
    const Value turn = add(b, modulo(b, wave, kb->mma.waves), i * kb->mma.waves);
    const Value start = mul(b, turn, kb->mma.microarch->wave_size * shape->lane_bytes);
    const Value place =
        advance(b, buffer,
                shape->layout.swizzled ? swizzle(b, &shape->layout, add(b, start, lane_offset))
                                       : emit_padded_offset(b, &shape->layout, start));
    TilePosition at = emit_tile_position(b, &shape->layout, start);
    at.row = add(b, at.row, own.row);
    at.byte = add(b, at.byte, own.byte);
    if (shape->direct) {
      copy_to_lds(kb, source.buffer, source_place(kb, loader, &source, at, 0).offset, place,
                  shape->lane_bytes);
      if (!held)
        fence(kb);
      spend_vector(kb, copy_instructions(&loader->spec, shape));
      continue;
    }
    places[staged] = shape->layout.swizzled ? place : advance(b, place, lane_offset);
    words[staged++] = fetch_word(kb, loader, &source, at);
    if (staged < staged_batch(&loader->spec) && i + 1 < shape->copies)
      continue;
    for (int32_t j = 0; j < staged; j++)
      emit_with(b, "llvm.store", NO_TYPE, VALUES(words[j], places[j]),
                "{alignment = 4, noalias_scopes = " COPY_SCOPE "}");
    fence(kb);
    spend_vector(kb, staged * copy_instructions(&loader->spec, shape));
    staged = 0;
  }
  if (shape->direct)
    end_copies(kb);
}

/* Each round of copies takes one line from each of some rows. A lane's pieces are then a constant
 * apart, in memory and in LDS, and share their addresses. */
static void copy_lines(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  Builder *b = kb->b;
  const LoaderSpec *spec = &loader->spec;
  const LdsLayout *layout = &loader->shape.layout;
  const Axis along = spec->matrix.contiguous, down = other_axis(along);
  Source source = tile_source(kb, loader, tile);
  source.extent[spec->moving] = source.left;
  TilePosition own = {
      scale_add(b, modulo(b, kb->wave, kb->mma.waves), kb->mma.microarch->wave_size, kb->lane)};
  own.byte = mul(b, split_index(b, &own.row, BAND_BYTES / WIDE_COPY_BYTES), WIDE_COPY_BYTES);
  const Value offset = add(b, times_extent(b, own.row, pitch_bytes(loader)), own.byte);
  const Value from = advance(b, source.start, widen(b, offset));
  const Value buffer = advance(b, loader->buffers, buffer_offset(kb, loader, tile));
  const Value to = advance(b, buffer, emit_lds_offset(b, layout, own));
  const Value rows = sub(b, source.extent[down], own.row), none = int32(b, 0);
  const int32_t bytes = dtype_bytes(spec->matrix.type);
  for (int32_t byte = 0; byte < spec->tile[along] * bytes; byte += BAND_BYTES) {
    const Value column = quotient(b, add(b, own.byte, byte), bytes);
    const Value own_rows = choose(b, less(b, column, source.extent[along]), rows, none);
    for (int32_t row = 0; row < spec->tile[down]; row += round_rows(&kb->mma)) {
      const Value piece =
          advance_by(b, advance_extent(b, from, scale_extent(pitch_bytes(loader), row)), byte);
      const Value place = advance_by(b, to, lds_offset(layout, row, byte));
      copy_piece_if(kb, greater(b, own_rows, row), piece, place);
      spend_vector(kb, COPY_INSTRUCTIONS);
    }
  }
  end_copies(kb);
}

static void fetch_tile(KernelBuilder *kb, TileLoader *loader, Value tile) {
  if (loader->spec.matrix.pages.size) {
    fetch_paged_patches(kb, loader, tile);
    return;
  }
  const Source source = tile_source(kb, loader, tile);
  fetch_patches(kb, loader, source.buffer, source.extent[loader->spec.matrix.contiguous]);
}

void start_copy(KernelBuilder *kb, TileLoader *loader, Value tile) {
  if (loader->shape.patch.turns) {
    write_patches(kb, loader, buffer_offset(kb, loader, tile));
    fetch_tile(kb, loader, add(kb->b, tile, 1));
  } else if (loader->shape.lookups) {
    copy_strips(kb, loader, tile);
  } else if (loader->spec.by_boxes) {
    Source source = tile_source(kb, loader, tile);
    source.extent[loader->spec.moving] = source.left;
    request_tile(kb, loader, tile, source.start, source.extent);
  } else if (loader->shape.by_lines) {
    copy_lines(kb, loader, tile);
  } else if (!loader->spec.borrowed) {
    copy_words(kb, loader, tile);
  }
}

void prepare_next_copy(KernelBuilder *kb, TileLoader *loader, Value tile) {
  if (loader->shape.lookups && loader->shape.direct)
    look_up_pages(kb, loader, add(kb->b, tile, 1));
  if (is_present(loader->next_word))
    loader->next_word = look_up_tile(kb->b, loader, add(kb->b, tile, 1));
}

void copy_tile(KernelBuilder *kb, TileLoader *loader, Value tile) {
  start_copy(kb, loader, tile);
  prepare_next_copy(kb, loader, tile);
}

void carry_loader(TileLoader *loader, Variables *variables) {
  const LoaderShape *shape = &loader->shape;
  carry(variables, loader->pending,
        shape->by_lanes ? shape->copies : shape->patch.turns * shape->patch.rows);
  carry(variables, loader->pages, loader->shape.lookups);
  carry(variables, &loader->next_word, is_present(loader->next_word));
}
