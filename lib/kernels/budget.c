#include "kernels/budget.h"

#include <inttypes.h>
#include <math.h>

enum { MAX_THREADS = 1024, MAX_SIMD_WAVES = 8, REGISTER_GRANULE = 8 };

static int32_t simd_waves(const Geometry *g) { return ceil_div(g->waves, g->design->simds); }

WfStatus choose_geometry(Context *cx, const Job *job, const Cut *cut, DType fed, DType held,
                         KernelSpec *kernel) {
  const Design *design = job->chip->design;
  const MatrixInstruction *matrix = find_matrix_instruction(job->chip, fed, held, cut->mn_per_xdl);
  if (!matrix)
    return fail(cx, WF_MISFIT, "%s has no %dx%d matrix instruction for %s", job->chip->name,
                cut->mn_per_xdl, cut->mn_per_xdl, dtype_name(fed));
  const int32_t waves = cut->m_per_block / cut->m_per_wave * (cut->n_per_block / cut->n_per_wave);
  if (waves * design->wave_size > MAX_THREADS)
    return fail(cx, WF_MISFIT, "it needs %d threads, and a workgroup has at most %d",
                waves * design->wave_size, MAX_THREADS);
  *kernel = (KernelSpec){{design, matrix, waves}, .waves_per_simd = cut->waves_per_eu};
  if (cut->waves_per_eu && cut->waves_per_eu < simd_waves(&kernel->geometry))
    return fail(cx, WF_MISFIT, "wavesPerEU is %d, but one workgroup puts %d waves on a SIMD",
                cut->waves_per_eu, simd_waves(&kernel->geometry));
  return WF_OK;
}

WfStatus check_lds(Context *cx, const Job *job, const KernelSpec *kernel) {
  if (kernel->lds_bytes > job->chip->design->lds_bytes)
    return fail(cx, WF_MISFIT, "it needs %d bytes of LDS, and %s has %d", kernel->lds_bytes,
                job->chip->name, job->chip->design->lds_bytes);
  return WF_OK;
}

int32_t register_budget(const KernelSpec *kernel) {
  const int32_t sharing =
      max_i32(max_i32(simd_waves(&kernel->geometry), kernel->waves_per_simd), 1);
  const Design *design = kernel->geometry.design;
  return min_i32(design->simd_registers / sharing / REGISTER_GRANULE * REGISTER_GRANULE,
                 design->wave_registers);
}

int32_t registers_taken(const Geometry *g, int32_t accumulators, int32_t others) {
  return g->design->accumulators_apart ? max_i32(accumulators, others) : accumulators + others;
}

WfStatus check_tile_registers(Context *cx, const KernelSpec *kernel, int32_t registers) {
  if (registers > register_budget(kernel))
    return fail(cx, WF_MISFIT, "its tiles alone need %d registers a lane, and a wave has %d",
                registers, register_budget(kernel));
  return WF_OK;
}

WfStatus check_grid(Context *cx, const Geometry *g, int64_t workgroups) {
  if (workgroups > UINT32_MAX / workgroup_threads(g))
    return fail(cx, WF_MISFIT, "its %" PRId64 " workgroups have 2^32 threads or more", workgroups);
  return WF_OK;
}

int32_t resident_workgroups(const KernelSpec *kernel) {
  const Geometry *g = &kernel->geometry;
  const int32_t waves = min_i32(g->design->simd_registers / kernel->registers, MAX_SIMD_WAVES);
  return max_i32(
      1, min_i32(g->design->lds_bytes / kernel->lds_bytes, waves * g->design->simds / g->waves));
}

int32_t job_compute_units(const Job *job) {
  return job->problem->compute_units ? job->problem->compute_units : job->chip->compute_units;
}

int32_t job_chiplets(const Job *job) {
  return job->problem->chiplets ? job->problem->chiplets : job->chip->chiplets;
}

