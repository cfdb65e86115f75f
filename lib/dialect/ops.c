#include "dialect/ops.h"

#include "dialect/memrefs.h"
#include "dialect/operands.h"
#include "dialect/regions.h"
#include "ir/control.h"
#include "problem/dynamic.h"

#include <ctype.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>
#include <mlir-c/Diagnostics.h>

enum { MAX_NAME_LENGTH = 200 };

/* OP_COUNT if there is none. */
static OpKind find_op(const char *name) {
  OpKind kind = 0;
  while (kind < OP_COUNT && !(name && same_text(ops[kind]->name, name)))
    kind++;
  return kind;
}

OpKind find_op_kind(const char *name) { return find_op(after_prefix(name, "wavefuse.")); }

static OpKind kind_of(MlirOperation op) { return find_op_kind(op_name(op)); }

Stage unit_stage(MlirOperation op) {
  if (kind_of(op) != OP_COUNT)
    return STAGE_OP;
  if (mlirAttributeIsNull(get_attribute(op, PLAN_ATTRIBUTE)))
    return STAGE_FOREIGN;
  return same_text(op_name(op), "gpu.module")   ? STAGE_KERNELS
         : same_text(op_name(op), "gpu.binary") ? STAGE_BINARY
                                                : STAGE_FOREIGN;
}

static MlirWalkResult collect_unit(MlirOperation op, void *list) {
  Units *units = list;
  if (unit_stage(op) == STAGE_FOREIGN)
    return MlirWalkResultAdvance;
  if (units->items)
    units->items[units->count] = op;
  units->count++;
  return MlirWalkResultSkip;
}

WfStatus find_units(Context *cx, MlirOperation module, Units *units) {
  Units counted = {0};
  mlirOperationWalk(module, collect_unit, &counted, MlirWalkPreOrder);
  *units = (Units){0, allocate(cx, counted.count, sizeof *units->items)};
  if (!units->items)
    return WF_SYSTEM;
  mlirOperationWalk(module, collect_unit, units, MlirWalkPreOrder);
  return WF_OK;
}

static Line type_text(Type type) {
  Line text = {""};
  mlirTypePrint(type, append_to_line, &text);
  return text;
}

static WfStatus check_tensor_type(Context *cx, Type type) {
  if (mlirTypeIsAMemRef(type))
    return fail(cx, WF_INVALID, "an op on memrefs writes to its outs(...), and has no result");
  if (!mlirTypeIsARankedTensor(type) || mlirShapedTypeGetRank(type) > MAX_RANK ||
      !mlirAttributeIsNull(mlirRankedTensorTypeGetEncoding(type)))
    return fail(cx, WF_INVALID, "%s is not a plain tensor of known rank", type_text(type).text);
  return WF_OK;
}

static WfStatus check_buffer_type(Context *cx, Type type, bool on_host, Problem *problem) {
  int64_t strides[MAX_RANK], offset;
  if (!mlirTypeIsAMemRef(type) || mlirShapedTypeGetRank(type) > MAX_RANK ||
      (!has_identity_layout(type) &&
       mlirLogicalResultIsFailure(mlirMemRefTypeGetStridesAndOffset(type, strides, &offset))))
    return fail(cx, WF_INVALID, "%s is not a strided memref of known rank", type_text(type).text);
  if (is_dense(type))
    return WF_OK;
  problem->dynamic |= 1U << DYNAMIC_STRIDES;
  return on_host ? fail(cx, WF_INVALID, "%s has gaps, and a buffer on the host must be dense",
                        type_text(type).text)
                 : WF_OK;
}

static WfStatus read_tensor(Context *cx, Type type, Role role, Tensors *tensors) {
  Tensor *tensor = &tensors->items[tensors->count++];
  *tensor = (Tensor){.dtype = dtype_of(mlirShapedTypeGetElementType(type)),
                     .role = role,
                     .rank = (int32_t)mlirShapedTypeGetRank(type)};
  if (tensor->dtype == DTYPE_NONE)
    return fail(cx, WF_INVALID, "%s has an unknown element type", type_text(type).text);
  for (int32_t i = 0; i < tensor->rank; i++) {
    tensor->shape[i] = mlirShapedTypeGetDimSize(type, i);
    if (mlirShapedTypeIsDynamicDim(type, i)) {
      tensor->sizes[i] = UNRECORDED_SIZE;
      tensor->shape[i] = 1;
    }
    if (tensor->shape[i] < 1 || tensor->shape[i] > INT32_MAX)
      return fail(cx, WF_INVALID, "the sizes of %s must be from 1 to %d", type_text(type).text,
                  INT32_MAX);
  }
  return WF_OK;
}

