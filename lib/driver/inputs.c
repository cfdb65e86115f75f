#include "driver/inputs.h"

#include <math.h>
#include <time.h>

/* Elements are drawn from a pool of encoded values, so that a gigabyte takes a second. */
enum { POOL_BITS = 16, POOL_SIZE = 1 << POOL_BITS };

/* The SplitMix64 generator. */
static uint64_t next_random(uint64_t *state) {
  uint64_t x = *state += UINT64_C(0x9E3779B97F4A7C15);
  x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
  x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
  return x ^ x >> 31;
}

/* In [0, 1). */
static double next_fraction(uint64_t *state) {
  return (double)(next_random(state) >> 11) * 0x1p-53;
}

static double draw(const Harness *harness, DType type, uint64_t *state) {
  const double fraction = next_fraction(state);
  if (harness->kind == RANDOM_INTEGER || dtype_is_integer(type))
    return harness->integer_min +
           floor(fraction * ((double)harness->integer_max - harness->integer_min));
  if (harness->kind == RANDOM_UNIFORM)
    return harness->uniform_min + fraction * (harness->uniform_max - harness->uniform_min);
  return sqrt(-2 * log(1 - fraction)) * cos(2 * M_PI * next_fraction(state));
}

static void repeat_pattern(const Tensor *tensor, const double pattern[3], void *data) {
  uint32_t encoded[3];
  for (int32_t i = 0; i < 3; i++)
    encoded[i] = encode_value(tensor->dtype, pattern[i]);
  for (int64_t i = 0, count = tensor_elements(tensor); i < count; i++)
    store_element(tensor->dtype, data, i, encoded[i % 3]);
}

WfStatus generate_input(Context *cx, const Harness *harness, const Tensor *tensor, void *data) {
  static const double float_pattern[] = {0.5, -1, 0.75}, integer_pattern[] = {1, -1, 2};
  const bool integers = dtype_is_integer(tensor->dtype);
  int64_t seed;
  if (!parse_integer(harness->source, &seed)) {
    const double one = harness->kind == RANDOM_UNIFORM && !integers ? 0.1 : 1;
    const double ones[] = {one, one, one}, *fixed = integers ? integer_pattern : float_pattern;
    repeat_pattern(tensor, same_text(harness->source, "none") ? ones : fixed, data);
    return WF_OK;
  }

  uint64_t state = seed ? (uint64_t)seed : (uint64_t)time(NULL), choices = 0;
  for (const char *letter = tensor->name; *letter; letter++)
    state = next_random(&state) + (uint8_t)*letter;
  const int64_t count = tensor_elements(tensor);
  uint32_t *pool = allocate(cx, POOL_SIZE, sizeof *pool);
  if (!pool)
    return WF_SYSTEM;
  for (int32_t i = 0; i < POOL_SIZE && i < count; i++)
    pool[i] = encode_value(tensor->dtype, draw(harness, tensor->dtype, &state));
  for (int64_t i = 0; i < count; i++) {
    choices = i % (64 / POOL_BITS) ? choices >> POOL_BITS : next_random(&state);
    store_element(tensor->dtype, data, i, pool[i < POOL_SIZE ? i : (int64_t)(choices % POOL_SIZE)]);
  }
  return WF_OK;
}
