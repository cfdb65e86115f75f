#include "passes/passes.h"
#include "tuning/select.h"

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

WfStatus select_config(Context *cx, MlirOperation *unit, const CompileOptions *options) {
  Problem problem;
  Job job;
  TRY(read_unit_problem(cx, *unit, &problem));
  TRY(apply_arch(cx, options->arch, &problem));
  if (unit_stage(*unit) != STAGE_OP)
    return WF_OK;
  TRY(make_job(cx, &problem, &job));
  const Line chosen = config_text(&job.config);
  if (!*problem.perf_config)
    problem.perf_config = chosen.text;
  set_target_attributes(*unit, &problem);
  return WF_OK;
}
