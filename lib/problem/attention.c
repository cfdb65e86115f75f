#include "problem/attention_tensors.h"
#include "problem/fields.h"

#include <math.h>

static const char *const mask_names[] = {[MASK_NONE] = "none",
                                         [MASK_TOP_LEFT_CAUSAL] = "top_left_causal",
                                         [MASK_BOTTOM_RIGHT_CAUSAL] = "bottom_right_causal",
                                         [MASK_GENERIC] = "generic",
                                         NULL};

static const char *const layout_names[] = {"bhsd", "bshd", NULL};

static const Field fields[] = {
    TYPE_FIELD,
    {"transQ", FIELD_BOOL, AT(attention.trans_q), NULL, "Q is [dim, rows]", .uses = IN_KEY | ON_OP},
    {"transK", FIELD_BOOL, AT(attention.trans_k), NULL, "K is [keys, dim], not [dim, keys]",
     .uses = IN_KEY | ON_OP},
    {"transV", FIELD_BOOL, AT(attention.trans_v), NULL, "V is [dim, keys]", .uses = IN_KEY | ON_OP},
    {"transO", FIELD_BOOL, AT(trans_out), NULL, "the output is [dim, rows]",
     .uses = IN_KEY | ON_OP},
    {"causal", FIELD_BOOL, AT(attention.causal), NULL, "the same as -mask_type top_left_causal",
     .uses = IN_KEY},
    {"return_lse", FIELD_BOOL, AT(attention.return_lse), NULL, "also give each row's log-sum-exp",
     .uses = IN_KEY},
    {"split_kv", FIELD_INTEGER, AT(attention.split_kv), "1", "partial results for each row", 1,
     .uses = IN_KEY | ON_OP},
    {"sliding_window_size", FIELD_INTEGER, AT(attention.sliding_window), NULL,
     "keys seen before the cache position", 0, .uses = IN_KEY_IF_SET | ON_OP},
    {"sliding_window_look_back", FIELD_INTEGER, AT(attention.look_back), "-1",
     "the same, but -1 is off", NO_BOUND, .uses = SHORTHAND},
    {"num_heads_q", FIELD_INTEGER, AT(attention.heads_q), "1", "query heads", 1,
     .uses = IN_KEY | ON_OP},
    {"num_heads_kv", FIELD_INTEGER, AT(attention.heads_kv), "1", "key and value heads", 1,
     .uses = IN_KEY | ON_OP},
    BATCH_FIELD,
    {"seq_len_q", FIELD_INTEGER, AT(attention.seq_q), NULL, "query rows", 1,
     .uses = IN_KEY | REQUIRED | ON_OP},
    {"seq_len_k", FIELD_INTEGER, AT(attention.seq_k), NULL, "keys", 1,
     .uses = IN_KEY | REQUIRED | ON_OP},
    {"head_dim_qk", FIELD_INTEGER, AT(attention.dim_qk), NULL, "head dimension of Q and K", 1,
     .uses = IN_KEY | REQUIRED},
    {"head_dim_v", FIELD_INTEGER, AT(attention.dim_v), NULL, "head dimension of V", 1,
     .uses = IN_KEY | REQUIRED},
    {"with-attn-scale", FIELD_BOOL, AT(attention.with_scale), NULL, "scale the scores by a tensor",
     .uses = IN_KEY | ON_OP},
    {"with-attn-bias", FIELD_BOOL, AT(attention.with_bias), NULL, "add a tensor to the scores",
     .uses = IN_KEY | ON_OP},
    {"transBias", FIELD_BOOL, AT(attention.trans_bias), NULL, "the bias is [keys, rows]",
     .uses = IN_KEY | ON_OP},
    {"mask_type", FIELD_CHOICE, AT(attention.mask), "none", "which keys a row sees",
     .choices = mask_names, .numbered = true, .uses = IN_KEY_IF_SET | ON_OP},
    {"window_left", FIELD_INTEGER, AT(attention.window_left), "-1",
     "keys seen before the diagonal; -1 is all", NO_BOUND, .uses = IN_KEY_IF_SET | ON_OP},
    {"window_right", FIELD_INTEGER, AT(attention.window_right), "",
     "keys seen after it (default 0 if causal, else -1)", NO_BOUND, .uses = IN_KEY_IF_SET | ON_OP},
    {"lse_dtype", FIELD_DTYPE, AT(attention.lse_type), NULL, "f32, if not the type of -t",
     .uses = IN_KEY_IF_SET},
    {"softcap", FIELD_REAL, AT(attention.softcap), NULL, "scores become this * tanh(score / this)",
     .uses = IN_KEY_IF_SET | ON_OP},
    {"with-sinks", FIELD_BOOL, AT(attention.with_sinks), NULL,
     "each head has a score with no value", .uses = IN_KEY_IF_SET | ON_OP},
    {"with-alibi", FIELD_BOOL, AT(attention.with_alibi), NULL,
     "scores fall with distance, by each head's slope", .uses = IN_KEY_IF_SET | ON_OP},
    {"layout", FIELD_CHOICE, AT(attention.layout), "bhsd", "bshd has the heads inside the rows",
     .choices = layout_names, .uses = IN_KEY_IF_SET | ON_OP},
    {"varlen", FIELD_BOOL, AT(attention.varlen), NULL,
     "entries are packed, and the seq_len are maxima", .uses = IN_KEY_IF_SET | ON_OP},
    {"page_size", FIELD_INTEGER, AT(attention.page_size), NULL, "keys in a page of a paged cache",
     1, .uses = IN_KEY_IF_SET | ON_OP},
    {"num_pages", FIELD_INTEGER, AT(attention.pages), NULL,
     "pages in its pool (default: enough for all)", 1, .uses = IN_KEY_IF_SET},
    {"v_from_k", FIELD_BOOL, AT(attention.v_from_k), NULL,
     "V is the first head_dim_v of each row of K", .uses = IN_KEY_IF_SET | ON_OP},
    {"kv_dtype", FIELD_DTYPE, AT(attention.cache_type), NULL,
     "an 8-bit float for K and V; fp8 is the chip's own", .uses = IN_KEY_IF_SET},
    {"softmax_scale", FIELD_REAL, AT(attention.softmax_scale), "1",
     "factor on the scores; auto is 1/sqrt(head_dim_qk)", .automatic = true,
     .uses = ON_OP | RUN_TIME},
    {"softmax_dtype", FIELD_DTYPE, AT(attention.softmax_type), "f32",
     "the least precision of the softmax, which is always f32", .uses = ON_OP},
    {"current_seq_len", FIELD_LIST, AT(attention.positions), NULL,
     "for the run: each batch entry's last valid key", 0, .aliases = {"last_valid_kv_index"},
     .uses = ON_OP | RUN_TIME},
    {"with-current-seq-len", FIELD_BOOL, AT(attention.with_position), NULL,
     "take that operand, with no values yet", .uses = ON_OP},
    {"prefix_offset", FIELD_LIST, AT(attention.prefix_offsets), NULL,
     "for the run: each entry's row i sees keys up to i + this", INT32_MIN,
     .uses = ON_OP | RUN_TIME},
    {"with-prefix-offset", FIELD_BOOL, AT(attention.with_prefix), NULL,
     "take that operand, with no values yet", .uses = ON_OP},
    {"seq_lens_q", FIELD_LIST, AT(attention.lengths_q), NULL,
     "for the run, under varlen: each entry's query rows", 0, .uses = ON_OP | RUN_TIME},
    {"seq_lens_k", FIELD_LIST, AT(attention.lengths_k), NULL, "and its keys", 0,
     .uses = ON_OP | RUN_TIME},
    {0},
};

