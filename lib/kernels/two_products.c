#include "kernels/two_products.h"

#include "tile/order.h"

/* Workgroups go to the chiplets in turn. With heads varying fastest, a head stays on one chiplet;
 * with sections varying slowest, only as many heads are under way as the caches hold. */
Share find_share(Kernel *k, const Tiling *t, bool later_rows_first) {
  Builder *b = k->b;
  Share share;
  Value section = k->workgroup;
  Value rest = split_index(b, &section, workgroup_count(t) / t->sizes.heads * t->section_heads);
  const Value first_head = mul(b, section, t->section_heads);
  Value heads = int32(b, t->section_heads);
  if (t->sizes.heads % t->section_heads)
    heads = minimum(b, sub(b, int32(b, t->sizes.heads), first_head), heads);
  share.head = add(b, first_head, modulo(b, rest, heads));
  rest = quotient(b, rest, heads);
  share.first_value = mul(b, split_index(b, &rest, t->value_tiles), t->v.tile[OUTER]);
  share.split = split_index(b, &rest, t->splits);
  if (later_rows_first)
    rest = sub(b, int32(b, t->row_tiles - 1), rest);
  share.first_row = t->row_tiles == 1 ? int32(b, 0) : mul(b, rest, t->tile_rows);

  Value wave = k->wave;
  const Value row_wave = split_index(b, &wave, t->row_waves);
  const int32_t count = t->tile_rows / t->row_waves;
  share.wave_rows = (WaveRows){scale_add(b, row_wave, count, share.first_row), count, t->sizes.rows,
                               t->sizes.group, t->sizes.rows % t->tile_rows != 0};
  share.key_wave = split_index(b, &wave, t->key_waves);
  share.wave_first_key = mul(b, share.key_wave, t->k.wave_tile[OUTER]);
  return share;
}

static Value head_matrix(Kernel *k, const Tiling *t, Value tensor, Value head, int32_t width) {
  const int64_t bytes = (int64_t)t->sizes.keys * width * dtype_bytes(t->sizes.type);
  return advance(k->b, tensor, mul(k->b, widen(k->b, head), bytes));
}

Pipeline start_pipeline(Kernel *k, const Tiling *t, const Share *share, Value k_tensor,
                        Value v_tensor, Value first_key, Value key_count) {
  Builder *b = k->b;
  const TwoProducts *s = &t->sizes;
  const Value zero = int32(b, 0), depth = int32(b, s->depth);
  Value values = int32(b, t->v.tile[OUTER]);
  if (s->values % t->v.tile[OUTER])
    values = minimum(b, sub(b, int32(b, s->values), share->first_value), values);
  const FeedView k_view = {
      head_matrix(k, t, k_tensor, share->head, s->depth), {first_key, zero}, {key_count, depth}};
  const FeedView v_view = {head_matrix(k, t, v_tensor, share->head, s->values),
                           {share->first_value, first_key},
                           {values, key_count}};
  Pipeline p = {t, open_feed(k, &t->k, &k_view, 0, share->wave_first_key)};
  p.values = open_feed(k, &t->v, &v_view, t->v_lds_offset, share->wave_first_key);
  p.tiles = quotient(b, add(b, key_count, t->k.tile[OUTER] - 1), t->k.tile[OUTER]);

  fence(k);
  copy_tile(k, &p.keys, zero);
  for (int32_t tile = 1; tile < t->k.buffers; tile++) {
    fence(k);
    copy_tile(k, &p.keys, int32(b, tile));
    fence(k);
    copy_tile(k, &p.values, int32(b, tile - 1));
  }
  fence(k);
  return p;
}

static Tile no_scores(Kernel *k, const Tiling *t) {
  return zero_tile(k, t->lane_rows, blocks_in(&k->geometry, t->k.wave_tile[OUTER]));
}

/* Half a step: a product with one feed's tile, while a buffer of the other feed is refilled. */
typedef struct {
  Reader reader;
  Stream product, fill;
} Half;

/* Staggered waves load in a phase of their own; the others load under the product. */
static void load_half(Kernel *k, const Pipeline *p, Half *half, const Feed *refilled, Value tile) {
  if (!p->tiling->staggered)
    begin_stream(k, &half->fill);
  copy_tile(k, refilled, tile);
  if (!p->tiling->staggered)
    return;
  read_all(k, &half->reader);
  settle_and_barrier(k, p->tiling->copies_in_flight);
  begin_stream(k, &half->fill);
}

