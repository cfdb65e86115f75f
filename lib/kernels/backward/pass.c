#include "kernels/backward/pass.h"

#include "kernels/attention/bad_sequences.h"
#include "kernels/attention/unused_rows.h"
#include "kernels/backward/lse.h"
#include "kernels/backward/mainloop.h"
#include "kernels/backward/query_ranges.h"
#include "kernels/backward/split_sum.h"
#include "kernels/mask_plan.h"
#include "kernels/roles.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/pipeline.h"
#include "tile/product.h"
#include "tile/teams.h"

enum { ALIGNMENT = 16 }; /* of the streamed range, so that no copied piece straddles an end */

/* By the held side. The gradients of its operands come first. */
static const TensorId results[][3] = {[QUERIES] = {TENSOR_DQ, TENSOR_DBIAS},
                                      [KEYS] = {TENSOR_DK, TENSOR_DV}};

/* From the held side. */
static Bounds held_bounds(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work,
                          const Bounds *bounds) {
  return holds_queries(p) ? *bounds : transpose_bounds(kb->b, bounds, work->seq.length[QUERIES]);
}

static SeenKeys tokens_in_range(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work) {
  if (holds_queries(p) || !p->problem->attention.with_key_range)
    return seen_keys(kb, p->problem, &p->scheduler, work);
  return (SeenKeys){read_query_range(kb, &p->scheduler, work)};
}

static Range streamed_range(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work,
                            const Bounds *bounds, Interval in_range) {
  Builder *b = kb->b;
  const Bounds own = narrow_bounds(b, bounds, in_range);
  const Range seen = kv_range(kb, &own, tile_positions(b, &p->scheduler, work), ALIGNMENT);
  const Range whole_pieces = {seen.first,
                              bit_and(b, add(b, seen.count, ALIGNMENT - 1), -ALIGNMENT)};
  const Range all = {int32(b, 0), bounds->end_key};
  Range range = intersect(kb, whole_pieces, all);
  if (is_split(p))
    range = part_of_range(kb, range, tile_tokens(p),
                          fast_divmod(kb, fixed_size(p->scheduler.parts)), work->split.part);
  return scalar_range(kb, range);
}

static Range visited_tokens(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work) {
  _Static_assert(ALIGNMENT % MASK_ALIGNMENT == 0, "a mask is read in aligned pieces");
  Bounds bounds = sequence_bounds(kb, p->problem, &work->seq);
  bounds = held_bounds(kb, p, work, &bounds);
  return streamed_range(kb, p, work, &bounds, tokens_in_range(kb, p, work).any);
}

void emit_pass_mask_plan(Builder *b, const KernelPlan *p, Plan *plan, const char *kernel) {
  if (!holds_queries(p) && p->problem->attention.with_key_range)
    emit_query_ranges(b, p, plan, kernel);
  emit_mask_plan(b, p, tile_tokens(p), visited_tokens, plan, kernel);
}

static void open_loaders(KernelBuilder *kb, const WorkTile *work, Pass *s) {
  Builder *b = kb->b;
  const KernelPlan *p = s->plan;
  const Value zero = int32(b, 0);
  const Value last_tile = p->last_keys_first ? sub(b, member_tiles(b, s), 1) : (Value){0};
  for (int32_t i = 0; i < s->plan->loader_count; i++) {
    const LoaderSpec *spec = &p->loaders[i];
    const Axis across = other_axis(spec->moving);
    LoaderView view = {.first = {zero, zero},
                       .wave_start = {zero, zero},
                       .last_tile = last_tile,
                       .list = s->list,
                       .members = streamed_members(p)};
    /* A gradient with fewer tiles of columns than the other repeats its last. */
    if (i >= SUMMED)
      view.first[across] =
          mul(b, minimum(b, work->first_column, column_tiles(spec) - 1), spec->tile[AXIS_MN]);
    view.extent[across] = extent_in_tile(kb, spec, across, view.first[across]);
    view.first[spec->moving] = s->streamed.first;
    view.extent[spec->moving] = s->streamed.count;
    aim_at_sequence(kb, &work->seq, streamed_side(p), &spec->matrix, &view);
    s->loaders[i] = i >= SUMMED && spec->borrowed
                        ? borrow_loader(kb, spec, &view, &s->loaders[i - SUMMED])
                        : open_loader(kb, spec, &view);
    if (!holds_queries(p) && lifts_dout(p) && i % OPERANDS == OF_VALUES)
      s->loaders[i].factor = as_scalar(kb, fast_exp2(kb, s->weights.scaling.dout_exponents.at[0]));
  }
}

