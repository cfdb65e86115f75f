/* What the runtime asks of a device. The emulator, HIP and CUDA each provide one `Backend`. */
#ifndef WAVEFUSE_RUNTIME_BACKEND_H
#define WAVEFUSE_RUNTIME_BACKEND_H

#include "plan/plan.h"
#include "runtime/profile.h"
#include "support/text.h"

/* Each back end's own. */
typedef struct Device Device;
typedef struct LoadedCode LoadedCode;
typedef struct LoadedKernel LoadedKernel; /* lives as long as its code */

typedef uint64_t DeviceAddress;

/* An address may travel as a pointer that the host never follows. */
typedef union {
  void *pointer;
  DeviceAddress address;
} DevicePointer;

typedef struct {
  const char *chip; /* "gfx950"; null takes any GPU */
  bool relaxed_hazards;
  int32_t compute_units; /* for the timing model; 0 is the full chip */
  bool on_current_gpu;   /* the caller has chosen one */
  int32_t shuffle;       /* if not 0, the seed of the order in which the emulator runs workgroups */
} DeviceOptions;

/* Makes any part of a tensor on demand. With no `fill` the tensor is zero. */
typedef struct {
  void (*fill)(const void *state, int64_t offset, int64_t size, void *to);
  const void *state;
} Contents;

typedef struct {
  /* Memory that costs nothing until a kernel touches it. Only for `profile`. */
  WfStatus (*reserve)(Context *cx, Device *device, const char *name, size_t size, Contents contents,
                      DeviceAddress *address);

  WfStatus (*describe_chip)(Context *cx, const Device *device, ChipFigures *figures);
  WfStatus (*describe_kernel)(Context *cx, const Device *device, LoadedKernel *kernel,
                              const Launch *launch, KernelFigures *figures);

  /* Runs only some workgroups, unchecked for hazards. The profile's memory is the context's. */
  WfStatus (*profile)(Context *cx, Device *device, LoadedKernel *kernel, const Launch *launch,
                      Bytes kernarg, const ProfileOptions *options, LaunchProfile *profile);
} TimingModel;

typedef struct {
  const char *name; /* as in --device */

  WfStatus (*open)(Context *cx, const DeviceOptions *options, Device **device);

  /* Frees the device's memory too. Its code must have been unloaded. */
  void (*close)(Device *device);

  /* From here to `wait`, calls may come from several threads. */
  const char *(*chip)(const Device *device);

  /* Memory with unspecified contents. The name is for messages. */
  WfStatus (*allocate)(Context *cx, Device *device, const char *name, size_t size,
                       DeviceAddress *address);
  WfStatus (*release)(Context *cx, Device *device, DeviceAddress address);
  WfStatus (*upload)(Context *cx, Device *device, DeviceAddress to, const void *from, size_t size);
  WfStatus (*download)(Context *cx, Device *device, void *to, DeviceAddress from, size_t size);

  WfStatus (*load_module)(Context *cx, Device *device, Bytes code_object, LoadedCode **code);
  WfStatus (*unload_module)(Context *cx, Device *device, LoadedCode *code);

  /* `lds_bytes` is the most dynamic LDS that a launch of the kernel will ask for. */
  WfStatus (*find_kernel)(Context *cx, Device *device, LoadedCode *code, const char *name,
                          uint32_t lds_bytes, LoadedKernel **kernel);

  /* `kernarg` holds the launch's arguments; the bytes after it are zero. */
  WfStatus (*enqueue)(Context *cx, Device *device, LoadedKernel *kernel, const Launch *launch,
                      Bytes kernarg, void *stream);
  WfStatus (*wait)(Context *cx, Device *device, void *stream);

  /* Like `enqueue`, but it runs to completion, and a GPU times it. */
  WfStatus (*launch)(Context *cx, Device *device, LoadedKernel *kernel, const Launch *launch,
                     Bytes kernarg);

  /* A GPU has these three: its number in the process, the time of the launches so far, and its
   * product's name and driver. */
  int32_t (*ordinal)(const Device *device);
  double (*measured_milliseconds)(const Device *device);
  WfStatus (*describe_gpu)(Context *cx, const Device *device, Line *description);

  /* The emulator has this. */
  const TimingModel *model;
} Backend;

extern const Backend hip_backend, cuda_backend;

/* False if HIP is sure to find no GPU, which saves loading it. */
bool hip_may_have_gpu(void);

/* CUDA's driver compiles PTX for any later chip, unless it has wgmma, which is sm_90's alone. */
bool runs_older_ptx(const char *chip, const char *target);

/* The one symbol that the emulator's library exports. */
#define EMULATOR_SYMBOL "wavefuse_emulator"
extern const Backend wavefuse_emulator;

#endif
