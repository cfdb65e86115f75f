/* A launch is timed in five steps: survey every workgroup's work; follow the first rounds' lines
 * through the caches; run and record a few workgroups; replay each on one compute unit in the
 * crowds that it meets; and deal the whole grid out to the chip with those times. */
#include "emulator/timing/model.h"

#include "emulator/timing/caches.h"
#include "emulator/timing/loop.h"
#include "emulator/timing/replay.h"
#include "emulator/timing/sampling.h"
#include "emulator/timing/schedule.h"
#include "support/integers.h"
#include "support/text.h"

#include <math.h>

enum {
  MAX_UNITS = 4096,
  MAX_WORKGROUPS = 1 << 23,
  SAMPLE_BUDGET = 16 << 20, /* the surveyed cycles of all the waves that really run */
  MAX_SAMPLES = 64,
  KNOTS = 3, /* a replay shares memory with all the units in use, with half, or with a quarter */
};

WfStatus find_machine(Context *cx, const char *chip, int32_t units, Machine *machine) {
  machine->chip = find_chip_timing(chip);
  if (!machine->chip)
    return fail(cx, WF_UNSUPPORTED, "there is no timing model of %s", chip);
  if (units < 0 || units > MAX_UNITS)
    return fail(cx, WF_INVALID, "the timing model takes 1 to %d compute units, not %d", MAX_UNITS,
                units);
  machine->units = ceil_div(units ? units : machine->chip->compute_units, machine->chip->cluster);
  machine->xcds = min_i32(machine->chip->xcds, machine->units);
  return WF_OK;
}

ChipFigures describe_machine(const Machine *machine) {
  const ChipTiming *chip = machine->chip;
  return (ChipFigures){.compute_units = machine->units * chip->cluster,
                       .clock_ghz = chip->clock_ghz,
                       .boost_ghz = chip->boost_ghz,
                       .launch_cycles = 1000 * chip->launch_microseconds * chip->clock_ghz,
                       .memory_bytes_per_cycle = memory_bytes_per_cycle(chip),
                       .matrix_pipes = SIMDS * machine->units};
}

/* A launch that was accepted fits at least once in each place: the unit, or either half of it. */
static int32_t find_occupancy(const ChipTiming *chip, const Dispatch *dispatch) {
  const int32_t simds = dispatch->kernel->simds, places = SIMDS / simds;
  const int32_t waves = simds * min_i32(chip->wave_slots, waves_by_registers(dispatch));
  const int32_t lds_room = dispatch->object->isa->lds_bytes * chip->cluster / places;
  const int32_t lds_bytes = round_up((int32_t)dispatch->lds_bytes, chip->lds_granule);
  return places *
         max_i32(1, min_i32(waves / dispatch->wave_count, lds_room / max_i32(1, lds_bytes)));
}

/* A workgroup that really ran. A time of zero has not been needed yet. */
typedef struct {
  Recording recording;
  double weight;                            /* how many of the grid's workgroups it stands for */
  double cycles[MAX_RESIDENT_WAVES][KNOTS]; /* of a round of 1, 2, ... copies */
  double following_cycles;                  /* of a full round that follows another */
} Sample;

typedef struct {
  Context *cx;
  const Dispatch *dispatch;
  Machine machine;
  Flow flow;
  SteadyLoop loop;
  int32_t occupancy;
  int32_t peak_residents, peak_units;
  Route *routes;
  Sampling sampling;
  Sample *samples;
} Study;

static WfStatus begin_study(Context *cx, const Dispatch *dispatch, int32_t units, Study *study,
                            KernelFigures *figures) {
  const Kernel *kernel = dispatch->kernel;
  const Machine *machine = &study->machine;
  *study = (Study){cx, dispatch};
  TRY(find_machine(cx, dispatch->object->isa->name, units, &study->machine));
  study->occupancy = find_occupancy(machine->chip, dispatch);
  study->peak_units = (int32_t)min_i64(machine->units, dispatch->workgroup_count);
  study->peak_residents =
      (int32_t)min_i64(study->occupancy, ceil_div_i64(dispatch->workgroup_count, machine->units));
  TRY(find_flow(cx, dispatch->object->code, kernel, &study->flow));
  TRY(find_steady_loop(cx, machine->chip, &study->flow, &study->loop));
  *figures = (KernelFigures){.vgprs = kernel->vgpr_count,
                             .agprs = kernel->agpr_count,
                             .sgprs = kernel->sgpr_count,
                             .vgpr_spills = kernel->vgpr_spills,
                             .sgpr_spills = kernel->sgpr_spills,
                             .lds_bytes = dispatch->lds_bytes,
                             .scratch_bytes = kernel->scratch_bytes,
                             .occupancy = study->occupancy,
                             .is_on_pair = machine->chip->cluster > 1,
                             .loop = study->loop.figures};
  return WF_OK;
}

