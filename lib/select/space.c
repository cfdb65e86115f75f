#include "select/space.h"

#include "kernels/attention/invariance.h"
#include "select/estimate.h"
#include "select/quick_table.h"
#include "support/integers.h"

#include <math.h>

enum {
  MAX_SEEDS = 512,
  PAIR_SEEDS = 32,      /* of gemm's, which keeps the choice quick */
  BORROWED = 3,         /* configs that a quick space takes from the lists of other ops and types */
  SMALL_THREADS = 256,  /* in a workgroup of a small config */
  STEP_BITS = 128,      /* of kpack elements, in a searched config */
  FRUITLESS_SPLITS = 3, /* in a row, after which more are not tried */
};

/* A config of the own list has proved itself on such problems, so it wins a near tie. */
static const double untried_handicap = 1.02;

const char *const space_names[] = {"", "quick", "full", "exhaustive", NULL};

Config with_given_schedule(const Problem *problem, Config config) {
  for (int32_t tile = 0; problem->schedule && tile <= (config.form == FORM_PAIR); tile++)
    config.tiles[tile].schedule = problem->schedule;
  return config;
}

static Config as_required(const Job *job, Config config) {
  return invariant_config(job, with_given_schedule(job->problem, config));
}

static Candidate weigh(const Job *job, Candidate candidate) {
  OpPlan op;
  Context quiet = {.status = WF_MISFIT}; /* which has failed already, so no message is made */
  Job tried = *job;
  tried.config = candidate.config = as_required(job, candidate.config);
  const bool splits = tried.config.tiles[0].split_k > 1 || tried.config.tiles[1].split_k > 1;
  const bool fits =
      !(splits && job->problem->never_splits) && plan_op(&quiet, &tried, &op) == WF_OK;
  candidate.microseconds = fits && !may_spill(&op)
                               ? estimate_microseconds(&cost_coeffs[cost_family(&tried)], job, &op)
                               : INFINITY;
  return candidate;
}

static Candidate faster(Candidate x, Candidate y) {
  return y.microseconds < x.microseconds ? y : x;
}

/* Tries every `stride`th of the splits, for as long as they gain. */
static Candidate best_of_splits(const Job *job, Candidate tried, int32_t tile, int32_t stride) {
  static const int32_t splits[] = {2, 3, 4, 5, 6, 8, 10, 12, 16, 21, 24, 32, 42, 64, MAX_SPLITS};
  Candidate best = {.microseconds = INFINITY};
  for (int32_t i = stride - 1, fruitless = 0; i < COUNT_OF(splits) && fruitless < FRUITLESS_SPLITS;
       i += stride) {
    tried.config.tiles[tile].split_k = splits[i];
    tried = weigh(job, tried);
    fruitless = tried.microseconds < best.microseconds ? 0 : fruitless + stride;
    best = faster(best, tried);
  }
  return best;
}

/* How far to split depends on the problem's size, so a list's own figure is only one to try. A
 * config that is far from the time to beat gets a coarse search. */
static Candidate with_best_split(const Job *job, Candidate tried, int32_t tile, double to_beat) {
  tried.config.tiles[tile].split_k = 1;
  Candidate best = weigh(job, tried);
  if (isinf(best.microseconds) ||
      fmin(best.microseconds, to_beat) < 2 * launch_microseconds(job->chip))
    return best;
  if (isfinite(to_beat))
    best = faster(best, best_of_splits(job, tried, tile, FRUITLESS_SPLITS));
  return best.microseconds > 1.15 * to_beat ? best
                                            : faster(best, best_of_splits(job, tried, tile, 1));
}

static Candidate with_best_splits(const Job *job, Candidate candidate, double to_beat) {
  candidate = with_best_split(job, candidate, 0, to_beat);
  return candidate.config.form == FORM_PAIR ? with_best_split(job, candidate, 1, to_beat)
                                            : candidate;
}

/* The caller has made room. */
static void add_once(Candidates *to, Candidate candidate) {
  for (int32_t i = 0; i < to->count; i++)
    if (memcmp(&to->items[i].config, &candidate.config, sizeof(Config)) == 0)
      return;
  if (isfinite(candidate.microseconds))
    to->items[to->count++] = candidate;
}

void keep_most_promising(Candidates *candidates, int32_t count) {
  Candidate *items = candidates->items;
  int32_t kept = 0;
  for (int32_t i = 0; i < candidates->count; i++) {
    const Candidate next = items[i];
    int32_t place = kept;
    while (place && items[place - 1].microseconds > next.microseconds)
      place--;
    if (place == count || (place && items[place - 1].microseconds == next.microseconds))
      continue;
    kept += kept < count;
    memmove(items + place + 1, items + place, (kept - place - 1) * sizeof *items);
    items[place] = next;
  }
  candidates->count = kept;
}

