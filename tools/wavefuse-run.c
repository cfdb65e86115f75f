#include "command_line.h"
#include "driver/run.h"

#include <stdio.h>

typedef struct {
  const char *code_object, *launch;
  RunOptions run;
} Options;

static Options options;

#define AT(member) offsetof(Options, member)

static const char *const devices[] = {"auto", "hip", "cuda", "emulator", NULL};

static const Field fields[] = {
    {"code-object", FIELD_TEXT, AT(code_object), NULL, "run this code object, with --launch"},
    {"launch", FIELD_TEXT, AT(launch), NULL, "its launch description"},
    {"in", FIELD_TEXTS, AT(run.inputs), NULL, "NAME=FILE.npy; other inputs are generated"},
    {"out", FIELD_TEXTS, AT(run.outputs), NULL, "NAME=FILE.npy, written as float32 or int32"},
    {"device", FIELD_CHOICE, AT(run.device), "auto", "where to run", .choices = devices},
    {0},
};

static WfStatus run(Context *cx, const char *input) {
  if (input || !options.code_object || !options.launch)
    return fail(cx, WF_INVALID, "give --code-object and --launch");
  Program *program = allocate(cx, 1, sizeof *program);
  if (!program)
    return WF_SYSTEM;
  TRY(read_program(cx, options.code_object, options.launch, program));
  RunResult result = {0};
  TRY(run_program(cx, program, &options.run, &result));
  fprintf(stderr, "device: %s (%s)\n", result.device_name, program->plan.arch);
  return WF_OK;
}

int main(int argc, char **argv) {
  const FlagGroup groups[] = {{"Options", fields, &options}, {0}};
  const Tool tool = {"wavefuse-run",
                     "Usage: wavefuse-run [MODULE.mlir] [flags]\n"
                     "       wavefuse-run --code-object FILE --launch FILE.json [flags]\n\n"
                     "Runs a module, compiling it first if need be, or any code object.",
                     groups, run};
  return run_tool(&tool, argc, argv);
}