WfStatus describe_kernel(Context *cx, const Dispatch *dispatch, KernelFigures *figures) {
  Study study;
  return begin_study(cx, dispatch, 0, &study, figures);
}

/* A workgroup's work is the mean of its first and last waves': masks make the ends differ most. */
static WfStatus survey_grid(const Study *study, Work *works) {
  const Dispatch *dispatch = study->dispatch;
  Survey *survey;
  TRY(begin_survey(study->cx, dispatch, &study->flow, NULL, &survey));
  for (int64_t i = 0; i < dispatch->workgroup_count; i++) {
    Work first, last;
    TRY(survey_wave(study->cx, survey, i, 0, &first));
    TRY(survey_wave(study->cx, survey, i, dispatch->wave_count - 1, &last));
    works[i] =
        (Work){(first.cycles + last.cycles) / 2, ceil_div_i64(first.transfers + last.transfers, 2)};
  }
  return WF_OK;
}

/* Every resident copy lengthens the replays. */
static int32_t affordable_samples(const Study *study, const Work *works) {
  int64_t cycles = 0;
  for (int64_t i = 0; i < study->dispatch->workgroup_count; i++)
    cycles += works[i].cycles;
  const int64_t mean = max_i64(1, cycles / study->dispatch->workgroup_count);
  const int64_t cost = mean * study->dispatch->wave_count * study->peak_residents;
  return (int32_t)max_i64(3, min_i64(MAX_SAMPLES, SAMPLE_BUDGET / cost));
}

static WfStatus record_samples(Study *study) {
  const Sampling *sampling = &study->sampling;
  for (int64_t i = 0; i < study->dispatch->workgroup_count; i++) {
    const Blend blend = sampling->blends[i];
    study->samples[blend.sample].weight += 1 - blend.share_of_next;
    if (blend.share_of_next > 0)
      study->samples[blend.sample + 1].weight += blend.share_of_next;
  }
  for (int32_t i = 0; i < sampling->count; i++)
    TRY(record_workgroup(study->cx, study->machine.chip, study->dispatch, sampling->workgroups[i],
                         &study->samples[i].recording));
  return WF_OK;
}

static Replay replay_of(const Study *study, const Sample *sample, int32_t residents, int32_t knot) {
  return (Replay){.machine = &study->machine,
                  .code = study->flow.code,
                  .routes = study->routes,
                  .loop_head = study->loop.head,
                  .recording = &sample->recording,
                  .simds = study->dispatch->kernel->simds,
                  .residents = residents,
                  .copies = residents,
                  .active_units = fmax(1, ldexp(study->peak_units, -knot))};
}

/* A failure stays in the context, where the schedule sees it. */
static double replayed_cycles(const Study *study, const Replay *replay) {
  ReplayResult result;
  return replay_workgroup(study->cx, replay, &result) == WF_OK ? (double)result.cycles : 1;
}

static double round_cycles(const Study *study, Sample *sample, int32_t residents, int32_t knot) {
  double *cycles = &sample->cycles[residents - 1][knot];
  if (*cycles == 0) {
    const Replay replay = replay_of(study, sample, residents, knot);
    *cycles = replayed_cycles(study, &replay);
  }
  return *cycles;
}

/* After the first round, one workgroup's start and end hide behind its neighbours' work. */
static double following_cycles(const Study *study, Sample *sample) {
  if (sample->following_cycles == 0) {
    Replay replay = replay_of(study, sample, study->occupancy, 0);
    replay.copies *= 2;
    sample->following_cycles =
        fmax(PASS_CYCLES,
             replayed_cycles(study, &replay) - round_cycles(study, sample, study->occupancy, 0));
  }
  return sample->following_cycles;
}

