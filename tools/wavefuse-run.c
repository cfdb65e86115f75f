#include "command_line.h"
#include "driver/report.h"
#include "driver/run.h"
#include "support/file.h"

#include <stdio.h>

typedef struct {
  const char *code_object, *launch, *trace;
  bool profile, loop_stats, json;
  int32_t compute_units;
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
    {"profile", FIELD_BOOL, AT(profile), NULL, "print modelled cycles, and where they go"},
    {"loop-stats", FIELD_BOOL, AT(loop_stats), NULL, "print static figures of the steady loop"},
    {"json", FIELD_BOOL, AT(json), NULL, "print either of those as JSON"},
    {"trace", FIELD_TEXT, AT(trace), NULL, "write the waves' modelled timelines, for Perfetto"},
    {"sample", FIELD_INTEGER, AT(run.profile.sample_limit), NULL,
     "the most workgroups of a launch that the timing model runs", .minimum = 2},
    {"num_cu", FIELD_INTEGER, AT(compute_units), NULL,
     "compute units in the timing model, if not the full chip", .minimum = 1},
    {0},
};

static WfStatus choose_study(Context *cx) {
  const bool times = options.profile || options.trace;
  if (options.json && !options.profile && !options.loop_stats)
    return fail(cx, WF_INVALID, "--json needs --profile or --loop-stats");
  if ((options.run.profile.sample_limit || options.compute_units) && !times)
    return fail(cx, WF_INVALID, "--sample and --num_cu need --profile or --trace");
  options.run.study = times ? STUDY_TIMING : options.loop_stats ? STUDY_CODE : STUDY_NOTHING;
  options.run.profile.with_spans = options.trace != NULL;
  return WF_OK;
}

static WfStatus report(Context *cx, const Plan *plan, const RunResult *result) {
  if (result->measured)
    fprintf(stderr, "device: %s (%s), %.4f ms measured\n", result->device_name, plan->arch,
            result->milliseconds);
  else if (result->device_name)
    fprintf(stderr, "device: %s (%s)\n", result->device_name, plan->arch);
  else if (options.run.study == STUDY_TIMING)
    fprintf(stderr, "device: emulator (%s), timing model only\n", plan->arch);

  Bytes text;
  if (options.trace) {
    TRY(print_trace(cx, plan, &result->profile, &text));
    TRY(write_file(cx, options.trace, text));
  }
  if (!options.profile && !options.loop_stats)
    return WF_OK;
  TRY(options.json ? print_report_json(cx, plan, &result->profile, options.profile, &text)
                   : print_report(cx, plan, &result->profile, options.profile, &text));
  return write_file(cx, "-", text);
}

static WfStatus run(Context *cx, const char *input) {
  if (input || !options.code_object || !options.launch)
    return fail(cx, WF_INVALID, "give --code-object and --launch");
  TRY(choose_study(cx));
  Program *program = allocate(cx, 1, sizeof *program);
  if (!program)
    return WF_SYSTEM;
  TRY(read_program(cx, options.code_object, options.launch, program));
  if (options.compute_units)
    program->compute_units = options.compute_units;
  RunResult result = {0};
  TRY(run_program(cx, program, &options.run, &result));
  return report(cx, &program->plan, &result);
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
