#include "tile/pipeline.h"

#include "tile/lanes.h"
#include "tile/nvidia/conversion.h"
#include "tile/nvidia/ptx.h"
#include "tile/nvidia/tensor_map.h"
#include "tile/order.h"
#include "tile/teams.h"

enum { REGISTER_GRANULE = 8, FEWEST_REGISTERS = 24, AMPLE_REGISTERS = 40 };

/* Boxes that are yet to be converted have landed, but do not fill their buffer. */
typedef enum { FULL, EMPTY, LANDED, BARRIER_KINDS } BarrierKind;

/* The held rows' two barriers come first, and then those of each loader's buffers in turn. */
enum { BARRIER_BYTES = 8, HELD_BARRIERS = 2, MAX_STAGES = 8 };

int32_t most_stages(int32_t loaders) {
  const int32_t barriers = PIPELINE_BYTES / BARRIER_BYTES - HELD_BARRIERS;
  return min_i32(barriers / BARRIER_KINDS / loaders, MAX_STAGES);
}

static int32_t round_registers(int32_t count) {
  return count / REGISTER_GRANULE * REGISTER_GRANULE;
}

/* Of one SIMD. A launch gives each of its waves as many. */
static int32_t shared_registers(const KernelSpec *spec) {
  const int32_t waves = team_count(&spec->mma) + 1;
  return waves * round_registers(spec->mma.microarch->simd_registers / waves);
}

static int32_t registers_beside(const KernelSpec *spec, int32_t producers) {
  const int32_t left = shared_registers(spec) - producers;
  return min_i32(round_registers(left / team_count(&spec->mma)),
                 spec->mma.microarch->wave_registers);
}

int32_t consumer_registers(const KernelSpec *spec) {
  return registers_beside(spec, FEWEST_REGISTERS);
}

/* The producers keep more if the consumers can spare them. */
static int32_t granted_registers(const KernelSpec *spec) {
  const int32_t modest = registers_beside(spec, AMPLE_REGISTERS);
  return spec->registers + REGISTER_GRANULE <= modest ? modest : consumer_registers(spec);
}

/* A lone team has all the registers that it can name already. */
static void set_registers(KernelBuilder *kb, const char *change, int32_t count) {
  if (team_count(&kb->spec->mma) > 1)
    ptx(kb->b, format_line("setmaxnreg.%s.sync.aligned.u32 %d;", change, count).text, NO_TYPE,
        NO_VALUES);
}

static Value barrier_at(KernelBuilder *kb, Value index) {
  Builder *b = kb->b;
  const Value first = emit(b, "llvm.ptrtoint", b->i32, VALUES(kb->lds));
  return scale_add(b, index, BARRIER_BYTES, add(b, first, kb->spec->barriers_offset));
}

static int32_t first_barrier(const LoaderSpec *loader, BarrierKind kind) {
  return HELD_BARRIERS + loader->channel * loader->buffers * BARRIER_KINDS + kind;
}

static BarrierKind landing_barrier(const LoaderSpec *loader) {
  return loader->conversion ? LANDED : FULL;
}

static Value held_barrier(KernelBuilder *kb, BarrierKind kind) {
  return barrier_at(kb, int32(kb->b, kind));
}

static void init_barrier(Builder *b, Value barrier, int32_t arrivals) {
  ptx(b, "mbarrier.init.shared.b64 [$0], $1;", NO_TYPE, VALUES(barrier, int32(b, arrivals)));
}

/* Lanes that touched a buffer themselves arrive one by one. Otherwise each wave arrives once. */
static void init_channel(KernelBuilder *kb, const LoaderSpec *loader) {
  const int32_t producers = kb->spec->producers;
  int32_t arrivals[BARRIER_KINDS] = {[FULL] = producers * kb->mma.microarch->wave_size,
                                     [EMPTY] = kb->mma.waves};
  if (loader->by_boxes)
    arrivals[landing_barrier(loader)] = producers;
  for (int32_t i = 0; i < loader->buffers * BARRIER_KINDS && !loader->borrowed; i++) {
    const Value barrier = barrier_at(kb, int32(kb->b, first_barrier(loader, FULL) + i));
    if (arrivals[i % BARRIER_KINDS])
      init_barrier(kb->b, barrier, arrivals[i % BARRIER_KINDS]);
  }
}

