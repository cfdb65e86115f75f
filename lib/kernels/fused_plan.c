#include "kernels/fused_plan.h"

#include "kernels/fused_workload.h"
#include "kernels/roles.h"
#include "tile/fetch.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/prefetch.h"
#include "tile/product.h"

enum {
  LONGEST_RUN = 16,
  BANK_BYTES = 256,
  FEWEST_CARRYING_FRAGMENTS = 8, /* of a product that reads across a barrier */
  RAREST_ROWLESS = 24,           /* one wave in so many */
};

/* Registers. */
enum {
  ROW_STATE_REGISTERS = 6,
  LOOSE_REGISTERS = 10,
  DYNAMIC_REGISTERS = 4, /* for strides, and an ending for a split and one for none */
  ONES_REGISTERS = 2,
  PACKING_MARGIN = 8, /* that packed math leaves alone, as it needs aligned pairs */
  LONE_MARGIN = 32,   /* that must be left, for a lone wave to read further ahead */
};

/* An 8-bit V is widened to Q's type, or is of that type. */
static DType weight_type(const FusedSizes *s) {
  return dtype_is_float8(s->v.type) ? s->q.type : s->v.type;
}

/* The two products may take different types, and so different matrix instructions. */
static WfStatus choose_product(Context *cx, const Job *job, const FusedSizes *s, DType type,
                               int32_t depth, KernelPlan *p) {
  const TileConfig *config = &job->config.tiles[0];
  if (dtype_is_float8(type) && config->schedule >= SCHEDULE_PIPELINED &&
      !accepts_coarse_sums(job->problem))
    type = DTYPE_F16;
  TRY(choose_mma(cx, job, config, type, type, &p->spec));
  MmaLayout *mma = &p->spec.mma;
  const MatrixInstruction *deepest = deepest_matrix_instruction(mma->microarch, mma->matrix);
  if (depth % deepest->depth == 0)
    mma->matrix = deepest;
  if (mma->matrix->for_fused)
    mma->matrix = mma->matrix->for_fused;
  /* A team's instruction reads LDS itself, so it needs producers to convert 8-bit floats. */
  if (p->scheduler.column_waves == 1 && (p->spec.producers || !dtype_is_float8(s->k.type)))
    form_teams(mma);
  return WF_OK;
}

/* Those that would hold the grid up. If the longest tile of a triangle outlasts an even share of
 * the work, tiles get pieces of about one length. Otherwise the last round is split. */
static void choose_split_tiles(const Job *job, const FusedSizes *s, TileScheduler *grid) {
  if (size_at_most(grid->splits, 1))
    return;
  const int64_t tiles = tile_count(grid).value, rows = row_tiles(grid).value,
                splits = grid->splits.value,
                range = 2 * (int64_t)(s->keys_spanned - s->keys_per_row);
  if (!s->is_triangular || varies(tile_count(grid)) || range * splits <= s->keys_spanned ||
      rows == 1 ||
      (double)tiles * s->keys_per_row >= (double)s->keys_spanned * job_compute_units(job)) {
    split_first_tiles(grid, last_round_tiles(grid, job), 0);
    return;
  }
  const int64_t taper = tiles / rows * max_i64(rows * s->keys_spanned / (range * splits), 1);
  split_first_tiles(grid, fixed_size(min_i64(taper * (splits - 1), tiles)), (int32_t)taper);
  grid->section_heads = all_heads(grid);
}

