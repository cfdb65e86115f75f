/* The functions to which upstream lowers the gpu dialect. Each has done its work when it returns,
 * which is an order that every stream and event allows. */
#include "kernel_info.h"
#include "runner.h"
#include "runtime/runtime.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
  LoadedCode *code;
  const json_t *info;
  LoadedKernel *kernel; /* null until the first launch */
  uint32_t lds_bytes;   /* the most that a launch has asked for */
} Function;

typedef struct {
  Context memory; /* owns the functions */
  LoadedCode *code;
  json_t *metadata;
  Function *functions; /* ends with one that has no info */
} LoadedModule;

typedef struct {
  char *start;
  size_t size;
} Extent;

static void print_warning(const char *message) {
  fprintf(stderr, "wavefuse-runner: warning: %s\n", message);
}

/* The device opens with the first code object, which tells its chip, and closes with the last. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Context opener = {.on_warning = print_warning};
static Runtime runtime;
static Line chip;
static int32_t module_count;
static void *extents; /* a search tree of the device's memory */

_Noreturn void die(const Context *cx, const char *function) {
  fflush(stdout);
  fprintf(stderr, "wavefuse-runner: error: %s: %s\n", function, cx->message);
  _exit(1);
}

const char *running_chip(void) { return runtime.device ? chip.text : NULL; }

static WfStatus open_for(const char *wanted) {
  if (runtime.device)
    return same_text(chip.text, wanted)
               ? WF_OK
               : fail(&opener, WF_UNSUPPORTED, "there is code for %s and for %s", chip.text,
                      wanted);
  static const Field variable = {"WAVEFUSE_DEVICE", FIELD_CHOICE, .choices = device_names};
  const char *choice = secure_getenv(variable.name);
  DeviceKind kind = DEVICE_AUTO;
  if (choice && *choice)
    TRY(parse_field(&opener, &variable, choice, &kind));
  chip = format_line("%s", wanted);
  TRY(open_runtime(&opener, kind, &(DeviceOptions){chip.text}, &runtime));
  fprintf(stderr, "device: %s (%s)\n", runtime.backend->name, chip.text);
  return WF_OK;
}

static WfStatus check_open(Context *cx) {
  return runtime.device ? WF_OK : fail(cx, WF_INVALID, "no gpu.binary has told the device's chip");
}

static void *need_memory(void *memory) {
  if (!memory)
    die(&(Context){.message = "out of memory"}, "malloc");
  return memory;
}

static LoadedModule *load_module(Bytes image, json_t *metadata) {
  LoadedModule *module = need_memory(calloc(1, sizeof *module));
  Context *cx = &module->memory;
  module->metadata = metadata;
  pthread_mutex_lock(&lock);
  MUST(&opener, open_for(metadata_chip(module->metadata).text));
  module_count++;
  pthread_mutex_unlock(&lock);
  MUST(cx, runtime.backend->load_module(cx, runtime.device, image, &module->code));
  const json_t *kernels = json_object_get(module->metadata, KERNELS_MEMBER);
  module->functions = need_memory(allocate(cx, json_array_size(kernels) + 1, sizeof(Function)));
  for (size_t i = 0; i < json_array_size(kernels); i++)
    module->functions[i] = (Function){module->code, json_array_get(kernels, i)};
  return module;
}

EXPORTED LoadedModule *mgpuModuleLoad(const char *image, size_t size) {
  Context cx = {0};
  json_t *metadata;
  MUST(&cx, read_code_metadata(&cx, (Bytes){image, size}, &metadata));
  release_context(&cx);
  return load_module((Bytes){image, size}, metadata);
}

/* The driver optimizes fully, whatever level is asked for. */
EXPORTED LoadedModule *mgpuModuleLoadJIT(const char *ptx) {
  Context cx = {0};
  json_t *metadata;
  MUST(&cx, read_ptx_metadata(&cx, ptx, &metadata));
  return load_module((Bytes){ptx, strlen(ptx)}, metadata);
}

EXPORTED void mgpuModuleUnload(LoadedModule *module) {
  Context cx = {0};
  MUST(&cx, runtime.backend->unload_module(&cx, runtime.device, module->code));
  json_decref(module->metadata);
  release_context(&module->memory);
  free(module);
  pthread_mutex_lock(&lock);
  if (--module_count == 0) {
    close_runtime(&runtime);
    tdestroy(extents, free);
    runtime.device = extents = NULL;
  }
  pthread_mutex_unlock(&lock);
}

EXPORTED Function *mgpuModuleGetFunction(const LoadedModule *module, const char *name) {
  for (Function *function = module->functions; function->info; function++)
    if (same_text(string_member(function->info, ".name"), name))
      return function;
  Context cx = {0};
  record_failure(&cx, WF_INVALID, "the code object has no kernel '%s'", name);
  die(&cx, __func__);
}

/* Only a launch says how much LDS it needs. The device is asked again only if that grows. */
static LoadedKernel *loaded_kernel(Context *cx, Function *function, const Launch *launch) {
  pthread_mutex_lock(&lock);
  if (!function->kernel || launch->dynamic_lds_bytes > function->lds_bytes) {
    function->lds_bytes = launch->dynamic_lds_bytes;
    MUST(cx, runtime.backend->find_kernel(cx, runtime.device, function->code, launch->kernel,
                                          function->lds_bytes, &function->kernel));
  }
  LoadedKernel *kernel = function->kernel;
  pthread_mutex_unlock(&lock);
  return kernel;
}

