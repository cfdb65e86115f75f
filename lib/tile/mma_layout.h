/* How a workgroup's lanes share a tile. Pure arithmetic: nothing here emits.
 *
 * A product's result is held transposed, so that each lane owns whole stretches of few rows. The
 * lanes of a wave form groups; a row is spread over one lane of each group, which take runs of
 * consecutive columns in turn. An item is one of a lane's elements of a row. */
#ifndef WAVEFUSE_TILE_MMA_LAYOUT_H
#define WAVEFUSE_TILE_MMA_LAYOUT_H

#include "support/integers.h"
#include "target/target.h"

enum { MAX_FRAGMENT_ITEMS = 32 };

enum { LINE_BYTES = 128 }; /* of the caches */

/* A product sums over the depth. The outer axis becomes the result's rows or its columns. */
typedef enum { AXIS_MN, AXIS_K } Axis;

static inline Axis other_axis(Axis axis) { return axis == AXIS_MN ? AXIS_K : AXIS_MN; }

typedef struct {
  const Microarch *microarch;
  const MatrixInstruction *matrix;
  int32_t waves;
} MmaLayout;

/* 0 for a type of four bits. */
static inline int32_t dtype_bytes(DType type) { return dtype_bits(type) / 8; }

static inline DType sum_type(const MmaLayout *mma) {
  return dtype_is_integer(mma->matrix->input) ? DTYPE_I32 : DTYPE_F32;
}

static inline int32_t workgroup_threads(const MmaLayout *mma) {
  return mma->waves * mma->microarch->wave_size;
}

static inline int32_t lane_groups(const MmaLayout *mma) {
  return mma->microarch->wave_size / mma->matrix->size;
}

/* Items in a block: the result of one matrix instruction. */
static inline int32_t block_items(const MmaLayout *mma) {
  return mma->matrix->size / lane_groups(mma);
}

/* Where FMAs stand in for a matrix instruction, LLVM holds the values of other lanes too. */
static inline int32_t stand_in_registers(const MmaLayout *mma) {
  return mma->matrix->call == CALL_FMAS ? 2 * block_items(mma) : 0;
}

static inline int32_t blocks_in(const MmaLayout *mma, int32_t extent) {
  return ceil_div(extent, mma->matrix->size);
}

/* The blocks of rows that one instruction takes. */
static inline int32_t instruction_rows(const MmaLayout *mma) { return mma->matrix->paired ? 2 : 1; }

/* For a workgroup whose waves all multiply the whole of each tile. */
static inline void form_teams(MmaLayout *mma) {
  if (mma->matrix->for_teams && mma->waves % mma->microarch->simds == 0)
    mma->matrix = mma->matrix->for_teams;
}

/* A team's instruction reads the streamed side from LDS itself. */
static inline bool works_in_teams(const MmaLayout *mma) { return mma->matrix->call == CALL_WGMMA; }

static inline int32_t team_waves(const MmaLayout *mma) {
  return works_in_teams(mma) ? mma->microarch->simds : 1;
}

static inline int32_t team_count(const MmaLayout *mma) {
  return mma->waves / mma->microarch->simds;
}

/* A fragment is what a lane gives to one step of a product: at least one instruction's worth. */
static inline int32_t fragment_bytes(const MmaLayout *mma) {
  return mma->matrix->whole_depth
             ? mma->matrix->depth * dtype_bytes(mma->matrix->input)
             : max_i32(16, mma->matrix->depth * dtype_bytes(mma->matrix->input) / lane_groups(mma));
}

static inline int32_t fragment_registers(const MmaLayout *mma) { return fragment_bytes(mma) / 4; }

static inline int32_t fragment_items(const MmaLayout *mma) {
  return 8 * fragment_bytes(mma) / dtype_bits(mma->matrix->input);
}

/* The lane groups that share a step's depth. */
static inline int32_t depth_groups(const MmaLayout *mma) {
  return mma->matrix->whole_depth ? 1 : lane_groups(mma);
}

static inline int32_t fragment_depth(const MmaLayout *mma) {
  return fragment_items(mma) * depth_groups(mma);
}

/* A result's items that become one fragment of the next product, and that fragment's run. */
static inline int32_t step_items(const MmaLayout *mma) {
  return fragment_depth(mma) / lane_groups(mma);
}

static inline int32_t packed_run(const MmaLayout *mma) {
  return mma->matrix->whole_depth ? fragment_items(mma) : mma->matrix->run;
}

/* The run that is read fastest from rows of this type along the depth. Where LDS deals out blocks,
 * it is a word. */
static inline int32_t plain_run(const MmaLayout *mma, DType type) {
  return mma->microarch->reads_blocks && dtype_bits(type) < 32 ? 32 / dtype_bits(type)
                                                               : fragment_items(mma);
}

static inline int32_t steps_in(const MmaLayout *mma, int32_t depth) {
  return ceil_div(depth, fragment_depth(mma));
}

/* The column of a result's item in the first lane group; each later group is a run further on. */
static inline int32_t item_column(const MmaLayout *mma, int32_t item) {
  const int32_t run = mma->matrix->run;
  return item / run * run * lane_groups(mma) + item % run;
}

/* Likewise the depth of an operand's item. */
static inline int32_t item_depth(const MmaLayout *mma, int32_t item, int32_t run) {
  return item / run * run * depth_groups(mma) + item % run;
}

/* Cycles for which a matrix instruction keeps vector instructions from issuing. */
static inline int32_t matrix_hold(const MmaLayout *mma) {
  return min_i32(mma->microarch->issue.matrix, mma->matrix->cycles);
}

/* Those of its cycles in which they can. */
static inline int32_t matrix_shadow(const MmaLayout *mma) {
  return instruction_rows(mma) * (mma->matrix->cycles - matrix_hold(mma));
}

/* Cycles for which one step of one block holds the matrix pipe. */
static inline int32_t step_cycles(const MmaLayout *mma) {
  return fragment_depth(mma) / mma->matrix->depth * mma->matrix->cycles;
}

static inline bool widens_natively(const MmaLayout *mma, DType type) {
  return mma->microarch->widens_float8 && type != DTYPE_F8E4M3FNUZ;
}

#endif
