#include "tile/teams.h"

#include "tile/nvidia/matrix.h"
#include "tile/nvidia/ptx.h"
#include "tile/order.h"

enum { TEAM_ROWS = 64 }; /* of wgmma */
enum { WORD_BYTES = 4, BLOCK_ROW_BYTES = 16, STEP_BYTES = FRAGMENT_WORDS * BLOCK_ROW_BYTES };

/* What a team's instruction reads from LDS itself. */
typedef struct {
  LdsLayout layout;
  Axis stored_along;
  Value address;
  int32_t item_bytes;
} LdsTile;

static LdsTile lds_tile(const TileLoader *loader, Value address) {
  const LoaderSpec *spec = &loader->spec;
  return (LdsTile){spec->conversion ? converted_layout(spec) : loader->shape.layout,
                   spec->conversion == TRANSPOSED ? AXIS_K : loader->shape.stored_along, address,
                   dtype_bytes(spec->mma.matrix->input)};
}

static int32_t offset_in(const LdsTile *tile, int32_t outer, int32_t depth) {
  return tile->stored_along == AXIS_K ? lds_offset(&tile->layout, outer, depth * tile->item_bytes)
                                      : lds_offset(&tile->layout, depth, outer * tile->item_bytes);
}

Value team_offset(KernelBuilder *kb, const TileLoader *loader) {
  const LoaderSpec *spec = &loader->spec;
  if (spec->wave_tile[AXIS_MN] == spec->tile[AXIS_MN])
    return int32(kb->b, loader->shape.converted_offset);
  const LdsTile tile = lds_tile(loader, (Value){0});
  return mul(kb->b, own_team(kb), offset_in(&tile, TEAM_ROWS, 0));
}

/* A matrix descriptor counts in 16 bytes. Of its strides, the first is from one line of a row to
 * the next, and the second from eight rows to the next eight. */
static Value describe(Builder *b, const LdsTile *tile, int32_t outer, int32_t depth) {
  enum { UNIT = 16, SWIZZLE_128_BYTES = 1 << 30 };
  const int32_t next_line = lds_offset(&tile->layout, 0, BAND_BYTES) / UNIT;
  const Value low = add(b, quotient(b, tile->address, UNIT),
                        offset_in(tile, outer, depth) / UNIT + (max_i32(next_line, 1) << 16));
  const int64_t high = SWIZZLE_128_BYTES | lds_offset(&tile->layout, SWIZZLED_ROWS, 0) / UNIT;
  return bit_or(b, widen(b, low), high << 32);
}

/* The grid has one dimension, so the branch is never taken. The assembler does not know that. */
void keep_operand(KernelBuilder *kb, Operand *operand) {
  if (!works_in_teams(&kb->mma))
    return;
  Builder *b = kb->b;
  const Value zero = ptx(b, "mov.u32 $0, %ctaid.y;", b->i32, NO_VALUES);
  Variables fragments = {0};
  CARRY_CELLS(&fragments, operand);
  const Scope never = begin_if(b, unequal(b, zero, 0), RARELY, &fragments);
  const Rows words = fill_rows(FRAGMENT_WORDS, zero);
  const Value mask = make_vector(b, (Values){words.count, words.at});
  for (int32_t i = 0; i < fragments.count; i++)
    operand->at[i] = anchor(kb, bit_xor(b, operand->at[i], mask));
  end_if(b, &never);
}

/* After it, the team's products see what its waves stored to LDS. */
static void meet_team(KernelBuilder *kb) {
  const int32_t threads = workgroup_threads(&kb->mma) / team_count(&kb->mma);
  show_lds_to_products(kb->b);
  ptx(kb->b, format_line("bar.sync $0, %d;", threads).text, NO_TYPE,
      VALUES(add(kb->b, own_team(kb), TEAM_BARRIERS)));
}

/* A team's rows come in the order of its instructions: a pair of blocks from each wave in turn. */
static LdsLayout parked_layout(int32_t rows, int32_t steps) {
  return swizzled_layout(rows / PAIR * TEAM_ROWS, steps * STEP_BYTES);
}

int32_t parked_bytes(const MmaLayout *mma, int32_t rows, int32_t steps) {
  return team_count(mma) * parked_layout(rows, steps).bytes;
}

