#include "emulator/timing/chip.h"

#include "support/text.h"

#define BOTH_HALVES(lanes) (lanes), (LaneMask)(lanes) << 32

static const Phases whole_wave = {64, 1, {~(LaneMask)0}};
static const Phases halves_of_64_banks = {64, 2, {BOTH_HALVES(0xffffffff)}};
static const Phases halves = {32, 2, {BOTH_HALVES(0xffffffff)}};
static const Phases runs_of_16 = {32, 4, {BOTH_HALVES(0xffff), BOTH_HALVES(0xffff0000)}};
static const Phases runs_of_8 = {
    32,
    8,
    {BOTH_HALVES(0xff), BOTH_HALVES(0xff00), BOTH_HALVES(0xff0000), BOTH_HALVES(0xff000000)}};
static const Phases woven_16s = {64, 4, {BOTH_HALVES(0x0ff0f00f), BOTH_HALVES(0xf00f0ff0)}};
static const Phases woven_8s = {32,
                                8,
                                {BOTH_HALVES(0x00f0000f), BOTH_HALVES(0x000f00f0),
                                 BOTH_HALVES(0xf0000f00), BOTH_HALVES(0x0f00f000)}};

/* The letters name sources in the manual's page on the timing model. A row changes only for a
 * cited hardware fact or a better calibration, in a commit that shows the errors before and after.
 */
static const ChipTiming chips[] = {
    {
        .name = "gfx950",           /* MI355X */
        .compute_units = 256,       /* K */
        .xcds = 8,                  /* K */
        .clock_ghz = 1.6,           /* fitted */
        .boost_ghz = 2.4,           /* derived from the peak rate */
        .launch_microseconds = 7.2, /* fitted */
        .lds_granule = 1280,        /* I */
        .matrix_hold = 8,           /* A */
        .transcendental_hold = 8,   /* A */
        .packed_delay = 12,         /* A */
        .branch_delay = 16,         /* assumed */
        .barrier_delay = 16,        /* derived from the traces in A */
        .lds_latency = 48,          /* P */
        .lds_bus_bytes = 128,       /* L */
        .lds_fill_bytes = 128,      /* assumed: as fast as ds_write */
        .lds_reads = {&whole_wave, &halves_of_64_banks, &woven_16s}, /* K */
        .lds_writes = {&halves, &runs_of_16, &runs_of_8},            /* b64: H; the rest assumed */
        .latency = {120, 250, 500, 800},    /* L1 and L2 assumed; the ends of the range in P */
        .l2_bytes = 4 << 20,                /* K */
        .last_level_bytes = 256 << 20,      /* K */
        .unit_link_bytes = 64,              /* T */
        .l2_link_bytes = 2048,              /* K: 16 channels of 128 bytes */
        .xcd_link_bytes = 1024,             /* derived from K: 128 channels of 64 bytes in all */
        .memory_terabytes_per_second = 8.0, /* K */
    },
    {
        .name = "gfx942",                                 /* MI300X */
        .compute_units = 304,                             /* K */
        .xcds = 8,                                        /* K */
        .clock_ghz = 1.13,                                /* fitted */
        .boost_ghz = 2.1,                                 /* R */
        .launch_microseconds = 5.8,                       /* fitted */
        .lds_granule = 512,                               /* assumed */
        .matrix_hold = 4,                                 /* C */
        .transcendental_hold = 16,                        /* assumed */
        .packed_delay = 0,                                /* assumed */
        .branch_delay = 16,                               /* assumed */
        .barrier_delay = 16,                              /* assumed: as on gfx950 */
        .lds_latency = 48,                                /* P */
        .lds_bus_bytes = 64,                              /* P */
        .lds_fill_bytes = 128,                            /* assumed: as fast as ds_write */
        .lds_reads = {&halves, &runs_of_16, &woven_8s},   /* K */
        .lds_writes = {&halves, &runs_of_16, &runs_of_8}, /* K */
        .latency = {120, 250, 500, 800},    /* L1 and L2 assumed; the ends of the range in P */
        .l2_bytes = 4 << 20,                /* K */
        .last_level_bytes = 256 << 20,      /* K */
        .unit_link_bytes = 64,              /* T */
        .l2_link_bytes = 2048,              /* K: 16 channels of 128 bytes */
        .xcd_link_bytes = 1024,             /* derived from K: 128 channels of 64 bytes in all */
        .memory_terabytes_per_second = 5.3, /* R */
    },
};

const ChipTiming *find_chip_timing(const char *name) {
  for (int32_t i = 0; i < COUNT_OF(chips); i++)
    if (same_text(chips[i].name, name))
      return &chips[i];
  return NULL;
}

double memory_bytes_per_cycle(const ChipTiming *chip) {
  return 1000 * chip->memory_terabytes_per_second / chip->clock_ghz;
}

static InstructionClass classify_vector(const Instruction *instruction) {
  if (has_trait(instruction, TRAIT_TRANSCENDENTAL))
    return CLASS_TRANSCENDENTAL;
  if (has_trait(instruction, TRAIT_PACKED_F32))
    return CLASS_PACKED_F32;
  if (after_prefix(instruction->mnemonic, "v_accvgpr_"))
    return CLASS_ACCVGPR;
  return same_text(instruction->mnemonic, "v_nop") ? CLASS_NOP : CLASS_VALU;
}

InstructionClass classify(const Instruction *instruction) {
  switch (instruction->unit) {
  case UNIT_MATRIX:
    return CLASS_MATRIX;
  case UNIT_VALU:
    return classify_vector(instruction);
  case UNIT_LDS:
    return after_prefix(instruction->mnemonic, "ds_read")    ? CLASS_LDS_READ
           : after_prefix(instruction->mnemonic, "ds_write") ? CLASS_LDS_WRITE
                                                             : CLASS_LDS_OTHER;
  case UNIT_VMEM:
    return has_trait(instruction, TRAIT_SCRATCH) ? CLASS_SCRATCH : CLASS_VMEM;
  case UNIT_WAIT:
    return CLASS_WAITCNT;
  case UNIT_BARRIER:
    return CLASS_BARRIER;
  case UNIT_NOP:
    return CLASS_NOP;
  default:
    return CLASS_SALU;
  }
}

int32_t vector_cycles(const ChipTiming *chip, const Instruction *instruction) {
  if (instruction->unit == UNIT_MATRIX)
    return chip->matrix_hold;
  if (instruction->unit != UNIT_VALU)
    return 0;
  return has_trait(instruction, TRAIT_TRANSCENDENTAL) ? chip->transcendental_hold : SLOT;
}
