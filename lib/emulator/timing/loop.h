/* The steady loop: the innermost one whose hot path does the most matrix work. */
#ifndef WAVEFUSE_EMULATOR_TIMING_LOOP_H
#define WAVEFUSE_EMULATOR_TIMING_LOOP_H

#include "emulator/timing/chip.h"
#include "emulator/timing/flow.h"

typedef struct {
  int32_t head;     /* its first instruction, or NO_TARGET if no loop has a product */
  const bool *body; /* by block */
  LoopFigures figures;
} SteadyLoop;

WfStatus find_steady_loop(Context *cx, const ChipTiming *chip, const Flow *flow, SteadyLoop *loop);

#endif
