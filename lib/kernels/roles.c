#include "kernels/roles.h"

#include "kernels/kv_iterator.h"
#include "tile/clear.h"
#include "tile/order.h"
#include "tile/pipeline.h"
#include "tile/teams.h"

enum { WIDE_COPY_BYTES = 16, LINE_STEPS = 2, AMPLE_STAGES = 3 };

/* A line of LDS holds two steps, so they are parked in pairs. */
void plan_parking(KernelPlan *p) {
  const MmaLayout *mma = &p->spec.mma;
  for (int32_t i = COUNT_OF(p->held) - 1; i >= 0 && p->spec.producers; i--) {
    const int32_t excess = p->spec.registers + SPARE_REGISTERS - register_budget(&p->spec);
    const int32_t step_registers = row_blocks(p) * fragment_registers(mma);
    p->parked_steps[i] = min_i32(round_up(ceil_div(max_i32(excess, 0), step_registers), LINE_STEPS),
                                 steps_in(mma, planned_extent(&p->held[i], AXIS_K)));
    p->spec.registers -= p->parked_steps[i] * step_registers;
  }
}

static Conversion conversion_for(const LoaderSpec *loader) {
  return !dtype_is_float8(loader->matrix.type)         ? AS_COPIED
         : !dtype_is_float8(loader->mma.matrix->input) ? WIDENED
         : loader->matrix.contiguous == AXIS_MN        ? TRANSPOSED
                                                       : AS_COPIED;
}

static WfStatus check_pipeline(Context *cx, const LoaderSpec *loader) {
  const LoaderShape shape = loader_shape(loader);
  if (!works_in_teams(&loader->mma))
    return fail(cx, WF_MISFIT, "with this schedule, a team of waves must multiply a whole tile");
  if (!loader->borrowed &&
      (!shape.direct || shape.lane_bytes < WIDE_COPY_BYTES || loader->matrix.gather.bytes))
    return fail(cx, WF_MISFIT, "with this schedule, %s must move in plain pieces of %d bytes",
                tensor_name(loader->matrix.tensor), WIDE_COPY_BYTES);
  if (dtype_is_float8(loader->matrix.type) && loader->matrix.contiguous == loader->moving)
    return fail(cx, WF_MISFIT, "with this schedule, an 8-bit %s must have a row for each key",
                tensor_name(loader->matrix.tensor));
  if (loader->conversion && loader->tile[loader->moving] % CONVERTED_ROWS)
    return fail(cx, WF_MISFIT, "with this schedule, an 8-bit tile has a multiple of %d keys",
                CONVERTED_ROWS);
  return WF_OK;
}

/* A box takes a pitch that is known now, and leaves the producers no time to clear part of it. Rows
 * outside the matrix are slow, and producers that widen gain nothing. */
static bool suits_boxes(const LoaderSpec *loader) {
  const Matrix *matrix = &loader->matrix;
  const bool overruns = loader->ends_anywhere && loader->moving == matrix->contiguous;
  const int32_t rows = planned_extent(matrix, other_axis(matrix->contiguous));
  return !matrix->pages.size && !varies(matrix->extent[matrix->contiguous]) && !overruns &&
         box_rows(loader) <= round_up(min_i32(rows, MAX_BOX_ROWS), STRIP_ROWS) &&
         conversion_for(loader) != WIDENED;
}

/* The first box comes late, which a single round of work tiles would notice. */
static bool moves_by_boxes(const Job *job, const KernelPlan *p) {
  bool suits = !is_dynamic(p->problem, DYNAMIC_STRIDES) && !may_have_stale_keys(p->problem);
  for (int32_t i = 0; i < p->loader_count; i++)
    suits &= suits_boxes(&p->loaders[i]);
  return suits && grid_size(&p->scheduler).value > job_compute_units(job);
}

static int32_t delivered_bytes(const KernelPlan *p, DType type, int32_t length) {
  return p->scheduler.tile_rows * copied_row_pitch(type, length);
}

