#include "harness/verify.h"

#include "reference/reference.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* By the type that the op computes in. Each element is first forgiven one ulp of its stored type.
 */
static const struct {
  double largest; /* error, over the largest value */
  double norm;    /* of the error, over the norm */
  double lse;     /* absolute */
} limits[DTYPE_COUNT] = {
    [DTYPE_F64] = {1e-12, 1e-12, 1e-12},
    [DTYPE_F32] = {2e-5, 1e-5, 1e-4},
    [DTYPE_F16] = {3e-3, 1.5e-3, 2e-3},
    [DTYPE_BF16] = {2e-2, 1e-2, 6e-3},
    /* Each weight is rounded by up to 2^-4 of itself. The LSE is of the weights as they were. */
    [DTYPE_F8E4M3FN] = {8e-2, 4e-2, 6e-3},
    [DTYPE_F8E4M3FNUZ] = {8e-2, 4e-2, 6e-3},
};

/* What sums leave of terms that cancel, as a share of their size. */
static const double F32_NOISE = 0x1p-21, F64_NOISE = 0x1p-50;

typedef struct {
  double largest, squares;
} Measure;

static void include(Measure *measure, double x) {
  measure->largest = fmax(measure->largest, fabs(x));
  measure->squares += x * x;
}

typedef struct {
  Measure wanted, got;
  Measure excess;  /* over one ulp from the exact value: our measure */
  Measure rounded; /* from the rounded value: rocMLIR's, for the thresholds given by flag */
  double relative;
  int64_t not_finite, worst;
} Errors;

static double largest_input(const Tensors *tensors, const HostBuffers *buffers, const char *name) {
  const int32_t at = find_tensor(tensors, name);
  if (at < 0)
    return 1;
  const DType type = tensors->items[at].dtype;
  double largest = 0;
  for (int64_t i = 0, count = tensor_elements(&tensors->items[at]); i < count; i++) {
    const double value = fabs(decode_value(type, load_element(type, buffers->items[at], i)));
    largest = isfinite(value) ? fmax(largest, value) : largest;
  }
  return largest;
}

/* What underflow may take from an element. A weight below the least normal number counts as 0, and
 * all that it would multiply is lost with it. */
static double underflow(const Problem *problem, const Tensors *tensors,
                        const HostBuffers *buffers) {
  const Attention *a = &problem->attention;
  const double terms = problem->op == OP_ATTENTION_BWD
                           ? (double)problem->batch * a->heads_q * a->seq_q * a->dim_v
                           : a->seq_k;
  return (problem->type == DTYPE_F64 ? DBL_MIN : FLT_MIN) *
         fmax(1, terms * largest_input(tensors, buffers, a->v_from_k ? "k" : "v") *
                     largest_input(tensors, buffers, "dout"));
}

/* An LSE is as large as a score, which is rounded several times on its way. */
static double lse_noise(const Problem *problem) {
  return problem->type == DTYPE_F64     ? F64_NOISE
         : accepts_coarse_sums(problem) ? dtype_ulp(DTYPE_BF16, 1) / 2
                                        : F32_NOISE;
}

static Errors measure_errors(const Tensor *tensor, const void *stored, const double *exact,
                             const double *gross_squares, double ignored_error, double score_noise,
                             double lost) {
  const DType type = tensor->dtype;
  Errors e = {0};
  for (int64_t i = 0, count = tensor_elements(tensor); i < count; i++) {
    const double got = decode_value(type, load_element(type, stored, i));
    const double wanted = decode_value(type, encode_value(type, exact[i]));
    if (!isfinite(got) || !isfinite(wanted)) {
      if (got != wanted && !(isnan(got) && isnan(wanted)) && !e.not_finite++)
        e.worst = i;
      continue;
    }
    const double ulp = dtype_is_integer(type) ? 0 : dtype_ulp(type, exact[i]);
    const double cancelled = gross_squares ? F32_NOISE * sqrt(gross_squares[i]) : 0;
    const double forgiven = fmax(ulp, score_noise * fabs(exact[i])) + cancelled + lost;
    const double excess = fmax(fabs(got - exact[i]) - forgiven, 0), error = fabs(got - wanted);
    if (excess > e.excess.largest && !e.not_finite)
      e.worst = i;
    include(&e.wanted, wanted);
    include(&e.got, got);
    include(&e.excess, excess);
    include(&e.rounded, error);
    if (wanted != 0 && error > ignored_error)
      e.relative = fmax(e.relative, error / fmax(fabs(wanted), 1e-8));
  }
  return e;
}

