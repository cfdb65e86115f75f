#include "passes/host.h"

#include "ir/control.h"
#include "passes/ops.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

/* Upstream lowers only the async forms, so each operation waits for the one before. */
typedef struct {
  Builder *b;
  Value token;
  Value on_device[MAX_TENSORS];
} Host;

static Type token_type(Builder *b) { return parse_type(b, "!gpu.async.token"); }

static Type host_type(Builder *b, const Tensor *tensor) {
  return mlirMemRefTypeContiguousGet(element_type(b, tensor->dtype), tensor->rank, tensor->shape,
                                     mlirAttributeGetNull());
}

/* A memref gives each four-bit element a byte, but kernels take them packed. */
static Type device_type(Builder *b, const Tensor *tensor) {
  const Tensor packed = {.dtype = DTYPE_I8, .rank = 1, .shape = {tensor_bytes(tensor)}};
  return host_type(b, dtype_bits(tensor->dtype) < 8 ? &packed : tensor);
}

static Value allocate_on_host(Builder *b, Type type) {
  return emit_with(b, "memref.alloc", type, NO_VALUES, "{operandSegmentSizes = array<i32: 0, 0>}");
}

static Value allocate_on_device(Host *host, const Tensor *tensor) {
  const Type results[] = {device_type(host->b, tensor), token_type(host->b)};
  const MlirOperation op =
      emit_operation(host->b, &(Operation){"gpu.alloc", VALUES(host->token), COUNT_OF(results),
                                           results, "{operandSegmentSizes = array<i32: 1, 0, 0>}"});
  host->token = mlirOperationGetResult(op, 1);
  return mlirOperationGetResult(op, 0);
}

static void copy(Host *host, Value to, Value from) {
  host->token = emit(host->b, "gpu.memcpy", token_type(host->b), VALUES(host->token, to, from));
}

static Value number(Builder *b, MlirAttribute value) {
  return emit_named(b, "arith.constant", mlirAttributeGetType(value), NO_VALUES, "value", value);
}

static Value index_number(Builder *b, int64_t value) {
  return number(b, mlirIntegerAttrGet(parse_type(b, "index"), value));
}

static Value load_nibble(Builder *b, Value elements, Value index) {
  const Value element = emit(b, "memref.load", mlirShapedTypeGetElementType(type_of(elements)),
                             VALUES(elements, index));
  const Value bits = emit(b, "arith.bitcast", integer_type(b, 4), VALUES(element));
  return emit(b, "arith.extui", b->i8, VALUES(bits));
}

static Value pack_nibbles(Builder *b, const Tensor *tensor, Value unpacked) {
  const Tensor flat = {.dtype = tensor->dtype, .rank = 1, .shape = {tensor_elements(tensor)}};
  const Value elements = emit_with(b, "memref.collapse_shape", host_type(b, &flat),
                                   VALUES(unpacked), "{reassociation = [[0, 1, 2]]}");
  const Value packed = allocate_on_host(b, device_type(b, tensor));
  const Value zero = index_number(b, 0), one = index_number(b, 1),
              end = index_number(b, tensor_bytes(tensor));
  const Value four = number(b, mlirIntegerAttrGet(b->i8, 4));
  const Type index = type_of(zero);
  const MlirBlock outside = b->block, body = make_block(b, &index, 1);
  const MlirOperation before = b->before;
  emit_operation(b, &(Operation){"scf.for", VALUES(zero, end, one), .body = body});
  b->block = body;
  b->before = (MlirOperation){0};
  const Value byte = mlirBlockGetArgument(body, 0),
              even = emit(b, "arith.addi", index, VALUES(byte, byte));
  const Value low = load_nibble(b, elements, even);
  const Value high = load_nibble(b, elements, emit(b, "arith.addi", index, VALUES(even, one)));
  const Value pair =
      emit(b, "arith.ori", b->i8, VALUES(low, emit(b, "arith.shli", b->i8, VALUES(high, four))));
  emit(b, "memref.store", NO_TYPE, VALUES(pair, packed, byte));
  emit(b, "scf.yield", NO_TYPE, NO_VALUES);
  b->block = outside;
  b->before = before;
  return packed;
}

