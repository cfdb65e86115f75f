#include "plan/plan.h"

#include "support/integers.h"

#include <stdio.h>

Launch *add_launch(Plan *plan, const char *name, const char *suffix, int64_t workgroups,
                   int32_t threads) {
  Launch *launch = &plan->launches[plan->launch_count++];
  *launch = (Launch){.grid = {(uint32_t)workgroups, 1, 1}, .block = {threads, 1, 1}};
  snprintf(launch->kernel, sizeof launch->kernel, "%s%s", name, suffix);
  return launch;
}

static void pass(Launch *launch, Argument argument) {
  if (launch->argument_count) {
    const Argument *last = &launch->arguments[launch->argument_count - 1];
    argument.offset =
        round_up(last->offset + argument_bytes(last->kind), argument_bytes(argument.kind));
  }
  launch->arguments[launch->argument_count++] = argument;
}

void pass_tensor(const Plan *plan, Launch *launch, const char *name) {
  const int32_t tensor = find_tensor(&plan->tensors, name);
  if (tensor >= 0)
    pass(launch, (Argument){ARGUMENT_TENSOR, .tensor = tensor});
}

void pass_real(Launch *launch, const char *name, float value) {
  Argument argument = {ARGUMENT_F32, .real = value};
  snprintf(argument.name, sizeof argument.name, "%s", name ? name : "");
  pass(launch, argument);
}