static WfStatus plan_tiles(Context *cx, const Job *job, const FusedSizes *s, KernelPlan *p) {
  const TileConfig *config = &job->config.tiles[0];
  const int32_t keys = config->m_per_block, wave_keys = config->m_per_wave,
                depth = planned_extent(&s->k, AXIS_K);
  const int32_t values = min_i32(config->m_per_block_g1, planned_extent(&s->v, AXIS_MN));
  const int32_t buffers = is_double_buffered(config) ? 2 : 1;
  p->scheduler = (TileScheduler){
      .batch = s->batch,
      .group = s->group,
      .tile_rows = config->n_per_block,
      .wave_rows = config->n_per_wave,
      .column_tiles = size_ceil_div(s->v.extent[AXIS_MN], values),
      .tile_columns = values,
      .splits = job_splits(job, 0),
      .parts = s->parts,
      .column_waves = keys / wave_keys,
      .wave_columns = wave_keys,
      .longest_first = s->later_rows_longer,
      .list = {.step_tokens = keys * s->parts, s->most_keys, s->is_triangular, s->with_position}};
  order_by_heads(&p->scheduler, job, size_add(matrix_bytes(&s->k), matrix_bytes(&s->v)));
  choose_split_tiles(job, s, &p->scheduler);
  p->combine = (Combine){TENSOR_OUT, s->v.extent[AXIS_MN], .of_softmax = s->is_softmax};

  LoaderSpec *k = &p->loaders[K_LOADER], *v = &p->loaders[V_LOADER];
  TRY(choose_product(cx, job, s, s->q.type, depth, p));
  *k = (LoaderSpec){s->k,
                    {keys, depth},
                    {wave_keys, depth},
                    AXIS_MN,
                    buffers,
                    .loose_end = s->is_softmax,
                    .mma = p->spec.mma};
  TRY(choose_product(cx, job, s, weight_type(s), wave_keys, p));
  *v = (LoaderSpec){s->v,
                    {values, keys},
                    {values, wave_keys},
                    AXIS_K,
                    buffers,
                    packed_run(&p->spec.mma),
                    .ends_anywhere = s->keys_end_anywhere,
                    .mma = p->spec.mma};
  k->run = s->k.contiguous == AXIS_K || dtype_bits(s->k.type) == 8
               ? min_i32(plain_run(&k->mma, s->k.type), LONGEST_RUN)
               : v->run;
  /* A V that is the start of K's rows is read from K's tiles, which are then kept two steps longer.
   * Not if even the shortest tiles would then overflow LDS. */
  v->borrowed = s->v.stored_outer && size_at_most(p->scheduler.column_tiles, 1) && can_lend(k) &&
                !p->spec.producers &&
                3 * loader_shape(k).buffer_bytes / ceil_div(keys, BAND_ROWS) <
                    job->chip->microarch->lds_bytes;
  k->spare_buffers = v->borrowed ? 2 : 0;
  if (keys > wave_keys && wave_keys & (wave_keys - 1))
    return fail(cx, WF_MISFIT, "waves that share a tile's keys must each take a power of two");
  return WF_OK;
}

static int32_t q_registers(const KernelPlan *p) {
  return q_fragments(p) * fragment_registers(&p->loaders[K_LOADER].mma) / (p->halves_held ? 2 : 1);
}

static int32_t loose_registers(const KernelPlan *p, const FusedSizes *s) {
  const int32_t of_launch = DYNAMIC_REGISTERS + s->item_loads * STRIDED_TERM_REGISTERS;
  return row_blocks(p) * ROW_STATE_REGISTERS + LOOSE_REGISTERS + s->item_registers +
         loader_registers(p) + (p->problem->dynamic ? of_launch : 0);
}

/* A step holds one tile's scores and the last one's weights. */
static int32_t live_registers(const KernelPlan *p, const FusedSizes *s) {
  const MmaLayout *mma = &p->spec.mma;
  const LoaderSpec *k = &p->loaders[K_LOADER], *v = &p->loaders[V_LOADER];
  const int32_t scores = lane_scores(p),
                packed = ceil_div(scores, step_items(mma)) * fragment_registers(mma);
  int32_t passing = 2 * scores + packed;
  if (p->ping_pong) {
    const int32_t of_k =
        loader_fragments(k) * fragment_registers(&k->mma) + row_blocks(p) * block_items(mma);
    const int32_t of_v = loader_fragments(v) * fragment_registers(mma) + packed;
    passing = max_i32(passing, scores + max_i32(of_k, of_v));
  } else {
    passing += (fragments_ahead(mma) + 1 + p->halves_held) * fragment_registers(mma);
  }
  passing += stand_in_registers(mma);
  const int32_t loose = loose_registers(p, s) - mma->microarch->saved_registers;
  return registers_taken(mma, result_registers(p, v), q_registers(p) + passing + loose);
}

