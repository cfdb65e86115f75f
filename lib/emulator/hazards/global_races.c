/* Two workgroups that write one global address, not both with atomics. Each thread logs its writes
 * and the logs are compared after the launch, so the report does not depend on which ran first. */
#include "emulator/hazards/state.h"

#include <stdio.h>
#include <stdlib.h>

enum { CHUNK_WRITES = 4096 };

struct WriteChunk {
  WriteChunk *earlier;
  int32_t count;
  GlobalWrite writes[CHUNK_WRITES];
};

static uint64_t end_of(const GlobalWrite *write) { return write->address + write->bytes; }

/* Neighbouring lanes mostly write the same or the next bytes, and share an entry. */
static bool merge(GlobalWrite *last, const GlobalWrite *next) {
  if (last->instruction != next->instruction || last->workgroup != next->workgroup ||
      last->wave != next->wave || next->address < last->address || next->address > end_of(last) ||
      end_of(next) - last->address > UINT16_MAX)
    return false;
  if (end_of(next) > end_of(last))
    last->bytes = (uint16_t)(end_of(next) - last->address);
  return true;
}

void record_global_write(Wave *wave, uint64_t address, int32_t bytes) {
  const Workgroup *group = wave->group;
  const GlobalWrite write = {address, wave->current, (int32_t)group->index, (uint16_t)bytes,
                             (uint16_t)wave->index};
  WriteChunk *chunk = group->hazards->global_writes;
  if (chunk && merge(&chunk->writes[chunk->count - 1], &write))
    return;
  if (!chunk || chunk->count == CHUNK_WRITES) {
    chunk = allocate(group->cx, 1, sizeof(WriteChunk));
    if (!chunk)
      return;
    chunk->earlier = group->hazards->global_writes;
    group->hazards->global_writes = chunk;
  }
  chunk->writes[chunk->count++] = write;
}

static int compare_writes(const void *left, const void *right) {
  const GlobalWrite *x = left, *y = right;
  const int64_t differences[] = {
      (int64_t)(x->address - y->address), is_atomic(x->instruction) - is_atomic(y->instruction),
      x->workgroup - y->workgroup, x->wave - y->wave, x->instruction - y->instruction};
  for (int32_t i = 0; i < COUNT_OF(differences); i++)
    if (differences[i])
      return differences[i] < 0 ? -1 : 1;
  return 0;
}

static bool race(const GlobalWrite *earlier, const GlobalWrite *write) {
  return earlier && end_of(earlier) > write->address && earlier->workgroup != write->workgroup &&
         !(is_atomic(earlier->instruction) && is_atomic(write->instruction));
}

static void describe_race(const Dispatch *dispatch, const GlobalWrite *earlier,
                          const GlobalWrite *write, char message[MESSAGE_BYTES]) {
  char what[MESSAGE_BYTES];
  snprintf(what, sizeof what, "global race: it writes %s, as does %s, wave %d, in %s",
           address_text(&dispatch->memory, write->address).text,
           workgroup_phrase(dispatch, earlier->workgroup).text, earlier->wave,
           instruction_phrase(earlier->instruction).text);
  describe_event(dispatch, write->workgroup, write->wave, write->instruction, what, message);
}

/* In address order, a write need only be held against the plain and the atomic one that reach
 * furthest. */
static void sweep(const Dispatch *dispatch, const GlobalWrite *writes, size_t count,
                  char message[MESSAGE_BYTES]) {
  const GlobalWrite *furthest[2] = {0};
  for (const GlobalWrite *write = writes; write < writes + count; write++) {
    for (int32_t kind = 0; kind < 2; kind++)
      if (race(furthest[kind], write)) {
        describe_race(dispatch, furthest[kind], write, message);
        return;
      }
    const GlobalWrite **same_kind = &furthest[is_atomic(write->instruction)];
    if (!*same_kind || end_of(write) > end_of(*same_kind))
      *same_kind = write;
  }
}

/* Returns their number. With a null `writes` it only counts. */
static size_t collect_writes(Hazards *const *threads, int32_t thread_count, GlobalWrite *writes) {
  size_t count = 0;
  for (int32_t i = 0; i < thread_count; i++)
    for (const WriteChunk *chunk = threads[i]->global_writes; chunk; chunk = chunk->earlier) {
      if (writes)
        memcpy(writes + count, chunk->writes, chunk->count * sizeof(GlobalWrite));
      count += chunk->count;
    }
  return count;
}

WfStatus find_global_race(Context *cx, const Dispatch *dispatch, Hazards *const *threads,
                          int32_t count, char message[MESSAGE_BYTES]) {
  const size_t write_count = collect_writes(threads, count, NULL);
  GlobalWrite *writes = calloc(write_count + 1, sizeof(GlobalWrite));
  if (!writes)
    return fail(cx, WF_SYSTEM, "no memory to compare %zu global writes", write_count);
  collect_writes(threads, count, writes);
  qsort(writes, write_count, sizeof(GlobalWrite), compare_writes);
  sweep(dispatch, writes, write_count, message);
  free(writes);
  return WF_OK;
}
