/* The emulator as a device of the runtime. */
#include "runtime/backend.h"

#include "emulator/execute/bind.h"
#include "emulator/timing/model.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct LoadedCode {
  Context memory; /* owns `object` */
  CodeObject object;
};

struct Device {
  const Isa *isa;
  bool relaxed_hazards;
  int32_t compute_units, shuffle;
  pthread_mutex_t lock; /* one thing happens at a time, so every stream is in order */
  Memory memory;
};

static WfStatus open_device(Context *cx, const DeviceOptions *options, Device **device) {
  if (!options->chip)
    return fail(cx, WF_INVALID, "the emulator must be told its chip");
  const Isa *isa = find_isa(options->chip);
  if (!isa)
    return fail(cx, WF_UNSUPPORTED, "the emulator does not run %s", options->chip);
  *device = malloc(sizeof(Device));
  if (!*device)
    return fail(cx, WF_SYSTEM, "no memory for the emulator");
  **device = (Device){isa, options->relaxed_hazards, options->compute_units, options->shuffle,
                      PTHREAD_MUTEX_INITIALIZER};
  return WF_OK;
}

static const char *chip_name(const Device *device) { return device->isa->name; }

static void free_code(LoadedCode *code) {
  release_context(&code->memory);
  free(code);
}

static void close_device(Device *device) {
  free_regions(&device->memory);
  free(device);
}

static WfStatus read_code(Context *cx, const Device *device, Bytes code_object, LoadedCode *code) {
  const WfStatus status = read_code_object(&code->memory, code_object, device->isa, &code->object);
  if (status != WF_OK)
    return fail(cx, status, "%s", code->memory.message);
  if (code->object.isa != device->isa)
    return fail(cx, WF_INVALID, "the code object is for %s, not %s", code->object.isa->name,
                device->isa->name);
  bind_code(code->object.code);
  return WF_OK;
}

static WfStatus load_module(Context *cx, Device *device, Bytes code_object, LoadedCode **loaded) {
  LoadedCode *code = calloc(1, sizeof *code);
  if (!code)
    return fail(cx, WF_SYSTEM, "no memory for the code object");
  const WfStatus status = read_code(cx, device, code_object, code);
  if (status == WF_OK)
    *loaded = code;
  else
    free_code(code);
  return status;
}

static WfStatus unload_module(Context *cx, Device *device, LoadedCode *code) {
  (void)cx, (void)device;
  free_code(code);
  return WF_OK;
}

static WfStatus unlock(Device *device, WfStatus status) {
  pthread_mutex_unlock(&device->lock);
  return status;
}

static WfStatus allocate_tensor(Context *cx, Device *device, const char *name, size_t size,
                                DeviceAddress *address) {
  pthread_mutex_lock(&device->lock);
  return unlock(device, allocate_region(cx, &device->memory, name, size, address));
}

static WfStatus release(Context *cx, Device *device, DeviceAddress address) {
  pthread_mutex_lock(&device->lock);
  return unlock(device, release_region(cx, &device->memory, address));
}

/* The null one of `to` and `from` stands for the address. */
static WfStatus copy(Context *cx, Device *device, DeviceAddress address, void *to, const void *from,
                     size_t size) {
  pthread_mutex_lock(&device->lock);
  uint8_t *bytes = find_bytes(&device->memory, address, size);
  if (!bytes)
    return unlock(device, fail(cx, WF_INVALID, "cannot copy %zu bytes at %s", size,
                               address_text(&device->memory, address).text));
  memmove(to ? to : bytes, from ? from : bytes, size);
  return unlock(device, WF_OK);
}

static WfStatus upload(Context *cx, Device *device, DeviceAddress to, const void *from,
                       size_t size) {
  return copy(cx, device, to, NULL, from, size);
}

static WfStatus download(Context *cx, Device *device, void *to, DeviceAddress from, size_t size) {
  return copy(cx, device, from, to, NULL, size);
}

static WfStatus prepare(Context *cx, const Device *device, const LoadedKernel *kernel,
                        const Launch *launch, Bytes kernarg, Dispatch *dispatch) {
  const LoadedCode *code = (const LoadedCode *)kernel;
  return prepare_dispatch(cx, &code->object, &device->memory, launch, kernarg,
                          device->relaxed_hazards, dispatch);
}

/* A launch names its kernel, so the code serves as the kernel's handle. */
static WfStatus look_up_kernel(Context *cx, Device *device, LoadedCode *code, const char *name,
                               uint32_t lds_bytes, LoadedKernel **handle) {
  (void)device, (void)lds_bytes;
  const Kernel *kernel;
  *handle = (LoadedKernel *)code;
  return find_kernel(cx, &code->object, name, &kernel);
}

static WfStatus enqueue(Context *cx, Device *device, LoadedKernel *kernel, const Launch *launch,
                        Bytes kernarg, void *stream) {
  (void)stream;
  Dispatch dispatch;
  pthread_mutex_lock(&device->lock);
  const WfStatus status = prepare(cx, device, kernel, launch, kernarg, &dispatch);
  return unlock(device, status == WF_OK ? run_dispatch(cx, &dispatch, device->shuffle) : status);
}

/* A launch has ended by the time it returns. */
static WfStatus wait_for_stream(Context *cx, Device *device, void *stream) {
  (void)cx, (void)device, (void)stream;
  return WF_OK;
}

static WfStatus launch_kernel(Context *cx, Device *device, LoadedKernel *kernel,
                              const Launch *launch, Bytes kernarg) {
  return enqueue(cx, device, kernel, launch, kernarg, NULL);
}

static WfStatus reserve_tensor(Context *cx, Device *device, const char *name, size_t size,
                               Contents contents, DeviceAddress *address) {
  return reserve_region(cx, &device->memory, name, size, contents, address);
}

static WfStatus describe_device(Context *cx, const Device *device, ChipFigures *figures) {
  Machine machine;
  TRY(find_machine(cx, device->isa->name, device->compute_units, &machine));
  *figures = describe_machine(&machine);
  return WF_OK;
}

static WfStatus describe_launch(Context *cx, const Device *device, LoadedKernel *kernel,
                                const Launch *launch, KernelFigures *figures) {
  Dispatch dispatch;
  TRY(prepare(cx, device, kernel, launch, (Bytes){0}, &dispatch));
  return describe_kernel(cx, &dispatch, figures);
}

static WfStatus profile_launch(Context *cx, Device *device, LoadedKernel *kernel,
                               const Launch *launch, Bytes kernarg, const ProfileOptions *options,
                               LaunchProfile *profile) {
  Dispatch dispatch;
  TRY(prepare(cx, device, kernel, launch, kernarg, &dispatch));
  return profile_dispatch(cx, &dispatch, device->compute_units, options, profile);
}

static const TimingModel timing_model = {
    .reserve = reserve_tensor,
    .describe_chip = describe_device,
    .describe_kernel = describe_launch,
    .profile = profile_launch,
};

__attribute__((visibility("default"))) const Backend wavefuse_emulator = {
    .name = "emulator",
    .open = open_device,
    .close = close_device,
    .allocate = allocate_tensor,
    .upload = upload,
    .download = download,
    .launch = launch_kernel,
    .chip = chip_name,
    .load_module = load_module,
    .unload_module = unload_module,
    .release = release,
    .find_kernel = look_up_kernel,
    .enqueue = enqueue,
    .wait = wait_for_stream,
    .model = &timing_model,
};
