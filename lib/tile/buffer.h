/* Buffer descriptors: the hardware checks each access's range, and reads zeros outside it. */
#ifndef WAVEFUSE_TILE_BUFFER_H
#define WAVEFUSE_TILE_BUFFER_H

#include "tile/kernel.h"

/* The size is an i32 under 2^31. */
Value make_buffer(Kernel *k, Value start, Value bytes);

/* The offset, or one that is outside every buffer. */
Value offset_if(Builder *b, Value condition, Value offset);

Value load_from_buffer(Builder *b, Value buffer, Value offset, Type type);

/* The wave's lanes fill consecutive places in LDS, without passing through registers. */
void copy_to_lds(Builder *b, Value buffer, Value offset, Value place, int32_t lane_bytes);

/* Marks other LDS accesses as unrelated to those copies, or LLVM waits for all that are in flight.
 */
#define COPY_SCOPE                                                                                 \
  "[#llvm.alias_scope<id = \"copies\", domain = #llvm.alias_scope_domain<id = \"lds\">>]"

#endif
