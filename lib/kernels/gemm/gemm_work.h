/* Counts a gemm's work, for the cost estimate. */
#ifndef WAVEFUSE_KERNELS_GEMM_GEMM_WORK_H
#define WAVEFUSE_KERNELS_GEMM_GEMM_WORK_H

#include "kernels/gemm/gemm_sizes.h"

/* Summed over the batch. */
double matrix_bytes(const KernelPlan *p, const Matrix *matrix);

/* Sets `work`, but for what the loaders add. The main kernel stores results of this type. */
void count_product_work(const Job *job, DType stored, KernelPlan *p);

#endif
