#include "dialect/host_sizes.h"

#include "ir/arith.h"
#include "plan/infer.h"

#include <mlir-c/BuiltinAttributes.h>

static const char *const operations[SIZE_OP_COUNT] = {
    [SIZE_ADD] = "arith.addi",     [SIZE_SUBTRACT] = "arith.subi", [SIZE_MULTIPLY] = "arith.muli",
    [SIZE_DIVIDE] = "arith.divsi", [SIZE_MIN] = "arith.minsi",     [SIZE_MAX_OF] = "arith.maxsi"};

Value host_integer(Builder *b, Type type, int64_t value) {
  return emit_named(b, "arith.constant", type, NO_VALUES, "value", mlirIntegerAttrGet(type, value));
}

Value is_less(Builder *b, Value x, Value y) { return emit_cmpi(b, CMPI_SLT, x, y); }

Value apply_constant(Builder *b, SizeOp op, Value x, int64_t y) {
  return apply_size_op(b, op, x, host_integer(b, b->i64, y));
}

Value apply_size_op(Builder *b, SizeOp op, Value x, Value y) {
  if (op == SIZE_LESS)
    return emit(b, "arith.extui", b->i64, VALUES(is_less(b, x, y)));
  if (op != SIZE_DIVIDE && op != SIZE_CEIL_DIVIDE)
    return emit(b, operations[op], b->i64, VALUES(x, y));
  const Value divisor = apply_constant(b, SIZE_MAX_OF, y, 1), zero = host_integer(b, b->i64, 0);
  if (op == SIZE_CEIL_DIVIDE)
    x = apply_size_op(b, SIZE_ADD, x, apply_constant(b, SIZE_SUBTRACT, divisor, 1));
  const Value quotient = emit(b, operations[SIZE_DIVIDE], b->i64, VALUES(x, divisor));
  return apply_size_op(b, SIZE_MULTIPLY, quotient, apply_size_op(b, SIZE_LESS, zero, y));
}

Value host_size(HostSizes *h, SizeId id, int64_t fixed) {
  const SizeNode *node = &h->plan->sizes.nodes[id];
  if (node->op == SIZE_CONSTANT)
    return host_integer(h->b, h->b->i64, id ? node->constant : fixed);
  if (!is_present(h->sizes[id])) {
    const Value x = host_size(h, node->x, 0);
    h->sizes[id] = *node->name ? x : apply_size_op(h->b, node->op, x, host_size(h, node->y, 0));
  }
  return h->sizes[id];
}

Value host_axis(HostSizes *h, int32_t tensor, int32_t axis) {
  const Tensor *planned = &h->plan->tensors.items[tensor];
  return is_present(h->axes[tensor][axis])
             ? h->axes[tensor][axis]
             : host_size(h, planned->sizes[axis], planned->shape[axis]);
}

static void infer_from_axis(HostSizes *h, const Tensor *tensor, int32_t axis, Value size,
                            bool rounded) {
  Builder *b = h->b;
  const AxisForm form = axis_form(&h->plan->sizes, tensor->sizes[axis]);
  Value *input = &h->sizes[form.input];
  if (!form.input || (form.divisor > 1) != rounded)
    return;
  /* Packed tensors may have room to spare, each as much as it likes. */
  if (is_packed_axis(tensor, axis)) {
    *input = is_present(*input) ? apply_size_op(b, SIZE_MIN, *input, size) : size;
    if (axis && tensor->strides[axis - 1])
      h->sizes[tensor->strides[axis - 1]] = size;
  } else if (!is_present(*input)) {
    size = apply_constant(b, SIZE_MULTIPLY, apply_constant(b, SIZE_SUBTRACT, size, form.addend),
                          form.divisor);
    *input = apply_constant(b, SIZE_DIVIDE, size, form.factor);
  }
}

void infer_host_sizes(HostSizes *h) {
  const Tensors *tensors = &h->plan->tensors;
  for (int32_t rounded = 0; rounded < 2; rounded++)
    for (int32_t i = 0; i < tensors->count; i++)
      for (int32_t axis = 0; axis < tensors->items[i].rank; axis++)
        if (is_present(h->axes[i][axis]))
          infer_from_axis(h, &tensors->items[i], axis, h->axes[i][axis], rounded);
}
