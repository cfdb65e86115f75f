#include "kernels/budget.h"

#include <inttypes.h>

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
