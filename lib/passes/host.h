/* The host's side of a lowered op. */
#ifndef WAVEFUSE_PASSES_HOST_H
#define WAVEFUSE_PASSES_HOST_H

#include "dialect/host_sizes.h"

/* An op's kernels, which every equal op shares. */
typedef struct {
  Plan plan;
  Line gpu_module;
  Size workspace_bytes, workspace_offsets[MAX_TENSORS];
} Kernels;

/* Sets the last two members from the plan. */
void plan_workspace(Kernels *kernels);

static inline bool needs_workspace(const Kernels *kernels) {
  return !size_at_most(kernels->workspace_bytes, 0);
}

/* ---- checks.c: each ends the program, with a message and status 1, unless it holds ---- */

void require_equal(Builder *b, Value x, Value y, Line message);
void require_at_most(Builder *b, Value x, Value y, Line message);
void require_multiple(Builder *b, Value x, int64_t factor, const char *name);

/* That every axis and every limit agrees with the inferred sizes. */
void check_host_sizes(HostSizes *h);

/* The body of the builder's module. Null if that has this symbol already. */
MlirBlock module_without(Builder *b, const char *symbol);

/* ---- overlap.c ---- */

/* Likewise, that no output or workspace of an op on buffers overlaps itself or another buffer. */
void check_host_overlaps(HostSizes *sizes, const Kernels *kernels, MlirOperation op);

/* ---- launches.c: for buffers on the device ---- */

/* GPU work in order. Upstream lowers only the async forms of its ops that manage memory. */
typedef struct {
  Builder *b;
  Value token;       /* of the last op; if it is absent, each launch is waited for */
  bool has_branched; /* the last launch is in a branch, so the token is older */
} Stream;

Stream open_stream(Builder *b, Values after);
void close_stream(Stream *stream); /* and wait for it */
Value allocate_on_device(Stream *stream, Value bytes);
void free_on_device(Stream *stream, Value buffer);

/* `addresses` has an i64 for each of the op's tensors. `workspace` is absent if the launches are to
 * allocate their own. */
void emit_launches(Stream *stream, HostSizes *sizes, const Kernels *kernels, const Value *addresses,
                   Value workspace);

/* The sizes that an op's buffers show. */
void read_op_sizes(HostSizes *sizes, MlirOperation op);

/* Emits what stands for an op on buffers, and gives the op's users its token. */
WfStatus launch_on_device(Context *cx, Builder *b, const Kernels *kernels, MlirOperation op);

/* ---- launcher.c: for buffers on the host ---- */

/* Likewise. */
void call_launcher(Builder *b, const char *name, const Plan *plan, MlirOperation op);

/* The function that it calls, which copies the inputs to the device, runs the plan and copies the
 * outputs back. For each tensor, it takes the address and then the size of each axis that varies.
 *
 * It is an llvm.func so that buffer-deallocation-pipeline, which refuses gpu ops, passes it over
 * and can free the results. */
void emit_launcher(Builder *b, const char *name, const Kernels *kernels);

#endif
