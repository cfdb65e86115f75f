/* Upstream's lowerings to rocdl and nvvm call the vendor's device library for most of the math
 * dialect. We define the common functions ourselves, so that compiling needs neither ROCm nor CUDA.
 */
#ifndef WAVEFUSE_PASSES_OFFLOAD_DEVICE_MATH_H
#define WAVEFUSE_PASSES_OFFLOAD_DEVICE_MATH_H

#include "ir/builder.h"
#include "target/target.h"

/* Whether this op of the math dialect can run on the device. */
bool has_device_math(MlirOperation op);

/* Gives a body to each function that the module only declares. */
WfStatus define_device_math(Context *cx, Builder *b, MlirOperation gpu_module, const Chip *chip);

#endif
