#include "kernels/key_range.h"

#include "problem/dynamic.h"
#include "tile/lanes.h"
#include "tile/order.h"

enum { LOADS_IN_FLIGHT = 16 }; /* of each bound */

static const TensorId bound_tensors[RANGE_COLUMNS] = {TENSOR_KEY_START, TENSOR_KEY_END};

static TensorRef bound_at(KernelBuilder *kb, const SeqInfo *seq, TensorId id, Value query) {
  return move_ref(kb->b, sequence_ref(kb, seq, QUERIES, id, 0), (Coordinates){{[DIM_ROW] = query}});
}

static Interval read_range(KernelBuilder *kb, const SeqInfo *seq, Value query) {
  Interval range;
  range.first = load_at(kb->b, bound_at(kb, seq, TENSOR_KEY_START, query), (Coordinates){0});
  range.end = load_at(kb->b, bound_at(kb, seq, TENSOR_KEY_END, query), (Coordinates){0});
  return range;
}

/* So that no sum with it can overflow. */
static Value bounded(Builder *b, Value key) { return minimum(b, maximum(b, key, 0), MAX_SEQ_LEN); }

static Interval no_tokens(Builder *b) {
  const Value first = int32(b, MAX_SEQ_LEN);
  return (Interval){first, int32(b, 0)};
}

static void widen_if(Builder *b, Value condition, Interval by, Interval *hull) {
  hull->first = choose(b, condition, minimum(b, hull->first, by.first), hull->first);
  hull->end = choose(b, condition, maximum(b, hull->end, by.end), hull->end);
}

SeenKeys read_seen_keys(KernelBuilder *kb, const SeqInfo *seq, Range positions, int32_t most) {
  Builder *b = kb->b;
  const Value last = sub(b, positions.count, 1);
  SeenKeys seen = {no_tokens(b)};
  seen.all = (Interval){seen.any.end, seen.any.first};
  for (int32_t done = 0; done < most; done += kb->mma.microarch->wave_size) {
    const Value own = minimum(b, add(b, kb->lane, done), last);
    Interval range = read_range(kb, seq, add(b, positions.first, own));
    range.first = bounded(b, range.first);
    range.end = bounded(b, range.end);
    widen_if(b, less(b, range.first, range.end), range, &seen.any);
    seen.all.first = maximum(b, seen.all.first, range.first);
    seen.all.end = minimum(b, seen.all.end, range.end);
  }
  seen.any.first = across_wave(kb, MINIMUM, seen.any.first);
  seen.any.end = across_wave(kb, MAXIMUM, seen.any.end);
  seen.all.first = across_wave(kb, MAXIMUM, seen.all.first);
  seen.all.end = across_wave(kb, MINIMUM, seen.all.end);
  return seen;
}

/* The end is complemented so that one fold serves both. Negating it would do too, but one
 * assembler drops a negation that feeds a three-way minimum. */
static Interval workgroup_hull(KernelBuilder *kb, Interval hull) {
  Builder *b = kb->b;
  Value lowest[] = {hull.first, bit_xor(b, hull.end, -1)};
  for (int32_t i = 0; i < COUNT_OF(lowest); i++)
    lowest[i] = across_wave(kb, MINIMUM, lowest[i]);
  across_waves(kb, MINIMUM, kb->mma.waves, lowest, COUNT_OF(lowest));
  return (Interval){lowest[0], bit_xor(b, lowest[1], -1)};
}

Interval find_seeing_queries(KernelBuilder *kb, const SeqInfo *seq, Range keys) {
  Builder *b = kb->b;
  const int32_t threads = workgroup_threads(&kb->mma);
  const int32_t loads =
      (int32_t)min_i64(ceil_div_i64(seq->all.length[QUERIES].value, threads), LOADS_IN_FLIGHT);
  const Value end = seq->length[QUERIES], last = sub(b, end, 1);
  const Value end_key = add(b, keys.first, keys.count), thread = thread_in_workgroup(kb);
  Interval hull = no_tokens(b), ranges[LOADS_IN_FLIGHT];
  Value first = int32(b, 0), own[LOADS_IN_FLIGHT];
  Variables carried = {3, {&first, &hull.first, &hull.end}};
  const Scope loop = begin_loop(b, less(b, first, end), &carried);
  for (int32_t i = 0; i < loads; i++) {
    own[i] = minimum(b, add(b, add(b, first, thread), i * threads), last);
    ranges[i] = read_range(kb, seq, own[i]);
  }
  fence(kb);
  for (int32_t i = 0; i < loads; i++) {
    const Value shared = maximum(b, ranges[i].first, keys.first);
    const Value sees = less(b, shared, minimum(b, ranges[i].end, end_key));
    widen_if(b, sees, (Interval){own[i], add(b, own[i], 1)}, &hull);
  }
  first = add(b, first, loads * threads);
  end_loop(b, &loop, less(b, first, end));
  return workgroup_hull(kb, hull);
}

