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

void await_products(Kernel *k, const Tile *result) {
  const int32_t count = result->rows * result->columns;
  for (int32_t i = 0; i < count; i++)
    anchor(k, result->at[i]);
  fence(k);
  for (int32_t i = 0; i < count; i++)
    anchor(k, as_scalar(k, bitcast(k->b, vector_item(k->b, result->at[i], 0), k->b->i32)));
  fence(k);
}

/* Not rocdl.barrier, which would wait for every copy in flight. */
void barrier(Kernel *k) {
  fence(k);
  emit(k->b, "rocdl.s.barrier", NO_TYPE, NO_VALUES);
  fence(k);
}

static void wait_for_lds(Kernel *k, int32_t copies_in_flight) {
  enum { ANY = 63, GFX11_LGKMCNT_0 = 0xFC07 };
  const Design *design = k->geometry.design;
  if (design->generation == GFX12) {
    emit_with(k->b, "rocdl.s.wait.dscnt", NO_TYPE, NO_VALUES, "{count = 0 : i16}");
    return;
  }
  /* On gfx9, vmcnt is bits 15:14 and 3:0; expcnt, left at its maximum, 6:4; lgkmcnt, zero, 11:8. */
  const int32_t vmcnt = design->copies_to_lds ? min_i32(copies_in_flight, ANY - 1) : ANY;
  const int32_t counters =
      design->generation == GFX11 ? GFX11_LGKMCNT_0 : vmcnt / 16 << 14 | 0x70 | vmcnt % 16;
  emit_named(k->b, "rocdl.s.waitcnt", NO_TYPE, NO_VALUES, "bitfield",
             parse_attribute(k->b, "%d : i32", counters));
}

void settle_and_barrier(Kernel *k, int32_t copies_in_flight) {
  fence(k);
  /* A barrier alone does not stop LLVM from sinking an earlier read into a later block. */
  emit_with(k->b, "llvm.inline_asm", NO_TYPE, NO_VALUES,
            "{has_side_effects, asm_string = \"\", constraints = \"~{memory}\"}");
  wait_for_lds(k, copies_in_flight);
  barrier(k);
}
