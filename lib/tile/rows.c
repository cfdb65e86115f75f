#include "tile/rows.h"

#include "tile/order.h"

enum { WIDEST_ACCESS = 16, LINE_BYTES = 128, STAGING_PITCH = LINE_BYTES + WIDEST_ACCESS };

static Value list_row(Builder *b, const WaveRows *rows, Value row) {
  const Value listed = add(b, rows->first, row);
  return rows->ragged ? minimum(b, listed, rows->total - 1) : listed;
}

Value row_position(Builder *b, const WaveRows *rows, Value row) {
  return quotient(b, list_row(b, rows, row), rows->group);
}

static Value own_row(Kernel *k, Value lane_row, int32_t block) {
  return add(k->b, lane_row, block * k->geometry.matrix->size);
}

Rows lane_positions(Kernel *k, const WaveRows *rows) {
  Rows positions = {blocks_in(&k->geometry, rows->count)};
  for (int32_t i = 0; i < positions.count; i++)
    positions.at[i] = row_position(k->b, rows, own_row(k, k->lane_row, i));
  return positions;
}

static Value element_address(Kernel *k, const RowView *view, Value row, Value column) {
  Builder *b = k->b;
  Value position = list_row(b, &view->rows, row);
  const Value member = split_index(b, &position, view->rows.group);
  Value element = widen(b, column);
  element = scale_add(b, widen(b, position), view->row_stride, element);
  element = scale_add(b, widen(b, member), view->member_stride, element);
  return advance(b, view->origin, mul(b, element, dtype_bytes(view->type)));
}

static Value row_exists(Builder *b, const WaveRows *rows, Value row) {
  return rows->ragged ? less(b, add(b, rows->first, row), rows->total) : ALWAYS;
}

/* ALWAYS if no lane's column, at most `spread` further on than `column`, can be past the end. */
static Value column_exists(Builder *b, const RowView *view, Value lane_column, int32_t column,
                           int32_t spread) {
  const int32_t shortest = (view->row_length - 1) % view->tile_length + 1;
  return column + spread < shortest ? ALWAYS : less(b, lane_column, view->row_length - column);
}

/* The most elements that one aligned access can move without crossing the end of a row. */
static int32_t access_width(const RowView *view, int32_t run) {
  int32_t width = min_i32(run, WIDEST_ACCESS / dtype_bytes(view->type));
  while (view->row_length % width)
    width /= 2;
  return width;
}

static Value load_access(Kernel *k, const RowView *view, Value start, Value lane_column,
                         int32_t column, int32_t run) {
  Builder *b = k->b;
  const int32_t bytes = dtype_bytes(view->type), width = access_width(view, run);
  const Type type = vector_type(integer_type(b, 8 * bytes), width);
  if (column >= view->row_length)
    return zeros(b, type);
  const Value address = advance_by(b, start, column * bytes);
  const Value inside =
      column_exists(b, view, lane_column, column, (lane_groups(&k->geometry) - 1) * run);
  if (!is_present(inside))
    return load(b, address, type, width * bytes);
  const Value loaded = load(b, choose(b, inside, address, view->origin), type, width * bytes);
  return choose(b, inside, loaded, zeros(b, type));
}

Operand load_operand(Kernel *k, const RowView *view, int32_t run) {
  Builder *b = k->b;
  const Geometry *g = &k->geometry;
  const int32_t width = access_width(view, run), accesses = fragment_items(g) / width;
  const Value lane_column = scale_add(b, k->lane_group, run, view->first_column);
  Operand operand = {blocks_in(g, view->rows.count), steps_in(g, view->tile_length)};
  for (int32_t row = 0; row < operand.rows; row++) {
    const Value start = element_address(k, view, own_row(k, k->lane_row, row), lane_column);
    for (int32_t step = 0; step < operand.columns; step++) {
      Value parts[FRAGMENT_BYTES];
      for (int32_t i = 0; i < accesses; i++)
        parts[i] = load_access(k, view, start, lane_column,
                               item_column(g, step * fragment_items(g) + i * width, run), run);
      CELL(&operand, row, step) = bitcast(b, concatenate(b, (Values){accesses, parts}),
                                          vector_type(b->i32, FRAGMENT_REGISTERS));
    }
  }
  return operand;
}

static Value narrowed(Kernel *k, const RowView *view, const Value *items, int32_t count) {
  return narrow(k->b, make_vector(k->b, (Values){count, items}), view->type);
}

static void store_if(Builder *b, Value condition, Value address, Value x, int32_t alignment) {
  const Scope scope = begin_if(b, condition, OFTEN, NULL);
  store(b, address, x, alignment);
  end_if(b, &scope);
}

