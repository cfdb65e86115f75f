/* What is to be computed, and for which chip. */
#ifndef WAVEFUSE_PROBLEM_PROBLEM_H
#define WAVEFUSE_PROBLEM_PROBLEM_H

#include "problem/products.h"
#include "support/field.h"
#include "support/tensor.h"
#include "target/target.h"

typedef enum { OP_ATTENTION, OP_GEMM_GEMM, OP_CONV_GEMM, OP_GEMM, OP_COUNT } OpKind;

/* The values are Composable Kernel's, and users' IR holds them. */
typedef enum {
  MASK_NONE = 0,
  MASK_TOP_LEFT_CAUSAL = 1,
  MASK_BOTTOM_RIGHT_CAUSAL = 2,
  MASK_GENERIC = 3,
} MaskType;

enum { NO_BOUND = -1 };

typedef struct {
  int32_t heads_q, heads_kv, seq_q, seq_k, dim_qk, dim_v;
  bool trans_q, trans_k, trans_v, trans_bias;
  bool causal; /* the same as MASK_TOP_LEFT_CAUSAL */
  MaskType mask;
  int32_t window_left, window_right; /* window_right is NOT_GIVEN where it is the mask's default */
  double softmax_scale;
  bool return_lse;
  DType lse_type;     /* DTYPE_NONE where it is the output's */
  DType softmax_type; /* the least precision that will do */
  int32_t split_kv;
  int32_t sliding_window, look_back; /* two spellings; once checked, only the first is set */
  bool with_scale, with_bias, with_position, with_prefix;

  /* Lists that fill the operands of a run, or null. Nothing that compiles may read them. */
  const char *positions, *prefix_offsets;
} Attention;

int32_t default_window_right(const Attention *attention);

/* -split_kv deals out keys in aligned blocks of this many. */
enum { SPLIT_KV_BLOCK = 64 };

typedef struct {
  OpKind op;
  const char *arch, *perf_config;  /* empty until chosen */
  int32_t compute_units, chiplets; /* 0 unless given */
  DType type, type_b;              /* of the first operand, and of the second */
  int32_t batch;
  bool trans_out;
  Attention attention;
  Gemm gemm;
  Conv conv;
} Problem;

/* `Field.uses` in a problem's tables. */
enum {
  REQUIRED = 1 << 0,
  IN_KEY = 1 << 1,
  IN_KEY_IF_SET = 1 << 2,
  ON_OP = 1 << 3,      /* an attribute of the op; its other fields follow from its types */
  NOT_BUILT = 1 << 4,  /* has its place in keys, but only its default compiles */
  SHORTHAND = 1 << 5,  /* another way to set other fields */
  KEY_SWITCH = 1 << 6, /* in a key it has no value */
  IN_KEY_IF_SWITCHED = 1 << 7,
};

/* Of attention's V, scale, bias and output. */
static inline DType value_type(const Problem *problem) {
  return problem->type == DTYPE_I8 ? DTYPE_F16 : problem->type;
}

/* Room for what a key spells differently. */
typedef struct {
  Line items[2];
} KeyWords;

typedef struct {
  const char *name;    /* as in --operation, and in IR after "wavefuse." */
  const Field *fields; /* in the key's order */
  int32_t least_inputs;

  /* Refuses what has no meaning, and gives each meaning one spelling. */
  WfStatus (*normalize)(Context *cx, Problem *problem);

  /* Changes what the key says in another way. May be null. */
  void (*prepare_key)(Problem *problem, KeyWords *words);

  /* The operands in order, then the results. */
  void (*list_tensors)(const Problem *problem, Tensors *tensors);

  /* The inverse: sets the fields that follow from an op's types. */
  WfStatus (*read_tensors)(Context *cx, const Tensors *tensors, Problem *problem);

  /* Gives the sizes of -p. */
  void (*preset)(Problem *problem);
} Op;

extern const Op attention_op, gemm_gemm_op, conv_gemm_op, gemm_op;
extern const Op *const ops[OP_COUNT];

/* The fields that every op has. */
extern const Field target_fields[];

Problem default_problem(OpKind op);

/* Checks a problem as it was given, and normalizes it. The arch may still be empty. */
WfStatus check_problem(Context *cx, Problem *problem);

/* Checks that we can compile a checked problem for its chip. */
WfStatus check_problem_is_supported(Context *cx, const Problem *problem, Arch *arch);

Tensors problem_tensors(const Problem *problem);
void add_tensor(Tensors *tensors, const char *name, Role role, DType type, int32_t rank,
                const int64_t *shape);
void add_matrices(Tensors *tensors, const char *name, Role role, DType type, int64_t count,
                  int64_t rows, int64_t columns, bool transposed);

/* ARCH, numCU, numChiplets and the problem, between tabs, as rocMLIR prints them. */
WfStatus tuning_key(Context *cx, const Problem *problem, Line *key);

#endif
