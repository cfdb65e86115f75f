/* Walks waves through a slice of their kernel: hundreds of times faster than running them, and
 * enough to learn how much each workgroup does and which lines it touches. */
#ifndef WAVEFUSE_EMULATOR_TIMING_SURVEY_H
#define WAVEFUSE_EMULATOR_TIMING_SURVEY_H

#include "emulator/dispatch.h"
#include "emulator/timing/chip.h"
#include "emulator/timing/flow.h"

/* What a wave does. Its `cycles` only rank and order: they count no stall and no overlap. */
typedef struct {
  int64_t cycles;
  int64_t transfers; /* global accesses */
} Work;

typedef struct {
  void (*on_access)(void *state, const Instruction *instruction, const Access *access,
                    int64_t cycle);
  void *state;
} AccessObserver;

typedef struct Survey Survey;

/* `observer` may be null, which makes the slice smaller. The survey's memory is the context's. */
WfStatus begin_survey(Context *cx, const Dispatch *dispatch, const Flow *flow,
                      const AccessObserver *observer, Survey **begun);

WfStatus survey_wave(Context *cx, Survey *survey, int64_t workgroup, int32_t wave, Work *work);

#endif
