/* wavefuse's C API, second half: compiling. It is in libwavefuse, and follows runtime.h's rules. */
#ifndef WAVEFUSE_COMPILER_H
#define WAVEFUSE_COMPILER_H

#include "wavefuse/runtime.h"

/* The values of "perf_config" that fit the problem. `space` is "quick", "full" or "exhaustive". The
 * list ends with null, and one `wf_free` frees it all. */
WF_API WfStatus wf_problem_space(const WfProblem *problem, const char *space, char ***configs,
                                 WfError *error);

typedef struct {
  size_t struct_size;

  /* Null takes $WAVEFUSE_CACHE_DIR, or else wavefuse/ in the user's cache folder. Empty is none. */
  const char *cache_directory;

  /* For a problem with no perf config. Null takes $WAVEFUSE_TUNING_DB, and "none" is none. */
  const char *tuning_db;
} WfCompileOptions;

/* `options` may be null. */
WF_API WfStatus wf_compile(const WfProblem *problem, const WfCompileOptions *options,
                           WfKernel **kernel, WfError *error);

#endif
