#include "kernels/attention/invariance.h"

#include "support/integers.h"

enum { SMALLEST_BLOCK = 8, SMALL_BLOCK = 16, LARGE_BLOCK = 32, LARGE_BLOCK_DIMS = 128 };

/* Two tiles of K and V fit in LDS. */
static int32_t invariant_keys(const Job *job) {
  const Problem *problem = job->problem;
  const Attention *a = &problem->attention;
  const Microarch *microarch = job->chip->microarch;
  const int32_t bytes = (a->dim_qk + a->dim_v) * dtype_bits(problem->type) / 8;
  int32_t keys = microarch->invariant_keys;
  while (keys > SMALL_BLOCK && 2 * keys * bytes > microarch->lds_bytes * 7 / 8)
    keys /= 2;
  return keys;
}

static int32_t invariant_block(const Job *job) {
  const Problem *problem = job->problem;
  /* With larger blocks, such a Q would not fit in the registers of a chip that has these. */
  if (problem->type == DTYPE_F32 && problem->attention.dim_qk > 2 * LARGE_BLOCK_DIMS &&
      find_matrix_instruction(job->chip, DTYPE_F32, DTYPE_F32, SMALLEST_BLOCK))
    return SMALLEST_BLOCK;
  const bool fits =
      invariant_keys(job) >= LARGE_BLOCK && dtype_bits(problem->type) == 16 &&
      max_i32(problem->attention.dim_qk, problem->attention.dim_v) <= LARGE_BLOCK_DIMS;
  return fits && find_matrix_instruction(job->chip, problem->type, problem->type, LARGE_BLOCK)
             ? LARGE_BLOCK
             : SMALL_BLOCK;
}

Config invariant_config(const Job *job, Config config) {
  if (job->problem->op != OP_ATTENTION || config.form == FORM_NONE ||
      !job->problem->attention.batch_invariant)
    return config;
  TileConfig *tile = config.tiles;
  /* Waves that do not make whole teams would take another instruction. */
  const int32_t waves = round_up(tile->n_per_block / tile->n_per_wave, job->chip->microarch->simds);
  tile->m_per_block = tile->m_per_wave = invariant_keys(job);
  tile->mn_per_xdl = invariant_block(job);
  tile->n_per_wave = round_up(tile->n_per_wave, tile->mn_per_xdl);
  tile->n_per_block = waves * tile->n_per_wave;
  tile->m_per_block_g1 = round_up(tile->m_per_block_g1, tile->mn_per_xdl);
  tile->split_k = 1;
  return config;
}

WfStatus check_invariance(Context *cx, const Job *job) {
  const Config nearest = invariant_config(job, job->config);
  if (memcmp(&nearest, &job->config, sizeof nearest) != 0)
    return fail(
        cx, WF_MISFIT,
        "batch_invariant fixes the order of the sums; the nearest config that keeps it is %s",
        config_text(&nearest).text);
  return WF_OK;
}
