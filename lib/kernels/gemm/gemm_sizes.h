/* The sizes of out = f(A.B), and of its tiles. */
#ifndef WAVEFUSE_KERNELS_GEMM_GEMM_SIZES_H
#define WAVEFUSE_KERNELS_GEMM_GEMM_SIZES_H

#include "kernels/kernel_plan.h"

/* A's AXIS_MN gives the output's rows, and B's its columns. */
typedef struct {
  Size batch;
  Matrix a, b;
  Matrix a_scales, b_scales; /* with no tensor if the product has none */
  TensorId out;
  DType out_type;
  bool transposed_out;
} Product;

/* The loaders. A transposed output swaps A and B, so that a lane always holds stretches of a row in
 * memory. */
enum { ROWS, COLUMNS, ROW_SCALES, COLUMN_SCALES };

enum { MAX_LEAD = 5 };

static inline int32_t tile_rounds(const KernelPlan *p) {
  return steps_in(&p->spec.mma, p->loaders[ROWS].tile[AXIS_K]) / p->round_steps;
}

static inline bool is_staggered(const KernelPlan *p) { return p->leads[ROWS] != p->leads[COLUMNS]; }

/* The splits that every tile has. */
static inline int32_t even_splits(const TileScheduler *s) {
  return s->splits_some ? 1 : (int32_t)s->splits.value;
}

static inline int32_t steps_of_split(const KernelPlan *p) {
  const LoaderSpec *rows = &p->loaders[ROWS];
  return ceil_div(planned_extent(&rows->matrix, AXIS_K),
                  rows->tile[AXIS_K] * even_splits(&p->scheduler));
}

#endif