static WfStatus compare_tensors(Context *cx, const Tensors *given, const Tensors *wanted) {
  const int32_t inputs = count_inputs(given), wanted_inputs = count_inputs(wanted);
  if (inputs != wanted_inputs || given->count != wanted->count)
    return fail(cx, WF_INVALID, "it has %d operands and %d results; want %d and %d", inputs,
                given->count - inputs, wanted_inputs, wanted->count - wanted_inputs);
  for (int32_t i = 0; i < wanted->count; i++) {
    const Tensor *x = &given->items[i], *y = &wanted->items[i];
    for (int32_t axis = 0; x->rank == y->rank && axis < x->rank; axis++)
      if (axis_varies(x, axis) && !axis_varies(y, axis))
        return fail(cx, WF_INVALID,
                    "axis %d of %s cannot be ?: only g, m, the lengths and num_pages can, and then "
                    "in every tensor",
                    axis, y->name);
    if (x->dtype != y->dtype || !same_text(type_shape_text(x).text, type_shape_text(y).text))
      return fail(cx, WF_INVALID, "%s is %s %s, but the rest of the op makes it %s %s", y->name,
                  dtype_name(x->dtype), type_shape_text(x).text, dtype_name(y->dtype),
                  type_shape_text(y).text);
  }
  return WF_OK;
}

static WfStatus read_op_attributes(Context *cx, MlirOperation op, Problem *problem) {
  const Field *const tables[] = {target_fields, ops[problem->op]->fields, NULL};
  for (intptr_t i = 0; i < mlirOperationGetNumAttributes(op); i++) {
    const MlirNamedAttribute entry = mlirOperationGetAttribute(op, i);
    const char *name = mlirIdentifierStr(entry.name).data;
    if (op_signature(op).on_buffers &&
        (same_text(name, OUTS_ATTRIBUTE) || same_text(name, ON_HOST_ATTRIBUTE)))
      continue;
    TRY(read_fields(cx, mlirDictionaryAttrGet(mlirOperationGetContext(op), 1, &entry), tables,
                    ON_OP, problem));
  }
  return WF_OK;
}

static WfStatus check_signature(Context *cx, MlirOperation op, OpSignature s, const Op *info) {
  if (s.inputs && !s.on_buffers)
    TRY(check_tensor_type(cx, type_of(op_tensor(op, 0))));
  if (s.inputs < info->least_inputs || s.outputs < 1 || s.inputs + s.outputs > MAX_TENSORS)
    return fail(cx, WF_INVALID, "it has %d operands and %d results; want at least %d and 1",
                s.inputs, s.outputs, info->least_inputs);
  if (s.on_buffers && mlirOperationGetNumResults(op) > s.is_async)
    return fail(cx, WF_INVALID, "with outs(...), its only result may be a token");
  for (int32_t i = s.inputs; s.on_buffers && i < s.inputs + s.outputs + s.has_workspace; i++)
    for (int32_t j = 0; j < i; j++)
      if (mlirValueEqual(op_tensor(op, i), op_tensor(op, j)))
        return fail(cx, WF_INVALID, "an output or the workspace is also another of its operands");
  if (s.tokens && !s.is_async)
    return fail(cx, WF_INVALID, "it waits for tokens, so it must give one");
  if (s.has_workspace && !is_dense(type_of(op_tensor(op, s.inputs + s.outputs))))
    return fail(cx, WF_INVALID, "a workspace must be dense");
  return WF_OK;
}

static WfStatus read_op(Context *cx, MlirOperation op, Problem *problem) {
  *problem = default_problem(kind_of(op));
  const Op *info = ops[problem->op];
  const OpSignature s = op_signature(op);
  TRY(check_signature(cx, op, s, info));
  TRY(read_op_attributes(cx, op, problem));
  Tensors given = {0};
  for (int32_t i = 0; i < s.inputs + s.outputs; i++) {
    const Type type = type_of(op_tensor(op, i));
    TRY(s.on_buffers ? check_buffer_type(cx, type, s.on_host, problem)
                     : check_tensor_type(cx, type));
    TRY(read_tensor(cx, type, i < s.inputs ? ROLE_IN : ROLE_OUT, &given));
  }
  Tensors own = given;
  TRY(read_regions(cx, op, &own, problem));
  TRY(info->read_tensors(cx, &own, problem));
  TRY(check_problem(cx, problem));
  const Tensors wanted = problem_tensors(problem);
  return compare_tensors(cx, &given, &wanted);
}

