#include "kernels/softmax.h"

#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/packed.h"
#include "tile/product.h"

#include <float.h>
#include <math.h>

/* FP8's margin is small, since its whole range is no wider than that of ordinary tiles' maxima. */
static const WeightRange weight_ranges[DTYPE_COUNT] = {
    [DTYPE_F32] = {0, 8, -126},
    [DTYPE_BF16] = {0, 8, -126},
    [DTYPE_F16] = {8, 15.9, -25, 16},
    [DTYPE_F8E4M3FN] = {5, 8.8, -10, 5},
    [DTYPE_F8E4M3FNUZ] = {4, 7.9, -11, 5},
};

enum {
  FLUSHED_F16 = -14,
  NEGLIGIBLE_LOSS = -16, /* of the largest weight, by all the underflows of a row together */
  DEEPEST_MAX = 30,      /* below the row's largest score; it leaves the f32 sums room */
  TOLERATED_LOSS = -6,   /* of the row sum, if every key so far were to underflow */
};

Scale prepare_scale(Builder *b, Value softmax_scale) {
  const Value one = real(b, 1), two = real(b, 2), half = real(b, 0.5);
  const Value is_zero = equal(b, softmax_scale, 0.0);
  Scale scale = {choose(b, is_zero, one, absolute(b, softmax_scale))};
  scale.to_exponent = mul(b, scale.magnitude, M_LOG2E);
  const Value huge = greater(b, scale.magnitude, 0x1p126);
  scale.shrink = choose(b, huge, two, half);
  scale.rest = mul(b, mul(b, scale.magnitude, choose(b, huge, half, two)), M_LOG2E);
  return scale;
}

Value finite_max(Builder *b, Value row_max) {
  const Value zero = real(b, 0);
  return choose(b, equal(b, row_max, -INFINITY), zero, row_max);
}

static Value shrunk_max(Builder *b, const Scale *scale, Value row_max) {
  return negate(b, mul(b, finite_max(b, row_max), scale->shrink));
}

static Value exact_exponent(Builder *b, const Scale *scale, Value score, Value shrunk) {
  return mul(b, fused_multiply_add(b, score, scale->shrink, shrunk), scale->rest);
}

Value exact_weight(KernelBuilder *kb, const Scale *scale, Value score, Value row_max) {
  return fast_exp2(kb, exact_exponent(kb->b, scale, score, shrunk_max(kb->b, scale, row_max)));
}

Value normalizer(KernelBuilder *kb, Value row_sum) {
  const Value zero = real(kb->b, 0), inverse = fast_reciprocal(kb, row_sum);
  return choose(kb->b, equal(kb->b, row_sum, zero), zero, inverse);
}

Value log_sum_exp(KernelBuilder *kb, const Scale *scale, Value row_max, Value row_sum) {
  return fused_multiply_add(kb->b, row_max, scale->magnitude,
                            mul(kb->b, fast_log2(kb, row_sum), M_LN2));
}

static WeightRange weight_range(const Microarch *microarch, DType type) {
  WeightRange range = weight_ranges[type];
  if (type == DTYPE_F16 && microarch->flushes_denormals)
    range.lost = FLUSHED_F16;
  return range;
}

bool max_may_fall(const Microarch *microarch, DType weight_type, int32_t keys) {
  const WeightRange range = weight_range(microarch, weight_type);
  return log2(keys) + range.lost - range.lift > NEGLIGIBLE_LOSS;
}

static bool keeps_rows_apart(const Softmax *sm) { return sm->schedule.work.rows_apart; }

Softmax make_softmax(KernelBuilder *kb, Value softmax_scale, const SoftmaxSchedule *schedule) {
  const DType type = kb->mma.matrix->input;
  Softmax sm = {prepare_scale(kb->b, softmax_scale), *schedule,
                weight_range(kb->mma.microarch, type)};
  /* FP8's margin is so small that one key in each tile can hold the row maximum up while the
   * others, which outweigh it, underflow. So the row sum must also keep pace with the keys. */
  const double sum_per_key = exp2(sm.range.lost - TOLERATED_LOSS);
  if (dtype_is_float8(type) && schedule->work.keys * sum_per_key > exp2(sm.range.lift))
    sm.sum_per_key = sum_per_key;
  const Value room =
      mul(kb->b, fast_reciprocal(kb, sm.scale.to_exponent), sm.range.highest - sm.range.lift);
  sm.room = anchor(kb, minimum(kb->b, room, (double)FLT_MAX));
  anchor(kb, sm.scale.rest);
  return sm;
}

