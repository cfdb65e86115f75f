/* Instructions that move values between lanes or registers without computing. */
#include "emulator/execute/vector.h"

#include "emulator/hazards/hazards.h"

int32_t dpp_source_lane(int32_t control, int32_t lane) {
  const int32_t row = lane & ~15, column = lane & 15, count = control & 15;
  if (control < DPP_ROW_SHL)
    return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
  switch (control - count) {
  case DPP_ROW_SHL:
    return column + count < 16 ? lane + count : -1;
  case DPP_ROW_SHR:
    return column >= count ? lane - count : -1;
  case DPP_ROW_ROR:
    return row | ((column - count) & 15);
  case DPP_ROW_NEWBCAST:
    return row | count;
  default:
    break;
  }
  switch (control) {
  case DPP_WAVE_SHL:
    return lane + 1 < LANES ? lane + 1 : -1;
  case DPP_WAVE_ROL:
    return (lane + 1) % LANES;
  case DPP_WAVE_SHR:
    return lane - 1;
  case DPP_WAVE_ROR:
    return (lane + LANES - 1) % LANES;
  case DPP_ROW_MIRROR:
    return lane ^ 15;
  case DPP_ROW_HALF_MIRROR:
    return lane ^ 7;
  case DPP_ROW_BCAST15:
    return row - 1;
  case DPP_ROW_BCAST31:
    return (lane & 32) - 1;
  default:
    return -1;
  }
}

static Lanes *operand_lanes(const Wave *wave, const Instruction *instruction, int32_t n) {
  return vector_registers(wave, instruction->operands[n]);
}

static uint32_t lane_value(const Wave *wave, Operand operand, uint64_t lane) {
  return is_vector(operand) ? vector_registers(wave, operand)->u[lane % LANES]
                            : (uint32_t)scalar_value(wave, operand, U32);
}

static void read_lane(Wave *wave, const Instruction *instruction) {
  const uint64_t lane = scalar_value(wave, instruction->operands[2], U32);
  write_scalar(wave, instruction->operands[0], lane_value(wave, instruction->operands[1], lane));
}

static void read_first_lane(Wave *wave, const Instruction *instruction) {
  const int32_t lane = exec_mask(wave) ? trailing_zeros(exec_mask(wave)) : 0;
  write_scalar(wave, instruction->operands[0], lane_value(wave, instruction->operands[1], lane));
}

static void write_lane(Wave *wave, const Instruction *instruction) {
  const uint64_t lane = scalar_value(wave, instruction->operands[2], U32) % LANES;
  operand_lanes(wave, instruction, 0)->u[lane] = lane_value(wave, instruction->operands[1], lane);
}

static void swap_registers(Wave *wave, const Instruction *instruction) {
  Lanes *first = operand_lanes(wave, instruction, 0), *second = operand_lanes(wave, instruction, 1);
  const Lanes old_first = *first, old_second = *second;
  write_lanes(first, &old_second, exec_mask(wave));
  write_lanes(second, &old_first, exec_mask(wave));
}

/* With rows of `width` lanes, the first register's odd rows trade with the second's even rows. */
static void swap_rows(Wave *wave, const Instruction *instruction, int32_t width) {
  if (exec_mask(wave) != ALL_LANES)
    hazard(wave, HAZARD_PARTIAL_WAVE, "what it does to lanes that EXEC has off is not documented");
  Lanes *first = operand_lanes(wave, instruction, 0), *second = operand_lanes(wave, instruction, 1);
  FOR_EACH_LANE (lane)
    if (lane & width) {
      const uint32_t value = first->u[lane];
      first->u[lane] = second->u[lane - width];
      second->u[lane - width] = value;
    }
}

static void swap_16(Wave *wave, const Instruction *instruction) {
  swap_rows(wave, instruction, 16);
}
static void swap_32(Wave *wave, const Instruction *instruction) {
  swap_rows(wave, instruction, 32);
}

/* op_sel picks one register of each source pair. */
static void move_pair(Wave *wave, const Instruction *instruction) {
  Lanes pair[2];
  for (int32_t n = 0; n < 2; n++) {
    const Operand source = instruction->operands[1 + n];
    const bool high = has_bit(instruction->modifiers[MOD_OP_SEL], n);
    if (is_vector(source))
      pair[n] = vector_registers(wave, source)[high];
    else
      FOR_EACH_LANE (lane)
        pair[n].u[lane] = (uint32_t)(scalar_value(wave, source, U32) >> 32 * high);
  }
  for (int32_t n = 0; n < 2; n++)
    write_lanes(operand_lanes(wave, instruction, 0) + n, &pair[n], exec_mask(wave));
}

