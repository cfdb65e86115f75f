/* A real GPU, through the HIP runtime. */
#include "runtime/backend.h"

#include "runtime/allocations.h"
#include "runtime/hip_api.h"
#include "runtime/libraries.h"
#include "target/target.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

#define LIBRARY_VARIABLE "WAVEFUSE_HIP_LIBRARY"

#define ROCM(major, minor) ((major) * HIP_MAJOR_UNIT + (minor) * HIP_MINOR_UNIT)

/* The compiler writes version 5 of the code object. Generic targets, other compilers and wavefuse
 * 0.1.0 take 6. HIP 6.3 reads that, but its table of chips has no generic target. */
enum {
  OLDEST_ROCM = ROCM(5, 7),
  OLDEST_ROCM_FOR_VERSION_6 = ROCM(6, 2),
  OLDEST_ROCM_FOR_GENERIC = ROCM(6, 4),
};
enum { ELF_ABI_OF_VERSION_6 = 4, ELF_GENERIC_VERSION_SHIFT = 24 };

struct Device {
#define AS_POINTER(result, name, parameters) result(*name) parameters; // NOLINT(*-parentheses)
  HIP_FUNCTIONS(AS_POINTER)
#undef AS_POINTER
  const Context *opener; /* hears of what fails in closing */
  int version, gpu;
  bool is_callers; /* the caller chose the GPU, so it is not ours to make it current */
  Line chip;
  HipEvent start, stop;
  double milliseconds;
  Allocations allocations;
};

static WfStatus check(Context *cx, const Device *device, WfStatus status, const char *call,
                      HipError error) {
  return error
             ? fail(cx, status, "%s: %s (error %u)", call, device->hipGetErrorString(error), error)
             : WF_OK;
}

#define CALL_OR(status, name, ...) TRY(check(cx, device, status, #name, device->name(__VA_ARGS__)))
#define CALL(name, ...) CALL_OR(WF_SYSTEM, name, __VA_ARGS__)

bool hip_may_have_gpu(void) {
  return secure_getenv(LIBRARY_VARIABLE) || access("/dev/kfd", F_OK) == 0;
}

