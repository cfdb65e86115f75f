#include "kernels/score_program.h"

#include "kernels/activation.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/packed.h"
#include "tile/product.h"

#include <float.h>
#include <math.h>

/* The short form of a softcap errs by 2^-22 of the cap. */
static const double LARGEST_OVERLAPPED_CAP = 256;

/* Slopes are divided by the scale, so a smaller one is taken as 0. */
static const double SMALLEST_SLOPED_SCALE = 0x1p-90;

/* For each score. Only bf16 needs both, but at a faster pace the exponents would be made before the
 * product has freed registers for them. */
enum { BIAS_INSTRUCTIONS = 2 };

int32_t score_tensors(const Problem *problem) {
  const Attention *a = &problem->attention;
  return a->with_scale + a->with_bias + problem_formula(problem, BETWEEN).inputs;
}

int32_t score_tensor_registers(const Problem *problem) {
  const Elementwise between = elementwise_work(problem, BETWEEN);
  return max_i32(score_tensors(problem) ? APPLIED_REGISTERS : 0, elementwise_registers(&between));
}

bool has_early_terms(const Problem *problem) {
  const Attention *a = &problem->attention;
  return problem->type == DTYPE_I8 || score_tensors(problem) ||
         problem_formula(problem, BETWEEN).count ||
         a->softcap > (problem->type == DTYPE_F32 ? 0 : LARGEST_OVERLAPPED_CAP);
}

bool has_overlapped_softcap(const Problem *problem) {
  return problem->attention.softcap > 0 && !has_early_terms(problem);
}

bool maxima_are_scores(const Problem *problem) {
  const Attention *a = &problem->attention;
  return has_early_terms(problem) || a->softcap > 0 || a->with_sinks ||
         dtype_is_float8(k_type(problem));
}

static int32_t early_cycles(const Problem *problem, const Microarch *microarch) {
  enum { PER_TENSOR = 3, PER_TANH = 18 };
  const Attention *a = &problem->attention;
  const int32_t count = 1 + (problem->type == DTYPE_I8) + PER_TENSOR * score_tensors(problem) +
                        (a->softcap > 0 ? PER_TANH : 0);
  const Elementwise between = elementwise_work(problem, BETWEEN);
  return has_early_terms(problem)
             ? count * microarch->issue.vector + elementwise_cycles(microarch, &between)
             : 0;
}

static int32_t overlapped_cycles(const Problem *problem, const Microarch *microarch) {
  const IssueCosts *issue = &microarch->issue;
  return 2 * (has_overlapped_softcap(problem) * (issue->vector + issue->transcendental) +
              problem->attention.with_alibi * issue->vector);
}

/* Whether no term lies between the scale and the bias, so that one instruction can apply both. */
static bool adds_bias_to_products(const Problem *problem) {
  const Attention *a = &problem->attention;
  return a->with_bias && !a->with_scale && a->softcap == 0 && problem->type != DTYPE_I8;
}

static bool has_lone_bias(const Problem *problem) {
  return adds_bias_to_products(problem) && !problem_formula(problem, BETWEEN).count;
}

DType bias_type(const Problem *problem) {
  return problem->attention.bias_type ? problem->attention.bias_type : value_type(problem);
}

int32_t unpacked_cycles(const Problem *problem, const Microarch *microarch) {
  const int32_t packed = microarch->packs_f32 && has_overlapped_softcap(problem) ? 2 : 0;
  const int32_t of_bias = has_lone_bias(problem) ? BIAS_INSTRUCTIONS : 0;
  return overlapped_cycles(problem, microarch) + (of_bias - packed) * microarch->issue.vector;
}

int32_t score_cycles(const Problem *problem, const Microarch *microarch) {
  return early_cycles(problem, microarch) + overlapped_cycles(problem, microarch);
}

Value softmax_scale(KernelBuilder *kb, const Problem *problem) {
  return real_argument(kb, "softmax_scale", problem->attention.softmax_scale, -FLT_MAX, FLT_MAX);
}

