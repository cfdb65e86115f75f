#include "api/handles.h"

#include <stdlib.h>

static WfStatus create(Context *cx, WfDevice *device, const WfKernel *kernel,
                       WfLauncher **launcher) {
  NEED_RESULT(cx, launcher);
  NEED(cx, device);
  NEED(cx, kernel);
  const WfKernelInfo *info = &kernel->info;
  const Runtime *runtime = &device->runtime;
  const char *chip = runtime->backend->chip(runtime->device);
  if (!runs_target(chip, info->chip) && !runs_older_ptx(chip, info->chip))
    return fail(cx, WF_INVALID, "the kernel is for %s, but the device is a %s", info->chip, chip);
  WfLauncher *made = allocate_for_caller(cx, sizeof *made);
  if (!made)
    return WF_SYSTEM;
  made->runtime = *runtime;
  made->signature = kernel->signature;
  const WfStatus status =
      load_plan(cx, &made->runtime, (Bytes){info->code, info->code_size}, &made->signature.plan);
  if (status == WF_OK)
    *launcher = made;
  else
    wf_launcher_destroy(made);
  return status;
}

WfStatus wf_launcher_create(WfDevice *device, const WfKernel *kernel, WfLauncher **launcher,
                            WfError *error) {
  Context cx = {0};
  return end_call(&cx, create(&cx, device, kernel, launcher), error);
}

void wf_launcher_destroy(WfLauncher *launcher) {
  if (launcher)
    unload_plan(&(Context){0}, &launcher->runtime);
  free(launcher);
}
