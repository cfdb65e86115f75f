#include "tile/rows.h"

#include "tile/buffer.h"
#include "tile/lanes.h"
#include "tile/order.h"
#include "tile/pipeline.h"

enum {
  NARROW_LOADS_IN_FLIGHT = 32,
  WIDEST_ACCESS = 16,
  STAGING_PITCH = LINE_BYTES + WIDEST_ACCESS
};

static Value list_row(Builder *b, const WaveRows *rows, Value row) {
  const Value listed = add(b, rows->first, row);
  return rows->ragged ? minimum(b, listed, sub(b, extent_value(b, rows->end), 1)) : listed;
}

Value row_position(Builder *b, const WaveRows *rows, Value row) {
  return quotient(b, list_row(b, rows, row), rows->group);
}

static Value own_row(KernelBuilder *kb, Value lane_row, int32_t block) {
  return add(kb->b, lane_row, block * kb->mma.matrix->size);
}

Rows lane_positions(KernelBuilder *kb, const WaveRows *rows) {
  Rows positions = {blocks_in(&kb->mma, rows->count)};
  for (int32_t i = 0; i < positions.count; i++)
    positions.at[i] = row_position(kb->b, rows, own_row(kb, kb->lane_row, i));
  return positions;
}

Rows lane_matrices(KernelBuilder *kb, const WaveRows *rows, Value group) {
  Builder *b = kb->b;
  Rows matrices = {blocks_in(&kb->mma, rows->count)};
  for (int32_t i = 0; i < matrices.count; i++) {
    const Value row = list_row(b, rows, own_row(kb, recomputed(kb, kb->lane_row), i));
    matrices.at[i] = scale_add(b, group, rows->group, modulo(b, row, rows->group));
  }
  return matrices;
}

Rows member_elements(KernelBuilder *kb, TensorId id, const WaveRows *rows, Value group) {
  Rows elements = lane_matrices(kb, rows, group);
  for (int32_t i = 0; i < elements.count; i++)
    elements.at[i] = tensor_element(kb, id, elements.at[i]);
  return elements;
}

TensorView view_rows(KernelBuilder *kb, TensorRef ref, const WaveRows *rows, Size row_length) {
  TensorView view = {*rows, ref, size_extent(kb, row_length),
                     varies(row_length) ? 1 : (int32_t)row_length.value};
  view.first_column = int32(kb->b, 0);
  return view;
}

static Extent columns_bytes(const TensorView *view, int32_t columns) {
  return scale_extent(view->ref.strides[DIM_COLUMN], columns * dtype_bytes(view->ref.type));
}

static Value element_address(KernelBuilder *kb, const TensorView *view, Value row, Value column) {
  Value position = list_row(kb->b, &view->rows, row);
  const Value member = split_index(kb->b, &position, view->rows.group);
  return move_ref(kb->b, view->ref, (Coordinates){{[DIM_HEAD] = member, position, column}}).origin;
}

Value lane_address(KernelBuilder *kb, const TensorView *view, Value lane_row, int32_t block) {
  return element_address(kb, view, own_row(kb, lane_row, block), int32(kb->b, 0));
}

static bool is_past_the_end(const TensorView *view, int32_t column) {
  return is_fixed(view->row_length) && column >= view->row_length.constant;
}

static Value row_exists(Builder *b, const WaveRows *rows, Value row) {
  return rows->ragged ? less(b, add(b, rows->first, row), extent_value(b, rows->end)) : ALWAYS;
}

/* ALWAYS if no lane's column, at most `spread` further on than `column`, can be past the end. */
static Value column_exists(Builder *b, const TensorView *view, Value lane_column, int32_t column,
                           int32_t spread) {
  const Extent length = view->row_length;
  if (is_fixed(length) && column + spread < (length.constant - 1) % view->tile_length + 1)
    return ALWAYS;
  return less(b, lane_column, sub(b, extent_value(b, length), column));
}

int32_t access_width(const TensorView *view, int32_t run) {
  int32_t width = view->gather                      ? gather_run(view->gather, view->ref.type)
                  : has_strided_columns(&view->ref) ? 1
                                                    : WIDEST_ACCESS / dtype_bytes(view->ref.type);
  width = min_i32(width, run);
  while (view->row_length.constant % width)
    width /= 2;
  return width;
}

