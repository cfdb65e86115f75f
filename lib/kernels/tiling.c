#include "kernels/tiling.h"

#include "tile/lanes.h"
#include "tile/prefetch.h"

#include <inttypes.h>

enum { MAX_THREADS = 1024, ROW_STATE_REGISTERS = 6, LOOSE_REGISTERS = 8 };

static int32_t output_registers(const Tiling *t) {
  const Geometry *g = &t->kernel.geometry;
  return t->lane_rows * blocks_in(g, t->v.tile[OUTER]) * block_items(g);
}

static int32_t resident_registers(const Tiling *t) {
  const int32_t q = t->lane_rows * steps_in(&t->kernel.geometry, t->sizes.depth);
  return q * FRAGMENT_REGISTERS + output_registers(t);
}

/* The most that are live at once. A step holds one tile's scores and the last one's weights. */
static int32_t peak_registers(const Tiling *t) {
  const Geometry *g = &t->kernel.geometry;
  const int32_t scores = lane_scores(t), packed = scores * dtype_bytes(t->sizes.type) / 4;
  int32_t passing = 2 * scores + packed;
  if (t->staggered) {
    const int32_t k = feed_fragments(g, &t->k) * FRAGMENT_REGISTERS + t->lane_rows * block_items(g);
    const int32_t v = feed_fragments(g, &t->v) * FRAGMENT_REGISTERS + packed;
    passing = max_i32(passing, scores + max_i32(k, v));
  } else {
    passing += (READ_AHEAD + 1) * FRAGMENT_REGISTERS;
  }
  return resident_registers(t) + passing + t->lane_rows * ROW_STATE_REGISTERS + LOOSE_REGISTERS +
         feed_shape(g, &t->k).registers + feed_shape(g, &t->v).registers;
}

static WfStatus arrange_waves(Context *cx, const Job *job, Tiling *t) {
  const Config *config = &job->config;
  const Design *design = job->chip->design;
  const MatrixInstruction *matrix =
      find_matrix_instruction(job->chip, t->sizes.type, t->sizes.type, config->mn_per_xdl);
  if (!matrix)
    return fail(cx, WF_MISFIT, "%s has no %dx%d matrix instruction for %s", job->chip->name,
                config->mn_per_xdl, config->mn_per_xdl, dtype_name(t->sizes.type));
  t->tile_rows = config->n_per_block;
  t->lane_rows = config->n_per_wave / matrix->size;
  t->row_waves = config->n_per_block / config->n_per_wave;
  t->key_waves = config->m_per_block / config->m_per_wave;
  const int32_t waves = t->row_waves * t->key_waves;
  if (waves * design->wave_size > MAX_THREADS)
    return fail(cx, WF_MISFIT, "it needs %d threads, and a workgroup has at most %d",
                waves * design->wave_size, MAX_THREADS);
  if (t->key_waves > 1 && config->m_per_wave & (config->m_per_wave - 1))
    return fail(cx, WF_MISFIT, "waves that share a tile's keys must each take a power of two");
  t->kernel = (KernelSpec){{design, matrix, waves}, .waves_per_simd = config->waves_per_eu};
  return WF_OK;
}

static WfStatus arrange_lds(Context *cx, const Job *job, Tiling *t) {
  const Geometry *g = &t->kernel.geometry;
  const TwoProducts *s = &t->sizes;
  const int32_t keys = job->config.m_per_block, wave_keys = job->config.m_per_wave;
  const int32_t values = min_i32(job->config.m_per_block_g1, s->values);
  const int32_t buffers = config_buffers(&job->config);
  t->k = (FeedSpec){s->type,
                    {keys, s->depth},
                    {wave_keys, s->depth},
                    s->k_contiguous,
                    s->k_contiguous == DEPTH ? s->depth : s->keys,
                    .moving = OUTER,
                    .loose_end = true,
                    .buffers = buffers};
  t->v = (FeedSpec){s->type,
                    {values, keys},
                    {values, wave_keys},
                    s->v_contiguous,
                    s->v_contiguous == OUTER ? s->values : s->keys,
                    .moving = DEPTH,
                    .buffers = buffers};
  const FeedShape k = feed_shape(g, &t->k), v = feed_shape(g, &t->v);
  t->copies_in_flight = (buffers - 1) * (copies_in_flight(&k) + copies_in_flight(&v));
  t->k_lds_offset = buffers * v.buffer_bytes;
  t->staging_offset = t->k_lds_offset + k.buffer_bytes;
  t->kernel.lds_bytes = t->k_lds_offset + buffers * k.buffer_bytes;
  const int32_t with_staging = t->staging_offset + staging_bytes(g);
  const bool stages = job->config.output_swizzle == 1 ||
                      (job->config.output_swizzle == 2 && with_staging <= g->design->lds_bytes);
  /* Staging Q holds the next copies back, which only pays when there is much of it. */
  t->loads_by_lines =
      stages && t->row_waves >= g->design->simds && can_move_by_lines(s->type, s->depth);
  t->stores_by_lines =
      stages && can_move_by_lines(job->config.split_k > 1 ? DTYPE_F32 : s->type, s->values);
  if (t->loads_by_lines || t->stores_by_lines)
    t->kernel.lds_bytes = max_i32(t->kernel.lds_bytes, with_staging);
  if (t->key_waves > 1)
    t->kernel.lds_bytes =
        max_i32(t->kernel.lds_bytes, across_waves_lds_bytes(g, output_registers(t)));
  if (t->kernel.lds_bytes > g->design->lds_bytes)
    return fail(cx, WF_MISFIT, "it needs %d bytes of LDS, and %s has %d", t->kernel.lds_bytes,
                job->chip->name, g->design->lds_bytes);
  return WF_OK;
}

