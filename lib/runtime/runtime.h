/* Runs a plan on a device. */
#ifndef WAVEFUSE_RUNTIME_RUNTIME_H
#define WAVEFUSE_RUNTIME_RUNTIME_H

#include "runtime/backend.h"

typedef enum { DEVICE_AUTO, DEVICE_HIP, DEVICE_CUDA, DEVICE_EMULATOR } DeviceKind;

typedef struct {
  const Backend *backend;
  Device *device;
} Runtime;

/* Host memory for each of a plan's tensors, by index. Scratch tensors have none. */
typedef struct {
  void *items[MAX_TENSORS];
} HostBuffers;

WfStatus open_runtime(Context *cx, DeviceKind kind, const Plan *plan, Runtime *runtime);
void close_runtime(Runtime *runtime);

/* Uploads the inputs, runs the launches in order and downloads the outputs. */
WfStatus run_plan(Context *cx, const Runtime *runtime, Bytes code_object, const Plan *plan,
                  const HostBuffers *buffers);

#endif