/* `start` is the address of the lane's column or, in a gather, the index of its row. */
static Value load_columns(KernelBuilder *kb, const TensorView *view, Value start, Value lane_column,
                          int32_t column, int32_t width, int32_t spread) {
  Builder *b = kb->b;
  const int32_t bytes = dtype_bytes(view->ref.type);
  const Type type = vector_type(integer_type(b, 8 * bytes), width);
  if (is_past_the_end(view, column))
    return zeros(b, type);
  const Value inside = column_exists(b, view, lane_column, column, spread);
  if (view->gather) {
    const Value at[] = {start, add(b, lane_column, column)};
    const Value offset = gather_offset(b, view->gather, view->ref.type, at, inside);
    const Value buffer = make_buffer(kb, view->ref.origin, int32(b, view->gather->bytes));
    const Type loaded = width * bytes > 4 ? vector_type(b->i32, width * bytes / 4)
                                          : integer_type(b, 8 * width * bytes);
    return bitcast(b, load_from_buffer(kb, buffer, offset, loaded), type);
  }
  const Value address = advance_extent(b, start, columns_bytes(view, column));
  if (!is_present(inside))
    return load(b, address, type, width * bytes);
  const Value loaded = load(b, choose(b, inside, address, view->ref.origin), type, width * bytes);
  return choose(b, inside, loaded, zeros(b, type));
}

Operand load_operand(KernelBuilder *kb, const TensorView *view, const LoaderSpec *partner,
                     bool halved) {
  Builder *b = kb->b;
  const MmaLayout *mma = &partner->mma;
  const int32_t shares = halved ? 2 : 1, items = fragment_items(mma) / shares;
  const int32_t run = halved ? items : partner->run;
  const int32_t width = access_width(view, run), accesses = items / width;
  const Value lane_column =
      scale_add(b, halved ? kb->lane_group : kb->depth_group, run, view->first_column);
  Operand operand = {blocks_in(mma, view->rows.count), steps_in(mma, view->tile_length)};
  for (int32_t row = 0; row < operand.rows; row++) {
    const Value own = own_row(kb, kb->lane_row, row);
    const Value start =
        view->gather ? list_row(b, &view->rows, own) : element_address(kb, view, own, lane_column);
    for (int32_t step = 0; step < operand.columns; step++) {
      Value parts[MAX_FRAGMENT_ITEMS];
      for (int32_t i = 0; i < accesses; i++)
        parts[i] = load_columns(kb, view, start, lane_column,
                                item_depth(mma, step * fragment_items(mma) + i * width, run), width,
                                (depth_groups(mma) * shares - 1) * run);
      CELL(&operand, row, step) =
          bitcast(b, concatenate(b, (Values){accesses, parts}),
                  vector_type(b->i32, accesses * width * dtype_bytes(view->ref.type) / 4));
      /* Narrow loads take a register each until they are packed. */
      if (accesses * (step + 1) % NARROW_LOADS_IN_FLIGHT == 0 &&
          width * dtype_bytes(view->ref.type) <= 4) {
        for (int32_t i = step + 1 - NARROW_LOADS_IN_FLIGHT / accesses; i <= step; i++)
          anchor(kb, CELL(&operand, row, i));
        fence(kb);
      }
    }
  }
  return operand;
}

static Value narrowed(KernelBuilder *kb, const TensorView *view, const Value *items,
                      int32_t count) {
  return narrow(kb->b, make_vector(kb->b, (Values){count, items}), view->ref.type);
}

static void store_if(Builder *b, Value condition, Value address, Value x, int32_t alignment) {
  const Scope scope = begin_if(b, condition, OFTEN, NULL);
  store(b, address, x, alignment);
  end_if(b, &scope);
}

