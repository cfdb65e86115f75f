#include "kernels/fused_pipeline.h"

#include "kernels/roles.h"
#include "tile/order.h"
#include "tile/pipeline.h"
#include "tile/product.h"
#include "tile/teams.h"

static Value visited_tiles(Builder *b, const Mainloop *m) { return maximum(b, m->tiles, 1); }

void produce_keys(KernelBuilder *kb, Mainloop *m, Value stale_keys) {
  produce_tiles(kb, (TileLoader *[]){&m->keys, &m->values}, 2, visited_tiles(kb->b, m), stale_keys);
}

static Tile start_scores(KernelBuilder *kb, const Mainloop *m, Value tile) {
  Tile scores = zero_result(kb, &m->keys.spec, row_blocks(m->plan));
  start_team_product(kb, &m->keys, read_address(kb, &m->keys, tile), &m->q, &scores);
  return scores;
}

static void start_output(KernelBuilder *kb, const Mainloop *m, const ScoreStage *stage, Value tile,
                         Tile *sums) {
  start_team_product(kb, &m->values, read_address(kb, &m->values, tile), &stage->weights, sums);
}

static void finish_output(KernelBuilder *kb, const Mainloop *m, const ScoreStage *stage, Value tile,
                          int32_t in_flight, Tile *sums) {
  finish_team_product(kb, in_flight, &stage->weights, sums);
  release_tile(kb, &m->values, tile);
}

static void add_to_output(KernelBuilder *kb, Mainloop *m, const Tile *part) {
  for (int32_t i = 0; i < part->rows * part->columns; i++)
    m->out.at[i] = anchor(kb, add(kb->b, m->out.at[i], part->at[i]));
}

static void first_weights(KernelBuilder *kb, const Mainloop *m, ScoreStage *stage) {
  const Value first = int32(kb->b, 0);
  await_tiles(kb, &m->keys, 1, first);
  Tile scores = start_scores(kb, m, first);
  finish_team_product(kb, 0, &m->q, &scores);
  release_tile(kb, &m->keys, first);
  finish_scores_of(kb, m, stage, first, &scores);
  if (stage->has_softmax)
    begin_first_softmax(kb, &stage->softmax, &scores);
  stage->weights = stage->has_softmax ? finish_softmax(kb, &stage->softmax, &stage->dropout)
                                      : activate_scores(kb, &stage->program, &scores);
}

/* Returns whether they lie on the edge of a band, if the softmax asks. */
static Value finish_scores(KernelBuilder *kb, Mainloop *m, ScoreStage *stage, Value tile,
                           int32_t in_flight, Tile *scores) {
  Builder *b = kb->b;
  finish_team_product(kb, in_flight, &m->q, scores);
  release_tile(kb, &m->keys, tile);
  const Value first_key = finish_scores_of(kb, m, stage, tile, scores), next = add(b, tile, 1);
  m->key_word = look_up_tile(b, &m->keys, next);
  fetch_terms_at(kb, &stage->program, wave_first_key(b, m, next));
  return may_fall(&stage->softmax) ? is_on_band_edge(kb, &stage->kv, scores, first_key)
                                   : (Value){0};
}

/* A team starts S[j+1] = Q.K[j+1]^T and O += P[j].V[j] together. Its softmax of S[j+1] then runs
 * beside the second of those, and beside the next team's products. */
static void step(KernelBuilder *kb, Mainloop *m, ScoreStage *stage, Value j) {
  Softmax *sm = &stage->softmax;
  const Value next = add(kb->b, j, 1);
  await_tiles(kb, &m->keys, 1, next);
  take_turn(kb);
  Tile scores = start_scores(kb, m, next);
  await_tiles(kb, &m->values, 1, j);
  start_output(kb, m, stage, j, &m->out);
  pass_turn(kb);

  const Value on_edge = finish_scores(kb, m, stage, next, 1, &scores);
  if (!stage->has_softmax) {
    finish_output(kb, m, stage, j, 0, &m->out);
    stage->weights = activate_scores(kb, &stage->program, &scores);
    return;
  }
  const Rows decay = weigh_in_place(kb, sm, &scores, on_edge, &stage->dropout);
  /* The branch also keeps the assembler from waiting for the product before the exponentials. */
  Variables blocks = {0};
  CARRY_CELLS(&blocks, &m->out);
  const Scope passed = begin_if(kb->b, unequal(kb->b, sm->passed, 0), RARELY, &blocks);
  finish_team_product(kb, 0, NULL, &m->out);
  scale_rows(kb, &m->out, &decay);
  end_if(kb->b, &passed);
  finish_output(kb, m, stage, j, 0, &m->out);
  stage->weights = pack_weights(kb, sm);
}

/* Coarse sums would drop a long row's later keys, so P[j].V[j] starts from zero. It comes first,
 * and is added to O under the product that makes S[j+1]. The softmax then has its registers. */
static void coarse_step(KernelBuilder *kb, Mainloop *m, ScoreStage *stage, Value j) {
  const Value next = add(kb->b, j, 1);
  Tile part = zero_result(kb, &m->values.spec, m->out.rows);
  await_tiles(kb, &m->values, 1, j);
  await_tiles(kb, &m->keys, 1, next);
  take_turn(kb);
  start_output(kb, m, stage, j, &part);
  Tile scores = start_scores(kb, m, next);
  pass_turn(kb);

  finish_output(kb, m, stage, j, 1, &part);
  add_to_output(kb, m, &part);
  const Value on_edge = finish_scores(kb, m, stage, next, 0, &scores);
  stage->weights = weigh_at_once(kb, &stage->softmax, &scores, on_edge, &stage->dropout, &m->out);
}

static void last_product(KernelBuilder *kb, Mainloop *m, const ScoreStage *stage, Value tile) {
  const bool is_coarse = kb->mma.matrix->coarse_sums;
  Tile part = zero_result(kb, &m->values.spec, m->out.rows), *sums = is_coarse ? &part : &m->out;
  await_tiles(kb, &m->values, 1, tile);
  start_output(kb, m, stage, tile, sums);
  finish_output(kb, m, stage, tile, 0, sums);
  if (is_coarse)
    add_to_output(kb, m, &part);
}

void consume_keys(KernelBuilder *kb, Mainloop *m, ScoreStage *stage) {
  Builder *b = kb->b;
  m->wave_start = stage->kv.keys.first;
  meet_lanes(kb); /* no barrier comes between the staging of Q and that of the output */
  park_operand(kb, &m->q, m->plan->parked_steps[0], m->plan->parked_offsets[0]);
  first_weights(kb, m, stage);
  m->key_word = look_up_tile(b, &m->keys, int32(b, 1));
  fetch_terms_ahead(kb, m, stage);
  Value tile = int32(b, 0);
  const Value last = sub(b, m->tiles, 1);
  Variables carried = {1, {&tile}};
  CARRY_CELLS(&carried, &m->out);
  carry(&carried, &m->key_word, is_present(m->key_word));
  carry_softmax(&stage->softmax, &carried);
  carry_fetched_terms(&stage->program, &carried);
  CARRY_CELLS(&carried, &stage->weights);
  const Scope loop = begin_loop(b, less(b, tile, last), &carried);
  (kb->mma.matrix->coarse_sums ? coarse_step : step)(kb, m, stage, tile);
  tile = add(b, tile, 1);
  end_loop(b, &loop, less(b, tile, last));
  last_product(kb, m, stage, tile);
  count_tiles(kb, &m->keys, visited_tiles(b, m));
}
