/* Reads the ELF file: its sections, its kernel descriptors and its note. LLVM's C interface to
 * object files aborts on a corrupt one, so this uses libelf. */
#include "isa/code_object.h"

#include "isa/bits.h"
#include "isa/decode/decode.h"
#include "isa/metadata.h"
#include "support/integers.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_IMAGE_BYTES = 256 << 20, DYNAMIC_STACK_BYTES = 4096 };

typedef struct {
  uint32_t lds_bytes, scratch_bytes, kernarg_bytes, reserved0;
  int64_t entry_offset;
  uint32_t reserved1[5];
  uint32_t rsrc3, rsrc1, rsrc2;
  uint16_t properties, preload;
  uint32_t reserved2;
} Descriptor;

_Static_assert(sizeof(Descriptor) == 64, "as the hardware reads it");

static WfStatus corrupt(Context *cx) {
  const char *reason = elf_errmsg(0);
  return fail(cx, WF_INVALID, "it is truncated or corrupt%s%s", reason ? ": " : "",
              reason ? reason : "");
}

static WfStatus read_header(Context *cx, Elf *elf, bool is_linked, CodeObject *object) {
  GElf_Ehdr header;
  if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header))
    return fail(cx, WF_INVALID, "it is not an ELF file");
  if (header.e_machine != EM_AMDGPU || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_ident[EI_DATA] != ELFDATA2LSB)
    return fail(cx, WF_INVALID, "it is not for an AMD GPU");
  if (is_linked && header.e_type != ET_DYN)
    return fail(cx, WF_INVALID, "it is not linked; use ld.lld -shared");
  const uint8_t machine = (uint8_t)header.e_flags;
  if (!object->isa || !runs_machine(object->isa, machine))
    object->isa = isa_of_machine(machine);
  if (!object->isa)
    return fail(cx, WF_UNSUPPORTED, "its chip is not one that wavefuse knows (EF_AMDGPU_MACH 0x%x)",
                machine);
  return WF_OK;
}

/* The next section of this type, or null. */
static Elf_Scn *next_section(Elf *elf, Elf_Scn *section, uint32_t type, GElf_Shdr *header) {
  while ((section = elf_nextscn(elf, section)))
    if (gelf_getshdr(section, header) && (type == SHT_NULL || header->sh_type == type))
      return section;
  return NULL;
}

static WfStatus measure_image(Context *cx, Elf *elf, size_t *size) {
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = next_section(elf, section, SHT_NULL, &header));) {
    if (!(header.sh_flags & SHF_ALLOC))
      continue;
    if (header.sh_addr > MAX_IMAGE_BYTES || header.sh_size > MAX_IMAGE_BYTES - header.sh_addr)
      return fail(cx, WF_INVALID, "a section ends past %d MiB", MAX_IMAGE_BYTES >> 20);
    *size = (size_t)max_i64((int64_t)*size, (int64_t)(header.sh_addr + header.sh_size));
  }
  return *size ? WF_OK : corrupt(cx);
}

static WfStatus read_sections(Context *cx, Elf *elf, CodeObject *object) {
  TRY(measure_image(cx, elf, &object->image.size));
  char *image = allocate(cx, object->image.size, 1);
  if (!image)
    return WF_SYSTEM;
  object->image.data = image;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = next_section(elf, section, SHT_PROGBITS, &header));) {
    if (!(header.sh_flags & SHF_ALLOC) || !header.sh_size)
      continue;
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || data->d_size != header.sh_size)
      return corrupt(cx);
    memcpy(image + header.sh_addr, data->d_buf, data->d_size);
    if (header.sh_flags & SHF_EXECINSTR && !object->code.instructions)
      TRY(decode_code(cx, object->isa, (Bytes){data->d_buf, data->d_size}, header.sh_addr,
                      &object->code));
  }
  return object->code.count ? WF_OK : fail(cx, WF_INVALID, "it holds no code");
}

/* gfx908 gives a wave as many AGPRs as VGPRs, in a file of their own. An RDNA workgroup spreads
 * over a pair of compute units, or keeps to one. */
