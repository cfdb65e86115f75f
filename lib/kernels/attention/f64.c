/* Attention in f64, softmax and all. It is for checking other results, and is plain, not fast: a
 * wave takes one query and goes through its keys one by one, and the lanes share the columns. */
#include "kernels/attention/bad_sequences.h"
#include "kernels/attention/operands.h"
#include "kernels/attention/unused_rows.h"
#include "kernels/kernels.h"
#include "kernels/score_program.h"
#include "tile/f64_math.h"
#include "tile/lanes.h"

#include <math.h>

static WfStatus check_limits(Context *cx, const Problem *problem) {
  const Attention *a = &problem->attention;
  const char *refused = a->dropout > 0               ? "dropout"
                        : a->split_kv > 1            ? "split_kv"
                        : problem->formulas[BETWEEN] ? "region on the scores"
                        : problem->formulas[AFTER]   ? "region on the output"
                                                     : NULL;
  if (refused)
    return fail(cx, WF_UNSUPPORTED, "f64 attention takes no %s", refused);
  return attention_algorithm.check_limits(cx, problem);
}

static WfStatus plan_attention(Context *cx, const Job *job, OpPlan *op) {
  const Size one = fixed_size(1);
  KernelPlan *p = op->kernels;
  op->count = 0;
  *p = (KernelPlan){
      job->problem,
      {{job->chip->microarch, find_matrix_instruction(job->chip, DTYPE_F64, DTYPE_F64, 0), 1}},
      {query_heads_batch(job->problem), QUERIES, .group = 1, .tile_rows = 1, .wave_rows = 1,
       .column_tiles = one, .splits = one, .parts = 1, .column_waves = 1, .section_heads = one}};
  return limit_size(cx, WF_UNSUPPORTED, grid_size(&p->scheduler),
                    UINT32_MAX / workgroup_threads(&p->spec.mma), "the count of query rows in f64");
}

/* ---- A row of Q, K, V or the output ---- */

enum { MAX_LANE_COLUMNS = 32 };

/* The lanes take the columns in turn. Those past the end are 0. */
typedef struct {
  int32_t count;
  Value at[MAX_LANE_COLUMNS];
} LaneColumns;

static LaneColumns zero_columns(KernelBuilder *kb, int32_t length) {
  LaneColumns row = {ceil_div(length, kb->mma.microarch->wave_size)};
  for (int32_t i = 0; i < row.count; i++)
    row.at[i] = double_real(kb->b, 0);
  return row;
}

static Value lane_column(KernelBuilder *kb, int32_t turn) {
  return add(kb->b, kb->lane, turn * kb->mma.microarch->wave_size);
}

static LaneColumns load_row(KernelBuilder *kb, TensorRef ref, int32_t length) {
  Builder *b = kb->b;
  LaneColumns row = zero_columns(kb, length);
  for (int32_t i = 0; i < row.count; i++) {
    const Value column = lane_column(kb, i);
    const Value x = load_at(b, ref, (Coordinates){{[DIM_COLUMN] = minimum(b, column, length - 1)}});
    row.at[i] = choose(b, less(b, column, length), x, row.at[i]);
  }
  return row;
}

static void store_row(KernelBuilder *kb, TensorRef ref, const LaneColumns *row, int32_t length) {
  Builder *b = kb->b;
  for (int32_t i = 0; i < row->count; i++) {
    const Value column = lane_column(kb, i);
    const Value x = ref.type == DTYPE_F64 ? row->at[i] : to_real(b, row->at[i]);
    const Scope inside = begin_if(b, less(b, column, length), OFTEN, NULL);
    store(b, move_ref(b, ref, (Coordinates){{[DIM_COLUMN] = column}}).origin, x,
          dtype_bytes(ref.type));
    end_if(b, &inside);
  }
}

/* ---- One query ---- */

typedef struct {
  const Problem *problem;
  SeqInfo seq;
  Value position, diagonal;
  LaneColumns q;
} Query;

/* In a tensor that has a row for each query, or for each block of so many. */
static TensorRef own_row(KernelBuilder *kb, const Query *query, TensorId id, int32_t block) {
  const TensorRef first = sequence_ref(kb, &query->seq, QUERIES, id, 1);
  return move_ref(kb->b, first,
                  (Coordinates){{[DIM_ROW] = quotient(kb->b, query->position, block)}});
}

