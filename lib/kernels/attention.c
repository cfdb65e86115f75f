/* out = softmax(scale * Q.K^T + mask).V
 *
 * The query heads that share a K and a V are packed into one list of rows, heads varying fastest.
 * A tile then spans few positions, so that it hugs a mask's edge and one query can fill it. */

#include "kernels/mask.h"
#include "kernels/softmax.h"
#include "kernels/two_products.h"

#include <inttypes.h>

enum {
  MAX_HEAD_DIM = 256,
  MAX_LENGTH = 1 << 24,
  MAX_ROWS_LOG2 = 30,
  MAX_STRIDED_KEYS = 1 << 20, /* keeps offsets within a [dim, keys] tile under 2^31 */
  KEY_ALIGNMENT = 16,
};

static int32_t group_size(const Attention *a) { return a->heads_q / a->heads_kv; }

static WfStatus check_limits(Context *cx, const Problem *problem) {
  const Attention *a = &problem->attention;
  if (dtype_bits(problem->type) != 16)
    return fail(cx, WF_UNSUPPORTED, "%s attention is not supported yet", dtype_name(problem->type));
  if (max_i32(a->dim_qk, a->dim_v) > MAX_HEAD_DIM)
    return fail(cx, WF_UNSUPPORTED, "head dimension %d is over the limit of %d",
                max_i32(a->dim_qk, a->dim_v), MAX_HEAD_DIM);
  if (max_i32(a->seq_q, a->seq_k) > MAX_LENGTH)
    return fail(cx, WF_UNSUPPORTED, "sequence length %d is over the limit of %d",
                max_i32(a->seq_q, a->seq_k), MAX_LENGTH);
  if (!a->trans_k && a->seq_k > MAX_STRIDED_KEYS)
    return fail(cx, WF_UNSUPPORTED, "seq_len_k %d is over the limit of %d without transK", a->seq_k,
                MAX_STRIDED_KEYS);
  const int64_t padded_rows =
      (int64_t)problem->batch * a->heads_kv * max_i64((int64_t)group_size(a) * a->seq_q, 64);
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
  TwoProducts sizes = {
      (int64_t)job->problem->batch * a->heads_kv,
      left_matrix("q", type, a->seq_q, a->dim_qk, a->trans_q),
      right_matrix("k", type, a->dim_qk, a->seq_k, a->trans_k),
      right_matrix("v", type, a->seq_k, a->dim_v, a->trans_v),
      job->problem->trans_out,
      .group = group_size(a),
      .is_softmax = true,
      .keys_per_extra_row = (band.has_first + band.has_last) * 0.5 / group_size(a),
      .later_rows_longer = band.has_last,
      .item_cycles = SOFTMAX_INSTRUCTIONS * issue->vector + issue->transcendental,
  };
  int32_t seen = 0;
  for (int32_t i = 0; i < SAMPLES; i++) {
    const int32_t keys = visible_keys(&band, (a->seq_q - 1) * i / (SAMPLES - 1));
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
  pass_real(launch, (float)job->problem->attention.softmax_scale);
  plan_combine(job, &t.combine, plan);
}

typedef struct {
  Middle middle;
  WaveMask mask;
  Softmax softmax;
  Value first_key; /* of the wave, in the first tile */
  int32_t tile_keys;
} MaskedSoftmax;

static void adjust(Kernel *k, Middle *middle, Tile *scores, Value tile) {
  const MaskedSoftmax *self = (MaskedSoftmax *)middle;
  hide_keys(k, &self->mask, scores, scale_add(k->b, tile, self->tile_keys, self->first_key));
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
    const RowView view = tensor_rows(k, PARTIAL_SOFTMAX, &share->wave_rows, share->head,
                                     SOFTMAX_COLUMNS, t->splits, share->split);
    store_rows(k, &view, &sm->peak, PEAK_COLUMN);
    store_rows(k, &view, &sm->total, TOTAL_COLUMN);
  } else {
    const RowView view = tensor_rows(k, "lse", &share->wave_rows, share->head, 1, 1, share->split);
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

static void attend(Kernel *k, const Attention *a, const Tiling *t) {
  Builder *b = k->b;
  const int32_t tile_keys = t->k.tile[OUTER];
  MaskedSoftmax middle = {{adjust, begin_first, begin, correct, finish, carry_state},
                          {attention_band(a), .ragged = a->seq_k % (tile_keys * t->splits) != 0},
                          .tile_keys = tile_keys};
  WaveMask *mask = &middle.mask;
  const Share share = find_share(k, t, k->workgroup);

  WaveRows tile_rows = share.wave_rows;
  tile_rows.first = share.first_row;
  const Value first = row_position(b, &tile_rows, int32(b, 0));
  const Value last = row_position(b, &tile_rows, int32(b, t->tile_rows - 1));
  Range keys = keys_seen(k, &mask->band, first, last, a->trans_k ? 1 : KEY_ALIGNMENT);
  keys = part_of_range(k, keys, tile_keys, t->splits, share.split);
  Pipeline pipeline = start_pipeline(k, t, &share, keys);

  mask->end = add(b, keys.first, keys.count);
  mask->first_position = row_position(b, &share.wave_rows, int32(b, 0));
  mask->last_position = row_position(b, &share.wave_rows, int32(b, share.wave_rows.count - 1));
  mask->positions = lane_positions(k, &share.wave_rows);
  middle.first_key = add(b, keys.first, share.wave_first_key);
  const double under_v = product_cycles(t, &t->v), under_k = product_cycles(t, &t->k);
  middle.softmax = make_softmax(k, real_argument(k), lane_scores(t), under_v / (under_v + under_k));
  multiply_by_sign(k, &pipeline.q, real_argument(k));

  Tile out = run_pipeline(k, &pipeline, &middle.middle);
  gather_softmax(k, &middle.softmax, t->key_waves, &out);
  add_key_waves(k, t, &out);
  store_results(k, a, t, &share, &middle.softmax, &out);
}

static void emit_attention(Builder *b, const Job *job, const Plan *plan) {
  const Tiling t = fitting_tiling(job);
  const Launch *next = plan->launches;
  Kernel k = begin_kernel(b, &t.kernel, plan, next++);
  attend(&k, &job->problem->attention, &t);
  end_kernel(&k);
  emit_combine(b, job, &t.combine, plan, &next);
}

const Algorithm attention_algorithm = {FORM_FUSED,          false,          check_limits,
                                       attention_resources, plan_attention, emit_attention};
