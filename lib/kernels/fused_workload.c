#include "kernels/fused_workload.h"

#include "tile/fragments.h"

#include <math.h>

/* To memory, that a unit idles for between two workgroups in ping-pong. */
static const double IDLE_TRIPS = 2.4;

enum {
  PACKED_WAIT_INSTRUCTIONS = 8
}; /* whose time a step's packed math waits for the matrix pipe */

static int32_t stored_bytes(const KernelPlan *p, const FusedSizes *s) {
  return splits_all(&p->scheduler) ? 4 : max_i32(dtype_bytes(s->v.type), 2);
}

static double even_shares(const TileScheduler *s) {
  return (splits_all(s) ? (double)s->splits.value : 1) * s->parts;
}

/* A tile sees the keys of its first row, and those that each further row adds. */
static void count_steps(const FusedSizes *s, int32_t rows, KernelPlan *p) {
  const double more_keys = s->keys_per_extra_row * (rows - 1);
  const double keys_per_step = (double)tile_keys(p) * even_shares(&p->scheduler);
  Workload *work = &p->work;
  work->longest_steps =
      ceil(fmin(s->keys_spanned + 2 * more_keys, planned_extent(&s->k, AXIS_MN)) / keys_per_step);
  work->mean_steps =
      s->keys_per_extra_row == 0
          ? work->longest_steps
          : fmin((s->keys_per_row + more_keys) / keys_per_step + 0.5, work->longest_steps);
  work->unsplit_steps = size_ceil_div(s->most_keys, (int64_t)tile_keys(p) * s->parts);
  const int64_t key_bytes =
      (int64_t)planned_extent(&s->k, AXIS_K) * dtype_bytes(s->k.type) +
      (s->v.stored_outer ? 0 : planned_extent(&s->v, AXIS_MN) * dtype_bytes(s->v.type));
  work->least_bytes = size_mul(size_mul(all_heads(&p->scheduler), s->most_keys), key_bytes);
}

static void count_bytes(const FusedSizes *s, int32_t chiplets, KernelPlan *p) {
  const TileScheduler *grid = &p->scheduler;
  Workload *work = &p->work;
  const double heads = (double)all_heads(grid).value, rows = heads * (double)head_rows(grid).value;
  const double shares = even_shares(grid), tiles = (double)row_tiles(grid).value;
  const double seen =
      s->keys_per_extra_row > 0 && tiles > 1
          ? 1
          : fmin(work->longest_steps * tile_keys(p) * shares / planned_extent(&s->k, AXIS_MN), 1);
  const double streamed =
      heads * seen *
      (double)(matrix_bytes(&s->k).value + (s->v.stored_outer ? 0 : matrix_bytes(&s->v).value));
  const double terms = rows * s->item_loads * s->keys_per_row * 2;
  /* A head's workgroups are a section's heads apart, and the chiplets take workgroups in turn. */
  int32_t reached = 1;
  while (grid->section_heads.value * reached % chiplets)
    reached++;
  /* L2 catches most of what the workgroups of other output columns read again. */
  work->input_bytes = streamed * (1 + 0.1 * (double)(grid->column_tiles.value - 1)) + terms;
  work->chiplet_bytes = streamed * fmin(reached, tiles) + terms;
  work->output_bytes = rows * shares * planned_extent(&s->v, AXIS_MN) * stored_bytes(p, s);
  work->partial_bytes = splits_all(grid) ? work->output_bytes : 0;
}

/* The counts so far are of whole tiles. */
static void count_pieces(const FusedSizes *s, KernelPlan *p) {
  const TileScheduler *grid = &p->scheduler;
  Workload *work = &p->work;
  const double tiles = (double)tile_count(grid).value, split = (double)grid->split_tiles.value;
  const double fewer = grid->taper ? fmax(split / grid->taper - 1, 0) / 2 : 0;
  const double pieces = split * ((double)grid->splits.value - fewer);
  if (!grid->taper && !has_uneven_steps(work)) { /* the pieces take whole rounds of their own */
    work->workgroups = tiles;
    work->split_workgroups = pieces;
  } else {
    work->workgroups = tiles - split + pieces;
    work->mean_steps *= tiles / work->workgroups;
  }
  if (grid->taper)
    work->longest_steps = ceil(work->longest_steps / (double)grid->splits.value);
  work->partial_bytes = work->output_bytes / stored_bytes(p, s) * sizeof(float) * pieces / tiles;
  work->output_bytes += work->partial_bytes;
}