static WfStatus arrange_registers(Context *cx, Tiling *t, int32_t *budget) {
  const Geometry *g = &t->kernel.geometry;
  const int32_t simd_waves = ceil_div(g->waves, g->design->simds);
  if (t->kernel.waves_per_simd && t->kernel.waves_per_simd < simd_waves)
    return fail(cx, WF_MISFIT, "wavesPerEU is %d, but one workgroup puts %d waves on a SIMD",
                t->kernel.waves_per_simd, simd_waves);
  *budget =
      g->design->simd_registers / max_i32(max_i32(simd_waves, t->kernel.waves_per_simd), 1) / 8 * 8;
  const int32_t least = resident_registers(t) + lane_scores(t);
  if (least > *budget)
    return fail(cx, WF_MISFIT, "its tiles alone need %d registers a lane, and a wave has %d", least,
                *budget);
  t->staggered = g->waves % (2 * g->design->simds) == 0 && t->k.buffers > 1;
  if (peak_registers(t) > *budget)
    t->staggered = false;
  t->kernel.registers = peak_registers(t);
  return WF_OK;
}

static WfStatus arrange_grid(Context *cx, const Job *job, Tiling *t) {
  const TwoProducts *s = &t->sizes;
  t->row_tiles = ceil_div(s->rows, t->tile_rows);
  t->value_tiles = ceil_div(s->values, t->v.tile[OUTER]);
  t->splits = job->config.split_k;
  const int64_t head_bytes = (int64_t)s->keys * (s->depth + s->values) * dtype_bytes(s->type);
  const int32_t chiplets = job->problem->chiplets ? job->problem->chiplets : job->chip->chiplets;
  t->section_heads =
      (int32_t)min_i64(chiplets * max_i64(job->chip->l2_bytes / head_bytes, 1), s->heads);
  const Geometry *g = &t->kernel.geometry;
  if (workgroup_count(t) > UINT32_MAX / (g->waves * g->design->wave_size))
    return fail(cx, WF_MISFIT, "its %" PRId64 " workgroups have 2^32 threads or more",
                workgroup_count(t));
  return WF_OK;
}

int32_t job_compute_units(const Job *job) {
  return job->problem->compute_units ? job->problem->compute_units : job->chip->compute_units;
}

int32_t resident_workgroups(const Tiling *t) {
  const Geometry *g = &t->kernel.geometry;
  const int32_t simd_waves = min_i32(g->design->simd_registers / t->kernel.registers, 8);
  return max_i32(1, min_i32(g->design->lds_bytes / t->kernel.lds_bytes,
                            simd_waves * g->design->simds / g->waves));
}

/* Where workgroups share a compute unit, one's start hides behind the others' work. */
static void arrange_prefetch(const Job *job, Tiling *t) {
  const Geometry *g = &t->kernel.geometry;
  const int32_t units = job_compute_units(job),
                lds_bytes = t->kernel.lds_bytes + prefetch_sink_bytes(g);
  const int64_t head_bytes = (int64_t)t->sizes.rows * t->sizes.depth * dtype_bytes(t->sizes.type);
  if (!t->staggered || resident_workgroups(t) > 1 || workgroup_count(t) <= units ||
      !t->loads_by_lines || head_bytes > INT32_MAX / 2 || lds_bytes > g->design->lds_bytes)
    return;
  t->prefetch_distance = units;
  t->sink_offset = t->kernel.lds_bytes;
  t->kernel.lds_bytes = lds_bytes;
  t->copies_in_flight++;
}

WfStatus choose_tiling(Context *cx, const Job *job, const TwoProducts *sizes, Tiling *tiling,
                       Resources *resources) {
  *tiling = (Tiling){*sizes};
  TRY(arrange_waves(cx, job, tiling));
  TRY(arrange_lds(cx, job, tiling));
  TRY(arrange_registers(cx, tiling, &resources->register_budget));
  TRY(arrange_grid(cx, job, tiling));
  arrange_prefetch(job, tiling);
  resources->lds_bytes = tiling->kernel.lds_bytes;
  resources->registers = tiling->kernel.registers;
  resources->cycles = estimate_cycles(job, tiling);
  return WF_OK;
}