static double sample_cycles(const Study *study, Sample *sample, Crowd crowd) {
  if (crowd.follows && crowd.residents == study->occupancy && crowd.residents > 1)
    return following_cycles(study, sample);
  int32_t knot = 0;
  double fullness = (double)crowd.active_units / study->peak_units;
  for (; knot < KNOTS - 1 && fullness <= 0.5; knot++)
    fullness *= 2;
  const double upper = round_cycles(study, sample, crowd.residents, knot);
  if (knot == KNOTS - 1 || fullness == 1)
    return upper;
  const double lower = round_cycles(study, sample, crowd.residents, knot + 1);
  return lower + (upper - lower) * (2 * fullness - 1);
}

static double workgroup_cycles(void *state, int64_t workgroup, Crowd crowd) {
  const Study *study = state;
  const Blend blend = study->sampling.blends[workgroup];
  Sample *sample = &study->samples[blend.sample];
  const double cycles = sample_cycles(study, sample, crowd);
  if (blend.share_of_next == 0)
    return cycles;
  return cycles + (sample_cycles(study, sample + 1, crowd) - cycles) * blend.share_of_next;
}

/* `conflicts` is by instruction. */
static void count_event(const Study *study, const Event *event, double weight, double *totals,
                        double *conflicts) {
  const Instruction *instruction = &study->flow.code.instructions[event->instruction];
  totals[TOTAL_INSTRUCTIONS] += weight;
  totals[TOTAL_MATRIX_FLOPS] += weight * (double)matrix_flops(instruction);
  totals[TOTAL_MATRIX_CYCLES] += weight * matrix_cycles(instruction);
  if (instruction->unit == UNIT_LDS) {
    totals[TOTAL_LDS_CYCLES] += weight * event->lds.cycles;
    totals[TOTAL_LDS_CONFLICT_CYCLES] += weight * event->lds.conflicts;
    conflicts[event->instruction] += weight * event->lds.conflicts;
  }
  if (instruction->unit != UNIT_VMEM)
    return;
  const float *shares = study->routes[event->instruction].shares;
  const double line_bytes = weight * event->global.lines * LINE_BYTES;
  if (has_trait(instruction, TRAIT_STORE)) {
    totals[TOTAL_GLOBAL_BYTES_WRITTEN] += weight * event->global.bytes;
    totals[TOTAL_MEMORY_BYTES_WRITTEN] += line_bytes * shares[LEVEL_MEMORY];
  } else {
    totals[TOTAL_GLOBAL_BYTES_READ] += weight * event->global.bytes;
    totals[TOTAL_L2_BYTES_READ] += line_bytes * (1 - shares[LEVEL_L1]);
    totals[TOTAL_LAST_LEVEL_BYTES_READ] += line_bytes * (shares[LEVEL_LAST] + shares[LEVEL_MEMORY]);
    totals[TOTAL_MEMORY_BYTES_READ] += line_bytes * shares[LEVEL_MEMORY];
  }
}

/* Empties the entries of `cycles` that it lists. */
static WfStatus list_worst(Context *cx, Code code, double *cycles, Offender worst[WORST_COUNT]) {
  for (Offender *offender = worst; offender < worst + WORST_COUNT; offender++) {
    int32_t most = 0;
    for (int32_t i = 1; i < code.count; i++)
      most = cycles[i] > cycles[most] ? i : most;
    if (cycles[most] == 0)
      break;
    const Instruction *instruction = &code.instructions[most];
    *offender = (Offender){copy_bytes(cx, instruction->text, strlen(instruction->text)).data,
                           instruction->address, cycles[most]};
    cycles[most] = 0;
  }
  return cx->status;
}

static WfStatus count_totals(const Study *study, LaunchProfile *profile) {
  const Flow *flow = &study->flow;
  double *conflicts = allocate(study->cx, flow->code.count, sizeof *conflicts);
  if (!conflicts)
    return WF_SYSTEM;
  for (const Sample *sample = study->samples; sample < study->samples + study->sampling.count;
       sample++)
    for (int32_t wave = 0; wave < sample->recording.wave_count; wave++) {
      const List *events = &sample->recording.events[wave];
      for (int64_t i = 0; i < events->count; i++)
        count_event(study, (const Event *)events->items + i, sample->weight, profile->totals,
                    conflicts);
    }
  for (int32_t i = 0; i < flow->code.count; i++)
    profile->loop_conflict_cycles += study->loop.body[flow->block_of[i]] ? conflicts[i] : 0;
  return list_worst(study->cx, flow->code, conflicts, profile->worst_conflicts);
}