Value softcap_of(KernelBuilder *kb, const Problem *problem, bool is_overlapped) {
  const double softcap = problem->attention.softcap;
  if (softcap == 0)
    return (Value){0};
  return problem->dynamic ? real_argument(kb, "softcap", softcap, 1e-30F,
                                          is_overlapped ? (float)LARGEST_OVERLAPPED_CAP : 1e30F)
         : problem->type == DTYPE_F64 ? double_real(kb->b, softcap)
                                      : real(kb->b, softcap);
}

static Value only_element(KernelBuilder *kb, TensorId id) {
  return to_real(kb->b, tensor_element(kb, id, int32(kb->b, 0)));
}

static Value bounded(Builder *b, Value x) {
  return minimum(b, maximum(b, x, (double)-FLT_MAX), (double)FLT_MAX);
}

Value descale(KernelBuilder *kb, const SeqInfo *seq, TensorId id) {
  return load_at(kb->b, sequence_ref(kb, seq, KEYS, id, 1), (Coordinates){0});
}

static Value product_factor(KernelBuilder *kb, const Problem *problem, const SeqInfo *seq) {
  Value factor = softmax_scale(kb, problem);
  if (problem->type == DTYPE_I8)
    factor = mul(kb->b, only_element(kb, TENSOR_QUANT_SCALE), factor);
  if (dtype_is_float8(problem->type))
    factor = mul(kb->b, descale(kb, seq, TENSOR_Q_DESCALE), factor);
  if (dtype_is_float8(k_type(problem)))
    factor = mul(kb->b, descale(kb, seq, TENSOR_K_DESCALE), factor);
  return factor;
}

static void open_slopes(KernelBuilder *kb, ScoreProgram *program) {
  Builder *b = kb->b;
  const Value zero = real(b, 0), one = real(b, 1), size = absolute(b, program->softmax_scale);
  const Value tiny = less(b, size, SMALLEST_SLOPED_SCALE),
              divisor = negate(b, choose(b, tiny, one, size));
  const WorkTile *work = program->work;
  program->softmax_scale = choose(b, tiny, zero, program->softmax_scale);
  program->slopes = member_elements(kb, TENSOR_ALIBI_SLOPES, &work->wave_rows, work->seq.own_head);
  for (int32_t i = 0; i < program->slopes.count; i++)
    program->slopes.at[i] = anchor(kb, binary(b, DIVIDE, program->slopes.at[i], divisor));
}

TensorView score_view(KernelBuilder *kb, const ScoreProgram *program, TensorId id) {
  const WaveRows *rows = &program->work->wave_rows;
  const TensorRef ref = sequence_ref(kb, &program->seq, QUERIES, id, rows->group);
  const Size *lengths = program->seq.all.length;
  return program->side == QUERIES ? view_rows(kb, ref, rows, lengths[KEYS])
                                  : view_rows(kb, transpose_ref(ref), rows, lengths[QUERIES]);
}

static void open_query_terms(KernelBuilder *kb, ScoreProgram *program) {
  const Attention *a = &program->problem->attention;
  if (a->with_scale)
    program->scale = score_view(kb, program, TENSOR_SCALE);
  if (a->with_bias)
    program->bias = score_view(kb, program, TENSOR_BIAS);
  if (a->with_alibi)
    open_slopes(kb, program);
}

ScoreProgram open_forward_scores(KernelBuilder *kb, const Problem *problem, const WorkTile *work,
                                 const KvIterator *kv) {
  Builder *b = kb->b;
  const Value softcap = softcap_of(kb, problem, !has_early_terms(problem));
  const Value factor = product_factor(kb, problem, &work->seq);
  ScoreProgram program = {
      problem, work, kv, QUERIES, work->seq, .softmax_scale = factor, .shift = real(b, 0)};
  if (has_early_terms(problem)) {
    program.factor = factor;
    program.softcap = softcap;
    program.early_work = elementwise_work(problem, BETWEEN);
    program.softmax_scale = real(b, 1);
  } else if (is_present(softcap)) { /* tanh(x) = 1 - 2 / (1 + e^2x) */
    const Value to_exponent = binary(b, DIVIDE, real(b, 2 * M_LOG2E), softcap);
    program.softcap_factor = anchor(kb, bounded(b, mul(b, factor, to_exponent)));
    program.softmax_scale = mul(b, softcap, 2.0);
    program.shift = softcap;
  }
  if (problem->type == DTYPE_I8)
    program.addend =
        anchor(kb, negate(b, mul(b, only_element(kb, TENSOR_QUANT_BIAS), anchor(kb, factor))));
  open_query_terms(kb, &program);
  return program;
}