/* A page that the pool lacks is taken as its last, and the cache check then poisons the result. */
static TensorRef key_row(KernelBuilder *kb, const Query *query, Matrix matrix, Value key) {
  Builder *b = kb->b;
  LoaderView view = {0};
  aim_at_sequence(kb, &query->seq, KEYS, &matrix, &view);
  if (!matrix.pages.size)
    return move_ref(b, view.matrix, (Coordinates){{[DIM_ROW] = key}});
  const Value row = split_index(b, &key, matrix.pages.size);
  const Value page = load_constant(b, advance(b, view.page_table, mul(b, key, sizeof(int32_t))));
  const Value last = size_value(kb, size_sub(matrix.pages.count, 1));
  const Value pooled = choose(b, binary(b, BELOW, page, last), page, last);
  return move_ref(b, view.matrix, (Coordinates){{[DIM_BATCH] = pooled, [DIM_ROW] = row}});
}

static Value score_term(KernelBuilder *kb, const Query *query, TensorId id, Value key) {
  const TensorRef row = own_row(kb, query, id, 1);
  const Value x = load_at(kb->b, row, (Coordinates){{[DIM_COLUMN] = key}});
  return row.type == DTYPE_F64 ? x : narrow(kb->b, x, DTYPE_F64);
}

static Value head_term(KernelBuilder *kb, const Query *query, TensorId id) {
  return narrow(kb->b, tensor_element(kb, id, query->seq.own_head), DTYPE_F64);
}

static Value mask_keeps(KernelBuilder *kb, const Query *query, Value key) {
  Builder *b = kb->b;
  const Attention *a = &query->problem->attention;
  if (!a->with_mask)
    return ALWAYS;
  TensorRef row = own_row(kb, query, TENSOR_MASK, a->mask_block[QUERIES]);
  row.type = DTYPE_I8; /* an i1 takes a byte too */
  const Value column = quotient(b, key, a->mask_block[KEYS]);
  return unequal(b, load_at(b, row, (Coordinates){{[DIM_COLUMN] = column}}), 0);
}

/* By the formula in score_program.h. */
static Value score(KernelBuilder *kb, const Query *query, Value key) {
  Builder *b = kb->b;
  const Problem *problem = query->problem;
  const Attention *a = &problem->attention;
  const LaneColumns k = load_row(kb, key_row(kb, query, k_matrix(problem), key), a->dim_qk);
  Value s = double_real(b, 0);
  for (int32_t i = 0; i < k.count; i++)
    s = fused_multiply_add(b, query->q.at[i], k.at[i], s);
  s = across_wave(kb, ADD, s);
  s = mul(b, s, softmax_scale(kb, problem));
  if (a->with_scale)
    s = mul(b, s, score_term(kb, query, TENSOR_SCALE, key));
  if (a->softcap > 0) {
    const Value softcap = softcap_of(kb, problem, false);
    s = mul(b, f64_tanh(b, quotient(b, s, softcap)), softcap);
  }
  if (a->with_bias)
    s = add(b, s, score_term(kb, query, TENSOR_BIAS, key));
  if (a->with_alibi) {
    const Value offset = sub(b, add(b, query->position, query->diagonal), key);
    const Value distance = absolute(b, emit(b, "llvm.sitofp", type_of(s), VALUES(offset)));
    s = sub(b, s, mul(b, head_term(kb, query, TENSOR_ALIBI_SLOPES), distance));
  }
  return s;
}

/* An online softmax. It starts from the sink, whose weight is 1. With no sink, the first key takes
 * that weight to 0, and a row with no key keeps an output of 0 and an LSE of -inf. */
typedef struct {
  Value row_max, row_sum;
  LaneColumns out;
} Sums;

