/* What every kernel must fit into, and a closed-form guess at its cycles. */
#ifndef WAVEFUSE_KERNELS_BUDGET_H
#define WAVEFUSE_KERNELS_BUDGET_H

#include "kernels/kernels.h"
#include "tile/fragments.h"

/* Each fails with WF_MISFIT. */
WfStatus choose_geometry(Context *cx, const Job *job, const Cut *cut, DType fed, DType held,
                         KernelSpec *kernel);
WfStatus check_lds(Context *cx, const Job *job, const KernelSpec *kernel);
WfStatus check_tile_registers(Context *cx, const KernelSpec *kernel, int32_t registers);
WfStatus check_grid(Context *cx, const Geometry *g, int64_t workgroups);

int32_t registers_taken(const Geometry *g, int32_t accumulators, int32_t others);
int32_t register_budget(const KernelSpec *kernel);
int32_t resident_workgroups(const KernelSpec *kernel); /* in a compute unit */
int32_t job_compute_units(const Job *job);
int32_t job_chiplets(const Job *job);

/* A kernel that is a loop over tiles. Cycles and counts are one wave's, in one step. */
typedef struct {
  const KernelSpec *kernel;
  int64_t workgroups;
  double mean_steps, longest_steps;
  double matrix_cycles, vector_cycles, memory_cycles; /* the last to issue reads and copies */
  double lds_bytes, fetched_bytes, line_bytes;        /* the workgroup's */
  int32_t round_trips;                                /* to memory, that it waits for */
  int32_t steps_ahead;                                /* that its loads run */
  bool staggered;
  int32_t output_registers, merging_waves, splits;
  double start_cycles;
  double bytes, partial_bytes; /* that the whole grid must move */
} Workload;

/* Adds what copying and reading one tile of the feed costs. */
void add_feed_work(const FeedSpec *feed, Workload *work);

void add_workload(const Job *job, const Workload *work, Resources *resources);

#endif
