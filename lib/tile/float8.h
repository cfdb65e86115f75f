/* Widens 8-bit floats on their way from LDS to a 16-bit matrix instruction. */
#ifndef WAVEFUSE_TILE_FLOAT8_H
#define WAVEFUSE_TILE_FLOAT8_H

#include "tile/kernel.h"

/* Makes a fragment of this type into the 16-bit one that the matrix instruction takes, exactly. */
Value widen_fragment(KernelBuilder *kb, DType type, Value fragment);

/* The same for each fragment, if the operand is of 8-bit floats and the instruction is not. */
void widen_operand(KernelBuilder *kb, DType type, Operand *operand);

int32_t widening_instructions(const MmaLayout *mma, DType type);

#endif
