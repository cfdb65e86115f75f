/* What the waves of one workgroup did when it really ran: all that a replay needs to time it. */
#ifndef WAVEFUSE_EMULATOR_TIMING_RECORDING_H
#define WAVEFUSE_EMULATOR_TIMING_RECORDING_H

#include "emulator/dispatch.h"
#include "emulator/timing/chip.h"
#include "emulator/timing/list.h"

typedef struct {
  int32_t instruction;
  union {
    struct {
      uint16_t cycles, conflicts; /* in the banks; of those, the ones that conflicts added */
      uint8_t request_cycles, reply_cycles; /* on the bus */
    } lds;
    struct {
      uint16_t lines, bytes;
    } global;
  };
} Event;

typedef struct {
  int32_t wave_count;
  List events[MAX_WAVES];
} Recording;

/* Start from `{0}`, and free the recording even if this fails. */
WfStatus record_workgroup(Context *cx, const ChipTiming *chip, const Dispatch *dispatch,
                          int64_t workgroup, Recording *recording);
void free_recording(Recording *recording);

enum { MAX_LINES = 2 * LANES };

/* The distinct cache lines that a global access touches. Returns how many. */
int32_t list_lines(const Access *access, int32_t access_bytes, uint64_t lines[MAX_LINES]);

#endif
