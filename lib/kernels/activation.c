#include "kernels/activation.h"

#include "tile/lanes.h"
#include "tile/order.h"

#include <math.h>

int32_t activation_cycles(const Design *design, Activation activation) {
  static const struct {
    int32_t vector, transcendental;
  } counts[] = {
      [ACTIVATION_RELU] = {1, 0}, [ACTIVATION_GELU] = {11, 2}, [ACTIVATION_SILU] = {3, 2}};
  return counts[activation].vector * design->issue.vector +
         counts[activation].transcendental * design->issue.transcendental;
}

static Value vector_step(Kernel *k, Value x) {
  spend_vector(k, 1);
  return x;
}

static Value transcendental_step(Kernel *k, Value x) {
  spend_transcendental(k);
  return x;
}

/* x * Phi(x) = max(x, 0) - |x| * erfc(|x| / sqrt(2)) / 2, with erfc from Abramowitz and Stegun,
 * 7.1.26, which is within 1.5e-7. */
static Value gelu(Kernel *k, Value x) {
  static const double p = 0.3275911;
  static const double terms[] = {1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592};
  Builder *b = k->b;
  const Value size = absolute(b, x), one = real(b, 1), slope = real(b, p * M_SQRT1_2);
  const Value t = transcendental_step(
      k, fast_reciprocal(k, vector_step(k, fused_multiply_add(b, size, slope, one))));
  const Value exponent = vector_step(k, mul(b, vector_step(k, mul(b, x, -M_LOG2E / 2)), x));
  const Value bell = transcendental_step(k, fast_exp2(k, exponent));
  Value series = real(b, terms[0] / 2);
  for (int32_t i = 1; i < COUNT_OF(terms); i++)
    series = vector_step(k, fused_multiply_add(b, series, t, real(b, terms[i] / 2)));
  const Value tail = vector_step(k, mul(b, vector_step(k, mul(b, series, t)), bell));
  const Value positive = vector_step(k, maximum(b, x, 0.0));
  return vector_step(k, fused_multiply_add(b, negate(b, size), tail, positive));
}

/* x / (1 + e^-x) */
static Value silu(Kernel *k, Value x) {
  const Value decay = transcendental_step(k, fast_exp2(k, vector_step(k, mul(k->b, x, -M_LOG2E))));
  const Value share =
      transcendental_step(k, fast_reciprocal(k, vector_step(k, add(k->b, decay, 1.0))));
  return vector_step(k, mul(k->b, x, share));
}

Value activate(Kernel *k, Activation activation, Value x) {
  switch (activation) {
  case ACTIVATION_NONE:
    break;
  case ACTIVATION_RELU:
    return vector_step(k, maximum(k->b, x, 0.0));
  case ACTIVATION_GELU:
    return gelu(k, x);
  case ACTIVATION_SILU:
    return silu(k, x);
  }
  return x;
}
