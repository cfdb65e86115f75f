#include "target/target.h"

enum { KIB = 1024, MIB = 1024 * KIB };

/* The two sizes of one type; the smaller goes twice as deep in half the time. */
#define MFMAS(large, small, a, b, depth, operand, cycles, ...)                                     \
  {"rocdl.mfma." large, DTYPE_##a, DTYPE_##b, 32, depth, operand, cycles, 4, __VA_ARGS__}, {       \
    "rocdl.mfma." small, DTYPE_##a, DTYPE_##b, 16, 2 * (depth), operand, (cycles) / 2, 4,          \
        __VA_ARGS__                                                                                \
  }

#define F32_MFMAS MFMAS("f32.32x32x2f32", "f32.16x16x4f32", F32, F32, 2, "f32", 64)
#define F16_MFMAS(cycles)                                                                          \
  MFMAS("f32.32x32x8f16", "f32.16x16x16f16", F16, F16, 8, "vector<4xf16>", cycles)
#define BF16_MFMAS(cycles)                                                                         \
  MFMAS("f32.32x32x8bf16.1k", "f32.16x16x16bf16.1k", BF16, BF16, 8, "vector<4xi16>", cycles)
#define OLD_I8_MFMAS MFMAS("i32.32x32x8i8", "i32.16x16x16i8", I8, I8, 8, "i32", 64)

#define FLOAT8_MFMA_PAIR(suffix, a, b)                                                             \
  MFMAS("f32.32x32x16." suffix, "f32.16x16x32." suffix, a, b, 16, "i64", 32)

#define FLOAT8_MFMAS(fp8, bf8)                                                                     \
  FLOAT8_MFMA_PAIR("fp8.fp8", fp8, fp8), FLOAT8_MFMA_PAIR("fp8.bf8", fp8, bf8),                    \
      FLOAT8_MFMA_PAIR("bf8.fp8", bf8, fp8), FLOAT8_MFMA_PAIR("bf8.bf8", bf8, bf8)

static const MatrixInstruction cdna1_matrix[] = {
    F16_MFMAS(64), MFMAS("f32.32x32x4bf16", "f32.16x16x8bf16", BF16, BF16, 4, "vector<2xi16>", 64),
    F32_MFMAS,     OLD_I8_MFMAS,
    {0},
};

static const MatrixInstruction cdna2_matrix[] = {
    F16_MFMAS(64), BF16_MFMAS(64), F32_MFMAS, OLD_I8_MFMAS, {0}};

#define CDNA3_MFMAS                                                                                \
  F16_MFMAS(32), BF16_MFMAS(32), F32_MFMAS,                                                        \
      MFMAS("i32.32x32x16.i8", "i32.16x16x32.i8", I8, I8, 16, "i64", 32)

static const MatrixInstruction cdna3_matrix[] = {
    CDNA3_MFMAS, FLOAT8_MFMAS(F8E4M3FNUZ, F8E5M2FNUZ), {0}};

/* CDNA 3 and 4 read the same 8-bit floats differently. */
static const MatrixInstruction cdna3_and_4_matrix[] = {CDNA3_MFMAS, {0}};

static const MatrixInstruction cdna4_matrix[] = {
    MFMAS("f32.32x32x16.f16", "f32.16x16x32.f16", F16, F16, 16, "vector<8xf16>", 32),
    MFMAS("f32.32x32x16.bf16", "f32.16x16x32.bf16", BF16, BF16, 16, "vector<8xbf16>", 32),
    F32_MFMAS,
    MFMAS("i32.32x32x32.i8", "i32.16x16x64.i8", I8, I8, 32, "vector<4xi32>", 32),
    FLOAT8_MFMAS(F8E4M3FN, F8E5M2),
    MFMAS("scale.f32.32x32x64.f8f6f4", "scale.f32.16x16x128.f8f6f4", F8E4M3FN, F8E4M3FN, 64,
          "vector<8xi32>", 64, CALL_UNSCALED_FP8),
    MFMAS("scale.f32.32x32x64.f8f6f4", "scale.f32.16x16x128.f8f6f4", F4E2M1FN, F4E2M1FN, 64,
          "vector<4xi32>", 32, CALL_SCALED_FP4),
    {0},
};