/* A consumer turns its scores into weights in place, and packs them once the last are used. */
static WfStatus plan_consumers(Context *cx, const FusedSizes *s, KernelPlan *p) {
  const int32_t loose = loose_registers(p, s);
  const MatrixInstruction *matrix = p->spec.mma.matrix;
  const int32_t outputs = result_registers(p, &p->loaders[V_LOADER]) * (1 + matrix->coarse_sums);
  const int32_t packed = lane_scores(p) * dtype_bits(matrix->input) / 32;
  p->spec.registers = outputs + q_registers(p) + lane_scores(p) + packed + loose;
  plan_parking(p);
  return check_tile_registers(cx, &p->spec, p->spec.registers - loose);
}

static WfStatus plan_registers(Context *cx, const FusedSizes *s, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  LoaderSpec *k = &p->loaders[K_LOADER], *v = &p->loaders[V_LOADER];
  const int32_t budget = register_budget(&p->spec);
  /* Two products in f32 are better kept apart than halved. */
  const bool may_halve = dtype_bits(s->q.type) == 16 || (s->q.type == DTYPE_F32 && s->is_softmax);
  p->halves_held = k->mma.matrix->whole_depth && may_halve && q_registers(p) > budget / 2;
  TRY(check_tile_registers(
      cx, &p->spec, registers_taken(mma, result_registers(p, v), q_registers(p) + lane_scores(p))));
  p->ping_pong = mma->microarch->has_ping_pong && mma->waves % (2 * mma->microarch->simds) == 0 &&
                 k->buffers > 1 && matrix_shadow(mma) > 0;
  if (live_registers(p, s) > budget)
    p->ping_pong = false;
  if (live_registers(p, s) > budget)
    k->frugal = v->frugal = true;
  p->spec.registers = live_registers(p, s);
  return WF_OK;
}

static WfStatus plan_lds(Context *cx, const Job *job, const FusedSizes *s, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const TileScheduler *grid = &p->scheduler;
  TRY(plan_pipeline(cx, &job->config.tiles[0], job, 0, p));
  TRY(place_loaders(cx, p));
  const LoaderShape k = loader_shape(&p->loaders[K_LOADER]),
                    v = loader_shape(&p->loaders[V_LOADER]);
  p->copies_in_flight = !k.direct && !v.direct ? NO_COPIES
                                               : (p->loaders[K_LOADER].buffers - 1) *
                                                     (copies_in_flight(&k) + copies_in_flight(&v));
  p->awaits_values_early = p->ping_pong && s->item_loads && k.direct && v.direct;
  p->staging_offset = p->spec.producers ? 0 : p->loaders[K_LOADER].lds_offset + k.buffer_bytes;
  const int32_t swizzle = job->config.tiles[0].output_swizzle;
  const bool stages = swizzle == 1 || (swizzle == 2 && p->staging_offset + staging_bytes(mma) <=
                                                           mma->microarch->lds_bytes);
  /* Staging Q holds the next copies back, which only pays when there is much of it. */
  p->loads_by_lines = stages && grid->tile_rows / grid->wave_rows >= mma->microarch->simds &&
                      has_plain_q(s) && !p->halves_held && !p->delivery_offset &&
                      can_move_by_lines(s->q.type, s->q.extent[AXIS_K]);
  const DType stored = always_splits(grid)               ? DTYPE_F32
                       : dtype_bits(weight_type(s)) == 8 ? DTYPE_BF16
                                                         : weight_type(s);
  p->stores_by_lines = stages && (always_splits(grid) || !s->transposed_out) &&
                       can_move_by_lines(stored, s->v.extent[AXIS_MN]);
  use_staging(p);
  if (grid->column_waves > 1)
    p->spec.lds_bytes = max_i32(
        p->spec.lds_bytes, across_waves_lds_bytes(mma, result_registers(p, &p->loaders[V_LOADER])));
  return WF_OK;
}

/* Takes more of LDS, if no fewer workgroups then fit. Returns where it starts, or 0. */
static int32_t take_spare_lds(KernelPlan *p, int32_t offset, int32_t bytes) {
  KernelSpec grown = p->spec;
  grown.lds_bytes = max_i32(offset + bytes, grown.lds_bytes);
  const int32_t registers = max_i32(p->spec.registers - SQUEEZED_REGISTERS, 1);
  if (grown.lds_bytes > grown.mma.microarch->lds_bytes ||
      resident_workgroups(&grown, registers, 1) < resident_workgroups(&p->spec, registers, 1))
    return 0;
  p->spec = grown;
  return offset;
}

/* With an area of its own, Q holds no copy back, which saves the start a trip to memory.
 * In ping-pong, the copies would hold up more of Q than that gains. */
