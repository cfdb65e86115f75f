#include "driver/tune/history.h"

#include "driver/tune/debug_file.h"
#include "tuning/space.h"

#include <math.h>
#include <stdlib.h>

static uint64_t trial_identity(const Problem *problem, const char *config, Timing timing) {
  return join_number(join_text(device_problem_identity(problem), config), timing);
}

/* A trial that failed is made again: the cause may have been the machine. */
static WfStatus add_trial(Context *cx, const Visitor *visitor, const Sheet *sheet,
                          const Record *record) {
  (void)sheet;
  const PastTrial trial = {trial_identity(&record->problem, record->config, record->timing),
                           record->teraflops};
  return isnan(trial.teraflops)
             ? WF_OK
             : add_text(cx, visitor->state, (Bytes){(const char *)&trial, sizeof trial});
}

static int compare_trials(const void *left, const void *right) {
  const PastTrial *x = left, *y = right;
  return (x->identity > y->identity) - (x->identity < y->identity);
}

WfStatus load_history(Context *cx, const char *db_path, const char *debug_path, History *history) {
  LongText warnings = {0}, trials = {0};
  Sheet sheet;
  TRY(load_database(cx, db_path, &history->db, &warnings));
  TRY(open_sheet(cx, debug_path, &sheet));
  TRY(read_debug_rows(cx, &sheet, false, &(Visitor){add_trial, &trials, &warnings}));
  pass_on_warnings(cx, &warnings);
  history->count = (int32_t)(trials.bytes.size / sizeof(PastTrial));
  history->trials = (PastTrial *)trials.bytes.data;
  if (history->count)
    qsort(history->trials, history->count, sizeof(PastTrial), compare_trials);
  return WF_OK;
}

/* SPACE_NONE for a part of a space. */
static Space whole_space(const char *name) {
  for (Space space = SPACE_QUICK; space_names[space]; space++)
    if (same_text(space_names[space], name))
      return space;
  return SPACE_NONE;
}

WfStatus is_tuned(Context *cx, const History *history, const Problem *problem, const char *space,
                  Timing timing, bool *tuned) {
  const DbRow *row;
  LongText misfits = {0}; /* which are about to be replaced */
  TRY(find_db_row(cx, &history->db, problem, &row, &misfits));
  const Space wanted = whole_space(format_line("%.*s", (int32_t)strcspn(space, "-"), space).text);
  *tuned = row && (row->timing != timing
                       ? row->timing == MEASURED
                       : same_text(row->space, space) || whole_space(row->space) >= wanted);
  return WF_OK;
}

double past_teraflops(const History *history, const Problem *problem, Timing timing) {
  const PastTrial wanted = {trial_identity(problem, problem->perf_config, timing)};
  const PastTrial *found = history->count ? bsearch(&wanted, history->trials, history->count,
                                                    sizeof wanted, compare_trials)
                                          : NULL;
  return found ? found->teraflops : NAN;
}
