/* Plans out = f(A.B), with both sides streaming through LDS. */
#ifndef WAVEFUSE_KERNELS_GEMM_GEMM_PLAN_H
#define WAVEFUSE_KERNELS_GEMM_GEMM_PLAN_H

#include "kernels/gemm/gemm_sizes.h"

WfStatus check_product_limits(Context *cx, const Product *product);

WfStatus plan_product(Context *cx, const Job *job, const TileConfig *config, Size splits,
                      const Product *product, KernelPlan *p);

#endif