void park_operand(KernelBuilder *kb, Operand *operand, int32_t steps, int32_t offset) {
  if (!steps)
    return;
  Builder *b = kb->b;
  const int32_t size = kb->mma.matrix->size, kept = operand->columns - steps;
  const LdsLayout layout = parked_layout(operand->rows, steps);
  const Value area = add(b, emit(b, "llvm.ptrtoint", b->i32, VALUES(kb->lds)), offset);
  Operand rest = {operand->rows, kept, .parked = scale_add(b, own_team(kb), layout.bytes, area)};
  const Value member = modulo(b, kb->wave, kb->mma.microarch->simds);
  TilePosition own = {scale_add(b, member, PAIR * size, recomputed(kb, kb->lane_row))};
  own.byte = mul(b, kb->lane_group, WORD_BYTES);
  const Value start = add(b, rest.parked, emit_lds_offset(b, &layout, own));
  meet_team(kb);
  for (int32_t row = 0; row < operand->rows; row++) {
    for (int32_t step = 0; step < kept; step++)
      CELL(&rest, row, step) = CELL(operand, row, step);
    for (int32_t i = 0; i < steps * FRAGMENT_WORDS; i++) {
      const Value place = step_swizzled(
          b, start,
          lds_offset(&layout, row / PAIR * TEAM_ROWS + row % PAIR * size, i * BLOCK_ROW_BYTES));
      const Value word =
          vector_item(b, CELL(operand, row, kept + i / FRAGMENT_WORDS), i % FRAGMENT_WORDS);
      store(b, emit(b, "llvm.inttoptr", type_of(kb->lds), VALUES(place)), word, WORD_BYTES);
    }
  }
  meet_team(kb);
  *operand = rest;
}

static bool is_zero(Value x) {
  return mlirValueIsAOpResult(x) &&
         mlirStringRefEqual(mlirIdentifierStr(mlirOperationGetName(mlirOpResultGetOwner(x))),
                            mlirStringRefCreateFromCString("llvm.mlir.zero"));
}

/* The sums of some blocks, which one instruction takes. */
typedef struct {
  int32_t row, block, count;
  Value items[MAX_PTX_RESULTS];
} Stretch;

typedef struct {
  int32_t count;
  Stretch at[MAX_ROWS];
} Stretches;

/* A stretch is as long as the registers allow, in whole lines of LDS. */
static Stretches split_result(KernelBuilder *kb, const Tile *result) {
  enum { OTHER_REGISTERS = 32, LINE_BLOCKS = 8, LINE_REGISTERS = LINE_BLOCKS * PAIR * BLOCK_ITEMS };
  Builder *b = kb->b;
  const int32_t registers = min_i32(launch_registers(kb->spec) - OTHER_REGISTERS, MAX_PTX_RESULTS);
  const int32_t most = max_i32(registers / LINE_REGISTERS, 1) * LINE_BLOCKS;
  Stretches all = {0};
  for (int32_t row = 0; row < result->rows; row += PAIR)
    for (int32_t block = 0; block < result->columns; block += most) {
      Stretch *s = &all.at[all.count++];
      *s = (Stretch){row, block};
      for (int32_t i = block; i < min_i32(block + most, result->columns);
           i++, s->count += PAIR * BLOCK_ITEMS)
        split_sums(b, (Value[]){CELL(result, row, i), CELL(result, row + 1, i)},
                   s->items + s->count);
    }
  return all;
}

static void join_result(Builder *b, const Stretches *all, Tile *result) {
  for (const Stretch *s = all->at; s < all->at + all->count; s++)
    for (int32_t i = 0; i < s->count / BLOCK_ITEMS; i++)
      CELL(result, s->row + i % PAIR, s->block + i / PAIR) = row_sums(b, s->items, i);
}

/* LLVM then neither computes the sums later than this, nor uses them earlier. */
static void pin_sums(Builder *b, Stretches *all) {
  for (Stretch *s = all->at; s < all->at + all->count; s++)
    emit_ptx(b, &(Ptx){"", NO_VALUES, s->count, NO_TYPE, s->items});
}

static void anchor_operand(KernelBuilder *kb, const Operand *operand) {
  for (int32_t i = 0; i < operand->rows * operand->columns; i++)
    anchor(kb, operand->at[i]);
}

/* The held side's first steps are in registers, and the rest in LDS. */
typedef struct {
  const Operand *held;
  LdsTile rest, streamed;
  int32_t depth;
} TeamProduct;

