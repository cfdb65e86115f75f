/* Waits, barriers, cache control and the end of a wave. */
#include "emulator/execute/family.h"

#include "emulator/hazards/hazards.h"

static void wait(Wave *wave, const Instruction *instruction) {
  for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
    const int32_t outstanding = instruction->waits[stream];
    if (outstanding != NO_WAIT &&
        wave->issued[stream] - wave->completed[stream] > (Ticket)outstanding)
      wave->completed[stream] = wave->issued[stream] - outstanding;
  }
  land_completed_loads(wave);
}

static void arrive(Wave *wave, const Instruction *instruction) {
  (void)instruction;
  if (wave->has_arrived)
    hazard(wave, HAZARD_BARRIER, "the wave has signalled the barrier and not waited for it");
  wave->has_arrived = true;
  memcpy(wave->signalled, wave->completed, sizeof wave->signalled);
}

static void arrive_and_rank(Wave *wave, const Instruction *instruction) {
  const Workgroup *group = wave->group;
  wave->scalars[REG_SCC] = true;
  for (int32_t i = 0; i < group->dispatch->wave_count; i++)
    if (group->waves[i].has_arrived && group->waves[i].state != WAVE_ENDED)
      wave->scalars[REG_SCC] = false;
  arrive(wave, instruction);
}

static void await(Wave *wave, const Instruction *instruction) {
  (void)instruction;
  if (wave->has_arrived)
    wave->state = WAVE_AT_BARRIER;
  else
    fault(wave, "a barrier cannot complete: the wave waits for it and has not signalled it");
}

static void barrier(Wave *wave, const Instruction *instruction) {
  arrive(wave, instruction);
  await(wave, instruction);
}

static void end(Wave *wave, const Instruction *instruction) {
  memcpy(wave->completed, wave->issued, sizeof wave->completed);
  land_completed_loads(wave);
  wave->state = WAVE_ENDED;
  arrive(wave, instruction);
}

static const Opcode barriers[] = {
    {"s_endpgm", end, UNIT_END, ""},
    {"s_barrier", barrier, UNIT_BARRIER, "", TRAIT_SIGNALS | TRAIT_AWAITS},
    {"s_barrier_signal", arrive, UNIT_BARRIER, "s", TRAIT_SIGNALS},
    {"s_barrier_signal_isfirst", arrive_and_rank, UNIT_BARRIER, "s", TRAIT_SIGNALS},
    {"s_barrier_wait", await, UNIT_BARRIER, "s", TRAIT_AWAITS},
};

/* Of gfx12's barriers, a kernel has only number -1: the workgroup's. */
static bool bind_barrier(Instruction *instruction, const Opcode *opcode) {
  if (opcode->execute == arrive_and_rank)
    note_write(instruction, REG_SCC, 1);
  return bind_opcode(instruction, opcode) &&
         (!instruction->operand_count || (int16_t)instruction->operands[0].integer == -1);
}

/* Memory is coherent at once, so these only take their place in a stream. */
typedef struct {
  const char *name;
  Stream stream;
} CacheControl;

static const CacheControl cache_controls[] = {
    {"s_dcache_inv", STREAM_SMEM},
    {"s_dcache_inv_vol", STREAM_SMEM},
    {"s_dcache_wb", STREAM_SMEM},
    {"s_dcache_wb_vol", STREAM_SMEM},
    {"s_gl1_inv", STREAM_SMEM},
    {"buffer_inv", STREAM_VM},
    {"buffer_invl2", STREAM_VM},
    {"buffer_wbl2", STREAM_VM},
    {"buffer_wbinvl1", STREAM_VM},
    {"buffer_wbinvl1_vol", STREAM_VM},
    {"buffer_gl0_inv", STREAM_UNCOUNTED},
    {"buffer_gl1_inv", STREAM_UNCOUNTED},
    {"global_inv", STREAM_VM},
    {"global_wb", STREAM_STORE},
    {"global_wbinv", STREAM_STORE},
};

/* Where in its immediate a wait has the count of each stream. */
typedef struct {
  const char *name; /* after "s_wait" */
  struct {
    uint32_t first, bits;
  } fields[STREAM_COUNT];
  uint32_t traits;
} Wait;

static const Wait waits[] = {
    {"cnt", {[STREAM_VM] = {10, 6}, [STREAM_LDS] = {4, 6}, [STREAM_SMEM] = {4, 6}}},
    {"cnt_vmcnt", {[STREAM_VM] = {0, 6}}},
    {"cnt_vscnt", {[STREAM_STORE] = {0, 6}}},
    {"cnt_lgkmcnt", {[STREAM_LDS] = {0, 6}, [STREAM_SMEM] = {0, 6}}},
    {"cnt_expcnt"},
    {"_loadcnt", {[STREAM_VM] = {0, 6}}},
    {"_storecnt", {[STREAM_STORE] = {0, 6}}},
    {"_dscnt", {[STREAM_LDS] = {0, 6}}},
    {"_kmcnt", {[STREAM_SMEM] = {0, 5}}},
    {"_loadcnt_dscnt", {[STREAM_VM] = {8, 6}, [STREAM_LDS] = {0, 6}}},
    {"_storecnt_dscnt", {[STREAM_STORE] = {8, 6}, [STREAM_LDS] = {0, 6}}},
    {"_idle", {{0, 6}, {0, 6}, {0, 6}, {0, 6}}, TRAIT_WAITS_FOR_ALU}, /* its immediate is zero */
    {"_expcnt"},
    {"_samplecnt"},
    {"_bvhcnt"},
    {"_alu", .traits = TRAIT_WAITS_FOR_ALU},
};

static const Wait cdna_wait = {
    "cnt", {[STREAM_VM] = {16, 6}, [STREAM_LDS] = {8, 4}, [STREAM_SMEM] = {8, 4}}};

/* A count at its field's maximum waits for nothing. Scalar loads return in any order, so only zero
 * covers one. */
static bool bind_wait(const Isa *isa, Instruction *instruction, const char *name) {
  const Wait *row = is_rdna(isa) ? FIND_ROW(waits, name) : &cdna_wait;
  if (!row || instruction->operands[0].kind == OPERAND_REGISTER)
    return false;
  uint32_t bits = instruction->immediate;
  if (!is_rdna(isa)) /* joins the two parts of vmcnt */
    bits |= bit_field(bits, 0, 4) << 16 | bit_field(bits, 14, 2) << 20;
  for (Stream stream = 0; stream < STREAM_COUNT; stream++) {
    const uint32_t count = bit_field(bits, row->fields[stream].first, row->fields[stream].bits);
    if (count != low_bits(row->fields[stream].bits) && (stream != STREAM_SMEM || count == 0))
      instruction->waits[stream] = (int32_t)count;
  }
  instruction->execute = wait;
  instruction->unit = UNIT_WAIT;
  instruction->traits = row->traits;
  return true;
}

bool bind_synchronisation(const Isa *isa, Instruction *instruction) {
  const char *name = instruction->mnemonic;
  if (take(&name, "s_wait"))
    return bind_wait(isa, instruction, name);
  const Opcode *opcode = FIND_ROW(barriers, name);
  if (opcode)
    return bind_barrier(instruction, opcode);
  const CacheControl *control = FIND_ROW(cache_controls, name);
  if (!control)
    return false;
  instruction->execute = do_nothing;
  instruction->unit = control->stream == STREAM_SMEM ? UNIT_SMEM : UNIT_VMEM;
  instruction->stream = control->stream;
  return true;
}
