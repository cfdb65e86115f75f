#include "tile/nvidia/matrix.h"

#include "tile/nvidia/ptx.h"
#include "tile/primitives.h"

#include <mlir-c/BuiltinTypes.h>

Value read_blocks(KernelBuilder *kb, Value address, bool transposed, bool half) {
  Builder *b = kb->b;
  const int32_t count = half ? FRAGMENT_WORDS / 2 : FRAGMENT_WORDS;
  Rows words = fill_rows(FRAGMENT_WORDS, int32(b, 0));
  const Line text = format_line("ldmatrix.sync.aligned.m8n8.x%d%s.shared.b16 %s, [$%d];", count,
                                transposed ? ".trans" : "", ptx_vector(0, count).text, count);
  emit_ptx(b, &(Ptx){text.text, VALUES(emit(b, "llvm.ptrtoint", b->i32, VALUES(address))), count,
                     b->i32, words.at});
  return make_vector(b, (Values){words.count, words.at});
}

static Value as_double(Builder *b, Value vector, int32_t index) {
  return emit(b, "llvm.fpext", mlirF64TypeGet(b->context),
              VALUES(bitcast(b, vector_item(b, vector, index), b->f32)));
}

static Value multiply_doubles(Builder *b, Value streamed, Value held, Value sum) {
  Value items[BLOCK_ITEMS];
  for (int32_t i = 0; i < BLOCK_ITEMS; i++)
    items[i] = as_double(b, sum, i);
  for (int32_t i = 0; i < FRAGMENT_WORDS; i++) {
    const Value x = as_double(b, held, i), y = as_double(b, streamed, i);
    emit_ptx(
        b, &(Ptx){"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {$0, $1}, {$2}, {$3}, {$0, $1};",
                  VALUES(x, y), BLOCK_ITEMS, NO_TYPE, items});
  }
  for (int32_t i = 0; i < BLOCK_ITEMS; i++)
    items[i] = to_real(b, items[i]);
  return row_sums(b, items, 0);
}

/* Hopper has FP8 only in wgmma. Each word of it becomes the f16 of one instruction. */
static Value as_halves(KernelBuilder *kb, Value fragment) {
  Builder *b = kb->b;
  const DType type = kb->mma.matrix->input;
  if (!dtype_is_float8(type))
    return fragment;
  Value words[2 * FRAGMENT_WORDS];
  for (int32_t i = 0; i < COUNT_OF(words); i++)
    words[i] = bitcast(
        b, kb->primitives->widen_pair(kb, type, vector_item(b, fragment, i / 2), i % 2), b->i32);
  return make_vector(b, (Values){COUNT_OF(words), words});
}

void multiply_by_mma(KernelBuilder *kb, Value streamed, const Value *held, Value *sums,
                     int32_t depth) {
  Builder *b = kb->b;
  const MatrixInstruction *matrix = kb->mma.matrix;
  if (matrix->call == CALL_DOUBLE_MMA) {
    for (int32_t row = 0; row < instruction_rows(&kb->mma); row++)
      sums[row] = multiply_doubles(b, streamed, held[row], sums[row]);
    return;
  }
  const Line text = format_line("mma.sync.aligned.m16n8k16.row.col.f32.%s.f32 {$0, $1, $2, $3}, "
                                "{$4, $5, $6, $7}, {$8, $9}, {$0, $1, $2, $3};",
                                matrix->name);
  Value items[PAIR * BLOCK_ITEMS], inputs[HELD_WORDS + 2];
  Value rows[PAIR];
  for (int32_t row = 0; row < PAIR; row++)
    rows[row] = as_halves(kb, held[row]);
  streamed = as_halves(kb, streamed);
  split_sums(b, sums, items);
  for (int32_t part = 0; part < ceil_div(depth, matrix->depth); part++) {
    held_words(b, rows, part, inputs);
    for (int32_t i = 0; i < 2; i++)
      inputs[HELD_WORDS + i] = vector_item(b, streamed, 2 * part + i);
    emit_ptx(b, &(Ptx){text.text, {COUNT_OF(inputs), inputs}, COUNT_OF(items), NO_TYPE, items});
  }
  for (int32_t row = 0; row < PAIR; row++)
    sums[row] = row_sums(b, items, row);
}
