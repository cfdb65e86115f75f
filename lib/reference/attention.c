#include "reference/matrices.h"

#include <math.h>

enum { Q, K, V, OUT, LSE };

static bool sees(const Attention *a, int64_t row, int64_t key) {
  const int64_t bottom_right = (int64_t)a->seq_k - a->seq_q;
  int64_t past_diagonal = key - row, right = 0;
  switch (a->mask) {
  case MASK_NONE:
    return true;
  case MASK_TOP_LEFT_CAUSAL:
    break;
  case MASK_BOTTOM_RIGHT_CAUSAL:
    past_diagonal -= bottom_right;
    break;
  case MASK_GENERIC:
    past_diagonal -= bottom_right;
    right = -1;
    break;
  }
  if (a->window_right != NOT_GIVEN)
    right = a->window_right;
  return (right < 0 || past_diagonal <= right) &&
         (a->window_left < 0 || -past_diagonal <= a->window_left);
}

typedef struct {
  double *q, *k, *v, *scores;
} Head;

/* Returns the row's log-sum-exp. */
static double attend_row(const Attention *a, const Head *head, int64_t row, double *out) {
  double largest = -INFINITY, sum = 0;
  for (int64_t key = 0; key < a->seq_k; key++) {
    if (!sees(a, row, key))
      continue;
    double dot = 0;
    for (int64_t d = 0; d < a->dim_qk; d++)
      dot += head->q[row * a->dim_qk + d] * head->k[key * a->dim_qk + d];
    head->scores[key] = dot * a->softmax_scale;
    largest = fmax(largest, head->scores[key]);
  }
  for (int64_t key = 0; key < a->seq_k; key++) {
    if (!sees(a, row, key))
      continue;
    const double weight = exp(head->scores[key] - largest);
    sum += weight;
    for (int64_t d = 0; d < a->dim_v; d++)
      out[d] += weight * head->v[key * a->dim_v + d];
  }
  for (int64_t d = 0; d < a->dim_v && sum != 0; d++)
    out[d] /= sum;
  return largest + log(sum);
}

WfStatus attention_reference(Context *cx, const Problem *problem, ReferenceData *data) {
  const Attention *a = &problem->attention;
  const int64_t rows = a->seq_q, keys = a->seq_k, heads = (int64_t)problem->batch * a->heads_q;
  const Head head = {allocate(cx, rows * a->dim_qk, sizeof(double)),
                     allocate(cx, keys * a->dim_qk, sizeof(double)),
                     allocate(cx, keys * a->dim_v, sizeof(double)),
                     allocate(cx, keys, sizeof(double))};
  double *out = data->outputs[OUT] = allocate(cx, heads * rows * a->dim_v, sizeof(double));
  double *lse = data->outputs[LSE] = allocate(cx, heads * rows, sizeof(double));
  if (!head.q || !head.k || !head.v || !head.scores || !out || !lse)
    return WF_SYSTEM;
  for (int64_t h = 0; h < heads; h++) {
    const int64_t entry = h / a->heads_q;
    const int64_t kv = entry * a->heads_kv + h % a->heads_q * a->heads_kv / a->heads_q;
    read_matrix(problem->type, data->inputs[Q], h, rows, a->dim_qk, false, head.q);
    read_matrix(problem->type, data->inputs[K], kv, keys, a->dim_qk, !a->trans_k, head.k);
    read_matrix(problem->type, data->inputs[V], kv, keys, a->dim_v, false, head.v);
    for (int64_t row = 0; row < rows; row++)
      lse[h * rows + row] = attend_row(a, &head, row, &out[(h * rows + row) * a->dim_v]);
  }
  return WF_OK;
}
