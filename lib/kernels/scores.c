#include "kernels/scores.h"

#include "tile/order.h"

int32_t score_instructions(const Problem *problem) {
  enum { PER_TENSOR = 3 };
  if (!scores_are_adjusted(problem))
    return 0;
  return 1 + (problem->type == DTYPE_I8) + PER_TENSOR * score_tensors(&problem->attention);
}

static Value only_element(Kernel *k, const char *name) {
  return to_real(k->b, tensor_element(k, name, int32(k->b, 0)));
}

ScoreTerms open_score_terms(Kernel *k, const Problem *problem, const WaveRows *rows, Value head) {
  Builder *b = k->b;
  const Attention *a = &problem->attention;
  const Value zero = int32(b, 0);
  ScoreTerms terms = {real_argument(k)};
  if (problem->type == DTYPE_I8) {
    terms.factor = anchor(k, mul(b, only_element(k, "quant_scale"), terms.factor));
    terms.addend = anchor(k, negate(b, mul(b, only_element(k, "quant_bias"), terms.factor)));
  }
  if (a->with_scale)
    terms.scale = tensor_rows(k, "scale", rows, head, a->seq_k, 1, zero);
  if (a->with_bias)
    terms.bias = tensor_rows(k, "bias", rows, head, a->seq_k, 1, zero);
  if (a->trans_bias)
    transpose_rows(&terms.bias);
  return terms;
}

static void apply_tensor(Kernel *k, RowView view, BinaryOp op, Items *items, Value first_key) {
  view.first_column = first_key;
  if (is_present(view.origin))
    apply_elements(k, &view, op, items);
}

void adjust_scores(Kernel *k, const ScoreTerms *terms, Tile *scores, Value first_key) {
  Builder *b = k->b;
  Items items = tile_items(k, scores);
  for (int32_t i = 0; i < items.rows * items.columns; i++) {
    const Value x = to_real(b, items.at[i]);
    items.at[i] = is_present(terms->addend) ? fused_multiply_add(b, x, terms->factor, terms->addend)
                                            : mul(b, x, terms->factor);
  }
  apply_tensor(k, terms->scale, MULTIPLY, &items, first_key);
  apply_tensor(k, terms->bias, ADD, &items, first_key);
  *scores = items_tile(k, &items);
}
