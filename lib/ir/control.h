/* Functions, branches and loops in the llvm dialect.
 *
 * A branch or a loop is told which C variables change inside it. At each join it overwrites them
 * with block arguments, so that the code in between reads as plain assignment. */
#ifndef WAVEFUSE_IR_CONTROL_H
#define WAVEFUSE_IR_CONTROL_H

#include "ir/builder.h"

enum { MAX_VARIABLES = 1024 };

typedef struct {
  int32_t count;
  Value *places[MAX_VARIABLES];
} Variables;

void carry(Variables *variables, Value *places, int32_t count);

typedef struct {
  const Variables *variables;
  MlirBlock body, after;
} Scope;

typedef enum { OFTEN, RARELY } Frequency;

/* `condition` may be ALWAYS, and `variables` null. Code that runs rarely is moved out of line. */
Scope begin_if(Builder *b, Value condition, Frequency frequency, const Variables *variables);
void end_if(Builder *b, const Scope *scope);

/* In place of `end_if`, for a branch that ends the function. */
void return_from_if(Builder *b, const Scope *scope);
void return_if(Builder *b, Value condition);

/* if (enter) do { ... } while (again); */
Scope begin_loop(Builder *b, Value enter, const Variables *variables);
void end_loop(Builder *b, const Scope *scope, Value again);

/* A function gains its parameters as its body needs them. `result` may be absent, and `attributes`
 * is a dictionary. */
MlirOperation begin_function(Builder *b, const char *name);
Value add_parameter(Builder *b, Type type);
void end_function(Builder *b, MlirOperation function, Value result, MlirAttribute attributes);

/* A call of an llvm.func. */
Value emit_call(Builder *b, const char *name, Type result, Values arguments);

/* Ends an empty block with this op, and leaves the builder before that. */
void fill_block(Builder *b, MlirBlock block, const char *terminator);

/* Emits an scf.if with no else, and leaves the builder in its body. */
void enter_scf_if(Builder *b, Value condition);

/* A block whose arguments have these types. */
MlirBlock make_block(const Builder *b, const Type *types, int32_t count);

#endif
