#include "runtime/allocations.h"

#include <search.h>

/* An address is its own key in the tree. */
typedef union {
  void *pointer;
  DeviceAddress address;
} Key;

static int compare_keys(const void *x, const void *y) {
  return ((uintptr_t)x > (uintptr_t)y) - ((uintptr_t)x < (uintptr_t)y);
}

WfStatus note_allocation(Context *cx, Allocations *allocations, DeviceAddress address) {
  pthread_mutex_lock(&allocations->lock);
  const bool noted = tsearch((Key){.address = address}.pointer, &allocations->tree, compare_keys);
  pthread_mutex_unlock(&allocations->lock);
  return noted ? WF_OK : fail(cx, WF_SYSTEM, "out of memory");
}

WfStatus take_allocation(Context *cx, Allocations *allocations, DeviceAddress address) {
  const Key key = {.address = address};
  pthread_mutex_lock(&allocations->lock);
  const bool known = tdelete(key.pointer, &allocations->tree, compare_keys);
  pthread_mutex_unlock(&allocations->lock);
  return known ? WF_OK
               : fail(cx, WF_INVALID, "cannot free %p: it was not allocated here", key.pointer);
}

bool take_any_allocation(Allocations *allocations, DeviceAddress *address) {
  if (!allocations->tree)
    return false;
  const Key key = {*(void **)allocations->tree};
  tdelete(key.pointer, &allocations->tree, compare_keys);
  *address = key.address;
  return true;
}