static Verdict judge(const Problem *problem, const Harness *harness, const Tensor *tensor,
                     const void *stored, const double *exact, TermSizes terms, double lost) {
  if (!tensor_elements(tensor))
    return (Verdict){format_line("%s", tensor->name), true, true, true,
                     format_line("%s has no elements", tensor->name)};
  const bool is_lse = same_text(tensor->name, "lse");
  const Errors e =
      measure_errors(tensor, stored, exact, terms.gross_squares, harness->absolute_threshold,
                     is_lse ? lse_noise(problem) : 0, lost);
  const bool by_operands = problem->op == OP_ATTENTION_BWD ||
                           (problem->op == OP_ATTENTION && dtype_is_float8(problem->type));
  const bool widened =
      problem->op != OP_GEMM && limits[value_type(problem)].norm > limits[tensor->dtype].norm;
  const DType type = by_operands         ? problem->type
                     : is_lse || widened ? value_type(problem)
                                         : tensor->dtype;
  const double count = (double)tensor_elements(tensor);
  double norm = sqrt(e.excess.squares), largest = e.excess.largest;
  const double term_size = fmax(terms.largest, sqrt(terms.squares / count));
  double norm_limit = is_lse ? limits[type].lse * sqrt(count)
                             : limits[type].norm * sqrt(fmax(e.wanted.squares, terms.squares));
  double largest_limit =
      is_lse ? limits[type].lse : limits[type].largest * fmax(e.wanted.largest, term_size);
  if (harness->rms_threshold > 0) {
    norm = sqrt(e.rounded.squares);
    norm_limit = harness->rms_threshold * sqrt(count) * fmax(e.wanted.largest, e.got.largest);
  }
  if (harness->absolute_threshold > 0) {
    largest = e.rounded.largest;
    largest_limit = harness->absolute_threshold;
  }
  const double relative_limit =
      harness->relative_threshold > 0 ? harness->relative_threshold : INFINITY;
  const double got = decode_value(tensor->dtype, load_element(tensor->dtype, stored, e.worst));
  return (Verdict){
      format_line("%s", tensor->name),
      !e.not_finite && norm <= norm_limit,
      !e.not_finite && largest <= largest_limit,
      !e.not_finite && e.relative <= relative_limit,
      format_line("%s: error norm %.3g (limit %.3g), largest error %.3g (limit %.3g), largest "
                  "relative error %.3g (limit %.3g), %" PRId64
                  " elements that are not finite and should be, or the reverse",
                  tensor->name, norm, norm_limit, largest, largest_limit, e.relative,
                  relative_limit, e.not_finite),
      format_line("%s: the worst element, %" PRId64 ", is %.9g; the reference has %.9g",
                  tensor->name, e.worst, got, exact[e.worst])};
}

/* rocMLIR prints one line for a split result. Ours shows the figures of the part that failed. */
static void merge_verdicts(Verdicts *verdicts) {
  const Verdict lse = verdicts->items[0], out = verdicts->items[1];
  Verdict *merged = &verdicts->items[0];
  *merged = has_passed(&lse) ? out : lse;
  merged->norm = lse.norm && out.norm;
  merged->largest = lse.largest && out.largest;
  merged->relative = lse.relative && out.relative;
  verdicts->count = 1;
}

/* A graph is held to the limits of the narrowest float that it takes or gives. Where the CPU has
 * NaN, for a row with no key, the ops give 0 and an LSE of -inf. */
static WfStatus verify_graph(Context *cx, const Program *program, const HostBuffers *buffers,
                             Verdicts *verdicts) {
  const Tensors *tensors = &program->plan.tensors;
  DType narrowest = DTYPE_F32;
  for (const Tensor *tensor = tensors->items; tensor < tensors->items + tensors->count; tensor++)
    if (dtype_bits(tensor->dtype) == 16 && limits[tensor->dtype].norm > limits[narrowest].norm)
      narrowest = tensor->dtype;
  verdicts->count = 0;
  for (int32_t i = tensors->count - 1; i >= 0 && program->expected[i]; i--) {
    const Tensor *tensor = &tensors->items[i];
    const DType type = tensor->dtype;
    const Problem like = {dtype_is_integer(type) ? OP_GEMM : OP_GEMM_GEMM, .type = narrowest};
    double *wanted = allocate(cx, tensor_elements(tensor), sizeof *wanted);
    TRY(cx->status);
    for (int64_t j = 0, count = tensor_elements(tensor); j < count; j++) {
      const double got = decode_value(type, load_element(type, buffers->items[i], j));
      wanted[j] = decode_value(type, load_element(type, program->expected[i], j));
      wanted[j] = isnan(wanted[j]) && (got == 0 || got == -INFINITY) ? got : wanted[j];
    }
    verdicts->items[verdicts->count++] =
        judge(&like, &program->harness, tensor, buffers->items[i], wanted, (TermSizes){0}, 0);
  }
  return WF_OK;
}

WfStatus verify_outputs(Context *cx, const Program *program, const HostBuffers *buffers,
                        Verdicts *verdicts) {
  if (program->expected[program->plan.tensors.count - 1])
    return verify_graph(cx, program, buffers, verdicts);
  const Problem *problem = &program->problem;
  const Tensors *tensors = &program->plan.tensors;
  Arch arch;
  TRY(check_problem_is_supported(cx, problem, &arch));
  ReferenceData reference = {buffers->items};
  TRY(compute_reference(cx, problem, &reference));
  const double lost = underflow(problem, tensors, buffers);
  verdicts->count = 0;
  for (int32_t i = problem_tensors(problem).count - 1; i >= 0 && tensors->items[i].role == ROLE_OUT;
       i--)
    verdicts->items[verdicts->count++] =
        judge(problem, &program->harness, &tensors->items[i], buffers->items[i],
              reference.outputs[i], reference.terms[i], lost);
  if (problem->op == OP_ATTENTION && problem->attention.split_kv > 1)
    merge_verdicts(verdicts);
  return WF_OK;
}
