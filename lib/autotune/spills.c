#include "autotune/spills.h"

#include "harness/load.h"
#include "isa/metadata.h"
#include "problem/key.h"
#include "select/estimate.h"
#include "select/select.h"
#include "support/workers.h"

/* With ragged edges, and more than one tile each way. Later ones need less LDS and fewer registers.
 */
static const struct {
  OpKind op;
  const char *key;
} shapes[] = {
    {OP_ATTENTION, "-transK -causal -seq_len_q 150 -seq_len_k 300 -head_dim_qk 64 -head_dim_v 64"},
    {OP_ATTENTION, "-transK -seq_len_q 150 -seq_len_k 300 -head_dim_qk 32 -head_dim_v 32"},
    {OP_ATTENTION, "-transK -seq_len_q 7 -seq_len_k 300 -head_dim_qk 16 -head_dim_v 16"},
    {OP_ATTENTION_BWD,
     "-transK -causal -seq_len_q 150 -seq_len_k 200 -head_dim_qk 32 -head_dim_v 32"},
    {OP_GEMM, "-m 150 -n 136 -k 608"},
    {OP_GEMM, "-transB -m 150 -n 136 -k 608"},
    {OP_GEMM, "-transB -m 1 -n 136 -k 64"},
    {OP_GEMM_GEMM, "-transB -m 150 -n 296 -k 64 -gemmO 64"},
    {OP_GEMM_GEMM, "-transB -m 1 -n 64 -k 32 -gemmO 32"},
    {OP_CONV_GEMM, "-f NHWC -I NHWC -n 1 -c 8 -H 12 -W 13 -k 136 -y 3 -x 3 -p 1 -q 1 -gemmO 64"},
    {OP_CONV_GEMM, "-f NHWC -I NHWC -n 1 -c 32 -H 4 -W 4 -k 32 -y 1 -x 1 -gemmO 32"},
};

static bool suits(Context *cx, const Problem *problem) {
  Job job;
  OpPlan op;
  if (!*problem->perf_config)
    return start_job(cx, problem, &job) == WF_OK;
  return make_job(cx, problem, &job) == WF_OK && plan_op(cx, &job, &op) == WF_OK && !may_spill(&op);
}

bool find_test_problem(Context *cx, const char *chip, OpKind op, const char *type,
                       const char *config, Problem *problem) {
  const char *scales = same_text(type, dtype_name(DTYPE_F4E2M1FN)) ? "-scaledGemm" : "";
  for (int32_t i = 0; i < COUNT_OF(shapes); i++) {
    if (shapes[i].op != op)
      continue;
    *problem = default_problem(op);
    problem->arch = chip;
    const WfStatus status =
        parse_key(cx, format_line("-t %s %s %s", type, scales, shapes[i].key).text, problem);
    problem->perf_config = config ? config : "";
    if (status == WF_OK && suits(cx, problem))
      return true;
    forget_failure(cx);
  }
  return false;
}

typedef struct {
  const Problem *problems;
  bool *spills;
} Batch;

/* The worker's end closes the module. */
static WfStatus compile_without_spills(Context *cx, void *state, int32_t index, Bytes *result) {
  (void)result;
  Problem problem = ((const Batch *)state)->problems[index];
  TRY(check_problem(cx, &problem));
  Arch arch;
  TRY(parse_arch(cx, problem.arch, &arch));
  if (chip_vendor(arch.chip) == NVIDIA)
    return WF_OK;
  cx->on_warning = NULL;
  CompileOptions options = {0};
  set_defaults(compile_fields, &options);
  Program program = {0};
  int32_t spills;
  TRY(check_fit(cx, &problem));
  TRY(compile_program(cx, &problem, &options, &(Module){0}, &program));
  TRY(count_spilled_bytes(cx, program.code_object, &spills));
  return spills ? fail(cx, WF_MISFIT, "it spills") : WF_OK;
}

static WfStatus note_spills(Context *cx, void *state, const Outcome *outcome) {
  const Batch *batch = state;
  if (outcome->status != WF_OK && outcome->status != WF_MISFIT)
    return fail(cx, outcome->status, "config %s: %s", batch->problems[outcome->index].perf_config,
                outcome->message);
  batch->spills[outcome->index] = outcome->status == WF_MISFIT;
  return WF_OK;
}

WfStatus find_spills(Context *cx, const Problem *problems, int32_t count, bool *spills) {
  Batch batch = {problems};
  batch.spills = spills;
  return run_tasks(cx, &(Tasks){count, 0, compile_without_spills, note_spills, &batch});
}
