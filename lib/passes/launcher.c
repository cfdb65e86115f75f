/* The function that runs a plan on host memory. All its buffers are flat bytes. */
#include "passes/host.h"

#include "dialect/attributes.h"
#include "dialect/memrefs.h"
#include "dialect/operands.h"
#include "ir/control.h"

static Value view_bytes(Builder *b, Value pointer, Value size) {
  static const char *const positions[] = {"0", "1", "2", "3, 0", "4, 0"};
  const Value offset = host_integer(b, b->i64, 0), stride = host_integer(b, b->i64, 1);
  const Value members[] = {pointer, pointer, offset, size, stride};
  const Type type = parse_type(b, "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>");
  Value descriptor = emit(b, "llvm.mlir.poison", type, NO_VALUES);
  for (int32_t i = 0; i < COUNT_OF(members); i++)
    descriptor = emit_named(b, "llvm.insertvalue", type, VALUES(descriptor, members[i]), "position",
                            parse_attribute(b, "array<i64: %s>", positions[i]));
  return emit(b, "builtin.unrealized_conversion_cast", parse_type(b, "memref<?xi8>"),
              VALUES(descriptor));
}

/* A memref gives each four-bit element a byte, but kernels take them packed. */
static Value pack_nibbles(Builder *b, Value elements, Value bytes) {
  const Value size = emit(b, "arith.index_cast", index_type(b), VALUES(bytes));
  const Value packed = emit_with(b, "memref.alloc", parse_type(b, "memref<?xi8>"), VALUES(size),
                                 "{operandSegmentSizes = array<i32: 1, 0>}");
  const Value zero = host_integer(b, index_type(b), 0), one = host_integer(b, index_type(b), 1);
  const Value four = host_integer(b, b->i8, 4), low_bits = host_integer(b, b->i8, 0xf);
  const MlirBlock outside = b->block, body = make_block(b, (Type[]){index_type(b)}, 1);
  emit_operation(b, &(Operation){"scf.for", VALUES(zero, size, one), .body = body});
  b->block = body;
  const Value byte = mlirBlockGetArgument(body, 0);
  const Value even = emit(b, "arith.addi", index_type(b), VALUES(byte, byte));
  const Value odd = emit(b, "arith.addi", index_type(b), VALUES(even, one));
  Value low = emit(b, "memref.load", b->i8, VALUES(elements, even));
  Value high = emit(b, "memref.load", b->i8, VALUES(elements, odd));
  low = emit(b, "arith.andi", b->i8, VALUES(low, low_bits));
  high = emit(b, "arith.shli", b->i8, VALUES(high, four));
  emit(b, "memref.store", NO_TYPE,
       VALUES(emit(b, "arith.ori", b->i8, VALUES(low, high)), packed, byte));
  emit(b, "scf.yield", NO_TYPE, NO_VALUES);
  b->block = outside;
  return packed;
}

static Value host_bytes(HostSizes *sizes, int32_t index, Value pointer) {
  Builder *b = sizes->b;
  const Tensor *tensor = &sizes->plan->tensors.items[index];
  Value elements = host_integer(b, b->i64, 1);
  for (int32_t axis = 0; axis < tensor->rank; axis++)
    elements = apply_size_op(b, SIZE_MULTIPLY, elements, host_axis(sizes, index, axis));
  const int32_t bits = dtype_bits(tensor->dtype);
  if (bits >= 8)
    return view_bytes(b, pointer, apply_constant(b, SIZE_MULTIPLY, elements, bits / 8));
  const Value unpacked = view_bytes(b, pointer, elements);
  return pack_nibbles(b, unpacked, apply_constant(b, SIZE_DIVIDE, elements, 8 / bits));
}

static void copy(Stream *stream, Value to, Value from) {
  stream->token =
      emit(stream->b, "gpu.memcpy", type_of(stream->token), VALUES(stream->token, to, from));
}

void emit_launcher(Builder *b, const char *name, const Kernels *kernels) {
  const Tensors *tensors = &kernels->plan.tensors;
  const MlirOperation function = begin_function(b, name);
  HostSizes sizes = {b, &kernels->plan};
  Value on_host[MAX_TENSORS], on_device[MAX_TENSORS], addresses[MAX_TENSORS];
  int32_t count = 0;
  for (; count < tensors->count && tensors->items[count].role != ROLE_SCRATCH; count++) {
    on_host[count] = add_parameter(b, parse_type(b, "!llvm.ptr"));
    for (int32_t axis = 0; axis < tensors->items[count].rank; axis++)
      if (axis_varies(&tensors->items[count], axis))
        sizes.axes[count][axis] = add_parameter(b, b->i64);
  }
  infer_host_sizes(&sizes);
  check_host_sizes(&sizes);
  Stream stream = open_stream(b, NO_VALUES);
  for (int32_t i = 0; i < count; i++) {
    on_host[i] = host_bytes(&sizes, i, on_host[i]);
    on_device[i] = allocate_on_device(&stream, buffer_axis(b, on_host[i], 0));
    addresses[i] = buffer_address(b, on_device[i]);
    if (tensors->items[i].role == ROLE_IN)
      copy(&stream, on_device[i], on_host[i]);
  }
  emit_launches(&stream, &sizes, kernels, addresses, (Value){0});
  for (int32_t i = 0; i < count; i++)
    if (tensors->items[i].role == ROLE_OUT)
      copy(&stream, on_host[i], on_device[i]);
  for (int32_t i = 0; i < count; i++)
    free_on_device(&stream, on_device[i]);
  close_stream(&stream);
  for (int32_t i = 0; i < count; i++)
    if (dtype_bits(tensors->items[i].dtype) < 8)
      emit(b, "memref.dealloc", NO_TYPE, VALUES(on_host[i]));
  end_function(b, function, (Value){0},
               parse_attribute(b, "{linkage = #llvm.linkage<internal>, no_inline}"));
}

void call_launcher(Builder *b, const char *name, const Plan *plan, MlirOperation op) {
  const OpSignature s = op_signature(op);
  Value arguments[MAX_TENSORS * (1 + MAX_RANK)];
  int32_t count = 0;
  for (int32_t i = 0; i < s.tokens; i++)
    close_stream(&(Stream){b, operand(op, i)});
  for (int32_t i = 0; i < s.inputs + s.outputs; i++) {
    arguments[count++] = address_of(b, op_tensor(op, i));
    for (int32_t axis = 0; axis < plan->tensors.items[i].rank; axis++)
      if (axis_varies(&plan->tensors.items[i], axis))
        arguments[count++] = buffer_axis(b, op_tensor(op, i), axis);
  }
  emit_call(b, name, NO_TYPE, (Values){count, arguments});
  if (s.is_async)
    mlirValueReplaceAllUsesOfWith(last_result(op), open_stream(b, NO_VALUES).token);
}
