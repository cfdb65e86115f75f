#include "passes/offload/device_math.h"

#include "dialect/attributes.h"
#include "ir/control.h"
#include "kernels/activation.h"
#include "tile/f64_math.h"
#include "tile/lanes.h"
#include "tile/primitives.h"

#include <float.h>
#include <math.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Dialect/LLVM.h>

/* A function of x, or of x and y, in f32. */
typedef struct {
  KernelBuilder *kb;
  Builder *b;
  Value x, y;
} Call;

static Value intrinsic(Builder *b, const char *name, Value x) {
  return emit(b, format_line("llvm.intr.%s", name).text, type_of(x), VALUES(x));
}

/* LLVM has no exp or log for PTX, whose own are too coarse for these. So they are taken in f64. */
static bool takes_f64(const Call *c) { return c->kb->mma.microarch->vendor == NVIDIA; }

static Value exp_in_f64(Builder *b, Value x, double factor) {
  const double past_overflow = 200;
  const Value ceiling = real(b, past_overflow);
  x = choose(b, greater(b, x, past_overflow), ceiling, x);
  return to_real(b, f64_exp(b, mul(b, narrow(b, x, DTYPE_F64), factor)));
}

/* The chip's logarithm takes a subnormal for 0, but is right for what has no finite one. */
static Value log_in_f64(KernelBuilder *kb, Value x, double factor) {
  enum { LIFT = 64 };
  Builder *b = kb->b;
  const Value is_tiny = less(b, x, (double)FLT_MIN);
  x = choose(b, is_tiny, mul(b, x, exp2(LIFT)), x);
  const Value coarse = fast_log2(kb, x), lifted = f64_log(kb, narrow(b, x, DTYPE_F64));
  const Value fine = choose(b, is_tiny, sub(b, lifted, LIFT * M_LN2), lifted);
  const Value result = to_real(b, mul(b, fine, factor));
  return choose(b, less(b, absolute(b, coarse), INFINITY), result, coarse);
}

static Value natural_exp(const Call *c, Value x) {
  return takes_f64(c) ? exp_in_f64(c->b, x, 1) : intrinsic(c->b, "exp", x);
}

static Value natural_log(const Call *c, Value x) {
  return takes_f64(c) ? log_in_f64(c->kb, x, 1) : intrinsic(c->b, "log", x);
}

static Value of_region(const Call *c, Function function, Value x) {
  return apply_function(c->kb, function, (Value[MAX_ARITY]){x});
}

static Value exp_of(const Call *c) { return natural_exp(c, c->x); }
static Value log_of(const Call *c) { return natural_log(c, c->x); }
static Value log10_of(const Call *c) { return mul(c->b, log_of(c), M_LOG10E); }

static Value exp2_of(const Call *c) {
  return takes_f64(c) ? exp_in_f64(c->b, c->x, M_LN2) : intrinsic(c->b, "exp2", c->x);
}

static Value log2_of(const Call *c) {
  return takes_f64(c) ? log_in_f64(c->kb, c->x, M_LOG2E) : intrinsic(c->b, "log2", c->x);
}

static Value floor_of(const Call *c) { return of_region(c, FN_FLOOR, c->x); }
static Value ceil_of(const Call *c) { return of_region(c, FN_CEIL, c->x); }
static Value tanh_of(const Call *c) { return of_region(c, FN_TANH, c->x); }
static Value erf_of(const Call *c) { return of_region(c, FN_ERF, c->x); }
static Value erfc_of(const Call *c) { return add(c->b, negate(c->b, erf_of(c)), 1.0); }

static Value rsqrt_of(const Call *c) {
  const Value root = intrinsic(c->b, "sqrt", c->x);
  return quotient(c->b, real(c->b, 1), root);
}

/* e^x - 1 = tanh(x / 2) * (e^x + 1), which does not cancel near 0. */
static Value expm1_of(const Call *c) {
  const Value slope = of_region(c, FN_TANH, mul(c->b, c->x, 0.5));
  return mul(c->b, slope, add(c->b, exp_of(c), 1.0));
}

/* Near 0, the ratio undoes the rounding of 1 + x. */
static Value log1p_of(const Call *c) {
  Builder *b = c->b;
  const Value sum = add(b, c->x, 1.0), far = natural_log(c, sum);
  const Value near = mul(b, far, quotient(b, c->x, sub(b, sum, 1.0)));
  const Value most = choose(b, greater(b, c->x, 1.0), far, near);
  return choose(b, equal(b, sum, 1.0), c->x, most);
}

