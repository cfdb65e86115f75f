/* What one job owns: its memory and its first error. A context belongs to one thread at a time. */
#ifndef WAVEFUSE_SUPPORT_CONTEXT_H
#define WAVEFUSE_SUPPORT_CONTEXT_H

#include "wavefuse/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MESSAGE_BYTES = 2048 };

typedef struct Allocation Allocation;

/* Start from `{0}`. */
typedef struct {
  Allocation *allocations;
  WfStatus status;
  char message[MESSAGE_BYTES];
  void (*on_warning)(const char *message); /* null drops warnings */
} Context;

typedef struct {
  const char *data;
  size_t size;
} Bytes;

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Keeps the message unless an earlier failure already has. */
void record_failure(Context *cx, WfStatus status, const char *format, ...) PRINTF_LIKE(3);

/* Records a failure and yields its status. A macro, so that static analysis sees the status. */
#define fail(cx, status, ...) (record_failure(cx, status, __VA_ARGS__), (status))

/* Puts "place: " before the recorded message, and returns the recorded status. */
WfStatus locate_failure(Context *cx, const char *format, ...) PRINTF_LIKE(2);

/* Forgets the recorded failure, for a caller that has another thing to try. */
void forget_failure(Context *cx);

void warn(const Context *cx, const char *format, ...) PRINTF_LIKE(2);

/* Zeroed memory that lives until `release_context`; null, with a failure, if there is none. */
void *allocate(Context *cx, size_t count, size_t size);

/* A copy with a NUL after its last byte; `data` is null, with a failure, if there is no memory. */
Bytes copy_bytes(Context *cx, const void *data, size_t size);

void release_context(Context *cx);

#define TRY(call)                                                                                  \
  do {                                                                                             \
    const WfStatus tried = (call);                                                                 \
    if (tried != WF_OK)                                                                            \
      return tried;                                                                                \
  } while (0)

#define COUNT_OF(array) ((int32_t)(sizeof(array) / sizeof((array)[0])))

#endif
