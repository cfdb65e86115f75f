#include "kernels/seq_info.h"

#include "tile/order.h"

static const TensorId offsets_of[] = {[QUERIES] = TENSOR_CU_SEQLENS_Q,
                                      [KEYS] = TENSOR_CU_SEQLENS_K};
static const TensorId used_lengths_of[] = {[QUERIES] = TENSOR_SEQUSED_Q, [KEYS] = TENSOR_SEQUSED_K};

/* Where nothing bounds a packed sequence but the total, room for the longest would be far too much.
 */
void add_query_workspace(Plan *plan, TensorId id, DType type, const BatchLayout *batch,
                         int64_t heads, Size columns, bool transposed) {
  static const char *const axes[2][2] = {{"(bh)rc", "(bh)cr"}, {"hrc", "hcr"}};
  const bool by_token = batch->packed && varies(batch->length[QUERIES]);
  const Size rows = by_token ? batch->total[QUERIES] : batch->length[QUERIES];
  add_shaped_tensor(&plan->tensors, tensor_name(id), ROLE_SCRATCH, type, axes[by_token][transposed],
                    (Shape){{batch->count, fixed_size(heads), rows, columns}});
}

Value sequence_offset(KernelBuilder *kb, Side side, Value index) {
  return tensor_element(kb, offsets_of[side], index);
}

static Value at_most(Builder *b, Value x, Value limit) {
  return bit_xor(b, binary(b, BELOW, limit, x), 1);
}

static Value previous_offset(KernelBuilder *kb, const SeqInfo *seq, Side side) {
  return sequence_offset(kb, side, maximum(kb->b, sub(kb->b, seq->index, 1), 0));
}

static Value is_in_order(KernelBuilder *kb, const SeqInfo *seq, Side side, Value previous,
                         Value first) {
  Builder *b = kb->b;
  return bit_or(b, at_most(b, previous, first),
                binary(b, BELOW, size_value(kb, seq->all.total[side]), previous));
}

Value starts_in_order(KernelBuilder *kb, const SeqInfo *seq, Side side) {
  const Value previous = previous_offset(kb, seq, side);
  return is_in_order(kb, seq, side, previous, sequence_offset(kb, side, seq->index));
}

/* Around one sequence. The batch's last is read only for the queries. */
typedef struct {
  Value previous, first, end, last;
} Offsets;

static Offsets load_offsets(KernelBuilder *kb, const SeqInfo *seq, Side side) {
  Offsets offsets = {previous_offset(kb, seq, side)};
  offsets.first = sequence_offset(kb, side, seq->index);
  offsets.end = sequence_offset(kb, side, add(kb->b, seq->index, 1));
  if (side == QUERIES)
    offsets.last = sequence_offset(kb, side, size_value(kb, seq->all.count));
  return offsets;
}

static void read_slot(KernelBuilder *kb, SeqInfo *seq, Side side, Offsets at) {
  Builder *b = kb->b;
  /* The last offset may set the LSE's stride, so no sequence's queries may pass it. One of 0 is
   * taken for padding, like one past the buffers. */
  if (side == QUERIES) {
    const Value counts = binary(b, BELOW, sub(b, at.last, 1), seq->total[side]);
    seq->total[side] = choose(b, counts, at.last, seq->total[side]);
  }
  seq->first[side] = at.first;
  seq->length[side] = sub(b, at.end, at.first);
  seq->is_valid = both(b, seq->is_valid, at_most(b, at.end, seq->total[side]));
  seq->is_valid = both(b, seq->is_valid, at_most(b, at.first, at.end));
  seq->is_valid = both(b, seq->is_valid, is_in_order(kb, seq, side, at.previous, at.first));
}

static void read_used_length(KernelBuilder *kb, SeqInfo *seq, Side side) {
  const Value slot = seq->length[side];
  seq->length[side] = tensor_element(kb, used_lengths_of[side], seq->index);
  if (!is_present(slot))
    return;
  seq->unused[side] = sub(kb->b, slot, seq->length[side]);
  seq->is_valid = both(kb->b, seq->is_valid, at_most(kb->b, seq->length[side], slot));
}

