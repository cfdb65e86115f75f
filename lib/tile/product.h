/* result[row][outer] += sum over depth of operand[row][depth] * feed[outer][depth] */
#ifndef WAVEFUSE_TILE_PRODUCT_H
#define WAVEFUSE_TILE_PRODUCT_H

#include "tile/feed.h"

/* Fragments that are read ahead of their use when a product reads as it goes. */
enum { READ_AHEAD = 3 };

typedef enum {
  BLOCK_BY_BLOCK, /* holds the fewest registers when the result starts from zero */
  STEP_BY_STEP,   /* leaves the operand's last fragments the most time */
} ProductOrder;

/* One wave's pass over one tile of a feed. */
typedef struct {
  const Feed *feed;
  ProductOrder order;
  Value address;
  int32_t blocks, steps, read;
  Value fragments[MAX_HELD]; /* the newest ones */
} Reader;

/* It takes a vector instruction, so a loop should have it under a product. */
Value read_address(Kernel *k, const Feed *feed, Value tile);

Reader begin_reading(Kernel *k, const Feed *feed, Value address, ProductOrder order);

/* Reads the first fragments, or the whole tile, into registers now. */
void read_ahead(Kernel *k, Reader *reader);
void read_all(Kernel *k, Reader *reader);

void multiply(Kernel *k, Reader *reader, const Operand *operand, Tile *result);

/* The run of consecutive depths in a lane's fragment, which the operand must share. */
int32_t feed_run(const Geometry *g, const FeedSpec *spec);

int32_t feed_fragments(const Geometry *g, const FeedSpec *spec);

Value first_read_offset(Kernel *k, const Feed *feed, Value wave_start);

/* Rounds a row's items of one step to the input type. Its run is the matrix instruction's. */
Value pack_fragment(Kernel *k, const Items *items, int32_t row, int32_t step);

/* Multiplies each element by the sign (-1, 0 or 1) of an f32. */
void multiply_by_sign(Kernel *k, Operand *operand, Value factor);

#endif
