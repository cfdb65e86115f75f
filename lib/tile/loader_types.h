/* What a TileLoader loads, in which shape, and its state. `loader.h` says what it does. */
#ifndef WAVEFUSE_TILE_LOADER_TYPES_H
#define WAVEFUSE_TILE_LOADER_TYPES_H

#include "tile/gather.h"
#include "tile/lds_layout.h"
#include "tile/tensor_ref.h"
#include "tile/tile_list.h"

/* Rows that lie in a pool of pages. Each sequence has a row of the table, which lists its own.
 */
typedef struct {
  int32_t size; /* rows in a page, or 0 if there are none */
  Size count;   /* of pages in the pool */
} Pages;

/* One matrix of a batch, in memory. */
typedef struct {
  TensorId tensor;
  DType type;
  Size extent[2]; /* by axis */
  Axis contiguous;
  Gather gather;
  int32_t stored_outer; /* if the matrix is the start of one whose outer axis is this long */
  int32_t interleaved;  /* matrices whose rows take turns in memory, if not 0 */
  Pages pages;
  int32_t granule; /* if not 0, every row's length is a multiple of it, even if that varies */
} Matrix;

/* For planning. If the extent varies, this is its hint. */
static inline int32_t planned_extent(const Matrix *matrix, Axis axis) {
  return (int32_t)matrix->extent[axis].value;
}

/* Elements from one row in memory to the next, in a dense tensor at its hints. */
static inline int64_t planned_pitch(const Matrix *matrix) {
  const int64_t outer = matrix->stored_outer ? matrix->stored_outer : matrix->extent[AXIS_MN].value;
  return (matrix->contiguous == AXIS_K ? matrix->extent[AXIS_K].value : outer) *
         max_i32(matrix->interleaved, 1);
}

/* Whether each row is sure to start and end at a multiple of this many elements. */
static inline bool rows_align_to(const Matrix *matrix, int32_t elements) {
  if (matrix->granule)
    return matrix->granule % elements == 0;
  if (matrix->contiguous == AXIS_K)
    return divides_size(elements, matrix->extent[AXIS_K]);
  return divides_size(elements, matrix->extent[AXIS_MN]) && matrix->stored_outer % elements == 0;
}

/* The A of A.B, which is [rows, depth] unless transposed, and its B, which is [depth, columns]. */
#define left_matrix(tensor, type, rows, depth, transposed)                                         \
  ((Matrix){tensor, type, {AS_SIZE(rows), AS_SIZE(depth)}, (transposed) ? AXIS_MN : AXIS_K})
#define right_matrix(tensor, type, depth, columns, transposed)                                     \
  left_matrix(tensor, type, columns, depth, !(transposed))

/* What a pipeline's producers make of a tile of 8-bit floats, since a team's instruction reads LDS
 * itself. Its FP8 form reads only along the depth. */
typedef enum { AS_COPIED, WIDENED, TRANSPOSED } Conversion;

typedef struct {
  Matrix matrix;
  int32_t tile[2];      /* by axis */
  int32_t wave_tile[2]; /* the part that one wave reads */
  Axis moving;          /* from one tile to the next */
  int32_t buffers;
  int32_t run; /* of consecutive depths in a lane's fragment; both sides of a product must agree */
  bool loose_end;     /* past the end of the moving axis, any value will do */
  bool frugal;        /* holds no tile in registers, at the price of waiting for each */
  bool of_scales;     /* a few bytes a row, which are read one at a time */
  bool ends_anywhere; /* the view of the moving axis may end within a piece: see `clear_overrun` */
  bool checks_rows; /* rows may overlap or share a byte, so no range check finds the end of them */
  bool borrowed;    /* it copies nothing, and reads another loader's tiles along the other axis */
  Conversion conversion;
  int32_t stale_rows;    /* the most that `clear_start` clears, if more than a strip */
  int32_t spare_buffers; /* that keep a tile for the borrower */
  MmaLayout mma;         /* of the product that reads it */
  int32_t lds_offset;
  int32_t ones_offset; /* if not 0, a buffer of ones, which is read for the last of the padding */
  int32_t producers, channel; /* in a pipeline: the waves that copy; which barriers are its own */
  bool by_boxes; /* there, one lane has a copy engine move each band of a tile as a box */
} LoaderSpec;

/* For a kernel whose waves copy the same tiles themselves. */
static inline LoaderSpec without_pipeline(LoaderSpec spec) {
  spec.producers = spec.channel = 0;
  spec.by_boxes = false;
  return spec;
}

enum { MAX_BOX_ROWS = 256 };

static inline int32_t box_rows(const LoaderSpec *spec) {
  return round_up(spec->tile[other_axis(spec->matrix.contiguous)], STRIP_ROWS);
}

/* So few rows that LDS holds only those. The lanes of the others read the last one. */
static inline bool is_thin(const LoaderSpec *spec) {
  const Matrix *matrix = &spec->matrix;
  return size_at_most(matrix->extent[AXIS_MN], 4) && matrix->contiguous == AXIS_K &&
         spec->moving == AXIS_K;
}

/* The producers convert so many rows and columns at a time. */
enum { CONVERTED_ROWS = 32, CONVERTED_COLUMNS = 64 };

static inline LdsLayout converted_layout(const LoaderSpec *spec) {
  const Axis along = spec->matrix.contiguous;
  const int32_t rows = spec->tile[other_axis(along)];
  const int32_t columns = round_up(spec->tile[along], CONVERTED_COLUMNS);
  return spec->conversion == WIDENED ? swizzled_layout(rows, 2 * columns)
                                     : swizzled_layout(columns, rows);
}