int32_t default_window_right(const Attention *a) {
  const bool top_left = a->mask == MASK_TOP_LEFT_CAUSAL && !a->with_prefix;
  return top_left || a->mask == MASK_BOTTOM_RIGHT_CAUSAL ? 0 : NO_BOUND;
}

static WfStatus check_list(Context *cx, const char *name, const char *list, int32_t batch,
                           const char *limit, int32_t largest) {
  int32_t count = 0;
  for (const char *rest = list; rest; count++) {
    const int32_t value = next_in_list(&rest);
    if (value > largest)
      return fail(cx, WF_INVALID, "%s %d is past %s, %d", name, value, limit, largest);
  }
  if (list && count != batch)
    return fail(cx, WF_INVALID, "%s needs a value for each of %d batch entries, and has %d", name,
                batch, count);
  return WF_OK;
}

static WfStatus normalize_run_time_bounds(Context *cx, int32_t batch, Attention *a) {
  if (a->look_back == 0)
    return fail(cx, WF_INVALID, "sliding_window_look_back must be positive, or -1 for no window");
  if (a->look_back > 0 && a->sliding_window && a->sliding_window != a->look_back)
    return fail(cx, WF_INVALID, "sliding_window_look_back and sliding_window_size disagree");
  if (a->look_back > 0)
    a->sliding_window = a->look_back;
  a->look_back = NO_BOUND;
  if (a->sliding_window > a->seq_k)
    return fail(cx, WF_INVALID, "sliding_window_size (%d) exceeds seq_len_k (%d)",
                a->sliding_window, a->seq_k);
  a->with_position |= a->positions || a->sliding_window;
  a->with_prefix |= a->prefix_offsets != NULL;
  if ((a->lengths_q || a->lengths_k) && !a->varlen)
    return fail(cx, WF_INVALID, "seq_lens_%s needs varlen", a->lengths_q ? "q" : "k");
  TRY(check_list(cx, "seq_lens_q", a->lengths_q, batch, "seq_len_q", a->seq_q));
  TRY(check_list(cx, "seq_lens_k", a->lengths_k, batch, "seq_len_k", a->seq_k));
  TRY(check_list(cx, "current_seq_len", a->positions, batch, "the last key", a->seq_k - 1));
  return check_list(cx, "prefix_offset", a->prefix_offsets, batch, "the limit", INT32_MAX);
}

