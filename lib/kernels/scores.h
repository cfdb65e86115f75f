/* s = (q.k - quant_bias) * quant_scale * softmax_scale * scale[i,j] + bias[i,j], in f32. */
#ifndef WAVEFUSE_KERNELS_SCORES_H
#define WAVEFUSE_KERNELS_SCORES_H

#include "problem/problem.h"
#include "tile/rows.h"

static inline int32_t score_tensors(const Attention *a) { return a->with_scale + a->with_bias; }

/* If softmax_scale is the only term, the softmax applies it at no cost, and nothing here is used.
 */
static inline bool scores_are_adjusted(const Problem *problem) {
  return problem->type == DTYPE_I8 || score_tensors(&problem->attention);
}

/* Vector instructions for each score. */
int32_t score_instructions(const Problem *problem);

typedef struct {
  Value factor, addend; /* the latter only for integers */
  RowView scale, bias;  /* with no origin if absent */
} ScoreTerms;

ScoreTerms open_score_terms(Kernel *k, const Problem *problem, const WaveRows *rows, Value head);

/* Turns a tile of products into scores. */
void adjust_scores(Kernel *k, const ScoreTerms *terms, Tile *scores, Value first_key);

#endif
