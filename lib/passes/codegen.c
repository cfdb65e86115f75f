#include "passes/codegen.h"

#include "dialect/shim.h"
#include "isa/metadata.h"
#include "passes/link.h"
#include "passes/machine_shim.h"
#include "passes/repair.h"
#include "support/workers.h"

#include <ctype.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <mlir-c/Target/LLVMIR.h>
#include <pthread.h>
#include <stdatomic.h>
#include <threads.h>

/* One module on its way to code. It owns what LLVM allocates. */
typedef struct {
  Context cx;
  MlirOperation gpu_module;
  const CompileOptions *options;
  CodeFormat format;
  Arch arch;
  const char *perf_config; /* null if the module is not an op's */
  LLVMContextRef context;
  LLVMModuleRef module;
  LLVMTargetMachineRef machine;
  char *message;
  Bytes code;
} Llvm;

static void initialize_llvm(void) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

/* LLVM's own handler would print the error and end the process. */
static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *cx) {
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
    return;
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  record_failure(cx, WF_INTERNAL, "LLVM: %s", text);
  LLVMDisposeMessage(text);
}

/* LLVM's default, 6, adds only targets that we do not use, and ROCm before 6.2 cannot load it. */
static void set_code_object_version(const Llvm *llvm, int32_t number) {
  static const char key[] = "amdhsa_code_object_version";
  LLVMValueRef version = LLVMConstInt(LLVMInt32TypeInContext(llvm->context), number, false);
  LLVMAddModuleFlag(llvm->module, LLVMModuleFlagBehaviorError, key, sizeof key - 1,
                    LLVMValueAsMetadata(version));
}

static WfStatus translate(Context *cx, MlirOperation gpu_module, const Arch *arch, int32_t level,
                          Llvm *llvm) {
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple(arch->triple, &target, &llvm->message))
    return fail(cx, WF_SYSTEM, "LLVM: %s", llvm->message);
  const Line features = llvm_features(arch);
  llvm->machine =
      LLVMCreateTargetMachine(target, arch->triple, llvm_chip(arch->chip), features.text,
                              (LLVMCodeGenOptLevel)level, LLVMRelocPIC, LLVMCodeModelDefault);
  llvm->module = mlirTranslateModuleToLLVMIR(gpu_module, llvm->context);
  if (!llvm->module)
    return fail(cx, WF_INVALID, "the gpu.module does not translate to LLVM IR");
  LLVMSetTarget(llvm->module, arch->triple);
  if (object_format(arch->chip) == CODE_HSACO)
    set_code_object_version(llvm, code_object_version(arch->chip));
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(llvm->machine);
  LLVMSetModuleDataLayout(llvm->module, layout);
  LLVMDisposeTargetData(layout);

  /* A function's own features replace the machine's. */
  static const char key[] = "target-features";
  for (LLVMValueRef f = LLVMGetFirstFunction(llvm->module); f; f = LLVMGetNextFunction(f)) {
    LLVMAttributeRef own =
        LLVMGetStringAttributeAtIndex(f, LLVMAttributeFunctionIndex, key, sizeof key - 1);
    if (!own || !*features.text)
      continue;
    unsigned length;
    const char *text = LLVMGetStringAttributeValue(own, &length);
    LLVMAddTargetDependentFunctionAttr(
        f, key, format_line("%.*s,%s", (int32_t)length, text, features.text).text);
  }
  return WF_OK;
}

static WfStatus optimize(Context *cx, int32_t level, const Llvm *llvm) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef error =
      LLVMRunPasses(llvm->module, format_line("default<O%d>", level).text, llvm->machine, options);
  LLVMDisposePassBuilderOptions(options);
  if (error) {
    char *text = LLVMGetErrorMessage(error);
    record_failure(cx, WF_INTERNAL, "LLVM: %s", text);
    LLVMDisposeErrorMessage(text);
  }
  return cx->status;
}

static void warn_of_spills(Llvm *llvm) {
  int32_t bytes;
  if (count_spilled_bytes(&llvm->cx, llvm->code, &bytes) == WF_OK && bytes)
    emit_warning(mlirOperationGetLocation(llvm->gpu_module),
                 format_line("perf config '%s' spills %d bytes a lane, which is slow",
                             llvm->perf_config, bytes)
                     .text);
}

WfStatus resolve_format(Context *cx, MlirOperation unit, Arch *arch, CodeFormat *format) {
  Problem problem;
  TRY(read_unit_problem(cx, unit, &problem));
  TRY(check_problem_is_supported(cx, &problem, arch));
  const CodeFormat own = object_format(arch->chip);
  if (*format == CODE_OBJECT)
    *format = own;
  if (*format == CODE_PTX && own != CODE_PTX)
    return fail(cx, WF_UNSUPPORTED, "ptx is not supported: %s is an AMD chip", arch->chip->name);
  if (*format == CODE_HSACO && own != CODE_HSACO)
    return fail(cx, WF_UNSUPPORTED,
                "hsaco is not supported: %s is an NVIDIA chip, whose code is ptx",
                arch->chip->name);
  return WF_OK;
}

/* LLVM aborts on some names that PTX does not allow, and writes out the others. */
static WfStatus check_ptx_names(Context *cx, LLVMModuleRef module) {
  for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
    const char *name = LLVMGetValueName2(f, &(size_t){0});
    if (LLVMGetFunctionCallConv(f) != LLVMPTXKernelCallConv)
      continue;
    if (isdigit((uint8_t)*name) || same_text(name, "_"))
      return fail(cx, WF_UNSUPPORTED, "PTX cannot name a kernel '%s': start it with a letter",
                  name);
    if (!same_text(name, plain_symbol(name).text))
      return fail(cx, WF_UNSUPPORTED,
                  "PTX cannot name a kernel '%s': use only letters, digits and underscores", name);
  }
  return WF_OK;
}

