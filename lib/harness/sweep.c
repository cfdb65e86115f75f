#include "harness/sweep.h"

#include "harness/load.h"
#include "harness/verify.h"
#include "isa/metadata.h"
#include "problem/list.h"
#include "select/select.h"
#include "support/integers.h"
#include "support/workers.h"

#include <time.h>

enum { CASE_SECONDS = 300, MAX_SHRINK_RUNS = 200 };

/* Only AMD's chips have an emulator. */
static DeviceKind device_for(const char *arch_name) {
  Arch arch;
  const bool known = parse_arch(&(Context){0}, arch_name, &arch) == WF_OK;
  return known && chip_vendor(arch.chip) == NVIDIA ? DEVICE_CUDA : DEVICE_EMULATOR;
}

static WfStatus check_results(Context *cx, Program *program, const Texts *sizes) {
  RunResult result = {0};
  Verdicts verdicts;
  TRY(run_program(cx, program, &(RunOptions){device_for(program->plan.arch), .sizes = *sizes},
                  &result));
  TRY(verify_outputs(cx, result.program, &result.buffers, &verdicts));
  for (const Verdict *each = verdicts.items; each < verdicts.items + verdicts.count; each++)
    if (!has_passed(each))
      return fail(cx, WF_FAULT, "%s\n%s", each->summary.text, each->worst.text);
  return WF_OK;
}

/* RDNA's waves cannot hold the operands of the largest heads' gradients. */
static bool must_spill(const Problem *problem) {
  enum { LARGEST_HELD_DIM = 256, RDNA_LANES = 32 };
  const Attention *a = &problem->attention;
  Arch arch;
  return problem->op == OP_ATTENTION_BWD && max_i32(a->dim_qk, a->dim_v) > LARGEST_HELD_DIM &&
         parse_arch(&(Context){0}, problem->arch, &arch) == WF_OK &&
         arch.chip->microarch->wave_size == RDNA_LANES;
}

static WfStatus compile_and_check(Context *cx, const Problem *problem, const Harness *harness,
                                  const Texts *sizes, const CompileOptions *options,
                                  Module *module) {
  Program *program = allocate(cx, 1, sizeof *program);
  if (!program)
    return WF_SYSTEM;
  TRY(compile_program(cx, problem, options, module, program));
  program->harness = *harness;
  TRY(check_results(cx, program, sizes));
  int32_t spills = 0;
  if (device_for(problem->arch) == DEVICE_EMULATOR && !*problem->perf_config &&
      !must_spill(problem))
    TRY(count_spilled_bytes(cx, program->code_object, &spills));
  return spills
             ? fail(cx, WF_MISFIT, "the default config, %s, spills", program->problem.perf_config)
             : WF_OK;
}

/* Only a refusal at the door is a skip. Later, as from the emulator, it is a failure. */
static WfStatus run_case(Context *cx, const Case *tested, const CompileOptions *options) {
  limit_task_time(CASE_SECONDS);
  cx->on_warning = NULL; /* a config that is not the default may spill */
  Problem problem;
  Texts sizes;
  TRY(vary_launch(cx, &tested->problem, tested->variation, &problem, &sizes));
  TRY(check_problem(cx, &problem));
  TRY(check_fit(cx, &problem));
  Module module = {0};
  const WfStatus status =
      compile_and_check(cx, &problem, &tested->harness, &sizes, options, &module);
  close_module(&module);
  return status == WF_UNSUPPORTED ? WF_INTERNAL : status;
}

static const char *case_command(Context *cx, const Case *shown, const CompileOptions *options) {
  Problem problem;
  Texts sizes;
  vary_launch(cx, &shown->problem, shown->variation, &problem, &sizes);
  const char *command = format_text(
      cx, "wavefuse-gen %s%s | wavefuse-run -device=%s%s", problem_flags(cx, &problem),
      record_flags(cx, harness_fields, &shown->harness), device_names[device_for(problem.arch)],
      record_flags(cx, compile_fields, options));
  for (int32_t i = 0; i < sizes.count; i++)
    command = format_text(cx, "%s -size %s", command, sizes.items[i]);
  return command;
}

typedef struct {
  const Sweep *sweep;
  time_t start;
  Tasks tasks;
} Progress;

static bool is_out_of_time(const Progress *progress) {
  return progress->sweep->seconds && time(NULL) - progress->start >= progress->sweep->seconds;
}

