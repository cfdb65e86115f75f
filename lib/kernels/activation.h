/* Functions of f32 values, with no device library. Inside a stream they say what each instruction
 * costs. */
#ifndef WAVEFUSE_KERNELS_ACTIVATION_H
#define WAVEFUSE_KERNELS_ACTIVATION_H

#include "problem/elementwise.h"
#include "tile/kernel.h"

Value activate(Kernel *k, Activation activation, Value x);
int32_t activation_cycles(const Design *design, Activation activation);

Value apply_function(Kernel *k, Function function, const Value operands[MAX_ARITY]);
int32_t function_cycles(const Design *design, Function function);

#endif
