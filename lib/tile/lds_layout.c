#include "tile/lds_layout.h"

enum { SWIZZLED_BITS = 0x70 };

LdsLayout banded_layout(int32_t rows, int32_t row_bytes, int32_t padding) {
  const int32_t across = ceil_div(row_bytes, BAND_BYTES), down = ceil_div(rows, BAND_ROWS);
  return (LdsLayout){
      .bytes = across * down * BAND_ROWS * BAND_BYTES,
      .chunk_bytes = CHUNK_BYTES,
      .chunk_pitch = CHUNK_BYTES + padding,
      .digits = {{false, 1, 64},
                 {true, 1, 4},
                 {false, 64, 2},
                 {true, 16, 2},
                 {true, 4, 2},
                 {true, 8, 2},
                 {false, BAND_BYTES, across},
                 {true, BAND_ROWS, 256}},
  };
}

LdsLayout stripped_layout(int32_t rows, int32_t row_bytes, int32_t padding) {
  LdsLayout layout = banded_layout(rows, row_bytes, padding);
  layout.digits[3].unit = STRIP_ROWS / 2;
  layout.digits[5].unit = STRIP_ROWS;
  return layout;
}

LdsLayout half_banded_layout(int32_t row_bytes, int32_t padding) {
  LdsLayout layout = banded_layout(BAND_ROWS, ceil_div(row_bytes, 2), padding);
  layout.digits[3].of_row = false;
  layout.digits[3].unit = BAND_BYTES;
  layout.digits[6].unit = 2 * BAND_BYTES;
  layout.digits[7].unit = BAND_ROWS / 2;
  return layout;
}

LdsLayout swizzled_layout(int32_t rows, int32_t row_bytes) {
  const int32_t across = ceil_div(row_bytes, BAND_BYTES);
  return (LdsLayout){
      .bytes = across * ceil_div(rows, SWIZZLED_ROWS) * CHUNK_BYTES,
      .chunk_bytes = CHUNK_BYTES,
      .chunk_pitch = CHUNK_BYTES,
      .digits = {{false, 1, BAND_BYTES},
                 {true, 1, SWIZZLED_ROWS},
                 {false, BAND_BYTES, across},
                 {true, SWIZZLED_ROWS, 1024},
                 {false, 1, 1},
                 {false, 1, 1},
                 {false, 1, 1},
                 {false, 1, 1}},
      .swizzled = true,
  };
}

LdsLayout boxed_layout(int32_t rows, int32_t row_bytes) {
  LdsLayout layout = swizzled_layout(rows, row_bytes);
  layout.digits[1].extent = rows;
  layout.digits[3].extent = 1;
  return layout;
}

Value swizzle(Builder *b, const LdsLayout *layout, Value offset) {
  return layout->swizzled
             ? bit_xor(b, offset, bit_and(b, quotient(b, offset, SWIZZLED_ROWS), SWIZZLED_BITS))
             : offset;
}

Value step_swizzled(Builder *b, Value address, int32_t offset) {
  const int32_t piece = (offset ^ offset / SWIZZLED_ROWS) & SWIZZLED_BITS;
  return add(b, bit_xor(b, address, piece), offset & ~SWIZZLED_BITS);
}

static LdsLayout row_major(int32_t rows, int32_t row_bytes, int32_t chunk_bytes, int32_t padding) {
  LdsLayout layout = {rows * (row_bytes + padding),
                      chunk_bytes,
                      chunk_bytes + padding,
                      {{false, 1, row_bytes}, {true, 1, 4096}}};
  for (int32_t i = 2; i < LAYOUT_DIGITS; i++)
    layout.digits[i].unit = layout.digits[i].extent = 1;
  return layout;
}

LdsLayout padded_layout(int32_t rows, int32_t row_bytes, int32_t padding) {
  return row_major(rows, row_bytes, row_bytes, padding);
}

LdsLayout compact_layout(int32_t rows, int32_t row_bytes) {
  int32_t pitch = 4;
  while (pitch < row_bytes)
    pitch += min_i32(pitch, CHUNK_BYTES);
  return row_major(rows, pitch, CHUNK_BYTES, 0);
}

LdsLayout scales_layout(int32_t rows, int32_t row_bytes, int32_t padding) {
  enum { COPY_BYTES = 256 };
  LdsLayout layout = compact_layout(rows, row_bytes);
  const int32_t pitch = layout.digits[0].extent;
  if (pitch > COPY_BYTES)
    return layout;
  layout.chunk_bytes = COPY_BYTES;
  layout.chunk_pitch = COPY_BYTES + padding;
  layout.digits[2] = layout.digits[1];
  layout.digits[2].unit = layout.digits[1].extent = COPY_BYTES / pitch;
  return layout;
}

static int32_t padded(const LdsLayout *layout, int32_t offset) {
  return offset / layout->chunk_bytes * layout->chunk_pitch + offset % layout->chunk_bytes;
}

Value emit_padded_offset(Builder *b, const LdsLayout *layout, Value unpadded) {
  const Value within = split_index(b, &unpadded, layout->chunk_bytes);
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
  return swizzle(b, layout, offset);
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
