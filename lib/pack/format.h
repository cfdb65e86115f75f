/* What the reader and the writer share. */
#ifndef WAVEFUSE_PACK_FORMAT_H
#define WAVEFUSE_PACK_FORMAT_H

#include "pack/pack.h"
#include "problem/by_name.h"

/* Little-endian, as every host of ours is. The code objects follow, and then the contents. */
typedef struct {
  char magic[4];
  uint32_t version;
  uint64_t contents_offset;
} PackHeader;

#define PACK_MAGIC "KPAK"

/* Of the container, and of what wavefuse adds to it. */
enum { KPACK_VERSION = 1, METADATA_VERSION = 1 };

/* Covers all that decides which code a request gets, and how that is launched. */
WfStatus variant_checksum(Context *cx, const json_t *metadata, const char *target,
                          uint64_t code_hash, Line *checksum);

#endif
