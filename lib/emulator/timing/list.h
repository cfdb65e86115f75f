/* An array that grows. Start from `{0}`, and `free` the items. */
#ifndef WAVEFUSE_EMULATOR_TIMING_LIST_H
#define WAVEFUSE_EMULATOR_TIMING_LIST_H

#include "support/context.h"

#include <stdlib.h>

typedef struct {
  void *items;
  int64_t count, capacity;
} List;

/* Room for one more item; null, with a failure, if there is no memory. */
static inline void *push_item(Context *cx, List *list, size_t size) {
  if (!list->items || list->count == list->capacity) {
    const int64_t capacity = 2 * list->capacity + 256;
    void *items = realloc(list->items, capacity * size);
    if (!items) {
      record_failure(cx, WF_SYSTEM, "out of memory in the timing model");
      return NULL;
    }
    *list = (List){items, list->count, capacity};
  }
  return (char *)list->items + list->count++ * size;
}

#endif
