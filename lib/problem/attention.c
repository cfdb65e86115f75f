#include "problem/fields.h"

#include <inttypes.h>
#include <math.h>

static const char *const mask_names[] = {[MASK_NONE] = "none",
                                         [MASK_TOP_LEFT_CAUSAL] = "top_left_causal",
                                         [MASK_BOTTOM_RIGHT_CAUSAL] = "bottom_right_causal",
                                         [MASK_GENERIC] = "generic",
                                         NULL};

static const Field fields[] = {
    TYPE_FIELD,
    {"transQ", FIELD_BOOL, AT(attention.trans_q), NULL, "Q is [dim, rows]",
     .uses = IN_KEY | ON_OP | NOT_BUILT},
    {"transK", FIELD_BOOL, AT(attention.trans_k), NULL, "K is [keys, dim], not [dim, keys]",
     .uses = IN_KEY | ON_OP},
    {"transV", FIELD_BOOL, AT(attention.trans_v), NULL, "V is [dim, keys]",
     .uses = IN_KEY | ON_OP | NOT_BUILT},
    {"transO", FIELD_BOOL, AT(trans_out), NULL, "the output is [dim, rows]",
     .uses = IN_KEY | ON_OP | NOT_BUILT},
    {"causal", FIELD_BOOL, AT(attention.causal), NULL, "the same as -mask_type top_left_causal",
     .uses = IN_KEY},
    {"return_lse", FIELD_BOOL, AT(attention.return_lse), NULL, "also give each row's log-sum-exp",
     .uses = IN_KEY},
    {"split_kv", FIELD_INTEGER, AT(attention.split_kv), "1", "partial results for each row", 1,
     .uses = IN_KEY | NOT_BUILT},
    {"sliding_window_size", FIELD_INTEGER, AT(attention.sliding_window), NULL,
     "keys seen before the cache position", 0, .uses = IN_KEY_IF_SET | NOT_BUILT},
    {"num_heads_q", FIELD_INTEGER, AT(attention.heads_q), "1", "query heads", 1,
     .uses = IN_KEY | ON_OP},
    {"num_heads_kv", FIELD_INTEGER, AT(attention.heads_kv), "1", "key and value heads", 1,
     .uses = IN_KEY | ON_OP},
    BATCH_FIELD,
    {"seq_len_q", FIELD_INTEGER, AT(attention.seq_q), NULL, "query rows", 1,
     .uses = IN_KEY | REQUIRED},
    {"seq_len_k", FIELD_INTEGER, AT(attention.seq_k), NULL, "keys", 1, .uses = IN_KEY | REQUIRED},
    {"head_dim_qk", FIELD_INTEGER, AT(attention.dim_qk), NULL, "head dimension of Q and K", 1,
     .uses = IN_KEY | REQUIRED},
    {"head_dim_v", FIELD_INTEGER, AT(attention.dim_v), NULL, "head dimension of V", 1,
     .uses = IN_KEY | REQUIRED},
    {"with-attn-scale", FIELD_BOOL, AT(attention.with_scale), NULL, "scale the scores by a tensor",
     .uses = IN_KEY | NOT_BUILT},
    {"with-attn-bias", FIELD_BOOL, AT(attention.with_bias), NULL, "add a tensor to the scores",
     .uses = IN_KEY | NOT_BUILT},
    {"transBias", FIELD_BOOL, AT(attention.trans_bias), NULL, "the bias is [keys, rows]",
     .uses = IN_KEY | NOT_BUILT},
    {"mask_type", FIELD_CHOICE, AT(attention.mask), "none", "which keys a row sees",
     .choices = mask_names, .numbered = true, .uses = IN_KEY_IF_SET | ON_OP},
    {"window_left", FIELD_INTEGER, AT(attention.window_left), "-1",
     "keys seen before the diagonal; -1 is all", NO_BOUND, .uses = IN_KEY_IF_SET | ON_OP},
    {"window_right", FIELD_INTEGER, AT(attention.window_right), "",
     "keys seen after it (default 0 if causal, else -1)", NO_BOUND, .uses = IN_KEY_IF_SET | ON_OP},
    {"lse_dtype", FIELD_DTYPE, AT(attention.lse_type), NULL, "f32, if not the type of -t",
     .uses = IN_KEY_IF_SET},
    {"softmax_scale", FIELD_REAL, AT(attention.softmax_scale), "1",
     "factor on the scores; auto is 1/sqrt(head_dim_qk)", .automatic = true, .uses = ON_OP},
    {0},
};

static WfStatus normalize_mask(Context *cx, Attention *a) {
  if (a->causal && a->mask != MASK_NONE && a->mask != MASK_TOP_LEFT_CAUSAL)
    return fail(cx, WF_INVALID, "causal means top_left_causal, but mask_type is %s",
                mask_names[a->mask]);
  if (a->causal)
    a->mask = MASK_TOP_LEFT_CAUSAL;
  a->causal = a->mask == MASK_TOP_LEFT_CAUSAL;
  const bool has_window = a->window_left >= 0 || a->window_right >= 0;
  if (a->mask == MASK_NONE && has_window)
    return fail(cx, WF_INVALID, "mask_type none takes no window: choose a causal or generic mask");
  if (a->mask == MASK_GENERIC && !has_window)
    return fail(cx, WF_INVALID, "mask_type generic needs window_left or window_right");
  if (a->window_right == (a->mask == MASK_NONE || a->mask == MASK_GENERIC ? NO_BOUND : 0))
    a->window_right = NOT_GIVEN;
  return WF_OK;
}

