/* Functions of an f64, right to a few ulps. No chip has instructions for them. */
#ifndef WAVEFUSE_TILE_F64_MATH_H
#define WAVEFUSE_TILE_F64_MATH_H

#include "tile/kernel.h"

/* For x up to 708. A result that would be subnormal is 0. */
Value f64_exp(Builder *b, Value x);

Value f64_tanh(Builder *b, Value x);

/* For x in the normal range of f32. Its error is absolute. */
Value f64_log(KernelBuilder *kb, Value x);

#endif
