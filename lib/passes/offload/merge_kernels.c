/* wavefuse-merge-kernels: outlining gives each launch a gpu.module of its own, even in equal
 * layers. Outlining also names each kernel after its function, in letters that PTX may not allow.
 */
#include "passes/offload/passes.h"

#include "passes/passes.h"

#include <mlir-c/BuiltinAttributes.h>

typedef struct {
  Context *cx;
  MlirOperation op;
  LongText text;
  int32_t twin; /* the first with that text */
} Outlined;

static void add_to_text(MlirStringRef more, void *outlined) {
  Outlined *to = outlined;
  add_text(to->cx, &to->text, (Bytes){more.data, more.length});
}

static MlirOperation kernel_of(MlirOperation gpu_module) {
  return mlirBlockGetFirstOperation(body_of(gpu_module));
}

static void rename_plainly(MlirOperation kernel) {
  const Line name = plain_symbol(attribute_string(get_attribute(kernel, "sym_name")));
  set_attribute(kernel, "sym_name",
                mlirStringAttrGet(mlirOperationGetContext(kernel),
                                  mlirStringRefCreateFromCString(name.text)));
}

/* It holds one kernel, and so no state, and has only a name. */
static bool is_outlined(MlirOperation op) {
  if (!is_op(op, "gpu.module") || mlirOperationGetNumAttributes(op) > 1)
    return false;
  const MlirOperation kernel = kernel_of(op);
  return is_op(kernel, "gpu.func") && !mlirOperationGetNextInBlock(kernel).ptr;
}

static MlirAttribute name_of(const Outlined *outlined) {
  return get_attribute(outlined->op, "sym_name");
}

static MlirWalkResult redirect_launch(MlirOperation op, void *list) {
  const LongText *modules = list;
  const Outlined *all = (const Outlined *)modules->bytes.data;
  if (!is_op(op, "gpu.launch_func"))
    return MlirWalkResultAdvance;
  const MlirAttribute callee = get_attribute(op, "kernel");
  const MlirContext context = mlirOperationGetContext(op);
  const MlirAttribute module =
      mlirStringAttrGet(context, mlirSymbolRefAttrGetRootReference(callee));
  for (int32_t i = 0; i < ITEM_COUNT(*modules, Outlined); i++) {
    if (!mlirAttributeEqual(name_of(&all[i]), module))
      continue;
    const Outlined *twin = &all[all[i].twin];
    const MlirAttribute kernel = mlirFlatSymbolRefAttrGet(
        context, mlirStringAttrGetValue(get_attribute(kernel_of(twin->op), "sym_name")));
    set_attribute(op, "kernel",
                  mlirSymbolRefAttrGet(context, mlirStringAttrGetValue(name_of(twin)), 1, &kernel));
  }
  return MlirWalkResultAdvance;
}

static WfStatus merge_kernels(Context *cx, MlirOperation module, const char *const *values) {
  (void)values;
  LongText modules = {0};
  const MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsUseLocalScope(flags);
  mlirOpPrintingFlagsAssumeVerified(flags);
  for (MlirOperation op = mlirBlockGetFirstOperation(body_of(module));
       op.ptr && cx->status == WF_OK; op = mlirOperationGetNextInBlock(op)) {
    if (!is_outlined(op))
      continue;
    rename_plainly(kernel_of(op));
    Outlined next = {cx, op};
    mlirOperationPrintWithFlags(kernel_of(op), flags, add_to_text, &next);
    const Outlined *all = (const Outlined *)modules.bytes.data;
    while (all && cx->status == WF_OK && next.twin < ITEM_COUNT(modules, Outlined) &&
           !same_text(all[next.twin].text.bytes.data, next.text.bytes.data))
      next.twin++;
    ADD_ITEM(cx, &modules, next);
  }
  mlirOpPrintingFlagsDestroy(flags);
  TRY(cx->status);
  for (MlirOperation op = mlirBlockGetFirstOperation(body_of(module)); op.ptr;
       op = mlirOperationGetNextInBlock(op))
    if (!is_op(op, "builtin.module"))
      mlirOperationWalk(op, redirect_launch, &modules, MlirWalkPreOrder);
  const Outlined *all = (const Outlined *)modules.bytes.data;
  for (int32_t i = 0; i < ITEM_COUNT(modules, Outlined); i++)
    if (all[i].twin != i)
      mlirOperationDestroy(all[i].op);
  return WF_OK;
}

static bool run(MlirOperation module, const char *const *values) {
  return run_in_context(module, values, merge_kernels);
}

const PassInfo merge_kernels_pass = {"wavefuse-merge-kernels",
                                     "Keep one of each set of equal outlined kernels",
                                     (const PassOption[]){{0}}, add_output_dialects, run};