/* Looks for a simpler case that fails with the same status. */
typedef struct {
  const Progress *progress;
  Case smallest, candidate;
  WfStatus status;
  char message[MESSAGE_BYTES];
  int32_t runs, gains;
} Shrinker;

static WfStatus run_candidate(Context *cx, void *state, int32_t index, Bytes *result) {
  (void)index, (void)result;
  const Shrinker *shrinker = state;
  return run_case(cx, &shrinker->candidate, &shrinker->progress->sweep->compile);
}

static WfStatus keep_if_failing(Context *cx, void *state, const Outcome *outcome) {
  (void)cx;
  Shrinker *shrinker = state;
  if (outcome->status == shrinker->status) {
    shrinker->smallest = shrinker->candidate;
    shrinker->message[0] = '\0';
    APPEND(shrinker->message, "%s", outcome->message);
    shrinker->gains++;
  }
  return WF_OK;
}

static bool still_fails(Context *cx, Shrinker *shrinker, const Case *candidate) {
  if (shrinker->runs == MAX_SHRINK_RUNS || is_out_of_time(shrinker->progress) ||
      !case_can_run(candidate))
    return false;
  const int32_t gains = shrinker->gains;
  shrinker->candidate = *candidate;
  shrinker->runs++;
  run_tasks(cx, &(Tasks){1, 1, run_candidate, keep_if_failing, shrinker});
  return shrinker->gains > gains;
}

/* The first `count` values of a list, each divided by `divisor`. */
static void cut_list(Context *cx, const char **list, int32_t count, int32_t divisor) {
  Line cut = {""};
  for (const char *rest = *list; rest && count > 0; count--) {
    const int32_t value = next_in_list(&rest) / divisor;
    APPEND(cut.text, "%s%d", *cut.text ? "," : "", value);
  }
  if (*list)
    *list = copy_text(cx, cut.text);
}

/* A list has a value for each sequence, so it shrinks with the batch. */
static bool fails_with_lists_cut(Context *cx, Shrinker *shrinker, Case candidate) {
  Problem *problem = &candidate.problem;
  for (const Field *field = ops[problem->op]->fields; field->name; field++)
    if (field->kind == FIELD_LIST)
      cut_list(cx, (const char **)field_place(field, problem), problem->batch, 1);
  return still_fails(cx, shrinker, &candidate);
}

static void halve_list(Context *cx, Shrinker *shrinker, const Field *field) {
  Case candidate = shrinker->smallest;
  const char **list = (const char **)field_place(field, &candidate);
  if (!strpbrk(*list, "123456789"))
    return;
  cut_list(cx, list, candidate.problem.batch, 2);
  still_fails(cx, shrinker, &candidate);
}

/* The field's default, or else its least value, a half, a round number or one less. */
static void shrink_field(Context *cx, Shrinker *shrinker, Field field, size_t record_offset) {
  field.offset += record_offset;
  Case candidate = shrinker->smallest;
  if (field_is_default(&field, &candidate))
    return;
  reset_field(&field, &candidate);
  if (fails_with_lists_cut(cx, shrinker, candidate))
    return;
  if (field.kind == FIELD_LIST)
    halve_list(cx, shrinker, &field);
  if (field.kind != FIELD_INTEGER)
    return;
  const int32_t value = *(const int32_t *)field_place(&field, &shrinker->smallest);
  const int32_t smaller[] = {field.minimum, value / 2, (value - 1) / 32 * 32, value - 1};
  for (int32_t i = 0, least = field.minimum; i < COUNT_OF(smaller); i++)
    if (smaller[i] >= least && smaller[i] < value) {
      *(int32_t *)field_place(&field, &candidate) = smaller[i];
      least = smaller[i] + 1;
      if (fails_with_lists_cut(cx, shrinker, candidate))
        return;
    }
}

static void shrink_variation(Context *cx, Shrinker *shrinker) {
  for (int32_t bit = 0; bit < 64; bit++) {
    Case candidate = shrinker->smallest;
    candidate.variation.changes &= ~(UINT64_C(1) << bit);
    const CompileOptions *options = &shrinker->progress->sweep->compile;
    if (!same_text(case_command(cx, &candidate, options),
                   case_command(cx, &shrinker->smallest, options)))
      still_fails(cx, shrinker, &candidate);
  }
}