static WfStatus read_carried_problem(Context *cx, MlirOperation unit, Problem *problem) {
  const OpKind kind = find_op(attribute_string(get_attribute(unit, OPERATION_ATTRIBUTE)));
  const MlirAttribute dictionary = get_attribute(unit, PROBLEM_ATTRIBUTE);
  if (kind == OP_COUNT || mlirAttributeIsNull(dictionary))
    return fail(cx, WF_INVALID, "it, or " OPERATION_ATTRIBUTE ", is missing or unknown");
  *problem = default_problem(kind);
  TRY(read_fields(cx, dictionary, (const Field *const[]){target_fields, ops[kind]->fields, NULL}, 0,
                  problem));
  return check_stored_problem(cx, problem);
}

WfStatus read_unit_problem(Context *cx, MlirOperation unit, Problem *problem) {
  if (unit_stage(unit) == STAGE_OP)
    return read_op(cx, unit, problem) == WF_OK ? WF_OK : locate_failure(cx, "%s", op_name(unit));
  return read_carried_problem(cx, unit, problem) == WF_OK ? WF_OK
                                                          : locate_failure(cx, PROBLEM_ATTRIBUTE);
}

bool run_in_context(MlirOperation module, const char *const *option_values,
                    WfStatus (*run)(Context *cx, MlirOperation module,
                                    const char *const *option_values)) {
  Context cx = {0};
  if (run(&cx, module, option_values) != WF_OK)
    mlirEmitError(mlirOperationGetLocation(module), cx.message);
  release_context(&cx);
  return cx.status == WF_OK;
}

typedef struct {
  bool (*is_wanted)(MlirOperation op);
  MlirOperation found;
} Search;

static MlirWalkResult look_at(MlirOperation op, void *state) {
  Search *search = state;
  if (!search->is_wanted(op))
    return MlirWalkResultAdvance;
  search->found = op;
  return MlirWalkResultInterrupt;
}

MlirOperation find_within(MlirOperation root, bool (*is_wanted)(MlirOperation op)) {
  Search search = {is_wanted};
  mlirOperationWalk(root, look_at, &search, MlirWalkPreOrder);
  return search.found;
}

MlirOperation enclosing(MlirOperation op, const char *name) {
  do
    op = mlirOperationGetParentOperation(op);
  while (!mlirOperationIsNull(op) && !same_text(op_name(op), name));
  return op;
}

Line plain_symbol(const char *name) {
  Line plain = format_line("%s", name);
  for (char *letter = plain.text; *letter; letter++)
    *letter = isalnum((uint8_t)*letter) ? *letter : '_';
  return plain;
}

Line unit_name(MlirOperation unit) {
  const bool is_op = unit_stage(unit) == STAGE_OP;
  const MlirOperation owner = is_op ? enclosing(unit, "func.func") : unit;
  const char *symbol =
      mlirOperationIsNull(owner) ? NULL : attribute_string(get_attribute(owner, "sym_name"));
  Line name = plain_symbol(symbol && *symbol ? symbol : "kernel");
  char *suffix = strrchr(name.text, '_');
  if (!is_op && suffix && same_text(suffix, "_module"))
    *suffix = '\0';
  if (is_op)
    name.text[MAX_NAME_LENGTH] = '\0';
  return name;
}

void set_target_attributes(MlirOperation op, const Problem *problem) {
  Attributes attributes = {mlirOperationGetContext(op)};
  add_fields(&attributes, target_fields, 0, problem);
  for (int32_t i = 0; i < attributes.count; i++)
    set_attribute(op, mlirIdentifierStr(attributes.items[i].name).data,
                  attributes.items[i].attribute);
}

static Attributes problem_attributes(MlirContext context, const Problem *problem, uint32_t uses) {
  Attributes attributes = {context};
  add_fields(&attributes, target_fields, uses, problem);
  Problem written = *problem;
  if (uses == ON_OP)
    clear_shown_sizes(&written);
  add_fields(&attributes, ops[problem->op]->fields, uses, &written);
  return attributes;
}