void carry_softmax(Softmax *sm, Variables *variables) {
  Rows *const state[] = {&sm->row_max,     &sm->row_sum,     &sm->offset,   &sm->limit,
                         &sm->highest_max, &sm->lower_limit, &sm->least_sum};
  for (int32_t i = 0; i < COUNT_OF(state); i++)
    carry(variables, state[i]->at, state[i]->count);
  CARRY_CELLS(variables, &sm->x);
}

static void find_tile_max(KernelBuilder *kb, Softmax *sm, const Items *s) {
  sm->tile_max.count = s->rows;
  for (int32_t row = 0; row < s->rows; row++) {
    sm->tile_max.at[row] = CELL(s, row, 0);
    for (int32_t i = 1; i < s->columns; i++) {
      sm->tile_max.at[row] = maximum(kb->b, sm->tile_max.at[row], CELL(s, row, i));
      if (i % 2 == 0 || i + 1 == s->columns)
        spend_vector(kb, 1);
    }
  }
}

static void raise_exponents(KernelBuilder *kb, Softmax *sm, int32_t first, int32_t end) {
  for (int32_t i = first; i < end; i++) {
    sm->x.at[i] = anchor(kb, fast_exp2(kb, sm->x.at[i]));
    spend_transcendental(kb);
  }
}

static Value lifted(Builder *b, const Softmax *sm, Value exponent) {
  return sm->range.lift ? add(b, exponent, (double)sm->range.lift) : exponent;
}

/* The score whose weight is 2^exponent times less. */
static Value score_below(Builder *b, const Softmax *sm, Value score, double exponent) {
  return sub(b, score, mul(b, sm->room, exponent / (sm->range.highest - sm->range.lift)));
}

static Value is_faint_row(KernelBuilder *kb, const Softmax *sm, int32_t row, Value tile_max) {
  Builder *b = kb->b;
  const Value is_faint = less(b, tile_max, sm->lower_limit.at[row]);
  if (!sm->least_sum.count)
    return is_faint;
  const Value sum = across_row(kb, MAXIMUM, sm->row_sum.at[row]);
  return bit_or(b, is_faint, less(b, sum, sm->least_sum.at[row]));
}

/* Under a tile that is all faint, or too small a sum, the row maximum falls to the tile's. */
static Value follow_tile(KernelBuilder *kb, Softmax *sm, int32_t row, Value tile_max,
                         Value raised) {
  Builder *b = kb->b;
  const WeightRange *range = &sm->range;
  const Value never = real(b, -INFINITY);
  const Value highest = sm->highest_max.at[row] = maximum(b, sm->highest_max.at[row], raised);
  const Value deepest = maximum(b, score_below(b, sm, highest, DEEPEST_MAX), (double)-FLT_MAX);
  const Value is_faint = is_faint_row(kb, sm, row, tile_max);
  const Value row_max = choose(b, is_faint, maximum(b, tile_max, deepest), raised);
  const Value limit = score_below(b, sm, row_max, range->lift - range->lost - range->margin);
  sm->lower_limit.at[row] = choose(b, greater(b, row_max, deepest), limit, never);
  return row_max;
}

/* Whether the row would have taken the rare branch by itself. */
static Value passes_alone(KernelBuilder *kb, const Softmax *sm, int32_t row, Value tile_max) {
  Builder *b = kb->b;
  const Value is_high = greater(b, tile_max, sm->limit.at[row]);
  if (!may_fall(sm))
    return is_high;
  const Value has_key = greater(b, tile_max, (double)-INFINITY);
  return bit_or(b, is_high, bit_and(b, has_key, is_faint_row(kb, sm, row, tile_max)));
}

