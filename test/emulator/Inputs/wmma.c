/* Every dense WMMA against a plain product. The layouts are the tables of the RDNA4 manual, 7.12.2,
 * and for gfx11 those of AMD's matrix instruction calculator. Elements are small integers, so any
 * order of summation gives the same bits. */
#include "portable.h"

enum { SAMPLES = WAVE, GFX12 = CHIP >= 0x1200 };

typedef enum { F32, I32, F16, BF16, FP8, BF8, I8, U8, I4, U4 } Type;

typedef struct {
  Type a, b, result;
  u32 k;
  bool is_high; /* a 16-bit result of gfx11 */
} Shape;

typedef enum { A, B, C } Matrix;

/* From -3 to 3, or up to the type's largest if it is unsigned. `x` is the row of A, or the column
 * of B or C. */
static i32 element(Matrix matrix, Type type, u32 x, u32 k) {
  const u64 random = hash((matrix * 16 + x) * 32 + k);
  return type == U8 ? (u8)random : type == U4 ? (u8)random % 16 : (i32)(random % 7) - 3;
}

static u32 result_row(u32 lane, u32 item) {
  return GFX12 ? lane / 16 * 8 + item : 2 * item + lane / 16;
}

#ifdef __AMDGCN__

static const struct {
  u32 bits, fraction_bits, bias;
} formats[] = {{32, 23, 127}, {32}, {16, 10, 15}, {16, 7, 127}, {8, 3, 7},
               {8, 2, 15},    {8},  {8},          {4},          {4}};

static u32 encode(Type type, i32 value) {
  const u32 size = value < 0 ? -value : value, fraction_bits = formats[type].fraction_bits;
  if (!fraction_bits || value == 0)
    return value & ~0U >> (32 - formats[type].bits);
  return (u32)(value < 0) << (formats[type].bits - 1) |
         (formats[type].bias + (size > 1)) << fraction_bits | (size == 3) << (fraction_bits - 1);
}

typedef union {
  u32 words[8];
  u16 halves[16];
} Registers;

__attribute__((noinline)) static Registers input(Shape s, Matrix matrix, u32 lane) {
  const Type type = matrix == A ? s.a : s.b;
  const u32 bits = formats[type].bits, run = bits == 16 ? 4 : s.k / 2;
  Registers registers = {0};
  for (u32 k = 0; k < s.k; k++) {
    const u32 at = bits * (GFX12 ? k % run + k / (2 * run) * run : k);
    if (!GFX12 || k / run % 2 == lane / 16)
      registers.words[at / 32] |= encode(type, element(matrix, type, lane % 16, k)) << at % 32;
  }
  return registers;
}

static u32 half_of(Shape s, u32 item) { return GFX12 ? item : 2 * item + s.is_high; }

__attribute__((noinline)) static Registers accumulator(Shape s, u32 lane) {
  Registers registers = {0};
  for (u32 item = 0; item < 8; item++) {
    const u32 bits = encode(s.result, element(C, s.result, lane % 16, result_row(lane, item)));
    if (formats[s.result].bits == 32)
      registers.words[item] = bits;
    else
      registers.halves[half_of(s, item)] = (u16)bits;
  }
  return registers;
}

static u64 digest_results(Shape s, Registers d) {
  u64 digest = 0;
  for (u32 item = 0; item < 8; item++) {
    const u16 half = d.halves[half_of(s, item)];
    digest = hash(digest + (s.result == I32   ? (i32)d.words[item]
                            : s.result == F32 ? (i32)AS(float, d.words[item])
                            : s.result == F16 ? (i32)AS(f16, half)
                                              : (i32)AS(float, half << 16)));
  }
  return digest;
}

#define PRODUCT(shape, Input, Result, call)                                                        \
  ({                                                                                               \
    const Input a = LOAD(Input, input(shape, A, lane)), b = LOAD(Input, input(shape, B, lane));    \
    const Result c = LOAD(Result, accumulator(shape, lane)), d = __builtin_amdgcn_wmma_##call;     \
    Registers results;                                                                             \
    __builtin_memcpy(&results, &d, sizeof d);                                                      \
    digest_results(shape, results);                                                                \
  })

#else

static u64 product(Shape s, u32 lane) {
  u64 digest = 0;
  for (u32 item = 0, j = lane % 16; item < 8; item++) {
    const u32 i = result_row(lane, item);
    i32 sum = element(C, s.result, j, i);
    for (u32 k = 0; k < s.k; k++)
      sum += element(A, s.a, i, k) * element(B, s.b, j, k);
    digest = hash(digest + sum);
  }
  return digest;
}

#define PRODUCT(shape, ...) product(shape, lane)

#endif

#define WMMA(call, Input, Result, ...) CASE(PRODUCT(((Shape){__VA_ARGS__}), Input, Result, call))
#define INTS(count) VECTOR(i32, count)
#define SHORTS(count) VECTOR(i16, count)
#define HALVES(count) VECTOR(f16, count)
#define FLOATS VECTOR(float, 8)

static u64 evaluate(u32 line, u32 lane) {
  switch (line) {
#if CHIP < 0x1200
    WMMA(f32_16x16x16_f16_w32(a, b, c), HALVES(16), FLOATS, F16, F16, F32, 16);
    WMMA(f32_16x16x16_bf16_w32(a, b, c), SHORTS(16), FLOATS, BF16, BF16, F32, 16);
    WMMA(f16_16x16x16_f16_w32(a, b, c, false), HALVES(16), HALVES(16), F16, F16, F16, 16);
    WMMA(bf16_16x16x16_bf16_w32(a, b, c, true), SHORTS(16), SHORTS(16), BF16, BF16, BF16, 16, true);
    WMMA(i32_16x16x16_iu8_w32(true, a, false, b, c, false), INTS(4), INTS(8), I8, U8, I32, 16);
    WMMA(i32_16x16x16_iu4_w32(false, a, true, b, c, true), INTS(2), INTS(8), U4, I4, I32, 16);
#else
    WMMA(f32_16x16x16_f16_w32_gfx12(a, b, c), HALVES(8), FLOATS, F16, F16, F32, 16);
    WMMA(f32_16x16x16_bf16_w32_gfx12(a, b, c), SHORTS(8), FLOATS, BF16, BF16, F32, 16);
    WMMA(f16_16x16x16_f16_w32_gfx12(a, b, c), HALVES(8), HALVES(8), F16, F16, F16, 16);
    WMMA(bf16_16x16x16_bf16_w32_gfx12(a, b, c), SHORTS(8), SHORTS(8), BF16, BF16, BF16, 16);
    WMMA(f32_16x16x16_fp8_bf8_w32_gfx12(a, b, c), INTS(2), FLOATS, FP8, BF8, F32, 16);
    WMMA(f32_16x16x16_bf8_fp8_w32_gfx12(a, b, c), INTS(2), FLOATS, BF8, FP8, F32, 16);
    WMMA(i32_16x16x16_iu8_w32_gfx12(0, a, 1, b, c, 0), INTS(2), INTS(8), U8, I8, I32, 16);
    WMMA(i32_16x16x16_iu4_w32_gfx12(1, a, 1, b, c, 0), i32, INTS(8), I4, I4, I32, 16);
    WMMA(i32_16x16x32_iu4_w32_gfx12(1, a, 0, b, c, 0), INTS(2), INTS(8), I4, U4, I32, 32);
#endif
  default:
    return 0;
  }
}

#include "compare.h"