static void read_registers(const Isa *isa, const Descriptor *descriptor, Kernel *kernel) {
  const int32_t count = 8 * ((int32_t)bit_field(descriptor->rsrc1, 0, 6) + 1);
  kernel->vector_registers = kernel->nameable_vgprs = count;
  kernel->first_agpr = 4 * ((int32_t)bit_field(descriptor->rsrc3, 0, 6) + 1);
  if (isa->generation == CDNA1)
    kernel->first_agpr = kernel->nameable_vgprs = count / 2;
  kernel->simds = is_rdna(isa) && !has_bit(descriptor->rsrc1, 29) ? 2 : 4;
}

/* gfx12 has no IEEE mode, and always clamps a NaN to zero. */
static uint32_t read_mode(const Isa *isa, uint32_t rsrc1) {
  const uint32_t mode = bit_field(rsrc1, 12, 8) | bit_field(rsrc1, 26, 1) * MODE_SATURATE_F16;
  if (isa->generation == RDNA4)
    return mode | MODE_CLAMP_NAN;
  return mode | bit_field(rsrc1, 21, 1) * MODE_CLAMP_NAN | bit_field(rsrc1, 23, 1) * MODE_IEEE;
}

static WfStatus read_descriptor(Context *cx, const CodeObject *object, uint64_t address,
                                Kernel *kernel) {
  Descriptor descriptor;
  if (address > object->image.size || object->image.size - address < sizeof descriptor)
    return fail(cx, WF_INVALID, "the descriptor of '%s' lies outside it", kernel->name);
  memcpy(&descriptor, object->image.data + address, sizeof descriptor);
  kernel->entry = find_instruction(object->code, address + (uint64_t)descriptor.entry_offset);
  if (kernel->entry == NO_TARGET)
    return fail(cx, WF_INVALID, "'%s' does not start at an instruction", kernel->name);
  if (is_rdna(object->isa) && !has_bit(descriptor.properties, 10))
    return fail(cx, WF_UNSUPPORTED,
                "'%s' has waves of 64 lanes; on %s wavefuse reads only waves of 32", kernel->name,
                object->isa->name);
  read_registers(object->isa, &descriptor, kernel);
  kernel->lds_bytes = descriptor.lds_bytes;
  kernel->scratch_bytes =
      descriptor.scratch_bytes + bit_field(descriptor.properties, 11, 1) * DYNAMIC_STACK_BYTES;
  kernel->float_mode = read_mode(object->isa, descriptor.rsrc1);
  kernel->rsrc2 = descriptor.rsrc2;
  kernel->properties = descriptor.properties;
  kernel->preload = descriptor.preload;
  return WF_OK;
}

/* A kernel ends where the next begins: hand-written ones leave their symbols' sizes zero. */
static void find_kernel_ends(CodeObject *object) {
  for (int32_t i = 0; i < object->kernel_count; i++) {
    Kernel *kernel = &object->kernels[i];
    kernel->end = object->code.count;
    for (int32_t other = 0; other < object->kernel_count; other++)
      if (object->kernels[other].entry > kernel->entry)
        kernel->end = min_i32(kernel->end, object->kernels[other].entry);
  }
}

/* Kernel NAME is described at the symbol NAME.kd. */
static WfStatus read_kernels(Context *cx, Elf *elf, CodeObject *object) {
  GElf_Shdr header;
  Elf_Scn *section = next_section(elf, NULL, SHT_DYNSYM, &header);
  Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
  if (!symbols)
    return corrupt(cx);
  object->kernels = allocate(cx, symbols->d_size / sizeof(Elf64_Sym) + 1, sizeof(Kernel));
  if (!object->kernels)
    return cx->status;
  GElf_Sym symbol;
  for (int32_t i = 0; gelf_getsym(symbols, i, &symbol); i++) {
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    const char *suffix = name ? strrchr(name, '.') : NULL;
    if (!suffix || strcmp(suffix, ".kd") != 0)
      continue;
    Kernel *kernel = &object->kernels[object->kernel_count++];
    kernel->name = copy_bytes(cx, name, (size_t)(suffix - name)).data;
    if (!kernel->name)
      return cx->status;
    TRY(read_descriptor(cx, object, symbol.st_value, kernel));
  }
  find_kernel_ends(object);
  return WF_OK;
}

