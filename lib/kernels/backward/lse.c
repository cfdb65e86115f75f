#include "kernels/backward/lse.h"

#include "kernels/backward/row_terms.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/product.h"

#include <float.h>
#include <math.h>

/* Of an LSE: by how much rounding may have raised it. One that is larger still also counts keys
 * that this op does not have, as in ring attention, and stands as it is. */
static const double ROUNDING = 0x1p-19;

/* Of K's columns, how many are loaded at a time. A lane that holds all of a fragment's may need an
 * address for each. */
static int32_t stretch_length(const MmaLayout *mma) {
  return mma->matrix->whole_depth ? fragment_depth(mma) : 32;
}

/* One block of keys, straight from memory, since the other waves may not be here. */
static Tile block_scores(KernelBuilder *kb, Weights *w, const Operand *q, Value first_key) {
  const KernelPlan *p = w->plan;
  const SeqInfo *seq = &w->work->seq;
  const LoaderSpec *spec = &p->loaders[OF_SCORES];
  const WaveRows keys = {first_key, kb->mma.matrix->size, 1, true, length_extent(seq, KEYS)};
  TensorView view = operand_view(kb, seq, KEYS, &spec->matrix, spec->matrix.tensor, &keys);
  const int32_t depth = view.tile_length;
  view.tile_length = min_i32(stretch_length(&kb->mma), depth);
  Tile scores = zero_tile(kb, DTYPE_F32, row_blocks(p), 1);
  for (int32_t first = 0; first < depth; first += view.tile_length) {
    view.first_column = int32(kb->b, first);
    const Operand stretch = load_operand(kb, &view, spec, false);
    multiply_operands(kb, &stretch, q, first / fragment_depth(&kb->mma), &scores);
    fence(kb);
  }
  apply_early_terms(kb, &w->program, &scores, first_key);
  apply_mask(kb, &w->kv, &scores, first_key);
  return scores;
}

/* Online softmax without the values. */
static void sum_weights(KernelBuilder *kb, Weights *w, const Operand *q, Range keys, Rows *row_max,
                        Rows *row_sum) {
  Builder *b = kb->b;
  *row_max = fill_rows(q->rows, real(b, -INFINITY));
  *row_sum = fill_rows(q->rows, real(b, 0));
  Value key = keys.first;
  const Value end = add(b, keys.first, keys.count);
  Variables carried = {1, {&key}};
  carry(&carried, row_max->at, q->rows);
  carry(&carried, row_sum->at, q->rows);
  const Scope loop = begin_loop(b, less(b, key, end), &carried);
  const Tile scores = block_scores(kb, w, q, key);
  const Items s = tile_items(kb, &scores);
  for (int32_t row = 0; row < s.rows; row++) {
    Value tile_max = row_max->at[row], *sum = &row_sum->at[row];
    for (int32_t i = 0; i < s.columns; i++)
      tile_max = maximum(b, tile_max, CELL(&s, row, i));
    tile_max = across_row(kb, MAXIMUM, tile_max);
    *sum = mul(b, *sum, exact_weight(kb, &w->scale, row_max->at[row], tile_max));
    for (int32_t i = 0; i < s.columns; i++)
      *sum = add(b, *sum, exact_weight(kb, &w->scale, CELL(&s, row, i), tile_max));
    row_max->at[row] = tile_max;
  }
  key = add(b, key, kb->mma.matrix->size);
  end_loop(b, &loop, less(b, key, end));
  for (int32_t row = 0; row < q->rows; row++)
    row_sum->at[row] = across_row(kb, ADD, row_sum->at[row]);
}

static Value natural_exp(KernelBuilder *kb, Value x) {
  return fast_exp2(kb, mul(kb->b, x, M_LOG2E));
}
static Value natural_log(KernelBuilder *kb, Value x) { return mul(kb->b, fast_log2(kb, x), M_LN2); }

/* ln(sum + e^x), for any x. */
static Value log_with(KernelBuilder *kb, Value sum, Value x) {
  Builder *b = kb->b;
  const Value base = minimum(b, maximum(b, x, 0.0), (double)FLT_MAX);
  const Value own = natural_exp(kb, sub(b, x, base));
  const Value row_sum = fused_multiply_add(b, sum, natural_exp(kb, negate(b, base)), own);
  return add(b, natural_log(kb, row_sum), base);
}

static Value is_huge(Builder *b, Value lse) {
  return greater(b, absolute(b, lse), LARGEST_OFFSET * M_LN2);
}

