#include "kernels/workload.h"

#include "tile/float8.h"
#include "tile/fragments.h"

#include <math.h>

void add_loader_work(const LoaderSpec *loader, Workload *work) {
  const MmaLayout *mma = &loader->mma;
  const LoaderShape shape = loader_shape(loader);
  const Matrix *matrix = &loader->matrix;
  const int32_t fragments = loader_fragments(loader), lanes = workgroup_threads(mma);
  const bool widens =
      !loader->of_scales && dtype_bits(matrix->type) < dtype_bits(mma->matrix->input);
  if (loader->of_scales) {
    work->reads += scale_reads(loader) * ceil_div(loader->wave_tile[AXIS_K], lane_groups(mma));
  } else if (works_in_teams(mma)) {
    work->read_bytes += (double)lanes * fragments * fragment_bytes(mma) / mma->microarch->simds;
  } else {
    work->reads += fragments * fragment_reads(loader, &shape);
    work->read_bytes += lanes * fragments * fragment_bytes(mma) / (widens ? 2.0 : 1.0);
  }
  if (widens) /* producers widen a tile once for all the waves */
    work->vector_cycles += fragments * widening_instructions(mma, matrix->type) *
                           mma->microarch->issue.vector /
                           (loader->producers ? (double)mma->waves : 1);
  if (loader->borrowed)
    return;
  const Axis along = matrix->contiguous, across = other_axis(along);
  const double row_bytes =
      min_i32(loader->tile[along], planned_extent(matrix, along)) * dtype_bits(matrix->type) / 8.0;
  const int32_t rows = min_i32(loader->tile[across], planned_extent(matrix, across));
  const int64_t pitch = planned_pitch(matrix) * dtype_bits(matrix->type) / 8;
  const double row_lines = (double)pitch == row_bytes ? row_bytes / LINE_BYTES
                           : pitch % LINE_BYTES       ? (row_bytes - 1) / LINE_BYTES + 1
                                                      : ceil(row_bytes / LINE_BYTES);
  const Patch *patch = &shape.patch;
  const int32_t load_bytes =
      patch->turns ? patch->columns * dtype_bytes(matrix->type) : shape.lane_bytes;
  const int32_t loads = patch->turns
                            ? patch->turns * patch->rows
                            : shape.copies * (shape.direct ? 1 : 32 / dtype_bits(matrix->type));
  const double span = tile_span(loader);
  work->step.lines += rows * row_lines / span;
  work->step.request_cycles += loads * lanes / (load_bytes > 4 ? 4.0 : 16.0) / span;
  /* LLVM may hold each load's address, and each byte that it transposes. */
  if (!shape.direct && !mma->microarch->saved_registers)
    work->doubtful_registers +=
        patch->turns
            ? loads + (patch->rows > 1 && dtype_bits(matrix->type) == 8 ? 3 * patch->columns : 0)
            : shape.copies;
  work->copy_cycles += loader->by_boxes ? 0 : shape.issue_cycles / span;
  work->written_bytes += shape.buffer_bytes / span;
  work->round_trips += shape.round_trips + (loader->buffers == 1 && !patch->turns);
  work->steps_ahead = fmax(work->steps_ahead, patch->turns ? 1 : max_i32(loader->buffers - 1, 1));
}

Traffic tile_traffic(const MmaLayout *mma, int32_t rows, int32_t columns, int32_t item_bytes,
                     bool by_lines) {
  const double bytes = (double)rows * columns * item_bytes;
  const double piece =
      by_lines ? LINE_BYTES : fmin(mma->matrix->run * lane_groups(mma), columns) * item_bytes;
  return (Traffic){bytes / piece, bytes / (by_lines ? 64 : 4 * mma->matrix->run * item_bytes)};
}
