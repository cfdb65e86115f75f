/* An AMDGPU code object, checked and decoded. Its memory is the context's. */
#ifndef WAVEFUSE_ISA_CODE_OBJECT_H
#define WAVEFUSE_ISA_CODE_OBJECT_H

#include "isa/code.h"

/* Generic code is decoded for `chip`, if that runs it, and else for its generic target. */
WfStatus read_code_object(Context *cx, Bytes file, const Isa *chip, CodeObject *object);

/* Of an object file that is not yet linked. It gets its code and its functions, and no more. */
WfStatus read_unlinked_code(Context *cx, Bytes file, CodeObject *object);

/* The last that starts at or before an instruction, or null. */
const Function *enclosing_function(const CodeObject *object, int32_t instruction);

WfStatus find_kernel(Context *cx, const CodeObject *object, const char *name,
                     const Kernel **kernel);

#endif
