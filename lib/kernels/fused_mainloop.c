#include "kernels/fused_mainloop.h"

#include "kernels/mask_plan.h"
#include "kernels/roles.h"
#include "tile/clear.h"
#include "tile/float8.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/product.h"
#include "tile/teams.h"

static int32_t buffers_of(const Mainloop *m) { return m->plan->loaders[K_LOADER].buffers; }

/* ---- The prologue ---- */

static TensorView q_view(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work) {
  return operand_view(kb, &work->seq, QUERIES, &p->held[0], p->held[0].tensor, &work->wave_rows);
}

static void prefetch_next_q(KernelBuilder *kb, Mainloop *m) {
  Builder *b = kb->b;
  const KernelPlan *p = m->plan;
  const Value workgroup = add(b, kb->workgroup, p->prefetch_distance);
  const Value exists = less(b, workgroup, size_value(kb, grid_size(&p->scheduler)));
  const WorkTile next =
      find_work_tile(kb, &p->scheduler, choose(b, exists, workgroup, kb->workgroup));
  TensorView view = q_view(kb, p, &next);
  view.rows.first = next.first_row;
  view.rows.count = p->scheduler.tile_rows;
  m->next_q = open_prefetch(kb, &view, exists, p->spare_lds_offset);
  m->first_prefetch = maximum(b, sub(b, m->tiles, PREFETCH_SLICES + 1), 1);
}

static void copy_later_tiles(KernelBuilder *kb, Mainloop *m) {
  for (int32_t tile = 1; tile < buffers_of(m); tile++) {
    copy_tile(kb, &m->keys, int32(kb->b, tile));
    fence(kb);
    copy_tile(kb, &m->values, int32(kb->b, tile - 1));
    fence(kb);
  }
}

Mainloop start_mainloop(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work, Range keys) {
  Builder *b = kb->b;
  const LoaderSpec *k = &p->loaders[K_LOADER], *v = &p->loaders[V_LOADER];
  const Value zero = int32(b, 0), depth = int32(b, k->tile[AXIS_K]);
  const Value values = extent_in_tile(kb, v, AXIS_MN, work->first_column);
  Mainloop m = {p, work, .tiles = quotient(b, add(b, keys.count, tile_keys(p) - 1), tile_keys(p))};
  LoaderView k_view = {
      .first = {keys.first, zero}, {keys.count, depth}, {work->wave_first_column, zero}};
  LoaderView v_view = {.first = {work->first_column, keys.first},
                       {values, keys.count},
                       {zero, work->wave_first_column}};
  aim_at_sequence(kb, &work->seq, KEYS, &k->matrix, &k_view);
  aim_at_sequence(kb, &work->seq, KEYS, &v->matrix, &v_view);
  k_view.list = v_view.list = open_tile_list(kb, p, work);
  if (is_present(k_view.list.words))
    m.tiles = k_view.list.count;
  if (p->last_keys_first)
    k_view.last_tile = v_view.last_tile = sub(b, m.tiles, 1);
  m.keys = open_loader(kb, k, &k_view);
  m.values = v->borrowed ? borrow_loader(kb, v, &v_view, &m.keys) : open_loader(kb, v, &v_view);

  const TensorView q = q_view(kb, p, work);
  if (kb->is_producer) {
    deliver_held(kb, p, work, &q, 1);
    return m;
  }
  if (p->delivery_offset)
    receive_held(kb, p, &q, 1, k, &m.q);
  else if (p->loads_by_lines)
    m.q = fetch_lines(kb, &q);
  else
    m.q = load_operand(kb, &q, k, p->halves_held);
  fence(kb);
  if (!p->spec.producers) {
    copy_tile(kb, &m.keys, zero);
    fence(kb);
    if (!p->stages_in_buffer)
      copy_later_tiles(kb, &m);
  }
  write_ones(kb, &m.values);
  /* Cleared now, while the loads are on their way. */
  m.out = zero_result(kb, v, row_blocks(p));
  for (int32_t i = 0; i < m.out.rows * m.out.columns; i++)
    m.out.at[i] = recomputed(kb, m.out.at[i]);
  if (p->prefetch_distance)
    prefetch_next_q(kb, &m);
  fence(kb);
  if (p->loads_by_lines)
    m.q = lines_to_operand(kb, &q, &m.q, k, p->staging_offset);
  widen_operand(kb, q.ref.type, &m.q);
  keep_operand(kb, &m.q);
  return m;
}

