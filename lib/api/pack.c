#include "api/handles.h"

#include <stdlib.h>

struct WfPack {
  Context memory;
  Pack pack;
};

/* From the file, or if there is none from the bytes. */
static WfStatus fill_pack(WfPack *pack, const char *path, Bytes bytes) {
  Context *cx = &pack->memory;
  if (path)
    return read_pack_file(cx, path, &pack->pack);
  const Bytes copy = copy_bytes(cx, bytes.data, bytes.size);
  return copy.data ? read_pack(cx, copy, &pack->pack) : WF_SYSTEM;
}

static WfStatus open_pack(Context *cx, const char *path, Bytes bytes, WfPack **pack) {
  NEED_RESULT(cx, pack);
  if (!path && !bytes.data)
    return fail(cx, WF_INVALID, "the path or the data is null");
  WfPack *made = allocate_for_caller(cx, sizeof *made);
  if (!made)
    return WF_SYSTEM;
  if (fill_pack(made, path, bytes) == WF_OK) {
    *pack = made;
    return WF_OK;
  }
  record_failure(cx, made->memory.status, "%s", made->memory.message);
  wf_pack_close(made);
  return cx->status;
}

WfStatus wf_pack_open(const char *path, WfPack **pack, WfError *error) {
  Context cx = {0};
  return end_call(&cx, open_pack(&cx, path, (Bytes){0}, pack), error);
}

WfStatus wf_pack_open_memory(const void *data, size_t size, WfPack **pack, WfError *error) {
  Context cx = {0};
  return end_call(&cx, open_pack(&cx, NULL, (Bytes){data, size}, pack), error);
}

void wf_pack_close(WfPack *pack) {
  if (!pack)
    return;
  close_pack(&pack->pack);
  release_context(&pack->memory);
  free(pack);
}

static WfStatus find(Context *cx, const WfPack *pack, const WfProblem *problem, WfKernel **kernel) {
  NEED_RESULT(cx, kernel);
  NEED(cx, pack);
  Problem request;
  const Variant *variant;
  TRY(checked_problem(cx, problem, &request));
  TRY(find_variant(cx, &pack->pack, &request, &variant));
  return kernel_from_variant(cx, variant, &request, kernel);
}

WfStatus wf_pack_find(const WfPack *pack, const WfProblem *problem, WfKernel **kernel,
                      WfError *error) {
  Context cx = {0};
  return end_call(&cx, find(&cx, pack, problem, kernel), error);
}
