#ifndef WAVEFUSE_PASSES_HOST_H
#define WAVEFUSE_PASSES_HOST_H

#include "ir/builder.h"
#include "plan/plan.h"

/* Emits code that copies the op's operands to the device, runs the plan and copies the results
 * back, and makes the op's users take those. */
void emit_host_code(Builder *b, MlirOperation op, const Plan *plan, const char *gpu_module);

#endif
