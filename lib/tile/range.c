#include "tile/range.h"

#include "tile/order.h"

Range scalar_range(Kernel *k, Range range) {
  range.first = as_scalar(k, range.first);
  range.count = as_scalar(k, range.count);
  return range;
}

Range part_of_range(Kernel *k, Range range, int32_t tile, int32_t parts, Value part) {
  Builder *b = k->b;
  if (parts == 1)
    return range;
  const Value length =
      mul(b, quotient(b, add(b, range.count, parts * tile - 1), parts * tile), tile);
  const Value skipped = mul(b, part, length), first = add(b, range.first, skipped);
  return scalar_range(
      k, (Range){first, maximum(b, minimum(b, sub(b, range.count, skipped), length), 0)});
}

Range overlap(Kernel *k, Range x, Range y) {
  Builder *b = k->b;
  const Value first = maximum(b, x.first, y.first), x_end = add(b, x.first, x.count);
  const Value end = minimum(b, x_end, add(b, y.first, y.count));
  return (Range){first, maximum(b, sub(b, end, first), 0)};
}
