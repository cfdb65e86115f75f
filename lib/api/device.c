#include "api/handles.h"

#include <stdlib.h>

static WfStatus start_device(WfDevice *device, const char *kind, const char *chip) {
  static const Field kind_field = {"kind", FIELD_CHOICE, .choices = device_names};
  Context *cx = &device->opener;
  DeviceKind choice;
  Arch arch;
  TRY(parse_field(cx, &kind_field, kind, &choice));
  if (chip)
    TRY(parse_arch(cx, chip, &arch));
  const DeviceOptions options = {chip ? arch.chip->name : NULL, .on_current_gpu = true};
  const WfStatus status = open_runtime(cx, choice, &options, &device->runtime);
  if (status == WF_OK || choice != DEVICE_AUTO || chip)
    return status;
  forget_failure(cx);
  return open_runtime(cx, DEVICE_CUDA, &options, &device->runtime) == WF_OK
             ? WF_OK
             : locate_failure(cx, "no GPU is found, and no chip is named for the emulator");
}

static WfStatus open_device(Context *cx, const char *kind, const char *chip, WfDevice **device) {
  NEED_RESULT(cx, device);
  NEED(cx, kind);
  WfDevice *made = allocate_for_caller(cx, sizeof *made);
  if (!made)
    return WF_SYSTEM;
  if (start_device(made, kind, chip) == WF_OK) {
    *device = made;
    return WF_OK;
  }
  record_failure(cx, made->opener.status, "%s", made->opener.message);
  release_context(&made->opener);
  free(made);
  return cx->status;
}

WfStatus wf_device_open(const char *kind, const char *chip, WfDevice **device, WfError *error) {
  Context cx = {0};
  return end_call(&cx, open_device(&cx, kind, chip, device), error);
}

void wf_device_close(WfDevice *device) {
  if (!device)
    return;
  close_runtime(&device->runtime);
  release_context(&device->opener);
  free(device);
}

const char *wf_device_kind(const WfDevice *device) {
  return device ? device->runtime.backend->name : NULL;
}

const char *wf_device_chip(const WfDevice *device) {
  return device ? device->runtime.backend->chip(device->runtime.device) : NULL;
}

#define ON_DEVICE(cx, function, ...)                                                               \
  (device ? device->runtime.backend->function(cx, device->runtime.device, __VA_ARGS__)             \
          : fail(cx, WF_INVALID, "device is null"))

static WfStatus allocate_memory(Context *cx, WfDevice *device, size_t size, void **address) {
  NEED_RESULT(cx, address);
  DevicePointer memory;
  TRY(ON_DEVICE(cx, allocate, "memory", size, &memory.address));
  *address = memory.pointer;
  return WF_OK;
}

WfStatus wf_device_allocate(WfDevice *device, size_t size, void **address, WfError *error) {
  Context cx = {0};
  return end_call(&cx, allocate_memory(&cx, device, size, address), error);
}

WfStatus wf_device_free(WfDevice *device, void *address, WfError *error) {
  Context cx = {0};
  return end_call(&cx, address ? ON_DEVICE(&cx, release, (uintptr_t)address) : WF_OK, error);
}

static WfStatus copy(Context *cx, WfDevice *device, bool up, void *to, const void *from,
                     size_t size) {
  if (!size)
    return WF_OK;
  NEED(cx, to);
  NEED(cx, from);
  return up ? ON_DEVICE(cx, upload, (uintptr_t)to, from, size)
            : ON_DEVICE(cx, download, to, (uintptr_t)from, size);
}

WfStatus wf_device_upload(WfDevice *device, void *to, const void *from, size_t size,
                          WfError *error) {
  Context cx = {0};
  return end_call(&cx, copy(&cx, device, true, to, from, size), error);
}

WfStatus wf_device_download(WfDevice *device, void *to, const void *from, size_t size,
                            WfError *error) {
  Context cx = {0};
  return end_call(&cx, copy(&cx, device, false, to, from, size), error);
}

WfStatus wf_device_wait(WfDevice *device, void *stream, WfError *error) {
  Context cx = {0};
  return end_call(&cx, ON_DEVICE(&cx, wait, stream), error);
}
