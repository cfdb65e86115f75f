#include "runtime/runtime.h"

#include "support/integers.h"
#include "support/text.h"

#include <dlfcn.h>

static WfStatus find_emulator(Context *cx, const Backend **backend) {
  /* By its place, not by RUNPATH: a sanitizer's dlopen would search with its own. */
  void *library = dlopen(WAVEFUSE_EMULATOR_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  *backend = library ? dlsym(library, EMULATOR_SYMBOL) : NULL;
  return *backend ? WF_OK : fail(cx, WF_SYSTEM, "cannot load the emulator: %s", dlerror());
}

WfStatus open_runtime(Context *cx, DeviceKind kind, const Plan *plan, Runtime *runtime) {
  if (kind == DEVICE_HIP || kind == DEVICE_CUDA)
    return fail(cx, WF_UNSUPPORTED, "device %s is not supported yet",
                kind == DEVICE_HIP ? "hip" : "cuda");
  TRY(find_emulator(cx, &runtime->backend));
  const DeviceOptions options = {.chip = plan->arch, .relaxed_hazards = plan->relaxed_hazards};
  return runtime->backend->open(cx, &options, &runtime->device);
}

void close_runtime(Runtime *runtime) { runtime->backend->close(runtime->device); }

static WfStatus launch_with_addresses(Context *cx, const Runtime *runtime, const Launch *launch,
                                      const DeviceAddress *addresses) {
  char kernarg[MAX_KERNARG_BYTES] = {0};
  int32_t size = 0;
  for (int32_t i = 0; i < launch->argument_count; i++) {
    const Argument *argument = &launch->arguments[i];
    const void *value = argument->kind == ARGUMENT_TENSOR ? &addresses[argument->tensor]
                        : argument->kind == ARGUMENT_F32  ? (const void *)&argument->real
                                                          : &argument->integer;
    memcpy(kernarg + argument->offset, value, argument_bytes(argument->kind));
    size = max_i32(size, argument->offset + argument_bytes(argument->kind));
  }
  return runtime->backend->launch(cx, runtime->device, launch, (Bytes){kernarg, size});
}

WfStatus run_plan(Context *cx, const Runtime *runtime, Bytes code_object, const Plan *plan,
                  const HostBuffers *buffers) {
  const Backend *backend = runtime->backend;
  Device *device = runtime->device;
  TRY(backend->load(cx, device, code_object));
  DeviceAddress addresses[MAX_TENSORS];
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const Tensor *tensor = &plan->tensors.items[i];
    TRY(backend->allocate(cx, device, tensor->name, tensor_bytes(tensor), &addresses[i]));
    if (tensor->role == ROLE_IN)
      TRY(backend->upload(cx, device, addresses[i], buffers->items[i], tensor_bytes(tensor)));
  }
  for (int32_t i = 0; i < plan->launch_count; i++)
    TRY(launch_with_addresses(cx, runtime, &plan->launches[i], addresses));
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const Tensor *tensor = &plan->tensors.items[i];
    if (tensor->role == ROLE_OUT)
      TRY(backend->download(cx, device, buffers->items[i], addresses[i], tensor_bytes(tensor)));
  }
  return WF_OK;
}
