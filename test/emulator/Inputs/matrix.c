/* Every dense MFMA against a plain product. The layouts are the formulas of the CDNA4
 * manual, 7.1.4. Elements are small integers, so any order of summation gives the same bits. */
#include "portable.h"

enum { SAMPLES = 64 };

typedef enum { F64, F32, F16, BF16, I8, FP8, BF8, FP6, BF6, FP4 } Type;

typedef struct {
  u32 n, k, blocks;
  Type a, b;
  bool has_formats, is_scaled; /* f8f6f4 */
} Shape;

enum { FNUZ = CHIP == 0x942 };

static const struct {
  u32 bits, fraction_bits, bias;
} formats[] = {
    [F64] = {64, 52, 1023},    [F32] = {32, 23, 127}, [F16] = {16, 10, 15},
    [BF16] = {16, 7, 127},     [I8] = {8, 0, 0},      [FP8] = {8, 3, 7 + FNUZ},
    [BF8] = {8, 2, 15 + FNUZ}, [FP6] = {6, 3, 1},     [BF6] = {6, 2, 3},
    [FP4] = {4, 1, 1},
};

typedef enum { A, B, C } Matrix;

/* From -3 to 3. `x` is the row of A, or the column of B or C. */
static i32 element(Matrix matrix, u32 block, u32 x, u32 k) {
  return (i32)(hash(((matrix * 16 + block) * 32 + x) * 128 + k) % 7) - 3;
}

/* 1/2, 1 or 2, as an exponent. */
static u32 scale(Matrix matrix, u32 x, u32 k_block) {
  return 126 + hash(matrix + 2 * (x + 32 * k_block)) % 3;
}

typedef struct {
  u32 block, row;
} Place;

static u32 count_results(Shape s) { return s.blocks * s.n * s.n / 64; }

/* Inverts the manual's output layout by search. For f64 with four blocks the manual disagrees with
 * AMD's matrix instruction calculator, which is followed. */
static Place result_place(Shape s, u32 lane, u32 item) {
  const u32 h = s.a == F64 ? 1 : 4, blocks_in_item = (64 * h + s.n * s.n - 1) / (s.n * s.n);
  const u32 rows_in_item = 64 / blocks_in_item / s.n, groups = s.n / (h * rows_in_item);
  if (s.a == F64 && s.blocks > 1)
    return (Place){lane / 4 % 4, lane / 16};
  for (u32 b = 0; b < s.blocks; b++)
    for (u32 i = 0; i < s.n; i++)
      if (i % h + h * (i / (h * rows_in_item) + groups * (b / blocks_in_item)) == item &&
          i / h % rows_in_item + rows_in_item * (b % blocks_in_item) == lane / s.n)
        return (Place){b, i};
  return (Place){0};
}

#ifdef __AMDGCN__

static u64 encode(Type type, i32 value) {
  if (type == I8 || value == 0)
    return (u8)value;
  const u32 size = value < 0 ? -value : value, fraction_bits = formats[type].fraction_bits;
  return (u64)(value < 0) << (formats[type].bits - 1) |
         (u64)(formats[type].bias + (size > 1)) << fraction_bits |
         (u64)(size == 3) << (fraction_bits - 1);
}

typedef struct {
  u8 bytes[128];
} Registers;

static void put(Registers *registers, Type type, u32 item, u64 bits) {
  for (u32 bit = 0, at = item * formats[type].bits; bit < formats[type].bits; bit++, at++)
    registers->bytes[at / 8] |= (bits >> bit & 1) << at % 8;
}

__attribute__((noinline)) static Registers input(Shape s, Matrix matrix, u32 lane) {
  const Type type = matrix == A ? s.a : s.b;
  const u32 items = s.k * s.n * s.blocks / 64, group = lane / s.n / s.blocks;
  Registers registers = {0};
  for (u32 item = 0; item < items; item++) {
    const bool is_dealt = s.has_formats && formats[type].bits == 8;
    const u32 k = is_dealt ? item / 16 * (s.k / 2) + 16 * group + item % 16 : items * group + item;
    put(&registers, type, item,
        encode(type, element(matrix, lane / s.n % s.blocks, lane % s.n, k)));
  }
  return registers;
}