EXPORTED void mgpuLaunchKernel(Function *function, intptr_t grid_x, intptr_t grid_y,
                               intptr_t grid_z, intptr_t block_x, intptr_t block_y,
                               intptr_t block_z, int32_t lds_bytes, void *stream, void **values,
                               void **extra, size_t count) {
  (void)stream, (void)extra;
  if (!grid_x || !grid_y || !grid_z)
    return;
  Context cx = {.on_warning = print_warning};
  Launch launch = {.grid = {(uint32_t)grid_x, (uint32_t)grid_y, (uint32_t)grid_z},
                   .block = {(uint32_t)block_x, (uint32_t)block_y, (uint32_t)block_z},
                   .dynamic_lds_bytes = lds_bytes};
  APPEND(launch.kernel, "%s", string_member(function->info, ".name"));
  char kernarg[MAX_KERNARG_BYTES] = {0};
  size_t size;
  MUST(&cx, place_arguments(&cx, function->info, values, count, kernarg, &size));
  LoadedKernel *kernel = loaded_kernel(&cx, function, &launch);
  MUST(&cx, runtime.backend->enqueue(&cx, runtime.device, kernel, &launch, (Bytes){kernarg, size},
                                     NULL));
  MUST(&cx, runtime.backend->wait(&cx, runtime.device, NULL));
  release_context(&cx);
}

/* Extents that overlap are equal. */
static int compare_extents(const void *left, const void *right) {
  const Extent *x = left, *y = right;
  return ((uintptr_t)x->start >= (uintptr_t)y->start + y->size) -
         ((uintptr_t)y->start >= (uintptr_t)x->start + x->size);
}

static Extent *find_extent(const char *pointer) {
  pthread_mutex_lock(&lock);
  Extent *const *node =
      (Extent *const *)tfind(&(Extent){(char *)pointer, 1}, &extents, compare_extents);
  Extent *extent = node ? *node : NULL;
  pthread_mutex_unlock(&lock);
  return extent;
}

EXPORTED void *mgpuMemAlloc(uint64_t size, void *stream, bool host_shared) {
  (void)stream;
  Context cx = {0};
  DevicePointer memory;
  MUST(&cx, host_shared ? fail(&cx, WF_UNSUPPORTED, "host_shared memory is not supported")
                        : check_open(&cx));
  MUST(&cx, runtime.backend->allocate(&cx, runtime.device, "gpu.alloc", size, &memory.address));
  Extent *extent = need_memory(malloc(sizeof *extent));
  *extent = (Extent){memory.pointer, size ? size : 1};
  pthread_mutex_lock(&lock);
  need_memory(tsearch(extent, &extents, compare_extents));
  pthread_mutex_unlock(&lock);
  return memory.pointer;
}

EXPORTED void mgpuMemFree(char *pointer, void *stream) {
  (void)stream;
  Context cx = {0};
  Extent *extent = find_extent(pointer);
  MUST(&cx,
       extent ? WF_OK : fail(&cx, WF_INVALID, "%p is not the device's memory", (void *)pointer));
  pthread_mutex_lock(&lock);
  tdelete(extent, &extents, compare_extents);
  pthread_mutex_unlock(&lock);
  free(extent);
  MUST(&cx, runtime.backend->release(&cx, runtime.device, (uintptr_t)pointer));
}

EXPORTED void mgpuMemcpy(char *to, const char *from, size_t size, void *stream) {
  (void)stream;
  Context cx = {0};
  if (!size)
    return;
  const bool to_device = find_extent(to);
  if (find_extent(from)) {
    char *landing = to_device ? need_memory(allocate(&cx, size, 1)) : to;
    MUST(&cx, runtime.backend->download(&cx, runtime.device, landing, (uintptr_t)from, size));
    from = landing;
  }
  if (to_device)
    MUST(&cx, runtime.backend->upload(&cx, runtime.device, (uintptr_t)to, from, size));
  else
    memmove(to, from, size);
  release_context(&cx);
}

static void fill(char *to, const void *element, size_t element_bytes, size_t count) {
  char *pattern = need_memory(calloc(count + 1, element_bytes));
  for (size_t i = 0; i < count; i++)
    memcpy(pattern + i * element_bytes, element, element_bytes);
  mgpuMemcpy(to, pattern, count * element_bytes, NULL);
  free(pattern);
}

EXPORTED void mgpuMemset16(char *to, uint16_t value, size_t count, void *stream) {
  (void)stream;
  fill(to, &value, sizeof value, count);
}

EXPORTED void mgpuMemset32(char *to, uint32_t value, size_t count, void *stream) {
  (void)stream;
  fill(to, &value, sizeof value, count);
}

EXPORTED void *mgpuStreamCreate(void) { return &runtime; }
EXPORTED void mgpuStreamSynchronize(void *stream) { (void)stream; }
EXPORTED void mgpuStreamWaitEvent(void *stream, void *event) { (void)stream, (void)event; }
EXPORTED void mgpuStreamDestroy(void *stream) { (void)stream; }

EXPORTED void *mgpuEventCreate(void) { return &runtime; }
EXPORTED void mgpuEventRecord(void *event, void *stream) { (void)event, (void)stream; }
EXPORTED void mgpuEventSynchronize(void *event) { (void)event; }
EXPORTED void mgpuEventDestroy(void *event) { (void)event; }