static void shrink(Context *cx, Shrinker *shrinker) {
  const Field *fields = ops[shrinker->smallest.problem.op]->fields;
  Case plain = shrinker->smallest; /* options that need each other can only go together */
  for (const Field *field = fields; field->name; field++)
    if (!(field->uses & (REQUIRED | SHORTHAND | KEY_SWITCH)) && field->kind != FIELD_DTYPES)
      reset_field(field, &plain.problem);
  still_fails(cx, shrinker, &plain);
  for (int32_t gains = -1; gains < shrinker->gains;) {
    gains = shrinker->gains;
    shrink_variation(cx, shrinker);
    for (const Field *field = fields; field->name; field++)
      if (!(field->uses & SHORTHAND))
        shrink_field(cx, shrinker, *field, offsetof(Case, problem));
    shrink_field(cx, shrinker, *find_field(target_fields, "perf_config"), offsetof(Case, problem));
    shrink_field(cx, shrinker, *find_field(harness_fields, "hostile"), offsetof(Case, harness));
    shrink_field(cx, shrinker, *find_field(harness_fields, "rand_type"), offsetof(Case, harness));
    shrink_field(cx, shrinker, *find_field(harness_fields, "rand"), offsetof(Case, harness));
  }
}

static int32_t case_index(const Sweep *sweep, int32_t task) {
  return task * sweep->shards + sweep->shard;
}

static WfStatus draw_and_run(Context *cx, void *state, int32_t task, Bytes *result) {
  const Sweep *sweep = ((const Progress *)state)->sweep;
  Case drawn;
  TRY(draw_case(cx, &sweep->population, case_index(sweep, task), &drawn));
  *result = text_bytes(case_command(cx, &drawn, &sweep->compile));
  TRY(cx->status);
  return run_case(cx, &drawn, &sweep->compile);
}

/* Draws the case again: it stayed with the worker, which may have crashed. */
static WfStatus report_failure(Context *cx, const Progress *progress, const Outcome *outcome) {
  const Sweep *sweep = progress->sweep;
  const int32_t index = case_index(sweep, outcome->index);
  Shrinker shrinker = {progress, .status = outcome->status};
  APPEND(shrinker.message, "%s", outcome->message);
  TRY(draw_case(cx, &sweep->population, index, &shrinker.smallest));
  if (outcome->status != WF_TIMEOUT && progress->sweep->shrinks)
    shrink(cx, &shrinker);
  TRY(cx->status);
  const char *command = case_command(cx, &shrinker.smallest, &sweep->compile);
  return sweep->report(cx, &(CaseReport){index, CASE_FAILED, command, shrinker.message});
}

static WfStatus report_case(Context *cx, const Progress *progress, const Outcome *outcome) {
  if (outcome->status != WF_OK && outcome->status != WF_UNSUPPORTED)
    return report_failure(cx, progress, outcome);
  const CaseReport report = {case_index(progress->sweep, outcome->index),
                             outcome->status == WF_OK ? CASE_PASSED : CASE_SKIPPED,
                             outcome->result.data, outcome->message};
  return progress->sweep->report(cx, &report);
}

static WfStatus finish_case(Context *cx, void *state, const Outcome *outcome) {
  Progress *progress = state;
  Context own = {.on_warning = cx->on_warning};
  const WfStatus status = report_case(&own, progress, outcome);
  release_context(&own);
  progress->tasks.stopping = is_out_of_time(progress);
  return status == WF_OK ? WF_OK : fail(cx, status, "%s", own.message);
}

const char *sweep_manner(const Sweep *sweep) {
  const Texts *archs = &sweep->population.archs;
  int32_t on_gpu = 0;
  for (int32_t i = 0; i < archs->count; i++)
    on_gpu += device_for(archs->items[i]) != DEVICE_EMULATOR;
  return !on_gpu                  ? "emulated"
         : on_gpu == archs->count ? "run on a GPU"
                                  : "emulated, or run on a GPU,";
}

int32_t cases_in_shard(const Sweep *sweep) {
  return sweep->cases / sweep->shards + (sweep->shard < sweep->cases % sweep->shards);
}

WfStatus run_sweep(Context *cx, const Sweep *sweep) {
  TRY(check_population(cx, &sweep->population));
  Progress progress = {sweep,
                       time(NULL),
                       {cases_in_shard(sweep), sweep->jobs, draw_and_run, finish_case, &progress}};
  return run_tasks(cx, &progress.tasks);
}
