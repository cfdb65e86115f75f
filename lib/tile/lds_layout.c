#include "tile/lds_layout.h"

enum { BAND_ROWS = 32, BAND_BYTES = 128 };

LdsLayout lds_layout(const Geometry *g, int32_t rows, int32_t row_bytes) {
  const int32_t across = ceil_div(row_bytes, BAND_BYTES), down = ceil_div(rows, BAND_ROWS);
  return (LdsLayout){
      .chunks = across * down * BAND_ROWS * BAND_BYTES / CHUNK_BYTES,
      /* The lanes that read in one cycle span 32 rows of 16 bytes, or 16 rows of 32. */
      .chunk_pitch = CHUNK_BYTES + (g->matrix->size == 32 ? 16 : 32),
      .digits = {{false, 1, 64},
                 {true, 1, 4},
                 {false, 64, 2},
                 {true, 16, 2},
                 {true, 4, 4},
                 {false, BAND_BYTES, across},
                 {true, BAND_ROWS, CHUNK_BYTES}},
  };
}

static int32_t padded(const LdsLayout *layout, int32_t offset) {
  return offset / CHUNK_BYTES * layout->chunk_pitch + offset % CHUNK_BYTES;
}

Value emit_padded_offset(Builder *b, const LdsLayout *layout, Value unpadded) {
  const Value within = split_index(b, &unpadded, CHUNK_BYTES);
  return scale_add(b, unpadded, layout->chunk_pitch, within);
}

int32_t lds_offset(const LdsLayout *layout, int32_t row, int32_t byte) {
  int32_t offset = 0;
  for (int32_t i = LAYOUT_DIGITS - 1; i >= 0; i--) {
    const int32_t index = layout->digits[i].of_row ? row : byte, extent = layout->digits[i].extent;
    offset = offset * extent + index / layout->digits[i].unit % extent;
  }
  return padded(layout, offset);
}

Value emit_lds_offset(Builder *b, const LdsLayout *layout, TilePosition position) {
  Value offset = int32(b, 0);
  for (int32_t i = 0, stride = 1; i < LAYOUT_DIGITS; stride *= layout->digits[i++].extent) {
    const Value index = layout->digits[i].of_row ? position.row : position.byte;
    const Value digit =
        modulo(b, quotient(b, index, layout->digits[i].unit), layout->digits[i].extent);
    offset = scale_add(b, digit, padded(layout, stride), offset);
  }
  return offset;
}

TilePosition emit_tile_position(Builder *b, const LdsLayout *layout, Value unpadded) {
  const Value zero = int32(b, 0);
  TilePosition position = {zero, zero};
  for (int32_t i = 0; i < LAYOUT_DIGITS; i++) {
    Value *index = layout->digits[i].of_row ? &position.row : &position.byte;
    const Value digit = split_index(b, &unpadded, layout->digits[i].extent);
    *index = scale_add(b, digit, layout->digits[i].unit, *index);
  }
  return position;
}
