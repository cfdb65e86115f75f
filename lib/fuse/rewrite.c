#include "fuse/rewrite.h"

#include "dialect/memrefs.h"
#include "dialect/ops.h"
#include "dialect/regions.h"
#include "fuse/dynamic.h"
#include "fuse/reshape.h"
#include "ir/arith.h"
#include "ir/control.h"
#include "problem/dynamic.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

enum { MAX_MAPPED_READS = 8 };

/* A linalg.generic with a loop for each sub-axis of the order. */
typedef struct {
  const Rewriter *r;
  Builder *b;
  Graph *g;
  AxisOrder order;
  int32_t count;
  Expr *reads[MAX_MAPPED_READS];
} Generic;

static int32_t loop_of(AxisOrder order, int32_t sub_axis) {
  int32_t loop = 0;
  while (loop < order.count && order.items[loop] != sub_axis)
    loop++;
  return loop;
}

static MlirAttribute indexing_map(const Generic *generic, AxisOrder subscripts) {
  Line text = {"affine_map<("};
  for (int32_t i = 0; i < generic->order.count; i++)
    APPEND(text.text, "%sd%d", i ? ", " : "", i);
  APPEND(text.text, ") -> (");
  for (int32_t i = 0; i < subscripts.count; i++)
    APPEND(text.text, "%sd%d", i ? ", " : "", loop_of(generic->order, subscripts.items[i]));
  return parse_attribute(generic->b, "%s)>", text.text);
}

/* Tensors that are read whole become operands. The rest are flattened, for tensor.extract. */
static void prepare_reads(Generic *generic, Expr *e) {
  if (e->visit == generic->g->visit)
    return;
  e->visit = generic->g->visit;
  e->emitted = (Value){0};
  for (int32_t i = 0; i < MAX_ARITY && e->operands[i]; i++)
    prepare_reads(generic, e->operands[i]);
  Shape shape;
  if ((e->kind != EXPR_READ && e->kind != EXPR_GATHER) || !read_open_shape(e->value, &shape))
    return;
  if (generic->count < MAX_MAPPED_READS && stored_order(generic->g, e, &(AxisOrder){0}))
    generic->reads[generic->count++] = e;
  else if (mlirTypeIsATensor(type_of(e->value)))
    e->emitted = reshape(generic->b, e->value, shaped(e->type, 1, (int64_t[]){shape_size(&shape)}));
  else
    e->emitted = e->value;
}

static int32_t width_of(Type type) {
  return mlirTypeIsAFloat(type) ? (int32_t)mlirFloatTypeGetWidth(type) : integer_bits(type);
}

static Value cast(Builder *b, Value x, Type to) {
  const Type from = type_of(x);
  if (mlirTypeEqual(from, to))
    return x;
  const char *name = mlirTypeIsAIndex(from) || mlirTypeIsAIndex(to) ? "arith.index_cast"
                     : mlirTypeIsAFloat(from)
                         ? (width_of(to) > width_of(from) ? "arith.extf" : "arith.truncf")
                     : mlirTypeIsAFloat(to)          ? "arith.sitofp"
                     : width_of(to) > width_of(from) ? "arith.extsi"
                                                     : "arith.trunci";
  return emit(b, name, to, VALUES(x));
}

static Value emit_index(const Generic *generic, const Index *index) {
  Builder *b = generic->b;
  const Type type = parse_type(b, "index");
  Value sum = emit_number(b, type, (double)index->constant);
  for (int32_t loop = 0; loop < generic->order.count; loop++) {
    const int64_t factor = index->factors[generic->order.items[loop]];
    if (!factor)
      continue;
    Value term =
        emit_named(b, "linalg.index", type, NO_VALUES, "dim", mlirIntegerAttrGet(b->i64, loop));
    if (factor != 1)
      term = emit(b, "arith.muli", type, VALUES(term, emit_number(b, type, (double)factor)));
    sum = emit(b, "arith.addi", type, VALUES(sum, term));
  }
  return sum;
}

