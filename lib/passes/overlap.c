/* Host code that refuses an output or a workspace that overlaps another of an op's buffers. */
#include "passes/host.h"

#include "dialect/attributes.h"
#include "dialect/memrefs.h"
#include "dialect/operands.h"

#include <mlir-c/BuiltinTypes.h>

/* The op that allocated what the buffer is a view of. Null if that cannot be seen. */
static MlirOperation allocation_of(Value buffer) {
  static const char *const views[] = {"memref.cast",         "memref.collapse_shape",
                                      "memref.expand_shape", "memref.reinterpret_cast",
                                      "memref.subview",      "memref.view"};
  const MlirOperation op = defining_op(buffer);
  for (int32_t i = 0; i < COUNT_OF(views); i++)
    if (is_op(op, views[i]))
      return allocation_of(operand(op, 0));
  return is_op(op, "gpu.alloc") || is_op(op, "memref.alloc") ? op : (MlirOperation){0};
}

static bool lie_apart(Value x, Value y) {
  const MlirOperation of_x = allocation_of(x), of_y = allocation_of(y);
  return of_x.ptr && of_y.ptr && of_x.ptr != of_y.ptr;
}

/* Slices with gaps may interleave, so only the first element of one counts. */
static Value certain_bytes(Builder *b, Value buffer) {
  const Type type = type_of(buffer);
  const Value all = buffer_elements(b, buffer);
  const Value elements = is_dense(type) ? all : apply_constant(b, SIZE_MIN, all, 1);
  const int32_t bits = dtype_bits(dtype_of(mlirShapedTypeGetElementType(type)));
  return apply_constant(b, SIZE_CEIL_DIVIDE, apply_constant(b, SIZE_MULTIPLY, elements, bits), 8);
}

typedef struct {
  const char *name;
  Value buffer;
  Value bytes, start, end; /* absent until a check needs them */
} Span;

static void measure(Builder *b, Span *span) {
  if (is_present(span->start))
    return;
  span->start = buffer_address(b, span->buffer);
  const Value bytes = is_present(span->bytes) ? span->bytes : certain_bytes(b, span->buffer);
  span->end = apply_size_op(b, SIZE_ADD, span->start, bytes);
}

static void require_apart(Builder *b, Span *x, Span *y) {
  if (lie_apart(x->buffer, y->buffer))
    return;
  measure(b, x);
  measure(b, y);
  const Value start = apply_size_op(b, SIZE_MAX_OF, x->start, y->start);
  const Value end = apply_size_op(b, SIZE_MIN, x->end, y->end);
  require_at_most(b, end, start,
                  format_line("%s overlaps %s: only inputs may share memory", x->name, y->name));
}

void check_host_overlaps(HostSizes *sizes, const Kernels *kernels, MlirOperation op) {
  const OpSignature s = op_signature(op);
  Span spans[MAX_TENSORS + 1];
  int32_t count = 0;
  for (; count < s.inputs + s.outputs; count++)
    spans[count] = (Span){kernels->plan.tensors.items[count].name, op_tensor(op, count)};
  if (s.has_workspace && needs_workspace(kernels)) {
    const Size bytes = kernels->workspace_bytes;
    spans[count] =
        (Span){"the workspace", op_tensor(op, count), host_size(sizes, bytes.id, bytes.value)};
    count++;
  }
  for (int32_t written = s.inputs; written < count; written++)
    for (int32_t other = 0; other < written; other++)
      require_apart(sizes->b, &spans[written], &spans[other]);
}
