/* estimated-trials CHIP OP KEY...: prints a .debug file in which each trial takes just the time
 * that this build estimates. So the coefficients that fit it best are known. */
#include "autotune/debug_file.h"
#include "problem/by_name.h"
#include "select/estimate.h"
#include "select/select.h"

#include <math.h>
#include <stdio.h>

enum { CONFIGS = 8 }; /* for each problem, from all over its full space */

static WfStatus print_trials(Context *cx, const char *chip, OpKind op, const char *key) {
  Problem problem = default_problem(op);
  problem.arch = chip;
  Job job;
  Candidates space;
  TRY(parse_key(cx, key, &problem));
  TRY(start_job(cx, &problem, &job));
  TRY(list_candidates(cx, &job, SPACE_FULL, &space));
  keep_most_promising(&space, space.count);
  for (int32_t i = 0; i < CONFIGS; i++) {
    OpPlan plan;
    job.config = space.items[i * i * space.count / (CONFIGS * CONFIGS)].config;
    TRY(plan_op(cx, &job, &plan));
    const Line config = config_text(&job.config);
    const double microseconds = estimate_microseconds(&cost_coeffs[cost_family(&job)], &job, &plan);
    const double teraflops = problem_flops(&problem) / microseconds / 1e6;
    fputs(debug_row(&(Record){problem, config.text, MEASURED, teraflops, NAN, NAN}).text, stdout);
  }
  return WF_OK;
}

static WfStatus print_file(Context *cx, int argc, char **argv) {
  OpKind op;
  if (argc < 4)
    return fail(cx, WF_INVALID, "usage: estimated-trials CHIP OP KEY...");
  TRY(find_operation(cx, argv[2], &op));
  puts(debug_header(op).text);
  for (int i = 3; i < argc; i++)
    TRY(print_trials(cx, argv[1], op, argv[i]));
  return WF_OK;
}

int main(int argc, char **argv) {
  Context cx = {0};
  const WfStatus status = print_file(&cx, argc, argv);
  if (status != WF_OK)
    fprintf(stderr, "%s\n", cx.message);
  release_context(&cx);
  return status != WF_OK;
}