void store_tile(KernelBuilder *kb, const TensorView *view, const Tile *tile) {
  Builder *b = kb->b;
  const Items items = tile_items(kb, tile);
  const int32_t run = kb->mma.matrix->run, bytes = dtype_bytes(view->ref.type);
  const int32_t width = access_width(view, run), spread = (lane_groups(&kb->mma) - 1) * run;
  const Value lane_column = scale_add(b, kb->lane_group, run, view->first_column);
  const Value lane_row = recomputed(kb, kb->lane_row);
  /* Or LLVM may sink a matrix instruction, which needs every lane, into the branches below. */
  for (int32_t i = 0; i < items.rows * items.columns; i += block_items(&kb->mma))
    anchor(kb, items.at[i]);
  for (int32_t i = 0; i < items.rows; i++) {
    const Value row = own_row(kb, lane_row, i);
    const Scope existing = begin_if(b, row_exists(b, &view->rows, row), OFTEN, NULL);
    const Value start = element_address(kb, view, row, lane_column);
    for (int32_t item = 0; item < items.columns; item += width) {
      const int32_t column = item_column(&kb->mma, item);
      if (is_past_the_end(view, column))
        break;
      const Value inside = column_exists(b, view, lane_column, column, spread);
      const Value x = narrowed(kb, view, &CELL(&items, i, item), width);
      store_if(b, inside, advance_extent(b, start, columns_bytes(view, column)), x, width * bytes);
    }
    end_if(b, &existing);
  }
}

bool can_move_by_lines(DType type, Size row_length) {
  return divides_size(WIDEST_ACCESS / dtype_bytes(type), row_length);
}

int32_t staging_bytes(const MmaLayout *mma) {
  return mma->waves * mma->matrix->size * STAGING_PITCH;
}

/* A wave stages one line of each row of a block at a time. Toward memory, neighbouring lanes hold
 * neighbouring pieces of a line, and several turns cover the block's rows. */
typedef struct {
  int32_t turns, turn_rows, line_columns;
  Value row, column;    /* of the lane's piece in the first turn */
  Value piece, own_run; /* in LDS: that piece, and the lane's first run of its own row */
} Staging;

static Staging open_staging(KernelBuilder *kb, const TensorView *view, int32_t run,
                            int32_t offset) {
  Builder *b = kb->b;
  const MmaLayout *mma = &kb->mma;
  const int32_t bytes = dtype_bytes(view->ref.type), line_lanes = LINE_BYTES / WIDEST_ACCESS;
  Staging s = {.turn_rows = mma->microarch->wave_size / line_lanes,
               .line_columns = LINE_BYTES / bytes};
  s.turns = mma->matrix->size / s.turn_rows;
  const Value area =
      advance(b, kb->lds, add(b, mul(b, kb->wave, mma->matrix->size * STAGING_PITCH), offset));
  Value group = s.row = modulo(b, recomputed(kb, kb->lane), mma->microarch->wave_size);
  s.column = mul(b, split_index(b, &s.row, line_lanes), WIDEST_ACCESS / bytes);
  s.piece = advance(b, area, scale_add(b, s.row, STAGING_PITCH, mul(b, s.column, bytes)));
  const Value row_offset = mul(b, split_lane(kb, &group), STAGING_PITCH);
  s.own_run = advance(b, area, scale_add(b, group, run * bytes, row_offset));
  return s;
}

static Value staged_piece(Builder *b, const Staging *s, int32_t turn) {
  return advance_by(b, s->piece, turn * s->turn_rows * STAGING_PITCH);
}

static Value turn_row(KernelBuilder *kb, const Staging *s, int32_t block, int32_t turn) {
  return own_row(kb, add(kb->b, s->row, turn * s->turn_rows), block);
}

static Type piece_type(const Builder *b) { return vector_type(b->i32, WIDEST_ACCESS / 4); }

Operand fetch_lines(KernelBuilder *kb, const TensorView *view) {
  Builder *b = kb->b;
  const Staging s = open_staging(kb, view, 1, 0);
  const Value lane_column = add(b, view->first_column, s.column);
  const int32_t count = ceil_div(view->tile_length, s.line_columns);
  Operand lines = {blocks_in(&kb->mma, view->rows.count), count * s.turns};
  for (int32_t block = 0; block < lines.rows; block++)
    for (int32_t turn = 0; turn < s.turns; turn++) {
      const Value start = element_address(kb, view, turn_row(kb, &s, block, turn), lane_column);
      for (int32_t line = 0; line < count; line++)
        CELL(&lines, block, line * s.turns + turn) =
            load_columns(kb, view, start, lane_column, line * s.line_columns,
                         WIDEST_ACCESS / dtype_bytes(view->ref.type), s.line_columns - 1);
    }
  return lines;
}

