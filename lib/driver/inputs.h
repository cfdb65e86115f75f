#ifndef WAVEFUSE_DRIVER_INPUTS_H
#define WAVEFUSE_DRIVER_INPUTS_H

#include "driver/harness.h"
#include "problem/problem.h"
#include "runtime/backend.h"

/* A tensor as the -rand flags say. The values depend on the seed and the tensor's name. */
WfStatus generate_input(Context *cx, const Harness *harness, const Tensor *tensor,
                        Contents *contents);

/* Fills a tensor of run-time values from the problem. False if it is not one. */
bool fill_run_time_values(const Problem *problem, const Tensor *tensor, void *data);

/* Sets what lies past each cache position to NaN, in K or V. Leaves any other tensor alone. */
void spoil_unused_cache(const Problem *problem, const int32_t *positions, const Tensor *tensor,
                        void *data);

#endif
