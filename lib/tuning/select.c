#include "tuning/select.h"

#include "tuning/quick_table.h"

#include <math.h>

enum { MAX_QUICK_CUTS = 64 };

WfStatus start_job(Context *cx, const Problem *problem, Job *job) {
  Arch arch;
  TRY(check_problem_is_supported(cx, problem, &arch));
  *job = (Job){problem, arch.chip};
  return algorithm_for(problem)->check_limits(cx, problem);
}

/* Infinite if the config does not fit, or would spill. */
static double estimated_cycles(Job job, const Config *config) {
  Resources resources = {0};
  Context quiet = {0};
  job.config = *config;
  const bool fits = algorithm_for(job.problem)->resources(&quiet, &job, &resources) == WF_OK;
  return fits && !resources.may_spill ? resources.cycles : INFINITY;
}

typedef struct {
  Config config;
  double cycles;
} Candidate;

static Candidate weigh(const Job *job, const Config *config) {
  return (Candidate){*config, estimated_cycles(*job, config)};
}

static Candidate faster(Candidate x, Candidate y) { return y.cycles < x.cycles ? y : x; }

/* How far to split depends on the problem's size, so tables leave it at 1. */
static Candidate with_best_split(const Job *job, Config config, int32_t cut) {
  static const int32_t splits[] = {2, 3, 4, 5, 6, 8, 10, 12, 16, 21, 24, 32, 42, 64, MAX_SPLITS};
  Candidate best = weigh(job, &config);
  for (int32_t i = 0; i < COUNT_OF(splits) && isfinite(best.cycles) &&
                      splits[i] <= 4 * best.config.cuts[cut].split_k + 4;
       i++) {
    config.cuts[cut].split_k = splits[i];
    best = faster(best, weigh(job, &config));
  }
  return best;
}

static void add_once(const Config *config, Configs *configs) {
  for (int32_t i = 0; i < configs->count; i++)
    if (memcmp(&configs->items[i], config, sizeof *config) == 0)
      return;
  configs->items[configs->count++] = *config;
}

static void add_with_split(const Job *job, const Config *config, int32_t cut, Configs *configs) {
  const Candidate split = with_best_split(job, *config, cut);
  if (isinf(split.cycles))
    return;
  add_once(config, configs);
  add_once(&split.config, configs);
}

typedef struct {
  int32_t count;
  Cut items[MAX_QUICK_CUTS];
  Cut smallest; /* the last, which fits every problem */
} Cuts;

static WfStatus read_quick_cuts(Context *cx, const Job *job, OpKind op, Cuts *cuts) {
  const char *const *texts;
  TRY(find_quick_list(cx, job->chip, op, job->problem->type, &texts));
  for (*cuts = (Cuts){0}; cuts->count < MAX_QUICK_CUTS && texts[cuts->count]; cuts->count++) {
    Config config;
    TRY(parse_config(cx, texts[cuts->count], false, &config));
    cuts->items[cuts->count] = cuts->smallest = config.cuts[0];
  }
  return WF_OK;
}

/* Varies one cut of the config over the quick list, and over the space if that is larger. */
static void add_variants(const Job *job, Config config, int32_t cut, const Cuts *quick, Space space,
                         Configs *configs) {
  for (int32_t i = 0; i < quick->count; i++) {
    config.cuts[cut] = quick->items[i];
    add_with_split(job, &config, cut, configs);
  }
  const bool exhaustive = space == SPACE_EXHAUSTIVE;
  for (int32_t i = 0; space != SPACE_QUICK && i < search_size(config.form, exhaustive); i++) {
    config.cuts[cut] = searched_cut(config.form, exhaustive, i);
    if (check_cut(&(Context){0}, config.form, &config.cuts[cut]) == WF_OK)
      add_with_split(job, &config, cut, configs);
  }
}

