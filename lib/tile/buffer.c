#include "tile/buffer.h"

#include "tile/primitives.h"

Value make_buffer(Kernel *k, Value start, Value bytes) {
  return k->primitives->make_buffer(k, start, bytes);
}

Value offset_if(Builder *b, Value condition, Value offset) {
  return is_present(condition) ? choose(b, condition, offset, int32(b, INT32_MIN)) : offset;
}

Value load_from_buffer(Kernel *k, Value buffer, Value offset, Type type) {
  return k->primitives->load_from_buffer(k->b, buffer, offset, type);
}

void copy_to_lds(Kernel *k, Value buffer, Value offset, Value place, int32_t lane_bytes) {
  k->primitives->copy_to_lds(k->b, buffer, offset, place, lane_bytes);
}

void end_copies(Kernel *k) {
  if (k->primitives->end_copies)
    k->primitives->end_copies(k->b);
}

int32_t counted_copies(const Geometry *g, int32_t copies) {
  return primitives_of(g)->end_copies ? 1 : copies;
}
