#include "ir/values.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

enum { MAX_VECTOR_LENGTH = 64 };

static Value entry_constant(Builder *b, MlirAttribute attribute) {
  size_t slot = (uintptr_t)attribute.ptr % CACHE_SLOTS, probes = 0;
  for (; b->constants[slot].attribute.ptr && probes < CACHE_SLOTS; probes++) {
    if (mlirAttributeEqual(b->constants[slot].attribute, attribute))
      return b->constants[slot].value;
    slot = (slot + 1) % CACHE_SLOTS;
  }
  const MlirBlock block = b->block;
  b->block = b->entry;
  b->before = mlirBlockGetFirstOperation(b->entry);
  const Value value = emit_named(b, "llvm.mlir.constant", mlirAttributeGetType(attribute),
                                 NO_VALUES, "value", attribute);
  b->block = block;
  b->before = (MlirOperation){0};
  b->emitted--;
  if (probes < CACHE_SLOTS) {
    b->constants[slot].attribute = attribute;
    b->constants[slot].value = value;
  }
  return value;
}

Value constant(Builder *b, Type type, int64_t value) {
  return entry_constant(b, mlirIntegerAttrGet(type, value));
}

Value int32(Builder *b, int64_t value) { return constant(b, b->i32, (int32_t)value); }

Value real(Builder *b, double value) {
  return entry_constant(b, mlirFloatAttrDoubleGet(b->context, b->f32, value));
}

Value double_real(Builder *b, double value) {
  return entry_constant(b, mlirFloatAttrDoubleGet(b->context, mlirF64TypeGet(b->context), value));
}

Value zeros(Builder *b, Type type) { return emit(b, "llvm.mlir.zero", type, NO_VALUES); }

static const struct {
  const char *integer, *real;
  const char *integer_predicate, *real_predicate;
} binary_ops[] = {
    [ADD] = {"llvm.add", "llvm.fadd"},
    [SUBTRACT] = {"llvm.sub", "llvm.fsub"},
    [MULTIPLY] = {"llvm.mul", "llvm.fmul"},
    [DIVIDE] = {"llvm.udiv", "llvm.fdiv"},
    [REMAINDER] = {"llvm.urem"},
    [MINIMUM] = {"llvm.intr.smin", "llvm.intr.minimum"},
    [MAXIMUM] = {"llvm.intr.smax", "llvm.intr.maximum"},
    [AND] = {"llvm.and"},
    [OR] = {"llvm.or"},
    [XOR] = {"llvm.xor"},
    [SHIFT_LEFT] = {"llvm.shl"},
    [SHIFT_RIGHT] = {"llvm.lshr"},
    [LESS] = {"llvm.icmp", "llvm.fcmp", "{predicate = 2}", "{predicate = 4}"},
    [GREATER] = {"llvm.icmp", "llvm.fcmp", "{predicate = 4}", "{predicate = 2}"},
    [BELOW] = {"llvm.icmp", NULL, "{predicate = 6}"},
    [EQUAL] = {"llvm.icmp", "llvm.fcmp", "{predicate = 0}", "{predicate = 1}"},
    [UNEQUAL] = {"llvm.icmp", "llvm.fcmp", "{predicate = 1}", "{predicate = 6}"},
};

static Type scalar_type(Type type) {
  return mlirTypeIsAVector(type) ? mlirShapedTypeGetElementType(type) : type;
}

Value binary(Builder *b, BinaryOp op, Value x, Value y) {
  const bool integers = mlirTypeIsAInteger(scalar_type(type_of(x)));
  if (!integers && b->maximum_drops_nan && (op == MAXIMUM || op == MINIMUM))
    return emit(b, op == MAXIMUM ? "llvm.intr.maxnum" : "llvm.intr.minnum", type_of(x),
                VALUES(x, y));
  const char *predicate =
      integers ? binary_ops[op].integer_predicate : binary_ops[op].real_predicate;
  return emit_with(b, integers ? binary_ops[op].integer : binary_ops[op].real,
                   predicate ? b->i1 : type_of(x), VALUES(x, y), predicate);
}

Value binary_integer(Builder *b, BinaryOp op, Value x, int64_t y) {
  if ((y == 0 && (op == ADD || op == SUBTRACT)) || (y == 1 && (op == MULTIPLY || op == DIVIDE)))
    return x;
  return binary(b, op, x, constant(b, type_of(x), y));
}

Value binary_real(Builder *b, BinaryOp op, Value x, double y) {
  return binary(b, op, x, mlirTypeIsAF64(type_of(x)) ? double_real(b, y) : real(b, y));
}

Value scale_add(Builder *b, Value x, int64_t factor, Value y) {
  return add(b, mul(b, x, factor), y);
}

Value split_index(Builder *b, Value *flat, int64_t extent) {
  const Value index = extent == 1 ? constant(b, type_of(*flat), 0) : modulo(b, *flat, extent);
  *flat = quotient(b, *flat, extent);
  return index;
}

