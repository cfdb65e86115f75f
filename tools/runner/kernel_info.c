#include "kernel_info.h"

#include "support/message_pack.h"

#include <gelf.h>

enum { NOTE_AMDGPU_METADATA = 32 };

static json_t *find_metadata(Elf *elf) {
  GElf_Shdr header;
  GElf_Nhdr note;
  size_t name_at, body_at;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    const bool has_notes = gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE;
    Elf_Data *data = has_notes ? elf_getdata(section, NULL) : NULL;
    for (size_t at = 0; data && (at = gelf_getnote(data, at, &note, &name_at, &body_at));)
      if (note.n_type == NOTE_AMDGPU_METADATA)
        return unpack_message((Bytes){(const char *)data->d_buf + body_at, note.n_descsz});
  }
  return NULL;
}

WfStatus read_code_metadata(Context *cx, Bytes code_object, json_t **metadata) {
  const Bytes copy = copy_bytes(cx, code_object.data, code_object.size); /* libelf's to change */
  TRY(cx->status);
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)copy.data, copy.size);
  *metadata = find_metadata(elf);
  elf_end(elf);
  return *metadata ? WF_OK : fail(cx, WF_INVALID, "this is not an AMDGPU code object");
}

/* From "amdgcn-amd-amdhsa--gfx950:xnack-". */
Line metadata_chip(const json_t *metadata) {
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
