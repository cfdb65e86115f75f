/* make-npy FILE BASE SIZE:STEP...
 * Writes an f32 array with one dimension for each SIZE. An element is BASE plus each of its indices
 * times that dimension's STEP. */
#include "support/file.h"
#include "support/npy.h"

#include <stdio.h>
#include <stdlib.h>

static WfStatus write_array(Context *cx, const char *path, double base, char **dimensions) {
  Tensor tensor = {"array", DTYPE_F32};
  double steps[MAX_RANK] = {0};
  for (; *dimensions && tensor.rank < MAX_RANK; dimensions++) {
    char *rest;
    tensor.shape[tensor.rank] = strtoll(*dimensions, &rest, 10);
    steps[tensor.rank++] = *rest == ':' ? strtod(rest + 1, NULL) : 0;
  }
  const int64_t count = tensor_elements(&tensor);
  float *data = allocate(cx, count, sizeof *data);
  if (!data)
    return WF_SYSTEM;
  for (int64_t i = 0; i < count; i++) {
    double value = base;
    for (int64_t axis = tensor.rank - 1, rest = i; axis >= 0; rest /= tensor.shape[axis--])
      value += (double)(rest % tensor.shape[axis]) * steps[axis];
    data[i] = (float)value;
  }
  Bytes file;
  TRY(encode_npy(cx, &tensor, data, &file));
  return write_file(cx, path, file);
}

int main(int argc, char **argv) {
  Context cx = {0};
  if (argc < 4 || write_array(&cx, argv[1], strtod(argv[2], NULL), argv + 3) != WF_OK)
    fprintf(stderr, "make-npy FILE BASE SIZE:STEP...: %s\n", cx.message);
  release_context(&cx);
  return argc < 4 || cx.status != WF_OK;
}
