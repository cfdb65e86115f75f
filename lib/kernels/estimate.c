/* A closed-form guess at a tiling's cycles. It only has to put configs in the right order. */
#include "kernels/tiling.h"

#include <math.h>

/* Cycles, rounded from profiles in the timing model. */
enum { MEMORY_LATENCY = 1000, PHASE_LATENCY = 150, MERGE = 700, LAUNCH = 11500 };

enum { UNIT_BYTES_PER_CYCLE = 28 }; /* that one workgroup can draw from memory */

/* One step of each of the workgroups that share a compute unit. */
static double step_time(const Tiling *t, int32_t sharing) {
  const Geometry *g = &t->kernel.geometry;
  const Design *design = g->design;
  const FeedShape k = feed_shape(g, &t->k), v = feed_shape(g, &t->v);
  const int32_t fragments = feed_fragments(g, &t->k) + feed_fragments(g, &t->v);
  const double matrix = product_cycles(t, &t->k) + product_cycles(t, &t->v);
  const double vector =
      lane_scores(t) * t->sizes.item_cycles + matrix / g->matrix->cycles * design->issue.matrix;
  const double memory_issue = (1.5 * fragments + 4 * (k.copies + v.copies)) * design->issue.vector;
  const double simd = ceil_div(sharing * g->waves, design->simds) * fmax(matrix, vector);
  const double lds = (double)sharing *
                     (g->waves * fragments * design->wave_size * FRAGMENT_BYTES + k.buffer_bytes +
                      v.buffer_bytes) /
                     design->lds_bytes_per_cycle;
  const double waits = MEMORY_LATENCY * (!k.direct + !v.direct + 2 * (t->k.buffers == 1));
  const double alone = fmax(matrix, vector + memory_issue) + 2 * PHASE_LATENCY;
  const double busy = t->staggered ? simd + PHASE_LATENCY : fmax(1.3 * simd, alone);
  return fmax(fmax(busy, 1.1 * lds) + waits, MEMORY_LATENCY / 1.5);
}

double estimate_cycles(const Job *job, const Tiling *t) {
  const TwoProducts *s = &t->sizes;
  const Geometry *g = &t->kernel.geometry;
  const int32_t units = job_compute_units(job);
  const double workgroups = (double)workgroup_count(t), per_unit = ceil(workgroups / units);
  const int32_t sharing = (int32_t)fmin(per_unit, resident_workgroups(t));
  const double more_keys = s->keys_per_extra_row * (min_i32(t->tile_rows, s->rows) - 1);
  const double keys_per_step = (double)t->k.tile[OUTER] * t->splits;
  const double longest = ceil(fmin(s->keys_spanned + more_keys, s->keys) / keys_per_step);
  const double mean = fmin((s->keys_per_row + more_keys) / keys_per_step + 0.5, longest);

  const double step = step_time(t, sharing);
  const double ends = 2 * MEMORY_LATENCY + step_time(t, 1) / 2 +
                      (t->key_waves > 1) * (MERGE + t->key_waves * t->lane_rows * t->v.tile[OUTER] *
                                                        g->matrix->size / 16.0);
  const double compute = fmax(per_unit / sharing * (mean * step + ends), longest * step + ends);

  const double rows = (double)s->heads * s->rows;
  const double partial_bytes = t->splits > 1 ? 2 * rows * t->splits * s->values * sizeof(float) : 0;
  const double bytes =
      ((double)s->heads * s->keys + rows) * (s->depth + s->values) * dtype_bytes(s->type);
  const double bandwidth =
      fmin(job->chip->memory_bytes_per_cycle, workgroups * UNIT_BYTES_PER_CYCLE);
  const double memory = bytes / bandwidth + ends;
  /* The small share of the smaller figure breaks ties. */
  return fmax(compute, memory) + 0.05 * fmin(compute, memory) +
         partial_bytes / job->chip->memory_bytes_per_cycle +
         (t->splits > 1) * (LAUNCH + 2 * MEMORY_LATENCY);
}
