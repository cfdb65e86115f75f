#include "emulator/timing/sampling.h"

#include "support/integers.h"

#include <stdlib.h>

/* Workgroups of equal work can still differ in their data and at a tensor's edge. */
enum { FEWEST_SAMPLES = 4 };

typedef struct {
  int64_t work, workgroup;
  bool chosen;
} Candidate;

/* Equals are shuffled, so that the samples do not fall in step with a dimension of the grid. */
static int compare_candidates(const void *left, const void *right) {
  const Candidate *x = left, *y = right;
  if (x->work != y->work)
    return x->work < y->work ? -1 : 1;
  const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
  const uint64_t first = x->workgroup * golden, second = y->workgroup * golden;
  return (first > second) - (first < second);
}

static int64_t next_chosen(const Candidate *candidates, int64_t count, int64_t after) {
  for (int64_t i = after + 1; i < count; i++)
    if (candidates[i].chosen)
      return i;
  return after;
}

typedef struct {
  int64_t place, work_distance, place_distance;
} Farthest;

/* The candidate least like any that is chosen. */
static Farthest find_farthest(const Candidate *candidates, int64_t count) {
  Farthest best = {0};
  for (int64_t low = 0, high; (high = next_chosen(candidates, count, low)) > low; low = high)
    for (int64_t i = low + 1; i < high; i++) {
      const int64_t work = candidates[i].work;
      const Farthest here = {i, min_i64(work - candidates[low].work, candidates[high].work - work),
                             min_i64(i - low, high - i)};
      if (here.work_distance > best.work_distance ||
          (here.work_distance == best.work_distance && here.place_distance > best.place_distance))
        best = here;
    }
  return best;
}

static void choose(Candidate *candidates, int64_t count, int32_t limit) {
  for (int64_t i = 0; i < count; i++)
    candidates[i].chosen = limit >= count || i == 0 || i == count - 1;
  for (int32_t chosen = 2; chosen < limit && limit < count; chosen++) {
    const Farthest farthest = find_farthest(candidates, count);
    if (farthest.work_distance == 0 && chosen >= FEWEST_SAMPLES)
      return;
    candidates[farthest.place].chosen = true;
  }
}

WfStatus choose_samples(Context *cx, const Work *works, int64_t workgroups, int32_t limit,
                        Sampling *sampling) {
  Candidate *candidates = allocate(cx, workgroups, sizeof *candidates);
  Blend *blends = allocate(cx, workgroups, sizeof *blends);
  int64_t *samples = allocate(cx, min_i64(workgroups, limit), sizeof *samples);
  if (!candidates || !blends || !samples)
    return WF_SYSTEM;
  for (int64_t i = 0; i < workgroups; i++)
    candidates[i] = (Candidate){.work = works[i].cycles, .workgroup = i};
  qsort(candidates, workgroups, sizeof *candidates, compare_candidates);
  choose(candidates, workgroups, limit);

  int32_t count = 0;
  for (int64_t i = 0, low = 0, high = 0; i < workgroups; i++) {
    if (candidates[i].chosen) {
      samples[count++] = candidates[i].workgroup;
      low = i;
      high = next_chosen(candidates, workgroups, i);
    }
    const int64_t span = candidates[high].work - candidates[low].work;
    const double share = i == low ? 0
                         : span ? (double)(candidates[i].work - candidates[low].work) / (double)span
                                : (double)(i - low) / (double)(high - low);
    blends[candidates[i].workgroup] = (Blend){count - 1, share};
  }
  *sampling = (Sampling){count, samples, blends};
  return WF_OK;
}