/* A persistent kernel's consumers then need not wait for memory between two work tiles. */
static void plan_delivery(KernelPlan *p, int32_t room) {
  int32_t bytes = 0;
  for (const Matrix *held = p->held; held < p->held + COUNT_OF(p->held) && held->tensor; held++) {
    if (held->contiguous != AXIS_K || held->gather.bytes ||
        !can_move_by_lines(held->type, held->extent[AXIS_K]))
      return;
    bytes += delivered_bytes(p, held->type, planned_extent(held, AXIS_K));
  }
  bytes = round_up(bytes, CHUNK_BYTES);
  if (!p->persistent_workgroups || !bytes || bytes > room)
    return;
  p->delivery_offset = p->spec.lds_bytes;
  p->spec.lds_bytes += bytes;
}

WfStatus plan_pipeline(Context *cx, const TileConfig *config, const Job *job, int32_t later_bytes,
                       KernelPlan *p) {
  const Attention *a = &p->problem->attention;
  KernelSpec *spec = &p->spec;
  if (!spec->producers)
    return WF_OK;
  if (a->batch_invariant)
    return fail(cx, WF_MISFIT, "batch_invariant takes no schedule with producers");
  /* In these, a workgroup may leave the kernel before the end of a tile's code. */
  const bool is_uneven = a->varlen || a->with_position;
  if (config->schedule == SCHEDULE_PERSISTENT &&
      (is_uneven || (may_split(&p->scheduler) && !always_splits(&p->scheduler))))
    return fail(cx, WF_MISFIT, "a persistent kernel cannot share out %s",
                is_uneven ? "sequences of different lengths"
                          : "tiles of which only some are split");
  p->persistent_workgroups = config->schedule == SCHEDULE_PERSISTENT ? job_compute_units(job) : 0;
  spec->barriers_offset = staging_bytes(&spec->mma);
  spec->lds_bytes = round_up(spec->barriers_offset + PIPELINE_BYTES, CHUNK_BYTES);
  for (int32_t i = 0; i < COUNT_OF(p->held); i++) {
    p->parked_offsets[i] = spec->lds_bytes;
    spec->lds_bytes += parked_bytes(&spec->mma, row_blocks(p), p->parked_steps[i]);
  }
  const bool by_boxes = moves_by_boxes(job, p);
  int32_t stage_bytes = 0;
  for (int32_t i = 0; i < p->loader_count; i++) {
    p->loaders[i].producers = spec->producers;
    p->loaders[i].channel = i;
    p->loaders[i].by_boxes = by_boxes;
    p->loaders[i].conversion = conversion_for(&p->loaders[i]);
    TRY(check_pipeline(cx, &p->loaders[i]));
    stage_bytes += loader_shape(&p->loaders[i]).buffer_bytes;
  }
  const int32_t end = spec->mma.microarch->lds_bytes - later_bytes;
  plan_delivery(p, end - spec->lds_bytes - AMPLE_STAGES * stage_bytes);
  const int32_t room = end - spec->lds_bytes;
  for (int32_t i = 0; i < p->loader_count; i++)
    p->loaders[i].buffers = max_i32(min_i32(room / stage_bytes, most_stages(p->loader_count)), 2);
  return WF_OK;
}

/* A GPU may have fewer compute units than its chip's row says, and then only that many workgroups
 * work. Every other round goes backward, in case the tiles get shorter along the grid. */
static void share_out_tiles(KernelBuilder *kb, const KernelPlan *p, TileWork *work) {
  Builder *b = kb->b;
  if (!p->persistent_workgroups) {
    work(kb, p);
    return;
  }
  const Value count = size_value(kb, grid_size(&p->scheduler));
  const Value workers = minimum(b, present_compute_units(kb), p->persistent_workgroups);
  Value stride = sub(b, mul(b, sub(b, workers, kb->workgroup), 2), 1);
  Variables carried = {4, {&kb->workgroup, &stride, &kb->tiles_before, &kb->works_before}};
  const Scope loop = begin_loop(b, less(b, kb->workgroup, workers), &carried);
  work(kb, p);
  kb->works_before = add(b, kb->works_before, 1);
  kb->workgroup = add(b, kb->workgroup, stride);
  stride = sub(b, mul(b, workers, 2), stride);
  end_loop(b, &loop, less(b, kb->workgroup, count));
}