MlirAttribute problem_dictionary(MlirContext context, const Problem *problem) {
  const Attributes attributes = problem_attributes(context, problem, 0);
  return as_dictionary(&attributes);
}

WfStatus find_twins(Context *cx, const Units *units, const int32_t **twins, MlirLocation *place) {
  /* Equal attributes are one object. */
  struct {
    const void *name, *problem, *harness;
  } *keys = allocate(cx, units->count, sizeof *keys);
  int32_t *first = allocate(cx, units->count, sizeof *first);
  if (!keys || !first)
    return WF_SYSTEM;
  for (int32_t i = 0; i < units->count; i++) {
    const MlirOperation op = units->items[i];
    Problem problem = {0};
    keys[i].name = op.ptr;
    *place = mlirOperationGetLocation(op);
    if (unit_stage(op) == STAGE_OP) {
      TRY(read_unit_problem(cx, op, &problem));
      keys[i].name = op_name(op);
      keys[i].problem = problem_dictionary(mlirOperationGetContext(op), &problem).ptr;
      keys[i].harness = get_attribute(op, HARNESS_ATTRIBUTE).ptr;
    }
    while (memcmp(&keys[first[i]], &keys[i], sizeof *keys) != 0)
      first[i]++;
  }
  *twins = first;
  return WF_OK;
}

Type tensor_type(Builder *b, const Tensor *tensor) {
  Tensor typed = *tensor;
  for (int32_t axis = 0; axis < tensor->rank; axis++)
    if (axis_varies(tensor, axis))
      typed.shape[axis] = mlirShapedTypeGetDynamicSize();
  return mlirRankedTensorTypeGet(typed.rank, typed.shape, element_type(b, tensor->dtype),
                                 mlirAttributeGetNull());
}

MlirOperation emit_op(Builder *b, const Problem *problem, const Value *operands) {
  const Tensors tensors = problem_tensors(problem);
  const int32_t inputs = count_inputs(&tensors);
  const Attributes attributes = problem_attributes(b->context, problem, ON_OP);
  MlirRegion regions[PLACE_COUNT];
  const int32_t region_count = make_regions(b, problem, regions);
  const Line name = format_line("wavefuse.%s", ops[problem->op]->name);
  MlirOperationState state =
      mlirOperationStateGet(mlirStringRefCreateFromCString(name.text), b->location);
  mlirOperationStateAddOperands(&state, inputs, operands);
  for (int32_t i = inputs; i < tensors.count; i++)
    mlirOperationStateAddResults(&state, 1, (Type[]){tensor_type(b, &tensors.items[i])});
  for (int32_t i = 0; i < attributes.count; i++)
    mlirOperationStateAddAttributes(&state, 1, &attributes.items[i]);
  for (int32_t i = 0; i < region_count; i++)
    mlirOperationStateAddOwnedRegions(&state, 1, &regions[i]);
  const MlirOperation op = mlirOperationCreate(&state);
  mlirBlockInsertOwnedOperationBefore(b->block, b->before, op);
  return op;
}

MlirOperation emit_op_function(Builder *b, const Problem *problem) {
  const Tensors tensors = problem_tensors(problem);
  const int32_t inputs = count_inputs(&tensors), results = tensors.count - inputs;
  Type types[MAX_TENSORS];
  for (int32_t i = 0; i < tensors.count; i++)
    types[i] = tensor_type(b, &tensors.items[i]);
  const Type signature = mlirFunctionTypeGet(b->context, inputs, types, results, types + inputs);
  const MlirNamedAttribute heading[] = {
      named(b, "sym_name", string_attribute(b, ops[problem->op]->name)),
      named(b, "function_type", mlirTypeAttrGet(signature))};
  const MlirBlock body = make_block(b, types, inputs);
  emit_operation(b, &(Operation){"func.func", .attribute_count = COUNT_OF(heading),
                                 .attributes = heading, .body = body});
  b->block = body;
  Value values[MAX_TENSORS];
  for (int32_t i = 0; i < inputs; i++)
    values[i] = mlirBlockGetArgument(body, i);
  const MlirOperation op = emit_op(b, problem, values);
  for (int32_t i = 0; i < results; i++)
    values[i] = mlirOperationGetResult(op, i);
  emit(b, "func.return", NO_TYPE, (Values){results, values});
  return op;
}
