#include "command_line.h"
#include "driver/compile.h"
#include "support/file.h"

typedef struct {
  bool compile_module, verify;
  CodeFormat format;
  const char *output, *launch, *kernel;
  CompileOptions compile;
} Options;

static Options options;

#define AT(member) offsetof(Options, member)

static const char *const formats[] = {"", "llvm", "asm", "hsaco", "ptx", NULL};

static const Field fields[] = {
    {"c", FIELD_BOOL, AT(compile_module), NULL, "write the module with a gpu.binary for each op"},
    {"emit", FIELD_CHOICE, AT(format), NULL, "write one op's code instead", .choices = formats},
    {"launch", FIELD_TEXT, AT(launch), NULL, "also write its launch description to this file"},
    {"kernel", FIELD_TEXT, AT(kernel), NULL, "which op, if there are several", .aliases = {"fut"}},
    {"o", FIELD_TEXT, AT(output), "-", "the output file"},
    {"verify-passes", FIELD_BOOL, AT(verify), NULL, "verify the module after lowering"},
    {0},
};

static const RefusedFlags refused_flags[] = {
    {"use -c, or the passes in mlir-opt", "kernel-pipeline"},
    {"lower the host code with mlir-opt", "host-pipeline"},
    {"compile once for each chip, with --arch", "targets"},
    {"use mlir-opt --dump-pass-pipeline", "dump-pipelines"},
    {"kernels always take plain pointers", "bare-ptr-memref-kernels"},
    {0},
};

static WfStatus describe_launch(Context *cx, MlirOperation unit, Bytes *json) {
  Plan *plan = allocate(cx, 1, sizeof *plan);
  if (!plan)
    return WF_SYSTEM;
  TRY(unit_plan(cx, unit, plan));
  return print_plan(cx, plan, false, json);
}

static WfStatus compile(Context *cx, const char *path, Module *module) {
  TRY(read_module(cx, path, module));
  TRY(compile_module(cx, module, &options.compile, STAGE_KERNELS));
  if (options.verify)
    TRY(verify_module(cx, module));
  OutputFile files[] = {{options.output}, {options.launch}};
  if (options.compile_module) {
    TRY(compile_module(cx, module, &options.compile, STAGE_BINARY));
    TRY(print_module(cx, module, &files[0].contents));
  }
  TRY(choose_units(cx, module, options.kernel, options.format || options.launch));
  if (options.format)
    TRY(unit_code(cx, module->units.items[0], &options.compile, options.format,
                  &files[0].contents));
  if (options.launch)
    TRY(describe_launch(cx, module->units.items[0], &files[1].contents));
  return write_files(cx, files, options.launch ? 2 : 1);
}

static WfStatus run(Context *cx, const char *input) {
  if (options.compile_module == (options.format != CODE_NONE))
    return fail(cx, WF_INVALID, "give either -c or --emit");
  if (options.kernel && !options.format && !options.launch)
    return fail(cx, WF_INVALID, "--kernel needs --emit or --launch: -c compiles every op");
  Module module = {0};
  const WfStatus status = compile(cx, input ? input : "-", &module);
  close_module(&module);
  return status;
}

int main(int argc, char **argv) {
  const FlagGroup groups[] = {
      {"Output", fields, &options}, {"Compiling", compile_fields, &options.compile}, {0}};
  const Tool tool = {"wavefuse-driver",
                     "Usage: wavefuse-driver [MODULE.mlir] -c [flags]\n"
                     "       wavefuse-driver [MODULE.mlir] --emit=FORMAT -o FILE [flags]\n\n"
                     "Compiles the wavefuse ops of a module, by default from standard input.",
                     groups, run, refused_flags};
  return run_tool(&tool, argc, argv);
}