/* A fused kernel is made smaller by giving it fewer output columns. */
static Config small_config(const Job *job, ConfigForm form, int32_t columns) {
  const int32_t waves = SMALL_THREADS / job->chip->microarch->wave_size;
  const int32_t kpack = STEP_BITS / dtype_bits(job->problem->type);
  const TileConfig fused = {16, columns, 16 * waves, 16, 16, 16, 16, 8, 1, 3, 2, .force_unroll = 1};
  const TileConfig gemm = {64, 0, 64, 4, 32, 128 / waves, 16, kpack, 1, 4, 2, 0, 0, 1, 1};
  return form == FORM_NONE    ? (Config){form}
         : form == FORM_FUSED ? (Config){form, {fused}}
         : form == FORM_GEMM  ? (Config){form, {gemm}}
                              : (Config){form, {gemm, gemm}};
}

Config smallest_config(const Job *job) {
  return as_required(job, small_config(job, algorithm_for(job->problem)->form, 16));
}

/* What the quick space grows from: the list for the op and the type, then the chip's other lists,
 * that list of each chip of its kind, and the small configs. None is weighed yet. */
typedef struct {
  int32_t own;
  Candidates all;
} Seeds;

/* A gemm's step keeps its length in bytes. */
static WfStatus add_list(Context *cx, const Job *job, const QuickList *list, DType type,
                         const Algorithm *algorithm, bool is_own, Candidates *seeds) {
  for (const char *const *text = list->configs; *text && seeds->count < MAX_SEEDS; text++) {
    Candidate seed = {.list = list->key};
    TRY(parse_config(cx, *text, reads_wmma_configs(list->key), &seed.config));
    for (TileConfig *tile = seed.config.tiles;
         tile < seed.config.tiles + 2 && seed.config.form != FORM_FUSED; tile++)
      tile->kpack = ceil_div(tile->kpack * dtype_bits(type), dtype_bits(job->problem->type));
    if (!is_own)
      seed.config.tiles[0].split_k = 1;
    if (seed.config.form == algorithm->form ||
        (is_own && algorithm->takes_pairs && seed.config.form == FORM_PAIR))
      add_once(seeds, seed);
  }
  return WF_OK;
}

static WfStatus gather_seeds(Context *cx, const Job *job, OpKind op, Seeds *seeds) {
  static const DType types[] = {DTYPE_F16, DTYPE_BF16, DTYPE_I8,
                                DTYPE_FP8, DTYPE_F32,  DTYPE_F4E2M1FN};
  const Algorithm *algorithm = algorithm_for(&(Problem){op});
  *seeds = (Seeds){.all.items = allocate(cx, MAX_SEEDS + 4, sizeof(Candidate))};
  if (!seeds->all.items)
    return WF_SYSTEM;
  const QuickList *own = find_quick_list(job->chip->name, op, job->problem->type);
  if (own)
    TRY(add_list(cx, job, own, job->problem->type, algorithm, true, &seeds->all));
  seeds->own = seeds->all.count;
  for (OpKind other = 0; other < OP_COUNT; other++)
    for (int32_t i = 0;
         i < COUNT_OF(types) && algorithm_for(&(Problem){other})->form == algorithm->form; i++) {
      const QuickList *list = find_quick_list(job->chip->name, other, types[i]);
      if (list && list != own)
        TRY(add_list(cx, job, list, types[i], algorithm, false, &seeds->all));
    }
  for (int32_t i = 0; chip_at(i); i++) {
    const Chip *kin = chip_at(i);
    const QuickList *list = kin->microarch &&
                                    kin->microarch->costs == job->chip->microarch->costs &&
                                    kin->microarch != job->chip->microarch
                                ? find_quick_list(kin->name, op, job->problem->type)
                                : NULL;
    if (list && list != own && after_prefix(list->key, kin->name))
      TRY(add_list(cx, job, list, job->problem->type, algorithm, false, &seeds->all));
  }
  for (int32_t columns = 128; columns >= 16; columns /= 2)
    add_once(&seeds->all, (Candidate){small_config(job, algorithm->form, columns)});
  return WF_OK;
}

/* Varies one kernel's tiles of a config over the search. */
static void add_searched(const Job *job, Config config, int32_t tile, bool exhaustive,
                         Candidates *to) {
  const int32_t run = search_run(config.form, exhaustive);
  for (int32_t i = 0, run_start = 0; i < search_size(config.form, exhaustive); i++) {
    run_start = i % run ? run_start : to->count;
    config.tiles[tile] = searched_tiles(config.form, exhaustive, i);
    if (config.form != FORM_FUSED)
      config.tiles[tile].kpack = STEP_BITS / dtype_bits(job->problem->type);
    if (check_tile_config(&(Context){.status = WF_MISFIT}, config.form, &config.tiles[tile]) !=
        WF_OK)
      continue;
    const Candidate whole = weigh(job, (Candidate){config});
    bool same_kernel = false;
    for (int32_t earlier = run_start; earlier < to->count; earlier++)
      same_kernel |= to->items[earlier].microseconds == whole.microseconds;
    if (!same_kernel) {
      add_once(to, whole);
      add_once(to, with_best_split(job, whole, tile, INFINITY));
    }
  }
}

