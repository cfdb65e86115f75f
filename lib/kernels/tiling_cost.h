/* Closed-form guesses at what a tiling costs. */
#ifndef WAVEFUSE_KERNELS_TILING_COST_H
#define WAVEFUSE_KERNELS_TILING_COST_H

#include "kernels/tiling.h"

/* The most that are live at once. */
int32_t peak_registers(const Tiling *t);

Workload tiling_workload(const Job *job, const Tiling *t);

#endif
