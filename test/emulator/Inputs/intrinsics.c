/* What plain arithmetic does not reach: atomics in each address space, and work across lanes. */
#include "portable.h"

enum { SAMPLES = WAVE };

#ifdef __AMDGCN__
#define LDS __attribute__((address_space(3)))
#else
#define LDS
#endif

static u64 global_cells[LINES][SAMPLES];
static LDS u64 lds_cells[SAMPLES] __attribute__((loader_uninitialized));

/* Applies an atomic to a cell that holds `a`, and mixes what it returns with what it leaves. */
#define UPDATE(Type, space, cell, operation, value)                                                \
  ({                                                                                               \
    Type volatile space *const at = (Type volatile space *)(cell);                                 \
    *at = (Type)a;                                                                                 \
    const Type old = __atomic_##operation(at, (Type)(value), __ATOMIC_RELAXED);                    \
    hash((u64)(i64)old) + (u64)(i64) * at;                                                         \
  })

/* In global memory, in LDS, and through a flat pointer that differs from lane to lane. */
#define ATOMIC(Type, operation)                                                                    \
  CASE(UPDATE(Type, , &global_cells[line][lane], operation, b) +                                   \
       3 * UPDATE(Type, LDS, &lds_cells[lane], operation, b) +                                     \
       5 * UPDATE(Type, , lane % 2 ? (u64 *)&lds_cells[lane] : &global_cells[line][lane],          \
                  operation, b))

#define COMPARE_SWAP(Type, space, cell)                                                            \
  ({                                                                                               \
    Type volatile space *const at = (Type volatile space *)(cell);                                 \
    *at = (Type)a;                                                                                 \
    const Type old = __sync_val_compare_and_swap(at, (Type)(a + lane % 2), (Type)b);               \
    hash(old) + *at;                                                                               \
  })

static u32 value_in(u32 lane) { return (u32)hash(lane); }

/* A source of -1 leaves the destination, which held 7. */
#define FROM(source) ((i32)(source) < 0 ? 7 : value_in(source))
#define DPP(control, source)                                                                       \
  CASE(EITHER((u32)__builtin_amdgcn_update_dpp(7U, own, control, 0xf, 0xf, false), FROM(source)))
#define SWIZZLE(pattern, source)                                                                   \
  CASE(EITHER((u32)__builtin_amdgcn_ds_swizzle(own, pattern), FROM(source)))

/* LLVM turns an atomic of all lanes on one cell into a scan over DPP. */
static u32 sum_of_lower_lanes(u32 lane) {
#ifdef __AMDGCN__
  u32 LDS *cell = (u32 LDS *)lds_cells;
  *(volatile u32 LDS *)cell = 0;
  return __atomic_fetch_add(cell, value_in(lane), __ATOMIC_RELAXED);
#else
  u32 sum = 0;
  while (lane--)
    sum += value_in(lane);
  return sum;
#endif
}

static i32 dot(u32 x, u32 y, u32 bits, bool is_signed) {
  u32 sum = 0;
  for (u32 up = 0, down = 32 - bits; up < 32; up += bits)
    sum += is_signed ? (u32)((i32)(x << up) >> down) * (u32)((i32)(y << up) >> down)
                     : (x << up >> down) * (y << up >> down);
  return (i32)sum;
}

