/* A pipeline, as in CUTLASS's warp-specialized kernels. One team of waves, the producers, does
 * nothing but copy tiles to LDS. The other teams, the consumers, multiply them, and need not keep
 * in step with each other. Each buffer has a barrier that says when it is full, and one that says
 * when it is empty again.
 *
 * Only chips whose waves work in teams have one, so `nvidia/pipeline.c` defines all of this. */
#ifndef WAVEFUSE_TILE_PIPELINE_H
#define WAVEFUSE_TILE_PIPELINE_H

#include "tile/loader_types.h"

enum { PIPELINE_BYTES = 512 }; /* of LDS, for the barriers */

/* The buffers that each of so many loaders may have. */
int32_t most_stages(int32_t loaders);

/* The producers give up most of theirs. */
int32_t consumer_registers(const KernelSpec *spec);

/* Sets up the barriers, and begins the producers' branch, which ends the kernel for them. */
Scope begin_producers(KernelBuilder *kb, const LoaderSpec *loaders, int32_t count,
                      KernelBuilder *producer);

/* Ends that branch. What follows is the consumers'. */
void begin_consumers(KernelBuilder *kb, const Scope *producers);

/* The producers': before and after they start a tile's copies. */
void acquire_buffer(KernelBuilder *kb, const TileLoader *loader, Value tile);
void commit_tile(KernelBuilder *kb, const TileLoader *loader, Value tile);

/* Starts them, if they are by boxes. So much of the tile, by axis, lies in the matrix. */
void request_tile(KernelBuilder *kb, const TileLoader *loader, Value tile, Value start,
                  const Value extent[2]);

/* If the loader has a conversion, its copies need neither of those, since the consumers read only
 * what this makes of them. It first waits for all but the copies of so many later tiles. */
void convert_tile(KernelBuilder *kb, const TileLoader *loader, Value tile, int32_t later_tiles);

/* The consumers': before and after their products with a tile. Tile -1 releases nothing. */
void await_tiles(KernelBuilder *kb, const TileLoader *loaders, int32_t count, Value tile);
void release_tile(KernelBuilder *kb, const TileLoader *loader, Value tile);

/* The same four for the one buffer of held rows, which is filled once for each work tile. */
void acquire_held(KernelBuilder *kb);
void commit_held(KernelBuilder *kb);
void await_held(KernelBuilder *kb);
void release_held(KernelBuilder *kb);

/* Ping-pong: the teams start their products in turn, so that one's softmax runs beside another's
 * products. All must take as many turns, and meet at no barrier during one. */
void take_turn(KernelBuilder *kb);
void pass_turn(KernelBuilder *kb);

/* For the producers, who run ahead: brings what the consumers will load into the cache. */
void prefetch_line(KernelBuilder *kb, Value address);

/* Those of the GPU that runs the kernel. */
Value present_compute_units(KernelBuilder *kb);

#endif
