/* What earlier runs have left in a DB and its .debug file, for a run that resumes them. */
#ifndef WAVEFUSE_DRIVER_TUNE_HISTORY_H
#define WAVEFUSE_DRIVER_TUNE_HISTORY_H

#include "tuning/database.h"

typedef struct {
  uint64_t identity;
  double teraflops;
} PastTrial;

typedef struct {
  Database db;
  int32_t count;
  PastTrial *trials; /* by identity */
} History;

WfStatus load_history(Context *cx, const char *db_path, const char *debug_path, History *history);

/* Whether the DB has a row that a search of this space, with this timing, should not replace. */
WfStatus is_tuned(Context *cx, const History *history, const Problem *problem, const char *space,
                  Timing timing, bool *tuned);

/* NaN unless the problem's config has been timed in this way. */
double past_teraflops(const History *history, const Problem *problem, Timing timing);

#endif