static void update_row_max(KernelBuilder *kb, Softmax *sm) {
  Builder *b = kb->b;
  const Value zero = real(b, 0), always = real(b, -INFINITY);
  Rows *const state[] = {&sm->row_max, &sm->highest_max, &sm->lower_limit};
  for (int32_t row = 0; row < sm->tile_max.count; row++) {
    const Value tile_max = across_row(kb, MAXIMUM, sm->tile_max.at[row]);
    const Value former[] = {state[0]->at[row], state[1]->at[row], state[2]->at[row]};
    const Value passes = keeps_rows_apart(sm) ? passes_alone(kb, sm, row, tile_max) : ALWAYS;
    const Value raised = maximum(b, sm->row_max.at[row], tile_max);
    sm->row_max.at[row] = may_fall(sm) ? follow_tile(kb, sm, row, tile_max, raised) : raised;
    for (int32_t i = 0; i < COUNT_OF(state) && keeps_rows_apart(sm); i++)
      if (state[i]->count)
        state[i]->at[row] = choose(b, passes, state[i]->at[row], former[i]);
    const Value row_max = sm->row_max.at[row];
    const Value offset = negate(b, mul(b, row_max, sm->scale.to_exponent));
    const Value modest = less(b, absolute(b, offset), (double)LARGEST_OFFSET);
    sm->offset.at[row] = lifted(b, sm, choose(b, modest, offset, zero));
    sm->limit.at[row] = choose(b, modest, add(b, row_max, sm->room), always);
  }
}

static void find_high_lanes(KernelBuilder *kb, Softmax *sm) {
  Builder *b = kb->b;
  for (int32_t row = 0; row < sm->tile_max.count; row++) {
    const Value passed = lanes_where(kb, greater(b, sm->tile_max.at[row], sm->limit.at[row]));
    sm->passed = row ? bit_or(b, sm->passed, passed) : passed;
    spend_vector(kb, 1);
  }
}

static int32_t all_packed(const KernelBuilder *kb, const Items *s) {
  return kb->spec->packs_f32 ? s->columns : 0;
}

/* Of each row's items from `first` to `end`. They hold unless the tile takes the rare branch. */
static void take_fast_exponents(KernelBuilder *kb, Softmax *sm, int32_t first, int32_t end,
                                int32_t packed) {
  for (int32_t row = 0; row < sm->x.rows; row++)
    multiply_add_items(kb, &CELL(&sm->x, row, first), end - first, packed, sm->scale.to_exponent,
                       sm->offset.at[row]);
}

static void take_exact_exponents(KernelBuilder *kb, Softmax *sm, const Items *s) {
  Builder *b = kb->b;
  const Value lift = real(b, sm->range.lift ? sm->range.lift : -0.0);
  sm->x = *s;
  for (int32_t row = 0; row < s->rows; row++) {
    Value *x = &CELL(&sm->x, row, 0);
    const Value shrunk = shrunk_max(b, &sm->scale, sm->row_max.at[row]);
    multiply_add_items(kb, x, s->columns, all_packed(kb, s), sm->scale.shrink, shrunk);
    multiply_add_items(kb, x, s->columns, all_packed(kb, s), sm->scale.rest, lift);
    /* A row that has a limit keeps to the common path's rounding. */
    for (int32_t i = 0; i < s->columns && keeps_rows_apart(sm); i++) {
      const Value fast =
          fused_multiply_add(b, CELL(s, row, i), sm->scale.to_exponent, sm->offset.at[row]);
      x[i] = choose(b, equal(b, sm->limit.at[row], -INFINITY), x[i], fast);
    }
  }
  raise_exponents(kb, sm, 0, sm->schedule.early);
}

/* A row with no key yet has no sum to keep up. */
static void set_least_sum(Builder *b, Softmax *sm, int32_t row, Value least) {
  const Value row_max = sm->row_max.at[row];
  sm->least_sum.at[row] = choose(b, equal(b, row_max, -INFINITY), row_max, least);
}

void begin_first_softmax(KernelBuilder *kb, Softmax *sm, const Tile *scores) {
  const Items s = tile_items(kb, scores);
  sm->offset = sm->limit = sm->row_max = fill_rows(s.rows, real(kb->b, -INFINITY));
  sm->row_sum = fill_rows(s.rows, real(kb->b, 0));
  if (may_fall(sm))
    sm->highest_max = sm->lower_limit = sm->row_max;
  find_tile_max(kb, sm, &s);
  update_row_max(kb, sm);
  find_high_lanes(kb, sm);
  sm->x = s;
  take_fast_exponents(kb, sm, 0, s.columns, all_packed(kb, &s));
  raise_exponents(kb, sm, 0, sm->schedule.early);
  Variables changed = {0};
  CARRY_CELLS(&changed, &sm->x);
  const Scope huge = begin_if(kb->b, unequal(kb->b, sm->passed, 0), RARELY, &changed);
  take_exact_exponents(kb, sm, &s);
  end_if(kb->b, &huge);
  sm->least_sum.count = sm->sum_per_key ? s.rows : 0;
  for (int32_t row = 0; row < sm->least_sum.count; row++)
    set_least_sum(kb->b, sm, row, real(kb->b, 0));
}

