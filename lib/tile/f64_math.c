#include "tile/f64_math.h"

#include "tile/lanes.h"

#include <math.h>

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, TAYLOR_TERMS = 13, NEWTON_STEPS = 2 };

static const double LEAST_EXPONENT = -708;
static const double LN2_REST = 2.3190468138462996e-17; /* ln 2 - M_LN2 */
static const double ROUNDER = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */

/* e^x = power * (1 + rest), where `power` is the nearest power of two. */
typedef struct {
  Value power, rest;
} Exponential;

static Exponential split_exponential(Builder *b, Value x) {
  const Value zero = double_real(b, 0), underflows = less(b, x, LEAST_EXPONENT);
  x = choose(b, underflows, zero, x);
  const Value rounded = add(b, mul(b, x, M_LOG2E), ROUNDER), n = sub(b, rounded, ROUNDER);
  Value r = fused_multiply_add(b, n, double_real(b, -M_LN2), x);
  r = fused_multiply_add(b, n, double_real(b, -LN2_REST), r);
  Value series = zero;
  for (int32_t term = TAYLOR_TERMS; term > 0; term--)
    series = fused_multiply_add(b, series, r, double_real(b, 1 / round(tgamma(term + 1))));
  const Value biased = add(b, bitcast(b, rounded, b->i64), EXPONENT_BIAS);
  const Value power = bitcast(b, binary_integer(b, SHIFT_LEFT, biased, FRACTION_BITS), type_of(x));
  const Value rest = mul(b, series, r);
  return (Exponential){choose(b, underflows, zero, power), rest};
}

Value f64_exp(Builder *b, Value x) {
  const Exponential e = split_exponential(b, x);
  return fused_multiply_add(b, e.power, e.rest, e.power);
}

/* tanh |x| = -m / (m + 2), where m = e^(-2 |x|) - 1 keeps the digits of a small x. */
Value f64_tanh(Builder *b, Value x) {
  const Exponential e = split_exponential(b, mul(b, absolute(b, x), -2.0));
  const Value m = fused_multiply_add(b, e.power, e.rest, sub(b, e.power, 1.0));
  const Value ratio = quotient(b, m, add(b, m, 2.0));
  return emit(b, "llvm.intr.copysign", type_of(x), VALUES(ratio, x));
}

/* By Newton's method, from the logarithm in f32. */
Value f64_log(KernelBuilder *kb, Value x) {
  Builder *b = kb->b;
  const Value guess = fast_log2(kb, to_real(b, x));
  Value y = mul(b, narrow(b, guess, DTYPE_F64), M_LN2);
  const Value minus_one = double_real(b, -1);
  for (int32_t step = 0; step < NEWTON_STEPS; step++)
    y = add(b, y, fused_multiply_add(b, x, f64_exp(b, negate(b, y)), minus_one));
  return y;
}
