/* Two analyses. Forwards: which vector registers surely hold data, that is, something computed
 * from a product or read from LDS. Backwards, from branches and addresses: which registers are
 * needed. An instruction is in the slice if it writes a needed register and does not read data. */
#include "emulator/timing/slice.h"

#include "support/text.h"

/* Two more members of a set: scratch memory, so that a spilled address is followed, and the fact
 * that EXEC is as it was at the start. */
static const Registers scratch = {REG_COUNT, 1}, unmasked = {REG_COUNT + 1, 1};
enum { SET_WORDS = (REG_COUNT + 1) / 64 + 1, SPILLS = TRAIT_SCRATCH | TRAIT_MAY_SPILL };

typedef struct {
  bool yields_data;
  bool overwrites; /* every lane of its vector results */
} Facts;

typedef struct {
  uint64_t words[SET_WORDS];
} RegisterSet;

static bool holds_any(const RegisterSet *set, const Registers *ranges, int32_t count) {
  for (const Registers *range = ranges; range < ranges + count; range++)
    for (int32_t i = range->first; i < range->first + range->count; i++)
      if (set->words[i / 64] >> i % 64 & 1)
        return true;
  return false;
}

static void mark(RegisterSet *set, Registers range, bool member) {
  for (int32_t i = range.first; i < range.first + range.count; i++)
    set->words[i / 64] = (set->words[i / 64] & ~(UINT64_C(1) << i % 64)) | (uint64_t)member
                                                                               << i % 64;
}

/* Both return whether `set` changed. */
static bool unite(RegisterSet *set, const RegisterSet *other) {
  const RegisterSet before = *set;
  for (int32_t i = 0; i < SET_WORDS; i++)
    set->words[i] |= other->words[i];
  return memcmp(set, &before, sizeof before) != 0;
}

static bool intersect(RegisterSet *set, const RegisterSet *other) {
  const RegisterSet before = *set;
  for (int32_t i = 0; i < SET_WORDS; i++)
    set->words[i] &= other->words[i];
  return memcmp(set, &before, sizeof before) != 0;
}

static bool yields_data(const Instruction *instruction, const RegisterSet *data) {
  if (instruction->unit == UNIT_MATRIX ||
      (instruction->unit == UNIT_LDS && has_trait(instruction, TRAIT_LOAD)))
    return true;
  /* A scalar may be spilled to one lane of a register whose others still hold data. */
  return !same_text(instruction->mnemonic, "v_writelane_b32") &&
         holds_any(data, instruction->reads, instruction->read_count);
}

/* Compilers end a masked region with one of two instructions. */
static Facts step_forward(const Isa *isa, const Instruction *instruction, RegisterSet *data) {
  const uint32_t partial =
      TRAIT_LANE_ACCESS | TRAIT_DPP | TRAIT_SHIFTED_RESULT | TRAIT_KEEPS_HALF | TRAIT_PERMUTES;
  const Facts facts = {yields_data(instruction, data),
                       holds_any(data, &unmasked, 1) && !has_trait(instruction, partial)};
  for (const Registers *write = instruction->writes;
       write < instruction->writes + instruction->write_count; write++) {
    mark(data, *write, facts.yields_data && write->first >= REG_V0);
    if (write->first / 2 == REG_EXEC / 2)
      mark(data, unmasked,
           same_text(instruction->mnemonic, isa->lanes == 64 ? "s_or_b64" : "s_or_b32") ||
               same_text(instruction->mnemonic, isa->lanes == 64 ? "s_mov_b64" : "s_mov_b32"));
  }
  return facts;
}