/* The last tile's weights that wait for packed math, as a pair of sums for each row. */
static Rows add_packed_sums(KernelBuilder *kb, const Softmax *sm) {
  Rows pairs = {sm->schedule.packed_sums ? sm->x.rows : 0};
  for (int32_t row = 0; row < pairs.count; row++)
    pairs.at[row] = add_up_pairs(kb, &CELL(&sm->x, row, 0), sm->schedule.packed_sums);
  return pairs;
}

static void count_pairs(KernelBuilder *kb, Softmax *sm, Rows pairs) {
  for (int32_t row = 0; row < pairs.count; row++) {
    for (int32_t i = 0; i < 2; i++)
      sm->row_sum.at[row] = add(kb->b, sm->row_sum.at[row], vector_item(kb->b, pairs.at[row], i));
    anchor(kb, sm->row_sum.at[row]);
    spend_vector(kb, 2);
  }
}

void sum_by_product(KernelBuilder *kb, Softmax *sm) {
  if (sm->schedule.sums == SUM_BY_PRODUCT)
    sm->last_sums = add_up_rows(kb, &sm->weights);
}

static void count_last_sums(Builder *b, Softmax *sm) {
  for (int32_t row = 0; row < sm->last_sums.count; row++)
    sm->row_sum.at[row] = add(b, sm->row_sum.at[row], vector_item(b, sm->last_sums.at[row], 0));
}

/* A tile on a mask's edge may look faint for having few keys. A row has too few such tiles for
 * their underflows to count. */
static void note_faint_rows(KernelBuilder *kb, Softmax *sm, Value in_lane, Value on_edge) {
  Builder *b = kb->b;
  const Value none = constant(b, type_of(sm->passed), 0), faint = rows_where(kb, in_lane);
  sm->passed = bit_or(b, sm->passed,
                      is_present(on_edge) && !keeps_rows_apart(sm) ? choose(b, on_edge, none, faint)
                                                                   : faint);
  spend_vector(kb, 1);
}

void check_sums(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge) {
  Builder *b = kb->b;
  const int32_t keys = scores->columns * kb->mma.matrix->size;
  count_last_sums(b, sm);
  for (int32_t row = 0; row < sm->least_sum.count; row++) {
    Value least = add(b, sm->least_sum.at[row], keys * sm->sum_per_key);
    if (keeps_rows_apart(sm)) { /* a tile that only its neighbours see does not count */
      const Value unseen = equal(b, across_row(kb, MAXIMUM, sm->tile_max.at[row]), -INFINITY);
      least = choose(b, unseen, sm->least_sum.at[row], least);
    }
    sm->least_sum.at[row] = least;
    note_faint_rows(kb, sm, less(b, sm->row_sum.at[row], least), on_edge);
  }
}

static void check_tile_max(KernelBuilder *kb, Softmax *sm, const Items *s, Value on_edge) {
  find_tile_max(kb, sm, s);
  /* Or LLVM may lift the comparisons, and all that leads to them, over every fence. */
  for (int32_t row = 0; row < sm->lower_limit.count && overlaps_in_order(&kb->mma); row++)
    sm->tile_max.at[row] = recomputed(kb, sm->tile_max.at[row]);
  find_high_lanes(kb, sm);
  for (int32_t row = 0; row < sm->lower_limit.count; row++)
    note_faint_rows(kb, sm, less(kb->b, sm->tile_max.at[row], sm->lower_limit.at[row]), on_edge);
}

void begin_softmax(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge) {
  const Rows pairs = add_packed_sums(kb, sm);
  const Items s = sm->x = tile_items(kb, scores);
  const int32_t packed = sm->schedule.packed_exponents;
  take_fast_exponents(kb, sm, 0, packed, packed);
  count_pairs(kb, sm, pairs);
  check_tile_max(kb, sm, &s, on_edge);
  take_fast_exponents(kb, sm, packed, s.columns, 0);
  raise_exponents(kb, sm, 0, sm->schedule.early);
}

/* Or LLVM would sink the maxima out of their product, to the path that does not restart. */
void allow_restart(KernelBuilder *kb, Softmax *sm) { sm->passed = pinned_counter(kb, sm->passed); }

