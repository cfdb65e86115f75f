#include "tile/rows.h"

enum { WIDEST_ACCESS = 16 };

/* The most elements that one aligned access can move without crossing the end of a row. */
static int32_t access_width(const RowView *view, int32_t run) {
  int32_t width = min_i32(run, WIDEST_ACCESS / dtype_bytes(view->type));
  while (view->row_length % width)
    width /= 2;
  return width;
}

static Value row_start(Kernel *k, const RowView *view, int32_t row, Value column) {
  Builder *b = k->b;
  const Value element = scale_add(b, view->index[row], view->row_length, widen(b, column));
  return advance(b, view->tensor, mul(b, element, dtype_bytes(view->type)));
}

/* Whether the columns that the lane groups hold of an item can lie past the end of the row. */
static bool may_overrun(const Kernel *k, const RowView *view, int32_t column, int32_t run) {
  const int32_t shortest = (view->row_length - 1) % view->tile_length + 1;
  return column + (lane_groups(&k->geometry) - 1) * run >= shortest;
}

static Value load_access(Kernel *k, const RowView *view, Value start, Value lane_column,
                         int32_t column, int32_t run) {
  Builder *b = k->b;
  const int32_t bytes = dtype_bytes(view->type), width = access_width(view, run);
  const Type type = vector_type(integer_type(b, 8 * bytes), width);
  if (column >= view->row_length)
    return zeros(b, type);
  const Value address = advance_by(b, start, column * bytes);
  if (!may_overrun(k, view, column, run))
    return load(b, address, type, width * bytes);
  const Value inside = less(b, lane_column, view->row_length - column);
  const Value loaded = load(b, choose(b, inside, address, view->tensor), type, width * bytes);
  return choose(b, inside, loaded, zeros(b, type));
}

Operand load_operand(Kernel *k, const RowView *view, int32_t run) {
  Builder *b = k->b;
  const Geometry *g = &k->geometry;
  const int32_t width = access_width(view, run), accesses = fragment_items(g) / width;
  const Value lane_column = scale_add(b, k->lane_group, run, view->first_column);
  Operand operand = {view->count, steps_in(g, view->tile_length)};
  for (int32_t row = 0; row < operand.rows; row++) {
    const Value start = row_start(k, view, row, lane_column);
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

void store_tile(Kernel *k, const RowView *view, const Tile *tile) {
  const Items items = tile_items(k, tile);
  Builder *b = k->b;
  const int32_t run = k->geometry.matrix->run, bytes = dtype_bytes(view->type);
  const int32_t width = access_width(view, run);
  const Value lane_column = scale_add(b, k->lane_group, run, view->first_column);
  for (int32_t row = 0; row < items.rows; row++) {
    const Scope wanted = begin_if(b, view->wanted[row], OFTEN, NULL);
    const Value start = row_start(k, view, row, lane_column);
    for (int32_t item = 0; item < items.columns; item += width) {
      const int32_t column = item_column(&k->geometry, item, run);
      if (column >= view->row_length)
        break;
      const bool checked = may_overrun(k, view, column, run);
      Scope inside = {0};
      if (checked)
        inside = begin_if(b, less(b, lane_column, view->row_length - column), OFTEN, NULL);
      const Value x =
          narrow(b, make_vector(b, (Values){width, &CELL(&items, row, item)}), view->type);
      store(b, advance_by(b, start, column * bytes), x, width * bytes);
      if (checked)
        end_if(b, &inside);
    }
    end_if(b, &wanted);
  }
}

void store_rows(Kernel *k, const RowView *view, const Rows *rows, int32_t column) {
  Builder *b = k->b;
  const Value first_group = equal(b, k->lane_group, 0);
  for (int32_t row = 0; row < rows->count; row++) {
    const Scope wanted = begin_if(b, bit_and(b, view->wanted[row], first_group), OFTEN, NULL);
    const Value x = narrow(b, rows->at[row], view->type);
    store(b, row_start(k, view, row, int32(b, column)), x, dtype_bytes(view->type));
    end_if(b, &wanted);
  }
}
