/* A feed streams one side of a product from global memory through LDS, a tile at a time.
 *
 * Its matrix has an outer axis, which becomes the result's columns, and the depth that the product
 * sums over. Whatever lies outside the matrix arrives as zero, and is not fetched. */
#ifndef WAVEFUSE_TILE_FEED_H
#define WAVEFUSE_TILE_FEED_H

#include "tile/lds_layout.h"

typedef enum { OUTER, DEPTH } Axis;

static inline Axis other_axis(Axis axis) { return axis == OUTER ? DEPTH : OUTER; }

typedef struct {
  DType type;
  int32_t tile[2];      /* by axis */
  int32_t wave_tile[2]; /* the part that one wave reads */
  Axis contiguous;      /* in memory */
  int32_t row_length;   /* elements from one memory row to the next */
  Axis moving;          /* from one tile to the next */
  bool loose_end;       /* past the end of the moving axis, any value will do */
  int32_t buffers;
} FeedSpec;

typedef struct {
  LdsLayout layout;
  int32_t lane_bytes;   /* that a lane moves in one copy */
  bool direct;          /* copies go straight to LDS, not through registers */
  int32_t copies;       /* for each wave and tile */
  int32_t buffer_bytes; /* of LDS */
  int32_t registers;    /* that its addresses hold */
} FeedShape;

FeedShape feed_shape(const Geometry *g, const FeedSpec *spec);

/* The copies that a wait must let pass for each tile that may stay in flight. */
static inline int32_t copies_in_flight(const FeedShape *shape) {
  return shape->direct ? shape->copies : 0;
}

/* A part of a matrix. Every value is the same in the whole workgroup. */
typedef struct {
  Value matrix;   /* its first element */
  Value first[2]; /* by axis */
  Value extent[2];
} FeedView;

typedef struct {
  FeedSpec spec;
  FeedShape shape;
  Value origin, extent[2];
  Value buffers;     /* in LDS */
  Value lane_offset; /* the address of the lane's first read in the first buffer, as an integer */
} Feed;

/* `wave_start` is where the wave's part of each tile starts along the moving axis. */
Feed open_feed(Kernel *k, const FeedSpec *spec, const FeedView *view, int32_t lds_offset,
               Value wave_start);

/* Starts copying a tile to its buffer. `settle_and_barrier` completes it. */
void copy_tile(Kernel *k, const Feed *feed, Value tile);

Value buffer_offset(Kernel *k, const Feed *feed, Value tile);

#endif