static void compute_half(Kernel *k, const Pipeline *p, Half *half, const Operand *operand,
                         Tile *result) {
  end_stream(k);
  begin_stream(k, &half->product);
  multiply(k, &half->reader, operand, result);
  end_stream(k);
  weave(k, &half->product, &half->fill);
  if (p->tiling->staggered)
    barrier(k);
  else
    settle_and_barrier(k, p->tiling->copies_in_flight);
}

/* A buffer is refilled once every wave has passed a barrier after reading it. Tiles are copied in
 * the order of their use, so a wait that lets a fixed number of copies pass completes the next. */
static void step(Kernel *k, const Pipeline *p, Value tile, Value *k_address, const Operand *q,
                 Middle *middle, Tile *out) {
  Builder *b = k->b;
  const int32_t buffers = p->tiling->k.buffers;
  const Value next = add(b, tile, 1);
  Tile scores = no_scores(k, p->tiling);
  Half half;

  half.reader = begin_reading(k, &p->keys, *k_address, BLOCK_BY_BLOCK);
  load_half(k, p, &half, &p->values, add(b, tile, buffers - 1));
  const Value v_address = read_address(k, &p->values, tile);
  const Operand weights = middle->finish(k, middle);
  compute_half(k, p, &half, q, &scores);
  middle->adjust(k, middle, &scores, next);

  half.reader = begin_reading(k, &p->values, v_address, STEP_BY_STEP);
  load_half(k, p, &half, &p->keys, add(b, next, buffers));
  *k_address = read_address(k, &p->keys, add(b, next, 1));
  middle->begin(k, middle, &scores);
  compute_half(k, p, &half, &weights, out);
  middle->correct(k, middle, &scores, out);
}

/* One half of the waves passes an extra barrier, which sets or removes their lag. */
static void lone_barrier(Kernel *k, bool later_half) {
  const int32_t half = k->geometry.waves / 2;
  const Value chosen = later_half ? greater(k->b, k->wave, half - 1) : less(k->b, k->wave, half);
  const Scope scope = begin_if(k->b, chosen, OFTEN, NULL);
  if (later_half)
    set_priority(k, 1);
  barrier(k);
  end_if(k->b, &scope);
}

static void multiply_alone(Kernel *k, const Feed *feed, Value tile, ProductOrder order,
                           const Operand *operand, Tile *result) {
  Reader reader = begin_reading(k, feed, read_address(k, feed, tile), order);
  multiply(k, &reader, operand, result);
}

Tile run_pipeline(Kernel *k, const Pipeline *p, const Operand *q, Middle *middle) {
  Builder *b = k->b;
  const Tiling *t = p->tiling;
  Value tile = int32(b, 0);
  Tile scores = no_scores(k, t);
  settle_and_barrier(k, t->copies_in_flight);
  multiply_alone(k, &p->keys, tile, BLOCK_BY_BLOCK, q, &scores);
  settle_and_barrier(k, t->copies_in_flight);
  copy_tile(k, &p->keys, int32(b, t->k.buffers));
  middle->adjust(k, middle, &scores, tile);
  middle->begin_first(k, middle, &scores);
  settle_and_barrier(k, t->copies_in_flight);
  if (t->staggered)
    lone_barrier(k, true);

  Tile out = zero_tile(k, t->lane_rows, blocks_in(&k->geometry, t->v.tile[OUTER]));
  const Value last = sub(b, p->tiles, 1);
  Value k_address = read_address(k, &p->keys, int32(b, 1));
  Variables carried = {0};
  carry(&carried, &k_address, 1);
  carry(&carried, &tile, 1);
  CARRY_CELLS(&carried, &out);
  middle->carry(middle, &carried);
  const Scope loop = begin_loop(b, less(b, tile, last), &carried);
  step(k, p, tile, &k_address, q, middle, &out);
  tile = add(b, tile, 1);
  end_loop(b, &loop, less(b, tile, last));

  if (t->k.buffers == 1)
    copy_tile(k, &p->values, tile);
  const Operand weights = middle->finish(k, middle);
  settle_and_barrier(k, 0);
  if (t->staggered)
    lone_barrier(k, false);
  multiply_alone(k, &p->values, tile, STEP_BY_STEP, &weights, &out);
  return out;
}

void store_result(Kernel *k, const Tiling *t, const Share *share, const RowView *view,
                  const Tile *out) {
  if (t->stores_by_lines)
    settle_and_barrier(k, 0);
  const Scope first = begin_if(k->b, equal(k->b, share->key_wave, 0), OFTEN, NULL);
  (t->stores_by_lines ? store_tile_by_lines : store_tile)(k, view, out);
  end_if(k->b, &first);
}