static Value emit_integer_function(Builder *b, Function function, const Value *operands) {
  static const char *const names[FUNCTION_COUNT] = {
      [FN_ADD] = "arith.addi",     [FN_SUB] = "arith.subi",     [FN_MUL] = "arith.muli",
      [FN_DIV] = "arith.divsi",    [FN_MAX] = "arith.maxsi",    [FN_MIN] = "arith.minsi",
      [FN_MAXNUM] = "arith.maxsi", [FN_MINNUM] = "arith.minsi", [FN_ABS] = "math.absi"};
  static const IntegerPredicate predicates[FUNCTION_COUNT] = {
      [FN_ONE] = CMPI_NE,  [FN_UNE] = CMPI_NE,  [FN_OLT] = CMPI_SLT,
      [FN_OLE] = CMPI_SLE, [FN_OGT] = CMPI_SGT, [FN_OGE] = CMPI_SGE};
  const Values all = {functions[function].arity, operands};
  if (is_comparison(function))
    return emit_cmpi(b, predicates[function], operands[0], operands[1]);
  if (function == FN_NEG)
    return emit(b, "arith.subi", b->i64, VALUES(emit_number(b, b->i64, 0), operands[0]));
  return emit(b, names[function], b->i64, all);
}

static Value emit_foreign(Builder *b, MlirOperation original, const Value *operands) {
  const MlirOperation op = mlirOperationClone(original);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    mlirOperationSetOperand(op, i, cast(b, operands[i], type_of(operand(op, i))));
  mlirBlockInsertOwnedOperationBefore(b->block, b->before, op);
  return last_result(op);
}

/* In the type of its kind of scalar. */
static Value emit_expr(const Generic *generic, Expr *e) {
  Builder *b = generic->b;
  const Type type = e->scalar == SCALAR_FLOAT     ? b->f32
                    : e->scalar == SCALAR_INTEGER ? b->i64
                                                  : b->i1;
  Value operands[MAX_ARITY] = {0};
  Value x = e->emitted;
  const bool extracts = is_present(x) && mlirTypeIsATensor(type_of(x));
  for (int32_t i = 0; i < MAX_ARITY && e->operands[i] && (extracts || !is_present(x)); i++)
    operands[i] = emit_expr(generic, e->operands[i]);
  if (extracts)
    x = emit(b, "tensor.extract", e->type,
             VALUES(x, e->operands[0] ? cast(b, operands[0], index_type(b))
                                      : emit_index(generic, &e->index)));
  else if (!is_present(x))
    x = e->kind == EXPR_FOREIGN   ? emit_foreign(b, defining_op(e->value), operands)
        : e->kind == EXPR_NUMBER  ? emit_number(b, type, e->number)
        : e->kind == EXPR_INDEX   ? emit_index(generic, &e->index)
        : e->kind == EXPR_CONVERT ? cast(b, operands[0], e->type)
        : mlirTypeEqual(type_of(operands[0]), b->i64)
            ? emit_integer_function(b, e->function, operands)
            : emit_function(b, e->function, operands);
  return e->emitted = cast(b, x, type);
}

