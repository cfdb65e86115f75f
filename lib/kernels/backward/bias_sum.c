/* A workgroup owns a tile of dbias, and computes in turn the tiles of dS that add up to it, with
 * the waves and the loaders of the first pass. If dbias has too few tiles to fill the chip, several
 * workgroups share each, and a further launch adds up their parts. */
#include "kernels/backward/bias_sum.h"

#include "kernels/attention/operands.h"
#include "kernels/backward/bias_parts.h"
#include "kernels/backward/row_terms.h"
#include "kernels/dropout.h"
#include "kernels/score_program.h"
#include "tile/function.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/product.h"
#include "tile/teams.h"

#include <math.h>

enum { MOST_KEY_TILES = 4, ENOUGH_WORKGROUPS = 1000, MOST_PARTS = 128 };

/* The depths of Q and dO that a wave can hold together. */
enum { HELD_DEPTHS = 512 };

static bool sums_bias_gradient(const Attention *a) {
  return a->with_bias_gradient && !has_full_bias_gradient(a);
}

static bool bias_has(const KernelPlan *p, Dim dim) {
  return has_axis(p->problem->attention.bias_axes, dim);
}

static bool holds_both(const KernelPlan *p) {
  return p->problem->attention.dim_qk + p->problem->attention.dim_v <= HELD_DEPTHS;
}

static int32_t operand_bytes(const KernelPlan *p, int32_t operand) {
  const LoaderSpec spec = without_pipeline(p->loaders[operand]);
  return loader_shape(&spec).buffer_bytes;
}

static int32_t tile_bytes(const KernelPlan *p) {
  return operand_bytes(p, OF_SCORES) + operand_bytes(p, OF_VALUES);
}

/* Q and dO are loaded anew for each summand, so they come by whole lines where they can. */
static bool loads_by_lines(const KernelPlan *p) {
  bool can =
      p->stores_by_lines && !p->halves_held && holds_both(p) && overlaps_in_order(&p->spec.mma);
  for (const Matrix *held = p->held; held < p->held + OPERANDS; held++)
    can &= held->contiguous == AXIS_K && can_move_by_lines(held->type, held->extent[AXIS_K]);
  return can && staging_bytes(&p->spec.mma) + tile_bytes(p) <= p->spec.mma.microarch->lds_bytes;
}

static int32_t staged_bytes(const KernelPlan *p) {
  return loads_by_lines(p) ? staging_bytes(&p->spec.mma) : 0;
}

/* The sums take the registers that dQ has in the first pass, and two workgroups should fit in LDS.
 */
static int32_t key_tiles(const KernelPlan *p) {
  const int32_t by_registers = column_blocks(&p->loaders[SUMMED]) / column_blocks(p->loaders);
  const int32_t by_lds = (p->spec.mma.microarch->lds_bytes / 2 - staged_bytes(p)) / tile_bytes(p);
  return holds_both(p) && overlaps_in_order(&p->spec.mma)
             ? max_i32(min_i32(min_i32(by_registers, by_lds), MOST_KEY_TILES), 1)
             : 1;
}

/* The staging area follows the keys. */
static int32_t staging_offset(const KernelPlan *p) { return key_tiles(p) * tile_bytes(p); }

static int32_t tile_keys(const KernelPlan *p) { return key_tiles(p) * tile_tokens(p); }

static Size tiles_along(const KernelPlan *p, Dim dim) {
  const BatchLayout batch = query_heads_batch(p->problem);
  const Size tiles[] = {batch.count, fixed_size(batch.heads),
                        size_ceil_div(batch.length[QUERIES], p->scheduler.tile_rows),
                        size_ceil_div(batch.length[KEYS], tile_keys(p))};
  return tiles[dim];
}

/* Along the axes that the bias has, or along the others. */
static Size count_tiles(const KernelPlan *p, bool of_bias) {
  Size count = fixed_size(1);
  for (Dim dim = 0; dim < DIM_COUNT; dim++)
    if (bias_has(p, dim) == of_bias)
      count = size_mul(count, tiles_along(p, dim));
  return count;
}

static void place_tile(KernelBuilder *kb, const KernelPlan *p, bool of_bias, Value index,
                       Coordinates *at) {
  const int32_t lengths[DIM_COUNT] = {1, 1, p->scheduler.tile_rows, tile_keys(p)};
  for (Dim dim = DIM_COUNT; dim-- > 0;)
    if (bias_has(p, dim) == of_bias)
      at->at[dim] = mul(kb->b, split_by_size(kb, &index, tiles_along(p, dim)), lengths[dim]);
}