/* From rows in LDS, given the lane's first run in one of them. */
static Value read_fragment(Builder *b, const LoaderSpec *partner, int32_t bytes, Value own_run,
                           int32_t step) {
  const MmaLayout *mma = &partner->mma;
  const int32_t run = partner->run, runs = fragment_items(mma) / run;
  Value parts[MAX_FRAGMENT_ITEMS];
  for (int32_t i = 0; i < runs; i++) {
    const int32_t column = item_depth(mma, step * fragment_items(mma) + i * run, run);
    parts[i] = load(b, advance_by(b, own_run, column * bytes), vector_type(b->i32, run * bytes / 4),
                    min_i32(run * bytes, WIDEST_ACCESS));
  }
  return concatenate(b, (Values){runs, parts});
}

Operand lines_to_operand(KernelBuilder *kb, const TensorView *view, const Operand *lines,
                         const LoaderSpec *partner, int32_t staging) {
  Builder *b = kb->b;
  const MmaLayout *mma = &partner->mma;
  const Staging s = open_staging(kb, view, depth_groups(mma) > 1 ? partner->run : 0, staging);
  const int32_t bytes = dtype_bytes(view->ref.type);
  const int32_t line_steps = s.line_columns / fragment_depth(mma);
  Operand operand = {lines->rows, steps_in(mma, view->tile_length)};
  for (int32_t block = 0; block < operand.rows; block++)
    for (int32_t step = 0; step < operand.columns; step++) {
      if (step % line_steps == 0) {
        meet_lanes(kb);
        for (int32_t turn = 0; turn < s.turns; turn++)
          store(b, staged_piece(b, &s, turn),
                CELL(lines, block, step / line_steps * s.turns + turn), WIDEST_ACCESS);
        meet_lanes(kb);
      }
      CELL(&operand, block, step) = read_fragment(b, partner, bytes, s.own_run, step % line_steps);
    }
  return operand;
}

/* Stores the `count` columns from `first` on, which the staging area holds. */
static void store_lines(KernelBuilder *kb, const TensorView *view, const Staging *s, int32_t block,
                        int32_t first, int32_t count) {
  Builder *b = kb->b;
  const Value lane_column = add(b, view->first_column, s->column);
  Value inside = column_exists(b, view, lane_column, first, s->line_columns - 1);
  if (count < s->line_columns)
    inside = both(b, inside, less(b, s->column, count));
  Value pieces[MAX_ROWS];
  for (int32_t turn = 0; turn < s->turns; turn++)
    pieces[turn] = load(b, staged_piece(b, s, turn), piece_type(b), WIDEST_ACCESS);
  meet_lanes(kb);
  for (int32_t turn = 0; turn < s->turns; turn++) {
    const Value row = turn_row(kb, s, block, turn);
    const Value start = element_address(kb, view, row, lane_column);
    const Value address = advance_by(b, start, first * dtype_bytes(view->ref.type));
    store_if(b, both(b, inside, row_exists(b, &view->rows, row)), address, pieces[turn],
             WIDEST_ACCESS);
  }
}

void store_tile_by_lines(KernelBuilder *kb, const TensorView *view, const Tile *tile,
                         int32_t staging) {
  Builder *b = kb->b;
  const MmaLayout *mma = &kb->mma;
  const Items items = tile_items(kb, tile);
  const int32_t run = mma->matrix->run, bytes = dtype_bytes(view->ref.type);
  const Staging s = open_staging(kb, view, run, staging);
  const int32_t line_items = max_i32(s.line_columns / lane_groups(mma), 1);
  for (int32_t block = 0; block < items.rows; block++)
    for (int32_t first = 0; first < items.columns; first += line_items) {
      const int32_t count = min_i32(line_items, items.columns - first);
      const Value *line = items.at + block * items.columns + first;
      for (int32_t i = 0; i < count; i += run) {
        const Value x = narrowed(kb, view, line + i, run);
        store(b, advance_by(b, s.own_run, item_column(mma, i) * bytes), x,
              min_i32(run * bytes, WIDEST_ACCESS));
      }
      meet_lanes(kb);
      store_lines(kb, view, &s, block, first * lane_groups(mma), count * lane_groups(mma));
    }
}