/* dO . O - dlse for each row. Where O's loads are narrow, it comes a stretch at a time, to save
 * registers.
 */
static Rows find_deltas(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work,
                        const Operand *dout) {
  enum { STRETCH = 32 };
  const TensorView view = held_rows(kb, p, work, OF_VALUES, TENSOR_OUT);
  const int32_t length = view.tile_length, depth = fragment_depth(&kb->mma);
  const int32_t stretch = has_strided_columns(&view.ref) || length % depth ? STRETCH : length;
  Rows deltas = fill_rows(dout->rows, real(kb->b, 0));
  for (int32_t first = 0; first < length; first += stretch) {
    TensorView part = view;
    part.first_column = int32(kb->b, first);
    part.tile_length = stretch;
    const Operand out = load_operand(kb, &part, &p->loaders[OF_VALUES], p->halves_held);
    const Rows sums = row_products(kb, dout, first / depth, &out);
    for (int32_t i = 0; i < sums.count; i++)
      deltas.at[i] = add(kb->b, deltas.at[i], sums.at[i]);
  }
  if (!p->problem->attention.with_lse_gradient)
    return deltas;
  const TensorRef ref = sequence_ref(kb, &work->seq, QUERIES, TENSOR_DLSE, work->wave_rows.group);
  const TensorView dlse_view = view_rows(kb, ref, &work->wave_rows, fixed_size(1));
  const Rows dlse = load_rows(kb, &dlse_view);
  for (int32_t i = 0; i < deltas.count; i++)
    deltas.at[i] = sub(kb->b, deltas.at[i], dlse.at[i]);
  return deltas;
}

static void store_gradient(KernelBuilder *kb, const WorkTile *work, Pass *s, int32_t operand) {
  Builder *b = kb->b;
  const KernelPlan *p = s->plan;
  const LoaderSpec *summed = &p->loaders[SUMMED + operand];
  Tile *gradient = &s->gradients[operand];
  anchor_products(kb, gradient);
  const Value factor = operand == OF_SCORES ? softmax_scale(kb, p->problem)
                                            : real(b, 1 / (1 - p->problem->attention.dropout));
  const Scaling *scaling = &s->weights.scaling;
  Rows factors = fill_rows(gradient->rows, factor);
  for (int32_t row = 0; row < factors.count && scales_ds(p); row++) {
    Value exponent = operand == OF_SCORES ? scaling->ds_exponents.at[row] : real(b, WEIGHT_LIFT);
    if (operand == OF_VALUES && lifts_dout(p))
      exponent = add(b, exponent, scaling->dout_exponents.at[row]);
    factors.at[row] = mul(b, factor, fast_exp2(kb, negate(b, exponent)));
  }
  scale_rows(kb, gradient, &factors);
  TensorView view = held_rows(kb, p, work, operand, results[p->scheduler.side][operand]);
  view.tile_length = summed->tile[AXIS_MN];
  view.first_column = s->loaders[SUMMED + operand].view.first[AXIS_MN];
  const Scope own = begin_if(b, less(b, work->first_column, column_tiles(summed)), OFTEN, NULL);
  if (is_split(p))
    store_part(kb, p, work, operand, gradient);
  else
    store_result(kb, p, &view, gradient);
  end_if(b, &own);
}

/* Keys that are left of every window may hold NaN, and their gradients are 0. */
static void zero_stale_keys(KernelBuilder *kb, Pass *s, Value first_live) {
  Builder *b = kb->b;
  for (Operand *held = s->held; held < s->held + OPERANDS; held++) {
    const Value zero = zeros(b, type_of(held->at[0]));
    for (int32_t i = 0; i < held->rows * held->columns; i++) {
      const Value is_stale = less(b, s->weights.kv.positions.at[i / held->columns], first_live);
      held->at[i] = choose(b, is_stale, zero, held->at[i]);
    }
  }
}

static Value count_stale_keys(KernelBuilder *kb, const Pass *s, Value first_live) {
  return is_present(first_live) && holds_queries(s->plan)
             ? as_scalar(kb, sub(kb->b, first_live, s->streamed.first))
             : (Value){0};
}

static void open_queries(KernelBuilder *kb, Pass *s, Value first_live, Rows deltas,
                         Interval seen_by_all) {
  Weights *w = &s->weights;
  open_query_masks(kb, &w->kv, s->plan->problem, w->work, seen_by_all);
  w->kv.stale_keys = count_stale_keys(kb, s, first_live);
  open_weights(kb, w, &s->held[OF_SCORES]);
  find_row_terms(kb, w, &s->held[OF_SCORES], s->streamed, &deltas);
  w->scaling = open_query_scaling(kb, s->plan, &s->held[OF_VALUES], &deltas);
  w->row_deltas = deltas;
}

