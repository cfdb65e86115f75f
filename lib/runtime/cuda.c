/* An NVIDIA GPU, through CUDA's driver, which compiles the PTX. */
#include "runtime/backend.h"

#include "runtime/allocations.h"
#include "runtime/cuda_api.h"
#include "support/text.h"

#include <dlfcn.h>
#include <stdlib.h>

#define LIBRARY_VARIABLE "WAVEFUSE_CUDA_LIBRARY"

struct Device {
#define AS_POINTER(name, parameters) CudaError(*name) parameters; // NOLINT(*-parentheses)
  CUDA_FUNCTIONS(AS_POINTER)
#undef AS_POINTER
  const Context *opener; /* hears of what fails in closing */
  int gpu;
  Line chip;
  CudaContext context;
  bool retained; /* the context is the GPU's primary one, and not the caller's */
  bool poisons;  /* new memory holds NaNs, so that a check sees what a kernel left unwritten */
  CudaEvent start, stop;
  double milliseconds;
  Allocations allocations;
};

static WfStatus check(Context *cx, const Device *device, WfStatus status, const char *call,
                      CudaError error) {
  const char *reason = NULL;
  if (!error)
    return WF_OK;
  device->cuGetErrorString(error, &reason);
  return fail(cx, status, "%s: %s (error %u)", call, reason ? reason : "unknown error", error);
}

#define CALL_OR(status, name, ...) check(cx, device, status, #name, device->name(__VA_ARGS__))
#define CALL(name, ...) CALL_OR(WF_SYSTEM, name, __VA_ARGS__)

static WfStatus leave_context(Context *cx, const Device *device, WfStatus status) {
  const WfStatus popped = CALL(cuCtxPopCurrent_v2, &(CudaContext){0});
  return status != WF_OK ? status : popped;
}

/* Each thread has its own current context, which is the caller's business. */
#define IN_CONTEXT(work)                                                                           \
  (CALL(cuCtxPushCurrent_v2, device->context) == WF_OK ? leave_context(cx, device, work)           \
                                                       : WF_SYSTEM)

