/* Starts the waves of a workgroup as the hardware does, and runs them in turn. */
#ifndef WAVEFUSE_EMULATOR_WORKGROUP_H
#define WAVEFUSE_EMULATOR_WORKGROUP_H

#include "emulator/wave.h"

/* A wave that runs more instructions than this is taken to be in a runaway loop. */
enum { MAX_WAVE_INSTRUCTIONS = 1 << 25 };

/* Room for one workgroup at a time, in the context's memory. Null if there is none. */
Workgroup *create_workgroup(Context *cx, const Dispatch *dispatch);

/* The observer may be null. A fault goes to the context that the workgroup was created in. */
WfStatus run_workgroup(Workgroup *group, int64_t index, const Observer *observer);

/* The parts of `run_workgroup`, for following one wave of workgroup `group->index` alone. */
void start_wave(Workgroup *group, int32_t index);
void step_wave(Wave *wave, const Observer *observer);

#endif
