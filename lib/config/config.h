/* Perf configs: how the work is cut up. Every version of the text is read into one struct. */
#ifndef WAVEFUSE_CONFIG_CONFIG_H
#define WAVEFUSE_CONFIG_CONFIG_H

#include "support/text.h"

/* The names are rocMLIR's. In a fused op M runs along the keys and N along the queries. */
typedef struct {
  int32_t m_per_block, m_per_block_g1, n_per_block, kpack_per_block;
  int32_t m_per_wave, n_per_wave, mn_per_xdl, kpack;
  int32_t split_k, schedule, output_swizzle, waves_per_eu, force_unroll;
} Config;

enum { MAX_SPLITS = 128 };

/* Refuses text that is malformed, or whose fields contradict each other. */
WfStatus parse_config(Context *cx, const char *text, Config *config);

WfStatus check_config(Context *cx, const Config *config);

/* In the newest version. */
Line config_text(const Config *config);

/* LDS buffers for each operand. */
static inline int32_t config_buffers(const Config *config) { return config->schedule % 2 ? 1 : 2; }

/* The configs that tuning searches, by index. Many contradict themselves, or will not fit. */
int32_t search_size(bool exhaustive);
Config searched_config(bool exhaustive, int32_t index);

#endif
