#include "passes/codegen.h"
#include "passes/offload/device_math.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/Dialect/GPU.h>

enum { OBJECT_FORMAT_ASSEMBLY = 2, OBJECT_FORMAT_BINARY = 3 };

static MlirOperation replace_with_binary(Builder *b, const ModuleCode *module,
                                         const CompileOptions *options) {
  const MlirOperation gpu_module = module->gpu_module;
  const Arch arch = module->arch;
  const Bytes code = module->code;
  const CodeFormat format = object_format(arch.chip);
  start_builder_before(b, gpu_module);
  const MlirAttribute target = parse_attribute(
      b, "#%s.target<O = %d, chip = \"%s\", features = \"%s\"%s>",
      format == CODE_PTX ? "nvvm" : "rocdl", options->opt_level, llvm_chip(arch.chip),
      llvm_features(&arch).text,
      format == CODE_PTX ? "" : format_line(", abi = \"%d\"", code_object_version(arch.chip)).text);
  const MlirAttribute object = mlirGPUObjectAttrGet(
      b->context, target, format == CODE_PTX ? OBJECT_FORMAT_ASSEMBLY : OBJECT_FORMAT_BINARY,
      mlirStringRefCreate(code.data, code.size), mlirAttributeGetNull());
  Attributes attributes = {b->context};
  add_attribute(&attributes, "objects", mlirArrayAttrGet(b->context, 1, &object));
  const char *const kept[] = {"sym_name", OPERATION_ATTRIBUTE, PROBLEM_ATTRIBUTE, PLAN_ATTRIBUTE,
                              HARNESS_ATTRIBUTE};
  for (int32_t i = 0; i < COUNT_OF(kept); i++)
    if (!mlirAttributeIsNull(get_attribute(gpu_module, kept[i])))
      add_attribute(&attributes, kept[i], get_attribute(gpu_module, kept[i]));
  const MlirOperation binary = emit_operation(
      b, &(Operation){"gpu.binary", .fixed_attributes = "{offloadingHandler = #gpu.select_object}",
                      .attribute_count = attributes.count, .attributes = attributes.items});
  mlirOperationDestroy(gpu_module);
  return binary;
}

/* Those beside this unit, which are taken to be for its chip. */
static WfStatus add_other_modules(Context *cx, Builder *b, ModuleCode unit, LongText *modules,
                                  MlirLocation *place) {
  for (MlirOperation op = mlirBlockGetFirstOperation(mlirOperationGetBlock(unit.gpu_module));
       op.ptr; op = mlirOperationGetNextInBlock(op)) {
    if (!is_op(op, "gpu.module") || unit_stage(op) != STAGE_FOREIGN)
      continue;
    *place = mlirOperationGetLocation(op);
    TRY(define_device_math(cx, b, op, unit.arch.chip));
    const ModuleCode other = {op, unit.arch};
    TRY(ADD_ITEM(cx, modules, other));
  }
  return WF_OK;
}

WfStatus serialize_kernels(Context *cx, Units *units, const CompileOptions *options,
                           MlirLocation *place) {
  LongText list = {0};
  Builder *b = allocate(cx, 1, sizeof *b);
  if (!b)
    return WF_SYSTEM;
  for (int32_t i = 0; i < units->count; i++) {
    ModuleCode own = {units->items[i]};
    if (unit_stage(own.gpu_module) != STAGE_KERNELS)
      continue;
    *place = mlirOperationGetLocation(own.gpu_module);
    TRY(resolve_format(cx, own.gpu_module, &own.arch, &(CodeFormat){CODE_OBJECT}));
    TRY(ADD_ITEM(cx, &list, own));
  }
  const int32_t own_count = ITEM_COUNT(list, ModuleCode);
  MlirBlock searched = {0};
  for (int32_t i = 0; i < own_count && options->all_modules; i++) {
    const ModuleCode own = ((const ModuleCode *)list.bytes.data)[i];
    if (!mlirBlockEqual(searched, mlirOperationGetBlock(own.gpu_module)))
      TRY(add_other_modules(cx, b, own, &list, place));
    searched = mlirOperationGetBlock(own.gpu_module);
  }
  ModuleCode *modules = (ModuleCode *)list.bytes.data;
  TRY(generate_objects(cx, ITEM_COUNT(list, ModuleCode), modules, options, place));
  MlirOperation *unit = units->items;
  for (int32_t i = 0; i < ITEM_COUNT(list, ModuleCode); i++) {
    while (i < own_count && unit->ptr != modules[i].gpu_module.ptr)
      unit++;
    const MlirOperation binary = replace_with_binary(b, &modules[i], options);
    if (i < own_count)
      *unit++ = binary;
  }
  return WF_OK;
}

WfStatus binary_code_object(Context *cx, MlirOperation gpu_binary, Bytes *code) {
  const MlirAttribute object = mlirArrayAttrGetElement(get_attribute(gpu_binary, "objects"), 0);
  if (mlirGPUObjectAttrGetFormat(object) < OBJECT_FORMAT_ASSEMBLY)
    return fail(cx, WF_INVALID, "the gpu.binary holds no code object");
  const MlirStringRef bytes = mlirGPUObjectAttrGetObject(object);
  *code = (Bytes){bytes.data, bytes.length};
  return WF_OK;
}
