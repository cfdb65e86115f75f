/* out = softmax(scores(Q.K^T) + mask).V
 *
 * The query heads that share a K and a V are packed into one list of rows, heads varying fastest.
 * A tile then spans few positions, so that it hugs a mask's edge and one query can fill it. */

#include "kernels/mask.h"
#include "kernels/scores.h"
#include "kernels/softmax.h"
#include "kernels/two_products.h"

#include <inttypes.h>

enum {
  MAX_HEAD_DIM = 512,
  MAX_LENGTH = 1 << 24,
  MAX_PARTS = 1 << 16,
  MAX_ROWS_LOG2 = 30,
  MAX_STRIDE_BYTES = 1 << 21, /* keeps offsets within a [dim, keys] tile under 2^31 */
  KEY_ALIGNMENT = 16,         /* of the first key, if some tensor has its keys side by side */
};

static WfStatus check_limits(Context *cx, const Problem *problem) {
  const Attention *a = &problem->attention;
  if (max_i32(a->dim_qk, a->dim_v) > MAX_HEAD_DIM)
    return fail(cx, WF_UNSUPPORTED, "head dimension %d is over the limit of %d",
                max_i32(a->dim_qk, a->dim_v), MAX_HEAD_DIM);
  if (max_i32(a->seq_q, a->seq_k) > MAX_LENGTH)
    return fail(cx, WF_UNSUPPORTED, "sequence length %d is over the limit of %d",
                max_i32(a->seq_q, a->seq_k), MAX_LENGTH);
  const int32_t strided_keys = MAX_STRIDE_BYTES / dtype_bytes(value_type(problem));
  if ((!a->trans_k || a->trans_v) && a->seq_k > strided_keys)
    return fail(cx, WF_UNSUPPORTED, "seq_len_k %d is over the limit of %d %s", a->seq_k,
                strided_keys, a->trans_k ? "with transV" : "without transK");
  if (a->split_kv > MAX_PARTS)
    return fail(cx, WF_UNSUPPORTED, "split_kv %d is over the limit of %d", a->split_kv, MAX_PARTS);
  const int64_t padded_rows = (int64_t)problem->batch * a->heads_kv * a->split_kv *
                              max_i64((int64_t)group_size(a) * a->seq_q, 64);
  if (padded_rows > 1 << MAX_ROWS_LOG2)
    return fail(cx, WF_UNSUPPORTED,
                "%" PRId64 " query rows, at 64 or more to a KV head, are over the limit of 2^%d",
                padded_rows, MAX_ROWS_LOG2);
  return WF_OK;
}

static TwoProducts attention_sizes(const Job *job) {
  enum { SAMPLES = 16 };
  const Attention *a = &job->problem->attention;
  const IssueCosts *issue = &job->chip->design->issue;
  const DType type = job->problem->type;
  const Band band = attention_band(a);
  const bool has_last = band.has_last || a->with_prefix;
  const int32_t instructions = SOFTMAX_INSTRUCTIONS + score_instructions(job->problem);
  TwoProducts sizes = {
      (int64_t)job->problem->batch * a->heads_kv,
      left_matrix("q", type, a->seq_q, a->dim_qk, a->trans_q),
      right_matrix("k", type, a->dim_qk, a->seq_k, a->trans_k),
      right_matrix("v", value_type(job->problem), a->seq_k, a->dim_v, a->trans_v),
      job->problem->trans_out,
      .group = group_size(a),
      .is_softmax = true,
      .keys_per_extra_row = (band.has_first + has_last) * 0.5 / group_size(a),
      .later_rows_longer = has_last,
      .item_cycles = instructions * issue->vector + issue->transcendental,
      .item_registers = (score_tensors(a) ? APPLIED_REGISTERS : 0) + 2 * (type == DTYPE_I8),
      .item_loads = score_tensors(a),
      .keys_end_anywhere = hides_keys(a) || a->split_kv > 1,
      .parts = a->split_kv,
  };
  int32_t seen = 0;
  for (int32_t i = 0; i < SAMPLES; i++) {
    const int32_t keys = visible_keys(a, (a->seq_q - 1) * i / (SAMPLES - 1));
    sizes.keys_spanned = max_i32(sizes.keys_spanned, keys);
    seen += keys;
  }
  sizes.keys_per_row = seen / SAMPLES;
  return sizes;
}

