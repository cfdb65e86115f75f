/* The launches of attention_bwd: the two passes, and small ones for the bias and the sinks. */
#include "kernels/attention/operands.h"
#include "kernels/backward/bias_sum.h"
#include "kernels/backward/pass.h"
#include "kernels/backward/row_terms.h"
#include "kernels/backward/split_sum.h"
#include "kernels/kernels.h"
#include "kernels/kv_iterator.h"
#include "kernels/roles.h"
#include "tile/function.h"
#include "tile/lanes.h"

#include <math.h>

enum {
  MAX_HEAD_DIM = 512,
  MAX_STRIDE = 1 << 20, /* elements; keeps offsets within a tile of Q under 2^31 */
  SMALL_KERNEL_WAVES = 8,
  CLEARED_ROWS = 32, /* by a workgroup */
};

static WfStatus check_limits(Context *cx, const Problem *problem) {
  const Attention *a = &problem->attention;
  const int32_t dim = max_i32(a->dim_qk, a->dim_v);
  if (dim > MAX_HEAD_DIM)
    return fail(cx, WF_UNSUPPORTED, "head dimension %d is over attention_bwd's limit of %d", dim,
                MAX_HEAD_DIM);
  if ((a->trans_q || problem->trans_out) && a->seq_q > MAX_STRIDE)
    return fail(cx, WF_UNSUPPORTED, "seq_len_q %d is over the limit of %d with transQ or transO",
                a->seq_q, MAX_STRIDE);
  if (heads_in_rows(a) && (int64_t)a->heads_q * dim > MAX_STRIDE)
    return fail(cx, WF_UNSUPPORTED, "a token's elements of Q are over the limit of %d", MAX_STRIDE);
  return attention_algorithm.check_limits(cx, problem);
}

static KernelSpec small_kernel(const OpPlan *op, int32_t sums) {
  KernelSpec spec = {op->kernels->spec.mma};
  spec.mma.waves = SMALL_KERNEL_WAVES;
  spec.lds_bytes = across_waves_lds_bytes(&spec.mma, sums);
  return spec;
}

/* The bias's rows in memory. */
static Size bias_rows(const Problem *problem) {
  return attention_batch(problem).length[problem->attention.trans_bias ? KEYS : QUERIES];
}

static Size clearing_workgroups(const Problem *problem) {
  const Size heads = size_mul(problem_size(problem, DYNAMIC_G), problem->attention.heads_q);
  return size_mul(heads, size_ceil_div(bias_rows(problem), CLEARED_ROWS));
}

/* The first pass takes half steps if only then two of its waves fit on a SIMD. */
static void shorten_first_pass(const Job *job, KernelPlan *p) {
  Job halved = *job;
  TileConfig *config = halved.config.tiles;
  if (!p->holds_in_accumulators || config->m_per_block % (2 * config->mn_per_xdl))
    return;
  config->m_per_wave = config->m_per_block /= 2;
  KernelPlan shorter;
  if (plan_pass(&(Context){.status = WF_MISFIT}, &halved, QUERIES, &shorter) == WF_OK &&
      !shorter.holds_in_accumulators)
    *p = shorter;
}

/* With only one gradient, a pipeline has registers for one more team, which hides exponentials that
 * take long beside the products. Only a large problem wastes little at the edges of such tiles. */
static void widen_first_pass(const Job *job, KernelPlan *p) {
  enum { MANY_STEPS = 16, MANY_ROUNDS = 8 };
  if (!p->spec.producers || 2 * p->work.vector_cycles <= p->work.matrix_cycles ||
      job->problem->attention.with_mask || p->work.mean_steps < MANY_STEPS ||
      tile_count(&p->scheduler).value < (int64_t)MANY_ROUNDS * job_compute_units(job))
    return;
  Job widened = *job;
  TileConfig *config = widened.config.tiles;
  config->n_per_block += team_waves(&p->spec.mma) * config->n_per_wave;
  KernelPlan wider;
  if (plan_pass(&(Context){.status = WF_MISFIT}, &widened, QUERIES, &wider) == WF_OK &&
      !kernel_may_spill(&wider))
    *p = wider;
}

static WfStatus plan_backward(Context *cx, const Job *job, OpPlan *op) {
  op->count = 2;
  TRY(plan_pass(cx, job, QUERIES, &op->kernels[QUERIES]));
  shorten_first_pass(job, &op->kernels[QUERIES]);
  widen_first_pass(job, &op->kernels[QUERIES]);
  TRY(plan_pass(cx, job, KEYS, &op->kernels[KEYS]));
  const MmaLayout clearing = small_kernel(op, 0).mma;
  TRY(check_split_sum(cx, &op->kernels[KEYS]));
  TRY(check_bias_sum(cx, &op->kernels[QUERIES]));
  return has_full_bias_gradient(&job->problem->attention)
             ? check_grid(cx, &clearing, clearing_workgroups(job->problem))
             : WF_OK;
}