int32_t copied_row_pitch(DType type, int32_t length) {
  return round_up(length * dtype_bytes(type), LINE_BYTES) + WIDEST_ACCESS;
}

void copy_rows(KernelBuilder *kb, const TensorView *view, int32_t offset) {
  Builder *b = kb->b;
  const int32_t bytes = dtype_bytes(view->ref.type), line_lanes = LINE_BYTES / WIDEST_ACCESS;
  const int32_t pitch = copied_row_pitch(view->ref.type, view->tile_length);
  Value row = recomputed(kb, thread_in_workgroup(kb));
  const Value column = mul(b, split_index(b, &row, line_lanes), WIDEST_ACCESS / bytes);
  const Value area = advance(b, kb->lds, add(b, mul(b, column, bytes), offset));
  Variables carried = {1, {&row}};
  const Scope loop = begin_loop(b, less(b, row, view->rows.count), &carried);
  const Value from = element_address(kb, view, row, column),
              to = advance(b, area, mul(b, row, pitch));
  for (int32_t byte = 0; byte < view->tile_length * bytes; byte += LINE_BYTES) {
    const Value inside = less(b, column, view->tile_length - byte / bytes);
    const Value piece = advance_by(b, from, byte);
    copy_piece_if(kb, inside, piece, advance_by(b, to, byte));
  }
  row = add(b, row, workgroup_threads(&kb->mma) / line_lanes);
  end_loop(b, &loop, less(b, row, view->rows.count));
}

Operand read_copied_rows(KernelBuilder *kb, const TensorView *view, const LoaderSpec *partner,
                         int32_t offset) {
  Builder *b = kb->b;
  const MmaLayout *mma = &partner->mma;
  const int32_t bytes = dtype_bytes(view->ref.type);
  const int32_t pitch = copied_row_pitch(view->ref.type, view->tile_length);
  const Value row = scale_add(b, kb->wave, view->rows.count, recomputed(kb, kb->lane_row));
  const Value in_row = add(b, mul(b, kb->depth_group, partner->run * bytes), offset);
  const Value own_run = advance(b, kb->lds, scale_add(b, row, pitch, in_row));
  Operand operand = {blocks_in(mma, view->rows.count), steps_in(mma, view->tile_length)};
  for (int32_t block = 0; block < operand.rows; block++)
    for (int32_t step = 0; step < operand.columns; step++)
      CELL(&operand, block, step) = read_fragment(
          b, partner, bytes, advance_by(b, own_run, block * mma->matrix->size * pitch), step);
  return operand;
}

void prefetch_rows(KernelBuilder *kb, const TensorView *view) {
  Builder *b = kb->b;
  const int32_t bytes = view->tile_length * dtype_bytes(view->ref.type);
  for (int32_t first = 0; first < view->rows.count; first += workgroup_threads(&kb->mma)) {
    const Value row = minimum(b, add(b, thread_in_workgroup(kb), first), view->rows.count - 1);
    const Value start = element_address(kb, view, row, view->first_column);
    for (int32_t byte = 0; byte < bytes; byte += LINE_BYTES)
      prefetch_line(kb, advance_by(b, start, byte));
  }
}

Rows load_rows(KernelBuilder *kb, const TensorView *view) {
  Builder *b = kb->b;
  Rows rows = {blocks_in(&kb->mma, view->rows.count)};
  for (int32_t i = 0; i < rows.count; i++)
    rows.at[i] = load(b, element_address(kb, view, own_row(kb, kb->lane_row, i), int32(b, 0)),
                      b->f32, sizeof(float));
  return rows;
}

void store_rows(KernelBuilder *kb, const TensorView *view, const Rows *rows, int32_t column) {
  Builder *b = kb->b;
  const Value first_group = equal(b, kb->lane_group, 0), lane_row = recomputed(kb, kb->lane_row);
  for (int32_t i = 0; i < rows->count; i++) {
    const Value row = own_row(kb, lane_row, i), x = narrow(b, rows->at[i], view->ref.type);
    const Value wanted = both(b, first_group, row_exists(b, &view->rows, row));
    store_if(b, wanted, element_address(kb, view, row, int32(b, column)), x,
             dtype_bytes(view->ref.type));
  }
}
