#include "support/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Allocation {
  Allocation *next;
  max_align_t data[];
};

void record_failure(Context *cx, WfStatus status, const char *format, ...) {
  if (cx->status != WF_OK)
    return;
  cx->status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cx->message, sizeof cx->message, format, arguments);
  va_end(arguments);
}

WfStatus locate_failure(Context *cx, const char *format, ...) {
  char place[MESSAGE_BYTES], cause[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(place, sizeof place, format, arguments);
  va_end(arguments);
  memcpy(cause, cx->message, sizeof cause);
  const WfStatus status = cx->status;
  forget_failure(cx);
  return fail(cx, status, "%s: %s", place, cause);
}

void forget_failure(Context *cx) {
  cx->status = WF_OK;
  cx->message[0] = '\0';
}

void warn(const Context *cx, const char *format, ...) {
  if (!cx->on_warning)
    return;
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  cx->on_warning(message);
}

void *allocate(Context *cx, size_t count, size_t size) {
  size_t bytes;
  const bool possible = !__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2;
  Allocation *allocation = possible ? calloc(1, sizeof(Allocation) + bytes) : NULL;
  if (!allocation) {
    record_failure(cx, WF_SYSTEM, "out of memory: %.0f bytes", (double)count * (double)size);
    return NULL;
  }
  allocation->next = cx->allocations;
  cx->allocations = allocation;
  return allocation->data;
}

Bytes copy_bytes(Context *cx, const void *data, size_t size) {
  char *copy = allocate(cx, size + 1, 1);
  if (!copy)
    return (Bytes){0};
  if (size)
    memcpy(copy, data, size);
  return (Bytes){copy, size};
}

void release_context(Context *cx) {
  while (cx->allocations) {
    Allocation *next = cx->allocations->next;
    free(cx->allocations);
    cx->allocations = next;
  }
}