/* ---- Half a step ----
 *
 * A product with one loader's tile, while a buffer of the other is refilled. A buffer is refilled
 * once every wave has passed a barrier after reading it. Tiles are copied in the order of their
 * use, so a wait that lets a fixed number of copies pass completes the next. */

typedef struct {
  LdsReader reader;
  TileLoader *refilled;
  Value tile;      /* that it is refilled with */
  LdsReader *next; /* of the product that follows */
  Overlap overlap;
} HalfStep;

/* The slices of the prefetch go with the last copies of V, so that the cache still holds them. */
static void refill(KernelBuilder *kb, Mainloop *m, TileLoader *loader, Value tile) {
  start_copy(kb, loader, tile);
  if (loader == &m->values && m->plan->prefetch_distance)
    prefetch_slice(kb, &m->next_q, sub(kb->b, tile, m->first_prefetch));
}

/* Patches take vector instructions, which in a load phase would wait for the other wave's. */
static bool refills_in_load_phase(const Mainloop *m, const HalfStep *half) {
  return m->plan->ping_pong && !half->refilled->shape.patch.turns;
}

/* In ping-pong a wave loads in a phase of its own; otherwise it loads under the product. */
static void load_phase(KernelBuilder *kb, Mainloop *m, HalfStep *half) {
  if (!m->plan->ping_pong)
    return;
  read_all(kb, &half->reader);
  fence(kb);
  if (refills_in_load_phase(m, half))
    refill(kb, m, half->refilled, pinned_counter(kb, half->tile));
}

/* Loads end in order, so a wait for V would also wait for the terms that were fetched just before.
 * Then V is waited for half a step sooner, along with K. */
static int32_t copies_to_pass(const Mainloop *m, const HalfStep *half) {
  const KernelPlan *p = m->plan;
  if (!p->awaits_values_early)
    return p->copies_in_flight;
  return half->refilled == &m->values ? NO_COPIES
                                      : p->copies_in_flight - copies_in_flight(&m->values.shape);
}

/* What is emitted from here on hides under the product that `multiply_overlapped` then emits. */
static void begin_overlap(KernelBuilder *kb, Mainloop *m, HalfStep *half) {
  if (m->plan->ping_pong)
    wait_and_barrier(kb, copies_to_pass(m, half));
  const bool spreads = m->plan->reads_across_barriers;
  (spreads ? queue_copies : queue_vector_ops)(kb, &half->overlap);
  if (!refills_in_load_phase(m, half))
    refill(kb, m, half->refilled, half->tile);
  prepare_next_copy(kb, half->refilled, half->tile);
  if (spreads)
    queue_vector_ops(kb, &half->overlap);
}

static void meet_waves(KernelBuilder *kb, const Mainloop *m) {
  if (m->plan->ping_pong)
    barrier(kb);
  else
    wait_and_barrier(kb, m->plan->copies_in_flight);
}

static void end_half_step(KernelBuilder *kb, const Mainloop *m) {
  if (!m->plan->reads_across_barriers)
    meet_waves(kb, m);
}

/* A lone wave meets the others before its last few instructions. Those then hide the barrier, and
 * the first reads of the next product. */
static void multiply_across_barrier(KernelBuilder *kb, const Mainloop *m, HalfStep *half,
                                    const Operand *operand, Tile *result) {
  enum { READ_TURNS = 2 }; /* that the last read takes to arrive */
  LdsReader *reader = &half->reader;
  const int32_t before = reader->blocks * reader->steps - reader->ahead;
  reader->read_by = before - READ_TURNS;
  multiply_until(kb, reader, before, NULL, operand, result);
  end_queued_copies(&half->overlap);
  meet_waves(kb, m);
  multiply_until(kb, reader, before + 1, NULL, operand, result);
  read_ahead(kb, half->next);
  end_piece(kb, 0);
  multiply(kb, reader, operand, result);
}

/* A product of weights also gives their softmax, which may be null, the row sums. */
static void multiply_overlapped(KernelBuilder *kb, const Mainloop *m, HalfStep *half,
                                const Operand *operand, Tile *result, Softmax *sm) {
  queue_product(kb, &half->overlap);
  if (sm)
    sum_by_product(kb, sm);
  if (m->plan->reads_across_barriers)
    multiply_across_barrier(kb, m, half, operand, result);
  else
    multiply(kb, &half->reader, operand, result);
  if (m->plan->ping_pong)
    keep_shadow(kb, BARRIER_CYCLES);
  interleave(kb, &half->overlap);
}