static void init_barriers(KernelBuilder *kb, const LoaderSpec *loaders, int32_t count) {
  Builder *b = kb->b;
  const Scope first = begin_if(b, equal(b, thread_in_workgroup(kb), 0), OFTEN, NULL);
  for (int32_t i = 0; i < count; i++)
    init_channel(kb, &loaders[i]);
  init_barrier(b, held_barrier(kb, FULL), kb->spec->producers * kb->mma.microarch->wave_size);
  init_barrier(b, held_barrier(kb, EMPTY), workgroup_threads(&kb->mma));
  if (loaders->by_boxes) /* the copy engine is of the same proxy as wgmma */
    show_lds_to_products(b);
  end_if(b, &first);
  ptx(b, "bar.sync 0;", NO_TYPE, NO_VALUES);
}

Scope begin_producers(KernelBuilder *kb, const LoaderSpec *loaders, int32_t count,
                      KernelBuilder *producer) {
  Builder *b = kb->b;
  const KernelSpec *spec = kb->spec;
  init_barriers(kb, loaders, count);
  kb->tiles_before = kb->works_before = int32(b, 0);
  const Scope scope = begin_if(b, greater(b, kb->wave, kb->mma.waves - 1), OFTEN, NULL);
  set_registers(kb, "dec", shared_registers(spec) - team_count(&kb->mma) * granted_registers(spec));
  *producer = *kb;
  producer->is_producer = true;
  producer->mma.waves = spec->producers;
  producer->wave = modulo(b, kb->wave, spec->producers);
  return scope;
}

static void turn_barrier(KernelBuilder *kb, const char *action, Value team) {
  const int32_t threads = 2 * workgroup_threads(&kb->mma) / team_count(&kb->mma);
  if (team_count(&kb->mma) > 1)
    ptx(kb->b, format_line("bar.%s $0, %d;", action, threads).text, NO_TYPE,
        VALUES(add(kb->b, team, TURN_BARRIERS)));
}

void take_turn(KernelBuilder *kb) { turn_barrier(kb, "sync", own_team(kb)); }

void pass_turn(KernelBuilder *kb) {
  turn_barrier(kb, "arrive", modulo(kb->b, add(kb->b, own_team(kb), 1), team_count(&kb->mma)));
}

void begin_consumers(KernelBuilder *kb, const Scope *producers) {
  Builder *b = kb->b;
  ptx(b, "cp.async.wait_all;", NO_TYPE, NO_VALUES);
  return_from_if(b, producers);
  set_registers(kb, "inc", granted_registers(kb->spec));
  const Scope last = begin_if(b, equal(b, own_team(kb), team_count(&kb->mma) - 1), OFTEN, NULL);
  pass_turn(kb);
  end_if(b, &last);
}

static Value tile_barrier(KernelBuilder *kb, const TileLoader *loader, Value tile,
                          BarrierKind kind) {
  Builder *b = kb->b;
  const Value stage = modulo(b, running_tile(kb, tile), loader->spec.buffers);
  return barrier_at(kb, add(b, mul(b, stage, BARRIER_KINDS), first_barrier(&loader->spec, kind)));
}

/* A barrier counts its phases by their parity, and takes the one before its first as complete. So
 * the first round finds every buffer empty. */
static void wait_for_round(Builder *b, Value barrier, Value round, BarrierKind kind) {
  ptx(b,
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [$0], $1; "
      "@!done bra again; }",
      NO_TYPE, VALUES(barrier, bit_and(b, add(b, round, kind == EMPTY), 1)));
}

static void wait_until(KernelBuilder *kb, const TileLoader *loader, Value tile, BarrierKind kind) {
  const Value round = quotient(kb->b, running_tile(kb, tile), loader->spec.buffers);
  wait_for_round(kb->b, tile_barrier(kb, loader, tile, kind), round, kind);
}

