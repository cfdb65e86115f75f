/* Ops that give an element for each of their operands', which are broadcast as in NumPy. */
#include "dialect/regions.h"
#include "fuse/constants.h"
#include "ir/arith.h"
#include "migraphx/convert.h"
#include "migraphx/ops.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

enum { OEQ = 1, OGT = 2, OGE = 3, UNE = 13 }; /* of arith.cmpf */

static WfStatus map_any_types(Lowering *l) {
  const Shape *shape = &l->out.shape;
  Generic map = {l->b, shape->rank};
  for (const Shaped *x = l->in; x < l->in + l->count; x++) {
    const int32_t first = shape->rank - x->shape.rank;
    if (!broadcasts_to(&x->shape, first, shape))
      return MALFORMED(l, "operand %d cannot be broadcast to the result's shape", map.count);
    add_generic_operand(&map, x->value, aligned_subscripts(&x->shape, first));
  }
  add_generic_operand(&map, empty_tensor(l->b, shape, l->out.element), all_loops(shape->rank));
  begin_generic(&map);
  for (int32_t i = 0; i < l->count; i++)
    map.elements[i] = widened(l->b, map.elements[i]);
  const Value result = l->row->element(l, map.elements);
  const bool is_unsigned = is_boolean(type_of(result)) || l->in[l->count - 1].is_unsigned;
  l->out.value = end_generic(&map, convert_number(l->b, result, is_unsigned, &l->out));
  return WF_OK;
}

static WfStatus check_same_types(const Lowering *l, int32_t first) {
  for (int32_t i = first + 1; i < l->count; i++)
    if (!mlirTypeEqual(l->in[i].element, l->in[first].element))
      return MALFORMED(l, "operands %d and %d differ in their element types", first, i);
  return WF_OK;
}

static const char *scalar_op(const Lowering *l) {
  return l->row->scalar_ops[number_kind(&l->in[0])];
}

static WfStatus map(Lowering *l) {
  TRY(check_same_types(l, 0));
  return scalar_op(l) ? map_any_types(l) : MALFORMED(l, "it does not take this element type");
}

static WfStatus map_selection(Lowering *l) {
  TRY(check_same_types(l, 1));
  return map_any_types(l);
}

static Value plain(const Lowering *l, const Value *x) {
  return emit(l->b, scalar_op(l), type_of(x[0]), (Values){l->count, x});
}

static Value with_number(const Lowering *l, double number, Value x) {
  return emit(l->b, scalar_op(l), type_of(x), VALUES(emit_number(l->b, type_of(x), number), x));
}

static Value after_zero(const Lowering *l, const Value *x) { return with_number(l, 0, x[0]); }
static Value after_one(const Lowering *l, const Value *x) { return with_number(l, 1, x[0]); }

static Value negate(const Lowering *l, const Value *x) {
  return number_kind(&l->in[0]) == ON_FLOATS ? plain(l, x) : after_zero(l, x);
}

static Value sigmoid(const Lowering *l, const Value *x) {
  Builder *b = l->b;
  const Type type = type_of(x[0]);
  const Value power = emit(b, "math.exp", type, VALUES(emit(b, "arith.negf", type, VALUES(x[0]))));
  return with_number(l, 1, emit(b, "arith.addf", type, VALUES(power, emit_number(b, type, 1))));
}

static Value clip(const Lowering *l, const Value *x) {
  static const char *const least[] = {"arith.minimumf", "arith.minsi", "arith.minui"};
  const Value raised = emit(l->b, scalar_op(l), type_of(x[0]), VALUES(x[0], x[1]));
  return emit(l->b, least[number_kind(&l->in[0])], type_of(x[0]), VALUES(raised, x[2]));
}

static Value emit_comparison(Builder *b, int32_t predicate, Value x, Value y) {
  return emit_named(b, mlirTypeIsAFloat(type_of(x)) ? "arith.cmpf" : "arith.cmpi", b->i1,
                    VALUES(x, y), "predicate", mlirIntegerAttrGet(b->i64, predicate));
}

static Value compare(const Lowering *l, const Value *x) {
  return emit_comparison(l->b, l->row->predicates[number_kind(&l->in[0])], x[0], x[1]);
}

static Value is_nonzero(Builder *b, Value x) {
  return emit_comparison(b, mlirTypeIsAFloat(type_of(x)) ? UNE : CMPI_NE, x,
                         emit_number(b, type_of(x), 0));
}

static Value choose(const Lowering *l, const Value *x) {
  return emit(l->b, "arith.select", type_of(x[1]), VALUES(is_nonzero(l->b, x[0]), x[1], x[2]));
}

