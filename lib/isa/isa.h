/* What differs between the AMD chips whose code is decoded. A new chip is a new row. */
#ifndef WAVEFUSE_ISA_ISA_H
#define WAVEFUSE_ISA_ISA_H

#include "support/dtype.h"

/* Registers have room for the widest wave. In a wave of 32, EXEC keeps the other lanes off. */
enum { LANES = 64, MAX_WORK_ITEMS = 1024, MAX_WAVES = MAX_WORK_ITEMS / 32 };

typedef uint64_t LaneMask;

/* Where flat addresses reach LDS and scratch: the high 32 bits. */
enum { SHARED_APERTURE = 0x10000, PRIVATE_APERTURE = 0x20000 };

typedef enum { CDNA1, CDNA2, CDNA3, CDNA4, RDNA3, RDNA3_5, RDNA4 } Generation;

typedef struct {
  const char *name;        /* "gfx950" */
  uint8_t elf_machine;     /* EF_AMDGPU_MACH */
  uint8_t generic_machine; /* that of the generic target that it also runs, or 0 */
  Generation generation;
  int32_t lanes;             /* of a wave */
  int32_t lds_bytes;         /* the most that one workgroup may have */
  int32_t simd_registers;    /* vector registers for each lane of a SIMD */
  int32_t register_granule;  /* in allocating them */
  DType fp8, bf8;            /* what these words mean in a mnemonic */
  bool misreads_dpp_in_dual; /* a v_dual_* pair may read a recent DPP result too early */
} Isa;

static inline bool is_rdna(const Isa *isa) { return isa->generation >= RDNA3; }

/* Whether compilers reach scratch through a buffer descriptor. */
static inline bool has_scratch_buffer(const Isa *isa) { return isa->generation <= CDNA2; }

/* Null for any other chip. */
const Isa *find_isa(const char *name);

bool runs_machine(const Isa *isa, uint8_t elf_machine);

/* The chip or the generic target that has this number, or null. */
const Isa *isa_of_machine(uint8_t elf_machine);

#endif
