#include "kernels/attention/bad_sequences.h"

#include "kernels/kv_iterator.h"
#include "tile/lanes.h"
#include "tile/order.h"

#include <math.h>

enum { MOST_LOADS_IN_FLIGHT = 8 };

static Value dim_value(KernelBuilder *kb, const Tensor *tensor, Dim dim) {
  return size_value(kb, dim_size(&kb->plan->sizes, tensor, dim));
}

static void fill_with_nan(KernelBuilder *kb, const SeqInfo *seq, Side side, TensorId id,
                          Range tokens) {
  Builder *b = kb->b;
  const Tensor *tensor = kernel_tensor(kb, id);
  const TensorRef ref = sequence_ref(kb, seq, side, id, 0);
  const Value heads = dim_value(kb, tensor, DIM_HEAD), columns = dim_value(kb, tensor, DIM_COLUMN);
  Value head = int32(b, 0);
  if (id == TENSOR_LSE) /* its heads may be as close as the last offset */
    tokens.count = minimum(b, tokens.count, sub(b, seq->total[side], tokens.first));
  const Range rows = {head, is_packed(tensor) ? tokens.count : dim_value(kb, tensor, DIM_ROW)};
  Variables carried = {1, {&head}};
  const Scope loop = begin_loop(b, less(b, head, heads), &carried);
  fill_matrix(kb, move_ref(b, ref, (Coordinates){{[DIM_HEAD] = head}}), rows, columns, NAN);
  head = add(b, head, 1);
  end_loop(b, &loop, less(b, head, heads));
}

/* Up to the nearest later offset, so that a wrong end spares the sequences after it. The batch's
 * last offset starts none, and may itself be what is wrong. */
static Range claimed_tokens(KernelBuilder *kb, const SeqInfo *seq, Side side) {
  Builder *b = kb->b;
  const Value first = sequence_offset(kb, side, seq->index),
              sequences = size_value(kb, seq->all.count);
  const Value total = size_value(kb, seq->all.total[side]),
              last = sequence_offset(kb, side, sequences);
  Value later = add(b, seq->index, 1);
  const Value own_end = sequence_offset(kb, side, later);
  Value end = choose(b, less(b, own_end, first), total, minimum(b, own_end, total));
  Variables carried = {2, {&end, &later}};
  const Scope loop = begin_loop(b, less(b, later, sequences), &carried);
  const Value offset = sequence_offset(kb, side, later), nearer = minimum(b, offset, end);
  const Value is_earlier = less(b, offset, first);
  end = choose(b, bit_or(b, is_earlier, equal(b, offset, last)), end, nearer);
  later = add(b, later, 1);
  end_loop(b, &loop, less(b, later, sequences));
  const Value count = sub(b, end, first), zero = int32(b, 0);
  const Value has_rows = bit_and(b, binary(b, BELOW, first, total), starts_in_order(kb, seq, side));
  return (Range){first, choose(b, has_rows, count, zero)};
}

void fill_if_invalid(KernelBuilder *kb, const WorkTile *work, Side side, const TensorId *results) {
  Builder *b = kb->b;
  const SeqInfo *seq = &work->seq;
  if (!seq->all.packed || kb->is_producer)
    return;
  const Value places[] = {work->first_row, work->first_column, work->split.index, work->split.part};
  Value place = seq->own_head;
  for (int32_t i = 0; i < COUNT_OF(places); i++)
    place = bit_or(b, place, places[i]);
  const Value is_first = equal(b, place, 0);
  const Scope invalid =
      begin_if(b, bit_and(b, is_first, bit_xor(b, seq->is_valid, 1)), RARELY, NULL);
  const Range tokens = claimed_tokens(kb, seq, side);
  for (; *results; results++)
    if (kernel_tensor(kb, *results))
      fill_with_nan(kb, seq, side, *results, tokens);
  end_if(b, &invalid);
}

