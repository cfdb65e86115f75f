#include "tile/feed.h"

#include "tile/buffer.h"
#include "tile/order.h"
#include "tile/product.h"

enum {
  WIDE_COPY_BYTES = 16,
  MAX_HELD_OFFSETS = 8, /* with more copies than this, each works out its own address */
  STAGED_BATCH = 8,

};

static bool holds_offsets(const FeedShape *shape) {
  return shape->lane_bytes == WIDE_COPY_BYTES && shape->copies <= MAX_HELD_OFFSETS;
}

static bool ends_loosely(const FeedSpec *spec) {
  return spec->loose_end && spec->moving == spec->contiguous;
}

FeedShape feed_shape(const Geometry *g, const FeedSpec *spec) {
  const int32_t bytes = dtype_bytes(spec->type);
  const int64_t row_bytes = (int64_t)spec->row_length * bytes;
  FeedShape shape = {
      lds_layout(g, spec->tile[other_axis(spec->contiguous)], spec->tile[spec->contiguous] * bytes),
      .direct = row_bytes % 4 == 0};
  const bool wide = row_bytes % WIDE_COPY_BYTES == 0 || (shape.direct && ends_loosely(spec));
  shape.lane_bytes = wide ? WIDE_COPY_BYTES : 4;
  /* Every wave makes as many copies, so that one count serves all their waits. */
  const int32_t round_bytes = g->waves * g->design->wave_size * shape.lane_bytes;
  shape.copies = ceil_div(shape.layout.chunks * CHUNK_BYTES, round_bytes);
  shape.buffer_bytes = ceil_div(shape.copies * round_bytes, CHUNK_BYTES) * shape.layout.chunk_pitch;
  shape.registers = 1 + (holds_offsets(&shape) ? shape.copies : shape.direct ? 4 : 12);
  return shape;
}

static Value advance_along(Kernel *k, const FeedSpec *spec, Value pointer, Axis axis, Value by) {
  const int64_t elements = axis == spec->contiguous ? 1 : spec->row_length;
  return advance(k->b, pointer, mul(k->b, widen(k->b, by), elements * dtype_bytes(spec->type)));
}

Feed open_feed(Kernel *k, const FeedSpec *spec, const FeedView *view, int32_t lds_offset,
               Value wave_start) {
  Feed feed = {*spec, feed_shape(&k->geometry, spec), view->matrix};
  for (Axis axis = OUTER; axis <= DEPTH; axis++) {
    feed.origin = advance_along(k, spec, feed.origin, axis, view->first[axis]);
    feed.extent[axis] = view->extent[axis];
  }
  feed.buffers = advance_by(k->b, k->lds, lds_offset);
  const Value first_read = advance(k->b, feed.buffers, first_read_offset(k, &feed, wave_start));
  feed.lane_offset = emit(k->b, "llvm.ptrtoint", k->b->i32, VALUES(first_read));
  return feed;
}

Value buffer_offset(Kernel *k, const Feed *feed, Value tile) {
  return mul(k->b, modulo(k->b, tile, feed->spec.buffers), feed->shape.buffer_bytes);
}

/* What of one tile lies in the matrix. */
typedef struct {
  Value buffer;    /* ends with the last row, so the hardware's range check zeroes the rest */
  Value row_bytes; /* which we check ourselves */
} Source;

static Source tile_source(Kernel *k, const Feed *feed, Value tile) {
  Builder *b = k->b;
  const FeedSpec *spec = &feed->spec;
  const int32_t bytes = dtype_bytes(spec->type), length = spec->tile[spec->moving];
  const Value zero = int32(b, 0), skipped = mul(b, tile, length);
  const Value start = advance_along(k, spec, feed->origin, spec->moving, skipped);
  Value extent[] = {feed->extent[OUTER], feed->extent[DEPTH]};
  const Value left = extent[spec->moving] =
      minimum(b, sub(b, extent[spec->moving], skipped), length);

  Value row_bytes = mul(b, extent[spec->contiguous], bytes);
  if (ends_loosely(spec) && feed->shape.direct)
    row_bytes = bit_and(b, add(b, row_bytes, 3), -4);
  const Value last_row = sub(b, extent[other_axis(spec->contiguous)], 1);
  const Value size = scale_add(b, last_row, spec->row_length * bytes, row_bytes);
  const Value buffer = make_buffer(b, start, choose(b, greater(b, left, 0), size, zero));
  return (Source){buffer, ends_loosely(spec) ? int32(b, length * bytes) : row_bytes};
}

static Value source_offset(Kernel *k, const Feed *feed, const Source *source, TilePosition at) {
  Builder *b = k->b;
  const Value offset =
      scale_add(b, at.row, feed->spec.row_length * dtype_bytes(feed->spec.type), at.byte);
  return offset_if(b, less(b, at.byte, source->row_bytes), offset);
}

/* Rows that are not aligned to 4 bytes are fetched element by element. */
static Value gather_word(Kernel *k, const Feed *feed, const Source *source, TilePosition at) {
  Builder *b = k->b;
  const int32_t bytes = dtype_bytes(feed->spec.type);
  Value elements[4];
  for (int32_t i = 0; i < 4 / bytes; i++) {
    const Value offset =
        source_offset(k, feed, source, (TilePosition){at.row, add(b, at.byte, i * bytes)});
    elements[i] = load_from_buffer(b, source->buffer, offset, integer_type(b, 8 * bytes));
  }
  return make_vector(b, (Values){4 / bytes, elements});
}

void copy_tile(Kernel *k, const Feed *feed, Value tile) {
  Builder *b = k->b;
  const FeedShape *shape = &feed->shape;
  const Source source = tile_source(k, feed, tile);
  const Value buffer = advance(b, feed->buffers, buffer_offset(k, feed, tile));

  const Value wave = holds_offsets(shape) ? k->wave : as_scalar(k, k->wave);
  const Value lane = holds_offsets(shape) ? k->lane : recomputed(k, k->lane);
  const Value lane_offset =
      mul(b, modulo(b, lane, k->geometry.design->wave_size), shape->lane_bytes);
  const TilePosition own = emit_tile_position(b, &shape->layout, lane_offset);
  Value places[STAGED_BATCH], words[STAGED_BATCH];
  for (int32_t i = 0, staged = 0; i < shape->copies; i++) {
    const Value turn = add(b, modulo(b, wave, k->geometry.waves), i * k->geometry.waves);
    const Value start = mul(b, turn, k->geometry.design->wave_size * shape->lane_bytes);
    const Value place = advance(b, buffer, emit_padded_offset(b, &shape->layout, start));
    TilePosition at = emit_tile_position(b, &shape->layout, start);
    at.row = add(b, at.row, own.row);
    at.byte = add(b, at.byte, own.byte);
    if (shape->direct) {
      copy_to_lds(b, source.buffer, source_offset(k, feed, &source, at), place, shape->lane_bytes);
      spend_vector(k, holds_offsets(shape) ? 3 : 6);
      continue;
    }
    places[staged] = advance(b, place, lane_offset);
    words[staged++] = gather_word(k, feed, &source, at);
    if (staged < STAGED_BATCH && i + 1 < shape->copies)
      continue;
    for (int32_t j = 0; j < staged; j++)
      emit_with(b, "llvm.store", NO_TYPE, VALUES(words[j], places[j]),
                "{alignment = 4, noalias_scopes = " COPY_SCOPE "}");
    staged = 0;
    fence(k);
    spend_vector(k, 1);
  }
}
