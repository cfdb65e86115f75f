/* Prints the key of each of many random problems, and fails unless it reads back as itself. */
#include "driver/sweep_case.h"
#include "problem/list.h"

#include <stdio.h>

static WfStatus reread(Context *cx, int32_t index) {
  Case drawn;
  TRY(draw_case(cx, &(Population){.seed = 1}, index, &drawn));
  Problem *problem = &drawn.problem;
  for (const Field *field = ops[problem->op]->fields; field->name; field++)
    if (field->uses == ON_OP)
      reset_field(field, problem);
  if (check_problem(cx, problem) != WF_OK)
    return WF_OK; /* it was valid only with something that keys leave out */
  Line key, again;
  TRY(tuning_key(cx, problem, &key));
  printf("%s\t%s\n", ops[problem->op]->name, key.text);
  Problem read = default_problem(problem->op);
  read.arch = problem->arch;
  TRY(parse_key(cx, strrchr(key.text, '\t') + 1, &read));
  TRY(tuning_key(cx, &read, &again));
  return same_text(key.text, again.text) ? WF_OK : fail(cx, WF_FAULT, "became %s", again.text);
}

int main(void) {
  WfStatus status = WF_OK;
  for (int32_t index = 0; index < 40 && status == WF_OK; index++) {
    Context cx = {0};
    status = reread(&cx, index);
    if (status != WF_OK)
      fprintf(stderr, "%s\n", cx.message);
    release_context(&cx);
  }
  return status != WF_OK;
}
