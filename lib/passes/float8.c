/* wavefuse-expand-float8: conversions from and to 8-bit floats, as work on their bits. LLVM has no
 * such types, and a chip's instructions convert two of the encodings at most. */
#include "passes/float8.h"

#include "dialect/attributes.h"
#include "dialect/host_sizes.h"
#include "dialect/regions.h"
#include "ir/arith.h"

#include <math.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Diagnostics.h>
#include <mlir-c/Dialect/Math.h>

enum { SIGN = 0x80 };

/* Between an 8-bit float and `real`, which is f32 or f64. `bits` is the integer as wide as that. */
typedef struct {
  Builder *b;
  DType narrow;
  Type real, bits;
  int32_t width;
  int32_t dropped;       /* bits of the fraction */
  int64_t first_normal;  /* the 8-bit code of the smallest normal number */
  int64_t exponent_step; /* between the two biases, in the place of the 8-bit exponent */
} Conversion;

static Conversion start_conversion(Builder *b, DType narrow, Type other) {
  const Type real = mlirTypeIsAF64(other) ? other : b->f32;
  const int32_t width = (int32_t)mlirFloatTypeGetWidth(real);
  const int32_t fraction = -ilogb(dtype_ulp(narrow, 1)), wide_fraction = width == 64 ? 52 : 23;
  const int64_t wide_bias = width == 64 ? 1023 : 127;
  return (Conversion){b,
                      narrow,
                      real,
                      integer_type(b, width),
                      width,
                      wide_fraction - fraction,
                      1 << fraction,
                      (wide_bias << fraction) - encode_value(narrow, 1)};
}

static Value with(const Conversion *c, const char *name, Value x, Value y) {
  return emit(c->b, name, type_of(x), VALUES(x, y));
}

static Value with_number(const Conversion *c, const char *name, Value x, double y) {
  return with(c, name, x, emit_number(c->b, type_of(x), y));
}

/* x compared with y ? then : otherwise */
static Value where(const Conversion *c, Value x, IntegerPredicate predicate, int64_t y, Value then,
                   Value otherwise) {
  Builder *b = c->b;
  const Value holds = emit_cmpi(b, predicate, x, host_integer(b, c->bits, y));
  return emit(b, "arith.select", type_of(then), VALUES(holds, then, otherwise));
}

static Value where_number(const Conversion *c, Value x, IntegerPredicate predicate, int64_t y,
                          double then, Value otherwise) {
  return where(c, x, predicate, y, emit_number(c->b, type_of(otherwise), then), otherwise);
}

static Value bitcast(const Conversion *c, Value x, Type to) {
  return emit(c->b, "arith.bitcast", to, VALUES(x));
}

static uint32_t largest_code(DType type) {
  return (uint32_t)encode_value(type, dtype_largest(type));
}
static bool has_negative_zero(DType type) { return decode_value(type, SIGN) == 0; }

static Value decode(const Conversion *c, Value x) {
  Builder *b = c->b;
  const Value byte = emit(b, "arith.extui", c->bits, VALUES(bitcast(c, x, b->i8)));
  const Value code = with_number(c, "arith.andi", byte, SIGN - 1);
  const Value rebiased = with_number(c, "arith.addi", code, (double)c->exponent_step);
  const Value normal = bitcast(c, with_number(c, "arith.shli", rebiased, c->dropped), c->real);
  const Value subnormal = with_number(
      c, "arith.mulf", emit(b, "arith.sitofp", c->real, VALUES(code)), decode_value(c->narrow, 1));
  Value size = where(c, code, CMPI_SLT, c->first_normal, subnormal, normal);
  const uint32_t largest = largest_code(c->narrow);
  size = where_number(c, code, CMPI_SGT, largest, NAN, size);
  if (isinf(decode_value(c->narrow, largest + 1)))
    size = where_number(c, code, CMPI_EQ, largest + 1, INFINITY, size);
  const Value negated = emit(b, "arith.negf", c->real, VALUES(size));
  const Value value = where(c, byte, CMPI_SLT, SIGN, size, negated);
  return has_negative_zero(c->narrow) ? value : where_number(c, byte, CMPI_EQ, SIGN, NAN, value);
}

