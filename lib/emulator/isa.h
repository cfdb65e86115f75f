/* What differs between the chips that the emulator runs. A new chip is a new row. */
#ifndef WAVEFUSE_EMULATOR_ISA_H
#define WAVEFUSE_EMULATOR_ISA_H

#include "support/dtype.h"

enum { LANES = 64, MAX_WAVES = 16 };

typedef uint64_t LaneMask;

typedef struct {
  const char *name;       /* "gfx950" */
  uint8_t elf_machine;    /* EF_AMDGPU_MACH */
  int32_t lds_bytes;      /* the most that one workgroup may have */
  int32_t simds;          /* that share a workgroup's waves */
  int32_t simd_registers; /* vector registers for each lane of a SIMD */
  DType fp8, bf8;         /* what these words mean in a mnemonic */

  /* Wait states after a matrix instruction, beyond those of gfx942. */
  int32_t extra_matrix_wait;
  int32_t f64_matrix_passes; /* of v_mfma_f64_16x16x4_f64 */
} Isa;

/* Null if the emulator does not run this chip. */
const Isa *find_isa(const char *name);
const Isa *find_isa_of_machine(uint8_t elf_machine);

#endif
