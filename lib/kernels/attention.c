/* out = softmax(scale * Q.K^T + mask).V
 *
 * The query heads that share a K and a V are packed into one list of rows, heads varying fastest.
 * A tile then spans few positions, so that it hugs a mask's edge and one query can fill it. */
#include "kernels/combine.h"
#include "kernels/mask.h"
#include "kernels/softmax.h"
#include "kernels/two_products.h"
#include "tile/order.h"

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
  const Band band = attention_band(a);
  TwoProducts sizes = {
      .type = job->problem->type,
      .heads = (int64_t)job->problem->batch * a->heads_kv,
      .rows = group_size(a) * a->seq_q,
      .group = group_size(a),
      .keys = a->seq_k,
      .depth = a->dim_qk,
      .values = a->dim_v,
      .k_contiguous = a->trans_k ? DEPTH : OUTER,
      .v_contiguous = OUTER,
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
  TRY(choose_tiling(cx, job, &sizes, tiling, resources));
  if (tiling->splits > 1 &&
      combine_workgroups(job, tiling) > UINT32_MAX / job->chip->design->wave_size)
    return fail(cx, WF_MISFIT, "there are too many rows to combine split keys in one launch");
  return WF_OK;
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
  const bool split = t.splits > 1;
  if (split)
    plan_partial_results(&t, plan);
  Launch *launch = add_launch(plan, name, "", workgroup_count(&t),
                              t.kernel.geometry.waves * job->chip->design->wave_size);
  const char *const tensors[] = {"q", "k", "v", split ? PARTIAL_OUT : "out",
                                 split ? PARTIAL_SOFTMAX : "lse"};
  for (int32_t i = 0; i < COUNT_OF(tensors); i++)
    pass_tensor(plan, launch, tensors[i]);
  pass_real(launch, (float)job->problem->attention.softmax_scale);
  if (split)
    plan_combine(job, &t, name, plan);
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

/* The wave's rows of a tensor that has `parts` rows for each query, of which it takes one. */
static RowView query_rows(Kernel *k, const Attention *a, const Share *share, const char *name,
                          int32_t row_length, int32_t parts) {
  Builder *b = k->b;
  const DType type = k->plan->tensors.items[find_tensor(&k->plan->tensors, name)].dtype;
  const int64_t stride = (int64_t)parts * row_length, matrix = a->seq_q * stride;
  const Value part = mul(b, widen(b, parts > 1 ? share->split : int32(b, 0)), row_length);
  const Value first = scale_add(b, widen(b, share->head), group_size(a) * matrix, part);
  const Value origin = advance(b, tensor_argument(k, name), mul(b, first, dtype_bytes(type)));
  return (RowView){share->wave_rows, type,       origin,     matrix,
                   stride,           row_length, row_length, int32(b, 0)};
}

static void store_softmax(Kernel *k, const Attention *a, const Tiling *t, const Share *share,
                          const Softmax *sm) {
  const Value first_tile = equal(k->b, bit_or(k->b, share->first_value, share->key_wave), 0);
  const Scope first = begin_if(k->b, first_tile, OFTEN, NULL);
  if (t->splits > 1) {
    const RowView view = query_rows(k, a, share, PARTIAL_SOFTMAX, SOFTMAX_COLUMNS, t->splits);
    store_rows(k, &view, &sm->peak, PEAK_COLUMN);
    store_rows(k, &view, &sm->total, TOTAL_COLUMN);
  } else {
    const RowView view = query_rows(k, a, share, "lse", 1, 1);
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
  RowView view = query_rows(k, a, share, t->splits > 1 ? PARTIAL_OUT : "out", a->dim_v, t->splits);
  view.tile_length = t->v.tile[OUTER];
  view.first_column = share->first_value;
  store_result(k, t, share, &view, out);
  if (t->splits > 1 || a->return_lse)
    store_softmax(k, a, t, share, sm);
}

static void attend(Kernel *k, const Attention *a, const Tiling *t) {
  Builder *b = k->b;
  const int32_t tile_keys = t->k.tile[OUTER];
  MaskedSoftmax middle = {{adjust, begin_first, begin, correct, finish, carry_state},
                          {attention_band(a), .ragged = a->seq_k % (tile_keys * t->splits) != 0},
                          .tile_keys = tile_keys};
  WaveMask *mask = &middle.mask;
  const Share share = find_share(k, t, k->workgroup);

  const RowView q_rows = query_rows(k, a, &share, "q", a->dim_qk, 1);

  WaveRows tile_rows = share.wave_rows;
  tile_rows.first = share.first_row;
  const Value first = row_position(b, &tile_rows, int32(b, 0));
  const Value last = row_position(b, &tile_rows, int32(b, t->tile_rows - 1));
  KeyRange keys = keys_seen(b, &mask->band, first, last, a->trans_k ? 1 : KEY_ALIGNMENT);
  keys = part_of_range(b, keys, tile_keys, t->splits, share.split);
  if (mask->band.has_first || mask->band.has_last || t->splits > 1) {
    keys.first = as_scalar(k, keys.first);
    keys.count = as_scalar(k, keys.count);
  }
  Pipeline pipeline = start_pipeline(k, t, &share, &q_rows, tensor_argument(k, "k"),
                                     tensor_argument(k, "v"), keys.first, keys.count);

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
  store_results(k, a, t, &share, &middle.softmax, &out);
}

static void emit_attention(Builder *b, const Job *job, const Plan *plan) {
  const Tiling t = fitting_tiling(job);
  Kernel k = begin_kernel(b, &t.kernel, plan, &plan->launches[0]);
  attend(&k, &job->problem->attention, &t);
  end_kernel(&k);
  if (t.splits > 1)
    emit_combine(b, job, &t, plan);
}

const Algorithm attention_algorithm = {check_limits, attention_resources, plan_attention,
                                       emit_attention};
