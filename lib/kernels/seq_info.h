/* Where a sequence's rows and keys lie. A product's batch counts as sequences of one head. */
#ifndef WAVEFUSE_KERNELS_SEQ_INFO_H
#define WAVEFUSE_KERNELS_SEQ_INFO_H

#include "tile/rows.h"

typedef enum { QUERIES, KEYS } Side;

static inline Side other_side(Side side) { return side == QUERIES ? KEYS : QUERIES; }

typedef struct {
  Size count;
  int32_t heads;   /* of K and V, in a sequence */
  Size length[2];  /* by side; if they are packed, the most */
  bool packed;     /* each follows the last, at offsets that only the device knows */
  Size total[2];   /* if so, the tokens that the tensors hold */
  int32_t sharing; /* if not 0, `heads` counts query heads, of which so many share a K and a V */
} BatchLayout;

/* With a row for each query of so many heads. Unless transposed, its columns are contiguous. */
void add_query_workspace(Plan *plan, TensorId id, DType type, const BatchLayout *batch,
                         int64_t heads, Size columns, bool transposed);

/* One head of K and V, and its sequence. A packed sequence uses the start of its slot, which
 * is the tokens between its offsets. If those fall or pass the end of a buffer, or if its length
 * passes the slot or the longest, it is not valid, and has no rows and no keys. */
typedef struct {
  BatchLayout all;
  Value index, own_head;              /* the sequence's, and the head's within it */
  Value length[2];                    /* by side, in tokens */
  Value is_valid, first[2], total[2]; /* only if the sequences are packed */
  Value unused[2];                    /* the rest of its slot; absent if there cannot be any */
} SeqInfo;

/* Each lane may read another, and gets no head. */
SeqInfo read_sequence(KernelBuilder *kb, const BatchLayout *batch, Value index);

/* The one that a whole wave works on. */
SeqInfo find_sequence(KernelBuilder *kb, const BatchLayout *batch, Value index, Value own_head);

/* The sequence's length, which is fixed if all have the same. */
Extent length_extent(const SeqInfo *seq, Side side);

/* Those that a work list gives tiles: the sequence's own or, if it has none, some of its unused
 * ones, since the tiles clear those. */
Value listed_tokens(KernelBuilder *kb, const SeqInfo *seq, Side side);

/* As the tensors hold them, unchecked. */
Value sequence_offset(KernelBuilder *kb, Side side, Value index);
Value cache_position(KernelBuilder *kb, const SeqInfo *seq);

/* False if the sequence starts before the previous one, and so among rows that others own. A
 * previous offset outside the buffers is itself the wrong one, and does not count. */
Value starts_in_order(KernelBuilder *kb, const SeqInfo *seq, Side side);

/* At the sequence's first token, in a tensor that has so many heads for each of K's. */
TensorRef sequence_ref(KernelBuilder *kb, const SeqInfo *seq, Side side, TensorId id,
                       int32_t heads);

/* Sets the view's `matrix` and `page_table`. */
void aim_at_sequence(KernelBuilder *kb, const SeqInfo *seq, Side side, const Matrix *matrix,
                     LoaderView *view);

/* Of a tensor that has the shape of this operand, whose tokens are its AXIS_MN. */
TensorView operand_view(KernelBuilder *kb, const SeqInfo *seq, Side side, const Matrix *matrix,
                        TensorId id, const WaveRows *rows);

#endif
