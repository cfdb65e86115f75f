/* A kernel's tiles, LDS layout, registers and grid, worked out once from the problem and the
 * config. The cost estimate and the emitter both read it. */
#ifndef WAVEFUSE_KERNELS_KERNEL_PLAN_H
#define WAVEFUSE_KERNELS_KERNEL_PLAN_H

#include "kernels/combine.h"
#include "kernels/softmax_schedule.h"
#include "kernels/tile_scheduler.h"
#include "kernels/workload.h"

enum { MAX_LOADERS = 4 };

enum { SPARE_REGISTERS = 4 }; /* that our count must leave */

/* What the addresses of a tensor of the scores' shape may take, if a launch gives its strides. */
enum { STRIDED_TERM_REGISTERS = 12 };

typedef struct {
  const Problem *problem;
  KernelSpec spec;
  TileScheduler scheduler;
  int32_t loader_count;
  LoaderSpec loaders[MAX_LOADERS];
  Combine combine; /* of a sum that is split */
  Workload work;

  Matrix held[2];   /* operands that stay in registers, such as Q */
  bool halves_held; /* to save registers, on chips whose lanes would hold them twice over */

  /* Rows pass through a staging area in LDS, so that each access covers whole cache lines. */
  bool loads_by_lines, stores_by_lines;
  int32_t staging_offset;

  /* The fused main loop's. In ping-pong, half the waves run a phase behind the rest, so that one
   * half computes while the other reads LDS. */
  bool ping_pong, last_keys_first, skips_rowless_waves;
  bool awaits_values_early;
  bool stages_in_buffer;      /* Q, so that the copies to that buffer must wait */
  bool reads_across_barriers; /* a product's first fragments are read under the one before */
  SoftmaxSchedule softmax;
  int32_t copies_in_flight;
  int32_t bias_lds_offset;   /* where the bias is staged; 0 if it is not */
  int32_t prefetch_distance; /* in the grid, to the workgroup whose Q is prefetched; 0 for none */
  int32_t spare_lds_offset;  /* where that prefetch lands, or the backward pass stages its terms */

  /* For a wave that needs more than the vector registers, and so has a SIMD to itself. */
  bool holds_in_accumulators; /* the operands in `held`, or gemm's sums */
  bool waits_in_pairs;        /* one wait for LDS serves two fragments */

  int32_t fetched_registers; /* the backward pass's, for the tensors that the scores read */

  /* gemm's. */
  int32_t round_steps;    /* that a wave reads at once */
  int32_t leads[2];       /* by side, the rounds by which reads run ahead of products */
  Matrix given_scales[2]; /* by side, those that a launch transposes for their loaders */

  /* A pipeline's: see roles.h. */
  int32_t persistent_workgroups; /* if not 0, only so many are launched, and share out the tiles */
  int32_t parked_steps[2], parked_offsets[2]; /* of the held operands, in LDS */
  int32_t delivery_offset; /* where the producers put the held rows; 0 if they do not */
} KernelPlan;

/* Blocks of rows in a wave's tile. */
static inline int32_t row_blocks(const KernelPlan *p) {
  return blocks_in(&p->spec.mma, p->scheduler.wave_rows);
}

/* Those of a wave's result of the product with this loader's tile. */
static inline int32_t column_blocks(const LoaderSpec *loader) {
  return blocks_in(&loader->mma, loader->wave_tile[AXIS_MN]);
}

static inline int32_t result_registers(const KernelPlan *p, const LoaderSpec *loader) {
  return row_blocks(p) * column_blocks(loader) * block_items(&loader->mma);
}

/* Cycles for which that product holds the matrix pipe. */
int32_t product_cycles(const KernelPlan *p, const LoaderSpec *loader);

/* ---- Planning. What does not fit fails with WF_MISFIT. */

/* Chooses the matrix instruction, and so the lanes' layout. */
WfStatus choose_mma(Context *cx, const Job *job, const TileConfig *config, DType streamed,
                    DType held, KernelSpec *spec);

int32_t registers_taken(const MmaLayout *mma, int32_t accumulators, int32_t others);
int32_t register_budget(const KernelSpec *spec);

/* So many are more than the vector registers, on a chip that has accumulator registers too. */
bool needs_accumulators(const Microarch *microarch, int32_t registers);

WfStatus check_tile_registers(Context *cx, const KernelSpec *spec, int32_t registers);
bool kernel_may_spill(const KernelPlan *p);
int32_t loader_registers(const KernelPlan *p);

/* Gives each loader its buffers in LDS, in turn. */
WfStatus place_loaders(Context *cx, KernelPlan *p);
void use_staging(KernelPlan *p);

WfStatus check_grid(Context *cx, const MmaLayout *mma, Size workgroups);

/* Checks LDS and the grids, and adds the loaders' work. */
WfStatus finish_kernel_plan(Context *cx, const Job *job, KernelPlan *p);

/* The workgroups that fit in so many compute units together, if a wave takes these registers. */
int32_t resident_workgroups(const KernelSpec *spec, double registers, int32_t units);

/* ---- Emitting. */

/* Adds the workspace too, and the planning launch if there is one. */
KernelBuilder begin_planned_kernel(Builder *b, const KernelPlan *p, Plan *plan, const char *name,
                                   const char *suffix);

/* Emits the combining launch, too, if there may be one. */
void end_planned_kernel(KernelBuilder *kb, const KernelPlan *p);

/* The epilogue's store, by lines if the plan says so. */
void store_result(KernelBuilder *kb, const KernelPlan *p, const TensorView *view, const Tile *tile);

#endif
