/* A pack, and the lookup and plan of each of its variants. */
#include "fuzz.h"

#include "pack/pack.h"
#include "problem/by_name.h"

/* A mutation never has the right checksum, so the reader's later steps are also fed directly. */
static void read_metadata(Context *cx, json_t *contents) {
  const char *name;
  json_t *metadata;
  json_object_foreach(json_object_get(contents, "variant_metadata"), name, metadata) {
    read_problem_json(cx, json_object_get(metadata, "problem"), &(Problem){0});
    forget_failure(cx);
  }
}

WfStatus consume(Context *cx, Bytes input) {
  static Plan plan;
  Pack pack = {0};
  const WfStatus status = read_pack(cx, input, &pack);
  Context own = {0};
  for (int32_t i = 0; status == WF_OK && i < pack.count; i++) {
    const Variant *variant = &pack.variants[i], *found;
    if (!variant->obstacle && find_variant(&own, &pack, &variant->problem, &found) == WF_OK)
      variant_plan(&own, found, &variant->problem, &plan);
  }
  read_metadata(&own, pack.contents);
  release_context(&own);
  close_pack(&pack);
  return status;
}