void add_feed_work(const FeedSpec *feed, Workload *work) {
  const Geometry *g = &work->kernel->geometry;
  const FeedShape shape = feed_shape(g, feed);
  const int32_t fragments = feed->of_scales ? 0 : feed_fragments(g, feed);
  const int32_t row_bytes =
      ceil_div(feed->tile[feed->matrix.contiguous] * dtype_bits(feed->matrix.type), 8);
  const Axis across = other_axis(feed->matrix.contiguous);
  work->memory_cycles +=
      shape.issue_cycles + fragments * fragment_reads(g, feed, &shape) * g->design->issue.vector;
  work->lds_bytes +=
      g->waves * fragments * g->design->wave_size * fragment_bytes(g) + 2 * shape.buffer_bytes;
  const int32_t rows = min_i32(feed->tile[across], feed->matrix.extent[across]);
  const bool whole_rows =
      feed->tile[feed->matrix.contiguous] >= feed->matrix.extent[feed->matrix.contiguous];
  work->fetched_bytes += rows * row_bytes;
  work->line_bytes += rows * (whole_rows ? row_bytes : round_up(row_bytes, LINE_BYTES));
  work->round_trips += shape.round_trips + (feed->buffers == 1 && !shape.patch.turns);
  work->steps_ahead = max_i32(work->steps_ahead, max_i32(feed->buffers - 1, 1));
}

/* Cycles and bytes a cycle, fitted to the timing model on gfx950. */
enum {
  LAUNCH = 11500,
  ROUND_TRIP = 600,
  STEP_LATENCY = 230,
  ENDS = 2000,
  END_PER_WAVE = 150,
  END_PER_REGISTER = 30,
  MERGE = 2000,
  MERGE_PER_REGISTER = 14,
  COMBINE = 2500,
  COMBINE_PER_SPLIT = 45,
  MEMORY_TRIP = 1400,
  CACHE_TO_UNIT = 64,
  MEMORY_TO_UNIT = 32,
};

/* One step of each of the workgroups that share a compute unit. */
static double step_time(const Workload *w, int32_t sharing) {
  const Geometry *g = &w->kernel->geometry;
  const double vector = w->vector_cycles + w->matrix_cycles / g->matrix->cycles * matrix_hold(g);
  /* Waves that are not kept apart get in each other's way, the more so with vector work. */
  const double contention =
      w->staggered ? 1 : 1.15 + 0.4 * fmin(w->vector_cycles / w->matrix_cycles, 1);
  const double simd =
      ceil_div(sharing * g->waves, g->design->simds) * fmax(w->matrix_cycles, vector);
  const double alone = fmax(w->matrix_cycles, vector + w->memory_cycles) + STEP_LATENCY +
                       w->round_trips * ROUND_TRIP;
  const double busy =
      w->staggered ? fmax(simd + STEP_LATENCY / 4.0, 2 * w->memory_cycles + 3 * STEP_LATENCY) +
                         w->round_trips * ROUND_TRIP
                   : fmax(sharing * g->waves > g->design->simds ? contention * simd : 0, alone);
  return fmax(busy, sharing * fmax(w->lds_bytes / g->design->lds_bytes_per_cycle,
                                   w->line_bytes / CACHE_TO_UNIT));
}

void add_workload(const Job *job, const Workload *w, Resources *resources) {
  const double workgroups = (double)w->workgroups,
               per_unit = ceil(workgroups / job_compute_units(job));
  const int32_t sharing = (int32_t)fmin(per_unit, resident_workgroups(w->kernel));
  const double merge = w->merging_waves > 1
                           ? MERGE + MERGE_PER_REGISTER * w->merging_waves * w->output_registers
                           : 0;
  const double ends = ENDS + END_PER_WAVE * w->kernel->geometry.waves + w->start_cycles +
                      END_PER_REGISTER * w->output_registers + merge;
  const double compute = fmax(per_unit / sharing * (w->mean_steps * step_time(w, sharing) + ends),
                              w->longest_steps * step_time(w, 1) + ends);
  const double bandwidth = job->chip->memory_bytes_per_cycle;
  const double units = fmin(workgroups, job_compute_units(job));
  const double unit_rate = fmin(MEMORY_TO_UNIT * w->fetched_bytes / w->line_bytes,
                                sharing * w->steps_ahead * w->fetched_bytes / MEMORY_TRIP);
  const double memory = w->bytes / fmin(bandwidth, units * unit_rate) + ends + step_time(w, 1);
  const double combining = w->partial_bytes > 0 ? LAUNCH + COMBINE + COMBINE_PER_SPLIT * w->splits +
                                                      2 * w->partial_bytes / bandwidth
                                                : 0;
  /* The small share of the smaller figure breaks ties. */
  resources->cycles += LAUNCH + fmax(compute, memory) + 0.05 * fmin(compute, memory) + combining;
  resources->may_spill |= w->kernel->registers > register_budget(w->kernel);
}
