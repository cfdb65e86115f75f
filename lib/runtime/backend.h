/* What the runtime asks of a device. The emulator and HIP each provide one `Backend`. */
#ifndef WAVEFUSE_RUNTIME_BACKEND_H
#define WAVEFUSE_RUNTIME_BACKEND_H

#include "plan/plan.h"

typedef struct Device Device; /* each back end's own */
typedef uint64_t DeviceAddress;

typedef struct {
  const char *chip; /* "gfx950" */
  bool relaxed_hazards;
} DeviceOptions;

typedef struct {
  const char *name; /* as in --device */

  WfStatus (*open)(Context *cx, const DeviceOptions *options, Device **device);

  /* Frees the device's memory and code too. */
  void (*close)(Device *device);

  /* Makes the kernels of a code object the ones that `launch` finds. */
  WfStatus (*load)(Context *cx, Device *device, Bytes code_object);

  /* Memory with unspecified contents. The name is for messages. */
  WfStatus (*allocate)(Context *cx, Device *device, const char *name, size_t size,
                       DeviceAddress *address);
  WfStatus (*upload)(Context *cx, Device *device, DeviceAddress to, const void *from, size_t size);
  WfStatus (*download)(Context *cx, Device *device, void *to, DeviceAddress from, size_t size);

  /* Runs to completion. `kernarg` holds the launch's arguments; the bytes after it are zero. */
  WfStatus (*launch)(Context *cx, Device *device, const Launch *launch, Bytes kernarg);
} Backend;

/* The one symbol that the emulator's library exports. */
#define EMULATOR_SYMBOL "wavefuse_emulator"
extern const Backend wavefuse_emulator;

#endif