static void add_key(KernelBuilder *kb, const Query *query, Value key, Value s, Sums *sums) {
  Builder *b = kb->b;
  const Problem *problem = query->problem;
  const Value one = double_real(b, 1), rises = greater(b, s, sums->row_max);
  const Value lesser = f64_exp(b, negate(b, absolute(b, sub(b, s, sums->row_max))));
  const Value decay = choose(b, rises, lesser, one), weight = choose(b, rises, one, lesser);
  sums->row_max = choose(b, rises, s, sums->row_max);
  sums->row_sum = fused_multiply_add(b, sums->row_sum, decay, weight);
  const LaneColumns v =
      load_row(kb, key_row(kb, query, v_matrix(problem), key), problem->attention.dim_v);
  for (int32_t i = 0; i < v.count; i++)
    sums->out.at[i] = fused_multiply_add(b, v.at[i], weight, mul(b, sums->out.at[i], decay));
}

static Sums sum_over_keys(KernelBuilder *kb, const Query *query, Range keys) {
  Builder *b = kb->b;
  const Attention *a = &query->problem->attention;
  Sums sums = {.out = zero_columns(kb, a->dim_v)};
  sums.row_max = a->with_sinks ? head_term(kb, query, TENSOR_SINKS) : double_real(b, -INFINITY);
  sums.row_sum = double_real(b, 1);
  Value key = keys.first;
  const Value end = add(b, keys.first, keys.count);
  Variables carried = {3, {&key, &sums.row_max, &sums.row_sum}};
  carry(&carried, sums.out.at, sums.out.count);
  const Scope loop = begin_loop(b, less(b, key, end), &carried);
  const Scope kept = begin_if(b, mask_keeps(kb, query, key), OFTEN, &carried);
  const Value s = score(kb, query, key);
  const Scope counts = begin_if(b, bit_xor(b, equal(b, s, -INFINITY), 1), OFTEN, &carried);
  add_key(kb, query, key, s, &sums);
  end_if(b, &counts);
  end_if(b, &kept);
  key = add(b, key, 1);
  end_loop(b, &loop, less(b, key, end));
  return sums;
}

static void attend(KernelBuilder *kb, const KernelPlan *p) {
  static const TensorId results[] = {TENSOR_OUT, TENSOR_LSE, NO_TENSOR};
  Builder *b = kb->b;
  const Attention *a = &p->problem->attention;
  const WorkTile work = find_work_tile(kb, &p->scheduler, kb->workgroup);
  fill_if_invalid(kb, &work, QUERIES, results);
  clear_unused_rows(kb, &p->scheduler, &work, results);
  return_if_rowless(b, &work);
  const Bounds bounds = sequence_bounds(kb, p->problem, &work.seq);
  const Range all_rows = {int32(b, 0), work.seq.length[QUERIES]};
  const CacheCheck check = begin_cache_check(kb, p, &work, kv_range(kb, &bounds, all_rows, 1));
  const Value bad_cache = finish_cache_check(kb, &check);
  const Bounds own = narrow_bounds(b, &bounds, seen_keys(kb, p->problem, &p->scheduler, &work).any);
  Query query = {p->problem, work.seq, work.first_row, bounds.diagonal};
  query.q = load_row(kb, own_row(kb, &query, TENSOR_Q, 1), a->dim_qk);

  Sums sums =
      sum_over_keys(kb, &query, kv_range(kb, &own, (Range){query.position, int32(b, 1)}, 1));

  if (is_present(bad_cache))
    sums.row_sum = choose(b, bad_cache, double_real(b, NAN), sums.row_sum);
  for (int32_t i = 0; i < sums.out.count; i++)
    sums.out.at[i] = quotient(b, sums.out.at[i], sums.row_sum);
  store_row(kb, own_row(kb, &query, TENSOR_OUT, 1), &sums.out, a->dim_v);
  if (a->return_lse) {
    const LaneColumns lse = {1, {add(b, sums.row_max, f64_log(kb, sums.row_sum))}};
    store_row(kb, own_row(kb, &query, TENSOR_LSE, 1), &lse, 1);
  }
}

static void emit_attention(Builder *b, const OpPlan *op, const char *name, Plan *plan) {
  KernelBuilder kb = begin_planned_kernel(b, op->kernels, plan, name, "");
  attend(&kb, op->kernels);
  end_planned_kernel(&kb, op->kernels);
}

const Algorithm f64_attention_algorithm = {FORM_NONE, false, check_limits, plan_attention,
                                           emit_attention};