static void read_packed_sequence(KernelBuilder *kb, SeqInfo *seq) {
  Builder *b = kb->b;
  const Value zero = int32(b, 0);
  Offsets offsets[2] = {0};
  for (Side side = QUERIES; side <= KEYS; side++)
    if (kernel_tensor(kb, offsets_of[side]))
      offsets[side] = load_offsets(kb, seq, side);
  fence(kb); /* or LLVM would wait for some before it asks for the rest */
  for (Side side = QUERIES; side <= KEYS; side++) {
    seq->first[side] = zero;
    seq->total[side] = size_value(kb, seq->all.total[side]);
    if (kernel_tensor(kb, offsets_of[side]))
      read_slot(kb, seq, side, offsets[side]);
    if (kernel_tensor(kb, used_lengths_of[side]))
      read_used_length(kb, seq, side);
    const Value longest = size_value(kb, seq->all.length[side]);
    seq->is_valid = both(b, seq->is_valid, at_most(b, seq->length[side], longest));
  }
  for (Side side = QUERIES; side <= KEYS; side++) {
    seq->length[side] = choose(b, seq->is_valid, seq->length[side], zero);
    if (is_present(seq->unused[side]))
      seq->unused[side] = choose(b, seq->is_valid, seq->unused[side], zero);
  }
}

SeqInfo read_sequence(KernelBuilder *kb, const BatchLayout *batch, Value index) {
  SeqInfo seq = {*batch, index};
  if (batch->packed)
    read_packed_sequence(kb, &seq);
  for (Side side = QUERIES; side <= KEYS && !batch->packed; side++)
    seq.length[side] = size_value(kb, batch->length[side]);
  return seq;
}

SeqInfo find_sequence(KernelBuilder *kb, const BatchLayout *batch, Value index, Value own_head) {
  SeqInfo seq = read_sequence(kb, batch, index);
  seq.own_head = own_head;
  for (Side side = QUERIES; side <= KEYS && batch->packed; side++) {
    seq.total[side] = as_scalar(kb, seq.total[side]);
    seq.first[side] = as_scalar(kb, seq.first[side]);
    seq.length[side] = as_scalar(kb, seq.length[side]);
  }
  return seq;
}

Extent length_extent(const SeqInfo *seq, Side side) {
  return seq->all.packed || varies(seq->all.length[side])
             ? run_time_extent(seq->length[side])
             : fixed_extent(seq->all.length[side].value);
}

Value listed_tokens(KernelBuilder *kb, const SeqInfo *seq, Side side) {
  Builder *b = kb->b;
  if (!is_present(seq->unused[side]))
    return seq->length[side];
  const Value most = minimum(b, seq->unused[side], size_value(kb, seq->all.length[side]));
  return choose(b, equal(b, seq->length[side], 0), most, seq->length[side]);
}

Value cache_position(KernelBuilder *kb, const SeqInfo *seq) {
  return tensor_element(kb, TENSOR_CURRENT_SEQ_LEN, seq->index);
}

static Value head_on(Builder *b, const SeqInfo *seq, Side side) {
  return side == KEYS && seq->all.sharing ? quotient(b, seq->own_head, seq->all.sharing)
                                          : seq->own_head;
}

TensorRef sequence_ref(KernelBuilder *kb, const SeqInfo *seq, Side side, TensorId id,
                       int32_t heads) {
  Builder *b = kb->b;
  TensorRef ref = tensor_ref(kb, id);
  Extent *stride = &ref.strides[DIM_HEAD];
  if ((id == TENSOR_LSE || id == TENSOR_DLSE) && seq->all.packed && !is_fixed(*stride)) {
    const Value is_given = unequal(b, stride->factor, 0);
    stride->factor = choose(b, is_given, stride->factor, widen(b, seq->total[QUERIES]));
  }
  Coordinates at = {{seq->index, mul(b, head_on(b, seq, side), heads)}};
  if (find_dim(kernel_tensor(kb, id), DIM_BATCH) < 0)
    at.at[DIM_ROW] = seq->first[side];
  return move_ref(b, ref, at);
}

void aim_at_sequence(KernelBuilder *kb, const SeqInfo *seq, Side side, const Matrix *matrix,
                     LoaderView *view) {
  if (!matrix->pages.size) {
    view->matrix = sequence_ref(kb, seq, side, matrix->tensor, max_i32(view->members, 1));
    return;
  }
  view->page_table = sequence_ref(kb, seq, side, TENSOR_PAGE_TABLE, 0).origin;
  const Coordinates head = {{[DIM_HEAD] = head_on(kb->b, seq, side)}};
  view->matrix = move_ref(kb->b, tensor_ref(kb, matrix->tensor), head);
}

TensorView operand_view(KernelBuilder *kb, const SeqInfo *seq, Side side, const Matrix *matrix,
                        TensorId id, const WaveRows *rows) {
  TensorView view =
      view_rows(kb, sequence_ref(kb, seq, side, id, rows->group), rows, matrix->extent[AXIS_K]);
  view.gather = matrix->gather.bytes ? &matrix->gather : NULL;
  return view;
}
