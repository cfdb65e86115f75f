/* Plain C, for which LLVM selects most of the scalar and vector ALU. */
#include "portable.h"

enum { SAMPLES = 512 };

/* Zeros, denormals, ties, limits, infinities and NaNs, as f16 pairs, f32 or the top of an f64. */
static const u32 edges[] = {0x00000000, 0x80000000, 0x00000001, 0xffffffff, 0x7fffffff, 0x007fffff,
                            0x00800000, 0x7f7fffff, 0x7f800000, 0xff800000, 0x3f800000, 0xbfc00000,
                            0x40200000, 0x4f000000, 0x477ff000, 0x33000000, 0x7c00fc00, 0x7bff0400,
                            0x3c0003ff, 0x7fff8000, 0x7ff00000, 0x7fe00000, 0x00100000, 0x0000001f};

static u64 operand(u32 sample, u32 which) {
  const u64 random = hash(3 * sample + which), edge = edges[random % (sizeof edges / 4)];
  switch (hash(random) % 4) {
  case 0:
    return edge << 32 | edge;
  case 1:
    return random >> 58 ? edge << 32 : random >> 32;
  case 2: /* near one in every float type */
    return (random & 0x800fffff81ff87ff) | 0x3ff000003e003800;
  default:
    return random;
  }
}

/* The payload of a NaN is not compared, and no signalling one goes in. */
static u32 of_f16(f16 x) { return x != x ? 1 : AS(u16, x); }
static u32 of_f32(float x) { return x != x ? 1 : AS(u32, x); }
static u64 of_f64(double x) { return x != x ? 1 : AS(u64, x); }
static f16 to_f16(u16 x) { return AS(f16, (u16)((x & 0x7fff) > 0x7c00 ? x | 0x200 : x)); }
static float to_f32(u32 x) { return AS(float, x << 1 > 0xff000000 ? x | 0x400000 : x); }
static double to_f64(u64 x) { return AS(double, x << 1 > 0xffeULL << 52 ? x | 1ULL << 51 : x); }

typedef VECTOR(u16, 2) U16x2;
typedef VECTOR(i16, 2) I16x2;
typedef VECTOR(u8, 4) U8x4;
typedef VECTOR(f16, 2) F16x2;
typedef VECTOR(float, 2) F32x2;

static u32 of_f16s(F16x2 x) { return of_f16(x.x) | of_f16(x.y) << 16; }
static u64 of_f32s(F32x2 x) { return of_f32(x.x) | (u64)of_f32(x.y) << 32; }

static u32 round_to_bf16(float x) {
  const u32 bits = AS(u32, x), rest = bits & 0xffff;
  return (bits >> 16) + (rest > 0x8000 || (rest == 0x8000 && bits >> 16 & 1));
}

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define ADD_SAT __builtin_elementwise_add_sat
#define SUB_SAT __builtin_elementwise_sub_sat
#define FMA __builtin_elementwise_fma
#define RELATIONS(x, y)                                                                            \
  (((x) < (y)) | ((x) <= (y)) << 1 | ((x) == (y)) << 2 | ((x) != (y)) << 3 | !((x) > (y)) << 4 |   \
   !((x) >= (y)) << 5)

/* Through scratch, in a function that is really called. */
__attribute__((noinline)) static u32 shuffle_through(u8 *bytes, u32 a, u32 b) {
  for (u32 i = 0; i < 64; i++)
    bytes[i * 5 % 64] = (u8)(a >> i % 25);
  return bytes[b % 64] + (i8)bytes[a % 64];
}

static u32 through_scratch(u32 a, u32 b) {
  u8 bytes[64];
  return shuffle_through(bytes, a, b) ^ bytes[b / 64 % 64];
}

static u32 through_indexed_registers(u32 a, u32 b) {
  VECTOR(u32, 32) values;
  for (u32 i = 0; i < 32; i++)
    values[i] = a * i + (b >> i);
  values[a % 32] = 7;
  return values[b % 32];
}