static Rows load_pages(KernelBuilder *kb, const CacheCheck *check, Value skipped) {
  Builder *b = kb->b;
  const Value lane = add(b, recomputed(kb, kb->lane), skipped);
  const Value last = sub(b, add(b, check->columns.first, check->columns.count), 1);
  Rows pages = {check->pages.count};
  for (int32_t i = 0; i < pages.count; i++) {
    Value column = add(b, add(b, check->columns.first, lane), i * kb->mma.microarch->wave_size);
    column = maximum(b, minimum(b, column, last), 0);
    pages.at[i] = load_at(b, check->table, (Coordinates){{[DIM_COLUMN] = column}});
  }
  return pages;
}

CacheCheck begin_cache_check(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work,
                             Range keys) {
  Builder *b = kb->b;
  const Problem *problem = p->problem;
  const Attention *a = &problem->attention;
  const Size *lengths = work->seq.all.length;
  CacheCheck check = {problem};
  if (a->with_position) {
    const Value position = cache_position(kb, &work->seq);
    check.is_bad = greater(b, position, sub(b, size_value(kb, lengths[KEYS]), 1));
  }
  if (!a->page_size)
    return check;
  const Value first = quotient(b, keys.first, a->page_size), zero = int32(b, 0);
  const Value end = add(b, add(b, keys.first, keys.count), a->page_size - 1);
  const Value count = sub(b, quotient(b, end, a->page_size), first);
  const Range all = {first, choose(b, greater(b, keys.count, 0), count, zero)};
  check.columns = part_of_range(kb, all, 1, work->split.count, work->split.index);
  /* An empty split may start past the table. */
  const Size columns = size_ceil_div(lengths[KEYS], a->page_size);
  check.columns.first = minimum(b, check.columns.first, size_value(kb, size_sub(columns, 1)));
  check.table = sequence_ref(kb, &work->seq, KEYS, TENSOR_PAGE_TABLE, 0);
  const Size spanned = size_sub(size_add(keys_spanned(problem), lengths[QUERIES]), 1);
  const Size pages = size_min(size_add(size_ceil_div(spanned, a->page_size), 1), columns);
  const Size least_splits = has_slots(&p->scheduler) ? fixed_size(1) : p->scheduler.splits;
  const Size loads =
      size_ceil_div(size_ceil_div(pages, least_splits), kb->mma.microarch->wave_size);
  check.pages.count = (int32_t)min_i64(loads.value, MOST_LOADS_IN_FLIGHT);
  check.has_more = !size_at_most(loads, check.pages.count);
  check.pages = load_pages(kb, &check, zero);
  return check;
}

static Value any_outside_pool(KernelBuilder *kb, const Problem *problem, const Rows *pages,
                              Value found) {
  const Value last = size_value(kb, size_sub(problem_size(problem, DYNAMIC_NUM_PAGES), 1));
  for (int32_t i = 0; i < pages->count; i++)
    found = bit_or(kb->b, found, binary(kb->b, BELOW, last, pages->at[i]));
  return found;
}

Value finish_cache_check(KernelBuilder *kb, const CacheCheck *check) {
  Builder *b = kb->b;
  if (!check->problem->attention.page_size)
    return check->is_bad;
  const int32_t round = check->pages.count * kb->mma.microarch->wave_size;
  Value stray = any_outside_pool(kb, check->problem, &check->pages, constant(b, b->i1, 0));
  if (check->has_more) {
    Value done = int32(b, round);
    Variables carried = {2, {&done, &stray}};
    const Scope loop = begin_loop(b, less(b, done, check->columns.count), &carried);
    const Rows pages = load_pages(kb, check, done);
    stray = any_outside_pool(kb, check->problem, &pages, stray);
    done = add(b, done, round);
    end_loop(b, &loop, less(b, done, check->columns.count));
  }
  stray = unequal(b, lanes_where(kb, bit_and(b, stray, greater(b, check->columns.count, 0))), 0);
  stray = is_present(check->is_bad) ? bit_or(b, check->is_bad, stray) : stray;
  return unequal(b, as_scalar(kb, extend(b, stray, b->i32)), 0);
}
