/* What a code object's metadata says, and mgpuLaunchKernel is not told. */
#ifndef WAVEFUSE_TOOLS_RUNNER_KERNEL_INFO_H
#define WAVEFUSE_TOOLS_RUNNER_KERNEL_INFO_H

#include "isa/metadata.h"
#include "plan/plan.h"

/* In the form of a code object's. */
WfStatus read_ptx_metadata(Context *cx, const char *ptx, json_t **metadata);

Line metadata_chip(const json_t *metadata);

/* Copies each value to where the kernel's entry says, and gives the bytes that they take. */
WfStatus place_arguments(Context *cx, const json_t *kernel, void *const *values, size_t count,
                         char kernarg[MAX_KERNARG_BYTES], size_t *size);

#endif