/* The library stays loaded: the driver leaves threads behind that would outlive it. */
static WfStatus find_functions(Context *cx, Device *device) {
  const char *chosen = secure_getenv(LIBRARY_VARIABLE);
  void *library = dlopen(chosen ? chosen : "libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return fail(cx, WF_SYSTEM,
                "cannot load CUDA's driver (" LIBRARY_VARIABLE " names its library): %s",
                dlerror());
#define FIND(name, parameters)                                                                     \
  *(void **)&device->name = dlsym(library, #name);                                                 \
  if (!device->name)                                                                               \
    return fail(cx, WF_SYSTEM, "CUDA's driver has no " #name);
  CUDA_FUNCTIONS(FIND)
#undef FIND
  return WF_OK;
}

static WfStatus name_chip(Context *cx, Device *device) {
  int major = 0, minor = 0;
  TRY(CALL(cuDeviceGetAttribute, &major, CUDA_MAJOR, device->gpu));
  TRY(CALL(cuDeviceGetAttribute, &minor, CUDA_MINOR, device->gpu));
  device->chip = format_line("sm_%d%d", major, minor);
  return WF_OK;
}

bool runs_older_ptx(const char *chip, const char *target) {
  return after_prefix(chip, "sm_") && after_prefix(target, "sm_") && !same_text(target, "sm_90") &&
         strverscmp(chip, target) > 0;
}

static WfStatus choose_gpu(Context *cx, Device *device, const char *wanted) {
  int count = 0;
  TRY(CALL(cuDeviceGetCount, &count));
  Line others = {""};
  for (int turn = 0; turn < 2 * count; turn++) {
    TRY(CALL(cuDeviceGet, &device->gpu, turn % count));
    TRY(name_chip(cx, device));
    if (!wanted || same_text(device->chip.text, wanted))
      return WF_OK;
    if (turn < count) {
      APPEND(others.text, "%s%s", turn ? ", " : ", only ", device->chip.text);
    } else if (runs_older_ptx(device->chip.text, wanted)) {
      warn(cx, "CUDA finds no %s, so its code runs on an %s", wanted, device->chip.text);
      return WF_OK;
    }
  }
  return fail(cx, WF_UNSUPPORTED, "CUDA finds no %s%s", wanted ? wanted : "GPU", others.text);
}

static WfStatus check_current_gpu(Context *cx, Device *device, const char *wanted) {
  TRY(CALL(cuCtxGetDevice, &device->gpu));
  TRY(name_chip(cx, device));
  if (wanted && !same_text(device->chip.text, wanted) && !runs_older_ptx(device->chip.text, wanted))
    return fail(cx, WF_UNSUPPORTED, "CUDA's current device is an %s, not an %s", device->chip.text,
                wanted);
  return WF_OK;
}

static WfStatus start_device(Context *cx, Device *device, const DeviceOptions *options) {
  TRY(find_functions(cx, device));
  TRY(CALL(cuInit, 0));
  if (options->on_current_gpu)
    TRY(CALL(cuCtxGetCurrent, &device->context));
  if (device->context) {
    TRY(check_current_gpu(cx, device, options->chip));
  } else {
    TRY(choose_gpu(cx, device, options->chip));
    TRY(CALL(cuDevicePrimaryCtxRetain, &device->context, device->gpu));
    device->retained = true;
  }
  if (options->chip) /* which the GPU may only stand in for */
    device->chip = format_line("%s", options->chip);
  TRY(IN_CONTEXT(CALL(cuEventCreate, &device->start, 0)));
  return IN_CONTEXT(CALL(cuEventCreate, &device->stop, 0));
}

static WfStatus unload_module(Context *cx, Device *device, LoadedCode *code) {
  return IN_CONTEXT(CALL(cuModuleUnload, (CudaModule)code));
}

static WfStatus free_memory(Context *cx, Device *device, DeviceAddress address) {
  return IN_CONTEXT(CALL(cuMemFree_v2, address));
}

/* After a kernel's fault each of these fails in the same way, so only the first is told. */
static void close_device(Device *device) {
  Context own = {0}, *cx = &own;
  for (DeviceAddress address; take_any_allocation(&device->allocations, &address);)
    free_memory(cx, device, address);
  if (device->start)
    (void)IN_CONTEXT(CALL(cuEventDestroy_v2, device->start));
  if (device->stop)
    (void)IN_CONTEXT(CALL(cuEventDestroy_v2, device->stop));
  if (device->retained)
    CALL(cuDevicePrimaryCtxRelease_v2, device->gpu);
  if (own.status != WF_OK)
    warn(device->opener, "%s", own.message);
  free(device);
}

static WfStatus open_device(Context *cx, const DeviceOptions *options, Device **device) {
  *device = calloc(1, sizeof **device);
  if (!*device)
    return fail(cx, WF_SYSTEM, "out of memory");
  **device =
      (Device){.opener = cx, .poisons = !options->on_current_gpu, .allocations = NO_ALLOCATIONS};
  const WfStatus status = start_device(cx, *device, options);
  if (status != WF_OK)
    close_device(*device);
  return status;
}

static WfStatus load_module(Context *cx, Device *device, Bytes code_object, LoadedCode **code) {
  /* The driver is not told the size. It would believe a binary's header, and read past its end. */
  if (memchr(code_object.data, 0, code_object.size))
    return fail(cx, WF_INVALID, "this is not PTX, which is text");
  char *text = strndup(code_object.data, code_object.size);
  if (!text)
    return fail(cx, WF_SYSTEM, "out of memory");
  Line log = {""};
  unsigned options[] = {CUDA_ERROR_LOG, CUDA_ERROR_LOG_BYTES};
  void *values[] = {log.text, (CudaWord){.number = sizeof log.text - 1}.pointer};
  CudaModule module = NULL;
  const WfStatus status = IN_CONTEXT(
      CALL_OR(WF_INVALID, cuModuleLoadDataEx, &module, text, COUNT_OF(options), options, values));
  free(text);
  *code = (LoadedCode *)module;
  return status != WF_OK && *log.text
             ? locate_failure(cx, "%.*s", (int)strcspn(log.text, "\n"), log.text)
             : status;
}

static WfStatus allocate_tensor(Context *cx, Device *device, const char *name, size_t size,
                                DeviceAddress *address) {
  CudaAddress memory = 0;
  const WfStatus status = IN_CONTEXT(CALL(cuMemAlloc_v2, &memory, size ? size : 1));
  if (memory && note_allocation(cx, &device->allocations, memory) != WF_OK)
    free_memory(cx, device, memory);
  if (status != WF_OK || cx->status != WF_OK)
    return locate_failure(cx, "tensor '%s'", name);
  *address = memory;
  return device->poisons ? IN_CONTEXT(CALL(cuMemsetD8_v2, memory, UINT8_MAX, size)) : WF_OK;
}

static WfStatus release(Context *cx, Device *device, DeviceAddress address) {
  TRY(take_allocation(cx, &device->allocations, address));
  return free_memory(cx, device, address);
}

static WfStatus wait_for_stream(Context *cx, Device *device, void *stream) {
  return IN_CONTEXT(CALL_OR(WF_FAULT, cuStreamSynchronize, stream));
}

/* The copy may return before its bytes arrive, and not every stream waits for the null one. */
static WfStatus upload(Context *cx, Device *device, DeviceAddress to, const void *from,
                       size_t size) {
  TRY(IN_CONTEXT(CALL(cuMemcpyHtoD_v2, to, from, size)));
  return wait_for_stream(cx, device, NULL);
}

static WfStatus download(Context *cx, Device *device, void *to, DeviceAddress from, size_t size) {
  return IN_CONTEXT(CALL(cuMemcpyDtoH_v2, to, from, size));
}

static WfStatus find_function(Context *cx, Device *device, LoadedCode *code, const char *name,
                              uint32_t lds_bytes, CudaFunction *function) {
  if (CALL_OR(WF_INVALID, cuModuleGetFunction, function, (CudaModule)code, name) != WF_OK)
    return locate_failure(cx, "kernel '%.200s'", name);
  if (CALL_OR(WF_UNSUPPORTED, cuFuncSetAttribute, *function, CUDA_MOST_SHARED_BYTES,
              (int)lds_bytes) != WF_OK)
    return locate_failure(cx, "kernel '%.200s' needs %u bytes of shared memory", name, lds_bytes);
  return WF_OK;
}

static WfStatus find_kernel(Context *cx, Device *device, LoadedCode *code, const char *name,
                            uint32_t lds_bytes, LoadedKernel **kernel) {
  CudaFunction function = NULL;
  TRY(IN_CONTEXT(find_function(cx, device, code, name, lds_bytes, &function)));
  *kernel = (LoadedKernel *)function;
  return WF_OK;
}

static WfStatus start_kernel(Context *cx, Device *device, CudaFunction function,
                             const Launch *launch, Bytes kernarg, CudaStream stream) {
  void *extra[] = {CUDA_ARGUMENTS, (void *)kernarg.data, CUDA_ARGUMENT_BYTES, &kernarg.size, NULL};
  const uint32_t *grid = launch->grid, *block = launch->block;
  return CALL(cuLaunchKernel, function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
              launch->dynamic_lds_bytes, stream, NULL, extra);
}

static WfStatus enqueue(Context *cx, Device *device, LoadedKernel *kernel, const Launch *launch,
                        Bytes kernarg, void *stream) {
  return IN_CONTEXT(start_kernel(cx, device, (CudaFunction)kernel, launch, kernarg, stream));
}

static WfStatus time_kernel(Context *cx, Device *device, CudaFunction function,
                            const Launch *launch, Bytes kernarg) {
  float milliseconds = 0;
  TRY(CALL(cuEventRecord, device->start, NULL));
  TRY(start_kernel(cx, device, function, launch, kernarg, NULL));
  TRY(CALL(cuEventRecord, device->stop, NULL));
  TRY(CALL_OR(WF_FAULT, cuEventSynchronize, device->stop));
  TRY(CALL(cuEventElapsedTime, &milliseconds, device->start, device->stop));
  device->milliseconds += milliseconds;
  return WF_OK;
}

static WfStatus launch_kernel(Context *cx, Device *device, LoadedKernel *kernel,
                              const Launch *launch, Bytes kernarg) {
  return IN_CONTEXT(time_kernel(cx, device, (CudaFunction)kernel, launch, kernarg));
}

static WfStatus describe_gpu(Context *cx, const Device *device, Line *description) {
  Line name = {""};
  int version = 0;
  TRY(CALL(cuDeviceGetName, name.text, sizeof name.text - 1, device->gpu));
  TRY(CALL(cuDriverGetVersion, &version));
  *description = format_line("%s, CUDA %d.%d", name.text, version / 1000, version % 1000 / 10);
  return WF_OK;
}

static const char *chip_name(const Device *device) { return device->chip.text; }
static int32_t ordinal(const Device *device) { return device->gpu; }
static double measured_milliseconds(const Device *device) { return device->milliseconds; }

const Backend cuda_backend = {
    .name = "cuda",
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
    .find_kernel = find_kernel,
    .enqueue = enqueue,
    .wait = wait_for_stream,
    .ordinal = ordinal,
    .measured_milliseconds = measured_milliseconds,
    .describe_gpu = describe_gpu,
};