/* ---- The loop ---- */

static Tile zero_scores(KernelBuilder *kb, const Mainloop *m) {
  return zero_result(kb, &m->keys.spec, row_blocks(m->plan));
}

static LdsReader read_tile(KernelBuilder *kb, const Mainloop *m, const TileLoader *loader,
                           Value tile) {
  LdsReader reader = begin_reading(loader, read_address(kb, loader, tile),
                                   loader == &m->keys ? BLOCK_BY_BLOCK : STEP_BY_STEP);
  reader.waits_in_pairs = m->plan->reads_across_barriers;
  reader.ahead += m->plan->reads_across_barriers;
  return reader;
}

/* Its address comes first in the overlapped work if this product needs it. Otherwise it comes last,
 * so that packed math can be first and find the matrix pipe idle. */
static void aim_next_reader(KernelBuilder *kb, const Mainloop *m, HalfStep *half, Value tile,
                            bool is_first) {
  if (is_first == m->plan->reads_across_barriers)
    *half->next = read_tile(kb, m, half->refilled, tile);
}

Value wave_first_key(Builder *b, const Mainloop *m, Value tile) {
  return add(b, find_tile(b, &m->keys, tile, m->key_word).start, m->wave_start);
}

static Value first_key_of(KernelBuilder *kb, const Mainloop *m, ScoreStage *stage, Value tile) {
  stage->kv.is_mixed = find_tile(kb->b, &m->keys, tile, m->key_word).is_mixed;
  return stage->dropout.first_column = wave_first_key(kb->b, m, tile);
}

static void clear_stale_values(KernelBuilder *kb, const Mainloop *m, const ScoreStage *stage,
                               Value tile, const Tile *scores) {
  if (!is_present(stage->kv.stale_keys))
    return;
  anchor_products(kb, scores);
  clear_start(kb, &m->values, tile, stage->kv.stale_keys);
}

static Operand finish_weights(KernelBuilder *kb, ScoreStage *stage) {
  return stage->has_softmax ? finish_softmax(kb, &stage->softmax, &stage->dropout) : stage->weights;
}

/* Nothing can branch under a product. So where the mask must follow the overlapped terms, a tile
 * that needs it starts its softmax again. */
static bool masks_late(const ScoreStage *stage) { return terms_undo_mask(&stage->program); }

static void mask_and_restart(KernelBuilder *kb, ScoreStage *stage, Tile *scores, Value first_key) {
  Softmax *sm = &stage->softmax;
  const Value on_edge = needs_mask(kb, &stage->kv, scores, first_key);
  if (!is_present(on_edge))
    return;
  Variables changed = {0};
  CARRY_CELLS(&changed, scores);
  carry(&changed, sm->tile_max.at, sm->tile_max.count);
  carry(&changed, &sm->passed, 1);
  const Scope edge = begin_if(kb->b, on_edge, RARELY, &changed);
  apply_mask(kb, &stage->kv, scores, first_key);
  restart_softmax(kb, sm, scores);
  end_if(kb->b, &edge);
}

