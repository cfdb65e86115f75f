#include "kernels/mask.h"

#include "tile/lanes.h"
#include "tile/order.h"

#include <math.h>

Band attention_band(const Attention *a) {
  const bool causal = a->mask == MASK_TOP_LEFT_CAUSAL || a->mask == MASK_BOTTOM_RIGHT_CAUSAL;
  const int64_t diagonal = a->mask == MASK_TOP_LEFT_CAUSAL ? 0 : a->seq_k - a->seq_q;
  const int64_t right = a->window_right != NOT_GIVEN ? a->window_right : causal ? 0 : NO_BOUND;
  Band band = {.keys = a->seq_k};
  band.has_first = a->window_left != NO_BOUND && a->seq_q - 1 + diagonal - a->window_left > 0;
  band.has_last = right != NO_BOUND && diagonal + right < a->seq_k - 1;
  band.first_offset = band.has_first ? (int32_t)(diagonal - a->window_left) : -a->seq_q;
  band.last_offset = band.has_last ? (int32_t)(diagonal + right) : a->seq_k;
  return band;
}

int32_t visible_keys(const Band *band, int32_t position) {
  const int32_t end = min_i32(position + band->last_offset + 1, band->keys);
  return max_i32(end - max_i32(position + band->first_offset, 0), 0);
}

Range keys_seen(Kernel *k, const Band *band, Value first, Value last, int32_t alignment) {
  Builder *b = k->b;
  Value begin = int32(b, 0), end = int32(b, band->keys);
  if (band->has_first)
    begin = bit_and(b, maximum(b, add(b, first, band->first_offset), 0), -alignment);
  if (band->has_last)
    end = minimum(b, add(b, last, band->last_offset + 1), end);
  const Range range = {begin, maximum(b, sub(b, end, begin), 0)};
  return band->has_first || band->has_last ? scalar_range(k, range) : range;
}

/* The last key that a position sees if `side` is GREATER, else the first. */
static Value edge(Builder *b, const WaveMask *mask, BinaryOp side, Value position) {
  if (side == LESS)
    return add(b, position, mask->band.first_offset);
  const Value last = sub(b, mask->end, 1);
  return mask->band.has_last ? minimum(b, add(b, position, mask->band.last_offset), last) : last;
}

static void hide_in_block(Kernel *k, const WaveMask *mask, BinaryOp side, Tile *scores,
                          int32_t block, Value first_key) {
  Tile column = {scores->rows, 1};
  for (int32_t row = 0; row < column.rows; row++)
    column.at[row] = CELL(scores, row, block);
  Items items = tile_items(k, &column);
  const Value skipped = recomputed(k, first_key);
  for (int32_t row = 0; row < items.rows; row++) {
    const Value bound = sub(k->b, edge(k->b, mask, side, mask->positions.at[row]), skipped);
    replace_columns(k, &items, row, side, bound, real(k->b, -INFINITY));
  }
  column = items_tile(k, &items);
  for (int32_t row = 0; row < column.rows; row++)
    CELL(scores, row, block) = column.at[row];
}

/* From the outermost block inward, for as long as the blocks have hidden keys. */
static void hide_side(Kernel *k, const WaveMask *mask, BinaryOp side, Tile *scores,
                      Value first_key) {
  Builder *b = k->b;
  const int32_t size = k->geometry.matrix->size;
  Variables blocks = {0};
  CARRY_CELLS(&blocks, scores);
  Scope scopes[MAX_HELD];
  for (int32_t i = 0; i < scores->columns; i++) {
    const int32_t block = side == LESS ? i : scores->columns - 1 - i;
    const Value first = add(b, first_key, block * size);
    const Value outermost = side == LESS ? first : add(b, first, size - 1);
    const Value tightest =
        edge(b, mask, side, side == LESS ? mask->last_position : mask->first_position);
    scopes[i] = begin_if(b, binary(b, side, outermost, tightest), i ? OFTEN : RARELY, &blocks);
    hide_in_block(k, mask, side, scores, block, first);
  }
  for (int32_t i = scores->columns - 1; i >= 0; i--)
    end_if(b, &scopes[i]);
}

void hide_keys(Kernel *k, const WaveMask *mask, Tile *scores, Value first_key) {
  if (mask->band.has_first)
    hide_side(k, mask, LESS, scores, first_key);
  if (mask->band.has_last || mask->band.has_first || mask->ragged)
    hide_side(k, mask, GREATER, scores, first_key);
}
