#include "tile/product.h"

#include "tile/order.h"

enum { LDS_LATENCY = 64 };

int32_t matrix_shadow(const Geometry *g) { return g->matrix->cycles - g->design->issue.matrix; }

/* What one instruction takes of a fragment. */
static Value part_of(Kernel *k, Value fragment, int32_t part, int32_t parts) {
  const int32_t registers = FRAGMENT_REGISTERS / parts;
  return bitcast(k->b, slice(k->b, fragment, part * registers, registers),
                 parse_type(k->b, k->geometry.matrix->operand_type));
}

Value multiply_fragments(Kernel *k, Factor fed, Factor held, Value sum) {
  Builder *b = k->b;
  const MatrixInstruction *matrix = k->geometry.matrix;
  const int32_t parts = fragment_depth(&k->geometry) / matrix->depth;
  const Value zero = int32(b, 0), format = int32(b, matrix->scaled_format);
  for (int32_t i = 0; i < parts; i++) {
    if (i)
      end_piece(k, matrix_shadow(&k->geometry));
    const Value x = part_of(k, fed.fragment, i, parts), y = part_of(k, held.fragment, i, parts);
    sum = emit(b, matrix->name, type_of(sum),
               matrix->scaled_format
                   ? VALUES(x, y, sum, format, format, zero, fed.scale, zero, held.scale)
                   : VALUES(x, y, sum, zero, zero, zero));
  }
  return sum;
}

Reader begin_reading(Kernel *k, const Feed *feed, Value address, ProductOrder order) {
  return (Reader){feed, order, address, blocks_in(&k->geometry, feed->spec.wave_tile[OUTER]),
                  steps_in(&k->geometry, feed->spec.wave_tile[DEPTH])};
}

static int32_t block_at(const Reader *reader, int32_t turn) {
  return reader->order == BLOCK_BY_BLOCK ? turn / reader->steps : turn % reader->blocks;
}

static int32_t step_at(const Reader *reader, int32_t turn) {
  return reader->order == BLOCK_BY_BLOCK ? turn % reader->steps : turn / reader->blocks;
}

/* Reads the fragments before `end`, and returns how many instructions that took. */
static int32_t read_until(Kernel *k, Reader *reader, int32_t end) {
  const int32_t first = reader->read;
  for (; reader->read < min_i32(end, reader->blocks * reader->steps); reader->read++)
    reader->fragments[reader->read % MAX_HELD] =
        read_fragment(k, reader->feed, reader->address, block_at(reader, reader->read),
                      step_at(reader, reader->read));
  return (reader->read - first) * fragment_reads(&k->geometry, &reader->feed->spec);
}

void read_ahead(Kernel *k, Reader *reader) { read_until(k, reader, READ_AHEAD); }
void read_all(Kernel *k, Reader *reader) { read_until(k, reader, INT32_MAX); }

void multiply(Kernel *k, Reader *reader, const Operand *operand, Tile *result) {

  if (read_until(k, reader, READ_AHEAD))
    end_piece(k, LDS_LATENCY);
  for (int32_t turn = 0; turn < reader->blocks * reader->steps; turn++)
    for (int32_t row = 0; row < result->rows; row++) {
      Value *sum = &CELL(result, row, block_at(reader, turn));
      *sum = multiply_fragments(k, (Factor){reader->fragments[turn % MAX_HELD]},
                                (Factor){CELL(operand, row, step_at(reader, turn))}, *sum);
      const bool last_row = row + 1 == result->rows;
      if (last_row && reader->read < reader->blocks * reader->steps)
        fence(k);
      const int32_t reads = last_row ? read_until(k, reader, turn + 1 + READ_AHEAD) : 0;
      end_piece(k,
                max_i32(matrix_shadow(&k->geometry) - reads * k->geometry.design->issue.vector, 0));
    }
}

Value pack_fragment(Kernel *k, const Items *items, int32_t row, int32_t step) {
  Builder *b = k->b;
  const int32_t count = fragment_items(&k->geometry) / FRAGMENT_REGISTERS;
  Value words[FRAGMENT_REGISTERS];
  for (int32_t i = 0; i < FRAGMENT_REGISTERS; i++) {
    const int32_t first = (step * FRAGMENT_REGISTERS + i) * count;
    if (first >= items->columns) {
      words[i] = int32(b, 0);
      continue;
    }
    const Value wide = make_vector(b, (Values){count, &CELL(items, row, first)});
    words[i] = anchor(k, bitcast(b, narrow(b, wide, k->geometry.matrix->input), b->i32));
    spend_vector(k, count / 2);
  }
  return make_vector(b, (Values){FRAGMENT_REGISTERS, words});
}

void multiply_by_sign(Kernel *k, Operand *operand, Value factor) {
  Builder *b = k->b;
  uint32_t sign_bits = 0;
  for (int32_t bit = 31; bit > 0; bit -= dtype_bits(k->geometry.matrix->input))
    sign_bits |= 1U << bit;
  const Value signs = int32(b, sign_bits),
              flip = make_vector(b, VALUES(signs, signs, signs, signs));
  const Value is_zero = equal(b, factor, 0.0), zero = zeros(b, fragment_type(k));
  Variables fragments = {0};
  CARRY_CELLS(&fragments, operand);
  const Scope not_positive =
      begin_if(b, bit_or(b, is_zero, less(b, factor, 0.0)), RARELY, &fragments);
  for (int32_t i = 0; i < fragments.count; i++)
    operand->at[i] = anchor(k, choose(b, is_zero, zero, bit_xor(b, operand->at[i], flip)));
  end_if(b, &not_positive);
}
