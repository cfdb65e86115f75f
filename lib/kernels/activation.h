#ifndef WAVEFUSE_KERNELS_ACTIVATION_H
#define WAVEFUSE_KERNELS_ACTIVATION_H

#include "problem/problem.h"
#include "tile/kernel.h"

/* Accurate to f32. Inside a stream it says what each instruction costs. */
Value activate(Kernel *k, Activation activation, Value x);

int32_t activation_cycles(const Design *design, Activation activation);

#endif