/* A tile of scales may serve so many tiles of the product, so that it takes more of each line. */
static inline int32_t tile_span(const LoaderSpec *spec) {
  return spec->of_scales ? spec->tile[AXIS_K] / spec->wave_tile[AXIS_K] : 1;
}

enum { MAX_PATCH_LOADS = 32 };

/* Rows and columns are memory's. */
typedef struct {
  int32_t rows, columns;
  int32_t down, across; /* patches in a tile */
  int32_t stacked; /* that neighbouring lanes take down the rows, to write to different banks */
  int32_t turns;   /* patches for each lane; 0 if the loader has none */
} Patch;

typedef struct {
  LdsLayout layout;
  Axis stored_along; /* contiguous in LDS */
  Patch patch;
  int32_t lane_bytes;       /* that a lane moves in one copy */
  bool direct;              /* copies go straight to LDS, not through registers */
  bool by_lines;            /* and share one address: see `copy_lines` */
  int32_t copies;           /* for each wave and tile */
  int32_t counted;          /* what waits count those as; 0 if they are not direct */
  int32_t buffer_bytes;     /* of LDS */
  int32_t converted_offset; /* in a buffer, of the tile once it is converted */
  int32_t registers;        /* that its addresses hold */
  int32_t issue_cycles;     /* of a wave's copies of one tile */
  int32_t round_trips;      /* to memory that a wave waits for, in each tile */
  int32_t lookups;          /* of pages, that are made a tile ahead */
  bool by_lanes; /* copies go to LDS from addresses, and so bring no zeros for what lies outside */
  bool blocks_apart; /* each of a wave's blocks needs an address of its own */
} LoaderShape;

/* The copies that a wait must let pass for each tile that may stay in flight. */
static inline int32_t copies_in_flight(const LoaderShape *shape) { return shape->counted; }

/* A part of a matrix. Every value is the same in the whole workgroup, but for `wave_start`. */
typedef struct {
  TensorRef matrix; /* with pages, it is at the first page of the pool */
  Value first[2], extent[2];
  Value wave_start[2]; /* in each tile */
  Value page_table;    /* the address of the sequence's row of it */
  Value last_tile;     /* if present, the tiles come from this one down to the first */
  TileList list;
  int32_t members; /* if more than 1, so many heads from this one on give tiles in turn */
} LoaderView;

typedef struct {
  LoaderSpec spec;
  LoaderShape shape;
  LoaderView view;
  Value origin;
  Extent pitch;      /* elements from one row in memory to the next */
  Value factor;      /* if present, an f32 power of two that multiplies what is read */
  Value buffers;     /* in LDS */
  Value lane_offset; /* the address of the lane's first read in the first buffer, as an integer */
  Value block_offsets[MAX_ROWS];  /* from there, if the blocks are apart */
  Value pending[MAX_PATCH_LOADS]; /* the patches of the next tile to copy, or their addresses */
  Value pages[MAX_PATCH_LOADS];   /* those of the next tile to fetch */
  Value next_word;                /* in the view's list, of the next tile to copy; may be absent */
} TileLoader;

static inline Extent pitch_bytes(const TileLoader *loader) {
  return scale_extent(loader->pitch, dtype_bytes(loader->spec.matrix.type));
}

/* Its place among the view's tiles, or in the view's list. A tile past the last stays there. */
static inline Value tile_place(Builder *b, const TileLoader *loader, Value tile) {
  const Value last = loader->view.last_tile;
  tile = quotient(b, tile, max_i32(loader->view.members, 1));
  if (is_present(last)) {
    const Value turned = sub(b, last, tile);
    tile = choose(b, less(b, turned, 0), tile, turned);
  }
  return tile;
}

/* A tile's word in the view's list, for a later `find_tile`. Absent if there is no list. */
static inline Value look_up_tile(Builder *b, const TileLoader *loader, Value tile) {
  const TileList *list = &loader->view.list;
  return is_present(list->words) ? load_list_word(b, list, tile_place(b, loader, tile))
                                 : (Value){0};
}

typedef struct {
  Value start;    /* how far into the view; one past the last tile is outside it */
  Value is_mixed; /* absent if the view has no list */
} FoundTile;

/* The word may be absent. */
static inline FoundTile find_tile(Builder *b, const TileLoader *loader, Value tile, Value word) {
  const Value place = tile_place(b, loader, tile);
  if (!is_present(loader->view.list.words))
    return (FoundTile){mul(b, place, loader->spec.tile[loader->spec.moving])};
  word = listed_word(b, &loader->view.list, place, word);
  const Value start = bit_and(b, word, ~MIXED_TILE);
  return (FoundTile){start, unequal(b, word, start)};
}

static inline Value tile_start(Builder *b, const TileLoader *loader, Value tile) {
  return find_tile(b, loader, tile, (Value){0}).start;
}

/* A pipeline goes on round its buffers from one work tile to the next. */
static inline Value running_tile(KernelBuilder *kb, Value tile) {
  return is_present(kb->tiles_before) ? add(kb->b, kb->tiles_before, tile) : tile;
}

static inline Value buffer_offset(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  const int32_t buffers = loader->spec.buffers + loader->spec.spare_buffers;
  return mul(kb->b, modulo(kb->b, running_tile(kb, tile), buffers), loader->shape.buffer_bytes);
}

#endif