static int compare_functions(const void *first, const void *second) {
  const Function *x = first, *y = second;
  if (x->entry != y->entry)
    return x->entry < y->entry ? -1 : 1;
  return x->is_kernel != y->is_kernel ? y->is_kernel - x->is_kernel : strcmp(x->name, y->name);
}

/* The kernels, and the symbols of functions. A stripped file has only its dynamic symbols. */
static WfStatus read_functions(Context *cx, Elf *elf, CodeObject *object) {
  GElf_Shdr header;
  Elf_Scn *section = next_section(elf, NULL, SHT_SYMTAB, &header);
  if (!section)
    section = next_section(elf, NULL, SHT_DYNSYM, &header);
  Elf_Data *symbols = section ? elf_getdata(section, NULL) : NULL;
  if (!symbols)
    return corrupt(cx);
  Function *functions = object->functions =
      allocate(cx, symbols->d_size / sizeof(Elf64_Sym) + object->kernel_count, sizeof(Function));
  if (!functions)
    return cx->status;
  int32_t count = 0;
  for (; count < object->kernel_count; count++)
    functions[count] = (Function){object->kernels[count].name, object->kernels[count].entry, true};
  GElf_Sym symbol;
  for (int32_t i = 0; gelf_getsym(symbols, i, &symbol); i++) {
    const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
    const int32_t entry = find_instruction(object->code, symbol.st_value);
    if (name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx && entry != NO_TARGET)
      functions[count++] = (Function){copy_bytes(cx, name, strlen(name)).data, entry};
  }
  TRY(cx->status);
  qsort(functions, count, sizeof *functions, compare_functions);
  for (int32_t i = 0; i < count; i++)
    if (!i || functions[i].entry != functions[i - 1].entry)
      functions[object->function_count++] = functions[i];
  return WF_OK;
}

static WfStatus read_elf(Context *cx, Elf *elf, bool is_linked, CodeObject *object) {
  TRY(read_header(cx, elf, is_linked, object));
  TRY(read_sections(cx, elf, object));
  if (is_linked) {
    TRY(read_kernels(cx, elf, object));
    TRY(read_metadata(cx, elf, object));
  }
  return read_functions(cx, elf, object);
}

static WfStatus read_object(Context *cx, Bytes file, bool is_linked, CodeObject *object) {
  Elf *elf = open_elf(cx, file);
  const WfStatus status = read_elf(cx, elf, is_linked, object);
  elf_end(elf);
  return status == WF_OK ? WF_OK : locate_failure(cx, "code object");
}

WfStatus read_code_object(Context *cx, Bytes file, const Isa *chip, CodeObject *object) {
  *object = (CodeObject){chip};
  return read_object(cx, file, true, object);
}

WfStatus read_unlinked_code(Context *cx, Bytes file, CodeObject *object) {
  *object = (CodeObject){0};
  return read_object(cx, file, false, object);
}

const Function *enclosing_function(const CodeObject *object, int32_t instruction) {
  int32_t low = 0, high = object->function_count;
  while (low < high) {
    const int32_t middle = low + (high - low) / 2;
    if (object->functions[middle].entry <= instruction)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &object->functions[low - 1] : NULL;
}

WfStatus find_kernel(Context *cx, const CodeObject *object, const char *name,
                     const Kernel **kernel) {
  for (int32_t i = 0; i < object->kernel_count; i++)
    if (strcmp(object->kernels[i].name, name) == 0) {
      *kernel = &object->kernels[i];
      return WF_OK;
    }
  if (!object->kernel_count)
    return fail(cx, WF_INVALID, "the code object has no kernel '%s', nor any other", name);
  return fail(cx, WF_INVALID, "the code object has no kernel '%s'; its first is '%s'", name,
              object->kernels[0].name);
}
