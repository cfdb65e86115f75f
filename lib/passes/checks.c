/* Host code that checks what only a run knows. */
#include "passes/host.h"

#include "dialect/ops.h"
#include "ir/arith.h"
#include "ir/control.h"

#include <inttypes.h>
#include <mlir-c/BuiltinAttributes.h>

/* The C library's errx prints to stderr and exits. A cf.assert would print to stdout and abort,
 * which loses the message in a pipe. */
#define ERRX_TYPE "!llvm.func<void (i32, ptr, ...)>"

MlirBlock module_without(Builder *b, const char *symbol) {
  const MlirBlock module =
      body_of(enclosing(mlirBlockGetParentOperation(b->block), "builtin.module"));
  const MlirAttribute name = string_attribute(b, symbol);
  for (MlirOperation op = mlirBlockGetFirstOperation(module); op.ptr;
       op = mlirOperationGetNextInBlock(op))
    if (get_attribute(op, "sym_name").ptr == name.ptr)
      return (MlirBlock){0};
  return module;
}

static void declare_errx(Builder *b) {
  const MlirBlock module = module_without(b, "errx");
  if (!module.ptr)
    return;
  const MlirOperation declaration = emit_operation(
      b, &(Operation){"llvm.func", .has_empty_region = true,
                      .fixed_attributes = "{sym_name = \"errx\", function_type = " ERRX_TYPE "}"});
  mlirOperationMoveBefore(declaration, mlirBlockGetFirstOperation(module));
}

/* The text is on the stack, so it needs no symbol. */
static void emit_exit(Builder *b, Line message) {
  const Line text = format_line("wavefuse: %s", message.text);
  const size_t bytes = strlen(text.text) + 1;
  const MlirAttribute type = parse_attribute(b, "!llvm.array<%zu x i8>", bytes);
  const Value one = host_integer(b, b->i32, 1);
  const Value room =
      emit_named(b, "llvm.alloca", parse_type(b, "!llvm.ptr"), VALUES(one), "elem_type", type);
  const Value letters =
      emit_named(b, "llvm.mlir.constant", mlirTypeAttrGetValue(type), NO_VALUES, "value",
                 mlirStringAttrGet(b->context, mlirStringRefCreate(text.text, bytes)));
  emit(b, "llvm.store", NO_TYPE, VALUES(letters, room));
  declare_errx(b);
  emit_with(b, "llvm.call", NO_TYPE, VALUES(one, room),
            "{callee = @errx, var_callee_type = " ERRX_TYPE ", op_bundle_sizes = array<i32>, "
            "operandSegmentSizes = array<i32: 2, 0>}");
}

static void exit_if(Builder *b, Value condition, Line message) {
  const MlirBlock outside = b->block;
  const MlirOperation before = b->before;
  enter_scf_if(b, condition);
  emit_exit(b, message);
  b->block = outside;
  b->before = before;
}

void require_equal(Builder *b, Value x, Value y, Line message) {
  exit_if(b, emit_cmpi(b, CMPI_NE, x, y), message);
}

void require_at_most(Builder *b, Value x, Value y, Line message) {
  exit_if(b, is_less(b, y, x), message);
}

void require_multiple(Builder *b, Value x, int64_t factor, const char *name) {
  const Value rest = emit(b, "arith.remui", b->i64, VALUES(x, host_integer(b, b->i64, factor)));
  require_equal(b, rest, host_integer(b, b->i64, 0),
                format_line("%s must be a multiple of %" PRId64, name, factor));
}

void check_host_sizes(HostSizes *h) {
  Builder *b = h->b;
  const Plan *plan = h->plan;
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const Tensor *tensor = &plan->tensors.items[i];
    for (int32_t axis = 0; axis < tensor->rank; axis++)
      if (is_present(h->axes[i][axis]) && !is_packed_axis(tensor, axis))
        require_equal(
            b, h->axes[i][axis], host_size(h, tensor->sizes[axis], 0),
            format_line("axis %d of %s does not fit the other operands", axis, tensor->name));
  }
  for (SizeId id = 1; id <= plan->sizes.count; id++) {
    const SizeNode *node = &plan->sizes.nodes[id];
    if (!*node->name)
      continue;
    const Value size = host_size(h, id, 0);
    if (node->limits.least > 0)
      require_at_most(b, host_integer(b, b->i64, node->limits.least), size,
                      format_line("%s must be at least %" PRId64, node->name, node->limits.least));
    if (node->limits.multiple > 1)
      require_multiple(b, size, node->limits.multiple, node->name);
    if (node->limits.most < INT64_MAX)
      require_at_most(
          b, size, host_integer(b, b->i64, node->limits.most),
          format_line("%s is over the limit of %" PRId64, node->name, node->limits.most));
  }
}
