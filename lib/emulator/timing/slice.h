/* The few instructions of a kernel that decide where its waves go and what they fetch. */
#ifndef WAVEFUSE_EMULATOR_TIMING_SLICE_H
#define WAVEFUSE_EMULATOR_TIMING_SLICE_H

#include "emulator/timing/flow.h"

typedef enum {
  SLICE_SKIP,
  SLICE_RUN,
  SLICE_ZERO,    /* a test of data, which the slice does not have: it comes out false */
  SLICE_ADDRESS, /* a global access, of which only the addresses matter */
} SliceAction;

/* An action for each instruction of the code. */
WfStatus find_slice(Context *cx, const Flow *flow, bool with_addresses, const SliceAction **slice);

#endif
