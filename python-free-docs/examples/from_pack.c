/* from_pack PACK: runs a causal attention forward and backward, from a pack of kernels.list.
 * It links no LLVM. */
#include <wavefuse/runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 64, DIM = 32, MAX_TENSORS = 16 };

static WfError error;
static WfDevice *device;
static WfPack *pack;

/* The device's tensors, by name. Kernels that name the same one share it. */
static WfBuffer tensors[MAX_TENSORS];

static void check(WfStatus status) {
  if (status != WF_OK) {
    fprintf(stderr, "error: %s\n", error.message);
    exit(1);
  }
}

static WfBuffer tensor(const char *name, size_t size) {
  WfBuffer *buffer = tensors;
  while (buffer->name && strcmp(buffer->name, name) != 0)
    buffer++;
  if (!buffer->name) {
    *buffer = (WfBuffer){strdup(name), NULL, size};
    check(wf_device_allocate(device, size, &buffer->address, &error));
  }
  return *buffer;
}

/* `more` holds names and values, and ends with null. */
static WfKernel *find(const char *operation, const char *const *more) {
  WfProblem *problem;
  check(wf_problem_create(operation, &problem, &error));
  check(wf_problem_set(problem, "arch", wf_device_chip(device), &error));
  check(wf_problem_set(problem, "t", "f16", &error));
  check(wf_problem_set(problem, "transK", "true", &error));
  check(wf_problem_set(problem, "mask_type", "top_left_causal", &error));
  check(wf_problem_set_integer(problem, "seq_len_q", ROWS, &error));
  check(wf_problem_set_integer(problem, "seq_len_k", ROWS, &error));
  check(wf_problem_set_integer(problem, "head_dim_qk", DIM, &error));
  check(wf_problem_set_integer(problem, "head_dim_v", DIM, &error));
  for (; *more; more += 2)
    check(wf_problem_set(problem, more[0], more[1], &error));
  WfKernel *kernel;
  check(wf_pack_find(pack, problem, &kernel, &error));
  wf_problem_destroy(problem);
  return kernel;
}

static void run_once(WfKernel *kernel) {
  const WfKernelInfo *info = wf_kernel_info(kernel);
  WfBuffer buffers[MAX_TENSORS];
  for (int32_t i = 0; i < info->tensor_count; i++)
    buffers[i] = tensor(wf_kernel_tensor(kernel, i)->name, wf_kernel_tensor(kernel, i)->size);
  const WfScalar scale = {"softmax_scale", 0.25};
  WfLaunchArguments arguments = {sizeof arguments, buffers, info->tensor_count,
                                 &scale,           1,       .workspace_size = info->workspace_size};
  WfLauncher *launcher;
  check(wf_device_allocate(device, info->workspace_size, &arguments.workspace, &error));
  check(wf_launcher_create(device, kernel, &launcher, &error));
  check(wf_launch(launcher, &arguments, &error));
  check(wf_device_wait(device, NULL, &error));
  wf_launcher_destroy(launcher);
  check(wf_device_free(device, arguments.workspace, &error));
  wf_kernel_destroy(kernel);
}

/* The first column of row i is `first + i * step`, and the rest is zero. */
static void put(const char *name, float first, float step) {
  _Float16 matrix[ROWS][DIM] = {0};
  for (int i = 0; i < ROWS; i++)
    matrix[i][0] = (_Float16)(first + (float)i * step);
  check(
      wf_device_upload(device, tensor(name, sizeof matrix).address, matrix, sizeof matrix, &error));
}

static void show(const char *name, int row) {
  _Float16 matrix[ROWS][DIM];
  check(wf_device_download(device, matrix, tensor(name, 0).address, sizeof matrix, &error));
  printf("%s[%d] = %.3f\n", name, row, (double)matrix[row][0]);
}

int main(int argc, char **argv) {
  check(wf_pack_open(argc > 1 ? argv[1] : "kernels.kpack", &pack, &error));
  check(wf_device_open("auto", "gfx950", &device, &error));
  put("q", 1, 0);
  put("k", 0, 1);
  put("v", 0, 1);
  run_once(find("attention", (const char *[]){"return_lse", "true", "lse_dtype", "f32", NULL}));
  show("out", 1);

  put("dout", 1, 0);
  run_once(find("attention_bwd", (const char *[]){NULL}));
  show("dq", 1);
  show("dk", ROWS - 1);
  show("dv", ROWS - 1);

  for (const WfBuffer *buffer = tensors; buffer->name; buffer++)
    free((char *)buffer->name);
  wf_device_close(device);
  wf_pack_close(pack);
  return 0;
}
