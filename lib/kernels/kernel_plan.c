#include "kernels/kernel_plan.h"

#include "kernels/work_list.h"
#include "tile/fragments.h"
#include "tile/function.h"
#include "tile/pipeline.h"

/* More workgroups than this on a unit hide no more latency, so a work list does not split for them.
 */
enum { MOST_BALANCED = 2 };

enum { MAX_THREADS = 1024, SIMD_LANES = 512, REGISTER_GRANULE = 8 };

static int32_t simd_waves(const MmaLayout *mma) {
  return ceil_div(mma->waves, mma->microarch->simds);
}

static WfStatus add_producers(Context *cx, const Job *job, const TileConfig *config,
                              KernelSpec *spec) {
  const MmaLayout *mma = &spec->mma;
  const MatrixInstruction *for_teams = mma->matrix->for_teams;
  if (!for_teams || (for_teams->coarse_sums && !accepts_coarse_sums(job->problem)))
    return fail(cx, WF_MISFIT, "%s has no schedule %d for %s", job->chip->name, config->schedule,
                dtype_name(mma->matrix->input));
  spec->producers = mma->microarch->simds;
  if (mma->waves % spec->producers || config->waves_per_eu)
    return fail(cx, WF_MISFIT, "schedule %d needs whole teams of %d waves, and a wavesPerEU of 0",
                config->schedule, spec->producers);
  return WF_OK;
}

WfStatus choose_mma(Context *cx, const Job *job, const TileConfig *config, DType streamed,
                    DType held, KernelSpec *spec) {
  const Microarch *microarch = job->chip->microarch;
  const MatrixInstruction *matrix =
      find_matrix_instruction(job->chip, streamed, held, config->mn_per_xdl);
  if (!matrix)
    return fail(cx, WF_MISFIT, "%s has no %dx%d matrix instruction for %s", job->chip->name,
                config->mn_per_xdl, config->mn_per_xdl, dtype_name(streamed));
  const int32_t waves =
      config->m_per_block / config->m_per_wave * (config->n_per_block / config->n_per_wave);
  *spec = (KernelSpec){{microarch, matrix, waves}, .waves_per_simd = config->waves_per_eu};
  if (config->schedule >= SCHEDULE_PIPELINED)
    TRY(add_producers(cx, job, config, spec));
  if (launched_threads(spec) > MAX_THREADS)
    return fail(cx, WF_MISFIT, "it needs %d threads, and a workgroup has at most %d",
                launched_threads(spec), MAX_THREADS);
  if (config->waves_per_eu && config->waves_per_eu < simd_waves(&spec->mma))
    return fail(cx, WF_MISFIT, "wavesPerEU is %d, but one workgroup puts %d waves on a SIMD",
                config->waves_per_eu, simd_waves(&spec->mma));
  return WF_OK;
}

bool needs_accumulators(const Microarch *microarch, int32_t registers) {
  return min_i32(registers, microarch->wave_registers) > microarch->vector_registers;
}

int32_t register_budget(const KernelSpec *spec) {
  if (spec->producers)
    return consumer_registers(spec);
  const int32_t sharing = max_i32(max_i32(simd_waves(&spec->mma), spec->waves_per_simd), 1);
  const Microarch *microarch = spec->mma.microarch;
  return min_i32(microarch->simd_registers / sharing / REGISTER_GRANULE * REGISTER_GRANULE,
                 microarch->wave_registers);
}

int32_t registers_taken(const MmaLayout *mma, int32_t accumulators, int32_t others) {
  return mma->microarch->accumulators_apart ? max_i32(accumulators, others) : accumulators + others;
}

WfStatus check_tile_registers(Context *cx, const KernelSpec *spec, int32_t registers) {
  if (registers > register_budget(spec))
    return fail(cx, WF_MISFIT, "its tiles alone need %d registers a lane, and a wave has %d",
                registers, register_budget(spec));
  return WF_OK;
}

bool kernel_may_spill(const KernelPlan *p) {
  return p->spec.registers + p->work.doubtful_registers + SPARE_REGISTERS >
         register_budget(&p->spec);
}

WfStatus check_grid(Context *cx, const MmaLayout *mma, Size workgroups) {
  const int64_t most = min_i64(UINT32_MAX / workgroup_threads(mma), INT32_MAX);
  return limit_size(cx, WF_MISFIT, workgroups, most, "workgroups");
}