RowRanges read_row_ranges(KernelBuilder *kb, const SeqInfo *seq, const Rows *positions,
                          Interval all) {
  RowRanges ranges = {all, {positions->count}, {positions->count}};
  for (int32_t row = 0; row < positions->count; row++) {
    const Interval range = read_range(kb, seq, positions->at[row]);
    ranges.first.at[row] = bounded(kb->b, range.first);
    ranges.end.at[row] = bounded(kb->b, range.end);
  }
  return ranges;
}

ColumnRanges open_column_ranges(KernelBuilder *kb, int32_t blocks, int32_t lds_offset) {
  ColumnRanges ranges = {0};
  for (int32_t i = 0; i < RANGE_COLUMNS; i++)
    ranges.columns[i] =
        open_columns(kb, blocks, lds_offset + i * columns_lds_bytes(&kb->mma, blocks));
  return ranges;
}

void fetch_column_ranges(KernelBuilder *kb, ColumnRanges *ranges, const SeqInfo *seq,
                         Value first_query) {
  for (int32_t i = 0; i < RANGE_COLUMNS && ranges->columns[i].blocks; i++) {
    const Value start = bound_at(kb, seq, bound_tensors[i], first_query).origin;
    fetch_columns(kb, &ranges->columns[i], start, sub(kb->b, seq->length[QUERIES], first_query));
  }
}

void carry_column_ranges(ColumnRanges *ranges, Variables *variables) {
  for (Columns *each = ranges->columns; each < ranges->columns + RANGE_COLUMNS; each++)
    carry(variables, each->fetched.at, each->fetched.count);
}

/* Columns carry the bounds as the bits of f32s. */
static Value leaves_out(Builder *b, Value first, Value end, Value first_key, Value last_key) {
  const Value starts_late = greater(b, bitcast(b, first, b->i32), first_key);
  const Value beyond = add(b, last_key, 1);
  return bit_or(b, starts_late, less(b, bitcast(b, end, b->i32), beyond));
}

void stage_column_ranges(KernelBuilder *kb, ColumnRanges *ranges, Value first_key, Value last_key) {
  Builder *b = kb->b;
  const Columns *first = &ranges->columns[0], *end = &ranges->columns[1];
  if (!first->blocks)
    return;
  Value cuts = constant(b, b->i1, 0);
  for (int32_t i = 0; i < first->fetched.count; i++) {
    cuts = bit_or(b, cuts,
                  leaves_out(b, first->fetched.at[i], end->fetched.at[i], first_key, last_key));
    spend_vector(kb, 2);
  }
  ranges->cuts = unequal(b, lanes_where(kb, cuts), 0);
  stage_columns(kb, first);
  stage_columns(kb, end);
}

/* A block at a time, so that it takes few registers. */
void hide_outside_ranges(KernelBuilder *kb, const ColumnRanges *ranges, const Rows *keys,
                         Tile *scores, float replacement) {
  Builder *b = kb->b;
  if (!ranges->columns[0].blocks)
    return;
  Variables blocks = {0};
  CARRY_CELLS(&blocks, scores);
  const Scope cut = begin_if(b, ranges->cuts, RARELY, &blocks);
  for (int32_t block = 0; block < scores->columns; block++) {
    Value bounds[RANGE_COLUMNS];
    for (int32_t i = 0; i < RANGE_COLUMNS; i++) {
      const Columns own = column_block(kb, &ranges->columns[i], block);
      bounds[i] = read_columns(kb, &own, 1).at[0];
    }
    for (int32_t row = 0; row < scores->rows; row++) {
      Items items = tile_items(kb, &(Tile){1, 1, {CELL(scores, row, block)}});
      for (int32_t i = 0; i < items.columns; i++) {
        const Value first = vector_item(b, bounds[0], i), end = vector_item(b, bounds[1], i);
        const Value hidden = leaves_out(b, first, end, keys->at[row], keys->at[row]);
        items.at[i] = anchor(kb, choose(b, hidden, real(b, replacement), items.at[i]));
      }
      CELL(scores, row, block) = items_tile(kb, &items).at[0];
    }
    fence(kb);
  }
  end_if(b, &cut);
}