void emit_roles(KernelBuilder *kb, const KernelPlan *p, TileWork *work) {
  if (p->spec.producers) {
    KernelBuilder producer;
    const Scope scope = begin_producers(kb, p->loaders, p->loader_count, &producer);
    share_out_tiles(&producer, p, work);
    begin_consumers(kb, &scope);
  }
  share_out_tiles(kb, p, work);
}

static TensorView whole_tile(const KernelPlan *p, const WorkTile *work, TensorView view) {
  view.rows.first = work->first_row;
  view.rows.count = p->scheduler.tile_rows;
  return view;
}

void prefetch_held(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work, TensorView view) {
  view = whole_tile(p, work, view);
  if (p->persistent_workgroups && !view.gather && !has_strided_columns(&view.ref))
    prefetch_rows(kb, &view);
}

void deliver_held(KernelBuilder *kb, const KernelPlan *p, const WorkTile *work,
                  const TensorView *views, int32_t count) {
  if (!p->delivery_offset) {
    for (int32_t i = 0; i < count; i++)
      prefetch_held(kb, p, work, views[i]);
    return;
  }
  acquire_held(kb);
  for (int32_t i = 0, offset = p->delivery_offset; i < count; i++) {
    const TensorView view = whole_tile(p, work, views[i]);
    copy_rows(kb, &view, offset);
    offset += delivered_bytes(p, view.ref.type, view.tile_length);
  }
  commit_held(kb);
}

void receive_held(KernelBuilder *kb, const KernelPlan *p, const TensorView *views, int32_t count,
                  const LoaderSpec *partners, Operand *operands) {
  await_held(kb);
  for (int32_t i = 0, offset = p->delivery_offset; i < count; i++) {
    operands[i] = read_copied_rows(kb, &views[i], &partners[i], offset);
    offset += delivered_bytes(p, views[i].ref.type, views[i].tile_length);
  }
  release_held(kb);
}

/* A tile is converted a step after its copies start, by when they have most likely ended. */
static void convert_before(KernelBuilder *kb, const TileLoader *loader, Value tile,
                           int32_t later_tiles) {
  if (!loader->spec.conversion)
    return;
  const Scope scope = begin_if(kb->b, greater(kb->b, tile, 0), OFTEN, NULL);
  const Value former = sub(kb->b, tile, 1);
  acquire_buffer(kb, loader, former);
  convert_tile(kb, loader, former, later_tiles);
  end_if(kb->b, &scope);
}

static void produce_tile(KernelBuilder *kb, TileLoader *loader, Value tile, Value last,
                         Value stale) {
  if (!loader->spec.conversion)
    acquire_buffer(kb, loader, tile);
  copy_tile(kb, loader, tile);
  clear_start(kb, loader, tile, stale);
  if (overrun_piece(loader) > 1) {
    const Scope scope = begin_if(kb->b, equal(kb->b, tile, last), RARELY, NULL);
    wait_and_barrier(kb, 0);
    clear_overrun(kb, loader, tile);
    end_if(kb->b, &scope);
  }
  if (!loader->spec.conversion)
    commit_tile(kb, loader, tile);
}

void produce_tiles(KernelBuilder *kb, TileLoader *const *loaders, int32_t count, Value tiles,
                   Value stale) {
  Builder *b = kb->b;
  const Value last = sub(b, tiles, 1);
  Value tile = int32(b, 0);
  Variables carried = {1, {&tile}};
  for (int32_t i = 0; i < count; i++)
    carry_loader(loaders[i], &carried);
  const Scope loop = begin_loop(b, less(b, tile, tiles), &carried);
  for (int32_t i = 0; i < count; i++) {
    if (!loaders[i]->spec.borrowed)
      produce_tile(kb, loaders[i], tile, last, stale);
    convert_before(kb, loaders[i], tile, count);
  }
  tile = add(b, tile, 1);
  end_loop(b, &loop, less(b, tile, tiles));
  for (int32_t i = 0; i < count; i++)
    convert_before(kb, loaders[i], tile, 0);
  count_tiles(kb, loaders[0], tiles);
}

/* Two rounds of the buffers bring their barriers back to the same phase. */
void count_tiles(KernelBuilder *kb, const TileLoader *loader, Value tiles) {
  kb->tiles_before = modulo(kb->b, running_tile(kb, tiles), 2 * loader->spec.buffers);
}
