/* How a workgroup's lanes share a tile. Pure arithmetic: nothing here emits.
 *
 * A product's result is held transposed, so that each lane owns whole stretches of few rows. The
 * lanes of a wave form groups; a row is spread over one lane of each group, which take runs of
 * consecutive columns in turn. An item is one of a lane's elements of a row. */
#ifndef WAVEFUSE_TILE_GEOMETRY_H
#define WAVEFUSE_TILE_GEOMETRY_H

#include "support/integers.h"
#include "target/target.h"

enum { MAX_FRAGMENT_ITEMS = 32 };

enum { LINE_BYTES = 128 }; /* of the caches */

/* A product sums over the depth. The outer axis becomes the result's rows or its columns. */
typedef enum { OUTER, DEPTH } Axis;

static inline Axis other_axis(Axis axis) { return axis == OUTER ? DEPTH : OUTER; }

typedef struct {
  const Design *design;
  const MatrixInstruction *matrix;
  int32_t waves;
} Geometry;

/* 0 for a type of four bits. */
static inline int32_t dtype_bytes(DType type) { return dtype_bits(type) / 8; }

static inline DType sum_type(const Geometry *g) {
  return dtype_is_integer(g->matrix->input) ? DTYPE_I32 : DTYPE_F32;
}

static inline int32_t workgroup_threads(const Geometry *g) {
  return g->waves * g->design->wave_size;
}

static inline int32_t lane_groups(const Geometry *g) {
  return g->design->wave_size / g->matrix->size;
}

/* Items in a block: the result of one matrix instruction. */
static inline int32_t block_items(const Geometry *g) { return g->matrix->size / lane_groups(g); }

static inline int32_t blocks_in(const Geometry *g, int32_t extent) {
  return ceil_div(extent, g->matrix->size);
}

/* The blocks of rows that one instruction takes. */
static inline int32_t instruction_rows(const Geometry *g) { return g->matrix->paired ? 2 : 1; }

/* For a workgroup whose waves all multiply the whole of each tile. */
static inline void form_teams(Geometry *g) {
  if (g->matrix->for_teams && g->waves % g->design->simds == 0)
    g->matrix = g->matrix->for_teams;
}

/* A team's instruction reads the fed side from LDS itself. */
static inline bool works_in_teams(const Geometry *g) { return g->matrix->call == CALL_WGMMA; }

/* A fragment is what a lane gives to one step of a product: at least one instruction's worth. */
static inline int32_t fragment_bytes(const Geometry *g) {
  return g->matrix->whole_depth
             ? g->matrix->depth * dtype_bytes(g->matrix->input)
             : max_i32(16, g->matrix->depth * dtype_bytes(g->matrix->input) / lane_groups(g));
}

static inline int32_t fragment_registers(const Geometry *g) { return fragment_bytes(g) / 4; }

static inline int32_t fragment_items(const Geometry *g) {
  return 8 * fragment_bytes(g) / dtype_bits(g->matrix->input);
}

/* The lane groups that share a step's depth. */
static inline int32_t depth_groups(const Geometry *g) {
  return g->matrix->whole_depth ? 1 : lane_groups(g);
}

static inline int32_t fragment_depth(const Geometry *g) {
  return fragment_items(g) * depth_groups(g);
}

/* A result's items that become one fragment of the next product, and that fragment's run. */
static inline int32_t step_items(const Geometry *g) { return fragment_depth(g) / lane_groups(g); }

static inline int32_t packed_run(const Geometry *g) {
  return g->matrix->whole_depth ? fragment_items(g) : g->matrix->run;
}

/* The run that is read fastest from rows along the depth. */
static inline int32_t plain_run(const Geometry *g) {
  return g->design->reads_blocks && dtype_bits(g->matrix->input) == 16 ? g->matrix->run
                                                                       : fragment_items(g);
}

static inline int32_t steps_in(const Geometry *g, int32_t depth) {
  return ceil_div(depth, fragment_depth(g));
}

/* The column of a result's item in the first lane group; each later group is a run further on. */
static inline int32_t item_column(const Geometry *g, int32_t item) {
  const int32_t run = g->matrix->run;
  return item / run * run * lane_groups(g) + item % run;
}

/* Likewise the depth of an operand's item. */
static inline int32_t item_depth(const Geometry *g, int32_t item, int32_t run) {
  return item / run * run * depth_groups(g) + item % run;
}

/* Cycles for which a matrix instruction keeps vector instructions from issuing. */
static inline int32_t matrix_hold(const Geometry *g) {
  return min_i32(g->design->issue.matrix, g->matrix->cycles);
}

/* Cycles for which one step of one block holds the matrix pipe. */
static inline int32_t step_cycles(const Geometry *g) {
  return fragment_depth(g) / g->matrix->depth * g->matrix->cycles;
}

#endif
