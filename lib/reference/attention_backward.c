/* With p = e^(s - lse), z the dropout factor, and delta = dout . out for each row:
 *
 *   dv[j] = sum over i of p * z * dout[i]        ds = p * (z * dout[i] . v[j] - delta)
 *   dq[i] = sum over j of ds * s' * k[j]         dk[j] = sum over i of ds * s' * q[i] */
#include "reference/head.h"
#include "reference/matrices.h"

#include <math.h>

typedef struct {
  double *out, *dout; /* of one head */
  double *dq, *dk, *dv, *dbias, *dsinks;

  /* The largest of each gradient as it would be if nothing cancelled within ds. */
  double gross_q, gross_k, gross_bias, gross_sinks;
  double *gross_keys; /* of the KV head's, so far */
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

/* Returns the largest term. */
static double add_multiple(double *to, int64_t step, double factor, const double *x,
                           int64_t count) {
  double largest = 0;
  for (int64_t i = 0; i < count; i++) {
    to[i * step] += factor * x[i];
    largest = fmax(largest, fabs(x[i]));
  }
  return largest;
}

static void add_row(const Head *head, int64_t row, Gradients *g) {
  const Attention *a = &head->problem->attention;
  const bool k_by_columns = !heads_in_rows(a) && !a->trans_k;
  const double lse = number(head, "lse", lse_place(head, 0, row), 0),
               *dout = &g->dout[row * a->dim_v];
  const Dot delta = dot(dout, &g->out[row * a->dim_v], a->dim_v);
  if (lse == -INFINITY)
    return;
  if (g->dsinks) {
    g->dsinks[head->index] -= exp(head->sink - lse) * delta.sum;
    g->gross_sinks += exp(head->sink - lse) * delta.gross;
  }
  double *dq = &g->dq[row_place(head, NOT_A_RESULT, row, 0, a->dim_qk, a->trans_q)], gross_q = 0;
  for (int64_t key = 0; key < head->valid_keys; key++) {
    if (!sees(head, row, key))
      continue;
    const double p = exp(score(head, row, key) - lse), z = dropout_factor(head, row, key);
    const Dot dp = dot(dout, &head->v[key * a->dim_v], a->dim_v);
    const double ds = p * (z * dp.sum - delta.sum), gross = p * (z * dp.gross + delta.gross);
    const double slope = score_slope(head, row, key), gross_product = gross * fabs(head->factor);
    add_multiple(&g->dv[key_place(head, key, a->dim_v, a->trans_v)], a->trans_v ? a->seq_k : 1,
                 p * z, dout, a->dim_v);
    gross_q += gross_product * add_multiple(dq, a->trans_q ? a->seq_q : 1, ds * slope,
                                            &head->k[key * a->dim_qk], a->dim_qk);
    g->gross_keys[key] +=
        gross_product * add_multiple(&g->dk[key_place(head, key, a->dim_qk, k_by_columns)],
                                     k_by_columns ? a->seq_k : 1, ds * slope,
                                     &head->q[row * a->dim_qk], a->dim_qk);
    g->gross_k = fmax(g->gross_k, g->gross_keys[key]);
    g->gross_bias = fmax(g->gross_bias, gross);
    if (g->dbias)
      g->dbias[(head->entry * a->heads_q + head->index) * a->seq_q * a->seq_k +
               (a->trans_bias ? key * a->seq_q + row : row * a->seq_k + key)] = ds;
  }
  g->gross_q = fmax(g->gross_q, gross_q);
}

static void note_gross(const Head *head, const char *name, double gross, ReferenceData *data) {
  const int32_t at = find_tensor(&head->tensors, name);
  if (at >= 0)
    data->uncancelled[at] = gross;
}

WfStatus backward_reference(Context *cx, const Problem *problem, ReferenceData *data) {
  const Attention *a = &problem->attention;
  Head head;
  TRY(make_head(cx, problem, data->inputs, &head));
  Gradients g = {.gross_keys = allocate(cx, a->seq_k, sizeof(double))};
  g.out = allocate(cx, (int64_t)a->seq_q * a->dim_v, sizeof(double));
  g.dout = allocate(cx, (int64_t)a->seq_q * a->dim_v, sizeof(double));
  g.dq = make_result(cx, &head, "dq", data);
  g.dk = make_result(cx, &head, "dk", data);
  g.dv = make_result(cx, &head, "dv", data);
  g.dbias = make_result(cx, &head, "dbias", data);
  g.dsinks = make_result(cx, &head, "dsinks", data);
  TRY(cx->status);
  for (int64_t index = 0; index < (int64_t)problem->batch * a->heads_q; index++) {
    read_head(&head, index);
    read_rows(&head, "out", a->dim_v, problem->trans_out, g.out);
    read_rows(&head, "dout", a->dim_v, problem->trans_out, g.dout);
    if (index % group_size(a) == 0)
      memset(g.gross_keys, 0, a->seq_k * sizeof(double));
    for (int64_t row = 0; row < head.rows; row++)
      add_row(&head, row, &g);
  }
  note_gross(&head, "dq", g.gross_q, data);
  note_gross(&head, "dk", g.gross_k, data);
  note_gross(&head, "dbias", g.gross_bias, data);
  note_gross(&head, "dsinks", g.gross_sinks / a->heads_q, data);
  return WF_OK;
}

WfStatus run_forward_reference(Context *cx, const Problem *problem, void *const *inputs,
                               ReferenceData *forward) {
  Problem turned = *problem;
  turned.op = OP_ATTENTION;
  turned.attention.return_lse = true;
  const Tensors given = problem_tensors(problem), wanted = problem_tensors(&turned);
  void **moved = allocate(cx, wanted.count, sizeof *moved);
  if (!moved)
    return WF_SYSTEM;
  for (int32_t i = 0; i < wanted.count; i++)
    moved[i] = inputs[find_tensor(&given, wanted.items[i].name)];
  ReferenceData data = {moved};
  TRY(attention_reference(cx, &turned, &data));
  for (int32_t i = 0; i < wanted.count; i++)
    forward->outputs[find_tensor(&given, wanted.items[i].name)] = data.outputs[i];
  return WF_OK;
}
