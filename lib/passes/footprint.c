#include "passes/footprint.h"

#include "dialect/attributes.h"
#include "dialect/memrefs.h"
#include "ir/control.h"
#include "passes/host.h"

#include <mlir-c/BuiltinTypes.h>

static Value plus(Builder *b, Value x, Value y) { return apply_size_op(b, SIZE_ADD, x, y); }
static Value minus(Builder *b, Value x, Value y) { return apply_size_op(b, SIZE_SUBTRACT, x, y); }
static Value times(Builder *b, Value x, Value y) { return apply_size_op(b, SIZE_MULTIPLY, x, y); }

/* 1 or 0. */
static Value below(Builder *b, Value x, Value y) { return apply_size_op(b, SIZE_LESS, x, y); }

static Value reach(Builder *b, Progression axis) { return times(b, axis.stride, axis.last); }

void measure_footprint(Builder *b, Footprint *f) {
  if (is_present(f->start))
    return;
  const Type type = type_of(f->buffer);
  const int32_t bits = dtype_bits(dtype_of(mlirShapedTypeGetElementType(type)));
  if (!is_present(f->run)) {
    f->rank = is_dense(type) ? 0 : (int32_t)mlirShapedTypeGetRank(type);
    const Value all = buffer_elements(b, f->buffer);
    const Value elements = f->rank ? apply_constant(b, SIZE_MIN, all, 1) : all;
    f->run =
        apply_constant(b, SIZE_CEIL_DIVIDE, apply_constant(b, SIZE_MULTIPLY, elements, bits), 8);
  }
  f->start = buffer_address(b, f->buffer);
  f->end = plus(b, f->start, f->run);
  for (int32_t i = 0; i < f->rank; i++) {
    f->axes[i].stride = times(b, buffer_stride(b, f->buffer, i), f->run);
    f->axes[i].last = apply_constant(b, SIZE_SUBTRACT, buffer_axis(b, f->buffer, i), 1);
    f->end = plus(b, f->end, reach(b, f->axes[i]));
  }
}

/* Each axis must step over all that the axes with smaller strides cover. */
void require_nested(Builder *b, const Footprint *f) {
  for (const Progression *axis = f->axes; axis < f->axes + f->rank; axis++) {
    const Value past = apply_constant(b, SIZE_ADD, axis->stride, 1);
    Value covered = f->run;
    for (const Progression *other = f->axes; other < f->axes + f->rank; other++) {
      const Value is_inner = below(b, other->stride, other > axis ? past : axis->stride);
      covered = plus(b, covered, times(b, is_inner, reach(b, *other)));
    }
    require_at_most(b, times(b, covered, apply_constant(b, SIZE_MIN, axis->last, 1)), axis->stride,
                    format_line("%s overlaps itself", f->name));
  }
}

/* It is never negative. */
static Value modulo_period(Builder *b, Value x, Value period) {
  return minus(b, x, times(b, emit(b, "arith.floordivsi", b->i64, VALUES(x, period)), period));
}

static Value next_period(Builder *b, const Footprint pair[2], Value former) {
  Value period = host_integer(b, b->i64, 1);
  for (const Footprint *f = pair; f < pair + 2; f++)
    for (const Progression *axis = f->axes; axis < f->axes + f->rank; axis++)
      period = apply_size_op(b, SIZE_MAX_OF, period,
                             times(b, axis->stride, below(b, axis->stride, former)));
  return period;
}

/* Without the axes whose strides are multiples of the period. Returns the bytes that it spans. */
static Value fold(Builder *b, Footprint *f, Value period) {
  Value width = f->run;
  for (Progression *axis = f->axes; axis < f->axes + f->rank; axis++) {
    const Value stays = apply_constant(b, SIZE_MIN, modulo_period(b, axis->stride, period), 1);
    axis->last = times(b, axis->last, stays);
    width = plus(b, width, reach(b, *axis));
  }
  return width;
}

static Value pick(Builder *b, Value condition, Value x, Value y) {
  return emit(b, "arith.select", b->i64, VALUES(condition, x, y));
}

/* Slices of one tensor may interleave. Each stride, from the largest down, is taken as a period:
 * they are apart if each keeps to its own part of that. If the second can meet only one repeat of
 * the first, the smaller periods need look only at those two. Returns 1 if no period parts them. */
static Value may_meet(Builder *b, const Footprint *x, const Footprint *y) {
  Footprint pair[2] = {*x, *y};
  Value distance = minus(b, y->start, x->start), period = host_integer(b, b->i64, INT64_MAX);
  Value meets = host_integer(b, b->i64, 1);
  const Value zero = host_integer(b, b->i64, 0);
  for (int32_t round = 0; round < x->rank + y->rank; round++) {
    period = next_period(b, pair, period);
    Footprint folded[2] = {pair[0], pair[1]};
    const Value x_width = fold(b, &folded[0], period), y_width = fold(b, &folded[1], period);
    const Value to_y = modulo_period(b, distance, period), to_x = minus(b, period, to_y);
    const Value meets_last = below(b, to_y, x_width), meets_next = below(b, to_x, y_width);
    meets = times(b, meets, apply_size_op(b, SIZE_MAX_OF, meets_last, meets_next));

    const Value overflows = below(b, period, apply_size_op(b, SIZE_MAX_OF, x_width, y_width));
    const Value meets_many = is_less(b, zero, plus(b, overflows, times(b, meets_last, meets_next)));
    distance = pick(b, meets_many, distance, minus(b, to_y, times(b, period, meets_next)));
    for (int32_t side = 0; side < 2; side++)
      for (int32_t i = 0; i < pair[side].rank; i++)
        pair[side].axes[i].last =
            pick(b, meets_many, pair[side].axes[i].last, folded[side].axes[i].last);
  }
  return meets;
}

enum { PAIR_VALUES = 2 * (2 + 2 * MAX_RANK) };

/* Those that `may_meet` reads. Returns how many. */
static int32_t list_values(Footprint *x, Footprint *y, Value *places[PAIR_VALUES]) {
  int32_t count = 0;
  for (int32_t side = 0; side < 2; side++) {
    Footprint *f = side ? y : x;
    places[count++] = &f->start;
    places[count++] = &f->run;
    for (Progression *axis = f->axes; axis < f->axes + f->rank; axis++) {
      places[count++] = &axis->stride;
      places[count++] = &axis->last;
    }
  }
  return count;
}

static void define_may_meet(MlirLocation location, MlirBlock module, const char *name, Footprint x,
                            Footprint y) {
  Builder b;
  start_builder(&b, location, module);
  const MlirOperation function = begin_function(&b, name);
  Value *places[PAIR_VALUES];
  for (int32_t i = 0, count = list_values(&x, &y, places); i < count; i++)
    *places[i] = add_parameter(&b, b.i64);
  end_function(&b, function, may_meet(&b, &x, &y),
               parse_attribute(&b, "{linkage = #llvm.linkage<internal>, no_inline}"));
}

/* The code is long, so a module has one function for each pair of ranks. */
Value call_may_meet(Builder *b, Footprint *x, Footprint *y) {
  const Line name = format_line("wavefuse_may_meet_%d_%d", x->rank, y->rank);
  const MlirBlock module = module_without(b, name.text);
  if (module.ptr)
    define_may_meet(b->location, module, name.text, *x, *y);
  Value *places[PAIR_VALUES], arguments[PAIR_VALUES];
  const int32_t count = list_values(x, y, places);
  for (int32_t i = 0; i < count; i++)
    arguments[i] = *places[i];
  return emit_call(b, name.text, b->i64, (Values){count, arguments});
}