ScoreProgram open_backward_scores(KernelBuilder *kb, const Problem *problem, const WorkTile *work,
                                  const KvIterator *kv, Side side) {
  const Attention *a = &problem->attention;
  ScoreProgram program = {problem,
                          work,
                          kv,
                          side,
                          work->seq,
                          .softcap = softcap_of(kb, problem, false),
                          .is_backward = true};
  program.softmax_scale = softmax_scale(kb, problem);
  program.early_work = elementwise_work(problem, BETWEEN);
  program.early_work.swapped = side == KEYS;
  if (has_early_terms(problem) || a->with_alibi || a->softcap > 0) {
    program.factor = program.softmax_scale;
    program.softmax_scale = real(kb->b, 1);
  }
  if (side == QUERIES)
    open_query_terms(kb, &program);
  return program;
}

void set_query_head(KernelBuilder *kb, ScoreProgram *program, Value own_head) {
  const Attention *a = &program->problem->attention;
  program->seq.own_head = own_head;
  if (a->with_bias)
    program->bias = score_view(kb, program, TENSOR_BIAS);
  if (a->with_alibi) {
    const Value slope = tensor_element(kb, TENSOR_ALIBI_SLOPES, own_head);
    program->slopes = fill_rows(program->kv->positions.count, negate(kb->b, slope));
  }
}

ScoreProgram open_activation(const Problem *problem, const WorkTile *work, const KvIterator *kv) {
  ScoreProgram program = {
      problem, work, kv, QUERIES, work->seq, .overlapped_work = elementwise_work(problem, BETWEEN)};
  if (program.overlapped_work.formula.inputs || kv->ragged) {
    program.early_work.formula = program.overlapped_work.formula;
    program.overlapped_work.formula = (Formula){0};
  }
  return program;
}

static void view_terms(KernelBuilder *kb, const ScoreProgram *program,
                       TensorView views[MAX_FETCHED]) {
  const Elementwise *work = &program->early_work;
  views[FETCHED_SCALE] = program->scale;
  views[FETCHED_BIAS] = program->bias;
  for (int32_t i = 0; i < work->formula.inputs; i++)
    views[FETCHED_INPUTS + i] = input_view(kb, work, i, &program->seq, &program->work->wave_rows);
}

void aim_fetches(KernelBuilder *kb, ScoreProgram *program) {
  TensorView views[MAX_FETCHED] = {0};
  view_terms(kb, program, views);
  for (int32_t i = 0; i < MAX_FETCHED; i++)
    program->fetched[i].view.ref = views[i].ref;
}

void begin_fetching_terms(KernelBuilder *kb, ScoreProgram *program, int32_t columns,
                          int32_t registers, int32_t bias_lds_offset, Value first_column) {
  TensorView views[MAX_FETCHED] = {0};
  view_terms(kb, program, views);
  for (int32_t i = 0; i < MAX_FETCHED; i++) {
    if (!is_present(views[i].ref.origin))
      continue;
    const Fetch fetch = plan_fetch(kb, &views[i], columns, i == FETCHED_BIAS ? bias_lds_offset : 0);
    if (!fetch.runs.rows || fetch_registers(&fetch) > registers)
      continue;
    registers -= fetch_registers(&fetch);
    program->fetched[i] = fetch;
    begin_fetching(kb, &program->fetched[i], first_column);
  }
}

void carry_fetched_terms(ScoreProgram *program, Variables *variables) {
  for (Fetch *fetch = program->fetched; fetch < program->fetched + MAX_FETCHED; fetch++)
    carry_fetch(fetch, variables);
}

