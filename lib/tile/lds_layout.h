/* Where each byte of a row-major tile lies in LDS.
 *
 * A copy instruction fills consecutive LDS bytes, so rows cannot be padded; chunks of 1 KiB can.
 * A chunk holds 128 bytes of 8 rows, and each group of 4 rows is in another chunk than its
 * neighbours. Plain and transposing reads are then free of bank conflicts, and a position is a
 * sum of digits, so that all reads of a tile share one address register. */
#ifndef WAVEFUSE_TILE_LDS_LAYOUT_H
#define WAVEFUSE_TILE_LDS_LAYOUT_H

#include "tile/kernel.h"

enum {
  CHUNK_BYTES = 1024,
  BAND_ROWS = 32,
  STRIP_ROWS = 16,
  BAND_BYTES = 128,
  SWIZZLED_ROWS = 8,
  LAYOUT_DIGITS = 8
};

typedef struct {
  int32_t bytes; /* padding aside */
  int32_t chunk_bytes, chunk_pitch;
  struct {
    bool of_row; /* else of the byte within the row */
    int32_t unit, extent;
  } digits[LAYOUT_DIGITS]; /* fastest first */
  bool swizzled;           /* then an offset goes through `swizzle` last */
} LdsLayout;

typedef struct {
  Value row, byte;
} TilePosition;

LdsLayout banded_layout(int32_t rows, int32_t row_bytes, int32_t padding);

/* The same, but the rows of a chunk lie within one aligned strip, and so within one page. */
LdsLayout stripped_layout(int32_t rows, int32_t row_bytes, int32_t padding);

/* For half a band of rows. Where the other half would be, a chunk holds their next 128 bytes. */
LdsLayout half_banded_layout(int32_t row_bytes, int32_t padding);

/* For copies whose lanes each name a place. A chunk holds 128 bytes of 8 consecutive rows, and no
 * padding: the row's number is XORed into that of each piece of 16 bytes. */
LdsLayout swizzled_layout(int32_t rows, int32_t row_bytes);

/* The same, but each band's chunks come before the next band's. */
LdsLayout boxed_layout(int32_t rows, int32_t row_bytes);

Value swizzle(Builder *b, const LdsLayout *layout, Value offset);

/* From a swizzled address, further by an offset that shares no digit with it. */
Value step_swizzled(Builder *b, Value address, int32_t offset);

/* For tiles that pass through registers: each row is a chunk. `bytes` then counts the padding. */
LdsLayout padded_layout(int32_t rows, int32_t row_bytes, int32_t padding);

/* For rows too short for that: one after another. */
LdsLayout compact_layout(int32_t rows, int32_t row_bytes);

/* The same for rows of which each lane reads a byte. A chunk is what one copy of words fills. */
LdsLayout scales_layout(int32_t rows, int32_t row_bytes, int32_t padding);

int32_t lds_offset(const LdsLayout *layout, int32_t row, int32_t byte);
Value emit_lds_offset(Builder *b, const LdsLayout *layout, TilePosition position);

/* The inverse, from an offset that does not count the padding. */
TilePosition emit_tile_position(Builder *b, const LdsLayout *layout, Value unpadded);

Value emit_padded_offset(Builder *b, const LdsLayout *layout, Value unpadded);

#endif
