#include "runtime/runtime.h"

#include "runtime/libraries.h"
#include "support/integers.h"
#include "target/target.h"

#include <dlfcn.h>

const char *const device_names[] = {"auto", "hip", "cuda", "emulator", NULL};

static WfStatus find_emulator(Context *cx, const Backend **backend) {
  *backend = find_own_symbol("libwavefuse-emulator.so", EMULATOR_SYMBOL);
  return *backend ? WF_OK : fail(cx, WF_SYSTEM, "cannot load the emulator: %s", dlerror());
}

DeviceKind gpu_kind(const char *chip) {
  return chip && after_prefix(chip, "sm_") ? DEVICE_CUDA : DEVICE_HIP;
}

WfStatus open_runtime(Context *cx, DeviceKind kind, const DeviceOptions *options,
                      Runtime *runtime) {
  *runtime = (Runtime){.opener = cx};
  const bool is_nvidia = gpu_kind(options->chip) == DEVICE_CUDA;
  if (kind != DEVICE_AUTO && options->chip && is_nvidia != (kind == DEVICE_CUDA))
    return fail(cx, WF_UNSUPPORTED, "device %s does not run %s code: it is for %s chips",
                device_names[kind], options->chip, is_nvidia ? "AMD" : "NVIDIA");
  if (is_nvidia || kind == DEVICE_CUDA) {
    runtime->backend = &cuda_backend;
    return cuda_backend.open(cx, options, &runtime->device);
  }
  if (kind == DEVICE_HIP || (kind == DEVICE_AUTO && hip_may_have_gpu())) {
    runtime->backend = &hip_backend;
    const WfStatus status = hip_backend.open(cx, options, &runtime->device);
    if (status == WF_OK || kind == DEVICE_HIP)
      return status;
    warn(cx, "taking the emulator: %s", cx->message);
    forget_failure(cx);
  }
  TRY(find_emulator(cx, &runtime->backend));
  DeviceOptions emulated = *options;
  emulated.chip = options->chip ? first_chip_of(options->chip) : NULL;
  return runtime->backend->open(cx, &emulated, &runtime->device);
}

/* After a failure such as a kernel's fault, unloading fails too, and that is no news. */
void close_runtime(Runtime *runtime) {
  Context own = {0};
  if (unload_plan(&own, runtime) != WF_OK && runtime->opener->status == WF_OK)
    warn(runtime->opener, "%s", own.message);
  runtime->backend->close(runtime->device);
}

WfStatus find_native_chip(Context *cx, Line *chip) {
  Line reasons = {""};
  for (DeviceKind kind = DEVICE_HIP; kind <= DEVICE_CUDA; kind++) {
    Runtime runtime;
    if (open_runtime(cx, kind, &(DeviceOptions){0}, &runtime) == WF_OK) {
      *chip = format_line("%s", runtime.backend->chip(runtime.device));
      close_runtime(&runtime);
      return WF_OK;
    }
    APPEND(reasons.text, "; %s", cx->message);
    forget_failure(cx);
  }
  return fail(cx, WF_UNSUPPORTED, "arch native needs a GPU%s", reasons.text);
}

static uint32_t most_lds_bytes(const Plan *plan, const char *kernel) {
  uint32_t most = 0;
  for (const Launch *each = plan->launches; each < plan->launches + plan->launch_count; each++)
    if (same_text(each->kernel, kernel) && each->dynamic_lds_bytes > most)
      most = each->dynamic_lds_bytes;
  return most;
}

WfStatus load_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan) {
  const Backend *backend = runtime->backend;
  LoadedCode *code;
  TRY(backend->load_module(cx, runtime->device, code_object, &code));
  runtime->code = code;
  for (int32_t i = 0; i < plan->launch_count; i++) {
    const char *name = plan->launches[i].kernel;
    TRY(backend->find_kernel(cx, runtime->device, code, name, most_lds_bytes(plan, name),
                             &runtime->kernels[i]));
  }
  return WF_OK;
}

WfStatus unload_plan(Context *cx, Runtime *runtime) {
  LoadedCode *code = runtime->code;
  runtime->code = NULL;
  return code ? runtime->backend->unload_module(cx, runtime->device, code) : WF_OK;
}

