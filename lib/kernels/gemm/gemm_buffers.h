/* Shares LDS out among a gemm's operands and their scales. */
#ifndef WAVEFUSE_KERNELS_GEMM_GEMM_BUFFERS_H
#define WAVEFUSE_KERNELS_GEMM_GEMM_BUFFERS_H

#include "kernels/gemm/gemm_sizes.h"

/* Gives each loader its buffers, and the scales their tiles. Returns the bytes of LDS that a
 * workgroup may take without crowding another out. */
int32_t plan_buffers(const Job *job, KernelPlan *p);

/* A side's tile may take all the lines that a unit can have in flight, and its scales would then be
 * a whole trip late. With a further buffer, they are copied a tile earlier. */
void advance_scales(KernelPlan *p, int32_t room);

#endif
