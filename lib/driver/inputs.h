#ifndef WAVEFUSE_DRIVER_INPUTS_H
#define WAVEFUSE_DRIVER_INPUTS_H

#include "driver/harness.h"
#include "runtime/backend.h"

/* A tensor as the -rand flags say. The values depend on the seed and the tensor's name. */
WfStatus generate_input(Context *cx, const Harness *harness, const Tensor *tensor,
                        Contents *contents);

#endif