Bytes pack_arguments(const Launch *launch, const DeviceAddress *addresses,
                     char kernarg[MAX_KERNARG_BYTES]) {
  memset(kernarg, 0, MAX_KERNARG_BYTES);
  int32_t size = 0;
  for (int32_t i = 0; i < launch->argument_count; i++) {
    const Argument *argument = &launch->arguments[i];
    const float single = argument->kind == ARGUMENT_F32 ? (float)argument->real : 0;
    const void *value = argument->kind == ARGUMENT_TENSOR ? &addresses[argument->tensor]
                        : argument->kind == ARGUMENT_F32  ? (const void *)&single
                        : argument->kind == ARGUMENT_F64  ? (const void *)&argument->real
                                                          : &argument->integer;
    memcpy(kernarg + argument->offset, value, argument_bytes(argument->kind));
    size = max_i32(size, argument->offset + argument_bytes(argument->kind));
  }
  return (Bytes){kernarg, size};
}

static WfStatus place_tensor(Context *cx, const Runtime *runtime, const Tensor *tensor,
                             const void *contents, DeviceAddress *address) {
  TRY(runtime->backend->allocate(cx, runtime->device, tensor->name, tensor_bytes(tensor), address));
  if (!contents)
    return WF_OK;
  return runtime->backend->upload(cx, runtime->device, *address, contents, tensor_bytes(tensor));
}

WfStatus place_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                    const HostBuffers *buffers, DeviceAddress *addresses) {
  TRY(load_plan(cx, runtime, code_object, plan));
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const Tensor *tensor = &plan->tensors.items[i];
    const bool is_uploaded = tensor->role == ROLE_IN || buffers->has_guards[i];
    TRY(place_tensor(cx, runtime, tensor, is_uploaded ? buffers->items[i] : NULL, &addresses[i]));
  }
  return WF_OK;
}

WfStatus launch_plan(Context *cx, const Runtime *runtime, const Plan *plan,
                     const DeviceAddress *addresses) {
  char kernarg[MAX_KERNARG_BYTES];
  for (int32_t i = 0; i < plan->launch_count; i++) {
    const Launch *launch = &plan->launches[i];
    if (launch->grid[0])
      TRY(runtime->backend->launch(cx, runtime->device, runtime->kernels[i], launch,
                                   pack_arguments(launch, addresses, kernarg)));
  }
  return WF_OK;
}

WfStatus run_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                  const HostBuffers *buffers) {
  const Backend *backend = runtime->backend;
  Device *device = runtime->device;
  DeviceAddress addresses[MAX_TENSORS] = {0};
  TRY(place_plan(cx, runtime, code_object, plan, buffers, addresses));
  TRY(launch_plan(cx, runtime, plan, addresses));
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const Tensor *tensor = &plan->tensors.items[i];
    if (tensor->role == ROLE_OUT)
      TRY(backend->download(cx, device, buffers->items[i], addresses[i], tensor_bytes(tensor)));
  }
  return WF_OK;
}

WfStatus describe_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                       Profile *profile) {
  const TimingModel *model = runtime->backend->model;
  TRY(load_plan(cx, runtime, code_object, plan));
  for (int32_t i = 0; i < plan->launch_count; i++) {
    /* A launch that these sizes leave out has a kernel all the same. */
    Launch launch = plan->launches[i];
    launch.grid[0] += !launch.grid[0];
    TRY(model->describe_kernel(cx, runtime->device, runtime->kernels[i], &launch,
                               &profile->launches[i].kernel));
  }
  return model->describe_chip(cx, runtime->device, &profile->chip);
}

WfStatus profile_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                      const HostBuffers *buffers, const Contents *contents,
                      const ProfileOptions *options, Profile *profile) {
  const TimingModel *model = runtime->backend->model;
  TRY(describe_plan(cx, runtime, code_object, plan, profile));
  DeviceAddress addresses[MAX_TENSORS] = {0};
  for (int32_t i = 0; i < plan->tensors.count; i++) {
    const Tensor *tensor = &plan->tensors.items[i];
    TRY(tensor->role == ROLE_IN && buffers->items[i]
            ? place_tensor(cx, runtime, tensor, buffers->items[i], &addresses[i])
            : model->reserve(cx, runtime->device, tensor->name, tensor_bytes(tensor), contents[i],
                             &addresses[i]));
  }
  char kernarg[MAX_KERNARG_BYTES];
  for (int32_t i = 0; i < plan->launch_count; i++) {
    const Launch *launch = &plan->launches[i];
    const Bytes arguments = pack_arguments(launch, addresses, kernarg);
    TRY(model->profile(cx, runtime->device, runtime->kernels[i], launch, arguments, options,
                       &profile->launches[i]));
    if (launch->steers) /* a profile runs only some of its workgroups */
      TRY(runtime->backend->launch(cx, runtime->device, runtime->kernels[i], launch, arguments));
  }
  return WF_OK;
}
