#include "ir/control.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/Dialect/LLVM.h>
#include <string.h>

static const Variables no_variables;

void carry(Variables *variables, Value *places, int32_t count) {
  for (int32_t i = 0; i < count; i++)
    variables->places[variables->count++] = &places[i];
}

MlirBlock make_block(const Builder *b, const Type *types, int32_t count) {
  const MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  for (int32_t i = 0; i < count; i++)
    mlirBlockAddArgument(block, types[i], b->location);
  return block;
}

static MlirBlock block_taking(const Builder *b, const Variables *variables) {
  const MlirBlock block = make_block(b, NULL, 0);
  for (int32_t i = 0; i < variables->count; i++)
    mlirBlockAddArgument(block, type_of(*variables->places[i]), b->location);
  return block;
}

static void enter_block(Builder *b, MlirBlock block, const Variables *variables) {
  mlirRegionAppendOwnedBlock(mlirBlockGetParentRegion(b->block), block);
  b->block = block;
  for (int32_t i = 0; i < mlirBlockGetNumArguments(block); i++)
    *variables->places[i] = mlirBlockGetArgument(block, i);
}

static int32_t pass_variables(MlirBlock to, const Variables *variables, Value *operands) {
  const int32_t count = (int32_t)mlirBlockGetNumArguments(to);
  for (int32_t i = 0; i < count; i++)
    operands[i] = *variables->places[i];
  return count;
}

/* To the scope's body if the condition holds, else past it. */
static void branch(Builder *b, const Scope *scope, Value condition, Frequency frequency) {
  Value operands[1 + 2 * MAX_VARIABLES] = {condition};
  int32_t sizes[3] = {1};
  sizes[1] = pass_variables(scope->body, scope->variables, operands + 1);
  sizes[2] = pass_variables(scope->after, scope->variables, operands + 1 + sizes[1]);
  const MlirNamedAttribute segments =
      named(b, "operandSegmentSizes", mlirDenseI32ArrayGet(b->context, 3, sizes));
  const char *weights = frequency == RARELY ? "{branch_weights = array<i32: 1, 2000>}" : NULL;
  emit_operation(b, &(Operation){"llvm.cond_br",
                                 {1 + sizes[1] + sizes[2], operands},
                                 .fixed_attributes = weights,
                                 .attribute_count = 1,
                                 .attributes = &segments,
                                 .successors = {scope->body, scope->after}});
}

Scope begin_if(Builder *b, Value condition, Frequency frequency, const Variables *variables) {
  if (!is_present(condition))
    return (Scope){0};
  Scope scope = {variables ? variables : &no_variables, make_block(b, NULL, 0)};
  scope.after = block_taking(b, scope.variables);
  branch(b, &scope, condition, frequency);
  enter_block(b, scope.body, scope.variables);
  return scope;
}

void end_if(Builder *b, const Scope *scope) {
  if (!scope->variables)
    return;
  Value operands[MAX_VARIABLES];
  const int32_t count = pass_variables(scope->after, scope->variables, operands);
  emit_operation(b, &(Operation){"llvm.br", {count, operands}, .successors = {scope->after}});
  enter_block(b, scope->after, scope->variables);
}

void return_from_if(Builder *b, const Scope *scope) {
  emit(b, "llvm.return", NO_TYPE, NO_VALUES);
  enter_block(b, scope->after, scope->variables);
}

void return_if(Builder *b, Value condition) {
  const Scope scope = begin_if(b, condition, RARELY, NULL);
  return_from_if(b, &scope);
}

Scope begin_loop(Builder *b, Value enter, const Variables *variables) {
  const Scope scope = {variables, block_taking(b, variables), block_taking(b, variables)};
  branch(b, &scope, enter, OFTEN);
  enter_block(b, scope.body, variables);
  return scope;
}

void end_loop(Builder *b, const Scope *scope, Value again) {
  branch(b, scope, again, OFTEN);
  enter_block(b, scope->after, scope->variables);
}

MlirOperation begin_function(Builder *b, const char *name) {
  const MlirNamedAttribute symbol = named(b, "sym_name", string_attribute(b, name));
  const MlirBlock entry = make_block(b, NULL, 0);
  const MlirOperation function = emit_operation(
      b, &(Operation){"llvm.func", .attribute_count = 1, .attributes = &symbol, .body = entry});
  b->block = b->entry = entry;
  memset(b->constants, 0, sizeof b->constants);
  return function;
}

Value add_parameter(Builder *b, Type type) {
  return mlirBlockAddArgument(b->entry, type, b->location);
}

void end_function(Builder *b, MlirOperation function, Value result, MlirAttribute attributes) {
  emit(b, "llvm.return", NO_TYPE, (Values){is_present(result), &result});
  Type parameters[MAX_VARIABLES];
  const intptr_t count = mlirBlockGetNumArguments(b->entry);
  for (intptr_t i = 0; i < count; i++)
    parameters[i] = type_of(mlirBlockGetArgument(b->entry, i));
  const Type returned = is_present(result) ? type_of(result) : mlirLLVMVoidTypeGet(b->context);
  const Type type = mlirLLVMFunctionTypeGet(returned, count, parameters, false);
  mlirOperationSetAttributeByName(function, mlirStringRefCreateFromCString("function_type"),
                                  mlirTypeAttrGet(type));
  for (intptr_t i = 0; i < mlirDictionaryAttrGetNumElements(attributes); i++) {
    const MlirNamedAttribute entry = mlirDictionaryAttrGetElement(attributes, i);
    mlirOperationSetAttributeByName(function, mlirIdentifierStr(entry.name), entry.attribute);
  }
  b->block = mlirOperationGetBlock(function);
}

Value emit_call(Builder *b, const char *name, Type result, Values arguments) {
  const MlirNamedAttribute attributes[] = {
      named(b, "callee", symbol_attribute(b, name)),
      named(b, "operandSegmentSizes", parse_attribute(b, "array<i32: %d, 0>", arguments.count))};
  const MlirOperation call = emit_operation(
      b, &(Operation){"llvm.call", arguments, result.ptr != NULL, &result,
                      "{op_bundle_sizes = array<i32>}", COUNT_OF(attributes), attributes});
  return result.ptr ? mlirOperationGetResult(call, 0) : (Value){0};
}

void fill_block(Builder *b, MlirBlock block, const char *terminator) {
  b->block = block;
  b->before = (MlirOperation){0};
  b->before = emit_operation(b, &(Operation){terminator});
}

void enter_scf_if(Builder *b, Value condition) {
  const MlirBlock body = make_block(b, NULL, 0);
  emit_operation(b,
                 &(Operation){"scf.if", VALUES(condition), .body = body, .has_empty_region = true});
  fill_block(b, body, "scf.yield");
}
