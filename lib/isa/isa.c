#include "isa/isa.h"

#include "support/context.h"

#include <string.h>

enum { KIB = 1024 };

/* The generic targets' numbers. */
enum { GFX9_4 = 0x5f, GFX11 = 0x54, GFX12 = 0x59 };

static const Isa isas[] = {
    {"gfx908", 0x30, 0, CDNA1, 64, 64 * KIB, 512, 8},
    {"gfx90a", 0x3f, 0, CDNA2, 64, 64 * KIB, 512, 8},
    {"gfx942", 0x4c, GFX9_4, CDNA3, 64, 64 * KIB, 512, 8, DTYPE_F8E4M3FNUZ, DTYPE_F8E5M2FNUZ},
    {"gfx950", 0x4f, GFX9_4, CDNA4, 64, 160 * KIB, 512, 8, DTYPE_F8E4M3FN, DTYPE_F8E5M2},
    {"gfx1100", 0x41, GFX11, RDNA3, 32, 64 * KIB, 1536, 24},
    {"gfx1101", 0x46, GFX11, RDNA3, 32, 64 * KIB, 1536, 24},
    {"gfx1102", 0x47, GFX11, RDNA3, 32, 64 * KIB, 1024, 16},
    {"gfx1103", 0x44, GFX11, RDNA3, 32, 64 * KIB, 1024, 16},
    {"gfx1150", 0x43, GFX11, RDNA3_5, 32, 64 * KIB, 1024, 16, .misreads_dpp_in_dual = true},
    {"gfx1151", 0x4a, GFX11, RDNA3_5, 32, 64 * KIB, 1536, 24},
    {"gfx1152", 0x55, GFX11, RDNA3_5, 32, 64 * KIB, 1024, 16, .misreads_dpp_in_dual = true},
    {"gfx1153", 0x58, GFX11, RDNA3_5, 32, 64 * KIB, 1024, 16, .misreads_dpp_in_dual = true},
    {"gfx1200", 0x48, GFX12, RDNA4, 32, 64 * KIB, 1536, 24, DTYPE_F8E4M3FN, DTYPE_F8E5M2},
    {"gfx1201", 0x4e, GFX12, RDNA4, 32, 64 * KIB, 1536, 24, DTYPE_F8E4M3FN, DTYPE_F8E5M2},

    /* A generic target has the generation with the strictest rules for hazards among its chips, and
     * the errata of them all. So one static check serves every chip. */
    {"gfx9-4-generic", GFX9_4, 0, CDNA4, 64, 64 * KIB, 512, 8},
    {"gfx11-generic", GFX11, 0, RDNA3, 32, 64 * KIB, 1024, 16, .misreads_dpp_in_dual = true},
    {"gfx12-generic", GFX12, 0, RDNA4, 32, 64 * KIB, 1536, 24, DTYPE_F8E4M3FN, DTYPE_F8E5M2},
};

const Isa *find_isa(const char *name) {
  for (int32_t i = 0; i < COUNT_OF(isas); i++)
    if (strcmp(isas[i].name, name) == 0)
      return &isas[i];
  return NULL;
}

bool runs_machine(const Isa *isa, uint8_t elf_machine) {
  return elf_machine && (isa->elf_machine == elf_machine || isa->generic_machine == elf_machine);
}

const Isa *isa_of_machine(uint8_t elf_machine) {
  for (int32_t i = 0; i < COUNT_OF(isas); i++)
    if (isas[i].elf_machine == elf_machine)
      return &isas[i];
  return NULL;
}
