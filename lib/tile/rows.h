/* Rows in global memory that go straight to or from the lanes that own them. */
#ifndef WAVEFUSE_TILE_ROWS_H
#define WAVEFUSE_TILE_ROWS_H

#include "tile/kernel.h"

typedef struct {
  DType type;
  Value tensor;
  int32_t row_length;
  int32_t tile_length; /* first_column is a multiple of it */
  Value first_column;
  int32_t count;
  Value index[MAX_ROWS];  /* i64; of some row of the tensor, even where the lane has none */
  Value wanted[MAX_ROWS]; /* whether to store it */
} RowView;

/* Columns past the end are zero. */
Operand load_operand(Kernel *k, const RowView *view, int32_t run);

void store_tile(Kernel *k, const RowView *view, const Tile *tile);

/* Stores one f32 for each row, which all its lanes must agree on, in this column. */
void store_rows(Kernel *k, const RowView *view, const Rows *rows, int32_t column);

#endif