/* The first pass never visits the tiles that the mask hides. */
static void clear_bias_gradient(KernelBuilder *kb, const Problem *problem) {
  Builder *b = kb->b;
  const Attention *a = &problem->attention;
  const Size length = attention_batch(problem).length[a->trans_bias ? QUERIES : KEYS];
  Value index = kb->workgroup;
  Range rows = {mul(b, split_by_size(kb, &index, size_ceil_div(bias_rows(problem), CLEARED_ROWS)),
                    CLEARED_ROWS)};
  rows.count = minimum(b, sub(b, size_value(kb, bias_rows(problem)), rows.first), CLEARED_ROWS);
  const Value head = split_index(b, &index, a->heads_q);
  const TensorRef ref = move_ref(b, tensor_ref(kb, TENSOR_DBIAS), (Coordinates){{index, head}});
  fill_matrix(kb, a->trans_bias ? transpose_ref(ref) : ref, rows, size_value(kb, length), 0);
}

/* One workgroup sums the terms of a head's rows. */
static void sum_sink_gradient(KernelBuilder *kb, const Problem *problem) {
  Builder *b = kb->b;
  const BatchLayout batch = attention_batch(problem);
  const Value thread = thread_in_workgroup(kb), count = size_value(kb, batch.count);
  Value sum = real(b, 0), index = int32(b, 0), position = thread;
  Variables over_sequences = {2, {&sum, &index}}, over_rows = {2, {&sum, &position}};
  const Scope each_sequence = begin_loop(b, less(b, index, count), &over_sequences);
  const SeqInfo seq = find_sequence(kb, &batch, index, kb->workgroup);
  if (batch.packed)
    sum = choose(b, seq.is_valid, sum, real(b, NAN));
  const TensorRef terms = row_terms(kb, &seq, 1, TERM_DSINK);
  const Scope each_row = begin_loop(b, less(b, position, seq.length[QUERIES]), &over_rows);
  sum = add(b, sum, load_at(b, terms, (Coordinates){{[DIM_ROW] = position}}));
  position = add(b, position, workgroup_threads(&kb->mma));
  end_loop(b, &each_row, less(b, position, seq.length[QUERIES]));
  index = add(b, index, 1);
  end_loop(b, &each_sequence, less(b, index, count));

  sum = across_workgroup(kb, ADD, sum);
  const Scope one_thread = begin_if(b, equal(b, thread, 0), OFTEN, NULL);
  const Value offset = mul(b, widen(b, kb->workgroup), (int64_t)sizeof(float));
  store(b, advance(b, tensor_address(kb, TENSOR_DSINKS), offset), sum, sizeof(float));
  end_if(b, &one_thread);
}

static void emit_backward(Builder *b, const OpPlan *op, const char *name, Plan *plan) {
  static const char *const suffixes[] = {[QUERIES] = "_dq", [KEYS] = "_dk_dv"};
  const Problem *problem = op->kernels->problem;
  const Attention *a = &problem->attention;
  const KernelSpec clearing = small_kernel(op, 0), summing = small_kernel(op, 1);
  add_query_workspace(plan, TENSOR_ROW_TERMS, DTYPE_F32, &op->kernels->scheduler.batch, a->heads_q,
                      fixed_size(TERM_COUNT), true);
  if (has_full_bias_gradient(a) && hides_keys(problem)) {
    KernelBuilder kb =
        begin_kernel(b, &clearing, plan, name, "_clear", clearing_workgroups(problem));
    clear_bias_gradient(&kb, problem);
    end_kernel(&kb);
  }
  for (Side held = QUERIES; held <= KEYS; held++) {
    const Line kernel = format_line("%s%s", name, suffixes[held]);
    emit_pass_mask_plan(b, &op->kernels[held], plan, kernel.text);
    add_split_workspace(&op->kernels[held], plan);
    KernelBuilder kb = begin_planned_kernel(b, &op->kernels[held], plan, name, suffixes[held]);
    emit_roles(&kb, &op->kernels[held], emit_pass);
    end_kernel(&kb);
    emit_split_sum(b, &op->kernels[held], plan, kernel.text);
  }
  emit_bias_sum(b, &op->kernels[QUERIES], plan, name);
  if (a->with_sinks) {
    KernelBuilder kb = begin_kernel(b, &summing, plan, name, "_dsinks", fixed_size(a->heads_q));
    sum_sink_gradient(&kb, problem);
    end_kernel(&kb);
  }
}

const Algorithm backward_algorithm = {FORM_FUSED, false, check_limits, plan_backward,
                                      emit_backward};
