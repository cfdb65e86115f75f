#include "tile/buffer.h"

Value make_buffer(Kernel *k, Value start, Value bytes) {
  Builder *b = k->b;
  /* Any bound format; on later chips, also the range check by bytes. */
  const Value raw_format = int32(b, k->geometry.design->generation == GFX9 ? 0x20000 : 0x31004000);
  const Value no_stride = constant(b, b->i16, 0);
  return emit(b, "rocdl.make.buffer.rsrc", parse_type(b, "!llvm.ptr<8>"),
              VALUES(start, no_stride, widen(b, bytes), raw_format));
}

Value offset_if(Builder *b, Value condition, Value offset) {
  return is_present(condition) ? choose(b, condition, offset, int32(b, INT32_MIN)) : offset;
}

/* The scalar offset stays 0: the sources disagree on whether the range check counts it. */

Value load_from_buffer(Builder *b, Value buffer, Value offset, Type type) {
  const Value zero = int32(b, 0);
  return emit(b, "rocdl.raw.ptr.buffer.load", type, VALUES(buffer, offset, zero, zero));
}

void copy_to_lds(Builder *b, Value buffer, Value offset, Value place, int32_t lane_bytes) {
  const Value zero = int32(b, 0), size = int32(b, lane_bytes);
  emit_with(b, "rocdl.raw.ptr.buffer.load.lds", NO_TYPE,
            VALUES(buffer, place, size, offset, zero, zero, zero),
            "{alias_scopes = " COPY_SCOPE "}");
}
