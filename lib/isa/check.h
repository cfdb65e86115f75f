/* The static hazard check. It follows every path of a code object's control-flow graph, whether or
 * not any data leads there, and runs nothing. */
#ifndef WAVEFUSE_ISA_CHECK_H
#define WAVEFUSE_ISA_CHECK_H

#include "support/context.h"

typedef struct CodeObject CodeObject;

typedef enum {
  CODE_HAZARD_WAIT_STATES,
  CODE_HAZARD_COUNTER,
  CODE_HAZARD_ALU_DEPENDENCY,
  CODE_HAZARD_SGPR_DEPENDENCY,
  CODE_HAZARD_LDS_BARRIER,
  CODE_HAZARD_DUAL_AFTER_DPP,
} CodeHazardKind;

/* An instruction comes too soon after another, its cause. Both are indices into the code. */
typedef struct {
  CodeHazardKind kind;
  int32_t instruction, cause;
  int32_t wait_states; /* between the two on the shortest path, if those are what is lacking */
  const char *message; /* names the kernel and both instructions */
} CodeHazard;

/* In address order, and at most one for each instruction. */
typedef struct {
  int32_t count;
  const CodeHazard *items;
} CodeHazards;

/* Fails if a path reaches an instruction that is not known, or a jump that cannot be followed. */
WfStatus check_code(Context *cx, const CodeObject *object, CodeHazards *hazards);

/* The same for a linked code object. */
WfStatus check_code_file(Context *cx, Bytes file, CodeHazards *hazards);

#endif
