#include "isa/metadata.h"

#include "isa/code.h"
#include "support/integers.h"
#include "support/message_pack.h"

#include <pthread.h>

enum { NOTE_AMDGPU_METADATA = 32 };

static const char *const hidden_kinds[HIDDEN_COUNT] = {
    [HIDDEN_BLOCK_COUNT_X] = "hidden_block_count_x",
    [HIDDEN_BLOCK_COUNT_Y] = "hidden_block_count_y",
    [HIDDEN_BLOCK_COUNT_Z] = "hidden_block_count_z",
    [HIDDEN_GROUP_SIZE_X] = "hidden_group_size_x",
    [HIDDEN_GROUP_SIZE_Y] = "hidden_group_size_y",
    [HIDDEN_GROUP_SIZE_Z] = "hidden_group_size_z",
    [HIDDEN_GRID_DIMS] = "hidden_grid_dims",
    [HIDDEN_DYNAMIC_LDS_SIZE] = "hidden_dynamic_lds_size",
};

static int32_t count_member(const json_t *map, const char *key) {
  const json_int_t value = json_integer_value(json_object_get(map, key));
  return value >= 0 && value <= INT32_MAX ? (int32_t)value : 0;
}

static void read_kernel(const json_t *entry, Kernel *kernel) {
  kernel->vgpr_count = count_member(entry, ".vgpr_count");
  kernel->agpr_count = count_member(entry, ".agpr_count");
  kernel->sgpr_count = count_member(entry, ".sgpr_count");
  kernel->vgpr_spills = count_member(entry, ".vgpr_spill_count");
  kernel->sgpr_spills = count_member(entry, ".sgpr_spill_count");
  kernel->max_workgroup_size = count_member(entry, ".max_flat_workgroup_size");
  size_t i;
  const json_t *argument;
  json_array_foreach(json_object_get(entry, ".args"), i, argument) {
    for (HiddenArgument kind = 0; kind < HIDDEN_COUNT; kind++)
      if (same_text(string_member(argument, ".value_kind"), hidden_kinds[kind])) {
        kernel->hidden[kind].offset = count_member(argument, ".offset");
        kernel->hidden[kind].bytes = count_member(argument, ".size");
      }
  }
}

static void initialize_libelf(void) { elf_version(EV_CURRENT); }

Elf *open_elf(Context *cx, Bytes file) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize_libelf);
  const Bytes copy = copy_bytes(cx, file.data, file.size); /* aligned, and libelf's to change */
  return copy.data ? elf_memory((char *)copy.data, copy.size) : NULL;
}

/* Objects that were linked together bring a note each. */
static WfStatus add_note(Context *cx, Bytes note, json_t **metadata) {
  json_t *more = unpack_message(note);
  if (!more)
    return fail(cx, WF_INVALID, "its metadata is cut short, or is not MessagePack");
  if (*metadata) {
    json_array_extend(json_object_get(*metadata, KERNELS_MEMBER),
                      json_object_get(more, KERNELS_MEMBER));
    json_decref(more);
  } else {
    *metadata = more;
  }
  return WF_OK;
}

/* The caller releases what is found, even after a failure. */
static WfStatus find_metadata(Context *cx, Elf *elf, json_t **metadata) {
  *metadata = NULL;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
      continue;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data)
      return fail(cx, WF_INVALID, "its notes are truncated or corrupt");
    GElf_Nhdr note;
    size_t name_at, body_at;
    for (size_t at = 0; (at = gelf_getnote(data, at, &note, &name_at, &body_at));)
      if (note.n_type == NOTE_AMDGPU_METADATA)
        TRY(add_note(cx, (Bytes){(const char *)data->d_buf + body_at, note.n_descsz}, metadata));
  }
  return WF_OK;
}

WfStatus read_metadata(Context *cx, Elf *elf, CodeObject *object) {
  json_t *metadata, *entry;
  const WfStatus status = find_metadata(cx, elf, &metadata);
  size_t i;
  json_array_foreach(json_object_get(metadata, KERNELS_MEMBER), i, entry) {
    for (int32_t k = 0; k < object->kernel_count; k++)
      if (same_text(string_member(entry, ".name"), object->kernels[k].name))
        read_kernel(entry, &object->kernels[k]);
  }
  json_decref(metadata);
  return status;
}

WfStatus read_code_metadata(Context *cx, Bytes file, json_t **metadata) {
  Elf *elf = open_elf(cx, file);
  const WfStatus status = find_metadata(cx, elf, metadata);
  elf_end(elf);
  if (status == WF_OK)
    return *metadata ? WF_OK : fail(cx, WF_INVALID, "this is not an AMDGPU code object");
  json_decref(*metadata);
  return locate_failure(cx, "code object");
}

WfStatus count_spilled_bytes(Context *cx, Bytes file, int32_t *bytes) {
  json_t *metadata, *entry;
  TRY(read_code_metadata(cx, file, &metadata));
  *bytes = 0;
  size_t i;
  json_array_foreach(json_object_get(metadata, KERNELS_MEMBER), i, entry) {
    if (count_member(entry, ".vgpr_spill_count"))
      *bytes = max_i32(*bytes, count_member(entry, ".private_segment_fixed_size"));
  }
  json_decref(metadata);
  return WF_OK;
}
