/* Chips and their matrix instructions. */
#ifndef WAVEFUSE_TARGET_TARGET_H
#define WAVEFUSE_TARGET_TARGET_H

#include "support/dtype.h"
#include "support/text.h"
#include "target/cost_coeffs.h"

typedef enum {
  CALL_MFMA,
  CALL_SCALED_FP4,
  CALL_UNSCALED_FP8, /* the scaled instruction, with no scales */
  CALL_WMMA,
  CALL_SIGNED_WMMA,
  CALL_MMA,
  CALL_DOUBLE_MMA, /* f32 by way of f64, since tf32 would lose 13 bits */
  CALL_WGMMA,
  CALL_FMAS, /* no instruction: vector code stands in for one */
} MatrixCall;

/* D += A.B, where D is made of blocks of size x size. A lane holds one column of a block; its
 * registers hold `run` consecutive rows, the next lane group's the next `run`, and so on in turn.
 */
typedef struct MatrixInstruction {
  const char *name;        /* the MLIR op, or the PTX instruction's types */
  DType input, held_input; /* of A, which is fed through LDS, and of B */
  int32_t size, depth;
  const char *operand_type; /* of A and B, in MLIR */
  int32_t cycles;           /* for which a block holds the matrix pipe */
  int32_t run;
  MatrixCall call;
  bool whole_depth; /* each lane group gives all of the depth, not its share */
  bool paired;      /* it takes two blocks of B, and configs call it by twice its size */
  bool coarse_sums; /* it adds in about 14 bits, so a long sum must be carried on outside it */

  /* A faster one for a team of waves, one on each SIMD, that multiply the same tile. */
  const struct MatrixInstruction *for_teams;

  /* One to take in a fused op, if this one's result cannot feed a second product. */
  const struct MatrixInstruction *for_fused;
} MatrixInstruction;

/* Cycles for which an instruction keeps a SIMD from issuing another vector instruction. */
typedef struct {
  int32_t matrix, vector, transcendental;
} IssueCosts;

typedef enum { AMD, NVIDIA } Vendor;
typedef enum { GFX9, GFX11, GFX12, SM80, SM90 } Generation;

/* What the chips of one microarchitecture share. */
typedef struct {
  const MatrixInstruction *matrix; /* ends with a row that has no name */
  Generation generation;
  int32_t wave_size, simds; /* SIMDs in a compute unit */
  int32_t lds_bytes;
  int32_t simd_registers;   /* for each lane, shared by the SIMD's waves */
  int32_t vector_registers; /* those of a wave that vector instructions can name */
  int32_t wave_registers;   /* the most that a wave can have, of any kind */
  int32_t saved_registers;  /* of our estimate, that its assembler does without if pressed */
  int32_t invariant_keys;   /* the most in a tile with batch_invariant; a change alters results */
  IssueCosts issue;
  CostFamily costs;
  int32_t lds_bytes_per_cycle;
  bool accumulators_apart; /* in a second register file, as large as the first */
  bool preloads_arguments;
  bool copies_to_lds; /* 16 bytes a lane */
  bool transposes_reads;
  bool swaps_lanes;
  bool has_maximum; /* that passes NaN on */
  bool converts_bf16;
  bool packs_f32;         /* two at a time, while the matrix pipe is idle */
  bool flushes_denormals; /* of 16 bits, in its matrix instructions */
  bool widens_float8;     /* to 16 bits, in one instruction */
  DType float8_to_f32;    /* the E4M3 that one instruction widens to f32, if any */
  bool has_ping_pong;     /* two that share a SIMD do best a phase apart */
  bool reads_blocks;      /* one instruction deals 8x8 blocks of 16 bits from LDS to the lanes */
  bool swizzles_lds;      /* a copy's lanes each name a place in LDS, aligned to its size */
  bool staggers_sides;    /* a gemm with two buffers gains if its sides take turns to copy */
  Vendor vendor;
} Microarch;

typedef struct {
  const char *name;
  const Microarch *microarch; /* null if we cannot generate code for it */
  int32_t smallest_part_cus;  /* rocMLIR's default, which only keys use */
  int32_t compute_units, chiplets;
  int32_t l2_bytes; /* of one chiplet */
  double clock_ghz; /* the boost clock, in whose cycles the next two are counted */
  /* What a stream achieves, and what a launch costs. AMD's follow the published times that
   * utils/calibrate reads. */
  int32_t memory_bytes_per_cycle, launch_cycles;
  int32_t watts;         /* a cap on power that lowers the clock; 0 if none is known */
  bool fnuz;             /* its 8-bit floats have no negative zero */
  const char *llvm_name; /* if not `name` */
  const char *generic;   /* LLVM's target for its whole family, if we have it */
} Chip;

static inline Vendor chip_vendor(const Chip *chip) {
  return chip->microarch ? chip->microarch->vendor : AMD;
}

enum { MAX_FEATURES = 8, FEATURE_BYTES = 32 };

/* [TRIPLE:]CHIP[:FEATURE+|-]..., or with -- after the triple as HIP prints it. */
typedef struct {
  const Chip *chip;
  char triple[64];
  int32_t feature_count;
  char features[MAX_FEATURES][FEATURE_BYTES]; /* sorted, each with its final sign */
} Arch;

/* Cuts the text up in place. `triple` is null if it has none, and `features` likewise. */
typedef struct {
  char *triple, *chip, *features;
} ArchParts;
ArchParts split_arch(char *text);

WfStatus parse_arch(Context *cx, const char *text, Arch *arch);
Line arch_text(const Arch *arch); /* with the triple */

/* Refuses what LLVM would abort on, or silently drop. */
WfStatus check_arch_is_supported(Context *cx, const Arch *arch);

static inline const char *llvm_chip(const Chip *chip) {
  return chip->llvm_name ? chip->llvm_name : chip->name;
}

/* The features as LLVM spells them: "+sramecc,-xnack". */
Line llvm_features(const Arch *arch);

/* Null if the chip has none. The size is a config's mnPerXdl; 0 takes any. */
const MatrixInstruction *find_matrix_instruction(const Chip *chip, DType input, DType held_input,
                                                 int32_t size);

/* Of those with the same types and size. */
const MatrixInstruction *deepest_matrix_instruction(const Microarch *microarch,
                                                    const MatrixInstruction *like);

const Chip *find_chip(const char *name);

/* Whether the target is the chip itself, or its family's generic one. */
bool runs_target(const char *chip, const char *target);

/* Of a generic target. Any other is its own. */
const char *first_chip_of(const char *target);

static inline bool is_generic(const Chip *chip) {
  return !same_text(first_chip_of(chip->name), chip->name);
}

/* Version 6 is the first that has generic targets, and older ROCm reads only version 5. */
static inline int32_t code_object_version(const Chip *chip) { return is_generic(chip) ? 600 : 500; }

const Chip *chip_at(int32_t index); /* null past the last */

#endif
