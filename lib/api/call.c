#include "api/handles.h"

#include <stdio.h>
#include <stdlib.h>

const char *wf_version(void) { return WAVEFUSE_VERSION; }

void wf_free(void *memory) { free(memory); }

WfStatus end_call(Context *cx, WfStatus status, WfError *error) {
  if (status != WF_OK && error)
    snprintf(error->message, sizeof error->message, "%s", cx->message);
  release_context(cx);
  return status;
}

void *allocate_for_caller(Context *cx, size_t size) {
  void *memory = calloc(1, size);
  if (!memory)
    record_failure(cx, WF_SYSTEM, "out of memory: %zu bytes", size);
  return memory;
}

WfStatus read_sized_struct(Context *cx, const void *given, size_t first_size, void *known,
                           size_t known_size) {
  enum { MAX_STRUCT_BYTES = 4096 };
  const size_t size = *(const size_t *)given;
  if (size < first_size || size > MAX_STRUCT_BYTES)
    return fail(cx, WF_INVALID, "struct_size is %zu: set it to the struct's size", size);
  for (size_t at = known_size; at < size; at++)
    if (((const char *)given)[at])
      return fail(cx, WF_UNSUPPORTED, "the struct sets a member that wavefuse %s does not have",
                  WAVEFUSE_VERSION);
  memset(known, 0, known_size);
  memcpy(known, given, size < known_size ? size : known_size);
  return WF_OK;
}
