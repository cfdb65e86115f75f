/* What the programs that test the public API share. They print only what fails. */
#ifndef WAVEFUSE_TEST_API_CHECK_H
#define WAVEFUSE_TEST_API_CHECK_H

#include "wavefuse/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local WfError error;

static inline void check_at(int line, const char *what, bool holds) {
  if (!holds) {
    fprintf(stderr, "line %d: %s; the last error is '%s'\n", line, what, error.message);
    abort();
  }
}

#define CHECK(condition) check_at(__LINE__, #condition, condition)
#define OK(call) CHECK((call) == WF_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(error.message, words))

/* `fields` is "name=value name=value". */
static inline WfProblem *describe(const char *operation, const char *fields) {
  WfProblem *problem;
  OK(wf_problem_create(operation, &problem, &error));
  char *copy = strdup(fields);
  for (char *rest = copy; rest;) {
    const char *name = strsep(&rest, "=");
    OK(wf_problem_set(problem, name, strsep(&rest, " "), &error));
  }
  free(copy);
  return problem;
}

static inline WfKernel *compile(const WfProblem *problem, const char *cache) {
  WfKernel *kernel;
  OK(wf_compile(problem, &(WfCompileOptions){sizeof(WfCompileOptions), cache}, &kernel, &error));
  return kernel;
}

#endif