__attribute__((noinline)) static Registers accumulator(Shape s, u32 lane) {
  Registers registers = {0};
  for (u32 item = 0; item < count_results(s); item++) {
    const Place place = result_place(s, lane, item);
    const i32 value = element(C, place.block, lane % s.n, place.row);
    put(&registers, s.a == F64 ? F64 : F32, item,
        s.a == I8 ? (u32)value : encode(s.a == F64 ? F64 : F32, value));
  }
  return registers;
}

static u64 digest_results(Shape s, const void *d) {
  u64 digest = 0;
  for (u32 item = 0; item < count_results(s); item++) {
    const double value = s.a == F64  ? ((const double *)d)[item]
                         : s.a == I8 ? ((const i32 *)d)[item]
                                     : ((const float *)d)[item];
    digest = hash(digest + (i32)(4 * value));
  }
  return digest;
}

#define PRODUCT(shape, name, Input, Result, ...)                                                   \
  ({                                                                                               \
    const Result d = __builtin_amdgcn_mfma_##name(                                                 \
        LOAD(Input, input(shape, A, lane)), LOAD(Input, input(shape, B, lane)),                    \
        LOAD(Result, accumulator(shape, lane)), __VA_ARGS__);                                      \
    digest_results(shape, &d);                                                                     \
  })

#else

static u64 product(Shape s, u32 lane) {
  u64 digest = 0;
  for (u32 item = 0, j = lane % s.n; item < count_results(s); item++) {
    const Place at = result_place(s, lane, item);
    i32 quarters = 4 * element(C, at.block, j, at.row);
    for (u32 k = 0; k < s.k; k++) {
      const u32 shift = s.is_scaled ? scale(A, at.row, k / 32) + scale(B, j, k / 32) - 252 : 2;
      quarters += element(A, at.block, at.row, k) * element(B, at.block, j, k) * (1 << shift);
    }
    digest = hash(digest + quarters);
  }
  return digest;
}

#define PRODUCT(shape, ...) product(shape, lane)

#endif

#define SHAPE(...) ((Shape){__VA_ARGS__})
#define INTS(count) VECTOR(i32, count)
#define FLOATS(count) VECTOR(float, count)
#define MFMA(name, n, k, blocks, a, b, Input, Result)                                              \
  CASE(PRODUCT(SHAPE(n, k, blocks, a, b), name, Input, Result, 0, 0, 0))

/* A's scale is in byte 1 of its register, and B's in byte 2. */
#define SCALED(n, k, a, b)                                                                         \
  CASE(PRODUCT(SHAPE(n, k, 1, a, b, true, true), scale_f32_##n##x##n##x##k##_f8f6f4, INTS(8),      \
               FLOATS((n) * (n) / 64), a - FP8, b - FP8, 1, scale(A, lane % n, lane / n) << 8, 2,  \
               scale(B, lane % n, lane / n) << 16))
#define UNSCALED(n, k, a, b)                                                                       \
  CASE(PRODUCT(SHAPE(n, k, 1, a, b, true), scale_f32_##n##x##n##x##k##_f8f6f4, INTS(8),            \
               FLOATS((n) * (n) / 64), a - FP8, b - FP8, 0, 0, 0, 0))

