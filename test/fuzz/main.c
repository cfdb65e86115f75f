#include "fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Context cx = {0};
  const WfStatus status = consume(&cx, (Bytes){(const char *)data, size});
  if (status == WF_INTERNAL || (status != WF_OK && !*cx.message))
    abort();
  release_context(&cx);
  return 0;
}

Line as_file(Bytes contents) {
  static int file = -1;
  if (file < 0)
    file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 ||
      pwrite(file, contents.data, contents.size, 0) != (ssize_t)contents.size)
    abort();
  return format_line("/proc/self/fd/%d", file);
}
