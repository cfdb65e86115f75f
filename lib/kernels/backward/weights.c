#include "kernels/backward/weights.h"

#include "kernels/scores.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/product.h"

#include <math.h>

enum { BATCH = 4 }; /* items that go through one stage before the next */

static const Attention *attention_of(const Weights *w) { return &w->pass->problem->attention; }
static bool holds_queries(const Weights *w) { return w->pass->grid.side == QUERIES; }

static Tile spread_rows(Kernel *k, const Rows *rows, int32_t blocks) {
  Tile tile = {rows->count, blocks};
  for (int32_t row = 0; row < rows->count; row++) {
    const Rows copies = fill_rows(block_items(&k->geometry), rows->at[row]);
    const Value block = make_vector(k->b, (Values){copies.count, copies.at});
    for (int32_t i = 0; i < blocks; i++)
      CELL(&tile, row, i) = block;
  }
  return tile;
}

static void store_row_terms(Kernel *k, const Share *share, const char *name, const Rows *terms) {
  const RowView view = tensor_rows(k, name, &share->wave_rows, share->head, 1, 1, share->split);
  const Scope first = begin_if(k->b, equal(k->b, share->first_value, 0), OFTEN, NULL);
  store_rows(k, &view, terms, 0);
  end_if(k->b, &first);
}

static void find_row_terms(Kernel *k, Weights *w, Rows deltas) {
  Builder *b = k->b;
  const Share *share = w->share;
  const RowView lse = lse_rows(k, &share->entry, "lse", &share->wave_rows, WHOLE);
  Rows offsets = load_rows(k, &lse);
  for (int32_t i = 0; i < offsets.count; i++) {
    /* A row with no key has only scores of -inf, which must not meet +inf. */
    const Value keyless = equal(b, offsets.at[i], -INFINITY), zero = real(b, 0);
    offsets.at[i] = choose(b, keyless, zero, mul(b, offsets.at[i], -M_LOG2E));
    deltas.at[i] = choose(b, keyless, zero, negate(b, deltas.at[i]));
  }
  store_row_terms(k, share, ROW_OFFSETS, &offsets);
  store_row_terms(k, share, ROW_DELTAS, &deltas);
  w->offsets = spread_rows(k, &offsets, w->pass->lane_blocks);
  w->deltas = spread_rows(k, &deltas, w->pass->lane_blocks);
}

void open_weights(Kernel *k, Weights *w, Operand *held, const Rows *deltas) {
  Builder *b = k->b;
  const Attention *a = attention_of(w);
  const Share *share = w->share;
  w->to_exponent = real(b, M_LOG2E);
  if (!has_score_terms(a)) {
    const Value scale = real_argument(k), is_zero = equal(b, scale, 0.0);
    w->to_exponent =
        anchor(k, choose(b, is_zero, w->to_exponent, mul(b, absolute(b, scale), M_LOG2E)));
    multiply_by_sign(k, held, scale);
  }
  if (a->dropout > 0)
    w->dropout = holds_queries(w)
                     ? dropout_for_queries(k, a->dropout, &share->wave_rows, share->head)
                     : dropout_for_keys(k, a->dropout, &w->mask.positions);
  if (!holds_queries(w)) {
    const int32_t blocks = w->pass->lane_blocks, bytes = columns_lds_bytes(&k->geometry, blocks);
    for (int32_t i = 0; i < ROW_TERMS; i++)
      w->column_terms[i] = open_columns(k, blocks, w->pass->terms_lds_offset + i * bytes);
    return;
  }
  find_row_terms(k, w, *deltas);
  if (a->with_alibi)
    w->slopes = member_elements(k, "alibi_slopes", &share->wave_rows, share->entry.own_head);
  for (int32_t i = 0; i < w->slopes.count; i++)
    w->slopes.at[i] = negate(b, w->slopes.at[i]);
}

