/* Scalar loads, and the clocks that share their counter. */
#include "emulator/execute/family.h"

/* A buffer load gives zero for the dwords past `limit`. The low two address bits are ignored. */
static void load_dwords(Wave *wave, const Instruction *instruction, uint64_t base, uint64_t limit) {
  const Memory *memory = &wave->group->dispatch->memory;
  const Operand destination = instruction->operands[0], at = instruction->operands[2];
  const uint64_t offset =
      scalar_value(wave, at, U32) + (uint64_t)instruction->modifiers[MOD_OFFSET];
  const uint64_t address = (base + offset) & ~UINT64_C(3);
  uint64_t bytes = instruction->access_bytes;
  if (limit != UINT64_MAX && offset + bytes > limit)
    bytes = offset < limit ? (limit - offset) & ~UINT64_C(3) : 0;
  memset(&wave->scalars[destination.first], 0, instruction->access_bytes);
  if (!bytes) {
    wave->access.out_of_range = 1;
    return;
  }
  const uint8_t *data = find_bytes(memory, address, bytes);
  if (!data) {
    fault(wave, "reads %d bytes outside every tensor, at %s", (int32_t)bytes,
          address_text(memory, address).text);
    return;
  }
  memcpy(&wave->scalars[destination.first], data, bytes);
  wave->access.global_lanes = 1;
  wave->access.global[0] = address;
}

static void load(Wave *wave, const Instruction *instruction) {
  load_dwords(wave, instruction, scalar_pair(wave, instruction->operands[1].first), UINT64_MAX);
}

static void load_from_buffer(Wave *wave, const Instruction *instruction) {
  const int32_t descriptor = instruction->operands[1].first;
  const uint64_t stride = bit_field(wave->scalars[descriptor + 1], 16, 14);
  load_dwords(wave, instruction, scalar_pair(wave, descriptor) & low_bits(48),
              wave->scalars[descriptor + 2] * (stride ? stride : 1));
}

/* The wave's count of instructions stands in for time. */
static void read_clock(Wave *wave, const Instruction *instruction) {
  write_scalar(wave, instruction->operands[0], (uint64_t)wave->executed);
}

bool bind_scalar_memory(const Isa *isa, Instruction *instruction) {
  (void)isa;
  const char *name = instruction->mnemonic;
  instruction->unit = UNIT_SMEM;
  if (take(&name, "s_memtime") || take(&name, "s_memrealtime")) {
    instruction->execute = read_clock;
    return bind_operands(instruction, "S");
  }
  if (take(&name, "s_load_dword"))
    instruction->execute = load;
  else if (take(&name, "s_buffer_load_dword"))
    instruction->execute = load_from_buffer;
  else
    return false;
  instruction->traits = TRAIT_LOAD;
  instruction->access_bytes = 4 * instruction->operands[0].count;
  return bind_operands(instruction, "Sss");
}
