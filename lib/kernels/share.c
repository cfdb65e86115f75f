#include "kernels/share.h"

/* Workgroups go to the chiplets in turn. With heads varying fastest, a head stays on one chiplet;
 * with sections varying slowest, only as many heads are under way as the caches hold. */
Share share_of_grid(Kernel *k, const Grid *g, Value workgroup) {
  Builder *b = k->b;
  Share share;
  Value section = workgroup;
  Value rest = split_index(b, &section, grid_size(g) / g->heads * g->section_heads);
  const Value first_head = mul(b, section, g->section_heads);
  Value heads = int32(b, g->section_heads);
  if (g->heads % g->section_heads)
    heads = minimum(b, sub(b, int32(b, g->heads), first_head), heads);
  share.head = add(b, first_head, modulo(b, rest, heads));
  rest = quotient(b, rest, heads);
  share.first_value = mul(b, split_index(b, &rest, g->value_tiles), g->tile_values);
  share.split = split_index(b, &rest, g->splits);
  share.part = split_index(b, &rest, g->parts);
  if (g->later_rows_longer)
    rest = sub(b, int32(b, row_tiles(g) - 1), rest);
  share.first_row = row_tiles(g) == 1 ? int32(b, 0) : mul(b, rest, g->tile_rows);

  Value wave = k->wave;
  const Value row_wave = split_index(b, &wave, g->row_waves);
  const int32_t count = g->tile_rows / g->row_waves;
  share.wave_rows = (WaveRows){scale_add(b, row_wave, count, share.first_row), count, g->rows,
                               g->group, g->rows % g->tile_rows != 0 || g->entries.packed};
  share.entry = find_entry(k, &g->entries, share.head);
  if (g->entries.packed)
    share.wave_rows.end = mul(b, share.entry.length[g->side], g->group);
  share.key_wave = split_index(b, &wave, g->key_waves);
  share.wave_first_key = mul(b, share.key_wave, g->wave_keys);
  return share;
}

void return_if_rowless(Builder *b, const Share *share) {
  if (is_present(share->wave_rows.end))
    return_if(b, greater(b, share->first_row, sub(b, share->wave_rows.end, 1)));
}

Range tile_positions(Builder *b, const Share *share, int32_t tile_rows) {
  WaveRows rows = share->wave_rows;
  rows.first = share->first_row;
  const Value first = row_position(b, &rows, int32(b, 0));
  const Value last = row_position(b, &rows, int32(b, tile_rows - 1));
  return (Range){first, add(b, sub(b, last, first), 1)};
}
