/* For a test that is compiled for both the GPU and the host. It defines
 *
 *   static u64 evaluate(u32 line, u32 sample)
 *
 * as a switch of CASEs, and then includes compare.h. On the GPU, one wave takes each line.
 * CHIP is the chip's number, read as hexadecimal. */
#ifndef PORTABLE_H
#define PORTABLE_H

#include <stdbool.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t i8;
typedef int16_t i16;
typedef int32_t i32;
typedef int64_t i64;
typedef _Float16 f16;

#define RDNA (CHIP >= 0x1100)

enum { LINES = 256, WAVE = RDNA ? 32 : 64 };

#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define AS(type, value) __builtin_bit_cast(type, value)

/* The first bytes of a wider value. */
#define LOAD(type, wider)                                                                          \
  ({                                                                                               \
    const __auto_type bytes = wider;                                                               \
    type value;                                                                                    \
    __builtin_memcpy(&value, &bytes, sizeof value);                                                \
    value;                                                                                         \
  })

#define CASE(result)                                                                               \
  case __LINE__:                                                                                   \
    return (u64)(result);                                                                          \
    _Static_assert(__LINE__ < LINES, "the launch covers only LINES lines")

/* An instruction, and what it should amount to. */
#ifdef __AMDGCN__
#define EITHER(on_gpu, on_host) (on_gpu)
#else
#define EITHER(on_gpu, on_host) (on_host)
#endif

static inline u64 hash(u64 x) {
  x = (x ^ x >> 31 ^ 0x1234567) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 32;
}

#endif