/* The workgroups that share a tile. */
static Size sharing(const KernelPlan *p) {
  const Size wanted = size_div(ENOUGH_WORKGROUPS, size_max(count_tiles(p, true), 1));
  return size_max(size_min(size_min(wanted, count_tiles(p, false)), MOST_PARTS), 1);
}

/* If the rows are summed, each wave has a part of its own. */
static int32_t wave_parts(const KernelPlan *p) {
  return bias_has(p, DIM_ROW) ? 1 : p->spec.mma.waves;
}

static Size part_count(const KernelPlan *p) { return size_mul(sharing(p), wave_parts(p)); }

static Size summing_workgroups(const KernelPlan *p) {
  return size_mul(count_tiles(p, true), sharing(p));
}

WfStatus check_bias_sum(Context *cx, const KernelPlan *p) {
  if (!sums_bias_gradient(&p->problem->attention))
    return WF_OK;
  TRY(limit_size(cx, WF_MISFIT, count_tiles(p, false), 1 << 30, "tiles in a sum of dbias"));
  return check_grid(cx, &p->spec.mma, summing_workgroups(p));
}

/* One sequence and head's part in the sum. */
typedef struct {
  const KernelPlan *plan;
  const Fetch *biases;
  WorkTile work;
  KvIterator kv;
  ScoreProgram program;
  TileLoader loaders[OPERANDS];
  TensorView views[OPERANDS];
  Operand held[OPERANDS];
  Rows terms[TERM_COUNT];
} Summand;

static void copy_keys(KernelBuilder *kb, Summand *s) {
  Builder *b = kb->b;
  const KernelPlan *p = s->plan;
  const Value zero = int32(b, 0), first = s->work.first_column;
  const Value left = as_scalar(kb, sub(b, s->work.seq.length[KEYS], first));
  for (int32_t i = 0; i < OPERANDS; i++) {
    LoaderSpec spec = without_pipeline(p->loaders[i]);
    spec.buffers = key_tiles(p);
    spec.lds_offset = i * spec.buffers * operand_bytes(p, OF_SCORES);
    LoaderView view = {
        .first = {first, zero}, {left, extent_in_tile(kb, &spec, AXIS_K, zero)}, {zero, zero}};
    aim_at_sequence(kb, &s->work.seq, KEYS, &spec.matrix, &view);
    s->loaders[i] = open_loader(kb, &spec, &view);
    for (int32_t tile = 0; tile < spec.buffers; tile++)
      copy_tile(kb, &s->loaders[i], int32(b, tile));
  }
}

static void read_row_terms(KernelBuilder *kb, Summand *s) {
  for (RowTerm term = 0; term < TERM_COUNT; term++) {
    if (term > TERM_LOG_SUM && !(term == TERM_DOUT_EXPONENT && lifts_dout(s->plan)))
      continue;
    const TensorView view =
        view_rows(kb, row_terms(kb, &s->work.seq, 1, term), &s->work.wave_rows, fixed_size(1));
    s->terms[term] = load_rows(kb, &view);
  }
}

static void fetch_operand(KernelBuilder *kb, Summand *s, int32_t operand) {
  const KernelPlan *p = s->plan;
  s->views[operand] = held_rows(kb, p, &s->work, operand, p->held[operand].tensor);
  s->held[operand] = loads_by_lines(p) ? fetch_lines(kb, &s->views[operand])
                                       : load_operand(kb, &s->views[operand], &p->loaders[operand],
                                                      p->halves_held);
}

static void finish_operand(KernelBuilder *kb, Summand *s, int32_t operand) {
  Operand *held = &s->held[operand];
  if (loads_by_lines(s->plan))
    *held = lines_to_operand(kb, &s->views[operand], held, &s->plan->loaders[operand],
                             staging_offset(s->plan));
  const Rows *lifts = &s->terms[TERM_DOUT_EXPONENT];
  for (int32_t i = 0; operand == OF_VALUES && lifts->count && i < held->rows * held->columns; i++)
    held->at[i] = scale_fragment(kb, held->at[i], fast_exp2(kb, lifts->at[i / held->columns]));
  keep_operand(kb, held);
}

