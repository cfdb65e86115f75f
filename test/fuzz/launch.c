/* A launch description. What is accepted must read back from its own printout. */
#include "fuzz.h"

#include "plan/plan.h"

WfStatus consume(Context *cx, Bytes input) {
  static Plan plan;
  TRY(parse_plan(cx, input, &plan));
  Bytes printed;
  TRY(print_plan(cx, &plan, true, &printed));
  return parse_plan(cx, printed, &plan) == WF_OK ? WF_OK : WF_INTERNAL;
}
