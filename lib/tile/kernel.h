/* A kernel under construction, and the values that its lanes hold. */
#ifndef WAVEFUSE_TILE_KERNEL_H
#define WAVEFUSE_TILE_KERNEL_H

#include "ir/control.h"
#include "ir/values.h"
#include "plan/plan.h"
#include "tile/mma_layout.h"

typedef struct OpQueue OpQueue;
typedef struct Primitives Primitives;

typedef struct {
  MmaLayout mma;
  int32_t lds_bytes;
  int32_t registers;      /* an estimate, which decides whether to use accumulator registers */
  int32_t waves_per_simd; /* 0 leaves it to LLVM */
  bool packs_f32;         /* see packed.h; LLVM then packs math on whole blocks too */

  /* Of a pipeline: see pipeline.h. The producers are waves beyond those of `mma`. */
  int32_t producers, barriers_offset;
} KernelSpec;

static inline int32_t launched_threads(const KernelSpec *spec) {
  return (spec->mma.waves + spec->producers) * spec->mma.microarch->wave_size;
}

typedef struct {
  Builder *b;
  MmaLayout mma;
  const KernelSpec *spec;
  Plan *plan;
  Launch *launch; /* the plan's, of this kernel */
  const Primitives *primitives;
  MlirOperation function;
  OpQueue *queue; /* where work is being recorded, if anywhere */
  Value workgroup, wave, lane;
  Value lane_row, lane_group; /* within a block */
  Value depth_group;
  Value lds;
  bool is_producer;   /* then `mma` and `wave` count the producers alone */
  Value tiles_before; /* that a pipeline has passed on, for the workgroup's earlier work */
  Value works_before; /* how many work tiles that was */
} KernelBuilder;

enum { MAX_ROWS = 32, MAX_HELD = 512 };

/* One f32 for each of a lane's rows. */
typedef struct {
  int32_t count;
  Value at[MAX_ROWS];
} Rows;

/* A product's result, in blocks: vectors of f32, or of i32. */
typedef struct {
  int32_t rows, columns;
  Value at[MAX_HELD];
} Tile;

/* The same, item by item. */
typedef struct {
  int32_t rows, columns;
  Value at[MAX_HELD];
} Items;

/* The side of a product that stays in registers, in fragments: a column is a step. */
typedef struct {
  int32_t rows, columns;
  Value at[MAX_HELD];
  Value parked; /* if present, the address in LDS of the steps that follow: see `park_operand` */
} Operand;

typedef struct {
  Value fragment, scale; /* only a scaled instruction takes the scale */
  int32_t scale_byte;    /* which of the scale's bytes is the exponent */
} Factor;

#define CELL(held, row, column) ((held)->at[(row) * (held)->columns + (column)])
#define CARRY_CELLS(variables, held) carry(variables, (held)->at, (held)->rows *(held)->columns)

Tile zero_tile(KernelBuilder *kb, DType type, int32_t rows, int32_t blocks);
Items tile_items(KernelBuilder *kb, const Tile *tile);
Tile items_tile(KernelBuilder *kb, const Items *items);
Tile spread_rows(KernelBuilder *kb, const Rows *rows,
                 int32_t blocks); /* each in all its row's items */
void scale_rows(KernelBuilder *kb, Tile *tile, const Rows *factors);
Rows fill_rows(int32_t count, Value x);

#endif
