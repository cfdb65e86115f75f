#include "emulator/timing/recording.h"

#include "emulator/wave.h"
#include "support/integers.h"

int32_t list_lines(const Access *access, int32_t access_bytes, uint64_t lines[MAX_LINES]) {
  int32_t count = 0;
  uint64_t previous = UINT64_MAX;
  FOR_LANES_IN (lane, access->global_lanes) {
    const uint64_t last = (access->global[lane] + access_bytes - 1) / LINE_BYTES;
    for (uint64_t line = access->global[lane] / LINE_BYTES; line <= last; previous = line++) {
      if (line == previous)
        continue;
      int32_t i = 0;
      while (i < count && lines[i] != line)
        i++;
      if (i == count)
        lines[count++] = line;
    }
  }
  return count;
}

/* A phase lasts as many cycles as its busiest bank has distinct words to serve. */
static int32_t phase_cycles(const uint32_t addresses[LANES], LaneMask lanes, int32_t words,
                            int32_t banks) {
  uint32_t served[MAX_BANKS][LANES];
  uint8_t depths[MAX_BANKS] = {0};
  int32_t cycles = 1;
  FOR_LANES_IN (lane, lanes) {
    for (uint32_t word = addresses[lane] / 4; word < addresses[lane] / 4 + words; word++) {
      const uint32_t bank = word & (banks - 1);
      int32_t i = 0;
      while (i < depths[bank] && served[bank][i] != word)
        i++;
      if (i == depths[bank])
        served[bank][depths[bank]++] = word;
      cycles = max_i32(cycles, depths[bank]);
    }
  }
  return cycles;
}

/* A permute uses the crossbar as a conflict-free access would. */
static void describe_lds(const ChipTiming *chip, const Step *step, Event *event) {
  const Instruction *instruction = step->instruction;
  const Access *access = step->access;
  const bool stores = has_trait(instruction, TRAIT_STORE);
  const int32_t words = max_i32(1, ceil_div(instruction->access_bytes, 4));
  const int32_t parts = max_i32(1, access->lds_parts);
  const Width width = words > 2 ? WIDTH_128 : words == 2 ? WIDTH_64 : WIDTH_32;
  const Phases *phases = stores ? chip->lds_writes[width] : chip->lds_reads[width];
  int32_t cycles = 0, least_cycles = 0;
  for (int32_t part = 0; part < parts; part++)
    for (int32_t i = 0; i < phases->count; i++) {
      if (!(phases->lanes[i] & low_bits(chip->lanes)))
        continue;
      cycles += phase_cycles(access->lds[part], access->lds_lanes & phases->lanes[i], words,
                             phases->banks);
      least_cycles++;
    }
  const int32_t register_cycles = 4 * chip->lanes / chip->lds_bus_bytes;
  event->lds.cycles = (uint16_t)cycles;
  event->lds.conflicts = (uint16_t)(cycles - least_cycles);
  event->lds.request_cycles = (uint8_t)(register_cycles * (1 + (stores ? parts * words : 0)));
  event->lds.reply_cycles =
      (uint8_t)(instruction->write_count ? register_cycles * parts * words : 0);
}

/* The hardware interleaves the lanes' scratch, so a spill is one dense access. */
static void describe_global(const Step *step, Event *event) {
  const Instruction *instruction = step->instruction;
  const bool scratch = has_trait(instruction, TRAIT_SCRATCH) || step->access->is_scratch_buffer;
  const LaneMask lanes = scratch ? step->exec : step->access->global_lanes;
  const int32_t bytes = __builtin_popcountll(lanes) * instruction->access_bytes;
  uint64_t lines[MAX_LINES];
  event->global.bytes = (uint16_t)bytes;
  event->global.lines =
      (uint16_t)(scratch ? ceil_div(bytes, LINE_BYTES)
                         : list_lines(step->access, instruction->access_bytes, lines));
}

typedef struct {
  Context *cx;
  const ChipTiming *chip;
  const Instruction *code;
  Recording *recording;
} Recorder;

static void record_step(void *state, const Step *step) {
  const Recorder *recorder = state;
  Event *event = push_item(recorder->cx, &recorder->recording->events[step->wave], sizeof *event);
  if (!event)
    return;
  *event = (Event){.instruction = (int32_t)(step->instruction - recorder->code)};
  if (step->instruction->unit == UNIT_LDS)
    describe_lds(recorder->chip, step, event);
  else if (step->instruction->unit == UNIT_VMEM)
    describe_global(step, event);
}

WfStatus record_workgroup(Context *cx, const ChipTiming *chip, const Dispatch *dispatch,
                          int64_t workgroup, Recording *recording) {
  Recorder recorder = {cx, chip, dispatch->object->code.instructions, recording};
  recording->wave_count = dispatch->wave_count;
  TRY(observe_workgroup(cx, dispatch, workgroup, &(Observer){record_step, &recorder}));
  return cx->status;
}

void free_recording(Recording *recording) {
  for (int32_t i = 0; i < recording->wave_count; i++)
    free(recording->events[i].items);
}
