#include "compile/upstream.h"

#include "dialect/operands.h"
#include "passes/float8.h"
#include "passes/passes.h"

#include <mlir-c/Dialect/Transform/Interpreter.h>
#include <mlir-c/Pass.h>
#include <mlir-c/RegisterEverything.h>
#include <threads.h>

WfStatus run_passes(Context *cx, Module *module, const char *passes) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, mlirRegisterAllPasses);
  register_passes();
  const MlirOperation root = mlirModuleGetOperation(module->module);
  const MlirPassManager manager = mlirPassManagerCreate(module->context);
  mlirPassManagerEnableVerifier(manager, false); /* once, at the end, costs a model far less */
  Line complaint = {""};
  if (mlirLogicalResultIsFailure(mlirOpPassManagerAddPipeline(
          mlirPassManagerGetAsOpPassManager(manager), mlirStringRefCreateFromCString(passes),
          append_to_line, &complaint)))
    record_failure(cx, WF_INTERNAL, "%s", complaint.text);
  else if (mlirLogicalResultIsFailure(mlirPassManagerRunOnOp(manager, root)) ||
           !mlirOperationVerify(root))
    record_failure(cx, WF_INVALID, "one of these passes failed: %s", passes);
  mlirPassManagerDestroy(manager);
  TRY(cx->status);
  return find_units(cx, root, &module->units);
}

static MlirOperation find_op(const Module *module, bool (*is_wanted)(MlirOperation op)) {
  return find_within(mlirModuleGetOperation(module->module), is_wanted);
}

static bool is_tosa(MlirOperation op) { return after_prefix(op_name(op), "tosa."); }
static bool is_softmax(MlirOperation op) { return same_text(op_name(op), "linalg.softmax"); }

/* Upstream has no pass for this. */
static WfStatus decompose_softmax(Context *cx, const Module *module) {
  static const char text[] =
      "module attributes {transform.with_named_sequence} {\n"
      "  transform.named_sequence @decompose(%root: !transform.any_op {transform.readonly}) {\n"
      "    %all = transform.structured.match ops{[\"linalg.softmax\"]} in %root\n"
      "        : (!transform.any_op) -> !transform.any_op\n"
      "    transform.structured.decompose_interface %all\n"
      "        : (!transform.any_op) -> !transform.any_op\n"
      "    transform.yield\n"
      "} }";
  const MlirModule script =
      mlirModuleCreateParse(module->context, mlirStringRefCreateFromCString(text));
  if (!script.ptr)
    return WF_INTERNAL;
  const MlirTransformOptions options = mlirTransformOptionsCreate();
  if (mlirLogicalResultIsFailure(
          mlirTransformApplyNamedSequence(mlirModuleGetOperation(module->module),
                                          mlirBlockGetFirstOperation(mlirModuleGetBody(script)),
                                          mlirModuleGetOperation(script), options)))
    record_failure(cx, WF_INVALID, "cannot decompose linalg.softmax");
  mlirTransformOptionsDestroy(options);
  mlirModuleDestroy(script);
  return cx->status;
}

WfStatus lower_high_level_ops(Context *cx, Module *module) {
  if (find_op(module, is_tosa).ptr)
    TRY(run_passes(cx, module,
                   "func.func(tosa-to-scf, tosa-optional-decompositions, tosa-to-linalg-named,"
                   "tosa-to-linalg, tosa-to-arith, tosa-to-tensor, canonicalize)"));
  return find_op(module, is_softmax).ptr ? decompose_softmax(cx, module) : WF_OK;
}

#define BUFFERIZE                                                                                  \
  "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "               \
  "function-boundary-type-conversion=identity-layout-map}"

/* Upstream's passes widen the arithmetic, which leaves conversions. */
static const char *float8_passes(const Module *module) {
  return find_op(module, has_float8).ptr
             ? "math-extend-to-supported-types{extra-types=f16,bf16 target-type=f32},"
               "arith-emulate-unsupported-floats{target-type=f32 "
               "source-types=f8E4M3FN,f8E5M2,f8E4M3FNUZ,f8E5M2FNUZ}, wavefuse-expand-float8,"
             : "";
}

/* What buffer-deallocation-pipeline refuses: the mark of code that manages its own memory. */
static bool frees_or_launches(MlirOperation op) {
  return (same_text(op_name(op), "memref.dealloc") || after_prefix(op_name(op), "gpu.")) &&
         enclosing(op, "func.func").ptr;
}