static void plan_own_staging(KernelPlan *p) {
  const LoaderSpec *k = &p->loaders[K_LOADER];
  const int32_t end =
      k->lds_offset + (k->buffers + k->spare_buffers) * loader_shape(k).buffer_bytes;
  p->stages_in_buffer = p->loads_by_lines;
  if (!p->loads_by_lines || !overlaps_in_order(&p->spec.mma) || !loader_shape(k).direct ||
      p->ping_pong)
    return;
  const bool is_last =
      p->spec.lds_bytes == max_i32(end, p->staging_offset + staging_bytes(&p->spec.mma));
  const int32_t offset = take_spare_lds(p, is_last ? end : round_up(p->spec.lds_bytes, LINE_BYTES),
                                        staging_bytes(&p->spec.mma));
  p->stages_in_buffer = !offset;
  p->staging_offset = offset ? offset : p->staging_offset;
}

/* For a wave that has its SIMD to itself, so that nothing else hides its waits. */
static void plan_lone_wave(const Job *job, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const LoaderSpec *k = &p->loaders[K_LOADER], *v = &p->loaders[V_LOADER];
  const int32_t registers = p->spec.registers - SQUEEZED_REGISTERS;
  const bool is_small =
      !job->lists_work && size_at_most(grid_size(&p->scheduler), job_compute_units(job));
  const int32_t residents = is_small ? 1 : resident_workgroups(&p->spec, max_i32(registers, 1), 1);
  /* Memory sets the pace of fewer rows, and there copies should start at once. */
  if (!overlaps_in_order(mma) || mma->microarch->accumulators_apart ||
      p->scheduler.tile_rows / p->scheduler.wave_rows < mma->microarch->simds ||
      residents * mma->waves > mma->microarch->simds)
    return;
  const int32_t more = 2 * (fragments_ahead(mma) + 1) * fragment_registers(mma);
  p->holds_in_accumulators =
      needs_accumulators(mma->microarch, registers) &&
      q_registers(p) + result_registers(p, v) + more <= mma->microarch->vector_registers;
  p->reads_across_barriers =
      k->buffers > 1 && p->spec.registers + more + LONE_MARGIN <= register_budget(&p->spec) &&
      min_i32(loader_fragments(k), loader_fragments(v)) >= FEWEST_CARRYING_FRAGMENTS;
  p->spec.registers += p->reads_across_barriers * more;
}

static void plan_bias_staging(const FusedSizes *s, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const int32_t bytes = element_staging_bytes(mma, s->staged_type, p->scheduler.wave_rows,
                                              p->loaders[K_LOADER].wave_tile[AXIS_MN]);
  const int32_t offset = round_up(p->spec.lds_bytes, LINE_BYTES);
  const int32_t registers = lane_scores(p) * dtype_bytes(s->staged_type) / 4;
  if (!bytes || offset + bytes > mma->microarch->lds_bytes ||
      registers > APPLIED_REGISTERS + register_budget(&p->spec) - p->spec.registers)
    return;
  p->bias_lds_offset = offset;
  p->spec.lds_bytes = offset + bytes;
}

/* Where workgroups share a compute unit, one's start hides behind the others' work. */
static void plan_prefetch(const Job *job, const FusedSizes *s, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const int32_t units = job_compute_units(job);
  const int32_t lds_bytes = p->spec.lds_bytes + prefetch_sink_bytes(mma);
  if (!p->ping_pong || !mma->microarch->copies_to_lds ||
      resident_workgroups(&p->spec, p->spec.registers, 1) > 1 ||
      grid_size(&p->scheduler).value <= units || !p->loads_by_lines || s->batch.packed ||
      job->lists_work || p->scheduler.taper || lds_bytes > mma->microarch->lds_bytes)
    return;
  p->prefetch_distance = units;
  p->spare_lds_offset = p->spec.lds_bytes;
  p->spec.lds_bytes = lds_bytes;
  p->copies_in_flight++;
}

static double shadow_cycles(const KernelPlan *p, const LoaderSpec *loader) {
  const MmaLayout *mma = &loader->mma;
  return product_cycles(p, loader) * (1 - (double)matrix_hold(mma) / mma->matrix->cycles) -
         p->ping_pong * BARRIER_CYCLES;
}

