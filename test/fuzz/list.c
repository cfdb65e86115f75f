/* A problem list, of each op. */
#include "fuzz.h"

#include "problem/list.h"

WfStatus consume(Context *cx, Bytes input) {
  const Line path = as_file(input);
  for (OpKind op = 0; op < OP_COUNT; op++) {
    Problem base = default_problem(op);
    base.arch = "gfx950";
    read_problem_list(cx, path.text, &base, &(ProblemList){0});
    forget_failure(cx);
  }
  return WF_OK;
}