static Value query_head(Builder *b, const Weights *w, Spot spot) {
  return scale_add(b, w->share->head, group_size(attention_of(w)), spot.member);
}

void fetch_terms(Kernel *k, Weights *w, Spot spot) {
  static const char *const names[ROW_TERMS] = {ROW_OFFSETS, ROW_DELTAS};
  Builder *b = k->b;
  if (holds_queries(w))
    return;
  const Value first =
      scale_add(b, query_head(b, w, spot), attention_of(w)->seq_q, spot.first_column);
  const Value skipped = mul(b, widen(b, first), (int64_t)sizeof(float));
  const Value count = sub(b, w->share->entry.length[QUERIES], spot.first_column);
  for (int32_t i = 0; i < ROW_TERMS; i++)
    fetch_columns(k, &w->column_terms[i], advance(b, tensor_argument(k, names[i]), skipped), count);
}

void carry_terms(Weights *w, Variables *variables) {
  for (int32_t i = 0; i < ROW_TERMS; i++)
    carry(variables, w->column_terms[i].fetched.at, w->column_terms[i].fetched.count);
}

void turn_to_tile(Kernel *k, Weights *w, Spot spot, Spot next) {
  Builder *b = k->b;
  const Attention *a = attention_of(w);
  w->dropout.first_column = w->first_column = spot.first_column;
  if (holds_queries(w))
    return;
  w->head = query_head(b, w, spot);
  for (int32_t i = 0; i < ROW_TERMS; i++)
    stage_columns(k, &w->column_terms[i]);
  fetch_terms(k, w, next);
  if (a->with_alibi)
    w->slopes =
        fill_rows(w->pass->lane_rows,
                  negate(b, tensor_element(k, "alibi_slopes", modulo(b, w->head, a->heads_q))));
  if (a->dropout > 0)
    turn_dropout_to_head(k, &w->dropout, w->head);
}

void read_terms(Kernel *k, Weights *w) {
  if (holds_queries(w))
    return;
  w->deltas = read_columns(k, &w->column_terms[1], w->pass->lane_rows);
  w->offsets = read_columns(k, &w->column_terms[0], w->pass->lane_rows);
}

/* The present tile of the bias, or of its gradient. */
static RowView bias_tile(Kernel *k, const Weights *w, const char *name) {
  const Pass *p = w->pass;
  RowView view =
      tensor_rows(k, name, &w->share->wave_rows, holds_queries(w) ? w->share->head : w->head,
                  p->grid.entries.length[streamed_side(p)], 1, w->share->split);
  if (attention_of(w)->trans_bias == holds_queries(w))
    transpose_rows(&view);
  view.first_column = w->first_column;
  view.tile_length = 1;
  return view;
}

void adjust_and_mask(Kernel *k, Weights *w, Tile *scores) {
  Builder *b = k->b;
  const Attention *a = attention_of(w);
  if (has_score_terms(a)) {
    Items items = tile_items(k, scores);
    for (int32_t i = 0; i < items.rows * items.columns; i++)
      items.at[i] = anchor(k, mul(b, items.at[i], real_argument(k)));
    cap_scores(k, a->softcap, &items, &w->cap_derivatives);
    if (a->with_bias) {
      const RowView bias = bias_tile(k, w, "bias");
      apply_elements(k, &bias, ADD, &items);
    }
    slope_scores(k, &w->slopes, &w->mask.positions,
                 sub(b, w->mask.bounds.diagonal, w->first_column), &items);
    *scores = items_tile(k, &items);
  } else if (w->mask.ragged) {
    await_products(k, scores);
  }
  hide_keys(k, &w->mask, scores, w->first_column);
}

/* Packs the step that this item completes, if it completes one. */
static void pack_if_complete(Kernel *k, const Items *items, int32_t index, Operand *packed) {
  const int32_t row = index / items->columns, column = index % items->columns,
                per_step = step_items(&k->geometry);
  packed->rows = items->rows;
  packed->columns = ceil_div(items->columns, per_step);
  if ((column + 1) % per_step == 0 || column + 1 == items->columns)
    CELL(packed, row, column / per_step) = pack_fragment(k, items, row, column / per_step);
}