static Value emit_generic(Generic *generic, Expr *e, Type element) {
  Builder *b = generic->b;
  const IterationSpace *space = &generic->g->space;
  generic->g->visit++;
  prepare_reads(generic, e);
  const int32_t count = generic->count;
  Value operands[MAX_MAPPED_READS + 1];
  Type types[MAX_MAPPED_READS + 1];
  MlirAttribute maps[MAX_MAPPED_READS + 1], iterators[MAX_SUB_AXES];
  for (int32_t i = 0; i < count; i++) {
    AxisOrder stored;
    stored_order(generic->g, generic->reads[i], &stored);
    types[i] = generic->reads[i]->type;
    const TensorLayout from = layout_of(generic->reads[i]->value, stored),
                       to = fine_layout(space, stored, types[i]);
    operands[i] = relayout(generic->r, generic->reads[i]->value, &from, &to);
    maps[i] = indexing_map(generic, stored);
  }
  const TensorLayout layout = fine_layout(space, generic->order, types[count] = element);
  const Type result = layout.type;
  Value sizes[MAX_SUB_AXES];
  operands[count] = emit(b, "tensor.empty", result,
                         (Values){dynamic_sizes_of(generic->r, &layout, sizes), sizes});
  maps[count] = indexing_map(generic, generic->order);
  for (int32_t i = 0; i < generic->order.count; i++)
    iterators[i] = parse_attribute(b, "#linalg.iterator_type<parallel>");
  const MlirNamedAttribute attributes[] = {
      named(b, "indexing_maps", mlirArrayAttrGet(b->context, count + 1, maps)),
      named(b, "iterator_types", mlirArrayAttrGet(b->context, generic->order.count, iterators)),
      named(b, "operandSegmentSizes", mlirDenseI32ArrayGet(b->context, 2, (int32_t[]){count, 1}))};
  const MlirBlock outside = b->block, body = make_block(b, types, count + 1);
  const MlirOperation before = b->before;
  const MlirOperation op = emit_operation(b, &(Operation){"linalg.generic",
                                                          {count + 1, operands},
                                                          1,
                                                          &result,
                                                          .attribute_count = COUNT_OF(attributes),
                                                          .attributes = attributes,
                                                          .body = body});
  b->block = body;
  b->before = (MlirOperation){0};
  for (int32_t i = 0; i < count; i++)
    generic->reads[i]->emitted = mlirBlockGetArgument(body, i);
  const bool copies = e->kind == EXPR_READ && count && mlirTypeEqual(e->type, element);
  emit(b, "linalg.yield", NO_TYPE,
       VALUES(copies ? e->emitted : cast(b, emit_expr(generic, e), element)));
  b->block = outside;
  b->before = before;
  return mlirOperationGetResult(op, 0);
}

/* Counts its reads of dynamic tensors. One that would need their strides counts as too many. */
static int32_t count_dynamic_reads(Graph *g, Expr *e) {
  if (e->visit == g->visit)
    return 0;
  e->visit = g->visit;
  const bool is_stored = stored_order(g, e, &(AxisOrder){0});
  int32_t count = e->kind != EXPR_READ                ? 0
                  : is_stored                         ? 1
                  : read_shape(e->value, &(Shape){0}) ? 0
                                                      : MAX_MAPPED_READS + 1;
  for (int32_t i = 0; i < MAX_ARITY && e->operands[i]; i++)
    count += count_dynamic_reads(g, e->operands[i]);
  return count;
}

WfStatus check_operands(ProductPair *p) {
  for (int32_t i = 0; i <= p->count; i++) {
    Expr *e = i < p->count ? p->operands[i].element : p->addend;
    p->g->visit++;
    if (e && count_dynamic_reads(p->g, e) >= MAX_MAPPED_READS &&
        (p->g->space.dynamic || i == p->count))
      return REFUSE(p->g, "an operand takes part of a dynamic tensor, or too many tensors");
  }
  return WF_OK;
}

/* A tensor that holds the expression. */
static Value make_tensor(const Rewriter *r, Expr *e, const TensorLayout *to) {
  const Type element = mlirShapedTypeGetElementType(to->type);
  AxisOrder stored;
  if (stored_order(r->g, e, &stored) && same_order(stored, to->order) &&
      mlirTypeEqual(e->type, element)) {
    const TensorLayout from = layout_of(e->value, stored);
    return relayout(r, e->value, &from, to);
  }
  const TensorLayout fine = fine_layout(&r->g->space, to->order, element);
  return relayout(r, emit_generic(&(Generic){r, r->b, r->g, to->order}, e, element), &fine, to);
}

