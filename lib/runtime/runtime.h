/* Runs a plan on a device. */
#ifndef WAVEFUSE_RUNTIME_RUNTIME_H
#define WAVEFUSE_RUNTIME_RUNTIME_H

#include "runtime/backend.h"

typedef enum { DEVICE_AUTO, DEVICE_HIP, DEVICE_CUDA, DEVICE_EMULATOR } DeviceKind;
extern const char *const device_names[]; /* ends with null */

typedef struct {
  const Backend *backend;
  Device *device;
  const Context *opener;               /* hears of what fails in closing */
  LoadedCode *code;                    /* null unless a plan is loaded */
  LoadedKernel *kernels[MAX_LAUNCHES]; /* of each of its launches */
} Runtime;

/* Host memory for each of a plan's tensors, by index. Scratch tensors have none. */
typedef struct {
  void *items[MAX_TENSORS];
  bool has_guards[MAX_TENSORS]; /* then an output is uploaded too */
} HostBuffers;

/* DEVICE_CUDA or DEVICE_HIP: the one that drives a GPU of this chip. */
DeviceKind gpu_kind(const char *chip);

/* The chip of HIP's first GPU, or else of CUDA's. */
WfStatus find_native_chip(Context *cx, Line *chip);

/* DEVICE_AUTO takes a GPU of the right chip if there is one, and else, for AMD's, the emulator. */
WfStatus open_runtime(Context *cx, DeviceKind kind, const DeviceOptions *options, Runtime *runtime);
void close_runtime(Runtime *runtime);

/* A runtime takes one plan. It must be unloaded even if this fails, which closing does too. */
WfStatus load_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan);
WfStatus unload_plan(Context *cx, Runtime *runtime);

/* Loads the plan and uploads its inputs, runs in order the launches that have work, and downloads
 * the outputs. */
WfStatus run_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                  const HostBuffers *buffers);

/* The first two steps of that, for a caller that launches many times. Addresses are by tensor. */
WfStatus place_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                    const HostBuffers *buffers, DeviceAddress *addresses);
WfStatus launch_plan(Context *cx, const Runtime *runtime, const Plan *plan,
                     const DeviceAddress *addresses);

Bytes pack_arguments(const Launch *launch, const DeviceAddress *addresses,
                     char kernarg[MAX_KERNARG_BYTES]);

typedef struct {
  ChipFigures chip;
  LaunchProfile launches[MAX_LAUNCHES];
} Profile;

/* These two take the emulator. The first fills in only the chip and each launch's `kernel`. */
WfStatus describe_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                       Profile *profile);

/* Yields no outputs. An input with no buffer comes from `contents`, which is by tensor. */
WfStatus profile_plan(Context *cx, Runtime *runtime, Bytes code_object, const Plan *plan,
                      const HostBuffers *buffers, const Contents *contents,
                      const ProfileOptions *options, Profile *profile);

#endif