void fetch_terms_at(KernelBuilder *kb, ScoreProgram *program, Value first_column) {
  for (Fetch *fetch = program->fetched; fetch < program->fetched + MAX_FETCHED; fetch++)
    if (fetch->runs.rows)
      fetch_elements(kb, fetch, first_column);
}

void refetch_terms_at(KernelBuilder *kb, ScoreProgram *program, Value first_column) {
  for (Fetch *fetch = program->fetched; fetch < program->fetched + MAX_FETCHED; fetch++)
    if (fetch->runs.rows)
      begin_fetching(kb, fetch, first_column);
}

static bool overlaps_bias(const ScoreProgram *program) {
  return program->fetched[FETCHED_BIAS].runs.rows && has_lone_bias(program->problem) &&
         !program->is_backward;
}

bool terms_undo_mask(const ScoreProgram *program) {
  return is_present(program->softcap_factor) || overlaps_bias(program);
}

static void apply_tensor(KernelBuilder *kb, TensorView view, const Fetch *fetch, Combination how,
                         Items *items, Value first_column) {
  view.first_column = first_column;
  if (!fetch->runs.rows && is_present(view.ref.origin))
    apply_elements(kb, &view, how, items);
  for (int32_t i = 0; fetch->runs.rows && i < items->rows * items->columns; i++) {
    const Value x = fetched_element(kb->b, fetch, i / items->columns, i % items->columns);
    items->at[i] = apply_element(kb, how, items->at[i], x);
  }
}

static void add_overlapped_bias(KernelBuilder *kb, const ScoreProgram *program, Items *scores) {
  const Fetch *bias = &program->fetched[FETCHED_BIAS];
  for (int32_t i = 0; i < scores->rows * scores->columns; i++) {
    const Value x = fetched_element(kb->b, bias, i / scores->columns, i % scores->columns);
    scores->at[i] = anchor(kb, fused_multiply_add(kb->b, scores->at[i], program->factor, x));
    spend_vector(kb, BIAS_INSTRUCTIONS);
  }
}

static void apply_softcap(KernelBuilder *kb, ScoreProgram *program, Items *scores) {
  Builder *b = kb->b;
  if (!is_present(program->softcap))
    return;
  const Value inverse = binary(b, DIVIDE, real(b, 1), program->softcap);
  for (int32_t i = 0; i < scores->rows * scores->columns; i++) {
    const Value ratio[MAX_ARITY] = {mul(b, scores->at[i], inverse)};
    const Value capped = apply_function(kb, FN_TANH, ratio), one = real(b, 1);
    scores->at[i] = anchor(kb, mul(b, capped, program->softcap));
    if (program->is_backward)
      program->softcap_derivatives.at[i] =
          anchor(kb, fused_multiply_add(b, negate(b, capped), capped, one));
    fence(kb);
  }
}

/* Each stage of a batch is done before the next, so that none waits for the one before it. */
static void cap_batch(KernelBuilder *kb, Value factor, Value *items, int32_t count) {
  Builder *b = kb->b;
  const int32_t packed = kb->spec->packs_f32 ? count : 0;
  multiply_add_items(kb, items, count, packed, factor, real(b, -0.0));
  for (Value *x = items; x < items + count; x++) {
    *x = fast_exp2(kb, *x);
    spend_transcendental(kb);
  }
  multiply_add_items(kb, items, count, packed, real(b, 1), real(b, 1));
  for (Value *x = items; x < items + count; x++) {
    *x = fast_reciprocal(kb, negate(b, *x));
    spend_transcendental(kb);
  }
}

static void slope_row(KernelBuilder *kb, Value slope, Value level_column, Value *items,
                      int32_t count) {
  Builder *b = kb->b;
  const Value level = to_real(b, sub(b, level_column, mul(b, kb->lane_group, kb->mma.matrix->run)));
  spend_vector(kb, 2);
  for (int32_t i = 0; i < count; i++) {
    const Value distance = absolute(b, sub(b, level, (double)item_column(&kb->mma, i)));
    spend_vector(kb, 1);
    items[i] = fused_multiply_add(b, distance, slope, items[i]);
    spend_vector(kb, 1);
  }
}

