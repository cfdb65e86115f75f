/* run-sparse CODE_OBJECT LAUNCH STRIDE INDEX
 * Emulates attention on inputs too large to hold: matrix i of each is filled with i, as it is
 * touched, and each position or page number is INDEX. Prints how every STRIDE-th head of each
 * output starts. No two workgroups may share a matrix. */
#include "harness/run.h"
#include "support/integers.h"

#include <stdio.h>
#include <stdlib.h>

static int64_t head_bytes(const Tensor *tensor) { return tensor_bytes(tensor) / tensor->shape[0]; }

static void fill(const void *state, int64_t offset, int64_t size, void *to) {
  const Tensor *tensor = state;
  const int32_t bytes = dtype_bits(tensor->dtype) / 8;
  for (int64_t i = 0; i < size / bytes; i++) {
    const int64_t head = (offset + i * bytes) / head_bytes(tensor);
    store_element(tensor->dtype, to, i, encode_value(tensor->dtype, (double)head));
  }
}

static WfStatus place(Context *cx, const Runtime *runtime, const Tensor *tensor, int32_t index,
                      DeviceAddress *address) {
  enum { LARGE_BYTES = 1 << 30 };
  const Backend *backend = runtime->backend;
  const int64_t size = tensor_bytes(tensor);
  if (size >= LARGE_BYTES)
    return backend->model->reserve(cx, runtime->device, tensor->name, size,
                                   (Contents){fill, tensor}, address);
  void *data = allocate(cx, size, 1);
  if (!data)
    return WF_SYSTEM;
  for (int64_t i = 0; tensor->dtype == DTYPE_I32 && i < tensor_elements(tensor); i++)
    ((int32_t *)data)[i] = index;
  if (tensor->dtype != DTYPE_I32 && tensor->role == ROLE_IN)
    fill(tensor, 0, size, data);
  TRY(backend->allocate(cx, runtime->device, tensor->name, size, address));
  return backend->upload(cx, runtime->device, *address, data, size);
}

static WfStatus print_heads(Context *cx, const Runtime *runtime, const Tensor *tensor,
                            DeviceAddress address, int64_t stride) {
  printf("%s:", tensor->name);
  for (int64_t head = 0; head < tensor->shape[0]; head += stride) {
    uint32_t bits = 0;
    TRY(runtime->backend->download(cx, runtime->device, &bits, address + head * head_bytes(tensor),
                                   dtype_bits(tensor->dtype) / 8));
    printf(" %.1f", decode_value(tensor->dtype, bits));
  }
  putchar('\n');
  return WF_OK;
}

static WfStatus run(Context *cx, Runtime *runtime, const Program *program, int64_t stride,
                    int32_t index) {
  const Tensors *tensors = &program->plan.tensors;
  DeviceAddress addresses[MAX_TENSORS] = {0};
  TRY(load_plan(cx, runtime, program->code_object, &program->plan));
  for (int32_t i = 0; i < tensors->count; i++)
    TRY(place(cx, runtime, &tensors->items[i], index, &addresses[i]));
  TRY(launch_plan(cx, runtime, &program->plan, addresses));
  for (int32_t i = 0; i < tensors->count; i++)
    if (tensors->items[i].role == ROLE_OUT)
      TRY(print_heads(cx, runtime, &tensors->items[i], addresses[i], stride));
  return WF_OK;
}

int main(int argc, char **argv) {
  static Program program;
  Context cx = {0};
  Runtime runtime;
  if (argc == 5 && read_program(&cx, argv[1], argv[2], &program) == WF_OK &&
      open_runtime(&cx, DEVICE_EMULATOR, &(DeviceOptions){program.plan.arch}, &runtime) == WF_OK) {
    run(&cx, &runtime, &program, max_i64(strtoll(argv[3], NULL, 10), 1),
        (int32_t)strtol(argv[4], NULL, 10));
    close_runtime(&runtime);
  }
  if (argc != 5 || cx.status != WF_OK)
    fprintf(stderr, "run-sparse CODE_OBJECT LAUNCH STRIDE INDEX: %s\n", cx.message);
  release_context(&cx);
  return argc != 5 || cx.status != WF_OK;
}