static u64 evaluate(u32 line, u32 lane) {
  const i64 a = (i64)hash(lane + 100) >> 20, b = (i64)hash(lane + 200) >> 20;
  const u32 own = value_in(lane), column = lane % 16;
  switch (line) {
    ATOMIC(u32, exchange_n);
    ATOMIC(u64, exchange_n);
    ATOMIC(u32, fetch_add);
    ATOMIC(u64, fetch_add);
    ATOMIC(u32, fetch_sub);
    ATOMIC(u64, fetch_and);
    ATOMIC(u32, fetch_or);
    ATOMIC(u64, fetch_xor);
    ATOMIC(i32, fetch_min);
    ATOMIC(u32, fetch_min);
    ATOMIC(i64, fetch_max);
    ATOMIC(u64, fetch_max);
    ATOMIC(u8, fetch_add);
    ATOMIC(i16, fetch_min);
    ATOMIC(float, fetch_add);
    ATOMIC(double, fetch_add);
    ATOMIC(double, fetch_min);
    CASE(COMPARE_SWAP(u32, , &global_cells[line][lane]));
    CASE(COMPARE_SWAP(u64, , &global_cells[line][lane]));
    CASE(COMPARE_SWAP(u32, LDS, &lds_cells[lane]));
    CASE(COMPARE_SWAP(u64, LDS, &lds_cells[lane]));

    CASE(sum_of_lower_lanes(lane));
    DPP(0x1b, lane ^ 3);
    DPP(0x103, column < 13 ? lane + 3 : -1);
    DPP(0x112, column >= 2 ? lane - 2 : -1);
    DPP(0x125, lane - column + (column + 11) % 16);
    DPP(0x140, lane - column + 15 - column);
    DPP(0x141, lane - lane % 8 + 7 - lane % 8);
#if CHIP != 0x908
    DPP(0x156, lane - column + 6);
#endif
    CASE(EITHER((u32)__builtin_amdgcn_update_dpp(7U, own, 0x111, 0x5, 0x3, true),
                lane / 16 % 2 || column >= 8 ? 7
                : column                     ? value_in(lane - 1)
                                             : 0));
    SWIZZLE(0x401f, lane ^ 16);
    SWIZZLE(0x0078, lane - lane % 8 + 3);
    SWIZZLE(0x80b1, lane ^ 1);
    SWIZZLE(0xc020, lane / 32 * 32 + (lane + 1) % 32);
    SWIZZLE(0xe000, lane / 32 * 32 + (__builtin_bitreverse32(lane) >> 27));
    CASE(EITHER((u32)__builtin_amdgcn_ds_bpermute(20 * lane, own), value_in(5 * lane % WAVE)));
    CASE(EITHER((u32)__builtin_amdgcn_ds_permute(20 * lane, own), value_in(13 * lane % WAVE)));
    CASE(EITHER((u32)__builtin_amdgcn_readlane(own, line % WAVE), value_in(line % WAVE)));
    CASE(lane > 20 ? EITHER((u32)__builtin_amdgcn_readfirstlane(own), value_in(21)) : 0);
    CASE(EITHER(__builtin_amdgcn_ballot_w64(lane % 4 == 1), 0x2222222222222222 >> (64 - WAVE)));
    CASE(EITHER(__builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)), lane));
    CASE(EITHER(__builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_grid_size_x(),
                WAVE + LINES * WAVE));
    CASE(EITHER((i32)__builtin_amdgcn_udot4(own, (u32)a, 0, false), dot(own, (u32)a, 8, false)));
#if RDNA
    DPP(0x16b, lane ^ 11);
    CASE(EITHER(__builtin_amdgcn_mov_dpp8(own, 001234567), value_in(lane ^ 7)));
    CASE(EITHER(__builtin_amdgcn_permlane16(7U, own, 0x89abcdef, 0x01234567, false, false),
                value_in(lane ^ 15)));
    CASE(lane % 3
             ? EITHER(__builtin_amdgcn_permlanex16(7U, own, 0x76543210, 0xfedcba98, false, false),
                      FROM((lane ^ 16) % 3 ? lane ^ 16 : -1))
             : 0);
    CASE(EITHER(__builtin_amdgcn_sudot4(true, own, true, (i32)a, 0, false),
                dot(own, (u32)a, 8, true)));
    CASE(EITHER(__builtin_amdgcn_sudot8(false, own, false, (i32)a, 0, false),
                dot(own, (u32)a, 4, false)));
#else
    DPP(0x130, lane < 63 ? lane + 1 : -1);
    DPP(0x134, (lane + 1) % 64);
    DPP(0x138, lane - 1);
    DPP(0x13c, (lane + 63) % 64);
    CASE(EITHER(__builtin_amdgcn_sdot4(own, (i32)a, 0, false), dot(own, (u32)a, 8, true)));
    CASE(EITHER(__builtin_amdgcn_sdot8(own, (i32)a, 0, false), dot(own, (u32)a, 4, true)));
    CASE(EITHER(
        __builtin_amdgcn_sdot2(AS(VECTOR(i16, 2), own), AS(VECTOR(i16, 2), (u32)a), 0, false),
        dot(own, (u32)a, 16, true)));
#endif
#if CHIP == 0x950
    CASE(EITHER(__builtin_amdgcn_permlane16_swap(own, ~own, false, false)[0],
                lane & 16 ? ~value_in(lane - 16) : own));
    CASE(EITHER(__builtin_amdgcn_permlane32_swap(own, ~own, false, false)[1],
                lane < 32 ? value_in(lane + 32) : ~own));
#elif CHIP >= 0x1200
    CASE(EITHER(__builtin_amdgcn_permlanex16_var(7U, own, 3 * lane, false, false),
                value_in((~lane & 16) + 3 * lane % 16)));
#endif
  default:
    return 0;
  }
}

#include "compare.h"
