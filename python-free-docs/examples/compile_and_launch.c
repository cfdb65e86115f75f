/* Compiles a sliding-window attention, runs it, and checks it. */
#include <wavefuse/compiler.h>

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 128, DIM = 32, WINDOW = 15 };

static WfError error;

static void check(WfStatus status) {
  if (status != WF_OK) {
    fprintf(stderr, "error: %s\n", error.message);
    exit(1);
  }
}

static WfKernel *compile(const char *chip) {
  WfProblem *problem;
  check(wf_problem_create("attention", &problem, &error));
  check(wf_problem_set(problem, "arch", chip, &error));
  check(wf_problem_set(problem, "t", "f32", &error));
  check(wf_problem_set(problem, "transK", "true", &error));
  check(wf_problem_set(problem, "mask_type", "top_left_causal", &error));
  check(wf_problem_set_integer(problem, "window_left", WINDOW, &error));
  check(wf_problem_set_integer(problem, "seq_len_q", ROWS, &error));
  check(wf_problem_set_integer(problem, "seq_len_k", ROWS, &error));
  check(wf_problem_set_integer(problem, "head_dim_qk", DIM, &error));
  check(wf_problem_set_integer(problem, "head_dim_v", DIM, &error));
  WfKernel *kernel;
  check(wf_compile(problem, NULL, &kernel, &error));
  wf_problem_destroy(problem);
  return kernel;
}

int main(void) {
  WfDevice *device;
  WfLauncher *launcher;
  check(wf_device_open("auto", "gfx950", &device, &error));
  WfKernel *kernel = compile(wf_device_chip(device));
  check(wf_launcher_create(device, kernel, &launcher, &error));

  /* With equal scores, a row gets the mean of the values in its window. Value j is j. */
  static float zeros[ROWS][DIM], v[ROWS][DIM], out[ROWS][DIM];
  for (int j = 0; j < ROWS; j++)
    v[j][0] = (float)j;

  /* On a GPU, pointers from hipMalloc would do as well. */
  WfBuffer buffers[] = {{"q"}, {"k"}, {"v"}, {"out"}};
  const void *contents[] = {zeros, zeros, v, out};
  for (int i = 0; i < 4; i++) {
    buffers[i].size = sizeof out;
    check(wf_device_allocate(device, sizeof out, &buffers[i].address, &error));
    check(wf_device_upload(device, buffers[i].address, contents[i], sizeof out, &error));
  }
  WfLaunchArguments arguments = {.struct_size = sizeof arguments,
                                 .buffers = buffers,
                                 .buffer_count = 4,
                                 .workspace_size = wf_kernel_info(kernel)->workspace_size};
  check(wf_device_allocate(device, arguments.workspace_size, &arguments.workspace, &error));

  check(wf_launch(launcher, &arguments, &error));
  check(wf_device_wait(device, arguments.stream, &error));
  check(wf_device_download(device, out, buffers[3].address, sizeof out, &error));
  printf("%s: row 4 is %.2f, row 100 is %.2f\n", wf_device_kind(device), out[4][0], out[100][0]);

  wf_launcher_destroy(launcher);
  wf_kernel_destroy(kernel);
  wf_device_close(device);
  return 0;
}