static WfStatus tile_attention(Context *cx, const Job *job, Tiling *tiling, Resources *resources) {
  const TwoProducts sizes = attention_sizes(job);
  return choose_tiling(cx, job, &sizes, tiling, resources);
}

static WfStatus attention_resources(Context *cx, const Job *job, Resources *resources) {
  Tiling tiling;
  return tile_attention(cx, job, &tiling, resources);
}

static Tiling fitting_tiling(const Job *job) {
  Tiling tiling;
  tile_attention(&(Context){0}, job, &tiling, &(Resources){0});
  return tiling;
}

static void plan_attention(const Job *job, const char *name, Plan *plan) {
  const Tiling t = fitting_tiling(job);
  Launch *launch = plan_two_products(job, &t, name, plan);
  pass_tensor(plan, launch, t.splits > 1 ? PARTIAL_SOFTMAX : "lse");
  pass_real(launch, "softmax_scale", (float)job->problem->attention.softmax_scale);
  static const char *const optional[] = {"current_seq_len", "prefix_offset", "scale", "bias",
                                         "quant_bias",      "quant_scale"};
  for (int32_t i = 0; i < COUNT_OF(optional); i++)
    pass_tensor(plan, launch, optional[i]);
  plan_combine(job, &t.combine, plan);
}

typedef struct {
  Middle middle;
  ScoreTerms terms; /* with no factor if the scores are not adjusted */
  WaveMask mask;
  Softmax softmax;
  Value first_key; /* of the wave, in the first tile */
  int32_t tile_keys;
} MaskedSoftmax;

static void adjust(Kernel *k, Middle *middle, Tile *scores, Value tile) {
  const MaskedSoftmax *self = (MaskedSoftmax *)middle;
  const Value first_key = scale_add(k->b, tile, self->tile_keys, self->first_key);
  if (is_present(self->terms.factor))
    adjust_scores(k, &self->terms, scores, first_key);
  hide_keys(k, &self->mask, scores, first_key);
}

static Softmax *softmax_of(Middle *middle) { return &((MaskedSoftmax *)middle)->softmax; }

static void begin_first(Kernel *k, Middle *middle, const Tile *scores) {
  begin_first_softmax(k, softmax_of(middle), scores);
}

static void begin(Kernel *k, Middle *middle, const Tile *scores) {
  begin_softmax(k, softmax_of(middle), scores);
}

static void correct(Kernel *k, Middle *middle, const Tile *scores, Tile *out) {
  correct_softmax(k, softmax_of(middle), scores, out);
}

static Operand finish(Kernel *k, Middle *middle) { return finish_softmax(k, softmax_of(middle)); }

static void carry_state(Middle *middle, Variables *variables) {
  carry_softmax(softmax_of(middle), variables);
}

static void store_softmax(Kernel *k, const Tiling *t, const Share *share, const Softmax *sm) {
  const Value first_tile = equal(k->b, bit_or(k->b, share->first_value, share->key_wave), 0);
  const Scope first = begin_if(k->b, first_tile, OFTEN, NULL);
  if (t->splits > 1) {
    const RowView view = result_rows(k, t, share, PARTIAL_SOFTMAX, SOFTMAX_COLUMNS);
    store_rows(k, &view, &sm->peak, PEAK_COLUMN);
    store_rows(k, &view, &sm->total, TOTAL_COLUMN);
  } else {
    const RowView view = result_rows(k, t, share, "lse", 1);
    Rows lse = {sm->total.count};
    for (int32_t i = 0; i < lse.count; i++)
      lse.at[i] = log_sum_exp(k, &sm->scale, sm->peak.at[i], sm->total.at[i]);
    store_rows(k, &view, &lse, 0);
  }
  end_if(k->b, &first);
}

