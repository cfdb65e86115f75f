/* Chooses the workgroups that really run. Each of the others is a blend of two of them: the
 * nearest with less work and the nearest with more. */
#ifndef WAVEFUSE_EMULATOR_TIMING_SAMPLING_H
#define WAVEFUSE_EMULATOR_TIMING_SAMPLING_H

#include "emulator/timing/survey.h"

typedef struct {
  int32_t sample;
  double share_of_next;
} Blend;

typedef struct {
  int32_t count;
  const int64_t *workgroups; /* by sample, from the least work to the most */
  const Blend *blends;       /* by workgroup */
} Sampling;

/* Takes no more than `limit`, nor many more than the differences in work call for. */
WfStatus choose_samples(Context *cx, const Work *works, int64_t workgroups, int32_t limit,
                        Sampling *sampling);

#endif