/* A chip's sine and cosine lose a large angle's last bits, and a small one's too. So whole turns
 * come off in f64, and the rest goes into the Taylor series, from this power up. */
static Value periodic(const Call *c, int32_t first_power) {
  enum { TERMS = 12 };
  Builder *b = c->b;
  const Value wide = narrow(b, c->x, DTYPE_F64), turns = mul(b, wide, M_1_PI / 2);
  const Value angle = mul(b, sub(b, turns, intrinsic(b, "roundeven", turns)), 2 * M_PI);
  const Value square = negate(b, mul(b, angle, angle));
  Value series = double_real(b, 0);
  for (int32_t term = TERMS - 1; term >= 0; term--)
    series = fused_multiply_add(b, series, square,
                                double_real(b, 1 / tgamma(first_power + 2 * term + 1)));
  return to_real(b, first_power ? mul(b, series, angle) : series);
}

static Value sin_of(const Call *c) { return periodic(c, 1); }
static Value cos_of(const Call *c) { return periodic(c, 0); }

/* A negative x has a power only for a whole y, and that is negative if y is odd. */
static Value power(const Call *c) {
  Builder *b = c->b;
  const Value size = natural_exp(c, mul(b, c->y, natural_log(c, absolute(b, c->x))));
  const Value half = mul(b, c->y, 0.5), is_even = equal(b, half, intrinsic(b, "floor", half));
  const Value is_whole = equal(b, c->y, intrinsic(b, "floor", c->y)), nan = real(b, NAN);
  const Value signed_size = choose(b, is_even, size, negate(b, size));
  const Value of_negative = choose(b, is_whole, signed_size, nan);
  const Value most = choose(b, less(b, c->x, 0.0), of_negative, size), one = real(b, 1);
  const Value is_zero = equal(b, c->y, 0.0);
  return choose(b, bit_or(b, is_zero, equal(b, c->x, 1.0)), one, most);
}

/* These are for f32 and narrower types. */
typedef struct {
  const char *op, *ocml, *libdevice; /* its names after "math.", "__ocml_" and "__nv_" */
  Value (*define)(const Call *call);
} Approximation;

static const Approximation approximations[] = {
    {"floor", "floor", "floorf", floor_of}, {"ceil", "ceil", "ceilf", ceil_of},
    {"exp", "exp", "expf", exp_of},         {"exp2", "exp2", "exp2f", exp2_of},
    {"log", "log", "logf", log_of},         {"log2", "log2", "log2f", log2_of},
    {"log10", "log10", "log10f", log10_of}, {"sin", "sin", "sinf", sin_of},
    {"cos", "cos", "cosf", cos_of},         {"tanh", "tanh", "tanhf", tanh_of},
    {"erf", "erf", "erff", erf_of},         {"erfc", "erfc", "erfcf", erfc_of},
    {"rsqrt", "rsqrt", "rsqrtf", rsqrt_of}, {"expm1", "expm1", "expm1f", expm1_of},
    {"log1p", "log1p", "log1pf", log1p_of}, {"powf", "pow", "powf", power},
    {"fpowi", "pown", "powif", power},
};

/* The bits of llvm.intr.is.fpclass. */
enum { NANS = 0x3, FINITE_NUMBERS = 0x1f8 };

/* These take any type. LLVM has an instruction for each, but the lowering to nvvm calls libdevice
 * for most of them all the same. */
typedef struct {
  const char *op, *libdevice[2], *intrinsic;
  int32_t classes; /* if it is a test */
} Exact;

static const Exact exact[] = {
    {"absf", {"fabsf", "fabs"}, "fabs"},
    {"absi", {"abs"}, "abs"},
    {"copysign", {"copysignf", "copysign"}, "copysign"},
    {"fma", {"fmaf", "fma"}, "fma"},
    {"round", {"roundf", "round"}, "round"},
    {"roundeven", {"rintf", "rint"}, "roundeven"},
    {"sqrt", {"sqrtf", "sqrt"}, "sqrt"},
    {"isfinite", {"finitef", "isfinited"}, .classes = FINITE_NUMBERS},
    {"isnan", {"isnanf", "isnand"}, .classes = NANS},
    {"ctlz"},
    {"ctpop"},
    {"cttz"},
    {"trunc"},
};

