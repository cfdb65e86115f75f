/* A plan's launches, on buffers that are on the device. */
#include "passes/host.h"

#include "dialect/memrefs.h"
#include "dialect/operands.h"
#include "dialect/ops.h"
#include "ir/control.h"
#include "support/shape.h"

#include <inttypes.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

void plan_workspace(Kernels *kernels) {
  Plan *plan = &kernels->plan;
  kernels->workspace_bytes = fixed_size(0);
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const Tensor *tensor = &plan->tensors.items[i];
    if (tensor->role != ROLE_SCRATCH)
      continue;
    Size bytes = fixed_size(dtype_bits(tensor->dtype) / 8);
    for (int32_t axis = 0; axis < tensor->rank; axis++)
      bytes = size_mul(bytes, axis_size(&plan->sizes, tensor, axis));
    kernels->workspace_offsets[i] = kernels->workspace_bytes;
    kernels->workspace_bytes =
        size_add(kernels->workspace_bytes,
                 size_mul(size_ceil_div(bytes, SCRATCH_ALIGNMENT), SCRATCH_ALIGNMENT));
  }
}

static Type token_type(Builder *b) { return parse_type(b, "!gpu.async.token"); }

Stream open_stream(Builder *b, Values after) {
  return (Stream){b, emit(b, "gpu.wait", token_type(b), after)};
}

void close_stream(Stream *stream) { emit(stream->b, "gpu.wait", NO_TYPE, VALUES(stream->token)); }

Value allocate_on_device(Stream *stream, Value bytes) {
  Builder *b = stream->b;
  const Type results[] = {parse_type(b, "memref<?xi8>"), token_type(b)};
  const Value size = emit(b, "arith.index_cast", index_type(b), VALUES(bytes));
  const MlirOperation op =
      emit_operation(b, &(Operation){"gpu.alloc", VALUES(stream->token, size), COUNT_OF(results),
                                     results, "{operandSegmentSizes = array<i32: 1, 1, 0>}"});
  stream->token = mlirOperationGetResult(op, 1);
  return mlirOperationGetResult(op, 0);
}

void free_on_device(Stream *stream, Value buffer) {
  stream->token =
      emit(stream->b, "gpu.dealloc", token_type(stream->b), VALUES(stream->token, buffer));
}

/* A memref would be passed as all the scalars of its descriptor. */
static Value argument_value(HostSizes *sizes, const Value *addresses, const Argument *argument) {
  Builder *b = sizes->b;
  if (argument->size) {
    const Value size = host_size(sizes, argument->size, 0);
    return argument->kind == ARGUMENT_I64 ? size : emit(b, "arith.trunci", b->i32, VALUES(size));
  }
  if (is_real(argument->kind)) {
    const Type type = argument->kind == ARGUMENT_F32 ? b->f32 : element_type(b, DTYPE_F64);
    return emit_named(b, "arith.constant", type, NO_VALUES, "value",
                      mlirFloatAttrDoubleGet(b->context, type, argument->real));
  }
  if (argument->kind != ARGUMENT_TENSOR)
    return host_integer(b, integer_type(b, 8 * argument_bytes(argument->kind)), argument->integer);
  return emit(b, "llvm.inttoptr", parse_type(b, "!llvm.ptr<1>"),
              VALUES(addresses[argument->tensor]));
}