static void add_pipelined(const Job *job, ConfigForm form, Candidates *to) {
  for (int32_t i = 0; i < pipeline_count(form); i++) {
    const Candidate whole = weigh(job, (Candidate){{form, {pipelined_tiles(form, i)}}});
    add_once(to, whole);
    add_once(to, with_best_split(job, whole, 0, INFINITY));
  }
}

/* A list is made from few problems. Where a neighbour's config looks better, it is worth a try. */
static void add_borrowed(const Job *job, const Seeds *seeds, Candidates *to) {
  Candidates borrowed = {0, to->items + to->count};
  double to_beat = INFINITY;
  for (int32_t i = 0; i < to->count; i++)
    to_beat = fmin(to_beat, to->items[i].microseconds);
  for (int32_t i = seeds->own; i < seeds->all.count; i++) {
    const Candidate weighed = with_best_splits(job, seeds->all.items[i], to_beat);
    to_beat = fmin(to_beat, weighed.microseconds);
    add_once(&borrowed, weighed);
  }
  if (seeds->all.items[0].list == NULL) /* the chip has no relative in the table */
    add_searched(job, seeds->all.items[0].config, 0, false, &borrowed);
  keep_most_promising(&borrowed, seeds->own ? BORROWED : 4 * BORROWED);
  for (int32_t i = 0; i < borrowed.count; i++) {
    borrowed.items[i].microseconds *= untried_handicap;
    add_once(to, borrowed.items[i]);
  }
}

/* A pair's gemms do not affect each other, so each is varied with the other at its best. */
static Candidate best_pair(const Job *job, const Seeds *gemms) {
  const Candidate *end =
      gemms->all.items + min_i32(gemms->all.count, max_i32(gemms->own, PAIR_SEEDS));
  Candidate best = weigh(job, (Candidate){small_config(job, FORM_PAIR, 0)});
  for (int32_t tile = 0; tile < COUNT_OF(best.config.tiles); tile++)
    for (const Candidate *seed = gemms->all.items; seed < end; seed++) {
      Candidate tried = {best.config, .list = seed->list};
      tried.config.tiles[tile] = seed->config.tiles[0];
      best = faster(best, with_best_split(job, tried, tile, best.microseconds));
    }
  return best;
}

static void add_pairs(const Job *job, const Seeds *gemms, Config best, Space space,
                      Candidates *to) {
  for (int32_t tile = 0; tile < COUNT_OF(best.tiles); tile++) {
    for (int32_t i = 0; space == SPACE_FULL && i < gemms->own; i++) {
      Candidate tried = {best};
      tried.config.tiles[tile] = gemms->all.items[i].config.tiles[0];
      add_once(to, weigh(job, tried));
      add_once(to, with_best_split(job, tried, tile, INFINITY));
    }
    if (space == SPACE_EXHAUSTIVE)
      add_searched(job, best, tile, false, to);
  }
}

WfStatus list_candidates(Context *cx, const Job *job, Space space, Candidates *to) {
  const Algorithm *algorithm = algorithm_for(job->problem);
  *to = (Candidates){0};
  if (algorithm->form == FORM_NONE)
    return WF_OK;
  Seeds seeds, gemms = {0};
  TRY(gather_seeds(cx, job, job->problem->op, &seeds));
  if (algorithm->takes_pairs)
    TRY(gather_seeds(cx, job, OP_GEMM, &gemms));
  const int32_t searched = search_size(algorithm->form, false) + pipeline_count(algorithm->form) +
                           (space == SPACE_EXHAUSTIVE ? search_size(algorithm->form, true) +
                                                            2 * search_size(FORM_GEMM, false)
                                                      : 0);
  const int32_t tried = seeds.all.count + 4 * BORROWED + 2 * gemms.own + searched + 1;
  *to = (Candidates){0, allocate(cx, 2 * (size_t)tried, sizeof(Candidate))};
  if (!to->items)
    return WF_SYSTEM;
  for (int32_t i = 0; i < seeds.own; i++) {
    add_once(to, weigh(job, seeds.all.items[i]));
    add_once(to, with_best_splits(job, seeds.all.items[i], INFINITY));
  }
  add_borrowed(job, &seeds, to);
  const Candidate pair =
      gemms.all.count ? best_pair(job, &gemms) : (Candidate){.microseconds = INFINITY};
  add_once(to, pair);
  if (space >= SPACE_FULL)
    add_pipelined(job, algorithm->form, to);
  for (Space level = SPACE_FULL; level <= space; level++) {
    add_searched(job, (Config){algorithm->form}, 0, level == SPACE_EXHAUSTIVE, to);
    if (isfinite(pair.microseconds))
      add_pairs(job, &gemms, pair.config, level, to);
  }
  return WF_OK;
}