int32_t product_cycles(const KernelPlan *p, const LoaderSpec *loader) {
  return row_blocks(p) * loader_fragments(loader) * step_cycles(&loader->mma);
}

int32_t loader_registers(const KernelPlan *p) {
  int32_t registers = 0;
  for (int32_t i = 0; i < p->loader_count; i++)
    registers += p->spec.producers ? 1 : loader_shape(&p->loaders[i]).registers;
  return registers;
}

WfStatus place_loaders(Context *cx, KernelPlan *p) {
  for (LoaderSpec *loader = p->loaders; loader < p->loaders + p->loader_count; loader++) {
    TRY(check_loader(cx, loader));
    loader->lds_offset = p->spec.lds_bytes;
    p->spec.lds_bytes +=
        (loader->buffers + loader->spare_buffers) * loader_shape(loader).buffer_bytes;
  }
  return WF_OK;
}

void use_staging(KernelPlan *p) {
  if (p->loads_by_lines || p->stores_by_lines)
    p->spec.lds_bytes = max_i32(p->spec.lds_bytes, p->staging_offset + staging_bytes(&p->spec.mma));
}

WfStatus finish_kernel_plan(Context *cx, const Job *job, KernelPlan *p) {
  const int32_t lds_bytes = job->chip->microarch->lds_bytes;
  if (p->spec.lds_bytes > lds_bytes)
    return fail(cx, WF_MISFIT, "it needs %d bytes of LDS, and %s has %d", p->spec.lds_bytes,
                job->chip->name, lds_bytes);
  if (job->lists_work) {
    p->scheduler.order = BY_LIST;
    p->scheduler.list.section = job_chiplets(job);
    p->scheduler.list.unit_residents =
        min_i32(resident_workgroups(&p->spec, p->spec.registers, 1), MOST_BALANCED);
    p->scheduler.list.resident = job_compute_units(job) * p->scheduler.list.unit_residents;
    p->scheduler.list.most_splits = min_i32(job->config.tiles[0].split_k, MAX_SPLITS);
  }
  p->scheduler.reversed =
      job->problem->reverse_grid && !p->scheduler.longest_first && !job->lists_work;
  if (may_split(&p->scheduler)) {
    TRY(plan_combine(cx, job, &p->scheduler, &p->combine));
    TRY(check_grid(cx, &p->combine.spec.mma, p->combine.workgroups));
  }
  for (int32_t i = 0; i < p->loader_count; i++)
    add_loader_work(&p->loaders[i], &p->work);
  return check_grid(cx, &p->spec.mma, launched_workgroups(&p->scheduler));
}

int32_t resident_workgroups(const KernelSpec *spec, double registers, int32_t units) {
  if (spec->producers)
    return units;
  const Microarch *microarch = spec->mma.microarch;
  const int32_t waves =
      min_i32((int32_t)(microarch->simd_registers / registers), SIMD_LANES / microarch->wave_size);
  return max_i32(1, min_i32(units * microarch->lds_bytes / spec->lds_bytes,
                            waves * units * microarch->simds / spec->mma.waves));
}

KernelBuilder begin_planned_kernel(Builder *b, const KernelPlan *p, Plan *plan, const char *name,
                                   const char *suffix) {
  if (p->scheduler.order == BY_LIST)
    emit_work_list(b, &p->scheduler, &p->spec.mma, plan, format_line("%s%s", name, suffix).text);
  if (may_split(&p->scheduler))
    add_partial_results(&p->scheduler, &p->combine, plan);
  Size workgroups = launched_workgroups(&p->scheduler);
  if (p->persistent_workgroups)
    workgroups = size_min(workgroups, p->persistent_workgroups);
  return begin_kernel(b, &p->spec, plan, name, suffix, workgroups);
}

void end_planned_kernel(KernelBuilder *kb, const KernelPlan *p) {
  end_kernel(kb);
  if (may_split(&p->scheduler))
    emit_combine(kb->b, p->problem, &p->scheduler, &p->combine, kb->plan, kb->launch->kernel);
}

void store_result(KernelBuilder *kb, const KernelPlan *p, const TensorView *view,
                  const Tile *tile) {
  if (p->stores_by_lines && !has_strided_columns(&view->ref) &&
      can_move_by_lines(view->ref.type, fixed_size(view->row_length.constant)))
    store_tile_by_lines(kb, view, tile, p->staging_offset);
  else
    store_tile(kb, view, tile);
}