static void arrive_if_zero(Builder *b, Value barrier, Value x) {
  ptx(b,
      "{ .reg .pred first; setp.eq.u32 first, $1, 0; @first mbarrier.arrive.shared.b64 _, [$0]; }",
      NO_TYPE, VALUES(barrier, x));
}

static void arrive(Builder *b, Value barrier) {
  ptx(b, "mbarrier.arrive.shared.b64 _, [$0];", NO_TYPE, VALUES(barrier));
}

static void arrive_after_copies(Builder *b, Value barrier) {
  ptx(b, "cp.async.mbarrier.arrive.noinc.shared.b64 [$0];", NO_TYPE, VALUES(barrier));
}

static Value buffer_address(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  const Value buffer = advance(kb->b, loader->buffers, buffer_offset(kb, loader, tile));
  return emit(kb->b, "llvm.ptrtoint", kb->b->i32, VALUES(buffer));
}

void acquire_buffer(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  wait_until(kb, loader, tile, EMPTY);
}

void request_tile(KernelBuilder *kb, const TileLoader *loader, Value tile, Value start,
                  const Value extent[2]) {
  Builder *b = kb->b;
  const Value barrier = tile_barrier(kb, loader, tile, landing_barrier(&loader->spec));
  const Scope first = begin_if(b, equal(b, thread_in_workgroup(kb), 0), OFTEN, NULL);
  copy_boxes(b, loader, start, extent, buffer_address(kb, loader, tile), barrier);
  end_if(b, &first);
  /* The other waves arrive too, or they could fall a whole round behind and wait for ever. */
  meet_lanes(kb);
  arrive_if_zero(b, barrier, kb->lane);
}

void commit_tile(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  if (!loader->spec.by_boxes)
    arrive_after_copies(kb->b, tile_barrier(kb, loader, tile, FULL));
}

void convert_tile(KernelBuilder *kb, const TileLoader *loader, Value tile, int32_t later_tiles) {
  Builder *b = kb->b;
  if (loader->spec.by_boxes) {
    wait_until(kb, loader, tile, LANDED);
  } else {
    ptx(b, format_line("cp.async.wait_group %d;", later_tiles).text, NO_TYPE, NO_VALUES);
    barrier(kb);
  }
  convert_bytes(kb, loader, buffer_address(kb, loader, tile));
  if (loader->spec.by_boxes)
    show_lds_to_products(b);
  arrive(b, tile_barrier(kb, loader, tile, FULL));
  barrier(kb); /* before the next copy to where this tile landed */
}

void await_tiles(KernelBuilder *kb, const TileLoader *loaders, int32_t count, Value tile) {
  for (const TileLoader *loader = loaders; loader < loaders + count; loader++)
    if (!loader->spec.borrowed)
      wait_until(kb, loader, tile, FULL);
  if (!loaders->spec.by_boxes)
    show_lds_to_products(kb->b);
}

void release_tile(KernelBuilder *kb, const TileLoader *loader, Value tile) {
  const Value skips = bit_or(kb->b, kb->lane, binary_integer(kb->b, SHIFT_RIGHT, tile, 31));
  arrive_if_zero(kb->b, tile_barrier(kb, loader, tile, EMPTY), skips);
}

void acquire_held(KernelBuilder *kb) {
  wait_for_round(kb->b, held_barrier(kb, EMPTY), kb->works_before, EMPTY);
}

void commit_held(KernelBuilder *kb) { arrive_after_copies(kb->b, held_barrier(kb, FULL)); }

void await_held(KernelBuilder *kb) {
  wait_for_round(kb->b, held_barrier(kb, FULL), kb->works_before, FULL);
}

void release_held(KernelBuilder *kb) { arrive(kb->b, held_barrier(kb, EMPTY)); }

void prefetch_line(KernelBuilder *kb, Value address) {
  ptx(kb->b, "prefetch.global.L2 [$0];", NO_TYPE, VALUES(address));
}

Value present_compute_units(KernelBuilder *kb) {
  return ptx(kb->b, "mov.u32 $0, %nsmid;", kb->b->i32, NO_VALUES);
}