static void store_results(Kernel *k, const Attention *a, const Tiling *t, const Share *share,
                          const Softmax *sm, Tile *out) {
  if (t->splits == 1) {
    Rows inverse = {sm->total.count};
    for (int32_t i = 0; i < inverse.count; i++)
      inverse.at[i] = normalizer(k, sm->total.at[i]);
    scale_rows(k, out, &inverse);
  }
  store_result(k, t, share, out);
  if (t->splits > 1 || a->return_lse)
    store_softmax(k, t, share, sm);
}

/* -split_kv cuts up the keys of the whole entry, so that a part does not depend on the config. The
 * config's splits cut up what the tile's rows see of that part. */
static Range workgroup_keys(Kernel *k, const Attention *a, const Tiling *t, const Share *share,
                            const Bounds *bounds) {
  Builder *b = k->b;
  WaveRows tile_rows = share->wave_rows;
  tile_rows.first = share->first_row;
  const Value zero = int32(b, 0), first = row_position(b, &tile_rows, zero);
  const Value last = row_position(b, &tile_rows, int32(b, t->tile_rows - 1));
  const bool side_by_side = !a->trans_k || a->trans_v || score_tensors(a);
  Range keys = keys_seen(k, bounds, first, last, side_by_side ? KEY_ALIGNMENT : 1);
  if (a->split_kv > 1) {
    const Range all = keys_seen(k, bounds, zero, int32(b, a->seq_q - 1), SPLIT_KV_BLOCK);
    keys = overlap(k, keys, part_of_range(k, all, SPLIT_KV_BLOCK, a->split_kv, share->part));
  }
  if (t->sizes.keys_end_anywhere)
    keys = scalar_range(k, keys);
  return part_of_range(k, keys, t->k.tile[OUTER], t->splits, share->split);
}

static void attend(Kernel *k, const Problem *problem, const Tiling *t) {
  Builder *b = k->b;
  const Attention *a = &problem->attention;
  const int32_t tile_keys = t->k.tile[OUTER];
  MaskedSoftmax middle = {{adjust, begin_first, begin, correct, finish, carry_state},
                          .tile_keys = tile_keys};
  WaveMask *mask = &middle.mask;
  const Share share = find_share(k, t, k->workgroup);
  mask->bounds = entry_bounds(k, a, quotient(b, share.head, a->heads_kv));
  mask->ragged = t->sizes.keys_end_anywhere || a->seq_k % (tile_keys * t->splits) != 0;
  const Range keys = workgroup_keys(k, a, t, &share, &mask->bounds);
  Pipeline pipeline = start_pipeline(k, t, &share, keys);

  mask->end = add(b, keys.first, keys.count);
  mask->first_position = row_position(b, &share.wave_rows, int32(b, 0));
  mask->last_position = row_position(b, &share.wave_rows, int32(b, share.wave_rows.count - 1));
  mask->positions = lane_positions(k, &share.wave_rows);
  middle.first_key = add(b, keys.first, share.wave_first_key);
  const double under_v = product_cycles(t, &t->v), under_k = product_cycles(t, &t->k);
  const Value scale = scores_are_adjusted(problem) ? real(b, 1) : real_argument(k);
  middle.softmax = make_softmax(k, scale, lane_scores(t), under_v / (under_v + under_k));
  if (scores_are_adjusted(problem))
    middle.terms = open_score_terms(k, problem, &share.wave_rows, share.head);
  else
    multiply_by_sign(k, &pipeline.q, scale);

  Tile out = run_pipeline(k, &pipeline, &middle.middle);
  gather_softmax(k, &middle.softmax, t->key_waves, &out);
  add_key_waves(k, t, &out);
  store_results(k, a, t, &share, &middle.softmax, &out);
}

static void emit_attention(Builder *b, const Job *job, const Plan *plan) {
  const Tiling t = fitting_tiling(job);
  const Launch *next = plan->launches;
  Kernel k = begin_kernel(b, &t.kernel, plan, next++);
  attend(&k, job->problem, &t);
  end_kernel(&k);
  emit_combine(b, job, &t.combine, plan, &next);
}

const Algorithm attention_algorithm = {FORM_FUSED,          false,          check_limits,
                                       attention_resources, plan_attention, emit_attention};
