/* With p = e^(s - lse), z the dropout factor, and delta = dout . out - dlse for each row:
 *
 *   dv[j] = sum over i of p * z * dout[i]        ds = p * (z * dout[i] . v[j] - delta)
 *   dq[i] = sum over j of ds * s' * k[j]         dk[j] = sum over i of ds * s' * q[i] */
#include "reference/head.h"

#include <math.h>

typedef enum { DQ, DK, DV, DBIAS, DSINKS, GRADIENTS } Gradient;

typedef struct {
  double *out, *dout; /* of one head */
  double *values[GRADIENTS];
  TermSizes sizes[GRADIENTS];
} Gradients;

typedef struct {
  double sum, gross;
} Dot;

static Dot dot(const double *x, const double *y, int64_t count) {
  Dot found = {0};
  for (int64_t i = 0; i < count; i++) {
    found.sum += x[i] * y[i];
    found.gross += fabs(x[i] * y[i]);
  }
  return found;
}

/* `gross` is the factor as it would be if nothing cancelled within it. */
static void add_terms(Gradients *g, Gradient to, int64_t first, int64_t step, Dot factor,
                      const double *x, int64_t count) {
  for (int64_t i = 0; i < count && g->values[to]; i++) {
    g->values[to][first + i * step] += factor.sum * x[i];
    g->sizes[to].squares += factor.sum * x[i] * factor.sum * x[i];
    g->sizes[to].largest = fmax(g->sizes[to].largest, fabs(factor.sum * x[i]));
    g->sizes[to].gross_squares[first + i * step] += factor.gross * x[i] * factor.gross * x[i];
  }
}

/* lse = largest + log_sum. */
typedef struct {
  double largest, log_sum;
} Normalizer;

/* An f32 cannot hold a huge LSE exactly enough to weigh the keys. If the given one is the row's own
 * but for rounding, the exact one is meant. */
static Normalizer exact_normalizer(const Head *head, int64_t row, double lse) {
  double largest = head->sink, sum = 0;
  if (fabs(lse) < 512)
    return (Normalizer){lse};
  for (int64_t key = 0; key < head->valid_keys; key++)
    if (sees(head, row, key))
      largest = fmax(largest, score(head, row, key));
  for (int64_t key = 0; key < head->valid_keys; key++)
    if (sees(head, row, key))
      sum += exp(score(head, row, key) - largest);
  const double log_sum = log(sum + exp(head->sink - largest));
  return lse - largest - log_sum <= 0x1p-19 * fabs(lse) ? (Normalizer){largest, log_sum}
                                                        : (Normalizer){lse};
}

static void add_row(const Head *head, int64_t row, Gradients *g) {
  static const double one = 1;
  const Attention *a = &head->problem->attention;
  const bool k_by_columns = !heads_in_rows(a) && !a->trans_k;
  const double lse = number(head, "lse", lse_place(head, 0, row), 0),
               *dout = &g->dout[row * a->dim_v];
  const double dlse = number(head, "dlse", lse_place(head, 0, row), 0);
  Dot delta = dot(dout, &g->out[row * a->dim_v], a->dim_v);
  delta = (Dot){delta.sum - dlse, delta.gross + fabs(dlse)};
  if (head->sink == INFINITY)
    add_terms(g, DSINKS, head->index, 1, (Dot){dlse, fabs(dlse)}, &one, 1);
  if (lse == -INFINITY || head->sink == INFINITY)
    return;
  const Normalizer n = exact_normalizer(head, row, lse);
  const double sunk = -exp(head->sink - n.largest - n.log_sum);
  add_terms(g, DSINKS, head->index, 1, delta, &sunk, 1);
  const int64_t dq = row_place(head, NOT_A_RESULT, row, 0, a->dim_qk, a->trans_q);
  for (int64_t key = 0; key < head->valid_keys; key++) {
    if (!sees(head, row, key))
      continue;
    const double p = exp(score(head, row, key) - n.largest - n.log_sum),
                 z = dropout_factor(head, row, key);
    const Dot dp = dot(dout, &head->v[key * a->dim_v], a->dim_v);
    const double factor = p == 0 ? 0 : p * bias_slope(head, row, key);
    const Dot ds = {factor * (z * dp.sum - delta.sum), factor * (z * dp.gross + delta.gross)};
    const Dot dproduct = {ds.sum * score_slope(head, row, key), ds.gross * head->factor};
    add_terms(g, DV, key_place(head, key, a->dim_v, a->trans_v), a->trans_v ? a->seq_k : 1,
              (Dot){p * z}, dout, a->dim_v);
    add_terms(g, DQ, dq, a->trans_q ? a->seq_q : 1, dproduct, &head->k[key * a->dim_qk], a->dim_qk);
    add_terms(g, DK, key_place(head, key, a->dim_qk, k_by_columns), k_by_columns ? a->seq_k : 1,
              dproduct, &head->q[row * a->dim_qk], a->dim_qk);
    add_terms(g, DBIAS, bias_place(head, row, key), 1, ds, &one, 1);
  }
}

WfStatus backward_reference(Context *cx, const Problem *problem, ReferenceData *data) {
  static const char *const names[GRADIENTS] = {"dq", "dk", "dv", "dbias", "dsinks"};
  const Attention *a = &problem->attention;
  Head head;
  TRY(make_head(cx, problem, data->inputs, &head));
  Gradients g = {0};
  g.out = allocate(cx, (int64_t)a->seq_q * a->dim_v, sizeof(double));
  g.dout = allocate(cx, (int64_t)a->seq_q * a->dim_v, sizeof(double));
  for (Gradient each = 0; each < GRADIENTS; each++) {
    g.values[each] = make_result(cx, &head, names[each], data);
    g.sizes[each].gross_squares = make_result(cx, &head, names[each], &(ReferenceData){0});
  }
  TRY(cx->status);
  for (int64_t index = 0; index < (int64_t)problem->batch * a->heads_q; index++) {
    read_head(&head, index);
    read_rows(&head, "out", a->dim_v, problem->trans_out, g.out);
    read_rows(&head, "dout", a->dim_v, problem->trans_out, g.dout);
    for (int64_t row = 0; row < head.rows; row++)
      add_row(&head, row, &g);
  }
  for (Gradient each = 0; each < GRADIENTS; each++)
    if (g.values[each])
      data->terms[find_tensor(&head.tensors, names[each])] = g.sizes[each];
  return WF_OK;
}

WfStatus run_forward_reference(Context *cx, const Problem *problem, void *const *inputs,
                               ReferenceData *forward) {
  Problem turned = *problem;
  turned.op = OP_ATTENTION;
  turned.attention.return_lse = true;
  const Tensors given = problem_tensors(problem), wanted = problem_tensors(&turned);
  void *moved[MAX_TENSORS] = {0};
  for (int32_t i = 0; i < wanted.count; i++)
    moved[i] = inputs[find_tensor(&given, wanted.items[i].name)];
  ReferenceData data = {moved};
  TRY(attention_reference(cx, &turned, &data));
  for (int32_t i = 0; i < wanted.count; i++)
    forward->outputs[find_tensor(&given, wanted.items[i].name)] = data.outputs[i];
  return WF_OK;
}