/* Step j. As in FlashAttention-3, each product hides half of a neighbouring tile's softmax. */
static void step(KernelBuilder *kb, Mainloop *m, ScoreStage *stage, Value j) {
  Builder *b = kb->b;
  Softmax *sm = &stage->softmax;
  const Value next = add(b, j, 1);

  /* S[j+1] = Q.K[j+1]^T. Under it, the rest of P[j] = exp(S[j] - row_max), and row_sum += P[j]. */
  Tile scores = zero_scores(kb, m);
  LdsReader value_reader;
  HalfStep half = {m->key_reader, &m->values, add(b, j, buffers_of(m) - 1), &value_reader};
  load_phase(kb, m, &half);
  begin_overlap(kb, m, &half);
  aim_next_reader(kb, m, &half, j, true);
  const Operand weights = finish_weights(kb, stage);
  aim_next_reader(kb, m, &half, j, false);
  multiply_overlapped(kb, m, &half, &m->q, &scores, NULL);
  end_half_step(kb, m);

  /* Between the products, where a branch may be: the early terms of S[j+1], and its mask. */
  if (buffers_of(m) == 1)
    clear_stale_values(kb, m, stage, j, &scores);
  half = (HalfStep){value_reader, &m->keys, add(b, next, buffers_of(m)), &m->key_reader};
  load_phase(kb, m, &half);
  const Value first_key = first_key_of(kb, m, stage, next);
  apply_early_terms(kb, &stage->program, &scores, first_key);
  if (!masks_late(stage))
    apply_mask(kb, &stage->kv, &scores, first_key);

  /* O += P[j].V[j]. Under it, the other terms of S[j+1], its maximum and its first exponentials. */
  begin_overlap(kb, m, &half);
  aim_next_reader(kb, m, &half, add(b, next, 1), true);
  apply_overlapped_terms(kb, &stage->program, &scores, first_key);
  m->key_word = look_up_tile(b, &m->keys, add(b, next, 1));
  fetch_terms_at(kb, &stage->program, wave_first_key(b, m, add(b, next, 1)));
  const Value on_edge =
      may_fall(sm) ? is_on_band_edge(kb, &stage->kv, &scores, first_key) : (Value){0};
  if (stage->has_softmax)
    begin_softmax(kb, sm, &scores, on_edge);
  else
    stage->weights = activate_scores(kb, &stage->program, &scores);
  if (masks_late(stage))
    allow_restart(kb, sm);
  aim_next_reader(kb, m, &half, add(b, next, 1), false);
  multiply_overlapped(kb, m, &half, &weights, &m->out, stage->has_softmax ? sm : NULL);
  check_sums(kb, sm, &scores, on_edge);

  /* Rarely, S[j+1] is too far from row_max. Then that is updated, and O and row_sum are rescaled.
   * In ping-pong, this comes while the wave still has the SIMD to itself. */
  if (!m->plan->ping_pong)
    end_half_step(kb, m);
  if (masks_late(stage))
    mask_and_restart(kb, stage, &scores, first_key);
  if (stage->has_softmax)
    rescale_if_needed(kb, sm, &scores, &m->out);
  if (m->plan->ping_pong)
    end_half_step(kb, m);
}

/* One half of the waves passes an extra barrier, which sets or removes their lag. */
static void lone_barrier(KernelBuilder *kb, bool later_half, int32_t copies_in_flight) {
  const int32_t half = kb->mma.waves / 2;
  const Value chosen =
      later_half ? greater(kb->b, kb->wave, half - 1) : less(kb->b, kb->wave, half);
  const Scope scope = begin_if(kb->b, chosen, OFTEN, NULL);
  wait_and_barrier(kb, copies_in_flight);
  end_if(kb->b, &scope);
}

/* The reader may be null. */
static void wait_for_first_keys(KernelBuilder *kb, Mainloop *m, LdsReader *reader) {
  wait_and_barrier(kb, m->plan->stages_in_buffer ? 0 : m->plan->copies_in_flight);
  if (reader)
    read_ahead(kb, reader);
  fence(kb);
  if (m->plan->stages_in_buffer)
    copy_later_tiles(kb, m);
}

static int32_t copies_after_second_keys(const Mainloop *m) {
  return m->plan->awaits_values_early ? 0
                                      : (buffers_of(m) - 1) * copies_in_flight(&m->values.shape);
}

static void start_lag(KernelBuilder *kb, const Mainloop *m) {
  if (m->plan->ping_pong)
    lone_barrier(kb, true, copies_after_second_keys(m));
}

static void refill_first_keys(KernelBuilder *kb, Mainloop *m) {
  const Value tile = int32(kb->b, buffers_of(m));
  wait_and_barrier(kb, copies_after_second_keys(m));
  refill(kb, m, &m->keys, tile);
  prepare_next_copy(kb, &m->keys, tile);
  fence(kb);
  if (buffers_of(m) == 1)
    wait_and_barrier(kb, 0);
}

Value finish_scores_of(KernelBuilder *kb, const Mainloop *m, ScoreStage *stage, Value tile,
                       Tile *scores) {
  const Value first_key = first_key_of(kb, m, stage, tile);
  apply_early_terms(kb, &stage->program, scores, first_key);
  if (!masks_late(stage))
    apply_mask(kb, &stage->kv, scores, first_key);
  apply_overlapped_terms(kb, &stage->program, scores, first_key);
  if (masks_late(stage))
    apply_mask(kb, &stage->kv, scores, first_key);
  return first_key;
}