/* A memref would be passed as all the scalars of its descriptor. */
static Value argument_value(Host *host, const Argument *argument) {
  Builder *b = host->b;
  if (argument->kind == ARGUMENT_F32)
    return number(b, mlirFloatAttrDoubleGet(b->context, b->f32, argument->real));
  if (argument->kind != ARGUMENT_TENSOR)
    return number(b, mlirIntegerAttrGet(integer_type(b, 8 * argument_bytes(argument->kind)),
                                        argument->integer));
  const Value address = emit(b, "memref.extract_aligned_pointer_as_index", parse_type(b, "index"),
                             VALUES(host->on_device[argument->tensor]));
  const Value bits = emit(b, "arith.index_cast", b->i64, VALUES(address));
  return emit(b, "llvm.inttoptr", parse_type(b, "!llvm.ptr<1>"), VALUES(bits));
}

static void emit_launch(Host *host, const Launch *launch, const char *gpu_module) {
  Builder *b = host->b;
  Value operands[7 + MAX_ARGUMENTS] = {host->token};
  int32_t count = 1;
  for (int32_t i = 0; i < 6; i++)
    operands[count++] = index_number(b, i < 3 ? launch->grid[i] : launch->block[i - 3]);
  for (int32_t i = 0; i < launch->argument_count; i++)
    operands[count++] = argument_value(host, &launch->arguments[i]);
  /* The token; the grid; the block; no cluster or dynamic LDS; the arguments; no stream. */
  const int32_t segments[] = {1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, launch->argument_count, 0};
  const MlirAttribute kernel = symbol_attribute(b, launch->kernel);
  const MlirNamedAttribute attributes[] = {
      named(
          b, "kernel",
          mlirSymbolRefAttrGet(b->context, mlirStringRefCreateFromCString(gpu_module), 1, &kernel)),
      named(b, "operandSegmentSizes",
            mlirDenseI32ArrayGet(b->context, COUNT_OF(segments), segments))};
  const Type token = token_type(b);
  const MlirOperation op = emit_operation(b, &(Operation){"gpu.launch_func",
                                                          {count, operands},
                                                          1,
                                                          &token,
                                                          .attribute_count = COUNT_OF(attributes),
                                                          .attributes = attributes});
  host->token = mlirOperationGetResult(op, 0);
}

void emit_host_code(Builder *b, MlirOperation op, const Plan *plan, const char *gpu_module) {
  const Tensors *tensors = &plan->tensors;
  const int32_t inputs = (int32_t)mlirOperationGetNumOperands(op);
  Value on_host[MAX_TENSORS] = {0};
  for (int32_t i = 0; i < tensors->count; i++) {
    const Type type = host_type(b, &tensors->items[i]);
    if (tensors->items[i].role == ROLE_IN)
      on_host[i] = emit_with(b, "bufferization.to_buffer", type,
                             VALUES(mlirOperationGetOperand(op, i)), "{read_only}");
    if (tensors->items[i].role == ROLE_OUT)
      on_host[i] = allocate_on_host(b, type);
    if (dtype_bits(tensors->items[i].dtype) < 8)
      on_host[i] = pack_nibbles(b, &tensors->items[i], on_host[i]);
  }

  Host host = {b, emit(b, "gpu.wait", token_type(b), NO_VALUES)};
  for (int32_t i = 0; i < tensors->count; i++) {
    host.on_device[i] = allocate_on_device(&host, &tensors->items[i]);
    if (tensors->items[i].role == ROLE_IN)
      copy(&host, host.on_device[i], on_host[i]);
  }
  for (int32_t i = 0; i < plan->launch_count; i++)
    emit_launch(&host, &plan->launches[i], gpu_module);
  for (int32_t i = 0; i < tensors->count; i++)
    if (tensors->items[i].role == ROLE_OUT)
      copy(&host, on_host[i], host.on_device[i]);
  for (int32_t i = 0; i < tensors->count; i++)
    host.token = emit(b, "gpu.dealloc", token_type(b), VALUES(host.token, host.on_device[i]));
  emit(b, "gpu.wait", NO_TYPE, VALUES(host.token));
  for (int32_t i = 0; i < inputs; i++)
    if (dtype_bits(tensors->items[i].dtype) < 8)
      emit(b, "memref.dealloc", NO_TYPE, VALUES(on_host[i]));

  for (int32_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    const Value result = mlirOperationGetResult(op, i);
    mlirValueReplaceAllUsesOfWith(result,
                                  emit_with(b, "bufferization.to_tensor", type_of(result),
                                            VALUES(on_host[inputs + i]), "{restrict, writable}"));
  }
}