static void emit_launch(Stream *stream, HostSizes *sizes, const Value *addresses,
                        const Launch *launch, const char *gpu_module) {
  Builder *b = stream->b;
  const int32_t is_async = is_present(stream->token);
  Value operands[8 + MAX_ARGUMENTS] = {stream->token};
  int32_t count = is_async;
  const Value workgroups = host_size(sizes, launch->grid_size, launch->grid[0]);
  operands[count++] = emit(b, "arith.index_cast", index_type(b), VALUES(workgroups));
  for (int32_t i = 1; i < 6; i++)
    operands[count++] =
        host_integer(b, index_type(b), i < 3 ? launch->grid[i] : launch->block[i - 3]);
  const int32_t lds = launch->dynamic_lds_bytes != 0;
  if (lds)
    operands[count++] = host_integer(b, b->i32, launch->dynamic_lds_bytes);
  for (int32_t i = 0; i < launch->argument_count; i++)
    operands[count++] = argument_value(sizes, addresses, &launch->arguments[i]);
  /* The token; the grid; the block; no cluster; dynamic LDS; the arguments; no stream. */
  const int32_t segments[] = {is_async, 1, 1, 1, 1, 1, 1, 0, 0, 0, lds, launch->argument_count, 0};
  const MlirAttribute kernel = symbol_attribute(b, launch->kernel);
  const MlirNamedAttribute attributes[] = {
      named(
          b, "kernel",
          mlirSymbolRefAttrGet(b->context, mlirStringRefCreateFromCString(gpu_module), 1, &kernel)),
      named(b, "operandSegmentSizes",
            mlirDenseI32ArrayGet(b->context, COUNT_OF(segments), segments))};
  const MlirBlock outside = b->block;
  const MlirOperation before = b->before;
  /* A token cannot leave a branch, and canonicalization drops a wait for a stream that seems to
   * have had no work. So a new stream's first launch is made even if the problem is empty. */
  stream->has_branched =
      launch->grid_size && !(is_async && is_op(defining_op(stream->token), "gpu.wait"));
  if (stream->has_branched)
    enter_scf_if(b, is_less(b, host_integer(b, b->i64, 0), workgroups));
  const MlirOperation op = emit_operation(b, &(Operation){"gpu.launch_func",
                                                          {count, operands},
                                                          is_async,
                                                          (Type[]){token_type(b)},
                                                          .attribute_count = COUNT_OF(attributes),
                                                          .attributes = attributes});
  /* Upstream's tokens are streams, so what follows the branch is in order with what it holds. */
  if (is_async && !stream->has_branched)
    stream->token = mlirOperationGetResult(op, 0);
  b->block = outside;
  b->before = before;
}

static Value size_on_host(HostSizes *sizes, Size size) {
  return host_size(sizes, size.id, size.value);
}

void emit_launches(Stream *stream, HostSizes *sizes, const Kernels *kernels, const Value *addresses,
                   Value workspace) {
  const Plan *plan = &kernels->plan;
  const bool allocates = needs_workspace(kernels) && !is_present(workspace);
  if (allocates)
    workspace = allocate_on_device(stream, size_on_host(sizes, kernels->workspace_bytes));
  Value all[MAX_TENSORS];
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const bool is_scratch = plan->tensors.items[i].role == ROLE_SCRATCH;
    all[i] = is_scratch ? buffer_address(stream->b, workspace) : addresses[i];
    if (is_scratch)
      all[i] = apply_size_op(stream->b, SIZE_ADD, all[i],
                             size_on_host(sizes, kernels->workspace_offsets[i]));
  }
  for (int32_t i = 0; i < plan->launch_count; i++)
    emit_launch(stream, sizes, all, &plan->launches[i], kernels->gpu_module.text);
  if (allocates)
    free_on_device(stream, workspace);
}

/* A first axis that counts sequences and heads has a stride for each. */
static void read_strides(HostSizes *sizes, const Tensor *tensor, Value buffer) {
  for (int32_t place = 0; place < split_rank(tensor); place++) {
    if (!tensor->strides[place])
      continue;
    const Value stride = buffer_stride(sizes->b, buffer, max_i32(place - (tensor->heads != 0), 0));
    sizes->sizes[tensor->strides[place]] =
        tensor->heads && !place ? apply_constant(sizes->b, SIZE_MULTIPLY, stride, tensor->heads)
                                : stride;
  }
}

void read_op_sizes(HostSizes *sizes, MlirOperation op) {
  const OpSignature s = op_signature(op);
  const Tensor *tensors = sizes->plan->tensors.items;
  for (int32_t i = 0; i < s.inputs + s.outputs; i++)
    for (int32_t axis = 0; axis < tensors[i].rank; axis++)
      if (axis_varies(&tensors[i], axis))
        sizes->axes[i][axis] = buffer_axis(sizes->b, op_tensor(op, i), axis);
  infer_host_sizes(sizes);
  for (int32_t i = 0; i < s.inputs + s.outputs; i++)
    if (!is_dense(type_of(op_tensor(op, i))))
      read_strides(sizes, &tensors[i], op_tensor(op, i));
}

