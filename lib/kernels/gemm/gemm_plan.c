#include "kernels/gemm/gemm_plan.h"

#include "kernels/gemm/gemm_buffers.h"
#include "kernels/gemm/gemm_work.h"
#include "kernels/gemm/transpose_scales.h"
#include "kernels/roles.h"
#include "tile/fragments.h"
#include "tile/order.h"

enum {
  MAX_EXTENT_LOG2 = 30,
  MAX_ROW_LOG2 = 20,
  LOOSE_REGISTERS = 12,
  CONSUMER_REGISTERS = 32,
  MAX_ROUND_FRAGMENTS = 12,
  MAX_ROUND_REGISTERS = 60,
  ROUND_CYCLES = 128
};

WfStatus check_product_limits(Context *cx, const Product *product) {
  const Matrix *const sides[] = {&product->a, &product->b};
  for (int32_t i = 0; i < COUNT_OF(sides); i++) {
    const Matrix *side = sides[i];
    const Line name = format_line("a dimension of %s", tensor_name(side->tensor));
    TRY(limit_size(cx, WF_UNSUPPORTED, size_max(side->extent[AXIS_MN], side->extent[AXIS_K]),
                   1 << MAX_EXTENT_LOG2, name.text));
    if (!side->gather.bytes && planned_extent(side, side->contiguous) > 1 << MAX_ROW_LOG2)
      return fail(cx, WF_UNSUPPORTED, "the last dimension of %s is over the limit of 2^%d",
                  tensor_name(side->tensor), MAX_ROW_LOG2);
  }
  const double tiles = (double)product->batch.value *
                       ceil_div(planned_extent(&product->a, AXIS_MN), 64) *
                       ceil_div(planned_extent(&product->b, AXIS_MN), 64);
  if (tiles >= 1 << 24)
    return fail(cx, WF_UNSUPPORTED, "%s has 2^24 tiles of 64 by 64 or more, which is the limit",
                tensor_name(product->out));
  return WF_OK;
}

/* A tile must read as 0 past the end of the depth. One side's zeros are enough, and a contiguous
 * depth always has them. A range check gives them too, unless rows overlap or share a byte. */
static bool needs_row_checks(const Problem *problem, const Product *product, int32_t tile_depth) {
  const Matrix *a = &product->a;
  const bool share_bytes = dtype_bits(a->type) < 8 && !rows_align_to(a, 2);
  return (share_bytes || is_dynamic(problem, DYNAMIC_STRIDES)) && a->contiguous == AXIS_MN &&
         product->b.contiguous == AXIS_MN && !divides_size(tile_depth, a->extent[AXIS_K]);
}

static void plan_tiles(const TileConfig *config, Size splits, const Product *product,
                       KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const int32_t longest =
      ceil_div(planned_extent(&product->a, AXIS_K), p->problem->dynamic ? 1 : config->split_k);
  const int32_t depth =
      round_up(min_i32(config->kpack_per_block * config->kpack, longest), fragment_depth(mma));
  const int32_t buffers = is_double_buffered(config) ? 2 : 1;
  const int32_t a = product->transposed_out ? COLUMNS : ROWS, b = a == ROWS ? COLUMNS : ROWS;
  p->loaders[a] = (LoaderSpec){product->a,
                               {config->m_per_block, depth},
                               {config->m_per_wave, depth},
                               AXIS_K,
                               buffers,
                               plain_run(mma, product->a.type),
                               .mma = *mma};
  p->loaders[b] = (LoaderSpec){product->b,
                               {config->n_per_block, depth},
                               {config->n_per_wave, depth},
                               AXIS_K,
                               buffers,
                               plain_run(mma, product->a.type),
                               .mma = *mma};
  p->loaders[a].checks_rows = needs_row_checks(p->problem, product, depth);
  p->loader_count = product->a_scales.tensor ? MAX_LOADERS : ROW_SCALES;
  for (int32_t i = ROW_SCALES; i < p->loader_count; i++) {
    LoaderSpec *scales = &p->loaders[i];
    *scales = p->loaders[i - ROW_SCALES];
    scales->matrix = i - ROW_SCALES == a ? product->a_scales : product->b_scales;
    scales->tile[AXIS_K] = scales->wave_tile[AXIS_K] = depth / SCALE_BLOCK;
    scales->run = 1;
    scales->of_scales = true;
  }
  const LoaderSpec *rows = &p->loaders[ROWS], *columns = &p->loaders[COLUMNS];
  p->scheduler = (TileScheduler){
      .batch = {product->batch, 1, {rows->matrix.extent[AXIS_MN]}},
      .group = 1,
      .tile_rows = rows->tile[AXIS_MN],
      .wave_rows = rows->wave_tile[AXIS_MN],
      .column_tiles = size_ceil_div(columns->matrix.extent[AXIS_MN], columns->tile[AXIS_MN]),
      .tile_columns = columns->tile[AXIS_MN],
      .splits = splits,
      .parts = 1,
      .column_waves = columns->tile[AXIS_MN] / columns->wave_tile[AXIS_MN],
      .wave_columns = columns->wave_tile[AXIS_MN]};
  p->combine =
      (Combine){product->out, columns->matrix.extent[AXIS_MN], .swapped = product->transposed_out};
}

