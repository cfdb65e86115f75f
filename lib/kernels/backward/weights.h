/* Between a pass's products: P = e^(s - lse) and dS = P * (dP - delta), or with dropout's factor z,
 * z * P and P * (z * dP - delta). */
#ifndef WAVEFUSE_KERNELS_BACKWARD_WEIGHTS_H
#define WAVEFUSE_KERNELS_BACKWARD_WEIGHTS_H

#include "kernels/backward/pass.h"
#include "kernels/dropout.h"
#include "kernels/mask.h"

typedef struct {
  const Pass *pass;
  const Share *share;
  WaveMask mask;
  Dropout dropout;
  Value to_exponent;
  Rows slopes;

  /* Of the present tile. Where the held rows are queries, the last two never change. */
  Value first_column, head;
  Tile offsets, deltas;
  Items weights; /* negative where dropped */
  Items cap_derivatives;
} Weights;

/* The first pass works out the rows' terms from its held dO, and stores them. */
void open_weights(Kernel *k, Weights *w, Operand held[OPERANDS], const Operand *out);

/* `member` is which of a group's query heads the tile is of, if they are streamed. */
void turn_to_tile(Kernel *k, Weights *w, Value first_column, Value member);

/* For each tile, in this order. Only the second and the last may run under a product, and the last
 * only if it has no bias gradient to store. */
void adjust_and_mask(Kernel *k, Weights *w, Tile *scores);
void raise_scores(Kernel *k, Weights *w, const Tile *scores,
                  Operand *packed); /* which may be null */
Tile start_of_dp(Kernel *k, const Weights *w);
Operand score_gradients(Kernel *k, const Weights *w, const Tile *dp);

#endif
