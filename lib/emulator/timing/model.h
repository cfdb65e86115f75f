/* The timing model. The manual's page on it gives the method. */
#ifndef WAVEFUSE_EMULATOR_TIMING_MODEL_H
#define WAVEFUSE_EMULATOR_TIMING_MODEL_H

#include "emulator/dispatch.h"
#include "emulator/timing/chip.h"

/* Zero units are the full chip. */
WfStatus find_machine(Context *cx, const char *chip, int32_t units, Machine *machine);

ChipFigures describe_machine(const Machine *machine);

WfStatus describe_kernel(Context *cx, const Dispatch *dispatch, KernelFigures *figures);

/* Runs only some workgroups, so the launch's outputs are incomplete. What the profile points to is
 * the context's. */
WfStatus profile_dispatch(Context *cx, const Dispatch *dispatch, int32_t units,
                          const ProfileOptions *options, LaunchProfile *profile);

#endif
