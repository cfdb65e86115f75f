#include "autotune/refit.h"

#include "autotune/debug_file.h"
#include "select/fit.h"
#include "select/select.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  CostFamily family;
  double flops;
  uint64_t problem;
  Timing timing;
  const char *config;
  TimedConfig timed; /* its time is 0 if it was wrong, which sorts it before its other trials */
} TrialRow;

typedef struct {
  LongText rows;
  int32_t unusable;
  Line first_reason;
} Gatherer;

/* Files may come from rocMLIR or another release, with chips and configs that this one lacks. */
static WfStatus add_row(Context *cx, const Visitor *visitor, const Sheet *sheet,
                        const Record *record) {
  Gatherer *gatherer = visitor->state;
  if (!(record->teraflops > 0) && !record->is_wrong)
    return WF_OK;
  Problem *problem = allocate(cx, 1, sizeof *problem);
  if (!problem)
    return WF_SYSTEM;
  *problem = record->problem;
  problem->perf_config = record->config;
  TrialRow row = {.timing = record->timing, .config = record->config};
  if (check_problem(cx, problem) != WF_OK || make_job(cx, problem, &row.timed.job) != WF_OK ||
      plan_op(cx, &row.timed.job, &row.timed.op) != WF_OK) {
    if (cx->status == WF_SYSTEM)
      return WF_SYSTEM;
    if (!gatherer->unusable++)
      gatherer->first_reason = format_line("%s:%d: %s", sheet->path, sheet->line, cx->message);
    forget_failure(cx);
    return WF_OK;
  }
  row.family = cost_family(&row.timed.job);
  row.flops = problem_flops(problem);
  row.problem = device_problem_identity(problem);
  row.timed.microseconds = record->is_wrong ? 0 : row.flops / record->teraflops / 1e6;
  return ADD_ITEM(cx, &gatherer->rows, row);
}

/* A total order, so that the order of the files and their rows changes nothing. */
static int by_family_and_problem(const void *left, const void *right) {
  const TrialRow *x = left, *y = right;
  const int orders[] = {
      ORDER(x->family, y->family),   ORDER(x->flops, y->flops),
      ORDER(x->problem, y->problem), ORDER(x->timing, y->timing),
      strcmp(x->config, y->config),  ORDER(x->timed.microseconds, y->timed.microseconds)};
  for (int32_t i = 0; i < COUNT_OF(orders); i++)
    if (orders[i])
      return orders[i];
  return 0;
}

/* Takes a problem's rows, and returns how many configs count. As for the quick table, a config has
 * its best time, a wrong one has none, and modelled rows count only if none is measured. */
static int32_t take_configs(const TrialRow *first, const TrialRow *end, TimedConfig *to) {
  int32_t count = 0;
  for (const TrialRow *row = first; row < end && row->timing == first->timing; row++)
    if (row->timed.microseconds > 0 && (row == first || !same_text(row->config, row[-1].config)))
      to[count++] = row->timed;
  return count;
}

static WfStatus print_scores(Context *cx, const FitScores *scores, LongText *report) {
  const struct {
    const char *name;
    FitScore score;
  } lines[] = {
      {"before", scores->before}, {"after", scores->after}, {"held out", scores->held_out}};
  TRY(add_line(cx, report, "            mean regret  worst regret  mean error"));
  for (int32_t i = 0; i < COUNT_OF(lines); i++)
    TRY(add_format(cx, report, "  %-8s %12.3f %13.3f %11.3f\n", lines[i].name,
                   lines[i].score.mean_regret, lines[i].score.worst_regret,
                   lines[i].score.mean_error));
  return WF_OK;
}

/* Problems with the same FLOPs are held out together, since they are often one shape in another
 * type, under another mask or on another chip. */
static WfStatus refit_family(Context *cx, const TrialRow *rows, int32_t count, CostCoeffs *coeffs,
                             LongText *report) {
  TimedConfig *configs = allocate(cx, count, sizeof *configs);
  TimedProblem *problems = allocate(cx, count, sizeof *problems);
  if (!configs || !problems)
    return WF_SYSTEM;
  int32_t problem_count = 0, config_count = 0, measured = 0;
  for (int32_t first = 0, next = 0, fold = 0; first < count; first = next) {
    while (next < count && rows[next].problem == rows[first].problem)
      next++;
    fold = (fold + (first && rows[first].flops != rows[first - 1].flops)) % FOLDS;
    const int32_t taken = take_configs(rows + first, rows + next, configs + config_count);
    if (taken)
      problems[problem_count++] = (TimedProblem){configs + config_count, taken, fold};
    config_count += taken;
    measured += rows[first].timing == MEASURED ? taken : 0;
  }
  if (!problem_count)
    return WF_OK;
  FitScores scores;
  TRY(fit_cost_coeffs(cx, (TimedProblems){problems, problem_count}, coeffs, &scores));
  TRY(add_format(cx, report, "%s: %d problems, with %d measured and %d modelled trials\n",
                 cost_family_names[rows->family], problem_count, measured,
                 config_count - measured));
  return print_scores(cx, &scores, report);
}

WfStatus refit_from_trials(Context *cx, const char *const *paths, int32_t path_count,
                           CostCoeffs coeffs[COST_FAMILIES], LongText *report) {
  Gatherer gatherer = {0};
  for (int32_t i = 0; i < path_count; i++)
    TRY(read_debug_file(cx, paths[i], &(Visitor){add_row, &gatherer}));
  if (gatherer.unusable)
    warn(cx, "left out %d trials that cannot be compiled; the first is %s", gatherer.unusable,
         gatherer.first_reason.text);
  TrialRow *rows = (TrialRow *)gatherer.rows.bytes.data;
  const int32_t count = ITEM_COUNT(gatherer.rows, *rows);
  if (count)
    qsort(rows, count, sizeof *rows, by_family_and_problem);
  for (int32_t first = 0, next = 0; first < count; first = next) {
    while (next < count && rows[next].family == rows[first].family)
      next++;
    TRY(refit_family(cx, rows + first, next - first, &coeffs[rows[first].family], report));
  }
  return report->bytes.size ? WF_OK : fail(cx, WF_INVALID, "no trial has a time that can be used");
}
