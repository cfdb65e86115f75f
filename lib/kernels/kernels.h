/* From a problem and a config to a plan and its kernels. The problem must be a supported one. */
#ifndef WAVEFUSE_KERNELS_KERNELS_H
#define WAVEFUSE_KERNELS_KERNELS_H

#include "config/config.h"
#include "ir/builder.h"
#include "plan/plan.h"
#include "problem/problem.h"

typedef struct {
  const Problem *problem;
  const Chip *chip;
  Config config;
} Job;

/* What a config asks of the chip, worked out without compiling. Each kernel adds to it. */
typedef struct {
  bool may_spill;
  double cycles; /* a rough figure, good for ranking configs */
} Resources;

typedef struct {
  ConfigForm form;
  bool takes_pairs;

  /* Refuses a problem that no config can serve. */
  WfStatus (*check_limits)(Context *cx, const Problem *problem);

  /* Fails with WF_MISFIT, and the reason, if the config does not fit. */
  WfStatus (*resources)(Context *cx, const Job *job, Resources *resources);

  /* These take a job that fits. The plan starts out with the problem's tensors. */
  void (*plan)(const Job *job, const char *name, Plan *plan);
  void (*emit)(Builder *b, const Job *job, const Plan *plan);
} Algorithm;

extern const Algorithm attention_algorithm, backward_algorithm, chain_algorithm, gemm_algorithm;

static inline const Algorithm *algorithm_for(const Problem *problem) {
  static const Algorithm *const algorithms[OP_COUNT] = {[OP_ATTENTION] = &attention_algorithm,
                                                        [OP_GEMM_GEMM] = &chain_algorithm,
                                                        [OP_CONV_GEMM] = &chain_algorithm,
                                                        [OP_GEMM] = &gemm_algorithm,
                                                        [OP_ATTENTION_BWD] = &backward_algorithm};
  return algorithms[problem->op];
}

#endif