static bool is_foreign_module(MlirOperation op) { return is_op(op, "gpu.module"); }

/* Null unless each unit is an op on tensors for this one chip, in a module that leaves its
 * memory to us. */
static const Chip *offload_chip(const Module *module) {
  const Chip *chip = NULL;
  for (int32_t i = 0; i < module->units.count; i++) {
    const MlirOperation op = module->units.items[i];
    Context ignored = {0};
    Arch arch;
    if (unit_stage(op) != STAGE_OP || op_signature(op).on_buffers ||
        parse_arch(&ignored, attribute_string(get_attribute(op, "arch")), &arch) != WF_OK ||
        (chip && chip != arch.chip))
      return NULL;
    chip = arch.chip;
  }
  return find_op(module, frees_or_launches).ptr || find_op(module, is_foreign_module).ptr ? NULL
                                                                                          : chip;
}

WfStatus offload_functions(Context *cx, Module *module, bool remarks, bool *offloaded) {
  const Chip *chip = offload_chip(module);
  *offloaded = chip;
  if (!chip)
    return WF_OK;
  TRY(lower_high_level_ops(cx, module));
  const Line lowering = chip_vendor(chip) == NVIDIA
                            ? format_line("nvvm{")
                            : format_line("rocdl{chipset=%s ", first_chip_of(chip->name));
  /* With the math dialect allowed, that lowering makes intrinsics that the chips lack. */
  const char *passes = format_text(
      cx,
      "convert-elementwise-to-linalg, linalg-fuse-elementwise-ops, canonicalize," BUFFERIZE ","
      "wavefuse-add-workspace, canonicalize, func.func(buffer-loop-hoisting),"
      "buffer-deallocation-pipeline, convert-bufferization-to-memref,"
      "func.func(optimize-allocation-liveness), convert-linalg-to-parallel-loops,"
      "wavefuse-offload{remarks=%s}, canonicalize, gpu-launch-sink-index-computations,"
      "gpu-kernel-outlining, wavefuse-merge-kernels, func.func(gpu-async-region),"
      "gpu.module(lower-affine, convert-scf-to-cf, arith-expand{include-f8e8m0}), %s"
      "gpu.module(convert-gpu-to-%sallowed-dialects=arith,cf,index,memref,ub,vector},"
      "convert-math-to-llvm, reconcile-unrealized-casts)",
      remarks ? "true" : "false", float8_passes(module), lowering.text);
  return run_passes(cx, module, passes);
}

static bool is_beyond_runner(MlirOperation op) {
  const char *name = op_name(op);
  return !after_prefix(name, "llvm.") && !same_text(name, "builtin.module") &&
         !same_text(name, "gpu.binary") && !same_text(name, "gpu.launch_func");
}

WfStatus lower_for_runner(Context *cx, Module *module, bool is_bufferized) {
  for (int32_t i = 0; i < module->units.count; i++)
    if (unit_stage(module->units.items[i]) != STAGE_BINARY)
      return fail(cx, WF_INVALID, "the host pipeline 'runner' needs the kernel pipeline 'full'");
  if (!is_bufferized)
    TRY(run_passes(cx, module, "convert-elementwise-to-linalg," BUFFERIZE));
  if (!is_bufferized && !find_op(module, frees_or_launches).ptr)
    TRY(run_passes(cx, module, "buffer-deallocation-pipeline"));
  const char *passes =
      format_text(cx,
                  "convert-bufferization-to-memref, convert-linalg-to-loops, convert-vector-to-scf,"
                  "memref-expand, expand-strided-metadata, lower-affine, convert-scf-to-cf,"
                  "arith-expand{include-f4e2m1 include-f8e8m0}, %s"
                  "convert-math-to-llvm{approximate-log1p=false}, convert-math-to-libm,"
                  "gpu-to-llvm, reconcile-unrealized-casts",
                  float8_passes(module));
  TRY(run_passes(cx, module, passes));
  const MlirOperation left = find_op(module, is_beyond_runner);
  if (!left.ptr)
    return WF_OK;
  record_failure(cx, WF_UNSUPPORTED, "the host pipeline cannot lower %s", op_name(left));
  return locate_unit_failure(cx, left);
}