/* S[0]. It leaves the copies in flight, and the stage, as a step before the first would have. */
static void first_scores(KernelBuilder *kb, Mainloop *m, ScoreStage *stage) {
  const Value first = int32(kb->b, 0);
  LdsReader reader = read_tile(kb, m, &m->keys, first);
  wait_for_first_keys(kb, m, &reader);
  Tile scores = zero_scores(kb, m);
  multiply(kb, &reader, &m->q, &scores);
  if (buffers_of(m) > 1)
    clear_stale_values(kb, m, stage, first, &scores);
  start_lag(kb, m);

  finish_scores_of(kb, m, stage, first, &scores);
  if (stage->has_softmax)
    begin_first_softmax(kb, &stage->softmax, &scores);
  else
    stage->weights = activate_scores(kb, &stage->program, &scores);

  refill_first_keys(kb, m);
}

static void wait_for_last_values(KernelBuilder *kb, Mainloop *m, Value tile) {
  if (buffers_of(m) == 1)
    copy_tile(kb, &m->values, tile);
  wait_and_barrier(kb, 0);
}

static void finish_last_values(KernelBuilder *kb, const Mainloop *m, Value tile, Value stale_keys) {
  if (m->plan->ping_pong)
    lone_barrier(kb, false, 0);
  if (buffers_of(m) == 1 || m->plan->last_keys_first)
    clear_start(kb, &m->values, tile, stale_keys);
  clear_overrun(kb, &m->values, tile);
}

/* O += P.V for the last tile. */
static void last_product(KernelBuilder *kb, Mainloop *m, ScoreStage *stage, Value tile) {
  LdsReader reader = begin_reading(&m->values, read_address(kb, &m->values, tile), BLOCK_BY_BLOCK);
  wait_for_last_values(kb, m, tile);
  const Operand weights = finish_weights(kb, stage);
  finish_last_values(kb, m, tile, stage->kv.stale_keys);
  multiply(kb, &reader, &weights, &m->out);
}

/* The staging area may be one that other waves still read. */
static void wait_for_staging(KernelBuilder *kb, const Mainloop *m) {
  if (m->plan->stores_by_lines && (m->plan->scheduler.column_waves > 1 || m->values.spec.borrowed))
    wait_and_barrier(kb, 0);
}

/* ---- A wave with no rows ----
 *
 * It does its share of the copies and meets the others at each of their barriers, but leaves the
 * SIMD and LDS to them. A tile with few rows then goes as fast as memory. */

static void copy_half_step(KernelBuilder *kb, Mainloop *m, TileLoader *loader, Value tile) {
  const bool is_early = refills_in_load_phase(m, &(HalfStep){.refilled = loader});
  if (is_early)
    refill(kb, m, loader, tile);
  if (m->plan->ping_pong)
    wait_and_barrier(kb, m->plan->copies_in_flight);
  if (!is_early)
    refill(kb, m, loader, tile);
  prepare_next_copy(kb, loader, tile);
  fence(kb);
  meet_waves(kb, m);
}

static void only_copy(KernelBuilder *kb, Mainloop m, Value stale_keys) {
  Builder *b = kb->b;
  Value tile = int32(b, 0);
  const Value last = sub(b, m.tiles, 1);
  wait_for_first_keys(kb, &m, NULL);
  if (buffers_of(&m) > 1)
    clear_start(kb, &m.values, tile, stale_keys);
  start_lag(kb, &m);
  refill_first_keys(kb, &m);
  Variables carried = {1, {&tile}};
  carry_loader(&m.keys, &carried);
  carry_loader(&m.values, &carried);
  const Scope loop = begin_loop(b, less(b, tile, last), &carried);
  copy_half_step(kb, &m, &m.values, add(b, tile, buffers_of(&m) - 1));
  if (buffers_of(&m) == 1)
    clear_start(kb, &m.values, tile, stale_keys);
  tile = add(b, tile, 1);
  copy_half_step(kb, &m, &m.keys, add(b, tile, buffers_of(&m)));
  end_loop(b, &loop, less(b, tile, last));
  wait_for_last_values(kb, &m, tile);
  finish_last_values(kb, &m, tile, stale_keys);
  wait_for_staging(kb, &m);
}

