/* How a workgroup's lanes share a tile. Pure arithmetic: nothing here emits.
 *
 * A product's result is held transposed, so that each lane owns whole stretches of few rows. The
 * lanes of a wave form groups; a row is spread over one lane of each group, which take runs of
 * consecutive columns in turn. An item is one of a lane's elements of a row. */
#ifndef WAVEFUSE_TILE_GEOMETRY_H
#define WAVEFUSE_TILE_GEOMETRY_H

#include "support/integers.h"
#include "target/target.h"

/* A fragment is what a lane gives to one step of a product. */
enum { FRAGMENT_BYTES = 16, FRAGMENT_REGISTERS = FRAGMENT_BYTES / 4 };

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

static inline int32_t fragment_items(const Geometry *g) {
  return 8 * FRAGMENT_BYTES / dtype_bits(g->matrix->input);
}

static inline int32_t fragment_depth(const Geometry *g) {
  return fragment_items(g) * lane_groups(g);
}

static inline int32_t steps_in(const Geometry *g, int32_t depth) {
  return ceil_div(depth, fragment_depth(g));
}

/* The column of an item in the first lane group; each later group is `run` further on. */
static inline int32_t item_column(const Geometry *g, int32_t item, int32_t run) {
  return item / run * run * lane_groups(g) + item % run;
}

/* Cycles for which one step of one block holds the matrix pipe. */
static inline int32_t step_cycles(const Geometry *g) {
  return fragment_depth(g) / g->matrix->depth * g->matrix->cycles;
}

#endif
