/* Rows in global memory that go to or from the wave that owns them. */
#ifndef WAVEFUSE_TILE_ROWS_H
#define WAVEFUSE_TILE_ROWS_H

#include "tile/loader_types.h"

/* A wave's rows, of a list that deals them to `group` matrices in turn. Those past the end stand in
 * for the last one, and are not stored. */
typedef struct {
  Value first;
  int32_t count, group;
  bool ragged; /* some wave's rows go past the end */
  Extent end;
} WaveRows;

/* The i32 position, in its matrix, of one of the wave's rows. */
Value row_position(Builder *b, const WaveRows *rows, Value row);

/* Those of the lane's own rows. */
Rows lane_positions(KernelBuilder *kb, const WaveRows *rows);

/* The i32 index of the matrix that each of the lane's rows is in, counting from group 0. */
Rows lane_matrices(KernelBuilder *kb, const WaveRows *rows, Value group);

/* The element of an f32 tensor of [groups, group] that belongs to each of the lane's rows. */
Rows member_elements(KernelBuilder *kb, TensorId id, const WaveRows *rows, Value group);

/* A wave's rows of a tensor. A group's matrices are consecutive heads. */
typedef struct {
  WaveRows rows;
  TensorRef ref; /* at the first position of the group's first matrix */
  Extent row_length;
  int32_t tile_length; /* first_column is a multiple of it */
  Value first_column;
  const Gather *gather; /* for loads, in place of the strides; may be null */
} TensorView;

/* If the row length is fixed, the view is of whole rows. */
TensorView view_rows(KernelBuilder *kb, TensorRef ref, const WaveRows *rows, Size row_length);

/* Of the start of the lane's row in one of the wave's blocks. */
Value lane_address(KernelBuilder *kb, const TensorView *view, Value lane_row, int32_t block);

/* The most elements of a run that one aligned access can move without crossing the end of a row. */
int32_t access_width(const TensorView *view, int32_t run);

/* For the product with this loader's tiles. Columns past the end are zero. If it is `halved`, and
 * each lane group would hold all of the depth, each takes half, and `multiply` joins them. */
Operand load_operand(KernelBuilder *kb, const TensorView *view, const LoaderSpec *partner,
                     bool halved);

void store_tile(KernelBuilder *kb, const TensorView *view, const Tile *tile);

/* The same by way of a staging area in LDS, so that each access covers whole cache lines. Loading
 * takes two calls, between which other work may start. */
Operand fetch_lines(KernelBuilder *kb, const TensorView *view);
Operand lines_to_operand(KernelBuilder *kb, const TensorView *view, const Operand *lines,
                         const LoaderSpec *partner, int32_t staging);
void store_tile_by_lines(KernelBuilder *kb, const TensorView *view, const Tile *tile,
                         int32_t staging);
bool can_move_by_lines(DType type, Size row_length);
int32_t staging_bytes(const MmaLayout *mma);

/* The workgroup starts to copy the view's rows, which must be whole and able to move by lines, to
 * this offset in LDS. From there the waves later read theirs, which follow one another. */
void copy_rows(KernelBuilder *kb, const TensorView *view, int32_t offset);
Operand read_copied_rows(KernelBuilder *kb, const TensorView *view, const LoaderSpec *partner,
                         int32_t offset);
int32_t copied_row_pitch(DType type, int32_t length);

/* The workgroup brings the view's rows, whose columns are contiguous, into the cache. */
void prefetch_rows(KernelBuilder *kb, const TensorView *view);

/* One f32 for each row. */
Rows load_rows(KernelBuilder *kb, const TensorView *view);

/* Stores one f32 for each row, which all its lanes must agree on, in this column. */
void store_rows(KernelBuilder *kb, const TensorView *view, const Rows *rows, int32_t column);

#endif