static Value lifted(Kernel *k, const Weights *w, int32_t operand, Value x) {
  if (w->pass->lifts[operand] == 1)
    return x;
  x = mul(k->b, x, w->pass->lifts[operand]);
  spend_vector(k, 1);
  return x;
}

void raise_scores(Kernel *k, Weights *w, const Tile *scores, Operand *packed) {
  Builder *b = k->b;
  const Items offsets = tile_items(k, &w->offsets);
  Items *p = &w->weights, kept = *p = tile_items(k, scores);
  for (int32_t first = 0; first < p->rows * p->columns; first += BATCH) {
    for (int32_t i = first; i < first + BATCH; i++) {
      p->at[i] = anchor(k, fused_multiply_add(b, p->at[i], w->to_exponent, offsets.at[i]));
      spend_vector(k, 1);
    }
    for (int32_t i = first; i < first + BATCH; i++) {
      kept.at[i] = p->at[i] = anchor(k, fast_exp2(k, p->at[i]));
      spend_transcendental(k);
    }
    for (int32_t i = first; i < first + BATCH && w->dropout.chance > 0; i++) {
      const Value dropped = is_dropped(k, &w->dropout, i / p->columns, i % p->columns);
      p->at[i] = anchor(k, choose(b, dropped, negate(b, p->at[i]), p->at[i]));
      kept.at[i] = maximum(b, p->at[i], 0.0);
    }
    for (int32_t i = first; i < first + BATCH && packed; i++)
      kept.at[i] = lifted(k, w, OF_VALUES, kept.at[i]);
    if (packed)
      pack_if_complete(k, &kept, first + BATCH - 1, packed);
  }
}

Tile start_of_dp(Kernel *k, const Weights *w) {
  return w->dropout.chance > 0 ? zero_tile(k, w->deltas.rows, w->deltas.columns) : w->deltas;
}

static Value score_gradient(Kernel *k, const Weights *w, Value weight, Value dp, Value delta) {
  Builder *b = k->b;
  if (w->dropout.chance == 0)
    return mul(b, weight, dp);
  const Value zero = real(b, 0), raised = real(b, 1 / (1 - w->dropout.chance));
  const Value factor = choose(b, greater(b, weight, zero), raised, zero);
  const Value difference = fused_multiply_add(b, dp, factor, delta);
  spend_vector(k, 3);
  return mul(b, absolute(b, weight), difference);
}

Operand score_gradients(Kernel *k, const Weights *w, const Tile *dp) {
  const Attention *a = attention_of(w);
  const Items deltas = tile_items(k, &w->deltas);
  Items ds = tile_items(k, dp), of_products = ds;
  Operand packed = {0};
  for (int32_t i = 0; i < ds.rows * ds.columns; i++) {
    ds.at[i] = anchor(k, score_gradient(k, w, w->weights.at[i], ds.at[i], deltas.at[i]));
    of_products.at[i] = a->softcap > 0 ? mul(k->b, ds.at[i], w->cap_derivatives.at[i]) : ds.at[i];
    spend_vector(k, 1 + (a->softcap > 0));
    of_products.at[i] = lifted(k, w, OF_SCORES, of_products.at[i]);
    pack_if_complete(k, &of_products, i, &packed);
  }
  if (a->with_bias_gradient && holds_queries(w)) {
    const Tile tile = items_tile(k, &ds);
    const Scope first = begin_if(k->b, equal(k->b, w->share->first_value, 0), OFTEN, NULL);
    const RowView view = bias_tile(k, w, "dbias");
    store_tile(k, &view, &tile);
    end_if(k->b, &first);
  }
  return packed;
}