void restart_softmax(KernelBuilder *kb, Softmax *sm, const Tile *scores) {
  const Items s = tile_items(kb, scores);
  find_tile_max(kb, sm, &s);
  sm->passed = constant(kb->b, type_of(sm->passed), 1);
}

/* Brings sums that were taken against the `former` row maxima to the present ones. Returns
 * the factors. */
static Rows rescale(KernelBuilder *kb, Softmax *sm, const Rows *former, Tile *out) {
  Rows decay = {former->count};
  for (int32_t row = 0; row < decay.count; row++) {
    decay.at[row] = exact_weight(kb, &sm->scale, former->at[row], sm->row_max.at[row]);
    sm->row_sum.at[row] = mul(kb->b, sm->row_sum.at[row], decay.at[row]);
  }
  /* It stays when the row maximum falls, which is how the sum gets ahead of it. */
  for (int32_t row = 0; row < sm->least_sum.count; row++)
    set_least_sum(
        kb->b, sm, row,
        mul(kb->b, maximum(kb->b, sm->least_sum.at[row], 0.0), minimum(kb->b, decay.at[row], 1.0)));
  scale_rows(kb, out, &decay);
  return decay;
}

void rescale_if_needed(KernelBuilder *kb, Softmax *sm, const Tile *scores, Tile *out) {
  Variables changed = {0};
  carry_softmax(sm, &changed);
  CARRY_CELLS(&changed, out);
  const Scope passed = begin_if(kb->b, unequal(kb->b, sm->passed, 0), RARELY, &changed);
  const Rows former = sm->row_max;
  const Items s = tile_items(kb, scores);
  update_row_max(kb, sm);
  take_exact_exponents(kb, sm, &s);
  rescale(kb, sm, &former, out);
  end_if(kb->b, &passed);
}

/* A weight counts toward the row sum whether or not it is then dropped. */
static void count_weight(KernelBuilder *kb, Softmax *sm, Dropout *dropout, int32_t row,
                         int32_t item) {
  Value *weight = &CELL(&sm->x, row, item);
  sm->row_sum.at[row] = add(kb->b, sm->row_sum.at[row], *weight);
  spend_vector(kb, 1);
  if (dropout->chance > 0) {
    anchor(kb, sm->row_sum.at[row]);
    *weight =
        anchor(kb, choose(kb->b, is_dropped(kb, dropout, row, item), real(kb->b, 0), *weight));
  }
}

Operand finish_softmax(KernelBuilder *kb, Softmax *sm, Dropout *dropout) {
  const Items *x = &sm->x;
  const int32_t count = x->rows * x->columns;
  raise_exponents(kb, sm, sm->schedule.early, count);
  for (int32_t i = 0; i < count; i++) {
    const bool counts =
        sm->schedule.sums == SUM_BY_ADDS && i % x->columns >= sm->schedule.packed_sums;
    if (counts)
      count_weight(kb, sm, dropout, i / x->columns, i % x->columns);
    if (counts && completes_step(&kb->mma, x, i))
      anchor(kb, sm->row_sum.at[i / x->columns]);
    pack_if_complete(kb, x, NULL, i, &sm->weights);
  }
  return sm->weights;
}

/* The rare branch leaves exact exponents, and a factor and offsets that keep them as they are. So
 * no score outlives its exponent. */
Rows weigh_in_place(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge,
                    Dropout *dropout) {
  Builder *b = kb->b;
  const Items s = sm->x = tile_items(kb, scores);
  check_tile_max(kb, sm, &s, on_edge);
  Rows decay = fill_rows(s.rows, real(b, 1)), offsets = sm->offset;
  Value factor = sm->scale.to_exponent;
  Variables changed = {1, {&factor}};
  carry_softmax(sm, &changed);
  carry(&changed, decay.at, s.rows);
  carry(&changed, offsets.at, s.rows);
  const Scope passed = begin_if(b, unequal(b, sm->passed, 0), RARELY, &changed);
  const Rows former = sm->row_max;
  update_row_max(kb, sm);
  take_exact_exponents(kb, sm, &s);
  decay = rescale(kb, sm, &former, &(Tile){0});
  factor = real(b, 1);
  offsets = fill_rows(s.rows, real(b, 0));
  end_if(b, &passed);
  for (int32_t i = 0; i < s.rows * s.columns; i++) {
    sm->x.at[i] = fused_multiply_add(b, sm->x.at[i], factor, offsets.at[i / s.columns]);
    raise_exponents(kb, sm, i, i + 1);
    count_weight(kb, sm, dropout, i / s.columns, i % s.columns);
  }
  for (int32_t row = 0; row < s.rows; row++)
    anchor(kb, sm->row_sum.at[row]);
  return decay;
}

