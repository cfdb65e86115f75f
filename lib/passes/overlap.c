/* Host code that refuses an output or a workspace that overlaps itself or another of an op's
 * buffers. */
#include "passes/host.h"

#include "dialect/attributes.h"
#include "dialect/memrefs.h"
#include "dialect/operands.h"
#include "ir/control.h"
#include "passes/footprint.h"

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

static void require_apart(Builder *b, Footprint *x, Footprint *y) {
  if (lie_apart(x->buffer, y->buffer))
    return;
  measure_footprint(b, x);
  measure_footprint(b, y);
  const Value start = apply_size_op(b, SIZE_MAX_OF, x->start, y->start);
  const Value end = apply_size_op(b, SIZE_MIN, x->end, y->end);
  const Line message = format_line("%s %s %s: only inputs may share memory", x->name,
                                   x->rank || y->rank ? "may overlap" : "overlaps", y->name);
  if (!x->rank && !y->rank) {
    require_at_most(b, end, start, message);
    return;
  }
  const MlirBlock outside = b->block;
  const MlirOperation before = b->before;
  enter_scf_if(b, is_less(b, start, end));
  const Value meets = call_may_meet(b, x, y);
  require_equal(b, meets, host_integer(b, b->i64, 0), message);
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
  for (Footprint *own = footprints; own < footprints + count; own++) {
    if (own - footprints < s.inputs)
      continue;
    if (!is_dense(type_of(own->buffer)))
      measure_footprint(sizes->b, own);
    require_nested(sizes->b, own);
    for (Footprint *other = footprints; other < own; other++)
      require_apart(sizes->b, own, other);
  }
}