static u64 evaluate(u32 line, u32 lane) {
  switch (line) {
    MFMA(f32_32x32x1f32, 32, 1, 2, F32, F32, float, FLOATS(32));
    MFMA(f32_16x16x1f32, 16, 1, 4, F32, F32, float, FLOATS(16));
    MFMA(f32_4x4x1f32, 4, 1, 16, F32, F32, float, FLOATS(4));
    MFMA(f32_32x32x2f32, 32, 2, 1, F32, F32, float, FLOATS(16));
    MFMA(f32_16x16x4f32, 16, 4, 1, F32, F32, float, FLOATS(4));
    MFMA(f32_32x32x4f16, 32, 4, 2, F16, F16, VECTOR(f16, 4), FLOATS(32));
    MFMA(f32_4x4x4f16, 4, 4, 16, F16, F16, VECTOR(f16, 4), FLOATS(4));
    MFMA(f32_32x32x8f16, 32, 8, 1, F16, F16, VECTOR(f16, 4), FLOATS(16));
    MFMA(f32_16x16x16f16, 16, 16, 1, F16, F16, VECTOR(f16, 4), FLOATS(4));
    MFMA(i32_32x32x4i8, 32, 4, 2, I8, I8, i32, INTS(32));
    MFMA(i32_4x4x4i8, 4, 4, 16, I8, I8, i32, INTS(4));
#if CHIP >= 0x90a
    MFMA(f64_16x16x4f64, 16, 4, 1, F64, F64, double, VECTOR(double, 4));
    MFMA(f64_4x4x4f64, 4, 4, 4, F64, F64, double, double);
    MFMA(f32_16x16x4bf16_1k, 16, 4, 4, BF16, BF16, VECTOR(i16, 4), FLOATS(16));
    MFMA(f32_32x32x8bf16_1k, 32, 8, 1, BF16, BF16, VECTOR(i16, 4), FLOATS(16));
#endif
#if CHIP <= 0x90a
    MFMA(f32_32x32x2bf16, 32, 2, 2, BF16, BF16, VECTOR(i16, 2), FLOATS(32));
    MFMA(f32_4x4x2bf16, 4, 2, 16, BF16, BF16, VECTOR(i16, 2), FLOATS(4));
    MFMA(f32_32x32x4bf16, 32, 4, 1, BF16, BF16, VECTOR(i16, 2), FLOATS(16));
    MFMA(f32_16x16x8bf16, 16, 8, 1, BF16, BF16, VECTOR(i16, 2), FLOATS(4));
    MFMA(i32_32x32x8i8, 32, 8, 1, I8, I8, i32, INTS(16));
    MFMA(i32_16x16x16i8, 16, 16, 1, I8, I8, i32, INTS(4));
#else
    MFMA(i32_32x32x16_i8, 32, 16, 1, I8, I8, i64, INTS(16));
    MFMA(f32_16x16x32_fp8_bf8, 16, 32, 1, FP8, BF8, i64, FLOATS(4));
    MFMA(f32_32x32x16_bf8_fp8, 32, 16, 1, BF8, FP8, i64, FLOATS(16));
#endif
#if CHIP == 0x942
    MFMA(f32_16x16x8_xf32, 16, 8, 1, F32, F32, FLOATS(2), FLOATS(4));
    MFMA(f32_32x32x4_xf32, 32, 4, 1, F32, F32, FLOATS(2), FLOATS(16));
#elif CHIP == 0x950
    MFMA(f32_16x16x32_f16, 16, 32, 1, F16, F16, VECTOR(f16, 8), FLOATS(4));
    MFMA(f32_32x32x16_bf16, 32, 16, 1, BF16, BF16, VECTOR(__bf16, 8), FLOATS(16));
    MFMA(i32_16x16x64_i8, 16, 64, 1, I8, I8, INTS(4), INTS(4));
    UNSCALED(16, 128, FP8, FP6);
    UNSCALED(32, 64, FP4, BF8);
    SCALED(16, 128, BF6, FP8);
    SCALED(16, 128, FP4, FP4);
    SCALED(32, 64, BF8, FP8);
    SCALED(32, 64, FP6, FP4);
#endif
  default:
    return 0;
  }
}

#include "compare.h"
