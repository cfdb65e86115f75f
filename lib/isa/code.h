/* Decoded machine code, and the kernels and functions in it. */
#ifndef WAVEFUSE_ISA_CODE_H
#define WAVEFUSE_ISA_CODE_H

#include "isa/instruction.h"
#include "support/context.h"

/* In address order. One more, of UNIT_UNKNOWN, follows the last. */
typedef struct {
  Instruction *instructions;
  int32_t count;
  const Isa *isa;
} Code;

/* Fields of the MODE register. */
enum {
  MODE_ROUNDING = 0xf, /* zero: to nearest even */
  MODE_F32_DENORMALS_IN = 1 << 4,
  MODE_F32_DENORMALS_OUT = 1 << 5,
  MODE_F16_F64_DENORMALS_IN = 1 << 6,
  MODE_F16_F64_DENORMALS_OUT = 1 << 7,
  MODE_CLAMP_NAN = 1 << 8,
  MODE_IEEE = 1 << 9,
  MODE_SATURATE_F16 = 1 << 23,
  MODE_INDEXED_VGPRS = 1 << 27,
  MODE_SKIP_VECTORS = 1 << 28,
};

/* Arguments that the runtime, not the caller, fills in. */
typedef enum {
  HIDDEN_BLOCK_COUNT_X,
  HIDDEN_BLOCK_COUNT_Y,
  HIDDEN_BLOCK_COUNT_Z,
  HIDDEN_GROUP_SIZE_X,
  HIDDEN_GROUP_SIZE_Y,
  HIDDEN_GROUP_SIZE_Z,
  HIDDEN_GRID_DIMS,
  HIDDEN_DYNAMIC_LDS_SIZE,
  HIDDEN_COUNT
} HiddenArgument;

typedef struct {
  const char *name;
  int32_t entry, end; /* its instructions in the code object's `code`; padding may end them */

  /* From the descriptor: what the hardware allocates. */
  int32_t vector_registers; /* a lane's VGPRs and AGPRs together */
  int32_t nameable_vgprs;   /* all of those, unless AGPRs have a file of their own */
  int32_t simds;            /* that share a workgroup's waves */
  int32_t first_agpr;       /* where a0 lies among them */
  uint32_t lds_bytes;       /* static; a launch adds its own */
  uint32_t scratch_bytes;   /* a lane's */
  uint32_t float_mode;      /* the MODE register at the start */
  uint32_t rsrc2, properties, preload;

  /* From the metadata: what the compiler reports. Zero where it says nothing. */
  int32_t vgpr_count; /* includes the AGPRs */
  int32_t agpr_count, sgpr_count, vgpr_spills, sgpr_spills;
  int32_t max_workgroup_size;
  struct {
    int32_t offset, bytes;
  } hidden[HIDDEN_COUNT];
} Kernel;

/* Where code may be entered: a kernel, or a function that kernels call. */
typedef struct {
  const char *name;
  int32_t entry;
  bool is_kernel;
} Function;

typedef struct CodeObject {
  const Isa *isa; /* for which it is decoded */
  Bytes image;    /* the sections, each at its address */
  Code code;
  int32_t kernel_count;
  Kernel *kernels;
  int32_t function_count;
  Function *functions; /* in address order */
} CodeObject;

/* The index of the instruction that starts at this address, or NO_TARGET. */
int32_t find_instruction(Code code, uint64_t address);

#endif
