/* make-npy FILE BASE SIZE[:STEP[:FROM:VALUE]]...
 * Writes an f32 array with one dimension for each SIZE. An element is BASE plus each of its indices
 * times that dimension's STEP, or VALUE if that index is FROM or more. */
#include "support/file.h"
#include "support/npy.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static WfStatus write_array(Context *cx, const char *path, double base, char **dimensions) {
  Tensor tensor = {"array", DTYPE_F32};
  enum { STEP, FROM, VALUE, SETTINGS };
  double settings[MAX_RANK][SETTINGS];
  for (; *dimensions && tensor.rank < MAX_RANK; dimensions++) {
    char *rest;
    tensor.shape[tensor.rank] = strtoll(*dimensions, &rest, 10);
    for (int32_t i = 0; i < SETTINGS; i++)
      settings[tensor.rank][i] = *rest == ':' ? strtod(rest + 1, &rest) : i == FROM ? INFINITY : 0;
    tensor.rank++;
  }
  const int64_t count = tensor_elements(&tensor);
  float *data = allocate(cx, count, sizeof *data);
  if (!data)
    return WF_SYSTEM;
  for (int64_t i = 0; i < count; i++) {
    double value = base;
    for (int64_t axis = tensor.rank - 1, rest = i; axis >= 0; rest /= tensor.shape[axis--]) {
      const double index = (double)(rest % tensor.shape[axis]), *own = settings[axis];
      value = index < own[FROM] ? value + index * own[STEP] : own[VALUE];
    }
    data[i] = (float)value;
  }
  Bytes file;
  TRY(encode_npy(cx, &tensor, data, &file));
  return write_file(cx, path, file);
}

int main(int argc, char **argv) {
  Context cx = {0};
  if (argc < 4 || write_array(&cx, argv[1], strtod(argv[2], NULL), argv + 3) != WF_OK)
    fprintf(stderr, "make-npy FILE BASE SIZE[:STEP[:FROM:VALUE]]...: %s\n", cx.message);
  release_context(&cx);
  return argc < 4 || cx.status != WF_OK;
}
