#include "tile/patches.h"

#include "tile/buffer.h"
#include "tile/fragments.h"
#include "tile/order.h"
#include "tile/pages.h"

enum { TRANSPOSED_ROWS = 4, WIDEST_LOAD = 16 };

static int32_t tile_rows(const Geometry *g, const FeedSpec *spec, Axis axis) {
  return axis == DEPTH ? round_up(spec->tile[DEPTH], fragment_depth(g))
                       : round_up(spec->tile[OUTER], g->matrix->size);
}

bool shape_patches(const Geometry *g, const FeedSpec *spec, FeedShape *shape) {
  const Matrix *matrix = &spec->matrix;
  const Axis along = matrix->contiguous == OUTER ? OUTER : DEPTH;
  const int32_t bytes = dtype_bytes(matrix->type), threads = workgroup_threads(g);
  if ((g->design->copies_to_lds && !matrix->pages.size) || spec->frugal || matrix->gather.bytes ||
      is_thin(spec) || (spec->ends_anywhere && spec->moving == along))
    return false;
  const bool transposes = along == OUTER && bytes < 4 && !g->design->reads_blocks;
  const int32_t rows = tile_rows(g, spec, other_axis(along)), columns = tile_rows(g, spec, along);
  Patch patch = {transposes ? TRANSPOSED_ROWS : 1, WIDEST_LOAD / bytes};
  while (patch.columns * bytes > 4 && rows * columns < threads * patch.rows * patch.columns)
    patch.columns /= 2;
  while (!rows_align_to(matrix, patch.columns) || (spec->tile[along] % patch.columns))
    patch.columns /= 2;
  if (patch.columns * bytes < 4)
    return false;
  patch.down = rows / patch.rows;
  patch.across = columns / patch.columns;
  patch.turns = ceil_div(patch.down * patch.across, threads);
  /* Lanes past the tile's last patch go on down the rows, where they find zeros and spare LDS. */
  const int32_t padding =
      transposes || along == DEPTH ? min_i32(spec->run * bytes, WIDEST_LOAD) : WIDEST_LOAD;
  patch.stacked = transposes ? patch.columns * padding / (patch.rows * bytes) : 1;
  while (patch.down % patch.stacked)
    patch.stacked /= 2;
  patch.down = round_up(ceil_div(patch.turns * threads, patch.across), patch.stacked);
  const int32_t all_rows = round_up(patch.down * patch.rows, transposes ? 2 * padding / bytes : 1);
  if (patch.turns * patch.rows > MAX_PATCH_LOADS)
    return false;

  *shape = (FeedShape){.patch = patch, .stored_along = transposes ? DEPTH : along};
  /* Each row is a read further on than the last, which spreads a read's lanes over the banks. */
  shape->layout = g->design->swizzles_lds
                      ? swizzled_layout(all_rows, columns * bytes)
                      : padded_layout(transposes ? columns : all_rows,
                                      (transposes ? all_rows : columns) * bytes, padding);
  shape->buffer_bytes = round_up(shape->layout.bytes, WIDEST_LOAD);
  const int32_t words = patch.rows * patch.columns * bytes / 4;
  shape->registers = 1 + patch.turns * (words + 1 + patch.rows) + (transposes ? words : 0);
  shape->issue_cycles = patch.turns * (patch.rows + (transposes ? words + patch.columns : 1) + 1) *
                        g->design->issue.vector;
  if (matrix->pages.size)
    add_patch_lookups(g, spec, shape);
  return true;
}

Corner find_corner(Kernel *k, const Feed *feed, int32_t turn) {
  Builder *b = k->b;
  const Patch *patch = &feed->shape.patch;
  const int32_t threads = workgroup_threads(&k->geometry);
  const Value thread =
      scale_add(b, modulo(b, k->wave, k->geometry.waves), k->geometry.design->wave_size, k->lane);
  Value index = add(b, thread, turn * threads);
  Corner corner;
  const Value low = split_index(b, &index, patch->stacked);
  corner.column = mul(b, split_index(b, &index, patch->across), patch->columns);
  corner.row = mul(b, scale_add(b, index, patch->stacked, low), patch->rows);
  return corner;
}

void fetch_patches(Kernel *k, Feed *feed, Value buffer, Value columns) {
  Builder *b = k->b;
  const Patch *patch = &feed->shape.patch;
  const Matrix *matrix = &feed->spec.matrix;
  const int32_t bytes = dtype_bytes(matrix->type), row_bytes = (int32_t)row_pitch(matrix) * bytes;
  const int32_t words = patch->columns * bytes / 4;
  for (int32_t turn = 0; turn < patch->turns; turn++) {
    const Corner corner = find_corner(k, feed, turn);
    const Value first = scale_add(b, corner.row, row_bytes, mul(b, corner.column, bytes));
    const Value inside = less(b, corner.column, columns);
    for (int32_t i = 0; i < patch->rows; i++) {
      const Value offset = offset_if(b, inside, add(b, first, i * row_bytes));
      feed->pending[turn * patch->rows + i] =
          load_from_buffer(k, buffer, offset, words > 1 ? vector_type(b->i32, words) : b->i32);
      spend_vector(k, 2);
    }
  }
}

static void write_piece(Kernel *k, const Feed *feed, Value place, Value piece, int32_t bytes) {
  const int32_t pitch = feed->shape.layout.chunk_pitch;
  store(k->b, place, piece, min_i32(bytes, pitch & -pitch));
  spend_vector(k, 1);
}

static void write_transposed(Kernel *k, const Feed *feed, const Value *rows, Value place) {
  Builder *b = k->b;
  const Patch *patch = &feed->shape.patch;
  const int32_t bytes = dtype_bytes(feed->spec.matrix.type);
  const Type row_type = vector_type(integer_type(b, 8 * bytes), patch->columns);
  for (int32_t column = 0; column < patch->columns; column++) {
    Value items[TRANSPOSED_ROWS];
    for (int32_t i = 0; i < TRANSPOSED_ROWS; i++)
      items[i] = vector_item(b, bitcast(b, rows[i], row_type), column);
    const Value piece = make_vector(b, (Values){TRANSPOSED_ROWS, items});
    spend_vector(k, 2);
    write_piece(k, feed, advance_by(b, place, column * feed->shape.layout.chunk_pitch), piece,
                TRANSPOSED_ROWS * bytes);
  }
}

void write_patches(Kernel *k, const Feed *feed, Value buffer_offset) {
  Builder *b = k->b;
  const Patch *patch = &feed->shape.patch;
  const int32_t bytes = dtype_bytes(feed->spec.matrix.type), pitch = feed->shape.layout.chunk_pitch;
  for (int32_t turn = 0; turn < patch->turns; turn++) {
    const Corner corner = find_corner(k, feed, turn);
    const Value row = patch->rows > 1 ? corner.column : corner.row;
    const Value byte = mul(b, patch->rows > 1 ? corner.row : corner.column, bytes);
    const Value offset = feed->shape.layout.swizzled
                             ? emit_lds_offset(b, &feed->shape.layout, (TilePosition){row, byte})
                             : scale_add(b, row, pitch, byte);
    const Value place = advance(b, advance(b, feed->buffers, offset), buffer_offset);
    if (patch->rows > 1)
      write_transposed(k, feed, &feed->pending[turn * patch->rows], place);
    else
      write_piece(k, feed, place, feed->pending[turn], patch->columns * bytes);
  }
}