static u32 collatz_steps(u32 n) {
  u32 steps = 0;
  for (; n > 1 && steps < 50; steps++)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

static u64 evaluate(u32 line, u32 sample) {
  const u64 A = operand(sample, 0), B = operand(sample, 1), C = operand(sample, 2);
  const u32 a = (u32)A, b = (u32)B, c = (u32)C;
  const i32 i = (i32)a, j = (i32)b, k = (i32)c;
  const U16x2 us = AS(U16x2, a), vs = AS(U16x2, b), ws = AS(U16x2, c);
  const I16x2 is = AS(I16x2, a), js = AS(I16x2, b);
  const float x = to_f32(a), y = to_f32(b), z = to_f32(c);
  const double X = to_f64(A), Y = to_f64(B), Z = to_f64(C);
  const F16x2 p = {to_f16(us.x), to_f16(us.y)}, q = {to_f16(vs.x), to_f16(vs.y)};
  const F32x2 xs = {x, y}, zs = {z, to_f32(C >> 32)};
  switch (line) {
    CASE(a + b + c);
    CASE(a - b * c);
    CASE(A + B - C);
    CASE(A * B + C);
    CASE((u64)a * b + C);
    CASE((u64)((i64)i * j) + C);
    CASE((i64)i * j >> 32);
    CASE((a & 0xffffff) * (b & 0xffffff) + c);
    CASE((i64)(i >> 8) * (j >> 8));
    CASE((u32)(is.x * js.y) + c);
    CASE(b ? a / b + ((u64)(a % b) << 32) : 0);
    CASE(j > 0 || j < -1 ? i / j : 0);
    CASE(vs.x ? us.y / vs.x : 0);
    CASE(B ? A / B ^ A % B : 0);
    CASE((i64)A / (i64)(b + 1ULL));
    CASE(a / 7 + i % 10);
    CASE(ADD_SAT(a, b) ^ SUB_SAT(b, c));
    CASE(ADD_SAT(i, j) ^ SUB_SAT(j, k));
    CASE(ADD_SAT((i64)A, (i64)B));
    CASE(MIN(MIN(i, j), k) ^ MAX(MAX(a, b), c));
    CASE(MAX(MAX(i, j), k) ^ MIN(MIN(a, b), c));
    CASE(MAX(MIN(i, j), MIN(MAX(i, j), k)));
    CASE(MIN(MAX(a, 17U), 60U) + MAX(a, b) - MIN(a, b));
    CASE(MIN(A, B) ^ MAX((i64)B, (i64)C));
    CASE(i < 0 ? -a : a);
    CASE((a & b) | (~a & c));
    CASE((a ^ ~b) & (c | ~a));
    CASE(~(A & B) ^ ~(B | C) ^ (A & ~C));
    CASE((a ^ b) + c);
    CASE((a << b % 32) + c);
    CASE((a + b) << c % 32);
    CASE(a << 3 | b >> c % 32);
    CASE(i >> b % 32);
    CASE(A << b % 64 ^ B >> c % 64 ^ (i64)C >> a % 64);
    CASE((A << 3) + B);
    CASE(a >> b % 32 & ((1U << c % 32) - 1));
    CASE((i32)(a << 7) >> 20);
    CASE((i64)(A << 30) >> 30);
    CASE(((1U << a % 32) - 1) << b % 32);
    CASE((a | 1U << b % 32) & ~(1U << c % 32));
    CASE(__builtin_rotateright32(a, b) ^ __builtin_rotateleft64(C, b));
    CASE(__builtin_bswap32(a) ^ __builtin_bitreverse64(B) ^ __builtin_bitreverse32(c));
    CASE(__builtin_popcount(a) + 100 * __builtin_popcountll(~B));
    CASE((a ? __builtin_clz(a) : -1) + 100 * (B ? __builtin_ctzll(B) : -1));
    CASE((A ? __builtin_clzll(A) : -1) + 100 * __builtin_clrsb(j));
    CASE(RELATIONS(a, b) | RELATIONS(i, j) << 8 | RELATIONS(i, -100) << 16);
    CASE(RELATIONS(A, B) | RELATIONS((i64)A, (i64)B) << 8);
    CASE(RELATIONS(us.x, vs.y) | RELATIONS(is.y, js.x) << 8);
    CASE(AS(u32, us * vs + ws));
    CASE(AS(u32, us.yx - vs.xx));
    CASE(AS(u32, (us << (vs & 15)) ^ (vs >> (ws & 15))));
    CASE(AS(u32, is >> (js & 15)));
    CASE(AS(u32, MIN(us, vs) - MAX(vs, ws)) ^ AS(u32, MIN(is, js) ^ MAX(is.yx, js)));
    CASE(AS(u32, ADD_SAT(us, vs) ^ SUB_SAT(vs, ws)));
    CASE(AS(u32, ADD_SAT(is, js) ^ SUB_SAT(js, is.yx)));
    CASE((u16)((u32)us.x * vs.y + ws.x));
    CASE(MAX(MAX(is.x, is.y), js.x) + SUB_SAT(us.y, vs.x));
    CASE(AS(u32, AS(U8x4, a) * AS(U8x4, b).wzxy + AS(U8x4, c)));
    CASE(AS(u32, __builtin_shufflevector(AS(U8x4, a), AS(U8x4, b), 6, 0, 3, 5)));
    CASE((i8)(a >> 8) * (i8)(b >> 16) + (i8)c);

    CASE(of_f32(x + y));
    CASE(of_f32(-x * __builtin_fabsf(y) - 0.5f));
    CASE(of_f32(FMA(x, -y, z)));
    CASE(of_f32(FMA(x, 3.25f, z)) ^ of_f32(FMA(x, y, 1.75f)));
    CASE(of_f32(x / y));
    CASE(of_f32(1 / x));
    CASE(of_f32(__builtin_sqrtf(x)));
    CASE(of_f32(__builtin_fmaxf(__builtin_fmaxf(x, y), z) + 0.0f));
    CASE(of_f32(__builtin_fminf(__builtin_fminf(x, y), z) + 0.0f));
    CASE(of_f32(__builtin_fminf(__builtin_fmaxf(x * y, 0), 1) + 0.0f));
    CASE(of_f32(__builtin_fminf(__builtin_fmaxf(x + y, -2), 4)));
    CASE(of_f32(__builtin_elementwise_maximum(x, y)) ^ of_f32(__builtin_elementwise_minimum(y, z)));
    CASE(of_f32(__builtin_floorf(x)) ^ (u64)of_f32(__builtin_ceilf(x)) << 32);
    CASE(of_f32(__builtin_truncf(x)) ^ (u64)of_f32(__builtin_rintf(x)) << 32);
    CASE(of_f32(__builtin_roundf(x)) ^ of_f32(__builtin_copysignf(y, 2 - z)));
    CASE(of_f32(__builtin_ldexpf(x, j % 300)));
    CASE(of_f32(a % 2 ? -x : __builtin_fabsf(y)));
    CASE(RELATIONS(x, y) | __builtin_isunordered(x, z) << 8 | __builtin_islessgreater(y, z) << 9);
    CASE(__builtin_fpclassify(0, 1, 2, 3, 4, x) | __builtin_isfpclass(AS(float, b), 0x155) << 8);
    CASE(__builtin_isfpclass(AS(double, A), 0x2a9) | __builtin_isfpclass(AS(f16, us.x), 0x96) << 1);
    CASE(of_f32s(xs * zs.yx + xs.xx));
    CASE(of_f32s(FMA(-xs, zs, (F32x2){2, 2})));
    CASE(of_f32((float)i) ^ (u64)of_f32((float)b) << 32);
    CASE(of_f32((float)A) ^ (u64)of_f32((float)(i64)B) << 32);
    CASE(of_f32((float)(u8)(a >> 8) + (float)(u8)(b >> 24) + (float)is.y));
    CASE(__builtin_fabsf(x) < 2e9f ? (i32)x : 0);
    CASE(x >= 0 && x < 4e9f ? (u32)x : 0);
    CASE(__builtin_fabsf(x) < 9e18f ? (i64)x : 0);
    CASE(x == x ? EITHER(AS(u16, (__bf16)x), round_to_bf16(x)) : 0);

    CASE(of_f16((f16)x));
    CASE(of_f16s(__builtin_convertvector(xs, F16x2)));
    CASE(of_f32((float)p.y - (float)q.x));
    CASE(of_f16(p.x + q.y) | of_f16(p.y * -q.x) << 16);
    CASE(of_f16(p.x / q.x));
    CASE(of_f16(__builtin_elementwise_sqrt(p.y)));
    CASE(of_f16(EITHER(FMA(p.x, q.y, p.y), (f16)((long double)p.x * q.y + p.y))));
    CASE(of_f16s(p * q.yx - p.xx));
    CASE(of_f16s(__builtin_elementwise_maxnum(p, q) + (f16)0));
    CASE(of_f16s(__builtin_elementwise_floor(p) + __builtin_elementwise_rint(q)));
    CASE(of_f32(FMA((float)p.y, x, -(float)q.x)));
    CASE(of_f16s((F16x2){(f16)FMA((float)p.x, y, z), (f16)FMA(x, (float)q.y, 1.0f)}));
    CASE(RELATIONS(p.x, q.y));
    CASE(of_f16((f16)is.x) | of_f16((f16)us.y) << 16);
    CASE(p.x > -30000 && p.x < 30000 ? (i16)p.x : 0);

    CASE(of_f64(X + Y));
    CASE(of_f64(X * -__builtin_fabs(Y)));
    CASE(of_f64(FMA(X, Y, Z)));
    CASE(of_f64(FMA(X, 3.25, 0.5)));
    CASE(of_f64(X / Y));
    CASE(of_f64(__builtin_sqrt(X)));
    CASE(of_f64(__builtin_fmin(X, __builtin_fmax(Y, Z)) + 0.0));
    CASE(of_f64(__builtin_floor(X)) ^ of_f64(__builtin_ceil(Y)) ^ of_f64(__builtin_rint(Z)));
    CASE(of_f64(__builtin_ldexp(X, j % 3000)));
    CASE(RELATIONS(X, Y));
    CASE(of_f32((float)X) ^ of_f64(y));
    CASE(of_f16((f16)X));
    CASE(of_f64((double)A) ^ of_f64(j));
    CASE(__builtin_fabs(X) < 9e18 ? (i64)X : 0);

    CASE(through_scratch(a, b));
    CASE(through_indexed_registers(a, b));
    CASE(collatz_steps(a % 100));
  default:
    return 0;
  }
}

#include "compare.h"