/* Stalls are those of the first round, when the chip is at its fullest. */
static WfStatus count_stalls(const Study *study, List *spans, LaunchProfile *profile) {
  double *stalls = allocate(study->cx, study->flow.code.count, sizeof *stalls);
  if (!stalls)
    return WF_SYSTEM;
  double loop_cycles = 0, loop_matrix_cycles = 0;
  for (int32_t i = 0; i < study->sampling.count; i++) {
    Sample *sample = &study->samples[i];
    const double weight = sample->weight / study->peak_residents;
    Replay replay = replay_of(study, sample, study->peak_residents, 0);
    replay.stalls_by_instruction = stalls;
    replay.stall_weight = weight;
    replay.spans = i == study->sampling.count - 1 ? spans : NULL;
    ReplayResult result;
    TRY(replay_workgroup(study->cx, &replay, &result));
    sample->cycles[study->peak_residents - 1][0] = (double)result.cycles;
    profile->totals[TOTAL_WAVE_CYCLES] += weight * (double)result.wave_cycles;
    for (Stall cause = 0; cause < STALL_COUNT; cause++)
      profile->stalls[cause] += weight * (double)result.stalls[cause];
    loop_cycles += weight * (double)result.loop_cycles;
    loop_matrix_cycles += weight * (double)result.loop_matrix_cycles;
  }
  profile->loop_utilisation = loop_cycles > 0 ? loop_matrix_cycles / loop_cycles : 0;
  return list_worst(study->cx, study->flow.code, stalls, profile->worst_stalls);
}

/* Power limits the clock, so a chip that is partly idle runs faster, up to its boost clock. */
static void set_clock(const Machine *machine, Makespan makespan, LaunchProfile *profile) {
  const ChipTiming *chip = machine->chip;
  const double memory_bytes =
      profile->totals[TOTAL_MEMORY_BYTES_READ] + profile->totals[TOTAL_MEMORY_BYTES_WRITTEN];
  const double busy_cycles =
      fmax(makespan.unit_cycles / machine->units, memory_bytes / memory_bytes_per_cycle(chip));
  profile->cycles = makespan.cycles;
  profile->load = fmin(1, busy_cycles / makespan.cycles);
  profile->clock_ghz = fmin(chip->boost_ghz, chip->clock_ghz / profile->load);
}

static WfStatus time_samples(Study *study, List *spans, LaunchProfile *profile) {
  TRY(record_samples(study));
  TRY(count_totals(study, profile));
  TRY(count_stalls(study, spans, profile));
  if (spans) {
    profile->spans =
        (const Span *)copy_bytes(study->cx, spans->items, spans->count * sizeof(Span)).data;
    profile->span_count = spans->count;
  }
  const Schedule schedule = {&study->machine, study->dispatch->workgroup_count, study->occupancy,
                             workgroup_cycles, study};
  Makespan makespan;
  TRY(run_schedule(study->cx, &schedule, &makespan));
  set_clock(&study->machine, makespan, profile);
  return WF_OK;
}

WfStatus profile_dispatch(Context *cx, const Dispatch *dispatch, int32_t units,
                          const ProfileOptions *options, LaunchProfile *profile) {
  const int64_t workgroups = dispatch->workgroup_count;
  if (workgroups > MAX_WORKGROUPS)
    return fail(cx, WF_UNSUPPORTED, "the timing model takes at most %d workgroups in a launch",
                MAX_WORKGROUPS);
  *profile = (LaunchProfile){.workgroups = workgroups};
  Study study;
  TRY(begin_study(cx, dispatch, units, &study, &profile->kernel));
  Work *works = allocate(cx, workgroups, sizeof *works);
  study.routes = allocate(cx, study.flow.code.count, sizeof *study.routes);
  if (!works || !study.routes)
    return WF_SYSTEM;
  TRY(survey_grid(&study, works));
  TRY(find_routes(cx, &study.machine, dispatch, &study.flow, study.occupancy, works, study.routes));
  const int32_t limit =
      options->sample_limit ? options->sample_limit : affordable_samples(&study, works);
  TRY(choose_samples(cx, works, workgroups, max_i32(2, limit), &study.sampling));
  profile->sampled_workgroups = study.sampling.count;

  study.samples = allocate(cx, study.sampling.count, sizeof *study.samples);
  if (!study.samples)
    return WF_SYSTEM;
  List spans = {0};
  const WfStatus status = time_samples(&study, options->with_spans ? &spans : NULL, profile);
  free(spans.items);
  for (int32_t i = 0; i < study.sampling.count; i++)
    free_recording(&study.samples[i].recording);
  return status;
}