/* `entries` holds each block's data on entry. */
static void find_data(const Flow *flow, RegisterSet *entries, bool *reached, Facts *facts) {
  reached[0] = true;
  mark(&entries[0], unmasked, true);
  for (bool changed = true; changed;) {
    changed = false;
    for (int32_t b = 0; b < flow->block_count; b++) {
      if (!reached[b])
        continue;
      const Block *block = &flow->blocks[b];
      RegisterSet data = entries[b];
      for (int32_t i = block->first; i < block->end; i++)
        facts[i] = step_forward(flow->code.isa, &flow->code.instructions[i], &data);
      for (const int32_t *next = block->next; next < block->next + 2; next++) {
        if (*next == NO_BLOCK)
          continue;
        if (!reached[*next]) {
          entries[*next] = data;
          changed = reached[*next] = true;
        }
        changed |= intersect(&entries[*next], &data);
      }
    }
  }
}

static SliceAction choose_action(const Instruction *instruction, bool is_data, bool with_addresses,
                                 const RegisterSet *needed) {
  if (instruction->unit == UNIT_BRANCH || instruction->unit == UNIT_END ||
      instruction->unit == UNIT_UNKNOWN)
    return SLICE_RUN;
  const bool stores = has_trait(instruction, TRAIT_STORE);
  if (has_trait(instruction, SPILLS) && stores)
    return !is_data && holds_any(needed, &scratch, 1) ? SLICE_RUN : SLICE_SKIP;
  if (!is_data && !stores && holds_any(needed, instruction->writes, instruction->write_count))
    return SLICE_RUN;
  if (instruction->unit == UNIT_VMEM)
    return with_addresses && !has_trait(instruction, SPILLS) ? SLICE_ADDRESS : SLICE_SKIP;
  for (int32_t i = 0; i < instruction->write_count; i++)
    if (instruction->writes[i].first < REG_V0 && holds_any(needed, &instruction->writes[i], 1))
      return SLICE_ZERO;
  return SLICE_SKIP;
}

static void step_back(const Instruction *instruction, Facts facts, SliceAction action,
                      RegisterSet *needed) {
  for (int32_t i = 0; i < instruction->write_count; i++)
    if (instruction->writes[i].first < REG_V0 || facts.overwrites)
      mark(needed, instruction->writes[i], false);
  if (action == SLICE_SKIP || action == SLICE_ZERO)
    return;
  for (int32_t i = 0; i < instruction->read_count; i++)
    if (action == SLICE_RUN || instruction->reads[i].first < REG_V0)
      mark(needed, instruction->reads[i], true);
  mark(needed, instruction->lane_address, true);
  if (has_trait(instruction, SPILLS))
    mark(needed, scratch, true);
  if (instruction->unit == UNIT_BRANCH && instruction->target == NO_TARGET)
    memset(needed, UINT8_MAX, sizeof *needed);
}

WfStatus find_slice(Context *cx, const Flow *flow, bool with_addresses, const SliceAction **slice) {
  RegisterSet *entries = allocate(cx, flow->block_count, sizeof *entries);
  bool *reached = allocate(cx, flow->block_count, sizeof *reached);
  Facts *facts = allocate(cx, flow->code.count, sizeof *facts);
  SliceAction *actions = allocate(cx, flow->code.count + 1, sizeof *actions);
  if (!entries || !reached || !facts || !actions)
    return WF_SYSTEM;
  find_data(flow, entries, reached, facts);

  /* Code outside the kernel is not analysed, so all of it runs. */
  for (int32_t i = 0; i <= flow->code.count; i++)
    actions[i] = SLICE_RUN;
  memset(entries, 0, flow->block_count * sizeof *entries);
  for (bool changed = true; changed;) {
    changed = false;
    for (int32_t b = flow->block_count - 1; b >= 0; b--) {
      const Block *block = &flow->blocks[b];
      RegisterSet needed = {0};
      for (const int32_t *next = block->next; next < block->next + 2; next++)
        if (*next != NO_BLOCK)
          unite(&needed, &entries[*next]);
      for (int32_t i = block->end - 1; i >= block->first; i--) {
        const Instruction *instruction = &flow->code.instructions[i];
        actions[i] = choose_action(instruction, facts[i].yields_data, with_addresses, &needed);
        step_back(instruction, facts[i], actions[i], &needed);
      }
      changed |= unite(&entries[b], &needed);
    }
  }
  *slice = actions;
  return WF_OK;
}
