/* The second launch of an attention whose keys were split among workgroups. */
#ifndef WAVEFUSE_KERNELS_COMBINE_H
#define WAVEFUSE_KERNELS_COMBINE_H

#include "kernels/tiling.h"

/* f32 [rows, splits, values], not yet divided by the total, and [rows, splits, peak and total]. */
#define PARTIAL_OUT "partial_out"
#define PARTIAL_SOFTMAX "partial_softmax"

enum { PEAK_COLUMN, TOTAL_COLUMN, SOFTMAX_COLUMNS };

/* Adds the workspace to the plan. */
void plan_partial_results(const Tiling *tiling, Plan *plan);

int64_t combine_workgroups(const Job *job, const Tiling *tiling);
void plan_combine(const Job *job, const Tiling *tiling, const char *name, Plan *plan);
void emit_combine(Builder *b, const Job *job, const Tiling *tiling, const Plan *plan);

#endif