/* A team's instruction takes a pair of blocks of rows from each wave, and all of the columns. */
static WfStatus plan_consumers(Context *cx, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  if (row_blocks(p) > instruction_rows(mma) || p->scheduler.column_waves > 1)
    return fail(cx, WF_MISFIT,
                "with this schedule, a wave takes %d whole rows of the output's tile",
                instruction_rows(mma) * mma->matrix->size);
  p->spec.registers = result_registers(p, &p->loaders[COLUMNS]) + CONSUMER_REGISTERS;
  return check_tile_registers(cx, &p->spec, p->spec.registers);
}

/* The registers of a side's fragments and scales, for one step. */
static int32_t step_registers(const KernelPlan *p, int32_t side) {
  const int32_t scales = ROW_SCALES + side;
  return column_blocks(&p->loaders[side]) * fragment_registers(&p->spec.mma) +
         (scales < p->loader_count ? scale_registers(&p->loaders[scales]) : 0);
}

/* A wave holds the fragments of two rounds. A small wave tile takes several steps in a round, or it
 * would do little but wait for LDS. */
static WfStatus plan_registers(Context *cx, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const int32_t rows = row_blocks(p), columns = column_blocks(&p->loaders[COLUMNS]);
  const int32_t step = step_registers(p, ROWS) + step_registers(p, COLUMNS);
  const int32_t steps = steps_in(mma, p->loaders[ROWS].tile[AXIS_K]);
  p->round_steps = p->leads[ROWS] = p->leads[COLUMNS] = 1;
  while (steps % (2 * p->round_steps) == 0 &&
         2 * p->round_steps * (rows + columns) <= MAX_ROUND_FRAGMENTS &&
         2 * p->round_steps * step <= MAX_ROUND_REGISTERS &&
         p->round_steps * rows * columns * step_cycles(mma) < ROUND_CYCLES)
    p->round_steps *= 2;
  const int32_t others = 2 * p->round_steps * step + LOOSE_REGISTERS + p->loader_count +
                         loader_registers(p) + stand_in_registers(mma);
  const int32_t accumulators = result_registers(p, &p->loaders[COLUMNS]);
  p->spec.registers = registers_taken(mma, accumulators, others);
  if (max_i32(rows, columns) > MAX_ROWS)
    return fail(cx, WF_MISFIT, "a wave's tile may be at most %d matrix instructions long",
                MAX_ROWS);
  return check_tile_registers(cx, &p->spec, registers_taken(mma, accumulators, step));
}

/* With two buffers, the copies of both sides would start together and end together, and between
 * tiles none would be in flight. So the narrower side reads half a tile ahead, if registers allow.
 */
static void stagger_sides(KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  if (p->loaders[ROWS].buffers != 2 || !mma->microarch->staggers_sides)
    return;
  const int32_t side = column_blocks(&p->loaders[COLUMNS]) <= row_blocks(p) ? COLUMNS : ROWS;
  const int32_t rounds = min_i32(tile_rounds(p) / 2, MAX_LEAD - 1);
  /* A round's last fragments take the registers of the first that it has multiplied. */
  const int32_t reused = rounds > 1 ? 2 * fragment_registers(mma) : 0;
  const int32_t registers =
      p->spec.registers + rounds * p->round_steps * step_registers(p, side) - reused;
  if (registers + SPARE_REGISTERS > register_budget(&p->spec))
    return;
  p->leads[side] += rounds;
  p->spec.registers = registers;
}