void store_tile(Kernel *k, const RowView *view, const Tile *tile) {
  Builder *b = k->b;
  const Items items = tile_items(k, tile);
  const int32_t run = k->geometry.matrix->run, bytes = dtype_bytes(view->type);
  const int32_t width = access_width(view, run), spread = (lane_groups(&k->geometry) - 1) * run;
  const Value lane_column = scale_add(b, k->lane_group, run, view->first_column);
  const Value lane_row = recomputed(k, k->lane_row, false);
  for (int32_t i = 0; i < items.rows; i++) {
    const Value row = own_row(k, lane_row, i);
    const Scope existing = begin_if(b, row_exists(b, &view->rows, row), OFTEN, NULL);
    const Value start = element_address(k, view, row, lane_column);
    for (int32_t item = 0; item < items.columns; item += width) {
      const int32_t column = item_column(&k->geometry, item, run);
      if (column >= view->row_length)
        break;
      const Value inside = column_exists(b, view, lane_column, column, spread);
      const Value x = narrowed(k, view, &CELL(&items, i, item), width);
      store_if(b, inside, advance_by(b, start, column * bytes), x, width * bytes);
    }
    end_if(b, &existing);
  }
}

bool can_store_by_lines(DType type, int32_t row_length) {
  return row_length * dtype_bytes(type) % WIDEST_ACCESS == 0;
}

int32_t line_store_lds_bytes(const Geometry *g) {
  return g->waves * g->matrix->size * STAGING_PITCH;
}

/* Stores a line's worth of columns of one block of rows, which `staging` holds. */
static void store_lines(Kernel *k, const RowView *view, Value staging, Value lane, int32_t block,
                        int32_t column, int32_t columns) {
  Builder *b = k->b;
  const int32_t line_lanes = LINE_BYTES / WIDEST_ACCESS, bytes = dtype_bytes(view->type);
  const int32_t rows_at_once = k->geometry.design->wave_size / line_lanes;
  const Value within = mul(b, split_index(b, &lane, line_lanes), WIDEST_ACCESS / bytes);
  const Value source =
      advance(b, staging, scale_add(b, lane, STAGING_PITCH, mul(b, within, bytes)));
  const Value lane_column = add(b, view->first_column, within);
  Value inside = column_exists(b, view, lane_column, column, LINE_BYTES / bytes - 1);
  if (columns * bytes < LINE_BYTES)
    inside = both(b, inside, less(b, within, columns));
  Value pieces[MAX_ROWS];
  const int32_t count = k->geometry.matrix->size / rows_at_once;
  for (int32_t i = 0; i < count; i++)
    pieces[i] = load(b, advance_by(b, source, i * rows_at_once * STAGING_PITCH),
                     vector_type(b->i32, WIDEST_ACCESS / 4), WIDEST_ACCESS);
  fence(k);
  for (int32_t i = 0; i < count; i++) {
    const Value row = own_row(k, add(b, lane, i * rows_at_once), block);
    const Value address = advance_by(b, element_address(k, view, row, lane_column), column * bytes);
    store_if(b, both(b, inside, row_exists(b, &view->rows, row)), address, pieces[i],
             WIDEST_ACCESS);
  }
}

void store_tile_by_lines(Kernel *k, const RowView *view, const Tile *tile) {
  Builder *b = k->b;
  const Geometry *g = &k->geometry;
  const Items items = tile_items(k, tile);
  const int32_t run = g->matrix->run, bytes = dtype_bytes(view->type);
  const int32_t line_items = LINE_BYTES / bytes / lane_groups(g);
  const Value staging = advance(b, k->lds, mul(b, k->wave, g->matrix->size * STAGING_PITCH));
  const Value lane = modulo(b, recomputed(k, k->lane, false), g->design->wave_size);
  Value group = lane;
  const Value row_offset = mul(b, split_index(b, &group, g->matrix->size), STAGING_PITCH);
  const Value own = advance(b, staging, scale_add(b, group, run * bytes, row_offset));
  for (int32_t block = 0; block < items.rows; block++)
    for (int32_t first = 0; first < items.columns; first += line_items) {
      const int32_t count = min_i32(line_items, items.columns - first);
      for (int32_t i = 0; i < count; i += run) {
        const Value x = narrowed(k, view, &CELL(&items, block, first + i), run);
        store(b, advance_by(b, own, item_column(g, i, run) * bytes), x, run * bytes);
      }
      fence(k);
      store_lines(k, view, staging, lane, block, first * lane_groups(g), count * lane_groups(g));
    }
}

void store_rows(Kernel *k, const RowView *view, const Rows *rows, int32_t column) {
  Builder *b = k->b;
  const Value first_group = equal(b, k->lane_group, 0),
              lane_row = recomputed(k, k->lane_row, false);
  for (int32_t i = 0; i < rows->count; i++) {
    const Value row = own_row(k, lane_row, i), x = narrow(b, rows->at[i], view->type);
    const Value wanted = both(b, first_group, row_exists(b, &view->rows, row));
    store_if(b, wanted, element_address(k, view, row, int32(b, column)), x,
             dtype_bytes(view->type));
  }
}
