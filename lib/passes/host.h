/* The host's side of a lowered op. */
#ifndef WAVEFUSE_PASSES_HOST_H
#define WAVEFUSE_PASSES_HOST_H

#include "ir/builder.h"
#include "plan/plan.h"

/* Emits a function that copies the inputs to the device, runs the plan and copies the outputs back.
 * It takes an address and a count of elements for each tensor; scratch has only the count.
 *
 * It is an llvm.func so that buffer-deallocation-pipeline, which refuses gpu ops, passes it over
 * and can free the results. */
void emit_launcher(Builder *b, const char *name, const Plan *plan, const char *gpu_module);

/* Calls that function, and makes the op's users take its outputs. */
void call_launcher(Builder *b, const char *name, const Plan *plan, MlirOperation op);

/* A call of an llvm.func. */
Value emit_call(Builder *b, const char *name, Type result, Values arguments);

Value host_integer(Builder *b, Type type, int64_t value);

/* Tensors as dense memrefs, and those as pointers. `packed_size` is an index, or absent. */
Value allocate_buffer(Builder *b, const Tensor *tensor, Value packed_size);
Value as_buffer(Builder *b, const Tensor *tensor, Value value);
Value as_tensor(Builder *b, const Tensor *tensor, Value buffer);
Value address_of(Builder *b, Value buffer);
Value buffer_elements(Builder *b, const Tensor *tensor, Value buffer); /* an i64 */

#endif