/* A pair's gemms do not affect each other, so each is varied with the other at its best. */
static WfStatus add_pairs(Context *cx, const Job *job, Space space, Configs *configs) {
  Cuts quick;
  TRY(read_quick_cuts(cx, job, OP_GEMM, &quick));
  Candidate best = weigh(job, &(Config){FORM_PAIR, {quick.smallest, quick.smallest}});
  for (int32_t cut = 0; cut < COUNT_OF(best.config.cuts); cut++)
    for (int32_t i = 0; i < quick.count; i++) {
      Config config = best.config;
      config.cuts[cut] = quick.items[i];
      best = faster(best, with_best_split(job, config, cut));
    }
  if (isfinite(best.cycles))
    add_once(&best.config, configs);
  for (int32_t cut = 0; space != SPACE_QUICK && cut < COUNT_OF(best.config.cuts); cut++)
    add_variants(job, best.config, cut, &quick, space == SPACE_FULL ? SPACE_QUICK : SPACE_FULL,
                 configs);
  return WF_OK;
}

static WfStatus fill_space(Context *cx, const Job *job, Space space, Configs *configs) {
  const Algorithm *algorithm = algorithm_for(job->problem);
  const int32_t searched = search_size(algorithm->form, true) + 2 * search_size(FORM_GEMM, false);
  const size_t most = 2 * (size_t)(3 * MAX_QUICK_CUTS + (space == SPACE_QUICK ? 0 : searched));
  *configs = (Configs){0, allocate(cx, most, sizeof(Config))};
  if (!configs->items)
    return WF_SYSTEM;
  Cuts quick;
  TRY(read_quick_cuts(cx, job, job->problem->op, &quick));
  add_variants(job, (Config){algorithm->form}, 0, &quick, space, configs);
  return algorithm->takes_pairs ? add_pairs(cx, job, space, configs) : WF_OK;
}

WfStatus list_space(Context *cx, const Problem *problem, Space space, Configs *configs) {
  Job job;
  TRY(start_job(cx, problem, &job));
  return fill_space(cx, &job, space, configs);
}

static WfStatus choose_default(Context *cx, Job *job) {
  Configs quick;
  TRY(fill_space(cx, job, SPACE_QUICK, &quick));
  if (!quick.count) {
    /* The estimate of registers is cautious, and the last row needs the fewest. */
    Cuts cuts;
    TRY(read_quick_cuts(cx, job, job->problem->op, &cuts));
    job->config = (Config){algorithm_for(job->problem)->form, {cuts.smallest}};
    return algorithm_for(job->problem)->resources(cx, job, &(Resources){0}) == WF_OK
               ? WF_OK
               : locate_failure(cx, "no config of the quick-tuning table fits");
  }
  Candidate best = {.cycles = INFINITY};
  for (int32_t i = 0; i < quick.count; i++)
    best = faster(best, weigh(job, &quick.items[i]));
  job->config = best.config;
  return WF_OK;
}

static WfStatus check_form(Context *cx, const Problem *problem, ConfigForm form) {
  const Algorithm *algorithm = algorithm_for(problem);
  if (form == algorithm->form || (form == FORM_PAIR && algorithm->takes_pairs))
    return WF_OK;
  return fail(cx, WF_INVALID, "perf config '%s': %s's starts with %s", problem->perf_config,
              ops[problem->op]->name,
              algorithm->form == FORM_GEMM ? "its version, as in 'v4:'"
              : algorithm->takes_pairs     ? "'attn:' or 'pair:'"
                                           : "'attn:'");
}

WfStatus make_job(Context *cx, const Problem *problem, Job *job) {
  TRY(start_job(cx, problem, job));
  if (!*problem->perf_config)
    return choose_default(cx, job);
  TRY(parse_config(cx, problem->perf_config, job->chip->design->generation != GFX9, &job->config));
  TRY(check_form(cx, problem, job->config.form));
  if (algorithm_for(problem)->resources(cx, job, &(Resources){0}) != WF_OK)
    return locate_failure(cx, "perf config '%s' does not fit", problem->perf_config);
  return WF_OK;
}