/* S or dP, summed in the order of the first pass. */
static Tile multiply_tile(KernelBuilder *kb, Summand *s, int32_t operand, int32_t tile) {
  const TileLoader *loader = &s->loaders[operand];
  if (!holds_both(s->plan)) {
    fetch_operand(kb, s, operand);
    finish_operand(kb, s, operand);
  }
  LdsReader reader =
      begin_reading(loader, read_address(kb, loader, int32(kb->b, tile)), BLOCK_BY_BLOCK);
  Tile result = zero_result(kb, &loader->spec, row_blocks(s->plan));
  multiply(kb, &reader, &s->held[operand], &result);
  anchor_products(kb, &result);
  return result;
}

static Items find_weights(KernelBuilder *kb, Summand *s, int32_t tile, Value first_key) {
  Builder *b = kb->b;
  Tile scores = multiply_tile(kb, s, OF_SCORES, tile);
  s->program.fetched[FETCHED_BIAS] = s->biases[tile];
  apply_early_terms(kb, &s->program, &scores, first_key);
  apply_mask(kb, &s->kv, &scores, first_key);
  Items weights = tile_items(kb, &scores);
  for (int32_t i = 0; i < weights.rows * weights.columns; i++) {
    const int32_t row = i / weights.columns;
    Value x = sub(b, weights.at[i], s->terms[TERM_ROW_MAX].at[row]);
    x = sub(b, x, s->terms[TERM_LOG_SUM].at[row]);
    x = fused_multiply_add(b, x, real(b, M_LOG2E), s->terms[TERM_OFFSET].at[row]);
    weights.at[i] = anchor(kb, fast_exp2(kb, x));
  }
  return weights;
}

static Items find_dp(KernelBuilder *kb, Summand *s, int32_t tile) {
  Tile dp = multiply_tile(kb, s, OF_VALUES, tile);
  Rows factors = s->terms[TERM_DOUT_EXPONENT];
  for (int32_t row = 0; row < factors.count; row++)
    factors.at[row] = fast_exp2(kb, negate(kb->b, factors.at[row]));
  if (factors.count)
    scale_rows(kb, &dp, &factors);
  return tile_items(kb, &dp);
}

static void add_gradients(KernelBuilder *kb, Summand *s, int32_t tile, Items *sums) {
  Builder *b = kb->b;
  const WorkTile *work = &s->work;
  const double chance = s->plan->problem->attention.dropout;
  const Value first_key = add(b, work->first_column, tile * tile_tokens(s->plan));
  const Items weights = find_weights(kb, s, tile, first_key), dp = find_dp(kb, s, tile);
  Dropout dropout =
      chance > 0 ? dropout_for_queries(kb, chance, &work->wave_rows, work->head) : (Dropout){0};
  dropout.first_column = first_key;
  const Value zero = real(b, 0), own = add(b, work->wave_rows.first, kb->lane_row);
  for (int32_t i = 0; i < dp.rows * dp.columns; i++) {
    const int32_t row = i / dp.columns, column = i % dp.columns;
    Value factor = real(b, 1 / (1 - chance));
    if (chance > 0)
      factor = choose(b, is_dropped(kb, &dropout, row, column), zero, factor);
    const Value difference = fused_multiply_add(b, dp.at[i], factor, s->terms[TERM_DELTA].at[row]);
    const Value term = bias_gradient(kb, &s->program, i, mul(b, weights.at[i], difference));
    /* A hidden key may hold NaN, and a row past the end stands in for the last. */
    const Value is_hidden = equal(b, weights.at[i], zero);
    const Value exists =
        less(b, add(b, own, row * kb->mma.matrix->size), work->seq.length[QUERIES]);
    const Value counted = choose(b, exists, choose(b, is_hidden, zero, term), zero);
    Value *sum = &CELL(sums, row, tile * dp.columns + column);
    *sum = anchor(kb, add(b, *sum, counted));
  }
  fence(kb);
}

