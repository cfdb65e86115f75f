#include "passes/repair.h"

#include "isa/check.h"
#include "passes/padding.h"
#include "support/integers.h"

/* The check stops at the first hazard on a path, so mending that may bring another to light. */
enum { MOST_ROUNDS = 8 };

/* The wait states after which any use of the instruction's registers is safe. This rule is the
 * compiler's own: the check's table only judges the outcome. */
static int32_t safe_distance(const Isa *isa, const Instruction *cause) {
  enum { AFTER_ANY_OTHER = 5 };
  const int32_t after_last_pass = isa->generation == CDNA1 ? 2 : isa->generation == CDNA4 ? 4 : 3;
  return cause->unit == UNIT_MATRIX ? cause->matrix.passes + after_last_pass : AFTER_ANY_OTHER;
}

static const WaitInstruction *lds_wait(const Isa *isa) {
  static const WaitInstruction cdna = {"s_waitcnt lgkmcnt(0)", 0xbf8cc07f},
                               gfx11 = {"s_waitcnt lgkmcnt(0)", 0xbf89fc07},
                               gfx12 = {"s_wait_dscnt 0x0", 0xbfc60000};
  return !is_rdna(isa) ? &cdna : isa->generation == RDNA4 ? &gfx12 : &gfx11;
}

static const WaitInstruction gfx11_vector_wait = {"s_waitcnt_depctr depctr_va_vdst(0)", 0xbf880fff};

/* For the SGPRs that either ALU writes, VCC among them. */
static const WaitInstruction gfx12_sgpr_wait = {"s_wait_alu 0xf1fc", 0xbf88f1fc};

/* What has been put between a cause and its hazard, if one runs straight into the other. */
static Padding padding_between(Code code, const Padding *padding, const CodeHazard *hazard) {
  Padding sum = {0};
  for (int32_t i = hazard->cause + 1; i < hazard->instruction; i++) {
    if (code.instructions[i].unit == UNIT_BRANCH)
      return (Padding){0};
    sum.wait_states += padding[i].wait_states;
    sum.wait = padding[i].wait ? padding[i].wait : sum.wait;
  }
  return sum;
}

/* False for the kinds that LLVM is not known to leave. */
static bool choose_padding(Code code, const CodeHazard *hazard, Padding *padding) {
  const Padding earlier = padding_between(code, padding, hazard);
  Padding *own = &padding[hazard->instruction];
  switch (hazard->kind) {
  case CODE_HAZARD_WAIT_STATES:
    own->wait_states = max_i32(0, safe_distance(code.isa, &code.instructions[hazard->cause]) -
                                      hazard->wait_states - earlier.wait_states);
    return true;
  case CODE_HAZARD_COUNTER:
    own->wait = lds_wait(code.isa);
    return code.instructions[hazard->cause].unit == UNIT_LDS;
  case CODE_HAZARD_LDS_BARRIER:
    own->wait = lds_wait(code.isa);
    return true;
  case CODE_HAZARD_SGPR_DEPENDENCY:
    own->wait = &gfx12_sgpr_wait;
    return true;
  case CODE_HAZARD_DUAL_AFTER_DPP:
    own->wait = earlier.wait == &gfx11_vector_wait ? NULL : &gfx11_vector_wait;
    return true;
  default:
    return false;
  }
}

/* Leaves `*padding` null if the code is sound. */
static WfStatus plan_repair(Context *cx, Bytes file, bool may_repair, CodeObject *object,
                            Padding **padding) {
  CodeHazards hazards;
  *padding = NULL;
  TRY(read_unlinked_code(cx, file, object));
  TRY(check_code(cx, object, &hazards));
  if (!hazards.count)
    return WF_OK;
  *padding = allocate(cx, object->code.count, sizeof **padding);
  if (!*padding)
    return WF_SYSTEM;
  for (int32_t i = 0; i < hazards.count; i++)
    if (!may_repair || !choose_padding(object->code, &hazards.items[i], *padding))
      return fail(cx, WF_INTERNAL, "%s", hazards.items[i].message);
  return WF_OK;
}

typedef struct {
  Context memory; /* decoded code is large, and the caller's context may live long */
  Bytes object;
  bool is_sound;
} Round;

static void take_object(MlirStringRef bytes, void *round) {
  ((Round *)round)->object = copy_bytes(&((Round *)round)->memory, bytes.data, bytes.length);
}

/* `code` is assembly if there is an assembler. What replaces it lives in the round's memory. */
static WfStatus run_round(Round *round, const Assembler *assembler, bool may_repair, Bytes *code) {
  Context *cx = &round->memory;
  round->object = *code;
  if (assembler &&
      !assemble(assembler, mlirStringRefCreate(code->data, code->size), take_object, round))
    return fail(cx, WF_INTERNAL, "LLVM does not take its own assembly");
  TRY(cx->status);
  CodeObject object;
  Padding *padding;
  TRY(plan_repair(cx, round->object, may_repair, &object, &padding));
  round->is_sound = !padding;
  if (round->is_sound)
    return WF_OK;
  return assembler ? pad_assembly(cx, object.code, padding, code)
                   : pad_object(cx, &object, padding, code);
}

WfStatus check_and_repair(Context *cx, const Assembler *assembler, Bytes *code) {
  for (int32_t number = 1;; number++) {
    Round round = {0};
    Bytes repaired = *code;
    const WfStatus status = run_round(&round, assembler, number < MOST_ROUNDS, &repaired);
    if (status != WF_OK)
      record_failure(cx, status == WF_SYSTEM ? WF_SYSTEM : WF_INTERNAL,
                     "the compiled code fails its check, which is a bug in wavefuse: %s",
                     round.memory.message);
    else if (!round.is_sound)
      *code = copy_bytes(cx, repaired.data, repaired.size);
    release_context(&round.memory);
    if (round.is_sound || cx->status != WF_OK)
      return cx->status;
  }
}
