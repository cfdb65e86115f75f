#include "emulator/isa.h"

#include "support/context.h"

#include <string.h>

static const Isa isas[] = {
    {.name = "gfx942",
     .elf_machine = 0x4c,
     .lds_bytes = 64 * 1024,
     .simds = 4,
     .simd_registers = 512,
     .fp8 = DTYPE_F8E4M3FNUZ,
     .bf8 = DTYPE_F8E5M2FNUZ,
     .extra_matrix_wait = 0,
     .f64_matrix_passes = 8},
    {.name = "gfx950",
     .elf_machine = 0x4f,
     .lds_bytes = 160 * 1024,
     .simds = 4,
     .simd_registers = 512,
     .fp8 = DTYPE_F8E4M3FN,
     .bf8 = DTYPE_F8E5M2,
     .extra_matrix_wait = 1,
     .f64_matrix_passes = 16},
};

const Isa *find_isa(const char *name) {
  for (int32_t i = 0; i < COUNT_OF(isas); i++)
    if (strcmp(isas[i].name, name) == 0)
      return &isas[i];
  return NULL;
}

const Isa *find_isa_of_machine(uint8_t elf_machine) {
  for (int32_t i = 0; i < COUNT_OF(isas); i++)
    if (isas[i].elf_machine == elf_machine)
      return &isas[i];
  return NULL;
}