static void open_keys(KernelBuilder *kb, Pass *s, Value first_live) {
  Weights *w = &s->weights;
  if (is_present(first_live))
    zero_stale_keys(kb, s, first_live);
  w->scaling = open_key_scaling(kb, s->plan, w->work, s->streamed);
  open_weights(kb, w, &s->held[OF_SCORES]);
}

static void view_held(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work,
                      TensorView views[OPERANDS]) {
  for (int32_t i = 0; i < OPERANDS; i++)
    views[i] = held_rows(kb, p, work, i, p->held[i].tensor);
}

static void produce(KernelBuilder *kb, const WorkTile *work, Pass *s, Value first_live) {
  const KernelPlan *p = s->plan;
  TensorView views[OPERANDS];
  view_held(kb, p, work, views);
  deliver_held(kb, p, work, views, OPERANDS);
  if (holds_queries(p))
    prefetch_held(kb, p, work, held_rows(kb, p, work, OF_VALUES, TENSOR_OUT));
  open_loaders(kb, work, s);
  const Value tiles = streamed_tiles(kb->b, s);
  TileLoader *loaders[MAX_LOADERS];
  for (int32_t i = 0; i < MAX_LOADERS; i++)
    loaders[i] = &s->loaders[i];
  produce_tiles(kb, loaders, p->loader_count, tiles, count_stale_keys(kb, s, first_live));
}

static void receive_operands(KernelBuilder *kb, const WorkTile *work, Pass *s) {
  TensorView views[OPERANDS];
  view_held(kb, s->plan, work, views);
  receive_held(kb, s->plan, views, OPERANDS, s->plan->loaders, s->held);
}

void emit_pass(KernelBuilder *kb, const KernelPlan *p) {
  Builder *b = kb->b;
  const WorkTile work = find_work_tile(kb, &p->scheduler, kb->workgroup);
  const bool stores_dq_alone = holds_queries(p) && !has_full_bias_gradient(&p->problem->attention);
  const TensorId *own =
      stores_dq_alone ? (TensorId[]){TENSOR_DQ, NO_TENSOR} : results[p->scheduler.side];
  fill_if_invalid(kb, &work, p->scheduler.side, own);
  clear_unused_rows(kb, &p->scheduler, &work, own);
  return_if_rowless(b, &work);
  Bounds bounds = sequence_bounds(kb, p->problem, &work.seq);
  const Value first_live = first_live_key(b, p->problem, &bounds);
  bounds = held_bounds(kb, p, &work, &bounds);
  const SeenKeys seen = tokens_in_range(kb, p, &work);
  Pass s = {p, streamed_range(kb, p, &work, &bounds, seen.any), .weights = {p, &work}};
  s.list = open_tile_list(kb, p, &work);
  if (kb->is_producer) {
    produce(kb, &work, &s, first_live);
    return;
  }
  if (p->delivery_offset)
    receive_operands(kb, &work, &s);
  Rows deltas = {0};
  for (int32_t i = OPERANDS - 1; i >= 0; i--) {
    const TensorView view = held_rows(kb, p, &work, i, p->held[i].tensor);
    if (!p->delivery_offset)
      s.held[i] = load_operand(kb, &view, &p->loaders[i], p->halves_held);
    if (holds_queries(p) && i == OF_VALUES)
      deltas = find_deltas(kb, p, &work, &s.held[i]);
  }
  const bool ragged = hides_keys(p->problem) ||
                      !divides_size(tile_tokens(p), p->scheduler.batch.length[streamed_side(p)]);
  s.weights.kv = open_kv_iterator(kb, &bounds, ragged, s.streamed, &work.wave_rows);
  if (holds_queries(p))
    open_queries(kb, &s, first_live, deltas, seen.all);
  else
    open_keys(kb, &s, first_live);
  fence(kb);
  open_loaders(kb, &work, &s);
  copy_first_tiles(kb, &s);
  for (int32_t i = 0; i < OPERANDS; i++) {
    park_operand(kb, &s.held[i], p->parked_steps[i], p->parked_offsets[i]);
    keep_operand(kb, &s.held[i]);
    for (int32_t j = 0; j < s.held[i].rows * s.held[i].columns && p->holds_in_accumulators; j++)
      s.held[i].at[j] = as_accumulator(kb, s.held[i].at[j]);
  }

  run_steps(kb, &s);
  for (int32_t i = 0; i < gradient_count(p); i++)
    store_gradient(kb, &work, &s, i);
  if (holds_queries(p))
    store_scaling(kb, &work, &s.weights.scaling);
}
