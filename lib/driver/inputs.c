#include "driver/inputs.h"

#include "support/random.h"

#include <math.h>
#include <time.h>

/* Elements are drawn from a pool of encoded values, so that a gigabyte takes a second. */
enum { POOL_BITS = 16, POOL_SIZE = 1 << POOL_BITS };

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

typedef struct {
  DType type;
  bool repeats; /* the first three of the pool */
  uint64_t state;
  uint32_t pool[POOL_SIZE];
} Generator;

static int64_t choose_from_pool(const Generator *generator, int64_t element) {
  enum { PER_DRAW = 64 / POOL_BITS };
  if (generator->repeats)
    return element % 3;
  if (element < POOL_SIZE)
    return element;
  uint64_t state = generator->state + (uint64_t)element / PER_DRAW * RANDOM_STEP;
  return (int64_t)(next_random(&state) >> (uint64_t)element % PER_DRAW * POOL_BITS) &
         (POOL_SIZE - 1);
}

static void fill_elements(const void *state, int64_t offset, int64_t size, void *to) {
  const Generator *generator = state;
  const int32_t bits = dtype_bits(generator->type);
  const int64_t first = offset * 8 / bits, count = size * 8 / bits;
  for (int64_t i = 0; i < count; i++)
    store_element(generator->type, to, i, generator->pool[choose_from_pool(generator, first + i)]);
}

WfStatus generate_input(Context *cx, const Harness *harness, const Tensor *tensor,
                        Contents *contents) {
  static const double float_pattern[] = {0.5, -1, 0.75}, integer_pattern[] = {1, -1, 2};
  Generator *generator = allocate(cx, 1, sizeof *generator);
  if (!generator)
    return WF_SYSTEM;
  *contents = (Contents){fill_elements, generator};
  const DType type = generator->type = tensor->dtype;
  const bool integers = dtype_is_integer(type);
  int64_t seed;
  generator->repeats = !parse_integer(harness->source, &seed);
  if (generator->repeats) {
    const double one = harness->kind == RANDOM_UNIFORM && !integers ? 0.1 : 1;
    const double *fixed = integers ? integer_pattern : float_pattern;
    for (int32_t i = 0; i < 3; i++)
      generator->pool[i] = encode_value(type, same_text(harness->source, "none") ? one : fixed[i]);
    return WF_OK;
  }

  uint64_t state = seed ? (uint64_t)seed : (uint64_t)time(NULL);
  for (const char *letter = tensor->name; *letter; letter++)
    state = next_random(&state) + (uint8_t)*letter;
  const int64_t count = tensor_elements(tensor);
  for (int32_t i = 0; i < POOL_SIZE && i < count; i++)
    generator->pool[i] = encode_value(type, draw(harness, type, &state));
  generator->state = state;
  return WF_OK;
}
