/* Problems in IR: as wavefuse ops, and as attributes of the gpu.module or gpu.binary that an op
 * becomes. A unit of compilation is any of the three. */
#ifndef WAVEFUSE_DIALECT_OPS_H
#define WAVEFUSE_DIALECT_OPS_H

#include "dialect/attributes.h"
#include "ir/builder.h"
#include "problem/problem.h"

#define OPERATION_ATTRIBUTE "wavefuse.operation"
#define PROBLEM_ATTRIBUTE "wavefuse.problem"
#define PLAN_ATTRIBUTE "wavefuse.plan"
#define HARNESS_ATTRIBUTE "wavefuse.harness"

typedef enum { STAGE_OP, STAGE_KERNELS, STAGE_BINARY, STAGE_FOREIGN } Stage;

Stage unit_stage(MlirOperation op);

/* From a name such as "wavefuse.gemm"; OP_COUNT for any other. */
OpKind find_op_kind(const char *name);

typedef struct {
  int32_t count;
  MlirOperation *items;
} Units;

/* In the order of the text. */
WfStatus find_units(Context *cx, MlirOperation module, Units *units);

/* The problem is checked, and its strings live as long as the MLIR context. */
WfStatus read_unit_problem(Context *cx, MlirOperation unit, Problem *problem);

/* For each unit, the first that is an op with the same problem and harness, or else itself.
 * `*place` is where it failed. */
WfStatus find_twins(Context *cx, const Units *units, const int32_t **twins, MlirLocation *place);

/* The name of the unit's first kernel or, for an op, of the function that holds it. */
Line unit_name(MlirOperation unit);

/* With only the letters that a symbol may have in assembly text. */
Line plain_symbol(const char *name);

/* For a pass: runs it in a context of its own, and reports its failure at the module. */
bool run_in_context(MlirOperation module, const char *const *option_values,
                    WfStatus (*run)(Context *cx, MlirOperation module,
                                    const char *const *option_values));

/* The first such op, which may be the root itself; null if there is none. */
MlirOperation find_within(MlirOperation root, bool (*is_wanted)(MlirOperation op));

/* Null if the op is not inside one with this name. */
MlirOperation enclosing(MlirOperation op, const char *name);

/* Gives an op the problem's arch, config and chip counts. */
void set_target_attributes(MlirOperation op, const Problem *problem);

MlirAttribute problem_dictionary(MlirContext context, const Problem *problem);

Type tensor_type(Builder *b, const Tensor *tensor);

/* The operands are the problem's input tensors. */
MlirOperation emit_op(Builder *b, const Problem *problem, const Value *operands);

/* Emits a function that holds only the problem's op, and returns the op. */
MlirOperation emit_op_function(Builder *b, const Problem *problem);

#endif