void count_fused_work(const Job *job, const FusedSizes *s, KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  const TileScheduler *grid = &p->scheduler;
  const int32_t rows = (int32_t)min_i64(grid->tile_rows, head_rows(grid).value);
  const bool narrow_q =
      !has_plain_q(s) && (!s->q.gather.bytes || gather_run(&s->q.gather, s->q.type) == 1);
  /* Each of f's loads takes a run from every row of a block, and so as many lines. */
  const int32_t unstaged = s->item_loads - (p->bias_lds_offset > 0);
  const int32_t loads = unstaged * ceil_div(lane_scores(p), mma->matrix->run);
  p->work = (Workload){
      /* 8-bit weights wait in f32 until four can be packed, and f32 ones are never packed. */
      .doubtful_registers = p->spec.producers                      ? 0
                            : dtype_bits(mma->matrix->input) == 8  ? lane_scores(p)
                            : dtype_bits(mma->matrix->input) == 32 ? lane_scores(p) / 2
                                                                   : 0,
      .matrix_cycles =
          product_cycles(p, &p->loaders[K_LOADER]) + product_cycles(p, &p->loaders[V_LOADER]),
      .vector_cycles = lane_scores(p) * s->item_cycles,
      .round_trips = unstaged * row_blocks(p) * (p->ping_pong ? 2 : 1), /* each half waits */
      .step = {s->item_loads * rows * ceil(2.0 * tile_keys(p) / LINE_BYTES),
               (double)loads * mma->waves * min_i32(mma->matrix->size, rows)},
      .start = tile_traffic(mma, rows, planned_extent(&s->q, AXIS_K), dtype_bytes(s->q.type), true),
      .end = tile_traffic(mma, rows, grid->tile_columns, stored_bytes(p, s), p->stores_by_lines),
      .idle_trips = p->ping_pong && mma->microarch->copies_to_lds ? IDLE_TRIPS : 0,
      .start_loads = p->delivery_offset ? 0 : q_fragments(p) * (narrow_q ? fragment_items(mma) : 1),
      .output_registers = result_registers(p, &p->loaders[V_LOADER]),
      .merging_waves = grid->column_waves,
  };
  /* Once the output has every accumulator register, LLVM moves large blocks of scores whole. It
   * moves integers again once they are floats. */
  if (p->work.output_registers >= mma->microarch->vector_registers && mma->matrix->size > 16)
    p->work.doubtful_registers += (dtype_is_integer(s->q.type) ? 8 : 4) * block_items(mma);
  /* So full a wave has no room for the addresses of a term whose strides a launch gives. */
  if (p->problem->dynamic && s->item_loads && needs_accumulators(mma->microarch, p->spec.registers))
    p->work.doubtful_registers += 2 * lane_scores(p);
  count_steps(s, rows, p);
  count_bytes(s, job_chiplets(job), p);
  if (grid->splits.value > 1 && !splits_all(grid))
    count_pieces(s, p);
}

/* Unless the waves take turns at the SIMD, the others' products hold packed math up too. */
void count_softmax_work(KernelPlan *p) {
  const SoftmaxSchedule *s = &p->softmax;
  const int32_t registers = p->spec.registers - SQUEEZED_REGISTERS - s->more_registers;
  const bool has_turns = p->ping_pong && resident_workgroups(&p->spec, registers, 1) == 1;
  const int32_t packed = row_blocks(p) * (s->packed_exponents + s->packed_sums) / 2;
  const int32_t waits = p->spec.packs_f32 * PACKED_WAIT_INSTRUCTIONS + !has_turns * packed / 2;
  p->work.vector_cycles += (waits - s->saved_instructions) * p->spec.mma.microarch->issue.vector;
}
