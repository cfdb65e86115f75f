/* edit-pack PACK CONTENTS.json: writes the pack with that table of contents in place of its own.
 * edit-pack PACK: reads it cut at, and with a bit changed at, every byte of its header and contents
 * and some of its code. Fails if any such pack is refused with no message, or serves other code. */
#include "pack/format.h"
#include "support/file.h"
#include "support/message_pack.h"

#include <stdio.h>

static size_t contents_offset(Bytes file) {
  return ((const PackHeader *)file.data)->contents_offset;
}

static WfStatus replace_contents(Context *cx, Bytes file, const char *path) {
  Bytes text;
  LongText edited = {0};
  TRY(read_file(cx, path, &text));
  TRY(add_text(cx, &edited, (Bytes){file.data, contents_offset(file)}));
  json_t *contents = json_loads(text.data, 0, NULL);
  const WfStatus status = contents ? pack_message(cx, contents, &edited) : WF_INVALID;
  json_decref(contents);
  return status == WF_OK ? write_file(cx, "-", edited.bytes) : status;
}

static bool same_bytes(Bytes x, Bytes y) {
  return x.size == y.size && memcmp(x.data, y.data, x.size) == 0;
}

static bool is_refused_or_unharmed(Bytes damaged, const Variant *original, int32_t *refusals) {
  Context cx = {0};
  Pack pack = {0};
  const Variant *found;
  const bool served = read_pack(&cx, damaged, &pack) == WF_OK &&
                      find_variant(&cx, &pack, &original->problem, &found) == WF_OK;
  const bool fine = served ? same_bytes(found->code, original->code) &&
                                 same_bytes(found->launch, original->launch)
                           : *cx.message;
  *refusals += !served;
  close_pack(&pack);
  release_context(&cx);
  return fine;
}

static WfStatus damage(Context *cx, Bytes file, const Variant *original) {
  enum { CODE_STRIDE = 101 };
  char *copy = (char *)copy_bytes(cx, file.data, file.size).data;
  int32_t refusals = 0;
  for (size_t at = 0; copy && at < file.size; at++) {
    if (at >= sizeof(PackHeader) && at < contents_offset(file) && at % CODE_STRIDE)
      continue;
    copy[at] = (char)(file.data[at] ^ 1 << at % 8);
    if (!is_refused_or_unharmed((Bytes){copy, file.size}, original, &refusals) ||
        !is_refused_or_unharmed((Bytes){file.data, at}, original, &refusals))
      return fail(cx, WF_FAULT, "damage at byte %zu got through", at);
    copy[at] = file.data[at];
  }
  printf("%d refusals\n", refusals);
  return cx->status;
}

int main(int argc, char **argv) {
  Context cx = {0};
  Pack pack = {0};
  Bytes file;
  const bool done =
      argc > 1 && read_file(&cx, argv[1], &file) == WF_OK && read_pack(&cx, file, &pack) == WF_OK &&
      (argc > 2 ? replace_contents(&cx, file, argv[2]) : damage(&cx, file, &pack.variants[0])) ==
          WF_OK;
  if (!done)
    fprintf(stderr, "edit-pack PACK [CONTENTS.json]: %s\n", cx.message);
  close_pack(&pack);
  release_context(&cx);
  return !done;
}