static void apply_slopes(KernelBuilder *kb, const ScoreProgram *program, Items *scores,
                         Value first_column) {
  const Value diagonal = sub(kb->b, program->kv->bounds.diagonal, first_column);
  for (int32_t row = 0; row < program->slopes.count; row++)
    slope_row(kb, program->slopes.at[row], add(kb->b, program->kv->positions.at[row], diagonal),
              &CELL(scores, row, 0), scores->columns);
}

void apply_early_terms(KernelBuilder *kb, ScoreProgram *program, Tile *scores, Value first_column) {
  Builder *b = kb->b;
  for (Fetch *fetch = program->fetched; fetch < program->fetched + MAX_FETCHED; fetch++)
    if (fetch->runs.rows) {
      anchor_products(kb, scores); /* since it branches */
      finish_fetch(kb, fetch, first_column);
    }
  if (is_present(program->factor) && !overlaps_bias(program)) {
    Items items = tile_items(kb, scores);
    const Combination adding = {ADD, adds_bias_to_products(program->problem) ? program->factor
                                                                             : (Value){0}};
    for (Value *x = items.at;
         x < items.at + items.rows * items.columns && !is_present(adding.factor); x++) {
      *x = to_real(b, *x);
      *x = is_present(program->addend) ? fused_multiply_add(b, *x, program->factor, program->addend)
                                       : mul(b, *x, program->factor);
      if (program->is_backward) /* or LLVM would keep the products too, until the last use */
        anchor(kb, *x);
    }
    apply_tensor(kb, program->scale, &program->fetched[FETCHED_SCALE], (Combination){MULTIPLY},
                 &items, first_column);
    apply_softcap(kb, program, &items);
    apply_tensor(kb, program->bias, &program->fetched[FETCHED_BIAS], adding, &items, first_column);
    *scores = items_tile(kb, &items);
  }
  Elementwise work = program->early_work;
  work.fetched = &program->fetched[FETCHED_INPUTS];
  work.derivatives = program->is_backward ? &program->formula_derivatives : NULL;
  apply_to_tile(kb, &work, scores, &program->seq, &program->work->wave_rows, first_column);
  if (program->is_backward)
    apply_overlapped_terms(kb, program, scores, first_column);
}

void apply_overlapped_terms(KernelBuilder *kb, const ScoreProgram *program, Tile *scores,
                            Value first_column) {
  const bool caps = is_present(program->softcap_factor);
  if (!terms_undo_mask(program) && !program->slopes.count)
    return;
  Items items = tile_items(kb, scores);
  if (overlaps_bias(program))
    add_overlapped_bias(kb, program, &items);
  /* Each run of packed math waits for the matrix pipe, so there are few. */
  const int32_t count = items.rows * items.columns, batch = kb->spec->packs_f32 ? count : 4;
  for (int32_t i = 0; caps && i < count; i += batch)
    cap_batch(kb, program->softcap_factor, &items.at[i], batch);
  apply_slopes(kb, program, &items, first_column);
  *scores = items_tile(kb, &items);
}

/* The formula may have no derivative where the mask hides the score. */
Value bias_gradient(KernelBuilder *kb, const ScoreProgram *program, int32_t item, Value gradient) {
  Builder *b = kb->b;
  if (!program->early_work.formula.count)
    return gradient;
  const Value chained = mul(b, gradient, program->formula_derivatives.at[item]);
  const Value found = choose(b, equal(b, gradient, 0.0), gradient, chained);
  spend_vector(kb, 3);
  return found;
}

Value product_gradient(KernelBuilder *kb, const ScoreProgram *program, int32_t item,
                       Value gradient) {
  return is_present(program->softcap) ? mul(kb->b, gradient, program->softcap_derivatives.at[item])
                                      : gradient;
}

Operand activate_scores(KernelBuilder *kb, const ScoreProgram *program, const Tile *scores) {
  Items items = tile_items(kb, scores);
  Operand packed = {0};
  for (int32_t i = 0; i < items.rows * items.columns; i++) {
    items.at[i] = apply_to_item(kb, &program->overlapped_work, items.at[i]);
    pack_if_complete(kb, &items, NULL, i, &packed);
  }
  return packed;
}
