/* The emulator as a device of the runtime. */
#include "runtime/backend.h"

#include "emulator/timing/model.h"

#include <stdlib.h>
#include <string.h>

struct Device {
  const Isa *isa;
  bool relaxed_hazards;
  int32_t compute_units;
  Memory memory;
  Context code_memory; /* owns `object` */
  CodeObject object;
};

static WfStatus open_device(Context *cx, const DeviceOptions *options, Device **device) {
  const Isa *isa = find_isa(options->chip);
  if (!isa)
    return fail(cx, WF_UNSUPPORTED, "the emulator does not run %s", options->chip);
  *device = calloc(1, sizeof(Device));
  if (!*device)
    return fail(cx, WF_SYSTEM, "no memory for the emulator");
  (*device)->isa = isa;
  (*device)->relaxed_hazards = options->relaxed_hazards;
  (*device)->compute_units = options->compute_units;
  return WF_OK;
}

static void unload(Device *device) {
  release_context(&device->code_memory);
  device->code_memory = (Context){0};
  device->object = (CodeObject){0};
}

static void close_device(Device *device) {
  unload(device);
  free_regions(&device->memory);
  free(device);
}

static WfStatus load(Context *cx, Device *device, Bytes code_object) {
  unload(device);
  CodeObject object;
  const WfStatus status = read_code_object(&device->code_memory, code_object, &object);
  if (status != WF_OK)
    return fail(cx, status, "%s", device->code_memory.message);
  if (object.isa != device->isa)
    return fail(cx, WF_INVALID, "the code object is for %s, not %s", object.isa->name,
                device->isa->name);
  device->object = object;
  return WF_OK;
}

static WfStatus allocate_tensor(Context *cx, Device *device, const char *name, size_t size,
                                DeviceAddress *address) {
  return allocate_region(cx, &device->memory, name, size, address);
}

static WfStatus find_copied_bytes(Context *cx, const Device *device, DeviceAddress address,
                                  size_t size, uint8_t **bytes) {
  *bytes = find_bytes(&device->memory, address, size);
  if (!*bytes)
    return fail(cx, WF_INVALID, "cannot copy %zu bytes at %s", size,
                address_text(&device->memory, address).text);
  return WF_OK;
}

static WfStatus upload(Context *cx, Device *device, DeviceAddress to, const void *from,
                       size_t size) {
  uint8_t *bytes;
  TRY(find_copied_bytes(cx, device, to, size, &bytes));
  memcpy(bytes, from, size);
  return WF_OK;
}

static WfStatus download(Context *cx, Device *device, void *to, DeviceAddress from, size_t size) {
  uint8_t *bytes;
  TRY(find_copied_bytes(cx, device, from, size, &bytes));
  memcpy(to, bytes, size);
  return WF_OK;
}

static WfStatus prepare(Context *cx, const Device *device, const Launch *launch, Bytes kernarg,
                        Dispatch *dispatch) {
  return prepare_dispatch(cx, &device->object, &device->memory, launch, kernarg,
                          device->relaxed_hazards, dispatch);
}

static WfStatus launch_kernel(Context *cx, Device *device, const Launch *launch, Bytes kernarg) {
  Dispatch dispatch;
  TRY(prepare(cx, device, launch, kernarg, &dispatch));
  return run_dispatch(cx, &dispatch);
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

static WfStatus describe_launch(Context *cx, const Device *device, const Launch *launch,
                                KernelFigures *figures) {
  Dispatch dispatch;
  TRY(prepare(cx, device, launch, (Bytes){0}, &dispatch));
  return describe_kernel(cx, &dispatch, figures);
}

static WfStatus profile_launch(Context *cx, Device *device, const Launch *launch, Bytes kernarg,
                               const ProfileOptions *options, LaunchProfile *profile) {
  Dispatch dispatch;
  TRY(prepare(cx, device, launch, kernarg, &dispatch));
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
    .load = load,
    .allocate = allocate_tensor,
    .upload = upload,
    .download = download,
    .launch = launch_kernel,
    .model = &timing_model,
};
