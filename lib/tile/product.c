#include "tile/product.h"

#include "tile/buffer.h"
#include "tile/order.h"

/* A transposing read gives each of 16 lanes one column of 4 rows, of which each lane names 4
 * elements. */
enum { TRANSPOSED_LANES = 16, TRANSPOSED_RUN = 4, LDS_LATENCY = 64 };

static Type fragment_type(Kernel *k) { return vector_type(k->b->i32, FRAGMENT_REGISTERS); }

int32_t feed_run(const Geometry *g, const FeedSpec *spec) {
  return spec->contiguous == DEPTH ? fragment_items(g) : TRANSPOSED_RUN;
}

int32_t feed_fragments(const Geometry *g, const FeedSpec *spec) {
  return blocks_in(g, spec->wave_tile[OUTER]) * steps_in(g, spec->wave_tile[DEPTH]);
}

Value first_read_offset(Kernel *k, const Feed *feed, Value wave_start) {
  Builder *b = k->b;
  const FeedSpec *spec = &feed->spec;
  Value at[2] = {k->lane_row, mul(b, k->lane_group, feed_run(&k->geometry, spec))};
  if (spec->contiguous == OUTER) {
    Value rest = k->lane_row;
    const Value quarter = split_index(b, &rest, TRANSPOSED_LANES / TRANSPOSED_RUN);
    at[DEPTH] = add(b, at[DEPTH], split_index(b, &rest, TRANSPOSED_RUN));
    at[OUTER] = scale_add(b, rest, TRANSPOSED_LANES, mul(b, quarter, TRANSPOSED_RUN));
  }
  Value *moved = spec->moving == OUTER ? &at[OUTER] : &at[DEPTH];
  *moved = add(b, *moved, wave_start);
  const Value byte =
      mul(b, spec->contiguous == OUTER ? at[OUTER] : at[DEPTH], dtype_bytes(spec->type));
  return emit_lds_offset(b, &feed->shape.layout,
                         (TilePosition){at[other_axis(spec->contiguous)], byte});
}

Value read_address(Kernel *k, const Feed *feed, Value tile) {
  if (feed->spec.buffers == 1)
    return feed->lane_offset;
  const Value address = recomputed(k, add(k->b, feed->lane_offset, buffer_offset(k, feed, tile)));
  spend_vector(k, 1);
  return address;
}

Reader begin_reading(Kernel *k, const Feed *feed, Value address, ProductOrder order) {
  return (Reader){feed, order, emit(k->b, "llvm.inttoptr", type_of(k->lds), VALUES(address)),
                  blocks_in(&k->geometry, feed->spec.wave_tile[OUTER]),
                  steps_in(&k->geometry, feed->spec.wave_tile[DEPTH])};
}

static int32_t block_at(const Reader *reader, int32_t turn) {
  return reader->order == BLOCK_BY_BLOCK ? turn / reader->steps : turn % reader->blocks;
}

static int32_t step_at(const Reader *reader, int32_t turn) {
  return reader->order == BLOCK_BY_BLOCK ? turn % reader->steps : turn / reader->blocks;
}

static Value read_run(Kernel *k, const Reader *reader, int32_t outer, int32_t depth) {
  Builder *b = k->b;
  const Feed *feed = reader->feed;
  const int32_t bytes = dtype_bytes(feed->spec.type);
  if (feed->spec.contiguous == DEPTH) {
    const int32_t offset = lds_offset(&feed->shape.layout, outer, depth * bytes);
    return emit_with(b, "llvm.load", fragment_type(k),
                     VALUES(advance_by(b, reader->address, offset)),
                     "{alignment = 16, noalias_scopes = " COPY_SCOPE "}");
  }
  const Type type = vector_type(b->i16, TRANSPOSED_RUN);
  if (depth >= feed->spec.wave_tile[DEPTH])
    return zeros(b, type);
  const int32_t offset = lds_offset(&feed->shape.layout, depth, outer * bytes);
  return emit_with(b, "rocdl.ds.read.tr16.b64", type,
                   VALUES(advance_by(b, reader->address, offset)),
                   "{noalias_scopes = " COPY_SCOPE "}");
}

/* Reads the fragments before `end`, and returns how many instructions that took. */
static int32_t read_until(Kernel *k, Reader *reader, int32_t end) {
  const Geometry *g = &k->geometry;
  const int32_t run = feed_run(g, &reader->feed->spec), runs = fragment_items(g) / run;
  int32_t instructions = 0;
  for (; reader->read < min_i32(end, reader->blocks * reader->steps); reader->read++) {
    Value parts[FRAGMENT_BYTES];
    const int32_t first = step_at(reader, reader->read) * fragment_items(g);
    for (int32_t i = 0; i < runs; i++, instructions++)
      parts[i] = read_run(k, reader, block_at(reader, reader->read) * g->matrix->size,
                          item_column(g, first + i * run, run));
    reader->fragments[reader->read % MAX_HELD] = concatenate(k->b, (Values){runs, parts});
  }
  return instructions;
}

void read_ahead(Kernel *k, Reader *reader) { read_until(k, reader, READ_AHEAD); }
void read_all(Kernel *k, Reader *reader) { read_until(k, reader, INT32_MAX); }

static Value matrix_step(Kernel *k, Value fed, Value held, Value sum) {
  Builder *b = k->b;
  const Type type = parse_type(b, k->geometry.matrix->operand_type);
  const Value zero = int32(b, 0), left = bitcast(b, fed, type), right = bitcast(b, held, type);
  return emit(b, k->geometry.matrix->name, type_of(sum),
              VALUES(left, right, sum, zero, zero, zero));
}

void multiply(Kernel *k, Reader *reader, const Operand *operand, Tile *result) {
  const IssueCosts *issue = &k->geometry.design->issue;
  const int32_t shadow = k->geometry.matrix->cycles - issue->matrix;
  if (read_until(k, reader, READ_AHEAD))
    end_piece(k, LDS_LATENCY);
  for (int32_t turn = 0; turn < reader->blocks * reader->steps; turn++)
    for (int32_t row = 0; row < result->rows; row++) {
      Value *sum = &CELL(result, row, block_at(reader, turn));
      *sum = matrix_step(k, reader->fragments[turn % MAX_HELD],
                         CELL(operand, row, step_at(reader, turn)), *sum);
      const bool last_row = row + 1 == result->rows;
      if (last_row && reader->read < reader->blocks * reader->steps)
        fence(k);
      const int32_t reads = last_row ? read_until(k, reader, turn + 1 + READ_AHEAD) : 0;
      end_piece(k, shadow - reads * issue->vector);
    }
}

Value pack_fragment(Kernel *k, const Items *items, int32_t row, int32_t step) {
  Builder *b = k->b;
  Value pairs[FRAGMENT_REGISTERS];
  for (int32_t i = 0; i < FRAGMENT_REGISTERS; i++) {
    const int32_t first = step * fragment_items(&k->geometry) + 2 * i;
    if (first >= items->columns) {
      pairs[i] = int32(b, 0);
      continue;
    }
    const Value pair = make_vector(b, (Values){2, &CELL(items, row, first)});
    pairs[i] = anchor(k, bitcast(b, narrow(b, pair, k->geometry.matrix->input), b->i32));
    spend_vector(k, 1);
  }
  return make_vector(b, (Values){FRAGMENT_REGISTERS, pairs});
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