static WfStatus normalize_mask(Context *cx, Attention *a) {
  if (a->causal && a->mask != MASK_NONE && a->mask != MASK_TOP_LEFT_CAUSAL)
    return fail(cx, WF_INVALID, "causal means top_left_causal, but mask_type is %s",
                mask_names[a->mask]);
  if (a->causal || (a->with_prefix && a->mask == MASK_NONE))
    a->mask = MASK_TOP_LEFT_CAUSAL;
  a->causal = a->mask == MASK_TOP_LEFT_CAUSAL;
  const bool has_window = a->window_left >= 0 || a->window_right >= 0;
  if (a->mask == MASK_NONE && has_window)
    return fail(cx, WF_INVALID, "mask_type none takes no window: choose a causal or generic mask");
  if (a->mask == MASK_GENERIC && !has_window)
    return fail(cx, WF_INVALID, "mask_type generic needs window_left or window_right");
  if (a->window_right == default_window_right(a))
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

static DType chip_float8(const Problem *problem, DType type) {
  Arch arch;
  const bool fnuz = parse_arch(&(Context){0}, problem->arch, &arch) == WF_OK && arch.chip->fnuz;
  return type == DTYPE_FP8   ? (fnuz ? DTYPE_F8E4M3FNUZ : DTYPE_F8E4M3FN)
         : type == DTYPE_BF8 ? (fnuz ? DTYPE_F8E5M2FNUZ : DTYPE_F8E5M2)
                             : type;
}

static WfStatus normalize_types(Context *cx, Problem *problem) {
  DType *cache = &problem->attention.cache_type;
  const DType type = problem->type = chip_float8(problem, problem->type);
  problem->type_b = problem->type_b ? chip_float8(problem, problem->type_b) : type;
  *cache = chip_float8(problem, *cache) == type ? DTYPE_NONE : chip_float8(problem, *cache);
  if (*cache && (!dtype_is_float8(*cache) || dtype_bits(type) != 16))
    return fail(cx, WF_INVALID,
                "kv_dtype must be an 8-bit float under f16 or bf16, not %s under %s",
                dtype_name(*cache), dtype_name(type));
  if (*cache == DTYPE_F8E5M2FNUZ || type == DTYPE_F8E5M2 || type == DTYPE_F8E5M2FNUZ)
    return fail(cx, WF_UNSUPPORTED, "attention with %s %s is not supported",
                *cache ? "kv_dtype" : "-t", dtype_name(k_type(problem)));
  return dtype_is_float8(type) && problem->type_b == type ? WF_OK
                                                          : normalize_fused_type(cx, problem);
}

static WfStatus normalize_score_terms(Context *cx, Attention *a) {
  if (isnan(a->softmax_scale))
    a->softmax_scale = 1 / sqrt(a->dim_qk);
  if (isinf((float)a->softmax_scale))
    return fail(cx, WF_INVALID, "softmax_scale %g is too large for an f32", a->softmax_scale);
  if (a->softcap != 0 && (a->softcap < 1e-30 || a->softcap > 1e30))
    return fail(cx, WF_INVALID, "softcap must be from 1e-30 to 1e30, or 0 for none, not %g",
                a->softcap);
  a->softmax_scale = (float)a->softmax_scale;
  a->softcap = fabsf((float)a->softcap);
  return WF_OK;
}

static WfStatus normalize_layout(Context *cx, Problem *problem) {
  Attention *a = &problem->attention;
  const char *transposed = a->trans_q           ? "Q"
                           : a->trans_k         ? "K"
                           : a->trans_v         ? "V"
                           : problem->trans_out ? "O"
                                                : NULL;
  if (heads_in_rows(a) && transposed)
    return fail(cx, WF_INVALID, "%s takes no trans%s", a->varlen ? "varlen" : "layout bshd",
                transposed);
  if (a->varlen)
    a->layout = LAYOUT_BHSD;
  if (a->pages && !a->page_size)
    return fail(cx, WF_INVALID, "num_pages needs page_size");
  if (a->page_size && !heads_in_rows(a))
    return fail(cx, WF_INVALID, "page_size needs layout bshd, or varlen");
  if (a->page_size && !a->pages)
    a->pages = (int32_t)min_i64((int64_t)problem->batch * pages_per_entry(a), INT32_MAX);
  if (a->v_from_k && a->dim_v > a->dim_qk)
    return fail(cx, WF_INVALID, "v_from_k: head_dim_v (%d) exceeds head_dim_qk (%d)", a->dim_v,
                a->dim_qk);
  if (a->v_from_k && (a->trans_v || problem->type == DTYPE_I8))
    return fail(cx, WF_INVALID, "v_from_k gives V the type and layout of K, so it takes no %s",
                a->trans_v ? "transV" : "i8");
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
  if ((int64_t)problem->batch * a->heads_q > INT64_MAX / a->split_kv)
    return fail(cx, WF_INVALID, "tensor out is too large");
  if (a->softmax_type != DTYPE_F32 && dtype_bits(a->softmax_type) != 16)
    return fail(cx, WF_INVALID, "softmax_dtype must be f32, f16 or bf16, not %s",
                dtype_name(a->softmax_type));
  TRY(normalize_score_terms(cx, a));
  TRY(normalize_types(cx, problem));
  TRY(normalize_layout(cx, problem));
  TRY(normalize_lse_type(cx, value_type(problem), a));
  TRY(normalize_run_time_bounds(cx, problem->batch, a));
  return normalize_mask(cx, a);
}

static void prepare_key(Problem *problem, KeyWords *words) {
  (void)words;
  Attention *a = &problem->attention;
  if (a->causal)
    a->mask = MASK_NONE;
  if (a->causal && a->window_right == 0) /* beside a prefix offset, which keys leave out */
    a->window_right = NOT_GIVEN;
}

static void prepare_op(Problem *problem) {
  Attention *a = &problem->attention;
  if (!a->varlen)
    a->seq_q = 0;
  if (!a->varlen && !a->page_size)
    a->seq_k = 0;
}

static void preset(Problem *problem) {
  Attention *a = &problem->attention;
  problem->batch = 1;
  a->seq_q = a->seq_k = 1024;
  a->dim_qk = a->dim_v = 32;
}

const Op attention_op = {"attention",
                         fields,
                         2,
                         normalize,
                         prepare_key,
                         list_attention_tensors,
                         read_attention_tensors,
                         preset,
                         prepare_op};
