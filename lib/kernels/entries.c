#include "kernels/entries.h"

#include "tile/order.h"

static const char *const offsets_of[] = {[QUERIES] = "cu_seqlens_q", [KEYS] = "cu_seqlens_k"};

Entries attention_entries(const Problem *problem) {
  const Attention *a = &problem->attention;
  return (Entries){problem->batch, a->heads_kv, {a->seq_q, a->seq_k}, heads_in_rows(a), a->varlen};
}

Matrix q_matrix(const Problem *problem) {
  const Attention *a = &problem->attention;
  Matrix q = left_matrix("q", problem->type, a->seq_q, a->dim_qk, a->trans_q);
  q.interleaved = heads_in_rows(a) ? a->heads_q : 0;
  return q;
}

static Matrix cached(const Attention *a, Matrix matrix) {
  matrix.interleaved = heads_in_rows(a) ? a->heads_kv : 0;
  if (a->page_size)
    matrix.pages = (Pages){"page_table", pages_per_entry(a), a->page_size, a->pages};
  return matrix;
}

static bool keys_are_rows(const Attention *a) { return a->trans_k || heads_in_rows(a); }

Matrix k_matrix(const Problem *problem) {
  const Attention *a = &problem->attention;
  return cached(a, right_matrix("k", k_type(problem), a->dim_qk, a->seq_k, keys_are_rows(a)));
}

Matrix v_matrix(const Problem *problem) {
  const Attention *a = &problem->attention;
  Matrix v = right_matrix(a->v_from_k ? "k" : "v", v_type(problem), a->seq_k, a->dim_v,
                          a->v_from_k ? !keys_are_rows(a) : a->trans_v);
  v.stored_outer = a->v_from_k ? a->dim_qk : 0;
  return cached(a, v);
}

void pass_offsets(const Plan *plan, Launch *launch) {
  for (Side side = QUERIES; side <= KEYS; side++)
    pass_tensor(plan, launch, offsets_of[side]);
}

static Value clamped_offset(Kernel *k, Side side, Value index, Value least, Value most) {
  return minimum(k->b, maximum(k->b, tensor_element(k, offsets_of[side], index), least), most);
}

Value packed_total(Kernel *k, const Entries *entries, Side side) {
  Builder *b = k->b;
  const Value zero = int32(b, 0), last = int32(b, entries->count);
  return clamped_offset(
      k, side, last, zero,
      int32(b, min_i64((int64_t)entries->count * entries->length[side], INT32_MAX)));
}

Entry find_entry(Kernel *k, const Entries *entries, Value head) {
  Builder *b = k->b;
  Entry entry = {*entries, head, head};
  entry.own_head = split_index(b, &entry.index, max_i32(entries->heads, 1));
  for (Side side = QUERIES; side <= KEYS; side++) {
    if (!entries->packed) {
      entry.first[side] = mul(b, widen(b, entry.index), entries->length[side]);
      entry.length[side] = int32(b, entries->length[side]);
      continue;
    }
    const Value total = packed_total(k, entries, side), next = add(b, entry.index, 1);
    const Value first = clamped_offset(k, side, entry.index, int32(b, 0), total);
    const Value length = sub(b, clamped_offset(k, side, next, first, total), first);
    entry.first[side] = widen(b, as_scalar(k, first));
    entry.length[side] = as_scalar(k, minimum(b, length, entries->length[side]));
    if (side == QUERIES)
      entry.total_queries = widen(b, as_scalar(k, total));
  }
  return entry;
}

void aim_at_entry(const Entry *entry, Side side, const Matrix *matrix, FeedView *view) {
  view->index = matrix->interleaved ? entry->own_head : entry->head;
  view->entry_start = matrix->pages.size ? entry->index : entry->first[side];
}

static Value element_at(Kernel *k, const char *name, Value index) {
  return advance(k->b, tensor_argument(k, name),
                 mul(k->b, index, dtype_bytes(tensor_dtype(k, name))));
}

/* x * count + index, where the index may be absent if there is only one. */
static Value within(Builder *b, Value x, int64_t count, Value index) {
  return count > 1 ? scale_add(b, x, count, widen(b, index)) : x;
}

static RowView rows_apart(Kernel *k, const Entry *entry, const char *name, const WaveRows *rows,
                          int32_t row_length, Piece piece) {
  Builder *b = k->b;
  RowView view = tensor_rows(k, name, rows, mul(b, entry->head, piece.parts), row_length,
                             piece.splits, piece.split);
  if (piece.parts > 1)
    view.origin = advance(
        b, view.origin, mul(b, widen(b, piece.part), view.member_stride * dtype_bytes(view.type)));
  view.member_stride *= piece.parts;
  return view;
}

RowView entry_rows(Kernel *k, const Entry *entry, Side side, const char *name, const WaveRows *rows,
                   int32_t row_length, Piece piece) {
  Builder *b = k->b;
  RowView view = rows_apart(k, entry, name, rows, row_length, piece);
  if (!entry->all.interleaved)
    return view;
  Value row = mul(b, within(b, entry->first[side], entry->all.heads, entry->own_head), rows->group);
  row = within(b, within(b, row, piece.parts, piece.part), piece.splits, piece.split);
  view.origin = element_at(k, name, mul(b, row, row_length));
  view.member_stride = (int64_t)piece.parts * piece.splits * row_length;
  view.row_stride = view.member_stride * rows->group * entry->all.heads;
  return view;
}

RowView lse_rows(Kernel *k, const Entry *entry, const char *name, const WaveRows *rows,
                 Piece piece) {
  Builder *b = k->b;
  RowView view = rows_apart(k, entry, name, rows, 1, piece);
  if (!entry->all.packed)
    return view;
  const Value result =
      within(b, widen(b, mul(b, entry->own_head, rows->group)), piece.parts, piece.part);
  view.origin =
      element_at(k, name, add(b, mul(b, result, entry->total_queries), entry->first[QUERIES]));
  view.member_stride = piece.parts;
  view.member_factor = entry->total_queries;
  return view;
}
