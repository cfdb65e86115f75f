/* The dependencies that RDNA leaves to software: sections 5.7, 7.2.8 and 7.12.1 of the RDNA4
 * manual, and a fault of gfx110x that only LLVM's hazard recogniser describes. */
#include "emulator/hazards/state.h"

/* Fields of s_wait_alu. One that is zero waits. */
enum { SALU_SGPR = 1, VALU_VCC = 1 << 1, VALU_SGPR = 7 << 9, VALU_VGPR = 15 << 12 };

enum { TRANSCENDENTAL_SHADOW = 6, NO_REGISTER = -1 }; /* in vector instructions */

static bool waits_for(const Instruction *instruction, int32_t field) {
  return has_trait(instruction, TRAIT_WAITS_FOR_ALU) && !(instruction->immediate & field);
}

/* The first of the writer's results that is among these operands. */
static int32_t find_result(const Instruction *writer, const Registers *reads, int32_t count) {
  for (const Registers *write = writer->writes; write < writer->writes + writer->write_count;
       write++)
    for (const Registers *read = reads; read < reads + count; read++)
      if (write->first < read->first + read->count && read->first < write->first + write->count)
        return write->first > read->first ? write->first : read->first;
  return NO_REGISTER;
}

static void report(Wave *wave, int32_t reg, const Instruction *writer, const char *remedy) {
  if (reg != NO_REGISTER)
    hazard(wave, HAZARD_ALU_DEPENDENCY, "it reads %s after %s; that takes %s",
           register_name(reg).text, instruction_phrase(writer).text, remedy);
}

static void check_neighbours(Wave *wave, const Instruction *last) {
  static const Registers exec = {REG_EXEC, 1};
  const Instruction *instruction = wave->current;
  const char *remedy = "another vector instruction between them";
  if (last->unit == UNIT_MATRIX && instruction->unit == UNIT_MATRIX) /* as A or B */
    report(wave, find_result(last, instruction->reads, 2), last, remedy);
  if (has_trait(instruction, TRAIT_PERMUTES))
    report(wave, find_result(last, &exec, 1), last, remedy);
}

/* A result is safe after six vector instructions, two transcendental ones, or a memory access. */
static void check_transcendentals(Wave *wave, AluHistory *history) {
  const Instruction *instruction = wave->current;
  if (waits_for(instruction, VALU_VGPR) || instruction->unit >= UNIT_LDS)
    memset(history->transcendentals, 0, sizeof history->transcendentals);
  if (!is_vector_alu(instruction->unit))
    return;
  for (int32_t i = 0; i < COUNT_OF(history->transcendentals); i++) {
    const Instruction *writer = history->transcendentals[i].instruction;
    if (writer && history->vectors - history->transcendentals[i].number <= TRANSCENDENTAL_SHADOW)
      report(wave, find_result(writer, instruction->reads, instruction->read_count), writer,
             "s_waitcnt_depctr va_vdst(0)");
  }
  if (has_trait(instruction, TRAIT_TRANSCENDENTAL)) {
    history->transcendentals[1] = history->transcendentals[0];
    history->transcendentals[0].instruction = instruction;
    history->transcendentals[0].number = history->vectors;
  }
}

static int32_t vector_guard_of(int32_t reg) {
  return reg / 2 == REG_VCC / 2 ? VALU_VCC : VALU_SGPR;
}

static int32_t guard_of(const Instruction *writer, int32_t reg) {
  return is_vector_alu(writer->unit) ? vector_guard_of(reg) : SALU_SGPR;
}

static void release_scalars(AluHistory *history, int32_t guards) {
  for (int32_t reg = 0; guards && reg < COUNT_OF(history->unguarded); reg++)
    if (history->unguarded[reg] && guard_of(history->unguarded[reg], reg) & guards)
      history->unguarded[reg] = NULL;
}

/* Before it reads any SGPR, the scalar ALU waits for all that the vector ALU writes. */
static void check_scalar_read(Wave *wave, AluHistory *history, int32_t reg) {
  const bool by_vector = is_vector_alu(wave->current->unit);
  if (!by_vector)
    release_scalars(history, vector_guard_of(reg));
  history->pairs_read |= (uint64_t)by_vector << reg / 2;
  const Instruction *writer = history->unguarded[reg];
  if (writer)
    report(wave, reg, writer, format_line("s_wait_alu 0x%x", 0xffff & ~guard_of(writer, reg)).text);
}

/* Once the vector ALU has read one of a pair of SGPRs, later values of either need a wait. */
static void check_scalars(Wave *wave, AluHistory *history) {
  const Instruction *instruction = wave->current;
  if (instruction->unit == UNIT_SMEM || instruction->unit == UNIT_VMEM)
    release_scalars(history, SALU_SGPR | VALU_VCC | VALU_SGPR);
  if (is_memory(instruction->unit))
    return;
  release_scalars(history, (waits_for(instruction, SALU_SGPR) ? SALU_SGPR : 0) |
                               (waits_for(instruction, VALU_VCC) ? VALU_VCC : 0) |
                               (waits_for(instruction, VALU_SGPR) ? VALU_SGPR : 0));
  const Registers *reads = instruction->reads, *writes = instruction->writes;
  for (const Registers *read = reads; read < reads + instruction->read_count; read++)
    for (int32_t reg = read->first; reg < read->first + read->count && reg < REG_M0; reg++)
      check_scalar_read(wave, history, reg);
  for (const Registers *write = writes; write < writes + instruction->write_count; write++)
    for (int32_t reg = write->first; reg < write->first + write->count && reg < REG_M0; reg++)
      if (has_bit(history->pairs_read, reg / 2))
        history->unguarded[reg] = instruction;
}

void check_alu_dependencies(Wave *wave, AluHistory *history) {
  if (wave->isa->generation == RDNA3)
    check_transcendentals(wave, history);
  if (wave->isa->generation == RDNA4)
    check_scalars(wave, history);
  if (!is_vector_alu(wave->current->unit))
    return;
  if (history->last_vector)
    check_neighbours(wave, history->last_vector);
  history->last_vector = wave->current;
  history->vectors++;
}