/* Of a magnitude, to the nearest and ties to even, as if the exponents went on for ever. */
static Value nearest_code(const Conversion *c, Value size) {
  const Value bits = bitcast(c, size, c->bits),
              kept = with_number(c, "arith.shrui", bits, c->dropped);
  const Value is_odd = with_number(c, "arith.andi", kept, 1);
  const Value nudge = with_number(c, "arith.addi", is_odd, ldexp(1, c->dropped - 1) - 1);
  const Value rounded =
      with_number(c, "arith.shrui", with(c, "arith.addi", bits, nudge), c->dropped);
  const Value normal = with_number(c, "arith.subi", rounded, (double)c->exponent_step);
  const Value steps = with_number(c, "arith.mulf", size, 1 / decode_value(c->narrow, 1));
  /* In this sum the last bit is worth 1, so the addition rounds. */
  const Value sum = with_number(c, "arith.addf", steps, ldexp((double)c->first_normal, c->dropped));
  const Value subnormal = with_number(c, "arith.andi", bitcast(c, sum, c->bits), SIGN - 1);
  return where(c, kept, CMPI_SLT, c->exponent_step + c->first_normal, subnormal, normal);
}

/* What is too large becomes an infinity, or NaN where the type has none. */
static Value encode(const Conversion *c, Value x, Type to) {
  Builder *b = c->b;
  const Value size = emit(b, "math.absf", c->real, VALUES(x));
  Value code = nearest_code(c, size);
  code = where_number(c, code, CMPI_SGT, largest_code(c->narrow),
                      (uint32_t)encode_value(c->narrow, INFINITY), code);
  const Value top_byte = with_number(c, "arith.shrui", bitcast(c, x, c->bits), c->width - 8);
  Value byte = with(c, "arith.ori", code, with_number(c, "arith.andi", top_byte, SIGN));
  if (!has_negative_zero(c->narrow))
    byte = where(c, code, CMPI_EQ, 0, code, byte);
  const Value is_nan = emit_function(b, FN_UNO, (Value[]){x, x});
  const Value nan = host_integer(b, c->bits, encode_value(c->narrow, NAN));
  byte = emit(b, "arith.select", c->bits, VALUES(is_nan, nan, byte));
  return bitcast(c, emit(b, "arith.trunci", b->i8, VALUES(byte)), to);
}

static Value resized(Builder *b, const char *name, Value x, Type to) {
  return mlirTypeEqual(type_of(x), to) ? x : emit(b, name, to, VALUES(x));
}

static bool is_float8(Value value) {
  const Type type = type_of(value);
  return dtype_is_float8(
      dtype_of(mlirTypeIsAShaped(type) ? mlirShapedTypeGetElementType(type) : type));
}

bool has_float8(MlirOperation op) {
  return (after_prefix(op_name(op), "arith.") || after_prefix(op_name(op), "math.")) &&
         mlirOperationGetNumOperands(op) &&
         (is_float8(operand(op, 0)) || is_float8(last_result(op)));
}

typedef struct {
  Builder builder;
  bool failed;
} Expansion;

static MlirWalkResult expand_conversion(MlirOperation op, void *state) {
  Expansion *expansion = state;
  Builder *b = &expansion->builder;
  const bool widens = is_op(op, "arith.extf");
  if ((!widens && !is_op(op, "arith.truncf")) ||
      !is_float8(widens ? operand(op, 0) : last_result(op)))
    return MlirWalkResultAdvance;
  const Value x = operand(op, 0);
  const Type to = type_of(last_result(op)), wide = widens ? to : type_of(x);
  const MlirAttribute rounding = get_attribute(op, "roundingmode");
  if (!mlirTypeIsAFloat(wide) || mlirFloatTypeGetWidth(wide) > 64 ||
      (rounding.ptr && mlirIntegerAttrGetValueInt(rounding) != 0)) {
    mlirEmitError(mlirOperationGetLocation(op),
                  "an 8-bit float converts only to or from a scalar of up to 64 bits, and rounds "
                  "only to the nearest even");
    expansion->failed = true;
    return MlirWalkResultInterrupt;
  }
  start_builder_before(b, op);
  const Conversion c = start_conversion(b, dtype_of(widens ? type_of(x) : to), wide);
  mlirValueReplaceAllUsesOfWith(last_result(op),
                                widens ? resized(b, "arith.truncf", decode(&c, x), to)
                                       : encode(&c, resized(b, "arith.extf", x, c.real), to));
  mlirOperationDestroy(op);
  return MlirWalkResultAdvance;
}

static bool run(MlirOperation module, const char *const *values) {
  (void)values;
  Expansion expansion = {0};
  mlirOperationWalk(module, expand_conversion, &expansion, MlirWalkPostOrder);
  return !expansion.failed;
}

static void add_dialects(MlirDialectRegistry registry) {
  mlirDialectHandleInsertDialect(mlirGetDialectHandle__math__(), registry);
}

const PassInfo float8_pass = {"wavefuse-expand-float8",
                              "Turn conversions of 8-bit floats into work on their bits",
                              (const PassOption[]){{0}}, add_dialects, run};