static uint32_t addressed_lane(const Wave *wave, const Instruction *instruction, uint64_t lane) {
  const uint32_t address = operand_lanes(wave, instruction, 1)->u[lane];
  return (address + instruction->modifiers[MOD_OFFSET]) / 4 % LANES;
}

static uint32_t swizzled_lane(const Wave *wave, const Instruction *instruction, uint64_t lane) {
  (void)wave;
  const uint32_t pattern = instruction->immediate, mask = bit_field(pattern, 0, 5);
  const uint32_t half = lane & 32, at = lane & 31, middle = bit_field(pattern, 5, 5);
  if (pattern >= 0xe000) /* a step of an FFT */
    return half | (uint32_t)reverse_bits(at, 5) >> __builtin_popcount(mask) | (at & mask);
  if (pattern >= 0xc000) /* a rotation */
    return half | (at & mask) | ((has_bit(pattern, 10) ? at - middle : at + middle) & ~mask & 31);
  if (pattern >= 0x8000)
    return (uint32_t)dpp_source_lane((int32_t)bit_field(pattern, 0, 8), (int32_t)lane);
  return half | (((at & mask) | middle) ^ bit_field(pattern, 10, 5));
}

/* A lane that EXEC has off gives zero. */
static void pull(Wave *wave, const Instruction *instruction,
                 uint32_t source_lane(const Wave *, const Instruction *, uint64_t)) {
  const LaneMask exec = exec_mask(wave);
  const Lanes *from = operand_lanes(wave, instruction, instruction->operand_count - 1);
  Lanes result = {0};
  FOR_LANES_IN (lane, exec) {
    const uint32_t source = source_lane(wave, instruction, lane);
    result.u[lane] = has_bit(exec, source) ? from->u[source] : 0;
  }
  write_lanes(operand_lanes(wave, instruction, 0), &result, exec);
}

static void permute_backward(Wave *wave, const Instruction *instruction) {
  pull(wave, instruction, addressed_lane);
}

static void swizzle(Wave *wave, const Instruction *instruction) {
  pull(wave, instruction, swizzled_lane);
}

static void permute_forward(Wave *wave, const Instruction *instruction) {
  Lanes result = {0};
  FOR_LANES_IN (lane, exec_mask(wave))
    result.u[addressed_lane(wave, instruction, lane)] =
        operand_lanes(wave, instruction, 2)->u[lane];
  write_lanes(operand_lanes(wave, instruction, 0), &result, exec_mask(wave));
}

static const Opcode cross_lane_ops[] = {
    {"v_readlane_b32", read_lane, UNIT_VALU, "Srl", TRAIT_LANE_ACCESS},
    {"v_readfirstlane_b32", read_first_lane, UNIT_VALU, "Sr", TRAIT_LANE_ACCESS},
    {"v_writelane_b32", write_lane, UNIT_VALU, "Vsl", TRAIT_LANE_ACCESS},
    {"v_swap_b32", swap_registers, UNIT_VALU, "VV"},
    {"v_permlane16_swap_b32", swap_16, UNIT_VALU, "VV", TRAIT_LANE_SWAP},
    {"v_permlane32_swap_b32", swap_32, UNIT_VALU, "VV", TRAIT_LANE_SWAP},
    {"v_pk_mov_b32", move_pair, UNIT_VALU, "Vrr"},
    {"ds_bpermute_b32", permute_backward, UNIT_LDS, "Vvv"},
    {"ds_permute_b32", permute_forward, UNIT_LDS, "Vvv"},
    {"ds_swizzle_b32", swizzle, UNIT_LDS, "Vv"},
};

bool bind_cross_lane(const Isa *isa, Instruction *instruction) {
  (void)isa;
  const Opcode *op = FIND_ROW(cross_lane_ops, instruction->mnemonic);
  if (!bind_opcode(instruction, op))
    return false;
  if (strcmp(op->roles, "VV") == 0) /* a swap reads what it writes */
    bind_operands(instruction, "vv");
  note_exec_read(instruction);
  instruction->access_bytes = op->unit == UNIT_LDS ? 4 : 0;
  return true;
}