static void add_visited(KernelBuilder *kb, Summand *s, const Bounds *bounds, Range keys,
                        Items *sums) {
  Builder *b = kb->b;
  const KernelPlan *p = s->plan;
  for (int32_t i = 0; i < OPERANDS && holds_both(p); i++)
    fetch_operand(kb, s, i);
  read_row_terms(kb, s);
  barrier(kb);
  copy_keys(kb, s);
  for (int32_t i = 0; i < OPERANDS && holds_both(p); i++)
    finish_operand(kb, s, i);
  s->kv = open_kv_iterator(kb, bounds, true, keys, &s->work.wave_rows);
  open_query_masks(kb, &s->kv, p->problem, &s->work, (Interval){int32(b, INT32_MAX), int32(b, 0)});
  s->program = open_backward_scores(kb, p->problem, &s->work, &s->kv, QUERIES);
  wait_and_barrier(kb, 0);
  for (int32_t tile = 0; tile < key_tiles(p); tile++)
    add_gradients(kb, s, tile, sums);
}

static Value wave_row(KernelBuilder *kb, const KernelPlan *p, Coordinates at) {
  return scale_add(kb->b, kb->wave, p->scheduler.wave_rows, at.at[DIM_ROW]);
}

/* An invalid sequence spoils the sums that it has a part in. */
static void add_tile(KernelBuilder *kb, const KernelPlan *p, Coordinates at, const Fetch *biases,
                     Items *sums) {
  Builder *b = kb->b;
  const BatchLayout batch = query_heads_batch(p->problem);
  Summand s = {p,
               biases,
               {find_sequence(kb, &batch, at.at[DIM_BATCH], at.at[DIM_HEAD]),
                .first_row = at.at[DIM_ROW], .first_column = at.at[DIM_COLUMN]}};
  WorkTile *work = &s.work;
  work->head = scale_add(b, work->seq.index, batch.heads, work->seq.own_head);
  work->wave_rows = (WaveRows){wave_row(kb, p, at), p->scheduler.wave_rows, 1, true,
                               length_extent(&work->seq, QUERIES)};
  const Bounds bounds = sequence_bounds(kb, p->problem, &work->seq);
  const Range keys =
      kv_range(kb, &bounds, (Range){work->first_row, int32(b, p->scheduler.tile_rows)}, 1);
  const Range seen = intersect(kb, keys, (Range){work->first_column, int32(b, tile_keys(p))});
  const Value has_rows = less(b, work->first_row, work->seq.length[QUERIES]);
  for (int32_t i = 0; batch.packed && i < sums->rows * sums->columns; i++)
    sums->at[i] = choose(b, work->seq.is_valid, sums->at[i], real(b, NAN));
  Variables changed = {0};
  CARRY_CELLS(&changed, sums);
  const Scope visited =
      begin_if(b, bit_and(b, has_rows, greater(b, seen.count, 0)), OFTEN, &changed);
  add_visited(kb, &s, &bounds, keys, sums);
  end_if(b, &visited);
}

/* Leaves the sums in the first column. */
static void sum_along_keys(KernelBuilder *kb, Items *sums) {
  for (int32_t row = 0; row < sums->rows; row++) {
    Value *sum = &CELL(sums, row, 0);
    for (int32_t i = 1; i < sums->columns; i++)
      *sum = add(kb->b, *sum, CELL(sums, row, i));
    *sum = across_row(kb, ADD, *sum);
  }
}

/* Leaves them in the first row. */
static void sum_along_rows(KernelBuilder *kb, Items *sums) {
  Builder *b = kb->b;
  for (Value *sum = sums->at; sum < sums->at + sums->columns; sum++) {
    for (int32_t row = 1; row < sums->rows; row++)
      *sum = add(b, *sum, sum[row * sums->columns]);
    for (int32_t group = 0; group < lane_groups(&kb->mma); group++) {
      const Value is_own = equal(b, kb->lane_group, group);
      *sum = choose(b, is_own, across_wave(kb, ADD, choose(b, is_own, *sum, real(b, 0))), *sum);
    }
  }
}

static void store_sums(KernelBuilder *kb, const KernelPlan *p, TensorRef ref, Coordinates at,
                       const Tile *sums) {
  const WaveRows rows = {bias_has(p, DIM_ROW) ? wave_row(kb, p, at) : at.at[DIM_ROW],
                         p->scheduler.wave_rows, 1, true,
                         size_extent(kb, dbias_size(kb->plan, DIM_ROW))};
  TensorView view = view_rows(kb, ref, &rows, dbias_size(kb->plan, DIM_COLUMN));
  view.first_column = at.at[DIM_COLUMN];
  view.tile_length = 1;
  store_tile(kb, &view, sums);
}

