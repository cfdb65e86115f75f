#include "tuning/select.h"

#include "tuning/quick_table.h"

#include <math.h>

enum { MAX_QUICK_CONFIGS = 256 };

WfStatus start_job(Context *cx, const Problem *problem, Job *job) {
  Arch arch;
  TRY(check_problem_is_supported(cx, problem, &arch));
  *job = (Job){problem, arch.chip};
  if (!algorithm_for(problem))
    return fail(cx, WF_UNSUPPORTED, "%s has no kernel yet", ops[problem->op]->name);
  return algorithm_for(problem)->check_limits(cx, problem);
}

/* Infinite if the config does not fit, or would spill. */
static double estimated_cycles(Job job, const Config *config) {
  Resources resources;
  Context quiet = {0};
  job.config = *config;
  const bool fits = check_config(&quiet, config) == WF_OK &&
                    algorithm_for(job.problem)->resources(&quiet, &job, &resources) == WF_OK;
  return fits && resources.registers <= resources.register_budget ? resources.cycles : INFINITY;
}

/* How far to split depends on the problem's size, so tables leave it at 1. */
static Config with_best_split(const Job *job, Config config) {
  Config best = config;
  double least = estimated_cycles(*job, &best);
  for (config.split_k = 2; config.split_k <= MAX_SPLITS; config.split_k++) {
    const double cycles = estimated_cycles(*job, &config);
    if (cycles < least) {
      least = cycles;
      best = config;
    }
  }
  return best;
}

static void add_if_fitting(const Job *job, const Config *config, Configs *configs) {
  if (isinf(estimated_cycles(*job, config)))
    return;
  for (int32_t i = 0; i < configs->count; i++)
    if (memcmp(&configs->items[i], config, sizeof *config) == 0)
      return;
  configs->items[configs->count++] = *config;
}

static void add_with_split(const Job *job, const Config *config, Configs *configs) {
  add_if_fitting(job, config, configs);
  const Config split = with_best_split(job, *config);
  add_if_fitting(job, &split, configs);
}

static WfStatus fill_space(Context *cx, const Job *job, Space space, Configs *configs) {
  const bool exhaustive = space == SPACE_EXHAUSTIVE;
  const int32_t searched = space == SPACE_QUICK ? 0 : search_size(exhaustive);
  *configs = (Configs){0, allocate(cx, 2 * (size_t)(MAX_QUICK_CONFIGS + searched), sizeof(Config))};
  if (!configs->items)
    return WF_SYSTEM;
  const char *const *quick;
  TRY(find_quick_list(cx, job->problem, job->chip, &quick));
  Config config;
  for (int32_t i = 0; i < MAX_QUICK_CONFIGS && quick[i]; i++) {
    TRY(parse_config(cx, quick[i], &config));
    add_with_split(job, &config, configs);
  }
  for (int32_t i = 0; i < searched; i++) {
    config = searched_config(exhaustive, i);
    if (isfinite(estimated_cycles(*job, &config)))
      add_with_split(job, &config, configs);
  }
  return WF_OK;
}

WfStatus list_space(Context *cx, const Problem *problem, Space space, Configs *configs) {
  Job job;
  TRY(start_job(cx, problem, &job));
  return fill_space(cx, &job, space, configs);
}

static WfStatus choose_default(Context *cx, Job *job) {
  Configs quick;
  TRY(fill_space(cx, job, SPACE_QUICK, &quick));
  double least = INFINITY;
  for (int32_t i = 0; i < quick.count; i++) {
    const double cycles = estimated_cycles(*job, &quick.items[i]);
    if (cycles < least) {
      least = cycles;
      job->config = quick.items[i];
    }
  }
  return quick.count ? WF_OK : fail(cx, WF_INTERNAL, "no config of the quick-tuning table fits");
}

WfStatus make_job(Context *cx, const Problem *problem, Job *job) {
  TRY(start_job(cx, problem, job));
  if (!*problem->perf_config)
    return choose_default(cx, job);
  TRY(parse_config(cx, problem->perf_config, &job->config));
  if (algorithm_for(problem)->resources(cx, job, &(Resources){0}) != WF_OK)
    return locate_failure(cx, "perf config '%s' does not fit", problem->perf_config);
  return WF_OK;
}
