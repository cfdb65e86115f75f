#include "kernels/tiling_cost.h"

#include <math.h>

enum { ROW_STATE_REGISTERS = 6, LOOSE_REGISTERS = 10, NARROW_LOAD_CYCLES = 40 };

/* A step holds one tile's scores and the last one's weights. */
int32_t peak_registers(const Tiling *t) {
  const Geometry *g = &t->kernel.geometry;
  const int32_t scores = lane_scores(t),
                packed = ceil_div(scores, step_items(g)) * fragment_registers(g);
  int32_t passing = 2 * scores + packed;
  if (t->staggered) {
    const int32_t k = feed_fragments(&t->scoring, &t->k) * fragment_registers(&t->scoring) +
                      t->lane_rows * block_items(g);
    const int32_t v = feed_fragments(g, &t->v) * fragment_registers(g) + packed;
    passing = max_i32(passing, scores + max_i32(k, v));
  } else {
    passing += (fragments_ahead(g) + 1 + t->halves_q) * fragment_registers(g);
  }
  const int32_t addresses =
      feed_shape(&t->scoring, &t->k).registers + feed_shape(g, &t->v).registers;
  const int32_t loose = t->lane_rows * ROW_STATE_REGISTERS + LOOSE_REGISTERS +
                        t->sizes.item_registers - g->design->saved_registers;
  return registers_taken(g, output_registers(t), q_registers(t) + passing + loose + addresses);
}

Workload tiling_workload(const Tiling *t) {
  const TwoProducts *s = &t->sizes;
  const double more_keys = s->keys_per_extra_row * (min_i32(t->tile_rows, t->rows) - 1);
  const double keys_per_step = (double)t->k.tile[OUTER] * t->splits * s->parts,
               heads = (double)s->heads;
  const double outputs = heads * s->parts * t->rows * t->values;
  const bool narrow_q =
      !has_plain_q(t) && (!s->q.gather.bytes || gather_run(&s->q.gather, s->q.type) == 1);
  Workload work = {
      &t->kernel,
      workgroup_count(t),
      .longest_steps = ceil(fmin(s->keys_spanned + more_keys, t->keys) / keys_per_step),
      .matrix_cycles = product_cycles(t, &t->k) + product_cycles(t, &t->v),
      .vector_cycles = lane_scores(t) * s->item_cycles,
      .round_trips = s->item_loads * t->lane_rows * (t->staggered ? 2 : 1), /* each half waits */
      .staggered = t->staggered,
      .output_registers = output_registers(t),
      .merging_waves = t->key_waves,
      .splits = t->splits,
      .start_cycles =
          narrow_q ? NARROW_LOAD_CYCLES * q_fragments(t) * fragment_items(&t->kernel.geometry) : 0,
      .bytes = heads * (double)(s->group * matrix_bytes(&s->q) + matrix_bytes(&s->k) +
                                matrix_bytes(&s->v)) +
               outputs * dtype_bytes(s->v.type),
      .partial_bytes = t->splits > 1 ? outputs * t->splits * sizeof(float) : 0,
  };
  work.mean_steps = fmin((s->keys_per_row + more_keys) / keys_per_step + 0.5, work.longest_steps);
  /* Each of f's loads takes a run from every row of a block, and so as many lines. */
  const Geometry *g = &t->kernel.geometry;
  const int32_t loads = s->item_loads * ceil_div(lane_scores(t), g->matrix->run);
  work.line_bytes = (double)loads * g->waves * min_i32(g->matrix->size, t->rows) * LINE_BYTES;
  add_feed_work(&t->k, &work);
  add_feed_work(&t->v, &work);
  return work;
}
