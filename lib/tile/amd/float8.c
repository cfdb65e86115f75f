#include "tile/amd/float8.h"

#include "tile/order.h"

Value pick_bytes(Builder *b, Value high, Value low, Value selector) {
  return emit_with(b, "llvm.call_intrinsic", b->i32, VALUES(high, low, selector),
                   "{intrin = \"llvm.amdgcn.perm\", op_bundle_sizes = array<i32>, "
                   "operandSegmentSizes = array<i32: 3, 0>}");
}

Value pick_fixed_bytes(Builder *b, Value high, Value low, uint32_t selector) {
  return pick_bytes(b, high, low, int32(b, selector));
}

static Value widen_natively(KernelBuilder *kb, DType type, Value word, bool high) {
  Builder *b = kb->b;
  static const char *const names[2][2] = {
      {"rocdl.cvt.scalef32.pk.f16.fp8", "rocdl.cvt.scalef32.pk.f16.bf8"},
      {"rocdl.cvt.scalef32.pk.bf16.fp8", "rocdl.cvt.scalef32.pk.bf16.bf8"}};
  const DType wide = kb->mma.matrix->input;
  return emit_with(b, names[wide == DTYPE_BF16][type == DTYPE_F8E5M2],
                   vector_type(element_type(b, wide), 2), VALUES(word, real(b, 1)),
                   high ? "{srcLoHiSel = true}" : "{srcLoHiSel = false}");
}

Value truncate_pair(KernelBuilder *kb, Value low, Value high) {
  Builder *b = kb->b;
  if (kb->mma.matrix->input == DTYPE_F16)
    return emit(b, "rocdl.cvt.pkrtz", vector_type(element_type(b, DTYPE_F16), 2),
                VALUES(low, high));
  low = bitcast(b, low, b->i32);
  high = bitcast(b, high, b->i32);
  return pick_bytes(b, high, low, int32(b, 0x07060302));
}

static Value widen_through_f32(KernelBuilder *kb, Value word, bool high) {
  Builder *b = kb->b;
  const Value pair = emit_with(b, "rocdl.cvt.pk.f32.fp8", vector_type(b->f32, 2), VALUES(word),
                               high ? "{wordSel = true}" : "{wordSel = false}");
  const Value low = vector_item(b, pair, 0);
  return truncate_pair(kb, low, vector_item(b, pair, 1));
}

Value widen_pair(KernelBuilder *kb, DType type, Value word, bool high) {
  return widens_natively(&kb->mma, type)            ? widen_natively(kb, type, word, high)
         : type == kb->mma.microarch->float8_to_f32 ? widen_through_f32(kb, word, high)
                                                    : (Value){0};
}

Value pack_float8(KernelBuilder *kb, const Value items[4]) {
  Builder *b = kb->b;
  Value word = emit(b, "llvm.mlir.poison", b->i32, NO_VALUES);
  for (int32_t i = 0; i < 4; i += 2) {
    word = emit_with(b, "rocdl.cvt.pk.fp8.f32", b->i32, VALUES(items[i], items[i + 1], word),
                     i ? "{wordSel = true}" : "{wordSel = false}");
  }
  anchor(kb, word);
  spend_vector(kb, 2);
  return word;
}
