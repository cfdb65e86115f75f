/* api-time-compile OPERATION "name=value ...": times the first wf_compile of a process, and gives
 * the median of 101 more. It is a benchmark: no test runs it. */
#include "check.h"

#include <time.h>

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static double time_one(const WfProblem *problem, bool *from_cache) {
  const double start = milliseconds();
  WfKernel *kernel = compile(problem, NULL);
  const double end = milliseconds();
  *from_cache = wf_kernel_info(kernel)->from_cache;
  wf_kernel_destroy(kernel);
  return end - start;
}

static int compare_times(const void *x, const void *y) {
  return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

int main(int argc, char **argv) {
  enum { RUNS = 101 };
  CHECK(argc == 3);
  WfProblem *problem = describe(argv[1], argv[2]);
  bool from_cache;
  const double first = time_one(problem, &from_cache);
  printf("first (%s) %.2f ms, ", from_cache ? "cached" : "compiled", first);
  double times[RUNS];
  for (int i = 0; i < RUNS; i++) {
    times[i] = time_one(problem, &from_cache);
    CHECK(from_cache);
  }
  qsort(times, RUNS, sizeof *times, compare_times);
  printf("then %.2f ms\n", times[RUNS / 2]);
  wf_problem_destroy(problem);
  return 0;
}