/* Each is the size of its loop, less what the loop's other sub-axes count. */
static void emit_dynamic_sizes(Rewriter *r, const ProductPair *p) {
  const LoopNest *nest = &p->second;
  for (int32_t i = 0; i < nest->count; i++)
    for (int32_t axis = 0; axis < nest->shapes[i].rank; axis++) {
      if (!(nest->shapes[i].dynamic >> axis & 1))
        continue;
      const AxisOrder loop =
          p->loops[mlirAffineDimExprGetPosition(mlirAffineMapGetResult(nest->maps[i], axis))];
      Value *size = &r->sizes[only(loop, r->g->space.dynamic).items[0]];
      const int64_t others = order_size(&r->g->space, only(loop, ~r->g->space.dynamic));
      if (is_present(*size))
        continue;
      *size = emit_size(r->b, nest->operands[i], axis);
      if (others > 1)
        *size = emit(r->b, "arith.divui", index_type(r->b),
                     VALUES(*size, emit_number(r->b, index_type(r->b), (double)others)));
    }
}

/* The op's tensors, with sizes as a TensorLayout has them. */
static Tensors small_tensors(const ProductPair *p) {
  Problem small = p->problem;
  for (Dynamic which = 0; which < DYNAMIC_STRIDES; which++) {
    const AxisOrder order = p->open_sizes[which];
    for (int32_t i = 0; i < order.count; i++)
      *size_field(&small, which) = (i ? *size_field(&small, which) : 1) *
                                   (int32_t)sub_axis_size(&p->g->space, order.items[i]);
  }
  return problem_tensors(&small);
}

static TensorLayout op_layout(Builder *b, const Tensor *tensor, AxisOrder order) {
  TensorLayout layout = {tensor_type(b, tensor), order};
  memcpy(layout.sizes, tensor->shape, tensor->rank * sizeof *tensor->shape);
  return layout;
}

/* What stands for a value of the graph: a result of the op, plus the addend if there is one. */
static Value graph_value(const Rewriter *r, Value result, const TensorLayout *own, Expr *addend,
                         const TensorLayout *wanted) {
  const Type element = element_of(result);
  if (!addend && same_order(own->order, wanted->order) &&
      mlirTypeEqual(element, mlirShapedTypeGetElementType(wanted->type)))
    return relayout(r, result, own, wanted);
  Expr read = {EXPR_READ, scalar_kind(element), .type = element, .value = result,
               .index = count_through(&r->g->space, own->order)};
  if (r->g->space.dynamic) {
    const TensorLayout fine = fine_layout(&r->g->space, own->order, element);
    read.value = relayout(r, result, own, &fine);
  }
  return make_tensor(
      r, addend ? &(Expr){EXPR_APPLY, SCALAR_INTEGER, FN_ADD, .operands = {&read, addend}} : &read,
      wanted);
}

void replace_pair(Builder *b, ProductPair *p) {
  const MlirOperation last = defining_op(p->end);
  start_builder(b, mlirOperationGetLocation(p->g->first), mlirOperationGetBlock(last));
  b->before = last;
  Rewriter r = {b, p->g};
  emit_dynamic_sizes(&r, p);
  const Tensors tensors = small_tensors(p);
  Value operands[MAX_TENSORS];
  for (int32_t i = 0; i < p->count; i++) {
    const Binding *binding = &p->operands[i];
    const int32_t at = find_tensor(&tensors, binding->name);
    const TensorLayout layout = op_layout(b, &tensors.items[at], binding->order);
    operands[at] = make_tensor(&r, binding->element, &layout);
  }
  const MlirOperation op = emit_op(b, &p->problem, operands);
  const struct {
    Value value;
    AxisOrder order, op_order;
  } results[] = {{p->end, p->end_order, p->out}, {p->lse, p->lse_order, p->op_lse_order}};
  for (int32_t i = 0; i < mlirOperationGetNumResults(op); i++) {
    const TensorLayout own = op_layout(b, &tensors.items[p->count + i], results[i].op_order);
    const TensorLayout wanted = layout_of(results[i].value, results[i].order);
    mlirValueReplaceAllUsesOfWith(
        results[i].value, graph_value(&r, mlirOperationGetResult(op, i), &own, p->addend, &wanted));
  }
}
