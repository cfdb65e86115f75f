#include "target/target.h"

enum { KIB = 1024, MIB = 1024 * KIB };

static const MatrixInstruction cdna4_matrix[] = {
    {"rocdl.mfma.f32.32x32x16.f16", DTYPE_F16, 32, 16, "vector<8xf16>", 32, 4},
    {"rocdl.mfma.f32.16x16x32.f16", DTYPE_F16, 16, 32, "vector<8xf16>", 16, 4},
    {"rocdl.mfma.f32.32x32x16.bf16", DTYPE_BF16, 32, 16, "vector<8xbf16>", 32, 4},
    {"rocdl.mfma.f32.16x16x32.bf16", DTYPE_BF16, 16, 32, "vector<8xbf16>", 16, 4},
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
    {"gfx900", NULL, 80, 64, 1},   {"gfx906", NULL, 10, 60, 1},
    {"gfx908", NULL, 120, 120, 1}, {"gfx90a", NULL, 104, 104, 1},
    {"gfx942", NULL, 20, 304, 8},  {"gfx950", &cdna4, 256, 256, 8, 4 * MIB, 5000},
    {"gfx1030", NULL, 2, 80, 1},   {"gfx1100", NULL, 2, 96, 1},
    {"gfx1101", NULL, 2, 60, 1},   {"gfx1102", NULL, 2, 32, 1},
    {"gfx1103", NULL, 2, 12, 1},   {"gfx1150", NULL, 2, 16, 1},
    {"gfx1151", NULL, 2, 40, 1},   {"gfx1200", NULL, 12, 32, 1},
    {"gfx1201", NULL, 12, 64, 1},
};

const Chip *find_chip(const char *name) {
  for (int32_t i = 0; i < COUNT_OF(chips); i++)
    if (same_text(chips[i].name, name))
      return &chips[i];
  return NULL;
}

const MatrixInstruction *find_matrix_instruction(const Chip *chip, DType input, int32_t size) {
  for (const MatrixInstruction *row = chip->design->matrix; row->name; row++)
    if (row->input == input && (size == 0 || row->size == size))
      return row;
  return NULL;
}
