/* libwavefuse-runner: what a module calls under mlir-runner. Its callers take no errors, so unlike
 * the other libraries it reports a failure and ends the process. */
#ifndef WAVEFUSE_TOOLS_RUNNER_RUNNER_H
#define WAVEFUSE_TOOLS_RUNNER_RUNNER_H

#include "support/context.h"

/* The only declarations of these functions are in MLIR. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define EXPORTED __attribute__((visibility("default")))

_Noreturn void die(const Context *cx, const char *function);

#define MUST(cx, call)                                                                             \
  do {                                                                                             \
    if ((call) != WF_OK)                                                                           \
      die(cx, __func__);                                                                           \
  } while (0)

/* Of the code objects loaded so far; null if there is none. */
const char *running_chip(void);

#endif
