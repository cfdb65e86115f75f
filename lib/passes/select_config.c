#include "passes/passes.h"
#include "passes/shim.h"
#include "tuning/database.h"
#include "tuning/select.h"

#include <math.h>
#include <stdlib.h>

static WfStatus apply_arch(Context *cx, const char *given, Problem *problem) {
  if (!*given)
    return WF_OK;
  Arch wanted, own;
  TRY(parse_arch(cx, given, &wanted));
  if (*problem->arch) {
    TRY(parse_arch(cx, problem->arch, &own));
    if (own.chip != wanted.chip)
      return fail(cx, WF_INVALID, "the op is for %s, but %s was asked for", own.chip->name,
                  wanted.chip->name);
    if (!wanted.feature_count)
      return WF_OK;
  }
  problem->arch = given;
  return WF_OK;
}

/* Null if there is none. */
static const char *database_path(const CompileOptions *options) {
  const char *path =
      options->tuning_db && *options->tuning_db ? options->tuning_db : getenv("WAVEFUSE_TUNING_DB");
  return path && *path && !same_text(path, NO_TUNING_DB) ? path : NULL;
}

static WfStatus find_row(Context *cx, MlirOperation op, const char *path, const Problem *problem,
                         DbRow *row) {
  LongText warnings = {0};
  TRY(consult_database(cx, path, problem, row, &warnings));
  for (char *rest = (char *)warnings.bytes.data; rest && *rest;)
    emit_warning(mlirOperationGetLocation(op), strsep(&rest, "\n"));
  return WF_OK;
}

/* The op's own, or else the DB's, or else the quick table's. */
static WfStatus choose_config(Context *cx, MlirOperation op, const Problem *problem,
                              const char *path, Line *config, Line *reason) {
  Job job;
  if (*problem->perf_config) {
    *config = format_line("%s", problem->perf_config);
    *reason = format_line("is explicit: the op names it");
    return make_job(cx, problem, &job);
  }
  TRY(start_job(cx, problem, &job));
  DbRow row = {0};
  if (path)
    TRY(find_row(cx, op, path, problem, &row));
  if (row.config) {
    *config = format_line("%s", row.config);
    *reason = format_line("is from the tuning DB: %s:%d is a %s row for this problem", path,
                          row.line, timing_names[row.timing]);
    return WF_OK;
  }
  Candidate chosen;
  TRY(choose_default(cx, &job, &chosen));
  *config = config_text(&chosen.config);
  *reason = format_line("is from the quick table (%s): ", chosen.list ? chosen.list : "no list");
  if (path)
    APPEND(reason->text, "%s has no usable row for this problem", path);
  else
    APPEND(reason->text, "no tuning DB is given");
  if (isfinite(chosen.cycles))
    APPEND(reason->text, ", and its estimate of %.0f cycles is the least", chosen.cycles);
  return WF_OK;
}

WfStatus select_config(Context *cx, MlirOperation *unit, const CompileOptions *options) {
  Problem problem;
  TRY(read_unit_problem(cx, *unit, &problem));
  TRY(apply_arch(cx, options->arch, &problem));
  if (unit_stage(*unit) != STAGE_OP)
    return WF_OK;
  Line config, reason;
  TRY(choose_config(cx, *unit, &problem, database_path(options), &config, &reason));
  if (options->explain_config)
    emit_remark(mlirOperationGetLocation(*unit),
                format_line("perf config '%s' %s", config.text, reason.text).text);
  problem.perf_config = config.text;
  set_target_attributes(*unit, &problem);
  return WF_OK;
}
