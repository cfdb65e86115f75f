/* Host code that refuses an output or a workspace that overlaps another of an op's buffers. */
#include "passes/host.h"

#include "dialect/attributes.h"
#include "dialect/memrefs.h"
#include "dialect/operands.h"
#include "ir/control.h"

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

/* The bytes of a buffer: `start`, plus one multiple of each stride, plus up to `run`. All are
 * absent until a check needs them, but for the run of a workspace. */
typedef struct {
  const char *name;
  Value buffer;
  Value run, start, end;
  int32_t rank;                               /* 0 if the buffer is dense */
  Value strides[MAX_RANK], reaches[MAX_RANK]; /* a reach is the greatest of those multiples */
} Footprint;

static void measure(Builder *b, Footprint *f) {
  if (is_present(f->start))
    return;
  const Type type = type_of(f->buffer);
  const int32_t bits = dtype_bits(dtype_of(mlirShapedTypeGetElementType(type)));
  if (!is_present(f->run)) {
    f->rank = is_dense(type) ? 0 : (int32_t)mlirShapedTypeGetRank(type);
    const Value all = buffer_elements(b, f->buffer);
    const Value elements = f->rank ? apply_constant(b, SIZE_MIN, all, 1) : all;
    f->run =
        apply_constant(b, SIZE_CEIL_DIVIDE, apply_constant(b, SIZE_MULTIPLY, elements, bits), 8);
  }
  f->start = buffer_address(b, f->buffer);
  f->end = apply_size_op(b, SIZE_ADD, f->start, f->run);
  for (int32_t axis = 0; axis < f->rank; axis++) {
    const Value last = apply_constant(b, SIZE_SUBTRACT, buffer_axis(b, f->buffer, axis), 1);
    f->strides[axis] = apply_size_op(b, SIZE_MULTIPLY, buffer_stride(b, f->buffer, axis), f->run);
    f->reaches[axis] = apply_size_op(b, SIZE_MULTIPLY, f->strides[axis], last);
    f->end = apply_size_op(b, SIZE_ADD, f->end, f->reaches[axis]);
  }
}

static Value remainder_of(Builder *b, Value x, Value period) {
  return emit(b, "arith.remui", b->i64, VALUES(x, period));
}

/* Modulo a period, the axes whose strides are multiples of it add nothing. */
static Value width_in_period(Builder *b, const Footprint *f, Value period) {
  Value width = f->run;
  for (int32_t axis = 0; axis < f->rank; axis++) {
    const Value counts = apply_constant(b, SIZE_MIN, remainder_of(b, f->strides[axis], period), 1);
    width = apply_size_op(b, SIZE_ADD, width,
                          apply_size_op(b, SIZE_MULTIPLY, counts, f->reaches[axis]));
  }
  return width;
}

/* The bytes by which y fails to fit in the gap that x leaves in each period. */
static Value excess_in_period(Builder *b, const Footprint *x, const Footprint *y, Value stride) {
  const Value period = apply_constant(b, SIZE_MAX_OF, stride, 1);
  const Value back = apply_size_op(b, SIZE_SUBTRACT, period, remainder_of(b, x->start, period));
  const Value to_y = remainder_of(b, apply_size_op(b, SIZE_ADD, y->start, back), period);
  const Value to_x = apply_size_op(b, SIZE_SUBTRACT, period, to_y);
  return apply_size_op(b, SIZE_MAX_OF,
                       apply_size_op(b, SIZE_SUBTRACT, width_in_period(b, x, period), to_y),
                       apply_size_op(b, SIZE_SUBTRACT, width_in_period(b, y, period), to_x));
}

/* Slices of one tensor may interleave. They are apart if one of their strides is a period in which
 * each keeps to its own part. */
static void require_apart(Builder *b, Footprint *x, Footprint *y) {
  if (lie_apart(x->buffer, y->buffer))
    return;
  measure(b, x);
  measure(b, y);
  const Value zero = host_integer(b, b->i64, 0);
  Value excess = apply_size_op(b, SIZE_SUBTRACT, apply_size_op(b, SIZE_MIN, x->end, y->end),
                               apply_size_op(b, SIZE_MAX_OF, x->start, y->start));
  const bool has_gaps = x->rank || y->rank;
  const MlirBlock outside = b->block;
  const MlirOperation before = b->before;
  if (has_gaps) /* most launches are spared the divisions */
    enter_scf_if(b, is_less(b, zero, excess));
  for (int32_t i = 0; i < x->rank + y->rank; i++) {
    const Value stride = i < x->rank ? x->strides[i] : y->strides[i - x->rank];
    excess = apply_size_op(b, SIZE_MIN, excess, excess_in_period(b, x, y, stride));
  }
  require_at_most(b, excess, zero,
                  format_line("%s %s %s: only inputs may share memory", x->name,
                              has_gaps ? "may overlap" : "overlaps", y->name));
  b->block = outside;
  b->before = before;
}

void check_host_overlaps(HostSizes *sizes, const Kernels *kernels, MlirOperation op) {
  const OpSignature s = op_signature(op);
  Footprint footprints[MAX_TENSORS + 1];
  int32_t count = 0;
  for (; count < s.inputs + s.outputs; count++)
    footprints[count] = (Footprint){kernels->plan.tensors.items[count].name, op_tensor(op, count)};
  if (s.has_workspace && needs_workspace(kernels)) {
    const Size bytes = kernels->workspace_bytes;
    footprints[count] =
        (Footprint){"the workspace", op_tensor(op, count), host_size(sizes, bytes.id, bytes.value)};
    count++;
  }
  for (int32_t written = s.inputs; written < count; written++)
    for (int32_t other = 0; other < written; other++)
      require_apart(sizes->b, &footprints[written], &footprints[other]);
}
