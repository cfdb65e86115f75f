#include "tile/order.h"

void begin_stream(Kernel *k, Stream *stream) {
  stream->draft = begin_draft(k->b);
  stream->count = 0;
  stream->last_mark = k->b->emitted;
  k->stream = stream;
}

void end_stream(Kernel *k) {
  end_draft(k->b, &k->stream->draft);
  k->stream = NULL;
}

void end_piece(Kernel *k, int32_t cycles) {
  Stream *stream = k->stream;
  if (!stream || stream->count == MAX_PIECES)
    return;
  stream->pieces[stream->count].operations = k->b->emitted - stream->last_mark;
  stream->pieces[stream->count++].cycles = cycles;
  stream->last_mark = k->b->emitted;
}

void spend_vector(Kernel *k, int32_t instructions) {
  end_piece(k, instructions * k->geometry.design->issue.vector);
}

void spend_transcendental(Kernel *k) { end_piece(k, k->geometry.design->issue.transcendental); }

static int32_t total_cycles(const Stream *stream) {
  int32_t cycles = 0;
  for (int32_t i = 0; i < stream->count; i++)
    cycles += stream->pieces[i].cycles;
  return cycles;
}

void weave(Kernel *k, const Stream *product, const Stream *fill) {
  int32_t next = 0, excess = total_cycles(fill) - total_cycles(product);
  for (int32_t i = 0; i < product->count; i++) {
    place_from_draft(k->b, &product->draft, product->pieces[i].operations);
    fence(k);
    /* What cannot hide is spread evenly, which gives another wave the most room to overlap. */
    const int32_t shadow = product->pieces[i].cycles;
    const int32_t room = shadow + max_i32(excess, 0) / (product->count - i);
    int32_t used = 0;
    for (; next < fill->count && (!used || used + fill->pieces[next].cycles <= room); next++) {
      used += fill->pieces[next].cycles;
      place_from_draft(k->b, &fill->draft, fill->pieces[next].operations);
    }
    excess += shadow - used;
    fence(k);
  }
  finish_draft(k->b, &product->draft);
  finish_draft(k->b, &fill->draft);
}

void fence(Kernel *k) {
  emit_with(k->b, "rocdl.sched.barrier", NO_TYPE, NO_VALUES, "{mask = 0 : i32}");
}

Value anchor(Kernel *k, Value x) {
  emit_with(k->b, "llvm.inline_asm", NO_TYPE, VALUES(x),
            "{has_side_effects, asm_string = \"\", constraints = \"v\"}");
  return x;
}

Value recomputed(Kernel *k, Value x) {
  return emit_with(k->b, "llvm.inline_asm", type_of(x), VALUES(x),
                   "{has_side_effects, asm_string = \"\", constraints = \"=v,0\"}");
}

Value pinned_counter(Kernel *k, Value x) {
  return emit_with(k->b, "llvm.inline_asm", type_of(x), VALUES(x),
                   "{has_side_effects, asm_string = \"\", constraints = \"=s,0\"}");
}

/* Not an "s" constraint: LLVM aborts if it has put x in a vector register. */
Value as_scalar(Kernel *k, Value x) {
  return emit(k->b, "rocdl.readfirstlane", type_of(x), VALUES(recomputed(k, x)));
}

/* Not rocdl.barrier, which would wait for every copy in flight. */
void barrier(Kernel *k) {
  fence(k);
  emit(k->b, "rocdl.s.barrier", NO_TYPE, NO_VALUES);
  fence(k);
}

void settle_and_barrier(Kernel *k, int32_t copies_in_flight) {
  /* vmcnt is bits 15:14 and 3:0; expcnt, left at its maximum, 6:4; lgkmcnt, zero, 11:8. */
  const int32_t vmcnt = min_i32(copies_in_flight, 62); /* 63 means no wait */

  const int32_t counters = vmcnt / 16 << 14 | 0x70 | vmcnt % 16;
  fence(k);
  emit_named(k->b, "rocdl.s.waitcnt", NO_TYPE, NO_VALUES, "bitfield",
             parse_attribute(k->b, "%d : i32", counters));
  barrier(k);
}