/* MIGraphX's type number 0 is its bool, which the dialect holds in a byte. */
static Value convert(const Lowering *l, const Value *x) {
  const MlirAttribute target = get_attribute(l->op, "target_type");
  const bool to_bool = target.ptr && mlirAttributeEqual(target, mlirIntegerAttrGet(l->b->i64, 0)) &&
                       mlirTypeEqual(l->out.element, l->b->i8);
  return to_bool ? is_nonzero(l->b, x[0]) : x[0];
}

static Value as_f32(const Lowering *l, const Value *x, int32_t i) {
  return convert_number(l->b, x[i], l->in[i].is_unsigned, &(Shaped){.element = l->b->f32});
}

/* x / scale + zero point, kept within the result's range. */
static Value quantize(const Lowering *l, const Value *x) {
  Builder *b = l->b;
  const Value input = as_f32(l, x, 0);
  Value y = emit(b, "arith.divf", b->f32, VALUES(input, as_f32(l, x, 1)));
  if (number_kind(&l->out) != ON_FLOATS)
    y = emit(b, "math.roundeven", b->f32, VALUES(y));
  if (l->count > 2)
    y = emit(b, "arith.addf", b->f32, VALUES(y, as_f32(l, x, 2)));
  const DType type = dtype_of(l->out.element);
  if (number_kind(&l->out) != ON_FLOATS || !type)
    return y;
  y = emit(b, "arith.maximumf", b->f32, VALUES(y, emit_number(b, b->f32, -dtype_largest(type))));
  return emit(b, "arith.minimumf", b->f32, VALUES(y, emit_number(b, b->f32, dtype_largest(type))));
}

/* (x - zero point) * scale */
static Value dequantize(const Lowering *l, const Value *x) {
  Value y = as_f32(l, x, 0);
  if (l->count > 2)
    y = emit(l->b, "arith.subf", l->b->f32, VALUES(y, as_f32(l, x, 2)));
  return emit(l->b, "arith.mulf", l->b->f32, VALUES(y, as_f32(l, x, 1)));
}

#define LARGER {"arith.maximumf", "arith.maxsi", "arith.maxui"}
#define COMPARISON {"arith.cmpf", "arith.cmpi", "arith.cmpi"}

const MigraphxOp elementwise_ops[] = {
    {"add", 2, 2, map, plain, {"arith.addf", "arith.addi", "arith.addi"}},
    {"sub", 2, 2, map, plain, {"arith.subf", "arith.subi", "arith.subi"}},
    {"mul", 2, 2, map, plain, {"arith.mulf", "arith.muli", "arith.muli"}},
    {"div", 2, 2, map, plain, {"arith.divf", "arith.divsi", "arith.divui"}},
    {"pow", 2, 2, map, plain, {"math.powf"}},
    {"max", 2, 2, map, plain, LARGER},
    {"min", 2, 2, map, plain, {"arith.minimumf", "arith.minsi", "arith.minui"}},
    {"equal", 2, 2, map, compare, COMPARISON, {OEQ, CMPI_EQ, CMPI_EQ}},
    {"greater", 2, 2, map, compare, COMPARISON, {OGT, CMPI_SGT, CMPI_UGT}},
    {"greater_or_equal", 2, 2, map, compare, COMPARISON, {OGE, CMPI_SGE, CMPI_UGE}},
    {"clip", 3, 3, map, clip, LARGER},
    {"where", 3, 3, map_selection, choose},
    {"abs", 1, 1, map, plain, {"math.absf", "math.absi"}},
    {"ceil", 1, 1, map, plain, {"math.ceil"}},
    {"erf", 1, 1, map, plain, {"math.erf"}},
    {"exp", 1, 1, map, plain, {"math.exp"}},
    {"floor", 1, 1, map, plain, {"math.floor"}},
    {"log", 1, 1, map, plain, {"math.log"}},
    {"neg", 1, 1, map, negate, {"arith.negf", "arith.subi"}},
    {"recip", 1, 1, map, after_one, {"arith.divf"}},
    {"relu", 1, 1, map, after_zero, LARGER},
    {"rsqrt", 1, 1, map, plain, {"math.rsqrt"}},
    {"sigmoid", 1, 1, map, sigmoid, {"arith.divf"}},
    {"sqrt", 1, 1, map, plain, {"math.sqrt"}},
    {"tanh", 1, 1, map, plain, {"math.tanh"}},
    {"convert", 1, 1, map_any_types, convert},
    {"quantizelinear", 2, 3, map_any_types, quantize},
    {"dequantizelinear", 2, 3, map_any_types, dequantize},
    {0},
};
