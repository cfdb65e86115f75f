#include "kernels/dropout.h"

#include "problem/attention.h"
#include "tile/order.h"

#include <math.h>

enum { STIR_INSTRUCTIONS = 15 }; /* counting a multiplication as four */

int32_t dropout_cycles(double chance, const Design *design) {
  return chance > 0 ? (STIR_INSTRUCTIONS + 2) * design->issue.vector : 0;
}

static Value folded(Builder *b, Value x, int32_t shift) {
  return bit_xor(b, x, binary_integer(b, SHIFT_RIGHT, x, shift));
}

/* A step of the golden ratio, then MurmurHash3's finalizer. */
static Value stir(Builder *b, Value state, Value word) {
  Value x = add(b, state, mul(b, add(b, word, 1), int32(b, 0x9E3779B9)));
  x = mul(b, folded(b, x, 16), int32(b, 0x85EBCA6B));
  x = mul(b, folded(b, x, 13), int32(b, 0xC2B2AE35));
  return folded(b, x, 16);
}

static Value seeded_state(Kernel *k) {
  Value state = int32(k->b, 0);
  for (int32_t i = 0; i < DROPOUT_STATE_WORDS; i++)
    state = stir(k->b, state, tensor_element(k, "dropout_state", int32(k->b, i)));
  return as_scalar(k, state);
}

Dropout dropout_for_queries(Kernel *k, double chance, const WaveRows *rows, Value group) {
  const Value seeded = seeded_state(k);
  const Rows positions = lane_positions(k, rows);
  Dropout dropout = {chance, .rows = lane_matrices(k, rows, group)};
  for (int32_t i = 0; i < positions.count; i++)
    dropout.rows.at[i] =
        anchor(k, stir(k->b, stir(k->b, seeded, dropout.rows.at[i]), positions.at[i]));
  return dropout;
}

Dropout dropout_for_keys(Kernel *k, double chance, const Rows *positions) {
  return (Dropout){chance, .rows = *positions, seeded_state(k)};
}

void turn_dropout_to_head(Kernel *k, Dropout *dropout, Value head) {
  dropout->head = stir(k->b, dropout->seeded, head);
}

Value is_dropped(Kernel *k, const Dropout *dropout, int32_t row, int32_t item) {
  Builder *b = k->b;
  const Value lane_column =
      scale_add(b, k->lane_group, k->geometry.matrix->run, dropout->first_column);
  /* Or LLVM would hold a register for each item's share of the sum. */
  const Value column = add(b, recomputed(k, lane_column), item_column(&k->geometry, item)),
              own = dropout->rows.at[row];
  const Value drawn = is_present(dropout->head) ? stir(b, stir(b, dropout->head, column), own)
                                                : stir(b, own, column);
  spend_vector(k, STIR_INSTRUCTIONS * (1 + is_present(dropout->head)) + 2);
  return binary(b, BELOW, drawn, int32(b, (int64_t)floor(dropout->chance * 0x1p32)));
}