/* Takes each huge row's maximum out of its LSE and its sink. */
static void split_huge_rows(KernelBuilder *kb, Weights *w, const Operand *q, Range keys, Rows *lse,
                            Rows *sinks) {
  Builder *b = kb->b;
  Rows row_max, row_sum;
  sum_weights(kb, w, q, keys, &row_max, &row_sum);
  for (int32_t row = 0; row < lse->count; row++) {
    const Value huge = is_huge(b, lse->at[row]);
    w->row_max.at[row] = choose(b, huge, finite_max(b, row_max.at[row]), w->row_max.at[row]);
    const Value tile_max = mul(b, w->row_max.at[row], w->scale.magnitude);
    if (sinks->count)
      sinks->at[row] = choose(b, equal(b, sinks->at[row], -INFINITY), sinks->at[row],
                              sub(b, sinks->at[row], tile_max));
    const Value own = sinks->count ? log_with(kb, row_sum.at[row], sinks->at[row])
                                   : natural_log(kb, row_sum.at[row]);
    const Value given = sub(b, lse->at[row], tile_max);
    const Value most = add(b, own, mul(b, absolute(b, lse->at[row]), ROUNDING));
    const Value found = choose(b, greater(b, given, most), given, own);
    lse->at[row] = choose(b, huge, finite_max(b, found), lse->at[row]);
  }
}

static void store_terms(KernelBuilder *kb, const Weights *w, const Rows *given,
                        const Rows *log_sums) {
  Builder *b = kb->b;
  const Value marker = real(b, -0.0), zero = real(b, 0);
  Rows offsets = {given->count}, rests = offsets;
  for (int32_t row = 0; row < given->count; row++) {
    const Value huge = is_huge(b, given->at[row]);
    offsets.at[row] = choose(b, huge, marker, w->row_offsets.at[row]);
    rests.at[row] = choose(b, huge, binary(b, DIVIDE, log_sums->at[row], w->scale.magnitude), zero);
  }
  store_row_terms(kb, w->work, TERM_OFFSET, &offsets);
  store_row_terms(kb, w->work, TERM_ROW_MAX, &w->row_max);
  store_row_terms(kb, w->work, TERM_LOG_SUM, &rests);
}

/* dsink = -e^(sink - lse) * delta. */
static void store_sink_terms(KernelBuilder *kb, const Weights *w, Rows sinks, const Rows *log_sums,
                             const Rows *deltas) {
  Builder *b = kb->b;
  for (int32_t row = 0; row < sinks.count; row++) {
    const Value weight = natural_exp(kb, sub(b, sinks.at[row], log_sums->at[row])),
                one = real(b, 1);
    sinks.at[row] =
        mul(b, choose(b, equal(b, sinks.at[row], INFINITY), one, weight), deltas->at[row]);
  }
  store_row_terms(kb, w->work, TERM_DSINK, &sinks);
}

void find_row_terms(KernelBuilder *kb, Weights *w, const Operand *q, Range keys, Rows *deltas) {
  Builder *b = kb->b;
  const WorkTile *work = w->work;
  const TensorView view = softmax_view(kb, &w->plan->scheduler, work, false);
  const Value zero = real(b, 0);
  Rows given = load_rows(kb, &view), sinks = {0};
  if (w->plan->problem->attention.with_sinks)
    sinks = member_elements(kb, TENSOR_SINKS, &work->wave_rows, work->seq.own_head);
  for (int32_t row = 0; row < given.count; row++) {
    const Value keyless = equal(b, given.at[row], -INFINITY);
    deltas->at[row] = choose(b, keyless, zero, negate(b, deltas->at[row]));
    given.at[row] = finite_max(b, given.at[row]);
    const Value lanes = lanes_where(kb, is_huge(b, given.at[row]));
    w->huge_lanes = row ? bit_or(b, w->huge_lanes, lanes) : lanes;
  }
  Rows log_sums = given;
  w->row_max = fill_rows(given.count, zero);
  Variables changed = {0};
  carry(&changed, log_sums.at, log_sums.count);
  carry(&changed, w->row_max.at, w->row_max.count);
  carry(&changed, sinks.at, sinks.count);
  const Scope scope = begin_if(b, unequal(b, w->huge_lanes, 0), RARELY, &changed);
  split_huge_rows(kb, w, q, keys, &log_sums, &sinks);
  end_if(b, &scope);

  w->row_offsets.count = given.count;
  for (int32_t row = 0; row < given.count; row++) /* the addend keeps 0 from becoming the marker */
    w->row_offsets.at[row] = fused_multiply_add(b, log_sums.at[row], real(b, -M_LOG2E), zero);
  store_terms(kb, w, &given, &log_sums);
  store_row_terms(kb, work, TERM_DELTA, deltas);
  if (sinks.count)
    store_sink_terms(kb, w, sinks, &log_sums, deltas);
}