Operand weigh_at_once(KernelBuilder *kb, Softmax *sm, const Tile *scores, Value on_edge,
                      Dropout *dropout, Tile *out) {
  const Rows former = sm->row_max, sums = sm->row_sum;
  begin_softmax(kb, sm, scores, on_edge);
  check_sums(kb, sm, scores, on_edge);
  finish_softmax(kb, sm, dropout);
  Variables changed = {0};
  carry_softmax(sm, &changed);
  CARRY_CELLS(&changed, &sm->weights);
  CARRY_CELLS(&changed, out);
  const Scope passed = begin_if(kb->b, unequal(kb->b, sm->passed, 0), RARELY, &changed);
  const Items s = tile_items(kb, scores);
  sm->row_sum = sums;
  update_row_max(kb, sm);
  take_exact_exponents(kb, sm, &s);
  rescale(kb, sm, &former, out);
  finish_softmax(kb, sm, dropout);
  end_if(kb->b, &passed);
  return sm->weights;
}

Operand pack_weights(KernelBuilder *kb, const Softmax *sm) {
  Operand weights = {0};
  for (int32_t i = 0; i < sm->x.rows * sm->x.columns; i++)
    pack_if_complete(kb, &sm->x, NULL, i, &weights);
  return weights;
}

void reduce_softmax(KernelBuilder *kb, Softmax *sm, int32_t column_waves, Tile *out) {
  count_pairs(kb, sm, add_packed_sums(kb, sm));
  sum_by_product(kb, sm);
  count_last_sums(kb->b, sm);
  for (int32_t row = 0; row < sm->row_sum.count; row++)
    if (sm->schedule.sums == SUM_BY_ADDS)
      sm->row_sum.at[row] = across_row(kb, ADD, sm->row_sum.at[row]);
    else if (sm->schedule.sums == SUM_IN_OUTPUT)
      sm->row_sum.at[row] =
          vector_item(kb->b, CELL(out, row, out->columns - 1), block_items(&kb->mma) - 1);
  for (int32_t row = 0; row < sm->row_sum.count && sm->range.lift; row++)
    sm->row_sum.at[row] = mul(kb->b, sm->row_sum.at[row], exp2(-sm->range.lift));
  if (column_waves == 1)
    return;
  const Rows own = sm->row_max;
  across_waves(kb, MAXIMUM, column_waves, sm->row_max.at, sm->row_max.count);
  rescale(kb, sm, &own, out);
  across_waves(kb, ADD, column_waves, sm->row_sum.at, sm->row_sum.count);
}

void unscale_maxima(KernelBuilder *kb, Softmax *sm, Value shift) {
  Builder *b = kb->b;
  for (Value *row_max = sm->row_max.at; row_max < sm->row_max.at + sm->row_max.count; row_max++) {
    const Value score = fused_multiply_add(b, *row_max, sm->scale.magnitude, shift);
    const Value bounded = minimum(b, maximum(b, score, (double)-FLT_MAX), (double)FLT_MAX);
    *row_max = choose(b, equal(b, *row_max, -INFINITY), *row_max, bounded);
  }
  sm->scale = prepare_scale(b, real(b, 1));
}

void add_sinks(KernelBuilder *kb, Softmax *sm, const Rows *sinks, Tile *out) {
  const Rows former = sm->row_max;
  /* Under a finite row maximum, a sink of +inf makes the row sum infinite, and so the output 0. */
  for (int32_t row = 0; row < sinks->count; row++)
    sm->row_max.at[row] =
        maximum(kb->b, former.at[row], minimum(kb->b, sinks->at[row], (double)FLT_MAX));
  rescale(kb, sm, &former, out);
  for (int32_t row = 0; row < sinks->count; row++)
    sm->row_sum.at[row] = add(kb->b, sm->row_sum.at[row],
                              exact_weight(kb, &sm->scale, sinks->at[row], sm->row_max.at[row]));
}

void poison_softmax(KernelBuilder *kb, Softmax *sm, Value condition) {
  for (int32_t row = 0; row < sm->row_sum.count; row++)
    sm->row_sum.at[row] = choose(kb->b, condition, real(kb->b, NAN), sm->row_sum.at[row]);
}
