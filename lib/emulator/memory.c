#include "emulator/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

AddressText address_text(const Memory *memory, uint64_t address) {
  AddressText result;
  const uint64_t index = address >> REGION_SHIFT;
  if (index >= MAX_REGIONS || !memory->regions[index].data) {
    snprintf(result.text, sizeof result.text, "address 0x%" PRIx64, address);
    return result;
  }
  const Region *region = &memory->regions[index];
  snprintf(result.text, sizeof result.text, "byte %" PRId64 " of '%s' (%" PRIu64 " bytes)",
           (int64_t)(address - region_address((int32_t)index)), region->name, region->size);
  return result;
}

WfStatus allocate_region(Context *cx, Memory *memory, const char *name, size_t size,
                         uint64_t *address) {
  const int32_t index = REGION_FIRST_ALLOCATION + memory->allocation_count;
  if (index == MAX_REGIONS)
    return fail(cx, WF_INVALID, "the emulator holds at most %d tensors", memory->allocation_count);
  uint8_t *data = size < region_address(0) ? malloc(size ? size : 1) : NULL;
  if (!data)
    return fail(cx, WF_SYSTEM, "no memory for the %zu bytes of '%s'", size, name);
  memset(data, POISON, size);
  Region *region = &memory->regions[index];
  *region = (Region){.data = data, .size = size};
  snprintf(region->name, sizeof region->name, "%s", name);
  memory->allocation_count++;
  *address = region_address(index);
  return WF_OK;
}

void free_regions(Memory *memory) {
  for (int32_t i = 0; i < memory->allocation_count; i++)
    free(memory->regions[REGION_FIRST_ALLOCATION + i].data);
  memset(memory, 0, sizeof *memory);
}