/* If V's padding reads as ones, the second product gives the row sums at no cost. Their buffer
 * starts in the same bank as V's, so that the reads have no more conflicts. */
static bool place_ones(KernelPlan *p) {
  LoaderSpec *v = &p->loaders[V_LOADER];
  const int32_t offset = round_up(p->spec.lds_bytes, BANK_BYTES) + v->lds_offset % BANK_BYTES;
  if (can_pad_with_ones(v))
    v->ones_offset = take_spare_lds(p, offset, loader_shape(v).buffer_bytes);
  return v->ones_offset;
}

static int32_t most_registers(const KernelPlan *p) {
  Workload work = p->work;
  for (int32_t i = 0; i < p->loader_count; i++)
    add_loader_work(&p->loaders[i], &work);
  return p->spec.registers + work.doubtful_registers;
}

static void plan_softmax(const FusedSizes *s, KernelPlan *p) {
  const LoaderSpec *k = &p->loaders[K_LOADER], *v = &p->loaders[V_LOADER];
  const SoftmaxWork *work = &s->softmax;
  const double under_v = product_cycles(p, v), under_k = product_cycles(p, k);
  const int32_t most = min_i32(register_budget(&p->spec), v->mma.microarch->vector_registers);
  const int32_t taken = p->spec.registers + p->work.doubtful_registers + PACKING_MARGIN;
  p->spec.packs_f32 = v->mma.microarch->packs_f32 &&
                      taken <= (p->holds_in_accumulators ? register_budget(&p->spec) : most);
  /* The exponents of more than two large blocks come faster than the product frees its fragments.
   */
  const int32_t ahead = p->ping_pong && v->mma.matrix->size > 16
                            ? max_i32(lane_scores(p) - 2 * block_items(&v->mma), 0) * 3 / 4
                            : 0;
  SoftmaxRoom room = {&p->spec.mma,
                      row_blocks(p),
                      lane_scores(p) / row_blocks(p),
                      {shadow_cycles(p, v), shadow_cycles(p, k)},
                      p->spec.producers ? 0 : under_v / (under_v + under_k),
                      most - most_registers(p) - PACKING_MARGIN - ahead / 2,
                      p->ping_pong,
                      p->spec.packs_f32};
  if (work->may_sum_rounded && !work->rows_apart && matrix_shadow(&v->mma) > 0 &&
      room.spare_registers >= ONES_REGISTERS && outlasts_products(work, &room))
    room.has_ones = place_ones(p);
  p->softmax = schedule_softmax(work, &room);
  p->spec.registers += p->softmax.more_registers;
  p->work.doubtful_registers += max_i32(ahead - p->softmax.more_registers, 0);
  count_softmax_work(p);
}

/* Enough of them to be worth a loop of their own. Decodes that share a kernel with prefills fill a
 * single wave of its tiles. */
static bool has_rowless_waves(const Job *job, const FusedSizes *s, const KernelPlan *p) {
  const TileScheduler *grid = &p->scheduler;
  const int64_t rows = head_rows(grid).value, padded = row_tiles(grid).value * grid->tile_rows;
  const int64_t idle = (padded - rows) / grid->wave_rows * grid->wave_rows;
  return job->lists_work || varies(s->batch.length[QUERIES]) || s->mixes_lengths ||
         (idle * RAREST_ROWLESS >= padded && overlaps_in_order(&p->spec.mma));
}

WfStatus plan_fused(Context *cx, const Job *job, const FusedSizes *s, KernelPlan *p) {
  *p = (KernelPlan){job->problem, .loader_count = 2, .held = {s->q}};
  TRY(plan_tiles(cx, job, s, p));
  TRY(p->spec.producers ? plan_consumers(cx, s, p) : plan_registers(cx, s, p));
  TRY(plan_lds(cx, job, s, p));
  plan_bias_staging(s, p);
  plan_lone_wave(job, p);
  plan_prefetch(job, s, p);
  p->skips_rowless_waves = has_rowless_waves(job, s, p) && p->scheduler.column_waves == 1 &&
                           !p->spec.producers && p->spec.mma.waves > team_waves(&p->spec.mma);
  count_fused_work(job, s, p);
  if (s->is_softmax)
    plan_softmax(s, p);
  plan_own_staging(p);
  return finish_kernel_plan(cx, job, p);
}
