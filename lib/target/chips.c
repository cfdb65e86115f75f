#include "target/target.h"

enum { KIB = 1024, MIB = 1024 * KIB };

#define MFMA(name, input, ...) {"rocdl.mfma." name, DTYPE_##input, DTYPE_##input, __VA_ARGS__}

#define FLOAT8_PAIR(suffix, a, b)                                                                  \
  {"rocdl.mfma.f32.32x32x16." suffix, a, b, 32, 16, "i64", 32, 4},                                 \
      {"rocdl.mfma.f32.16x16x32." suffix, a, b, 16, 32, "i64", 16, 4}

#define FLOAT8_MFMAS(fp8, bf8)                                                                     \
  FLOAT8_PAIR("fp8.fp8", fp8, fp8), FLOAT8_PAIR("fp8.bf8", fp8, bf8),                              \
      FLOAT8_PAIR("bf8.fp8", bf8, fp8), FLOAT8_PAIR("bf8.bf8", bf8, bf8)

static const MatrixInstruction cdna4_matrix[] = {
    MFMA("f32.32x32x16.f16", F16, 32, 16, "vector<8xf16>", 32, 4),
    MFMA("f32.16x16x32.f16", F16, 16, 32, "vector<8xf16>", 16, 4),
    MFMA("f32.32x32x16.bf16", BF16, 32, 16, "vector<8xbf16>", 32, 4),
    MFMA("f32.16x16x32.bf16", BF16, 16, 32, "vector<8xbf16>", 16, 4),
    MFMA("f32.32x32x2f32", F32, 32, 2, "f32", 64, 4),
    MFMA("f32.16x16x4f32", F32, 16, 4, "f32", 32, 4),
    MFMA("i32.32x32x32.i8", I8, 32, 32, "vector<4xi32>", 32, 4),
    MFMA("i32.16x16x64.i8", I8, 16, 64, "vector<4xi32>", 16, 4),
    FLOAT8_MFMAS(DTYPE_F8E4M3FN, DTYPE_F8E5M2),
    MFMA("scale.f32.32x32x64.f8f6f4", F4E2M1FN, 32, 64, "vector<4xi32>", 32, 4, 4),
    MFMA("scale.f32.16x16x128.f8f6f4", F4E2M1FN, 16, 128, "vector<4xi32>", 16, 4, 4),
    {0},
};

static const Design cdna4 = {
    .matrix = cdna4_matrix,
    .wave_size = 64,
    .simds = 4,
    .lds_bytes = 160 * KIB,
    .simd_registers = 512,
    .vector_registers = 256,
    .issue = {.matrix = 8, .vector = 4, .transcendental = 8},
    .lds_bytes_per_cycle = 256,
};

static const Chip chips[] = {
    {"gfx900", NULL, 80, 64, 1},
    {"gfx906", NULL, 10, 60, 1},
    {"gfx908", NULL, 120, 120, 1},
    {"gfx90a", NULL, 104, 104, 1},
    {"gfx942", NULL, 20, 304, 8, .fnuz = true},
    {"gfx950", &cdna4, 256, 256, 8, 4 * MIB, 5000},
    {"gfx1030", NULL, 2, 80, 1},
    {"gfx1100", NULL, 2, 96, 1},
    {"gfx1101", NULL, 2, 60, 1},
    {"gfx1102", NULL, 2, 32, 1},
    {"gfx1103", NULL, 2, 12, 1},
    {"gfx1150", NULL, 2, 16, 1},
    {"gfx1151", NULL, 2, 40, 1},
    {"gfx1200", NULL, 12, 32, 1},
    {"gfx1201", NULL, 12, 64, 1},
};

const Chip *chip_at(int32_t index) { return index < COUNT_OF(chips) ? &chips[index] : NULL; }

const Chip *find_chip(const char *name) {
  for (int32_t i = 0; i < COUNT_OF(chips); i++)
    if (same_text(chips[i].name, name))
      return &chips[i];
  return NULL;
}

const MatrixInstruction *find_matrix_instruction(const Chip *chip, DType input, DType held_input,
                                                 int32_t size) {
  for (const MatrixInstruction *row = chip->design->matrix; row->name; row++)
    if (row->input == input && row->held_input == held_input && (size == 0 || row->size == size))
      return row;
  return NULL;
}