#define WMMA(name, a, b, operand, cycles, run, ...)                                                \
  {"rocdl.wmma." name, DTYPE_##a, DTYPE_##b, 16, 16, operand, cycles, run, __VA_ARGS__}

#define FMAS(run, ...)                                                                             \
  {"fma", DTYPE_F32, DTYPE_F32, 16, 4, "vector<4xf32>", 36, run, CALL_FMAS, true, __VA_ARGS__}

/* Runs of 8 make wide stores. Runs of 1 give the two lane groups half of each step's depth. */
static const MatrixInstruction woven_fmas = FMAS(1);
#define F32_BY_FMAS FMAS(8, .for_fused = &woven_fmas)

static const MatrixInstruction rdna3_matrix[] = {
    WMMA("f32.16x16x16.f16", F16, F16, "vector<16xf16>", 32, 1, CALL_WMMA, true),
    WMMA("f32.16x16x16.bf16", BF16, BF16, "vector<16xi16>", 32, 1, CALL_WMMA, true),
    WMMA("i32.16x16x16.iu8", I8, I8, "vector<4xi32>", 32, 1, CALL_SIGNED_WMMA, true),
    F32_BY_FMAS,
    {0},
};

static const MatrixInstruction rdna4_matrix[] = {
    WMMA("f32.16x16x16.f16", F16, F16, "vector<8xf16>", 16, 8, CALL_WMMA),
    WMMA("f32.16x16x16.bf16", BF16, BF16, "vector<8xi16>", 16, 8, CALL_WMMA),
    WMMA("i32.16x16x16.iu8", I8, I8, "vector<2xi32>", 8, 8, CALL_SIGNED_WMMA),
    WMMA("f32.16x16x16.fp8_fp8", F8E4M3FN, F8E4M3FN, "vector<2xi32>", 8, 8, CALL_WMMA),
    WMMA("f32.16x16x16.fp8_bf8", F8E4M3FN, F8E5M2, "vector<2xi32>", 8, 8, CALL_WMMA),
    WMMA("f32.16x16x16.bf8_fp8", F8E5M2, F8E4M3FN, "vector<2xi32>", 8, 8, CALL_WMMA),
    WMMA("f32.16x16x16.bf8_bf8", F8E5M2, F8E5M2, "vector<2xi32>", 8, 8, CALL_WMMA),
    F32_BY_FMAS,
    {0},
};

/* NVIDIA's instructions are m16n8k16 and m8n8k4, with A and B the other way round. */
#define MMA(type, name, cycles, call, ...)                                                         \
  {name, DTYPE_##type, DTYPE_##type, 8, 16, NULL, cycles, 2, call, .paired = true, __VA_ARGS__}
#define DOUBLE_MMA(cycles, ...)                                                                    \
  {"f64", DTYPE_F32, DTYPE_F32, 8, 4, NULL, cycles, 2, CALL_DOUBLE_MMA, __VA_ARGS__}

#define F64_BY_FMAS {"fma", DTYPE_F64, DTYPE_F64, 8, 4, NULL, 32, 2, CALL_FMAS}

static const MatrixInstruction ampere_matrix[] = {
    MMA(F16, "f16.f16", 4, CALL_MMA),
    MMA(BF16, "bf16.bf16", 4, CALL_MMA),
    DOUBLE_MMA(24, .paired = true),
    DOUBLE_MMA(24),
    F64_BY_FMAS,
    {0},
};

static const MatrixInstruction hopper_team_matrix[] = {
    MMA(F16, "f16.f16", 2, CALL_WGMMA),
    MMA(BF16, "bf16.bf16", 2, CALL_WGMMA),
    {"e4m3.e4m3", DTYPE_F8E4M3FN, DTYPE_F8E4M3FN, 8, 32, NULL, 2, 2, CALL_WGMMA, .paired = true,
     .coarse_sums = true},
};

static const MatrixInstruction hopper_matrix[] = {
    MMA(F16, "f16.f16", 3, CALL_MMA, .for_teams = &hopper_team_matrix[0]),
    MMA(BF16, "bf16.bf16", 3, CALL_MMA, .for_teams = &hopper_team_matrix[1]),
    MMA(F8E4M3FN, "f16.f16", 4, CALL_MMA, .for_teams = &hopper_team_matrix[2]), /* widened first */
    DOUBLE_MMA(24, .paired = true),
    DOUBLE_MMA(24),
    F64_BY_FMAS,
    {0},
};

#define CDNA(registers)                                                                            \
  .generation = GFX9, .wave_size = 64, .simds = 4, .vector_registers = 256,                        \
  .simd_registers = (registers), .wave_registers = (registers), .invariant_keys = 64,              \
  .has_ping_pong = true
#define SMALL_LDS .lds_bytes = 64 * KIB, .lds_bytes_per_cycle = 128
/* Its lanes hold fragments twice over, so a batch-invariant tile gets half the keys. */
#define RDNA                                                                                       \
  .wave_size = 32, .simds = 2, .vector_registers = 256, .simd_registers = 1024,                    \
  .wave_registers = 256, .invariant_keys = 32, .has_ping_pong = true, SMALL_LDS,                   \
  .issue = {32, 1, 4}, .costs = COSTS_RDNA

static const Microarch cdna1 = {cdna1_matrix,
                                CDNA(256),
                                SMALL_LDS,
                                .issue = {8, 4, 16},
                                .costs = COSTS_EARLY_CDNA,
                                .accumulators_apart = true};
static const Microarch cdna2 = {cdna2_matrix,
                                CDNA(512),
                                SMALL_LDS,
                                .issue = {4, 4, 16},
                                .costs = COSTS_EARLY_CDNA,
                                .flushes_denormals = true};
static const Microarch cdna3 = {cdna3_matrix,
                                CDNA(512),
                                SMALL_LDS,
                                .issue = {4, 4, 16},
                                .costs = COSTS_EARLY_CDNA,
                                .preloads_arguments = true,
                                .packs_f32 = true,
                                .float8_to_f32 = DTYPE_F8E4M3FNUZ};

static const Microarch cdna3_and_4 = {
    cdna3_and_4_matrix,        CDNA(512), SMALL_LDS, .issue = {4, 4, 16}, .costs = COSTS_EARLY_CDNA,
    .preloads_arguments = true};

static const Microarch cdna4 = {
    .matrix = cdna4_matrix,
    CDNA(512),
    .lds_bytes = 160 * KIB,
    .lds_bytes_per_cycle = 256,
    .issue = {8, 4, 8},
    .costs = COSTS_CDNA4,
    .preloads_arguments = true,
    .copies_to_lds = true,
    .transposes_reads = true,
    .staggers_sides = true,
    .swaps_lanes = true,
    .has_maximum = true,
    .converts_bf16 = true,
    .packs_f32 = true,
    .widens_float8 = true,
};

static const Microarch rdna3 = {rdna3_matrix, GFX11, RDNA};
static const Microarch rdna4 = {rdna4_matrix, GFX12, RDNA, .has_maximum = true,
                                .float8_to_f32 = DTYPE_F8E4M3FN};

#define STREAMING_MULTIPROCESSOR                                                                   \
  .wave_size = 32, .simds = 4, .simd_registers = 512, .vector_registers = 255,                     \
  .wave_registers = 255, .saved_registers = 20, .invariant_keys = 64, .issue = {1, 1, 5},          \
  .lds_bytes_per_cycle = 128, .copies_to_lds = true, .has_maximum = true, .converts_bf16 = true,   \
  .reads_blocks = true, .swizzles_lds = true, .vendor = NVIDIA, .costs = COSTS_NVIDIA

static const Microarch ampere = {ampere_matrix, SM80, .lds_bytes = 163 * KIB,
                                 STREAMING_MULTIPROCESSOR};
static const Microarch hopper = {hopper_matrix, SM90, .lds_bytes = 227 * KIB, .widens_float8 = true,
                                 STREAMING_MULTIPROCESSOR};

static const Chip chips[] = {
    {"gfx900", NULL, 80, 64, 1},
    {"gfx906", NULL, 10, 60, 1},
    {"gfx908", &cdna1, 120, 120, 1, 8 * MIB, 1.5, 700, 5300},
    {"gfx90a", &cdna2, 104, 104, 1, 8 * MIB, 1.7, 803, 6100},
    {"gfx942", &cdna3, 20, 304, 8, 4 * MIB, 2.1, 2150, 7500, .watts = 750, .fnuz = true,
     .generic = "gfx9-4-generic"},
    {"gfx950", &cdna4, 256, 256, 8, 4 * MIB, 2.4, 2850, 5400, .watts = 1400,
     .generic = "gfx9-4-generic"},
    {"gfx1030", NULL, 2, 80, 1},
    {"gfx1100", &rdna3, 2, 96, 1, 6 * MIB, 2.5, 324, 8900, .generic = "gfx11-generic"},
    {"gfx1101", &rdna3, 2, 60, 1, 4 * MIB, 2.43, 222, 8600, .generic = "gfx11-generic"},
    {"gfx1102", &rdna3, 2, 32, 1, 2 * MIB, 2.65, 94, 9400, .generic = "gfx11-generic"},
    {"gfx1103", &rdna3, 2, 12, 1, 2 * MIB, 2.7, 28, 9600, .generic = "gfx11-generic"},
    {"gfx1150", &rdna3, 2, 16, 1, 2 * MIB, 2.9, 35, 10300, .generic = "gfx11-generic"},
    {"gfx1151", &rdna3, 2, 40, 1, 2 * MIB, 2.9, 75, 10300, .generic = "gfx11-generic"},
    {"gfx1152", &rdna3, 2, 8, 1, MIB, 3.0, 25, 10600, .generic = "gfx11-generic"},
    {"gfx1153", &rdna3, 2, 4, 1, MIB, 2.9, 26, 10300, .generic = "gfx11-generic"},
    {"gfx1200", &rdna4, 12, 32, 1, 4 * MIB, 3.13, 85, 11100, .generic = "gfx12-generic"},
    {"gfx1201", &rdna4, 12, 64, 1, 8 * MIB, 2.97, 184, 10500, .generic = "gfx12-generic"},
    /* Each generic target follows its chips, and is planned for as the first of them. */
    {"gfx9-4-generic", &cdna3_and_4, 20, 304, 8, 4 * MIB, 2.1, 2150, 7500, .watts = 750},
    {"gfx11-generic", &rdna3, 2, 96, 1, 6 * MIB, 2.5, 324, 8900},
    {"gfx12-generic", &rdna4, 12, 32, 1, 4 * MIB, 3.13, 85, 11100},
    /* An A100 and an H100 SXM. Each half of the L2 cache keeps its own copy of what it reads. */
    {"sm_80", &ampere, 108, 108, 1, 20 * MIB, 1.41, 1100, 6000},
    {"sm_90", &hopper, 132, 132, 1, 25 * MIB, 1.98, 1700, 6000, .llvm_name = "sm_90a"},
};

const Chip *find_chip(const char *name) {
  for (int32_t i = 0; i < COUNT_OF(chips); i++)
    if (same_text(chips[i].name, name))
      return &chips[i];
  return NULL;
}

bool runs_target(const char *chip, const char *target) {
  const Chip *row = find_chip(chip);
  return same_text(chip, target) || (row && row->generic && same_text(row->generic, target));
}

const char *first_chip_of(const char *target) {
  for (int32_t i = 0; i < COUNT_OF(chips); i++)
    if (runs_target(chips[i].name, target))
      return chips[i].name;
  return target;
}

const MatrixInstruction *find_matrix_instruction(const Chip *chip, DType input, DType held_input,
                                                 int32_t size) {
  for (const MatrixInstruction *row = chip->microarch->matrix; row->name; row++)
    if (row->input == input && row->held_input == held_input &&
        (size == 0 || row->size << row->paired == size))
      return row;
  return NULL;
}

const MatrixInstruction *deepest_matrix_instruction(const Microarch *microarch,
                                                    const MatrixInstruction *like) {
  for (const MatrixInstruction *row = microarch->matrix; row->name; row++)
    if (row->input == like->input && row->held_input == like->held_input &&
        row->size == like->size && row->depth > like->depth)
      like = row;
  return like;
}

const Chip *chip_at(int32_t index) { return index < COUNT_OF(chips) ? &chips[index] : NULL; }
