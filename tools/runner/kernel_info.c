#include "kernel_info.h"

#include "support/integers.h"

#include <ctype.h>
#include <stdlib.h>

/* Of ".param .u64 .ptr .align 1 name" or ".param .align 8 .b8 name[24]", which ends at `end`. */
static json_t *read_parameter(const char *start, const char *end, int64_t *offset) {
  Line text = format_line("%.*s", (int32_t)(end - start), start);
  int64_t element = 1, alignment = 1, count = 1;
  bool has_type = false;
  for (char *rest = text.text, *word; (word = strsep(&rest, " \t\r\n["));)
    if (same_text(word, ".align") && !has_type && rest) {
      alignment = strtol(rest, NULL, 10);
    } else if (*word == '.' && word[1] && isdigit((uint8_t)word[2])) {
      element = strtol(word + 2, NULL, 10) / 8;
      has_type = true;
    } else if (strchr(word, ']')) {
      count = strtol(word, NULL, 10);
    }
  alignment = max_i64(max_i64(alignment, element), 1);
  const json_int_t first = ceil_div_i64(*offset, alignment) * alignment;
  *offset = first + element * count;
  return json_pack("{sIsI}", ".offset", first, ".size", *offset - first);
}

static json_t *read_entry(const char *entry) {
  const char *name = entry + strspn(entry, " \t"), *close = name + strcspn(name, "){");
  json_t *arguments = json_array();
  int64_t offset = 0;
  for (const char *at = name; (at = strstr(at, ".param")) && at < close; at++)
    json_array_append_new(arguments, read_parameter(at, at + strcspn(at, ",)"), &offset));
  return json_pack("{ss%so}", ".name", name, strcspn(name, "( \t\r\n"), ".args", arguments);
}

WfStatus read_ptx_metadata(Context *cx, const char *ptx, json_t **metadata) {
  static const char target[] = ".target sm_", entry[] = ".entry ";
  const char *chip = strstr(ptx, target);
  if (!chip)
    return fail(cx, WF_INVALID, "this is not PTX, which names its target");
  const long version = strtol(chip + strlen(target), NULL, 10);
  json_t *kernels = json_array();
  for (const char *at = ptx; (at = strstr(at, entry)); at++)
    json_array_append_new(kernels, read_entry(at + strlen(entry)));
  *metadata =
      json_pack("{ssso}", "chip", format_line("sm_%ld", version).text, KERNELS_MEMBER, kernels);
  return WF_OK;
}

/* PTX's, or that of "amdgcn-amd-amdhsa--gfx950:xnack-". */
Line metadata_chip(const json_t *metadata) {
  if (json_object_get(metadata, "chip"))
    return format_line("%s", string_member(metadata, "chip"));
  const char *chip = strstr(string_member(metadata, "amdhsa.target"), "gfx");
  return chip ? format_line("%.*s", (int32_t)strcspn(chip, ":"), chip) : format_line("unknown");
}

WfStatus place_arguments(Context *cx, const json_t *kernel, void *const *values, size_t count,
                         char kernarg[MAX_KERNARG_BYTES], size_t *size) {
  const json_t *arguments = json_object_get(kernel, ".args"), *argument;
  size_t taken = 0;
  for (*size = 0; (argument = json_array_get(arguments, taken)) &&
                  !after_prefix(string_member(argument, ".value_kind"), "hidden_");
       taken++) {
    const size_t offset = json_integer_value(json_object_get(argument, ".offset"));
    const size_t bytes = json_integer_value(json_object_get(argument, ".size"));
    if (offset > MAX_KERNARG_BYTES || bytes > MAX_KERNARG_BYTES - offset)
      return fail(cx, WF_INVALID, "the arguments take more than %d bytes", MAX_KERNARG_BYTES);
    if (taken < count)
      memcpy(kernarg + offset, values[taken], bytes);
    *size = offset + bytes;
  }
  if (taken != count)
    return fail(cx, WF_INVALID, "kernel '%s' takes %zu arguments, and is given %zu",
                string_member(kernel, ".name"), taken, count);
  return WF_OK;
}
