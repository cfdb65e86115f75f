/* The query at position i sees key j iff i + first_offset <= j <= i + last_offset. */
#ifndef WAVEFUSE_KERNELS_MASK_H
#define WAVEFUSE_KERNELS_MASK_H

#include "problem/problem.h"
#include "tile/range.h"

/* A bound that could hide no key is left out. */
typedef struct {
  bool has_first, has_last;
  int32_t first_offset, last_offset;
  int32_t keys;
} Band;

Band attention_band(const Attention *attention);

/* How many keys the query at this position sees. */
int32_t visible_keys(const Band *band, int32_t position);

/* The keys that any position from `first` to `last` sees. It starts at a multiple of `alignment`.
 */
Range keys_seen(Kernel *k, const Band *band, Value first, Value last, int32_t alignment);

/* What a wave needs in order to hide keys. */
typedef struct {
  Band band;
  bool ragged;                         /* a tile may reach past the end of the range */
  Value end;                           /* of the range */
  Value first_position, last_position; /* in the wave */
  Rows positions;                      /* i32 */
} WaveMask;

/* Sets the scores of hidden keys to -inf. Only a tile on an edge pays more than a branch. */
void hide_keys(Kernel *k, const WaveMask *mask, Tile *scores, Value first_key);

#endif
