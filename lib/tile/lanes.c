#include "tile/lanes.h"

#include "tile/order.h"

enum { BATCH = 4 };

Value from_other_group(Kernel *k, Value x, int32_t apart) {
  Builder *b = k->b;
  const Value bits = bitcast(b, x, b->i32);
  if (k->geometry.design->generation == GFX9) {
    const Value source = mul(b, bit_xor(b, k->lane, apart), 4);
    return bitcast(b, emit(b, "rocdl.ds_bpermute", b->i32, VALUES(source, bits)), type_of(x));
  }
  const Value low_lanes = int32(b, 0x76543210), high_lanes = int32(b, 0xFEDCBA98);
  return bitcast(b,
                 emit_with(b, "rocdl.permlanex16", b->i32,
                           VALUES(bits, bits, low_lanes, high_lanes),
                           "{fi = false, boundControl = false}"),
                 type_of(x));
}

/* Leaves the lower lane's value in `x` and returns the upper one's, in both lanes. */
static Value swap_with_other_group(Kernel *k, Value *x, int32_t apart) {
  Builder *b = k->b;
  const Value bits = bitcast(b, *x, b->i32);
  const Value pair = emit_with(b, apart == 16 ? "rocdl.permlane16.swap" : "rocdl.permlane32.swap",
                               parse_type(b, "!llvm.struct<(i32, i32)>"), VALUES(bits, bits),
                               "{fi = false, boundControl = false}");
  const Value low =
      emit_with(b, "llvm.extractvalue", b->i32, VALUES(pair), "{position = array<i64: 0>}");
  const Value high =
      emit_with(b, "llvm.extractvalue", b->i32, VALUES(pair), "{position = array<i64: 1>}");
  *x = bitcast(b, low, type_of(*x));
  return bitcast(b, high, type_of(*x));
}

Value across_row(Kernel *k, BinaryOp op, Value x) {
  const Design *design = k->geometry.design;
  for (int32_t apart = k->geometry.matrix->size; apart < design->wave_size; apart *= 2) {
    const Value other =
        design->swaps_lanes ? swap_with_other_group(k, &x, apart) : from_other_group(k, x, apart);
    x = binary(k->b, op, x, other);
  }
  return x;
}

Value lanes_where(Kernel *k, Value condition) {
  return emit(k->b, "rocdl.ballot", integer_type(k->b, k->geometry.design->wave_size),
              VALUES(condition));
}

static Value own_bit(Kernel *k, Value lanes) {
  return emit_with(k->b, "llvm.call_intrinsic", k->b->i1, VALUES(lanes),
                   "{intrin = \"llvm.amdgcn.inverse.ballot\", op_bundle_sizes = array<i32>, "
                   "operandSegmentSizes = array<i32: 1, 0>}");
}

/* A select straight after its compare needs a wait state, so they go in batches. Only the round
 * trip through a ballot keeps LLVM from pairing them up again. */
void replace_columns(Kernel *k, Items *items, int32_t row, BinaryOp side, Value bound,
                     Value replacement) {
  Builder *b = k->b;
  const int32_t run = k->geometry.matrix->run;
  const Value own_bound = recomputed(k, sub(b, bound, mul(b, k->lane_group, run)));
  for (int32_t first = 0; first < items->columns; first += BATCH) {
    Value hidden[BATCH];
    for (int32_t i = 0; i < BATCH; i++) {
      const Value column = int32(b, item_column(&k->geometry, first + i));
      hidden[i] = lanes_where(k, binary(b, side, column, own_bound));
    }
    fence(k);
    for (int32_t i = 0; i < BATCH; i++) {
      Value *item = &CELL(items, row, first + i);
      *item = choose(b, own_bit(k, hidden[i]), replacement, *item);
    }
    fence(k);
  }
}

int32_t across_waves_lds_bytes(const Geometry *g, int32_t count) {
  return round_up(count, BATCH) * g->waves * g->design->wave_size * (int32_t)sizeof(float);
}

void across_waves(Kernel *k, BinaryOp op, int32_t members, Value *values, int32_t count) {
  Builder *b = k->b;
  const int32_t lane_bytes = BATCH * sizeof(float), others = k->geometry.waves / members;
  const int32_t batch_bytes = k->geometry.design->wave_size * lane_bytes;
  const int32_t wave_bytes = ceil_div(count, BATCH) * batch_bytes;
  const Value lane = advance(b, k->lds, mul(b, k->lane, lane_bytes));
  const Value own = advance(b, lane, mul(b, k->wave, wave_bytes));
  const Value team = advance(b, lane, mul(b, modulo(b, k->wave, others), wave_bytes));

  settle_and_barrier(k, 0);
  for (int32_t first = 0; first < count; first += BATCH) {
    Value batch[BATCH];
    for (int32_t i = 0; i < BATCH; i++)
      batch[i] = values[min_i32(first + i, count - 1)];
    const Value place = advance_by(b, own, first / BATCH * batch_bytes);
    store(b, place, make_vector(b, (Values){BATCH, batch}), lane_bytes);
  }
  settle_and_barrier(k, 0);
  for (int32_t first = 0; first < count; first += BATCH) {
    const int32_t end = min_i32(first + BATCH, count);
    for (int32_t member = 0; member < members; member++) {
      const int32_t offset = member * others * wave_bytes + first / BATCH * batch_bytes;
      const Value batch =
          load(b, advance_by(b, team, offset), vector_type(b->f32, BATCH), lane_bytes);
      for (int32_t i = first; i < end; i++) {
        const Value x = vector_item(b, batch, i - first);
        values[i] = member ? binary(b, op, values[i], x) : x;
      }
    }
    /* Or LLVM would read everything first, and spill it. */
    for (int32_t i = first; i < end; i++)
      anchor(k, values[i]);
    fence(k);
  }
}

Value fast_exp2(Kernel *k, Value x) { return emit(k->b, "rocdl.exp2", k->b->f32, VALUES(x)); }
Value fast_log2(Kernel *k, Value x) { return emit(k->b, "rocdl.log", k->b->f32, VALUES(x)); }
Value fast_reciprocal(Kernel *k, Value x) { return emit(k->b, "rocdl.rcp", k->b->f32, VALUES(x)); }
