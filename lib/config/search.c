#include "config/config.h"

#define AT(member) offsetof(Config, member)

typedef struct {
  size_t offset;
  int32_t in_full; /* how many of the values the full space takes; the exhaustive takes all */
  int32_t values[8];
} Dimension;

static const Dimension dimensions[] = {
    {AT(m_per_block), 3, {32, 64, 128, 16, 256}},
    {AT(m_per_block_g1), 1, {256, 128, 64}},
    {AT(n_per_block), 5, {16, 32, 64, 128, 256, 512}},
    {AT(m_per_wave), 3, {32, 64, 128, 16}},
    {AT(n_per_wave), 3, {16, 32, 64}},
    {AT(mn_per_xdl), 2, {16, 32}},
    {AT(schedule), 1, {4, 3}},
};

static int32_t value_count(const Dimension *dimension, bool exhaustive) {
  int32_t count = dimension->in_full;
  while (exhaustive && dimension->values[count])
    count++;
  return count;
}

int32_t search_size(bool exhaustive) {
  int32_t size = 1;
  for (int32_t i = 0; i < COUNT_OF(dimensions); i++)
    size *= value_count(&dimensions[i], exhaustive);
  return size;
}

Config searched_config(bool exhaustive, int32_t index) {
  Config config = {
      .kpack_per_block = 16, .kpack = 8, .split_k = 1, .output_swizzle = 2, .force_unroll = 1};
  for (int32_t i = COUNT_OF(dimensions) - 1; i >= 0; i--) {
    const int32_t count = value_count(&dimensions[i], exhaustive);
    memcpy((char *)&config + dimensions[i].offset, &dimensions[i].values[index % count],
           sizeof(int32_t));
    index /= count;
  }
  return config;
}
