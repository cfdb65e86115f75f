/* What is behind the public handles, and what every entry point does. */
#ifndef WAVEFUSE_API_HANDLES_H
#define WAVEFUSE_API_HANDLES_H

#include "api/signature.h"
#include "pack/pack.h"
#include "runtime/runtime.h"
#include "wavefuse/runtime.h"

struct WfProblem {
  Context memory;
  Problem given;
};

struct WfKernel {
  Context memory;
  Signature signature;
  const char *scalar_names[MAX_SCALARS + 1];
  WfKernelInfo info;
  WfTensorInfo tensors[MAX_TENSORS];
};

struct WfDevice {
  Context opener;
  Runtime runtime;
};

struct WfLauncher {
  Runtime runtime; /* a copy of the device's, with its own plan loaded */
  Signature signature;
};

/* Hands the call's failure to the caller, and frees its memory. */
WfStatus end_call(Context *cx, WfStatus status, WfError *error);

#define NEED(cx, pointer) TRY((pointer) ? WF_OK : fail(cx, WF_INVALID, #pointer " is null"))

/* For a result: it is null unless the call succeeds. */
#define NEED_RESULT(cx, pointer)                                                                   \
  do {                                                                                             \
    NEED(cx, pointer);                                                                             \
    *(pointer) = NULL;                                                                             \
  } while (0)

/* Zeroed memory for `free`. Null, with a failure, if there is none. */
void *allocate_for_caller(Context *cx, size_t size);

#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Copies a struct that starts with its size, and may be of an earlier or a later release.
 * `first_size` is through the last member that it had when it was first released. */
WfStatus read_sized_struct(Context *cx, const void *given, size_t first_size, void *known,
                           size_t known_size);

/* A normalized copy, whose texts live in the handle and the context. */
WfStatus checked_problem(Context *cx, const WfProblem *problem, Problem *checked);

/* `request` gives the run-time values, and may be null. */
WfStatus kernel_from_variant(Context *cx, const Variant *variant, const Problem *request,
                             WfKernel **kernel);

#endif
