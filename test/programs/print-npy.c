/* print-npy FILE STRIDE
 * Prints every STRIDE-th element of an f32 array that wavefuse-run wrote, on one line. */
#include "support/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
  Context cx = {0};
  Bytes file;
  const bool readable = argc == 3 && read_file(&cx, argv[1], &file) == WF_OK;
  if (readable) {
    const size_t stride = strtoul(argv[2], NULL, 10) * sizeof(float);
    for (size_t at = 10 + (uint8_t)file.data[8]; at < file.size; at += stride) {
      float value;
      memcpy(&value, file.data + at, sizeof value);
      printf("%.4g%c", value, at + stride < file.size ? ' ' : '\n');
    }
  }
  release_context(&cx);
  return !readable;
}
