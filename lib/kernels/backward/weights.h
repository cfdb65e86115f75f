/* Between a pass's products: P = e^(s - lse) and dS = P * (dP - delta), or with dropout's factor z,
 * z * P and P * (z * dP - delta). */
#ifndef WAVEFUSE_KERNELS_BACKWARD_WEIGHTS_H
#define WAVEFUSE_KERNELS_BACKWARD_WEIGHTS_H

#include "kernels/backward/pass.h"
#include "kernels/dropout.h"
#include "kernels/mask.h"
#include "tile/columns.h"

typedef struct {
  const Pass *pass;
  const Share *share;
  WaveMask mask;
  Dropout dropout;
  Value to_exponent;
  Rows slopes;
  Columns column_terms[ROW_TERMS]; /* where the held rows are keys */

  /* Of the present tile. Where the held rows are queries, the last two never change. */
  Value first_column, head;
  Tile offsets, deltas;
  Items weights; /* negative where dropped */
  Items cap_derivatives;
} Weights;

/* `held` makes the scores, and may change sign. Only the first pass has deltas, and stores them. */
void open_weights(Kernel *k, Weights *w, Operand *held, const Rows *deltas);

/* Where a streamed tile starts, and which of a group's query heads it is of. */
typedef struct {
  Value first_column, member;
} Spot;

/* The terms of a tile's columns are fetched before the loop, and then when the last is turned to.
 */
void fetch_terms(Kernel *k, Weights *w, Spot spot);
void carry_terms(Weights *w, Variables *variables);
void turn_to_tile(Kernel *k, Weights *w, Spot spot, Spot next);
void read_terms(Kernel *k, Weights *w);

/* For each tile, in this order. Only the second and the last may run under a product, and the last
 * only if it has no bias gradient to store. */
void adjust_and_mask(Kernel *k, Weights *w, Tile *scores);
void raise_scores(Kernel *k, Weights *w, const Tile *scores,
                  Operand *packed); /* which may be null */
Tile start_of_dp(Kernel *k, const Weights *w);
Operand score_gradients(Kernel *k, const Weights *w, const Tile *dp);

#endif