static void return_if_wave_is_rowless(KernelBuilder *kb, const Mainloop *m, Value stale_keys) {
  Builder *b = kb->b;
  const WaveRows *rows = &m->work->wave_rows;
  const Value in_team = mul(b, modulo(b, kb->wave, team_waves(&kb->mma)), rows->count);
  const Value first = sub(b, rows->first, in_team), last = sub(b, extent_value(b, rows->end), 1);
  const Scope rowless = begin_if(b, greater(b, first, last), RARELY, NULL);
  only_copy(kb, *m, stale_keys);
  return_from_if(b, &rowless);
}

/* From the second tile on. The waits for copies must not count on these loads, which LLVM may move
 * or drop. */
void fetch_terms_ahead(KernelBuilder *kb, const Mainloop *m, ScoreStage *stage) {
  const KernelPlan *p = m->plan;
  const int32_t spare =
      max_i32(register_budget(&p->spec) - p->spec.registers - p->work.doubtful_registers, 0);
  begin_fetching_terms(kb, &stage->program, m->keys.spec.wave_tile[AXIS_MN],
                       score_tensor_registers(p->problem) + spare, p->bias_lds_offset,
                       wave_first_key(kb->b, m, int32(kb->b, 1)));
}

void run_mainloop(KernelBuilder *kb, Mainloop *m, ScoreStage *stage) {
  Builder *b = kb->b;
  if (m->plan->skips_rowless_waves)
    return_if_wave_is_rowless(kb, m, stage->kv.stale_keys);
  m->wave_start = add(b, stage->kv.keys.first, m->work->wave_first_column);
  for (int32_t i = 0; i < m->q.rows * m->q.columns && m->plan->holds_in_accumulators; i++)
    m->q.at[i] = as_accumulator(kb, m->q.at[i]);
  first_scores(kb, m, stage);
  m->key_word = look_up_tile(b, &m->keys, int32(b, 1));
  fetch_terms_ahead(kb, m, stage);
  Value tile = int32(b, 0);
  const Value last = sub(b, m->tiles, 1);
  m->key_reader = read_tile(kb, m, &m->keys, int32(b, 1));
  if (m->plan->reads_across_barriers)
    read_ahead(kb, &m->key_reader);
  Variables carried = {2, {&m->key_reader.address, &tile}};
  carry(&carried, m->key_reader.fragments, m->key_reader.read);
  CARRY_CELLS(&carried, &m->out);
  carry_loader(&m->keys, &carried);
  carry_loader(&m->values, &carried);
  carry(&carried, &m->key_word, is_present(m->key_word));
  carry_softmax(&stage->softmax, &carried);
  carry_fetched_terms(&stage->program, &carried);
  carry(&carried, &stage->dropout.first_column, stage->dropout.chance > 0);
  CARRY_CELLS(&carried, &stage->weights);
  const Scope loop = begin_loop(b, less(b, tile, last), &carried);
  step(kb, m, stage, tile);
  tile = add(b, tile, 1);
  end_loop(b, &loop, less(b, tile, last));
  last_product(kb, m, stage, tile);
}

/* ---- The epilogue ---- */

void reduce_column_waves(KernelBuilder *kb, Mainloop *m) {
  const int32_t waves = m->plan->scheduler.column_waves;
  if (waves == 1)
    return;
  Items items = tile_items(kb, &m->out);
  across_waves(kb, ADD, waves, items.at, items.rows * items.columns);
  m->out = items_tile(kb, &items);
}

void store_output(KernelBuilder *kb, const Mainloop *m, Tile *out, bool is_partial) {
  const KernelPlan *p = m->plan;
  const WorkTile *work = m->work;
  const Elementwise after = final_work(p->problem, &p->combine);
  if (!is_partial)
    apply_to_tile(kb, &after, out, &work->seq, &work->wave_rows, work->first_column);
  TensorView view = result_view(kb, &p->scheduler, &p->combine, work, is_partial);
  view.tile_length = p->scheduler.tile_columns;
  view.first_column = work->first_column;
  wait_for_staging(kb, m);
  const Scope first = begin_if(kb->b, equal(kb->b, work->column_wave, 0), OFTEN, NULL);
  store_result(kb, p, &view, out);
  end_if(kb->b, &first);
}
