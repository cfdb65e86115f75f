/* Reads a feed's tile from LDS in the form that matrix instructions take. */
#ifndef WAVEFUSE_TILE_FRAGMENTS_H
#define WAVEFUSE_TILE_FRAGMENTS_H

#include "tile/feed.h"

/* The padding of the layout that spreads this feed's reads over the banks. */
int32_t chunk_padding(const Geometry *g, const FeedSpec *spec);

/* LDS instructions for one fragment. */
int32_t fragment_reads(const Geometry *g, const FeedSpec *spec, const FeedShape *shape);

/* In one wave's part of a tile. */
int32_t feed_fragments(const Geometry *g, const FeedSpec *spec);

Value first_read_offset(Kernel *k, const Feed *feed, int32_t block);

/* It takes a vector instruction, so a loop should have it under a product. */
Value read_address(Kernel *k, const Feed *feed, Value tile);

/* In the type of the feed, which may be narrower than the instruction takes. */
Value read_fragment(Kernel *k, const Feed *feed, Value address, int32_t block, int32_t step);

/* The fragment's scale, from a feed of scales: an i32 whose low byte is the exponent. */
Value read_scale(Kernel *k, const Feed *feed, Value address, int32_t block, int32_t step);

#endif