static WfStatus normalize_lse_type(Context *cx, DType type, Attention *a) {
  if (a->lse_type != DTYPE_NONE && !a->return_lse)
    return fail(cx, WF_INVALID, "lse_dtype needs return_lse");
  if (a->lse_type == type)
    a->lse_type = DTYPE_NONE;
  if (a->lse_type != DTYPE_NONE && a->lse_type != DTYPE_F32)
    return fail(cx, WF_INVALID, "the LSE must be f32 or %s, not %s", dtype_name(type),
                dtype_name(a->lse_type));
  return WF_OK;
}

static WfStatus normalize(Context *cx, Problem *problem) {
  Attention *a = &problem->attention;
  if (a->heads_q % a->heads_kv)
    return fail(cx, WF_INVALID, "num_heads_kv (%d) does not divide num_heads_q (%d)", a->heads_kv,
                a->heads_q);
  if (a->trans_bias && !a->with_bias)
    return fail(cx, WF_INVALID, "transBias needs with-attn-bias");
  if (a->split_kv > 1 && !a->return_lse)
    return fail(cx, WF_INVALID, "split_kv needs return_lse, or the parts cannot be combined");
  if (a->sliding_window > a->seq_k)
    return fail(cx, WF_INVALID, "sliding_window_size (%d) exceeds seq_len_k (%d)",
                a->sliding_window, a->seq_k);
  if (isnan(a->softmax_scale))
    a->softmax_scale = 1 / sqrt(a->dim_qk);
  if (isinf((float)a->softmax_scale))
    return fail(cx, WF_INVALID, "softmax_scale %g is too large for an f32", a->softmax_scale);
  a->softmax_scale = (float)a->softmax_scale;
  TRY(normalize_fused_type(cx, problem));
  TRY(normalize_lse_type(cx, problem->type, a));
  return normalize_mask(cx, a);
}

static void prepare_key(Problem *problem, KeyWords *words) {
  (void)words;
  if (problem->attention.causal)
    problem->attention.mask = MASK_NONE;
}

static void list_tensors(const Problem *problem, Tensors *tensors) {
  const Attention *a = &problem->attention;
  const DType type = problem->type;
  const int64_t q_heads = (int64_t)problem->batch * a->heads_q;
  const int64_t kv_heads = (int64_t)problem->batch * a->heads_kv;
  add_matrices(tensors, "q", ROLE_IN, type, q_heads, a->seq_q, a->dim_qk, a->trans_q);
  add_matrices(tensors, "k", ROLE_IN, type, kv_heads, a->dim_qk, a->seq_k, a->trans_k);
  add_matrices(tensors, "v", ROLE_IN, type, kv_heads, a->seq_k, a->dim_v, a->trans_v);
  add_matrices(tensors, "out", ROLE_OUT, type, q_heads, a->seq_q, a->dim_v, problem->trans_out);
  if (a->return_lse)
    add_tensor(tensors, "lse", ROLE_OUT, a->lse_type ? a->lse_type : type, 2,
               (int64_t[]){q_heads, a->seq_q});
}

static WfStatus read_tensors(Context *cx, const Tensors *tensors, Problem *problem) {
  Attention *a = &problem->attention;
  const Tensor *q = &tensors->items[0], *k = &tensors->items[1], *v = &tensors->items[2];
  if (q->rank != 3 || k->rank != 3 || v->rank != 3)
    return fail(cx, WF_INVALID, "q, k and v must have 3 dimensions");
  if (q->shape[0] % a->heads_q)
    return fail(cx, WF_INVALID,
                "num_heads_q (%d) does not divide q's first dimension (%" PRId64 ")", a->heads_q,
                q->shape[0]);
  problem->type = q->dtype;
  problem->batch = (int32_t)(q->shape[0] / a->heads_q);
  a->seq_q = matrix_rows(q, a->trans_q);
  a->dim_qk = matrix_columns(q, a->trans_q);
  a->seq_k = matrix_rows(v, a->trans_v);
  a->dim_v = matrix_columns(v, a->trans_v);
  const Tensor *last = &tensors->items[tensors->count - 1];
  a->return_lse = last[-1].role == ROLE_OUT;
  a->lse_type = a->return_lse ? last->dtype : DTYPE_NONE;
  return WF_OK;
}

static void preset(Problem *problem) {
  Attention *a = &problem->attention;
  problem->batch = 1;
  a->seq_q = a->seq_k = 1024;
  a->dim_qk = a->dim_v = 32;
}

const Op attention_op = {"attention",  fields,       3,     normalize, prepare_key,
                         list_tensors, read_tensors, preset};
