#include "tile/columns.h"

#include "tile/buffer.h"
#include "tile/order.h"

enum { BYTES = sizeof(float), WIDEST_READ = 4 };

int32_t columns_registers(const Geometry *g, int32_t blocks) {
  return ceil_div(blocks, lane_groups(g));
}

static int32_t fetch_bytes(const Geometry *g) { return g->design->wave_size * BYTES; }

int32_t columns_lds_bytes(const Geometry *g, int32_t blocks) {
  return g->waves * columns_registers(g, blocks) * fetch_bytes(g);
}

Columns open_columns(Kernel *k, int32_t blocks, int32_t lds_offset) {
  const int32_t count = columns_registers(&k->geometry, blocks);
  const Value offset = add(k->b, mul(k->b, k->wave, count * fetch_bytes(&k->geometry)), lds_offset);
  return (Columns){blocks, advance(k->b, k->lds, offset), {count}};
}

void fetch_columns(Kernel *k, Columns *columns, Value start, Value count) {
  Builder *b = k->b;
  const Value zero = int32(b, 0), bytes = mul(b, count, BYTES);
  const Value buffer = make_buffer(k, start, choose(b, greater(b, count, 0), bytes, zero));
  for (int32_t i = 0; i < columns->fetched.count; i++) {
    const Value offset = add(b, mul(b, k->lane, BYTES), i * fetch_bytes(&k->geometry));
    columns->fetched.at[i] = load_from_buffer(k, buffer, offset, b->f32);
    spend_vector(k, 6);
  }
}

void stage_columns(Kernel *k, const Columns *columns) {
  Builder *b = k->b;
  const Value own = advance(b, columns->place, mul(b, k->lane, BYTES));
  for (int32_t i = 0; i < columns->fetched.count; i++)
    emit_with(b, "llvm.store", NO_TYPE,
              VALUES(columns->fetched.at[i], advance_by(b, own, i * fetch_bytes(&k->geometry))),
              "{noalias_scopes = " COPY_SCOPE "}");
  meet_lanes(k);
  spend_vector(k, columns->fetched.count);
}

Tile read_columns(Kernel *k, const Columns *columns, int32_t rows) {
  Builder *b = k->b;
  const Geometry *g = &k->geometry;
  const int32_t width = min_i32(g->matrix->run, WIDEST_READ);
  const Value own = advance(b, columns->place, mul(b, k->lane_group, g->matrix->run * BYTES));
  Tile tile = {rows, columns->blocks};
  for (int32_t block = 0; block < tile.columns; block++) {
    Value pieces[MAX_FRAGMENT_ITEMS];
    for (int32_t i = 0; i < block_items(g); i += width) {
      const Value place = advance_by(b, own, item_column(g, block * block_items(g) + i) * BYTES);
      pieces[i / width] = emit_with(b, "llvm.load", vector_type(b->f32, width), VALUES(place),
                                    "{noalias_scopes = " COPY_SCOPE "}");
      spend_vector(k, 2);
    }
    const Value values = concatenate(b, (Values){block_items(g) / width, pieces});
    for (int32_t row = 0; row < rows; row++)
      CELL(&tile, row, block) = values;
  }
  return tile;
}