/* All that reads MLIR, whose context may not be safe for threads. */
static WfStatus prepare(Context *cx, Llvm *llvm) {
  static once_flag once = ONCE_FLAG_INIT;
  call_once(&once, initialize_llvm);
  if (unit_stage(llvm->gpu_module) != STAGE_FOREIGN) {
    Problem problem;
    TRY(read_unit_problem(cx, llvm->gpu_module, &problem));
    TRY(resolve_format(cx, llvm->gpu_module, &llvm->arch, &llvm->format));
    llvm->perf_config = problem.perf_config;
  } else if (!llvm->arch.chip) {
    return fail(cx, WF_INVALID, "the gpu.module names no chip");
  }
  if (llvm->options->opt_level > 3)
    return fail(cx, WF_INVALID, "the optimization level must be from 0 to 3");
  llvm->context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(llvm->context, on_diagnostic, cx);
  TRY(translate(cx, llvm->gpu_module, &llvm->arch, llvm->options->opt_level, llvm));
  return object_format(llvm->arch.chip) == CODE_PTX ? check_ptx_names(cx, llvm->module) : WF_OK;
}

static WfStatus generate(Context *cx, Llvm *llvm) {
  const CodeFormat format = llvm->format;
  const Arch *arch = &llvm->arch;
  Bytes *code = &llvm->code;
  if (LLVMVerifyModule(llvm->module, LLVMReturnStatusAction, &llvm->message))
    return fail(cx, WF_INTERNAL, "LLVM: %s", llvm->message);
  LLVMDisposeMessage(llvm->message);
  llvm->message = NULL;
  TRY(optimize(cx, llvm->options->opt_level, llvm));
  if (format == CODE_LLVM) {
    llvm->message = LLVMPrintModuleToString(llvm->module);
    *code = copy_bytes(cx, llvm->message, strlen(llvm->message));
    return cx->status;
  }
  const LLVMCodeGenFileType file_type = format == CODE_HSACO ? LLVMObjectFile : LLVMAssemblyFile;
  LLVMMemoryBufferRef output = emit_machine_code(llvm->machine, llvm->module, file_type);
  *code = copy_bytes(cx, LLVMGetBufferStart(output), LLVMGetBufferSize(output));
  LLVMDisposeMemoryBuffer(output);
  if (cx->status != WF_OK || object_format(arch->chip) != CODE_HSACO)
    return cx->status;
  if (format == CODE_ASM) {
    const Line features = llvm_features(arch);
    const Assembler assembler = {mlirOperationGetLocation(llvm->gpu_module), arch->triple,
                                 llvm_chip(arch->chip), features.text};
    return check_and_repair(cx, &assembler, code);
  }
  TRY(check_and_repair(cx, NULL, code));
  return link_code_object(cx, llvm->options->lld, *code, code);
}

/* Hands its code or its failure to the caller, and frees the rest. */
static void finish(Context *cx, Llvm *llvm, Bytes *code) {
  if (llvm->cx.status != WF_OK)
    record_failure(cx, llvm->cx.status, "%s", llvm->cx.message);
  if (cx->status == WF_OK && llvm->code.data) {
    *code = copy_bytes(cx, llvm->code.data, llvm->code.size);
    if (llvm->format == CODE_HSACO && llvm->perf_config)
      warn_of_spills(llvm);
  }
  LLVMDisposeMessage(llvm->message);
  LLVMDisposeModule(llvm->module);
  LLVMDisposeTargetMachine(llvm->machine);
  LLVMContextDispose(llvm->context);
  release_context(&llvm->cx);
}

WfStatus generate_code(Context *cx, MlirOperation gpu_module, const CompileOptions *options,
                       CodeFormat format, Bytes *code) {
  Llvm llvm = {{.on_warning = cx->on_warning}, gpu_module, options, format};
  if (prepare(&llvm.cx, &llvm) == WF_OK)
    generate(&llvm.cx, &llvm);
  finish(cx, &llvm, code);
  return cx->status;
}

typedef struct {
  Llvm *items;
  int32_t count;
  atomic_int next;
} Queue;

static void *work_through(void *shared) {
  Queue *queue = shared;
  for (int32_t i; (i = atomic_fetch_add(&queue->next, 1)) < queue->count;)
    generate(&queue->items[i].cx, &queue->items[i]);
  return NULL;
}

WfStatus generate_objects(Context *cx, int32_t count, ModuleCode *modules,
                          const CompileOptions *options, MlirLocation *place) {
  Queue queue = {allocate(cx, count, sizeof *queue.items)};
  pthread_t *threads = allocate(cx, count, sizeof *threads);
  if (!queue.items || !threads)
    return WF_SYSTEM;
  bool ready = true;
  for (; ready && queue.count < count; queue.count++) {
    const ModuleCode *each = &modules[queue.count];
    Llvm *llvm = &queue.items[queue.count];
    *llvm = (Llvm){{.on_warning = cx->on_warning},
                   each->gpu_module,
                   options,
                   object_format(each->arch.chip),
                   each->arch};
    ready = prepare(&llvm->cx, llvm) == WF_OK;
  }
  int32_t helpers = 0;
  while (ready && helpers + 1 < min_i32(count, core_count()) &&
         pthread_create(&threads[helpers], NULL, work_through, &queue) == 0)
    helpers++;
  if (ready)
    work_through(&queue);
  while (helpers)
    pthread_join(threads[--helpers], NULL);
  for (int32_t i = 0; i < queue.count; i++) {
    if (cx->status == WF_OK)
      *place = mlirOperationGetLocation(modules[i].gpu_module);
    finish(cx, &queue.items[i], &modules[i].code);
  }
  return cx->status;
}
