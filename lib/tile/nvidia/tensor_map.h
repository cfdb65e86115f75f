/* Copies by Hopper's tensor memory accelerator, TMA. */
#ifndef WAVEFUSE_TILE_NVIDIA_TENSOR_MAP_H
#define WAVEFUSE_TILE_NVIDIA_TENSOR_MAP_H

#include "tile/loader_types.h"

/* One lane starts the whole copy of a tile, of which `extent` lies in the matrix from `start` on.
 * The barrier's phase then lasts until it has landed. `buffer` and `barrier` are i32 addresses. */
void copy_boxes(Builder *b, const TileLoader *loader, Value start, const Value extent[2],
                Value buffer, Value barrier);

#endif
