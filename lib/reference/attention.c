#include "reference/matrices.h"

#include <math.h>

typedef struct {
  const Problem *problem;
  Tensors tensors;
  void *const *inputs;
  double *q, *k, *v, *scale, *bias; /* of one head */
  double *scores, *out;
  double quant_bias, quant_scale;
  int64_t valid_keys, prefix_offset; /* of its batch entry */
} Head;

static bool mask_keeps(const Attention *a, int64_t valid_keys, int64_t row, int64_t key) {
  const int64_t bottom_right = valid_keys - a->seq_q;
  int64_t past_diagonal = key - row, right = 0;
  switch (a->mask) {
  case MASK_NONE:
    return true;
  case MASK_TOP_LEFT_CAUSAL:
    right = a->with_prefix ? -1 : 0;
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

static bool sees(const Head *head, int64_t row, int64_t key) {
  const Attention *a = &head->problem->attention;
  const int64_t age = head->valid_keys - 1 - key;
  return age >= 0 && (!a->sliding_window || age <= a->sliding_window) &&
         (!a->with_prefix || key - row <= head->prefix_offset) &&
         mask_keeps(a, head->valid_keys, row, key);
}

static double score(const Head *head, int64_t row, int64_t key) {
  const Attention *a = &head->problem->attention;
  double s = 0;
  for (int64_t d = 0; d < a->dim_qk; d++)
    s += head->q[row * a->dim_qk + d] * head->k[key * a->dim_qk + d];
  s = (s - head->quant_bias) * head->quant_scale * a->softmax_scale;
  if (a->with_scale)
    s *= head->scale[row * a->seq_k + key];
  return a->with_bias ? s + head->bias[row * a->seq_k + key] : s;
}

/* Over the keys from `first` to before `end`. Returns the row's log-sum-exp. */
static double attend_row(const Head *head, int64_t row, int64_t first, int64_t end) {
  const Attention *a = &head->problem->attention;
  double largest = -INFINITY, sum = 0, *out = &head->out[row * a->dim_v];
  memset(out, 0, a->dim_v * sizeof *out);
  for (int64_t key = first; key < end; key++)
    if (sees(head, row, key))
      largest = fmax(largest, head->scores[key] = score(head, row, key));
  for (int64_t key = first; key < end; key++) {
    if (!sees(head, row, key) || head->scores[key] == -INFINITY)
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

/* The splits share the blocks from the first that any row sees to the last. */
static void deal_keys(const Head *head, int64_t *first, int64_t *share) {
  const Attention *a = &head->problem->attention;
  int64_t lowest = -1, highest = -1;
  for (int64_t key = 0; key < head->valid_keys; key++)
    for (int64_t row = 0; row < a->seq_q && highest != key / SPLIT_KV_BLOCK; row++)
      if (sees(head, row, key)) {
        highest = key / SPLIT_KV_BLOCK;
        lowest = lowest < 0 ? highest : lowest;
      }
  *first = lowest < 0 ? 0 : lowest * SPLIT_KV_BLOCK;
  *share = ((highest - lowest) / a->split_kv + 1) * SPLIT_KV_BLOCK;
}

/* Does nothing if the problem has no such operand. */
static void read_operand(const Head *head, const char *name, int64_t index, int64_t rows,
                         int64_t columns, bool by_columns, double *matrix) {
  const int32_t at = find_tensor(&head->tensors, name);
  if (at >= 0)
    read_matrix(head->tensors.items[at].dtype, head->inputs[at], index, rows, columns, by_columns,
                matrix);
}

static double read_number(const Head *head, const char *name, int64_t index, double if_absent) {
  read_operand(head, name, index, 1, 1, false, &if_absent);
  return if_absent;
}

static void read_head(Head *head, int64_t h) {
  const Attention *a = &head->problem->attention;
  const int64_t rows = a->seq_q, keys = a->seq_k, entry = h / a->heads_q;
  const int64_t kv = entry * a->heads_kv + h % a->heads_q * a->heads_kv / a->heads_q;
  read_operand(head, "q", h, rows, a->dim_qk, a->trans_q, head->q);
  read_operand(head, "k", kv, keys, a->dim_qk, !a->trans_k, head->k);
  read_operand(head, "v", kv, keys, a->dim_v, a->trans_v, head->v);
  read_operand(head, "scale", h, rows, keys, false, head->scale);
  read_operand(head, "bias", h, rows, keys, a->trans_bias, head->bias);
  head->quant_bias = read_number(head, "quant_bias", 0, 0);
  head->quant_scale = read_number(head, "quant_scale", 0, 1);
  const double position = read_number(head, "current_seq_len", entry, INFINITY);
  head->valid_keys = (int64_t)fmin(fmax(position + 1, 0), a->seq_k);
  head->prefix_offset = (int64_t)read_number(head, "prefix_offset", entry, 0);
}

WfStatus attention_reference(Context *cx, const Problem *problem, ReferenceData *data) {
  const Attention *a = &problem->attention;
  const int64_t rows = a->seq_q, keys = a->seq_k, heads = (int64_t)problem->batch * a->heads_q;
  Head head = {problem, problem_tensors(problem), data->inputs};
  head.q = allocate(cx, rows * a->dim_qk, sizeof(double));
  head.k = allocate(cx, keys * a->dim_qk, sizeof(double));
  head.v = allocate(cx, keys * a->dim_v, sizeof(double));
  head.scale = allocate(cx, a->with_scale ? rows * keys : 1, sizeof(double));
  head.bias = allocate(cx, a->with_bias ? rows * keys : 1, sizeof(double));
  head.scores = allocate(cx, keys, sizeof(double));
  head.out = allocate(cx, rows * a->dim_v, sizeof(double));
  double **results = &data->outputs[find_tensor(&head.tensors, "out")];
  double *out = results[0] = allocate(cx, heads * a->split_kv * rows * a->dim_v, sizeof(double));
  double *lse = results[1] = allocate(cx, heads * a->split_kv * rows, sizeof(double));
  TRY(cx->status);
  for (int64_t h = 0; h < heads; h++) {
    read_head(&head, h);
    int64_t first, share;
    deal_keys(&head, &first, &share);
    for (int64_t result = h * a->split_kv; result < (h + 1) * a->split_kv; result++) {
      for (int64_t row = 0; row < rows; row++)
        lse[result * rows + row] = attend_row(&head, row, first, first + share);
      write_matrix(head.out, result, rows, a->dim_v, problem->trans_out, out);
      first += share;
    }
  }
  return WF_OK;
}
