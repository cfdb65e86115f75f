/* Chips and their matrix instructions. */
#ifndef WAVEFUSE_TARGET_TARGET_H
#define WAVEFUSE_TARGET_TARGET_H

#include "support/dtype.h"
#include "support/text.h"

typedef enum {
  CALL_MFMA,
  CALL_SCALED_FP4,
  CALL_UNSCALED_FP8, /* the scaled instruction, with no scales */
  CALL_WMMA,
  CALL_SIGNED_WMMA,
  CALL_FMAS, /* no instruction: vector code stands in for one, which only gemm accepts */
} MatrixCall;

/* D += A.B, where D is size x size. A lane holds one column of D; its registers hold `run`
 * consecutive rows, the next lane group's the next `run`, and so on in turn. */
typedef struct {
  const char *name;        /* the MLIR op */
  DType input, held_input; /* of A, which is fed through LDS, and of B */
  int32_t size, depth;
  const char *operand_type; /* of A and B, in MLIR */
  int32_t cycles;           /* for which it holds the matrix pipe */
  int32_t run;
  MatrixCall call;
  bool whole_depth; /* each lane group gives all of the depth, not its share */
} MatrixInstruction;

/* Cycles for which an instruction keeps a SIMD from issuing another vector instruction. */
typedef struct {
  int32_t matrix, vector, transcendental;
} IssueCosts;

typedef enum { GFX9, GFX11, GFX12 } Generation;

/* What the chips of one design share. */
typedef struct {
  const MatrixInstruction *matrix; /* ends with a row that has no name */
  Generation generation;
  int32_t wave_size, simds; /* SIMDs in a compute unit */
  int32_t lds_bytes;
  int32_t simd_registers;   /* for each lane, shared by the SIMD's waves */
  int32_t vector_registers; /* those of a wave that vector instructions can name */
  IssueCosts issue;
  int32_t lds_bytes_per_cycle;
  bool accumulators_apart; /* in a second register file, as large as the first */
  bool preloads_arguments;
  bool copies_to_lds; /* 16 bytes a lane */
  bool transposes_reads;
  bool swaps_lanes;
  bool has_maximum; /* that passes NaN on */
  bool converts_bf16;
  bool widens_float8; /* to 16 bits, in one instruction */
} Design;

typedef struct {
  const char *name;
  const Design *design;      /* null if we cannot generate code for it */
  int32_t smallest_part_cus; /* rocMLIR's default, which only keys use */
  int32_t compute_units, chiplets;
  int32_t l2_bytes; /* of one chiplet */
  int32_t memory_bytes_per_cycle;
  bool fnuz; /* its 8-bit floats have no negative zero */
} Chip;

enum { MAX_FEATURES = 8, FEATURE_BYTES = 32 };

/* [TRIPLE:]CHIP[:FEATURE+|-]... */
typedef struct {
  const Chip *chip;
  char triple[64];
  int32_t feature_count;
  char features[MAX_FEATURES][FEATURE_BYTES]; /* sorted, each with its final sign */
} Arch;

WfStatus parse_arch(Context *cx, const char *text, Arch *arch);
Line arch_text(const Arch *arch); /* with the triple */

/* Refuses what LLVM would abort on, or silently drop. */
WfStatus check_arch_is_supported(Context *cx, const Arch *arch);

/* The features as LLVM spells them: "+sramecc,-xnack". */
Line llvm_features(const Arch *arch);

/* Null if the chip has none. Size 0 takes any size. */
const MatrixInstruction *find_matrix_instruction(const Chip *chip, DType input, DType held_input,
                                                 int32_t size);

/* Of those with the same types and size. */
const MatrixInstruction *deepest_matrix_instruction(const Design *design,
                                                    const MatrixInstruction *like);

const Chip *find_chip(const char *name);
const Chip *chip_at(int32_t index); /* null past the last */

#endif