static void store_whole_or_part(KernelBuilder *kb, const KernelPlan *p, Coordinates own, Value part,
                                const Tile *sums) {
  Builder *b = kb->b;
  const Coordinates matrix = {{own.at[DIM_BATCH], own.at[DIM_HEAD]}};
  if (!size_at_most(part_count(p), 1)) {
    const Scope shared = begin_if(b, greater(b, size_value(kb, part_count(p)), 1), OFTEN, NULL);
    if (wave_parts(p) > 1)
      part = scale_add(b, part, wave_parts(p), kb->wave);
    store_sums(kb, p,
               move_ref(b, first_bias_part(kb, part_count(p), matrix), (Coordinates){{part}}), own,
               sums);
    return_from_if(b, &shared);
  }
  store_sums(kb, p, move_ref(b, tensor_ref(kb, TENSOR_DBIAS), matrix), own, sums);
}

/* Every summand has the same bias. It stays in registers if it takes only half as many as the sums.
 */
static void hold_biases(KernelBuilder *kb, const KernelPlan *p, Coordinates own, Fetch *biases) {
  Builder *b = kb->b;
  const Size *lengths = p->scheduler.batch.length;
  const WaveRows rows = {wave_row(kb, p, own), p->scheduler.wave_rows, 1, true,
                         size_extent(kb, lengths[QUERIES])};
  const Coordinates matrix = {{own.at[DIM_BATCH], own.at[DIM_HEAD]}};
  const TensorView view =
      view_rows(kb, move_ref(b, tensor_ref(kb, TENSOR_BIAS), matrix), &rows, lengths[KEYS]);
  const Fetch fetch = plan_fetch(kb, &view, tile_tokens(p), 0);
  if (!fetch.runs.rows || 2 * fetch_registers(&fetch) > result_registers(p, p->loaders) ||
      !p->fetched_registers)
    return;
  for (int32_t tile = 0; tile < key_tiles(p); tile++) {
    biases[tile] = fetch;
    begin_fetching(kb, &biases[tile], add(b, own.at[DIM_COLUMN], tile * tile_tokens(p)));
  }
}

static void sum_gradients(KernelBuilder *kb, const KernelPlan *p) {
  Builder *b = kb->b;
  const Value zero = int32(b, 0), terms = size_value(kb, count_tiles(p, false));
  Coordinates own = {{zero, zero, zero, zero}};
  Value part = kb->workgroup;
  place_tile(kb, p, true, split_by_size(kb, &part, count_tiles(p, true)), &own);
  const Tile none = zero_tile(kb, DTYPE_F32, row_blocks(p), blocks_in(&kb->mma, tile_keys(p)));
  Items sums = tile_items(kb, &none);
  Fetch biases[MOST_KEY_TILES] = {0};
  hold_biases(kb, p, own, biases);
  Value term = part;
  Variables carried = {1, {&term}};
  CARRY_CELLS(&carried, &sums);
  const Scope loop = begin_loop(b, less(b, term, terms), &carried);
  Coordinates at = own;
  place_tile(kb, p, false, term, &at);
  add_tile(kb, p, at, biases, &sums);
  term = add(b, term, size_value(kb, sharing(p)));
  end_loop(b, &loop, less(b, term, terms));
  if (!bias_has(p, DIM_COLUMN))
    sum_along_keys(kb, &sums);
  if (!bias_has(p, DIM_ROW))
    sum_along_rows(kb, &sums);
  const Tile tile = items_tile(kb, &sums);
  store_whole_or_part(kb, p, own, part, &tile);
}

void emit_bias_sum(Builder *b, const KernelPlan *p, Plan *plan, const char *name) {
  if (!sums_bias_gradient(&p->problem->attention))
    return;
  const bool may_share = !size_at_most(part_count(p), 1);
  if (may_share)
    add_bias_parts(plan, part_count(p));
  const KernelSpec spec = {p->spec.mma, staging_offset(p) + staged_bytes(p), p->spec.registers};
  KernelBuilder kb = begin_kernel(b, &spec, plan, name, "_dbias", summing_workgroups(p));
  sum_gradients(&kb, p);
  end_kernel(&kb);
  if (may_share)
    emit_sum_of_bias_parts(b, p->spec.mma, part_count(p), plan, name);
}