/* What its type shows is checked now, and the rest when the program runs. */
static WfStatus check_strides(Context *cx, Builder *b, const Plan *plan, const Tensor *tensor,
                              Value buffer) {
  int64_t strides[MAX_RANK], offset;
  if (is_dense(type_of(buffer)))
    return WF_OK;
  mlirMemRefTypeGetStridesAndOffset(type_of(buffer), strides, &offset);
  for (int32_t axis = 0; axis < tensor->rank; axis++) {
    const SizeId open = tensor->strides[axis + (tensor->heads != 0)];
    const SizeLimits limits = open ? plan->sizes.nodes[open].limits : NO_LIMITS;
    const bool is_known = !mlirShapedTypeIsDynamicStrideOrOffset(strides[axis]);
    if (is_known && (strides[axis] < limits.least || strides[axis] % limits.multiple))
      return fail(cx, WF_UNSUPPORTED,
                  "the stride of axis %d of %s must be a multiple of %" PRId64 ", and not negative",
                  axis, tensor->name, limits.multiple);
    if (open || axis < tensor->rank - 1 || (tensor->shape[axis] == 1 && !axis_varies(tensor, axis)))
      continue;
    const Line message = format_line("the stride of the last axis of %s must be 1", tensor->name);
    if (is_known && strides[axis] != 1)
      return fail(cx, WF_UNSUPPORTED, "%s", message.text);
    if (!is_known) {
      const Value one = host_integer(b, b->i64, 1);
      require_equal(b, buffer_stride(b, buffer, axis), one, message);
    }
  }
  return WF_OK;
}

static WfStatus take_address(Context *cx, Builder *b, const Plan *plan, const char *name,
                             Value buffer, Value *address) {
  if (dtype_bits(dtype_of(mlirShapedTypeGetElementType(type_of(buffer)))) < 8 &&
      !has_identity_layout(type_of(buffer)))
    return fail(cx, WF_UNSUPPORTED,
                "%s is packed on the device, so it cannot have strides or an offset", name);
  *address = buffer_address(b, buffer);
  if (!has_identity_layout(type_of(buffer)))
    require_multiple(b, *address, buffer_alignment(plan->arch),
                     format_line("the address of %s", name).text);
  return WF_OK;
}

static WfStatus check_workspace(Context *cx, HostSizes *sizes, const Kernels *kernels,
                                Value workspace) {
  const Size needed = kernels->workspace_bytes;
  const int64_t given = mlirShapedTypeGetDimSize(type_of(workspace), 0);
  if (!varies(needed) && given >= 0 && given < needed.value)
    return fail(cx, WF_INVALID, "the workspace has %" PRId64 " bytes, and the op needs %" PRId64,
                given, needed.value);
  if (varies(needed) || given < 0) {
    const Value bytes = size_on_host(sizes, needed);
    require_at_most(sizes->b, bytes, buffer_axis(sizes->b, workspace, 0),
                    format_line("the workspace is too small"));
  }
  return take_address(cx, sizes->b, sizes->plan, "the workspace", workspace, &(Value){0});
}

/* Upstream forks a stream just after the op that gave the token, so it would miss a later launch
 * that is in a branch. */
static bool is_forked(Value token) {
  bool forks = false;
  for (MlirOpOperand use = mlirValueGetFirstUse(token); use.ptr; use = mlirOpOperandGetNextUse(use))
    forks |= is_op(mlirOpOperandGetOwner(use), "gpu.wait") &&
             mlirOperationGetNumResults(mlirOpOperandGetOwner(use));
  return forks;
}

WfStatus launch_on_device(Context *cx, Builder *b, const Kernels *kernels, MlirOperation op) {
  const OpSignature s = op_signature(op);
  const Plan *plan = &kernels->plan;
  HostSizes sizes = {b, plan};
  Value addresses[MAX_TENSORS], *tokens = allocate(cx, s.tokens + 1, sizeof *tokens);
  if (!tokens)
    return WF_SYSTEM;
  read_op_sizes(&sizes, op);
  check_host_sizes(&sizes);
  for (int32_t i = 0; i < s.inputs + s.outputs; i++) {
    TRY(check_strides(cx, b, plan, &plan->tensors.items[i], op_tensor(op, i)));
    TRY(take_address(cx, b, plan, plan->tensors.items[i].name, op_tensor(op, i), &addresses[i]));
  }
  const Value workspace = s.has_workspace ? op_tensor(op, s.inputs + s.outputs) : (Value){0};
  if (s.has_workspace)
    TRY(check_workspace(cx, &sizes, kernels, workspace));
  check_host_overlaps(&sizes, kernels, op);
  for (int32_t i = 0; i < s.tokens; i++)
    tokens[i] = operand(op, i);
  Stream stream = {b, tokens[0]};
  if (s.tokens != 1 && (s.is_async || (needs_workspace(kernels) && !s.has_workspace)))
    stream = open_stream(b, (Values){s.tokens, tokens});
  emit_launches(&stream, &sizes, kernels, addresses, workspace);
  if (s.is_async && stream.has_branched && is_forked(last_result(op)))
    free_on_device(&stream, allocate_on_device(&stream, host_integer(b, b->i64, 0)));
  if (s.is_async)
    mlirValueReplaceAllUsesOfWith(last_result(op), stream.token);
  else if (is_present(stream.token))
    close_stream(&stream);
  return WF_OK;
}