bool has_device_math(MlirOperation op) {
  const char *name = after_prefix(op_name(op), "math.");
  const Type type = type_of(operand(op, 0));
  for (int32_t i = 0; i < COUNT_OF(approximations); i++)
    if (same_text(approximations[i].op, name))
      return !mlirTypeIsAF64(mlirTypeIsAVector(type) ? mlirShapedTypeGetElementType(type) : type);
  for (int32_t i = 0; i < COUNT_OF(exact); i++)
    if (same_text(exact[i].op, name))
      return true;
  return false;
}

/* An op with fast-math flags calls a coarser twin, for which the same function will do. */
static bool is_in_libdevice(const char *symbol, const char *name) {
  return name && (same_text(symbol, format_line("__nv_%s", name).text) ||
                  same_text(symbol, format_line("__nv_fast_%s", name).text));
}

static Value approximate(KernelBuilder *kb, const char *symbol, Values arguments, Type result) {
  for (int32_t i = 0; i < COUNT_OF(approximations); i++) {
    const Approximation *row = &approximations[i];
    const char *type = after_prefix(symbol, format_line("__ocml_%s_", row->ocml).text);
    if (!(type && find_dtype(type)) && !is_in_libdevice(symbol, row->libdevice))
      continue;
    Call call = {kb, kb->b};
    for (int32_t at = 0; at < arguments.count; at++)
      *(at ? &call.y : &call.x) = to_real(kb->b, arguments.items[at]);
    return narrow(kb->b, row->define(&call), dtype_of(result));
  }
  return (Value){0};
}

static Value call_exact(Builder *b, const char *symbol, Values arguments, Type result) {
  for (const Exact *row = exact; row < exact + COUNT_OF(exact); row++) {
    if (!is_in_libdevice(symbol, row->libdevice[0]) && !is_in_libdevice(symbol, row->libdevice[1]))
      continue;
    if (row->classes)
      return extend(b,
                    emit_named(b, "llvm.intr.is.fpclass", b->i1, arguments, "bit",
                               mlirIntegerAttrGet(b->i32, row->classes)),
                    result);
    return emit_with(b, format_line("llvm.intr.%s", row->intrinsic).text, result, arguments,
                     mlirTypeIsAInteger(result) ? "{is_int_min_poison = false}" : "{}");
  }
  return (Value){0};
}

static WfStatus define(Context *cx, Builder *b, MlirOperation function, const Chip *chip) {
  const char *symbol = attribute_string(get_attribute(function, "sym_name"));
  const Type type = mlirTypeAttrGetValue(get_attribute(function, "function_type"));
  const Type returned = mlirLLVMFunctionTypeGetReturnType(type);
  KernelBuilder kb = {b, {chip->microarch}};
  kb.primitives = primitives_of(&kb.mma);
  start_builder(b, mlirOperationGetLocation(function), mlirBlockCreate(0, NULL, NULL));
  b->entry = b->block;
  mlirRegionAppendOwnedBlock(mlirOperationGetRegion(function, 0), b->block);
  Value items[MAX_ARITY];
  const Values arguments = {min_i32((int32_t)mlirLLVMFunctionTypeGetNumInputs(type), MAX_ARITY),
                            items};
  for (int32_t i = 0; i < arguments.count; i++)
    items[i] = add_parameter(b, mlirLLVMFunctionTypeGetInput(type, i));
  Value result = approximate(&kb, symbol, arguments, returned);
  if (!is_present(result))
    result = call_exact(b, symbol, arguments, returned);
  if (!is_present(result))
    return fail(cx, WF_UNSUPPORTED,
                "the kernel calls %s, which needs the vendor's library: use gpu-module-to-binary",
                symbol);
  emit(b, "llvm.return", NO_TYPE, VALUES(result));
  set_attribute(function, "linkage", parse_attribute(b, "#llvm.linkage<internal>"));
  return WF_OK;
}

WfStatus define_device_math(Context *cx, Builder *b, MlirOperation gpu_module, const Chip *chip) {
  for (MlirOperation op = mlirBlockGetFirstOperation(body_of(gpu_module)); op.ptr;
       op = mlirOperationGetNextInBlock(op))
    if (is_op(op, "llvm.func") && !body_of(op).ptr)
      TRY(define(cx, b, op, chip));
  return WF_OK;
}