static WfStatus plan_lds(Context *cx, const Job *job, const TileConfig *config, DType stored,
                         KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const int32_t room = plan_buffers(job, p);
  stagger_sides(p);
  if (is_staggered(p))
    advance_scales(p, room);
  TRY(plan_pipeline(cx, config, job, 0, p));
  TRY(place_loaders(cx, p));
  p->stores_by_lines =
      can_move_by_lines(stored, p->combine.columns) &&
      (config->output_swizzle == 1 || (config->output_swizzle == 2 && !is_thin(&p->loaders[ROWS]) &&
                                       staging_bytes(mma) <= p->spec.lds_bytes));
  use_staging(p);
  return WF_OK;
}

static WfStatus plan_loop(Context *cx, const Job *job, const TileConfig *config, DType stored,
                          KernelPlan *p) {
  TRY(p->spec.producers ? plan_consumers(cx, p) : plan_registers(cx, p));
  return plan_lds(cx, job, config, stored, p);
}

/* Plans the loop for the scales as they are given, and again if they are better transposed. The
 * config need only fit the first. */
static WfStatus plan_scaled_loop(Context *cx, const Job *job, const TileConfig *config,
                                 DType stored, KernelPlan *p) {
  KernelPlan transposing = *p;
  TRY(plan_loop(cx, job, config, stored, p));
  if (!choose_transposed_scales(job, p, transposing.given_scales))
    return WF_OK;
  for (int32_t side = ROWS; side <= COLUMNS; side++)
    if (transposing.given_scales[side].tensor)
      transposing.loaders[ROW_SCALES + side].matrix =
          transposed_scales(&transposing.given_scales[side]);
  if (plan_loop(&(Context){.status = WF_MISFIT}, job, config, stored, &transposing) == WF_OK &&
      transposing.spec.lds_bytes <= job->chip->microarch->lds_bytes)
    *p = transposing;
  return WF_OK;
}

/* A sum is split to fill the chip. If whole tiles do that, only their last round needs it. */
static void split_last_round(const Job *job, KernelPlan *p) {
  TileScheduler *s = &p->scheduler;
  const MmaLayout *mma = &p->spec.mma;
  const int32_t filling = job_compute_units(job) * ceil_div(2 * mma->microarch->simds, mma->waves);
  if (size_at_most(s->splits, 1) || varies(s->splits) || varies(tile_count(s)) ||
      p->spec.producers || tile_count(s).value <= filling)
    return;
  s->split_tiles = last_round_tiles(s, job);
  s->splits_some = true;
}

/* A wave that needs both kinds of register keeps its sums in the accumulators. Sums that outgrow
 * those would spill. */
static void place_sums(KernelPlan *p) {
  const Microarch *microarch = p->spec.mma.microarch;
  if (p->work.output_registers > microarch->vector_registers)
    p->work.doubtful_registers = p->work.output_registers;
  else
    p->holds_in_accumulators =
        microarch->accumulators_apart ||
        (overlaps_in_order(&p->spec.mma) && needs_accumulators(microarch, p->spec.registers));
}

WfStatus plan_product(Context *cx, const Job *job, const TileConfig *config, Size splits,
                      const Product *product, KernelPlan *p) {
  *p = (KernelPlan){job->problem};
  const Matrix *rows = product->transposed_out ? &product->b : &product->a;
  const Matrix *columns = product->transposed_out ? &product->a : &product->b;
  TRY(choose_mma(cx, job, config, columns->type, rows->type, &p->spec));
  if (p->spec.producers)
    form_teams(&p->spec.mma);
  plan_tiles(config, splits, product, p);
  split_last_round(job, p);
  const DType stored =
      splits.value > 1 && !p->scheduler.splits_some ? sum_type(&p->spec.mma) : product->out_type;
  TRY((product->a_scales.tensor ? plan_scaled_loop : plan_loop)(cx, job, config, stored, p));
  order_by_bands(&p->scheduler, job, resident_workgroups(&p->spec, p->spec.registers, 1),
                 config->grid_group);
  count_product_work(job, stored, p);
  place_sums(p);
  TRY(finish_kernel_plan(cx, job, p));
  p->work.steps_ahead += is_staggered(p) ? 0.5 : 0;
  return WF_OK;
}