Value fused_multiply_add(Builder *b, Value x, Value y, Value z) {
  return emit(b, "llvm.intr.fma", type_of(x), VALUES(x, y, z));
}

Value negate(Builder *b, Value x) { return emit(b, "llvm.fneg", type_of(x), VALUES(x)); }
Value absolute(Builder *b, Value x) { return emit(b, "llvm.intr.fabs", type_of(x), VALUES(x)); }

Value choose(Builder *b, Value condition, Value if_true, Value if_false) {
  return emit(b, "llvm.select", type_of(if_true), VALUES(condition, if_true, if_false));
}

Value both(Builder *b, Value x, Value y) {
  return !is_present(x) ? y : !is_present(y) ? x : bit_and(b, x, y);
}

Value bitcast(Builder *b, Value x, Type type) {
  return mlirTypeEqual(type_of(x), type) ? x : emit(b, "llvm.bitcast", type, VALUES(x));
}

Value extend(Builder *b, Value x, Type type) {
  return mlirTypeEqual(type_of(x), type) ? x : emit(b, "llvm.zext", type, VALUES(x));
}

Value widen(Builder *b, Value x) { return extend(b, x, b->i64); }

Value wrap(Builder *b, Value x) { return emit(b, "llvm.trunc", b->i32, VALUES(x)); }

Value narrow(Builder *b, Value x, DType dtype) {
  if (dtype_bits(dtype) == 32)
    return x;
  const Type element = element_type(b, dtype);
  const bool is_vector = mlirTypeIsAVector(type_of(x));
  return emit(b,
              dtype_is_integer(dtype) ? "llvm.trunc"
              : dtype == DTYPE_F64    ? "llvm.fpext"
                                      : "llvm.fptrunc",
              is_vector ? vector_type(element, vector_length(x)) : element, VALUES(x));
}

Value to_real(Builder *b, Value x) {
  if (mlirTypeEqual(type_of(x), b->f32))
    return x;
  const char *conversion = mlirTypeIsAInteger(type_of(x)) ? "llvm.sitofp"
                           : mlirTypeIsAF64(type_of(x))   ? "llvm.fptrunc"
                                                          : "llvm.fpext";
  return emit(b, conversion, b->f32, VALUES(x));
}

int32_t vector_length(Value vector) {
  return (int32_t)mlirShapedTypeGetDimSize(type_of(vector), 0);
}

Value vector_item(Builder *b, Value vector, int32_t index) {
  return emit(b, "llvm.extractelement", scalar_type(type_of(vector)),
              VALUES(vector, int32(b, index)));
}

Value make_vector(Builder *b, Values items) {
  const Type type = vector_type(type_of(items.items[0]), items.count);
  Value vector = emit(b, "llvm.mlir.poison", type, NO_VALUES);
  for (int32_t i = 0; i < items.count; i++)
    vector = emit(b, "llvm.insertelement", type, VALUES(vector, items.items[i], int32(b, i)));
  return vector;
}

/* Items `first` onward of x followed by y. */
static Value shuffle(Builder *b, Value x, Value y, int32_t first, int32_t count) {
  int32_t mask[MAX_VECTOR_LENGTH];
  for (int32_t i = 0; i < count; i++)
    mask[i] = first + i;
  return emit_named(b, "llvm.shufflevector", vector_type(scalar_type(type_of(x)), count),
                    VALUES(x, y), "mask", mlirDenseI32ArrayGet(b->context, count, mask));
}

Value slice(Builder *b, Value vector, int32_t first, int32_t count) {
  return count == vector_length(vector) ? vector : shuffle(b, vector, vector, first, count);
}

Value concatenate(Builder *b, Values vectors) {
  if (vectors.count == 1)
    return vectors.items[0];
  const int32_t half = vectors.count / 2;
  const Value low = concatenate(b, (Values){half, vectors.items});
  const Value high = concatenate(b, (Values){half, vectors.items + half});
  return shuffle(b, low, high, 0, 2 * vector_length(low));
}

Value advance(Builder *b, Value pointer, Value bytes) {
  return emit_with(b, "llvm.getelementptr", type_of(pointer), VALUES(pointer, bytes),
                   "{elem_type = i8, rawConstantIndices = array<i32: -2147483648>}");
}

Value advance_by(Builder *b, Value pointer, int64_t bytes) {
  return bytes ? advance(b, pointer, constant(b, bytes > INT32_MAX ? b->i64 : b->i32, bytes))
               : pointer;
}

Value load(Builder *b, Value pointer, Type type, int32_t alignment) {
  return emit_named(b, "llvm.load", type, VALUES(pointer), "alignment",
                    mlirIntegerAttrGet(b->i64, alignment));
}

Value load_constant(Builder *b, Value pointer) {
  return emit_with(b, "llvm.load", b->i32, VALUES(pointer), "{alignment = 4, invariant}");
}

void store(Builder *b, Value pointer, Value x, int32_t alignment) {
  emit_named(b, "llvm.store", NO_TYPE, VALUES(x, pointer), "alignment",
             mlirIntegerAttrGet(b->i64, alignment));
}