/* The library stays loaded: HIP leaves threads behind that would outlive it. */
static WfStatus find_functions(Context *cx, Device *device) {
  static const char *const names[] = {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6",
                                      "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so.5"};
  const char *chosen = secure_getenv(LIBRARY_VARIABLE);
  void *library = NULL;
  /* A caller's pointers and streams belong to the HIP that it has loaded. */
  for (int32_t i = 0; !library && !chosen && i < COUNT_OF(names); i++)
    library = dlopen(names[i], RTLD_NOW | RTLD_NOLOAD);
  for (int32_t i = 0; !library && i < (chosen ? 1 : COUNT_OF(names)); i++)
    library = open_library_with_llvm(chosen ? chosen : names[i]);
  if (!library)
    return fail(cx, WF_SYSTEM, "cannot load HIP (" LIBRARY_VARIABLE " names its library): %s",
                dlerror());
#define FIND(result, name, parameters)                                                             \
  *(void **)&device->name = dlsym(library, #name);                                                 \
  if (!device->name)                                                                               \
    return fail(cx, WF_SYSTEM, "the HIP library has no " #name);
  HIP_FUNCTIONS(FIND)
#undef FIND
  return WF_OK;
}

static Line rocm_name(int version) {
  return format_line("ROCm %d.%d", version / HIP_MAJOR_UNIT,
                     version % HIP_MAJOR_UNIT / HIP_MINOR_UNIT);
}

static WfStatus need_rocm(Context *cx, const Device *device, int oldest, const char *who) {
  return device->version >= oldest
             ? WF_OK
             : fail(cx, WF_UNSUPPORTED, "the HIP library is of %s, and %s needs %s or later",
                    rocm_name(device->version).text, who, rocm_name(oldest).text);
}

/* The properties hold one text such as "gfx942:sramecc+:xnack-", at a place that varies. */
static WfStatus name_chip(Context *cx, const Device *device, int index, Line *chip) {
  _Alignas(max_align_t) char properties[HIP_PROPERTY_BYTES + 1] = {0};
  CALL(hipGetDeviceProperties, (HipProperties *)properties, index);
  const char *text =
      memmem(properties + HIP_NAME_BYTES, HIP_PROPERTY_BYTES - HIP_NAME_BYTES, "gfx", 3);
  *chip = text ? format_line("%.*s", (int)strcspn(text, ":"), text) : format_line("unknown");
  return WF_OK;
}

static WfStatus choose_gpu(Context *cx, Device *device, const char *wanted) {
  int count = 0;
  CALL(hipGetDeviceCount, &count);
  Line others = {""};
  for (int index = 0; index < count; index++) {
    TRY(name_chip(cx, device, index, &device->chip));
    if (!wanted || runs_target(device->chip.text, wanted)) {
      CALL(hipSetDevice, index);
      device->gpu = index;
      return WF_OK;
    }
    APPEND(others.text, "%s%s", index ? ", " : ", only ", device->chip.text);
  }
  return fail(cx, WF_UNSUPPORTED, "HIP finds no %s%s", wanted ? wanted : "GPU", others.text);
}

static WfStatus check_current_gpu(Context *cx, Device *device, const char *wanted) {
  CALL(hipGetDevice, &device->gpu);
  TRY(name_chip(cx, device, device->gpu, &device->chip));
  if (wanted && !runs_target(device->chip.text, wanted))
    return fail(cx, WF_UNSUPPORTED, "HIP's current device is a %s, not a %s", device->chip.text,
                wanted);
  return WF_OK;
}

static WfStatus start_device(Context *cx, Device *device, const DeviceOptions *options) {
  TRY(find_functions(cx, device));
  CALL(hipRuntimeGetVersion, &device->version);
  TRY(need_rocm(cx, device, OLDEST_ROCM, "wavefuse"));
  CALL(hipInit, 0);
  TRY((options->on_current_gpu ? check_current_gpu : choose_gpu)(cx, device, options->chip));
  CALL(hipEventCreate, &device->start);
  CALL(hipEventCreate, &device->stop);
  return WF_OK;
}

/* Each thread has a current GPU. With another one current, HIP would load, allocate and wait there,
 * and it aborts when it is asked for a kernel. Releasing works from anywhere. */
static WfStatus enter_gpu(Context *cx, const Device *device) {
  int current = 0;
  CALL(hipGetDevice, &current);
  if (current == device->gpu)
    return WF_OK;
  if (device->is_callers)
    return fail(cx, WF_INVALID,
                "the device is GPU %d, but this thread's current GPU is %d: call hipSetDevice(%d)",
                device->gpu, current, device->gpu);
  CALL(hipSetDevice, device->gpu);
  return WF_OK;
}

static void check_release(const Device *device, const char *call, HipError error) {
  Context own = {0};
  if (check(&own, device, WF_SYSTEM, call, error) != WF_OK)
    warn(device->opener, "%s", own.message);
}

#define RELEASE(name, handle)                                                                      \
  if (handle)                                                                                      \
  check_release(device, #name, device->name(handle))

static void close_device(Device *device) {
  for (DevicePointer memory; take_any_allocation(&device->allocations, &memory.address);)
    RELEASE(hipFree, memory.pointer);
  RELEASE(hipEventDestroy, device->start);
  RELEASE(hipEventDestroy, device->stop);
  free(device);
}

static WfStatus open_device(Context *cx, const DeviceOptions *options, Device **device) {
  *device = calloc(1, sizeof **device);
  if (!*device)
    return fail(cx, WF_SYSTEM, "out of memory");
  **device =
      (Device){.opener = cx, .is_callers = options->on_current_gpu, .allocations = NO_ALLOCATIONS};
  const WfStatus status = start_device(cx, *device, options);
  if (status != WF_OK)
    close_device(*device);
  return status;
}

/* HIP is not told the image's size: it believes the header, and would read past a short file. */
static bool read_whole_code_object(Bytes image, Elf64_Ehdr *header) {
  if (image.size < sizeof *header)
    return false;
  memcpy(header, image.data, sizeof *header);
  return memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_machine == EM_AMDGPU &&
         header->e_shoff <= image.size &&
         (size_t)header->e_shnum * header->e_shentsize <= image.size - header->e_shoff;
}

static WfStatus load_module(Context *cx, Device *device, Bytes code_object, LoadedCode **code) {
  Elf64_Ehdr header;
  if (!read_whole_code_object(code_object, &header))
    return fail(cx, WF_INVALID, "this is not a whole AMDGPU code object");
  if (header.e_flags >> ELF_GENERIC_VERSION_SHIFT)
    TRY(need_rocm(cx, device, OLDEST_ROCM_FOR_GENERIC, "code for a generic target"));
  if (header.e_ident[EI_ABIVERSION] >= ELF_ABI_OF_VERSION_6)
    TRY(need_rocm(cx, device, OLDEST_ROCM_FOR_VERSION_6, "a code object of version 6"));
  TRY(enter_gpu(cx, device));
  HipModule module;
  CALL_OR(WF_INVALID, hipModuleLoadData, &module, code_object.data);
  *code = (LoadedCode *)module;
  return WF_OK;
}

static WfStatus unload_module(Context *cx, Device *device, LoadedCode *code) {
  CALL(hipModuleUnload, (HipModule)code);
  return WF_OK;
}

static WfStatus allocate_tensor(Context *cx, Device *device, const char *name, size_t size,
                                DeviceAddress *address) {
  TRY(enter_gpu(cx, device));
  DevicePointer memory = {0};
  if (check(cx, device, WF_SYSTEM, "hipMalloc",
            device->hipMalloc(&memory.pointer, size ? size : 1)) != WF_OK)
    return locate_failure(cx, "tensor '%s'", name);
  if (note_allocation(cx, &device->allocations, memory.address) != WF_OK) {
    RELEASE(hipFree, memory.pointer);
    return WF_SYSTEM;
  }
  *address = memory.address;
  return WF_OK;
}

static WfStatus release(Context *cx, Device *device, DeviceAddress address) {
  const DevicePointer memory = {.address = address};
  TRY(take_allocation(cx, &device->allocations, address));
  CALL(hipFree, memory.pointer);
  return WF_OK;
}

static WfStatus upload(Context *cx, Device *device, DeviceAddress to, const void *from,
                       size_t size) {
  TRY(enter_gpu(cx, device));
  CALL(hipMemcpyHtoD, (DevicePointer){.address = to}.pointer, (void *)from, size);
  return WF_OK;
}

static WfStatus download(Context *cx, Device *device, void *to, DeviceAddress from, size_t size) {
  TRY(enter_gpu(cx, device));
  CALL(hipMemcpyDtoH, to, (DevicePointer){.address = from}.pointer, size);
  return WF_OK;
}

static WfStatus find_kernel(Context *cx, Device *device, LoadedCode *code, const char *name,
                            uint32_t lds_bytes, LoadedKernel **kernel) {
  (void)lds_bytes; /* HIP lets any launch take all the LDS */
  TRY(enter_gpu(cx, device));
  HipFunction function;
  if (check(cx, device, WF_INVALID, "hipModuleGetFunction",
            device->hipModuleGetFunction(&function, (HipModule)code, name)) != WF_OK)
    return locate_failure(cx, "kernel '%.200s'", name);
  *kernel = (LoadedKernel *)function;
  return WF_OK;
}

static WfStatus start_kernel(Context *cx, Device *device, LoadedKernel *kernel,
                             const Launch *launch, Bytes kernarg, void *stream) {
  /* A kernel may declare arguments after the last that the launch gives. */
  _Alignas(max_align_t) char arguments[MAX_KERNARG_BYTES] = {0};
  memcpy(arguments, kernarg.data, kernarg.size);
  void *extra[] = {HIP_ARGUMENTS, arguments, HIP_ARGUMENT_BYTES, &kernarg.size, HIP_LIST_END};
  const uint32_t *grid = launch->grid, *block = launch->block;
  CALL(hipModuleLaunchKernel, (HipFunction)kernel, grid[0], grid[1], grid[2], block[0], block[1],
       block[2], launch->dynamic_lds_bytes, stream, NULL, extra);
  return WF_OK;
}

static WfStatus enqueue(Context *cx, Device *device, LoadedKernel *kernel, const Launch *launch,
                        Bytes kernarg, void *stream) {
  TRY(enter_gpu(cx, device));
  return start_kernel(cx, device, kernel, launch, kernarg, stream);
}

static WfStatus wait_for_stream(Context *cx, Device *device, void *stream) {
  TRY(enter_gpu(cx, device));
  CALL_OR(WF_FAULT, hipStreamSynchronize, stream);
  return WF_OK;
}

static WfStatus launch_kernel(Context *cx, Device *device, LoadedKernel *kernel,
                              const Launch *launch, Bytes kernarg) {
  float milliseconds;
  TRY(enter_gpu(cx, device));
  CALL(hipEventRecord, device->start, NULL);
  TRY(start_kernel(cx, device, kernel, launch, kernarg, NULL));
  CALL(hipEventRecord, device->stop, NULL);
  CALL_OR(WF_FAULT, hipEventSynchronize, device->stop);
  CALL(hipEventElapsedTime, &milliseconds, device->start, device->stop);
  device->milliseconds += milliseconds;
  return WF_OK;
}

static WfStatus describe_gpu(Context *cx, const Device *device, Line *description) {
  _Alignas(max_align_t) char properties[HIP_PROPERTY_BYTES];
  CALL(hipGetDeviceProperties, (HipProperties *)properties, device->gpu);
  *description = format_line("%.*s, %s (HIP build %d)", HIP_NAME_BYTES, properties,
                             rocm_name(device->version).text, device->version % HIP_MINOR_UNIT);
  return WF_OK;
}

static const char *chip_name(const Device *device) { return device->chip.text; }
static int32_t ordinal(const Device *device) { return device->gpu; }
static double measured_milliseconds(const Device *device) { return device->milliseconds; }

const Backend hip_backend = {
    .name = "hip",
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