static void multiply_stretch(KernelBuilder *kb, const TeamProduct *product, int32_t depth,
                             bool adds, Stretch *s) {
  Builder *b = kb->b;
  const MmaLayout *mma = &kb->mma;
  const Operand *held = product->held;
  const int32_t step = depth / fragment_depth(mma), blocks = s->count / (PAIR * BLOCK_ITEMS);
  const bool in_registers = step < held->columns;
  const int32_t count = in_registers ? HELD_WORDS : 1;
  Value inputs[HELD_WORDS + 1];
  if (in_registers)
    held_words(b, (Value[]){CELL(held, s->row, step), CELL(held, s->row + 1, step)},
               depth % fragment_depth(mma) / mma->matrix->depth, inputs);
  else
    inputs[0] = describe(b, &product->rest, s->row / PAIR * TEAM_ROWS,
                         depth - held->columns * fragment_depth(mma));
  inputs[count] = describe(b, &product->streamed, s->block * mma->matrix->size, depth);
  const Line first = in_registers ? ptx_vector(s->count, count) : format_line("$%d", s->count);
  Line transposes = {""}; /* only of 16 bits */
  if (product->streamed.item_bytes == 2 && !in_registers)
    APPEND(transposes.text, ", %d", product->rest.stored_along == AXIS_MN);
  if (product->streamed.item_bytes == 2)
    APPEND(transposes.text, ", %d", product->streamed.stored_along == AXIS_MN);
  const Line text = format_line(
      "wgmma.mma_async.sync.aligned.m64n%dk%d.f32.%s %s, %s, $%d, %d, 1, 1%s;",
      blocks * mma->matrix->size, mma->matrix->depth, mma->matrix->name,
      ptx_vector(0, s->count).text, first.text, s->count + count, adds, transposes.text);
  emit_ptx(b, &(Ptx){text.text, {count + 1, inputs}, s->count, adds ? NO_TYPE : b->f32, s->items});
}

static void start_product(KernelBuilder *kb, const TeamProduct *product, Tile *result) {
  Builder *b = kb->b;
  const bool from_zero = is_zero(result->at[0]);
  Stretches all = split_result(kb, result);
  if (!from_zero)
    pin_sums(b, &all);
  anchor_operand(kb, product->held);
  ptx(b, "wgmma.fence.sync.aligned;", NO_TYPE, NO_VALUES);
  for (int32_t depth = 0; depth < product->depth; depth += kb->mma.matrix->depth)
    for (Stretch *s = all.at; s < all.at + all.count; s++)
      multiply_stretch(kb, product, depth, depth > 0 || !from_zero, s);
  ptx(b, "wgmma.commit_group.sync.aligned;", NO_TYPE, NO_VALUES);
  join_result(b, &all, result);
}

void start_team_product(KernelBuilder *kb, const TileLoader *loader, Value address,
                        const Operand *held, Tile *result) {
  const int32_t depth = loader->spec.tile[AXIS_K];
  const LdsLayout parked = parked_layout(held->rows, steps_in(&kb->mma, depth) - held->columns);
  const LdsTile streamed = lds_tile(loader, address),
                rest = {parked, AXIS_K, held->parked, streamed.item_bytes};
  start_product(kb, &(TeamProduct){held, rest, streamed, depth}, result);
}

void start_tile_product(KernelBuilder *kb, const TileLoader loaders[2], const Value addresses[2],
                        Tile *result) {
  static const Operand none;
  start_product(kb,
                &(TeamProduct){&none, lds_tile(&loaders[0], addresses[0]),
                               lds_tile(&loaders[1], addresses[1]), loaders->spec.tile[AXIS_K]},
                result);
}

void await_products(KernelBuilder *kb, int32_t in_flight) {
  ptx(kb->b, format_line("wgmma.wait_group.sync.aligned %d;", in_flight).text, NO_TYPE, NO_VALUES);
}

void finish_team_product(KernelBuilder *kb, int32_t in_flight, const Operand *held, Tile *result) {
  await_products(kb, in_flight);
  if (held) /* or LLVM would reuse its registers while the product reads them */
    anchor_operand(kb, held);
  Stretches all = split_result(kb, result);
  pin_sums(kb->b, &all);
  join_result(kb->b, &all, result);
}
