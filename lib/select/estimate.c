#include "select/estimate.h"

#include <math.h>

enum {
  UNIT_SIMDS = 4,
  NEWTON_STEPS = 4,
  LINES_IN_FLIGHT = 256,
  UNIT_LINK_BYTES = 64,     /* a cycle, into a compute unit */
  L2_LINK_BYTES = 2048,     /* out of a chiplet's L2 */
  CHIPLET_LINK_BYTES = 1024 /* into it, unless its share of memory is faster */
};

/* A unit has four SIMDs, so on RDNA it is a pair of compute units. */
typedef struct {
  const CostCoeffs *coeffs;
  const KernelPlan *plan;
  const Workload *work;
  double workgroups, halves, units, chiplets, memory_bytes_per_cycle, chiplet_link_bytes;
} Machine;

static double fourth_power(double x) { return x * x * x * x; }

/* Of two things that overlap, though never quite wholly. */
static double overlapped(double x, double y) {
  return sqrt(sqrt(fourth_power(x) + fourth_power(y)));
}

/* The SIMDs' and LDS's part of a step. `wait` is what each wave waits for memory. */
static double computing_cycles(const Machine *m, double residents, double wait) {
  const Workload *w = m->work;
  const CostCoeffs *coeffs = m->coeffs;
  const MmaLayout *mma = &m->plan->spec.mma;
  const bool shuttles = mma->microarch->accumulators_apart ||
                        m->plan->spec.registers > mma->microarch->vector_registers;
  const double rescaling =
      w->vector_cycles > 0 ? w->output_registers * (coeffs->rescale + coeffs->shuttle * shuttles)
                           : 0;
  const double vector = coeffs->vector * w->vector_cycles + rescaling +
                        coeffs->copy * w->copy_cycles +
                        w->matrix_cycles / mma->matrix->cycles * matrix_hold(mma);
  const double issue = coeffs->read * w->reads * mma->microarch->issue.vector;
  const double lds =
      ((mma->matrix->size > 16 ? coeffs->large_reads : coeffs->small_reads) * w->read_bytes +
       coeffs->writes * w->written_bytes) /
      mma->microarch->lds_bytes_per_cycle / m->halves;
  /* Waves that are not kept a phase apart get in each other's way. */
  const double contention =
      m->plan->ping_pong ? 0 : coeffs->contention * fmin(w->matrix_cycles, vector);
  const double simd = ceil(residents * mma->waves / UNIT_SIMDS) *
                      (overlapped(w->matrix_cycles, vector) + contention);
  if (m->plan->ping_pong)
    return overlapped(overlapped(simd, residents * lds), issue + w->copy_cycles +
                                                             fmax(w->matrix_cycles, vector) +
                                                             coeffs->ping_pong_step + wait);
  /* The teams of a pipeline fill each other's gaps, until the copies' power slows the clock. */
  if (m->plan->spec.producers)
    return overlapped(overlapped(simd, lds),
                      w->matrix_cycles + coeffs->team_vector * vector + coeffs->team_step) +
           coeffs->team_line * w->step.lines;
  /* Reads that run on across steps hide, but only half do if small products keep LDS busy. */
  const double exposed = !w->reads_across_steps ? 1 : mma->matrix->size > 16 ? 0 : 0.5;
  const double alone = overlapped(w->matrix_cycles, coeffs->own_vector * vector + issue) +
                       exposed * (coeffs->lds_wait * lds + coeffs->step) + wait;
  return overlapped(overlapped(simd, residents * lds), alone) + coeffs->lockstep * alone;
}

typedef struct {
  double ends, step, last_step;
} Round;

/* So many workgroups run at once, and the busiest unit sets the pace. */
static Round round_of(const Machine *m, double workgroups) {
  const Workload *w = m->work;
  const CostCoeffs *coeffs = m->coeffs;
  const MmaLayout *mma = &m->plan->spec.mma;
  const double residents = ceil(workgroups / m->units), busy = fmin(workgroups, m->units);
  const double simd_waves = ceil(residents * mma->waves / UNIT_SIMDS);

  /* For a line of each workgroup to cross each link. */
  const double l2_line =
      residents * LINE_BYTES *
      fmax(1 / (UNIT_LINK_BYTES * m->halves), busy / m->chiplets / L2_LINK_BYTES);
  const double chiplet_line = ceil(workgroups / m->chiplets) * LINE_BYTES / m->chiplet_link_bytes;
  const double memory_line = workgroups * LINE_BYTES / m->memory_bytes_per_cycle;

  const double fetched = m->workgroups * w->mean_steps * w->step.lines * LINE_BYTES;
  const double l2_misses = fmin(w->chiplet_bytes / fetched, 1);
  const double trip = coeffs->trip + coeffs->cold_trip * fmin(coeffs->cold_share * l2_misses, 1);
  const double line =
      fmax(fmax(coeffs->link * l2_line, residents * trip / LINES_IN_FLIGHT / m->halves),
           fmax(l2_misses * chiplet_line, fmin(w->input_bytes / fetched, 1) * memory_line));
  const double burstiness = mma->waves == 1 ? coeffs->lone_wave : 1;
  const double fetch =
      burstiness *
      fmax(w->step.lines * line, coeffs->request * residents * w->step.request_cycles / m->halves);
  const double wait =
      w->round_trips ? coeffs->round_trip * w->round_trips * trip + fetch / residents : 0;
  const double computing = computing_cycles(m, residents, wait);

  const double copying = overlapped(
      fetch, (coeffs->ahead * trip + coeffs->drain * fetch / residents) / w->steps_ahead);
  const double longer = fmax(computing, copying);
  const double step = longer + (simd_waves > 1 ? 1 : coeffs->lone_friction) *
                                   (overlapped(computing, copying) - longer);

  const double stores = fmax(
      coeffs->stores * fmax(w->end.lines * l2_line, residents * w->end.request_cycles / m->halves),
      w->output_bytes / m->workgroups / LINE_BYTES * memory_line);
  const double merge =
      w->merging_waves > 1
          ? coeffs->merge + coeffs->merge_register * w->merging_waves * w->output_registers
          : 0;
  const double lag = m->plan->ping_pong ? coeffs->ping_pong_lag * computing : 0;
  return (Round){coeffs->start + lag + fetch + w->start.lines * fmax(l2_line, memory_line) + merge +
                     stores +
                     simd_waves * (coeffs->start_load * w->start_loads +
                                   coeffs->output_register * w->output_registers),
                 step, coeffs->last_step * computing};
}

/* A later round's ends hide in part behind its neighbours' steps. */
static double round_cycles(const Machine *m, Round round, bool is_later, bool hides_ends) {
  const double trips = is_later && !hides_ends ? m->work->idle_trips : 0;
  const double wait = trips * (m->coeffs->trip + m->coeffs->cold_trip);
  return (hides_ends ? m->coeffs->exposed_ends : 1) * round.ends + wait +
         (m->work->mean_steps - 1) * round.step + round.last_step;
}

static int32_t likely_residents(const Machine *m) {
  const double registers = fmax(m->coeffs->registers * m->plan->spec.registers, 1);
  return resident_workgroups(&m->plan->spec, registers, (int32_t)m->halves);
}

/* Of the pieces that end a grid of whole tiles. */
static double split_round_cycles(const Machine *m) {
  const double pieces = m->work->split_workgroups;
  if (pieces == 0)
    return 0;
  const double at_once = fmin(pieces, likely_residents(m) * m->units);
  const Round round = round_of(m, at_once);
  const double steps = ceil(m->work->mean_steps / (double)m->plan->scheduler.splits.value);
  return ceil(pieces / at_once) * (round.ends + steps * round.step) +
         m->work->partial_bytes / m->memory_bytes_per_cycle;
}

static double grid_cycles(const Machine *m) {
  const Workload *w = m->work;
  const int32_t residents = likely_residents(m);
  const double workgroups =
                   m->workgroups - w->split_workgroups / (double)m->plan->scheduler.splits.value,
               at_once = fmin(workgroups, residents * m->units);
  const Round full = round_of(m, at_once);
  const bool persists = m->plan->persistent_workgroups, hides_ends = residents > 1 || persists;
  const double first = round_cycles(m, full, false, false),
               later = round_cycles(m, full, true, hides_ends);
  /* Short workgroups fill the gaps between long ones, but a persistent one's share is fixed. */
  if (has_uneven_steps(w))
    return fmax(first + (workgroups / at_once - 1) * later +
                    persists * w->longest_steps * full.step,
                first + m->coeffs->straggler * (w->longest_steps - w->mean_steps) *
                            round_of(m, ceil(at_once / 2)).step);
  const double rounds = floor(workgroups / at_once), left = workgroups - rounds * at_once;
  return first + (rounds - 1) * later +
         (left > 0 ? round_cycles(m, round_of(m, left), true, hides_ends) : 0) +
         split_round_cycles(m);
}

static Machine machine_for(const CostCoeffs *coeffs, const Job *job, const KernelPlan *plan) {
  const int32_t halves = UNIT_SIMDS / job->chip->microarch->simds;
  return (Machine){
      coeffs,
      plan,
      &plan->work,
      plan->work.workgroups > 0 ? plan->work.workgroups : (double)grid_size(&plan->scheduler).value,
      halves,
      ceil_div(job_compute_units(job), halves),
      job_chiplets(job),
      coeffs->bandwidth * job->chip->memory_bytes_per_cycle,
      fmax(CHIPLET_LINK_BYTES, (double)job->chip->memory_bytes_per_cycle / job->chip->chiplets)};
}

/* In picojoules. */
typedef struct {
  double core; /* at the peak clock */
  double memory;
} Energy;

/* What one workgroup spends as far as L2. */
static double core_energy(const Machine *m) {
  const Workload *w = m->work;
  const CostCoeffs *coeffs = m->coeffs;
  const MmaLayout *mma = &m->plan->spec.mma;
  const double step =
      mma->waves * (coeffs->matrix_energy * w->matrix_cycles +
                    coeffs->vector_energy * (w->vector_cycles + w->copy_cycles)) +
      coeffs->lds_energy * (w->read_bytes + w->written_bytes) / mma->microarch->lds_bytes_per_cycle;
  const double lines = w->mean_steps * w->step.lines + w->start.lines + w->end.lines;
  return w->mean_steps * step + coeffs->l2_energy * lines * LINE_BYTES;
}

static Energy grid_energy(const Machine *m) {
  return (Energy){m->workgroups * core_energy(m),
                  m->coeffs->memory_energy *
                      (m->work->chiplet_bytes + m->work->evicted_bytes + m->work->output_bytes)};
}

/* The share of the peak clock at which a launch of so many cycles stays within the power cap. The
 * core's energy goes as the square root s of that share, so Newton's method solves
 *   core * s + memory = cap * (launch + cycles / s^2). */
static double capped_clock(const Chip *chip, Energy energy, double cycles) {
  if (!chip->watts)
    return 1;
  const double cap = 1000 * chip->watts / chip->clock_ghz; /* picojoules a cycle */
  const double core = energy.core / cap, fixed = energy.memory / cap - chip->launch_cycles;
  if (core + fixed <= cycles)
    return 1;
  double s = 1;
  for (int32_t i = 0; i < NEWTON_STEPS; i++)
    s -= ((core * s + fixed) * s * s - cycles) / ((3 * core * s + 2 * fixed) * s);
  return s * s;
}

/* In cycles of the peak clock. Memory keeps its pace when the clock drops, so the grid is counted
 * again at the lower clock. */
static double capped_grid_cycles(const Chip *chip, Machine machine) {
  const double at_peak = grid_cycles(&machine);
  const Energy energy = grid_energy(&machine);
  const double clock = capped_clock(chip, energy, at_peak);
  if (clock == 1)
    return at_peak;
  machine.memory_bytes_per_cycle /= clock;
  const double cycles = grid_cycles(&machine);
  return fmax(at_peak, cycles / capped_clock(chip, energy, cycles));
}

CostFamily cost_family(const Job *job) {
  const CostFamily family = job->chip->microarch->costs;
  if (job->config.form != FORM_GEMM && job->config.form != FORM_PAIR)
    return family;
  return family == COSTS_CDNA4        ? COSTS_CDNA4_GEMM
         : family == COSTS_EARLY_CDNA ? COSTS_EARLY_GEMM
                                      : family;
}

KernelRates kernel_rates(const Job *job, const KernelPlan *plan) {
  Machine m = machine_for(&cost_coeffs[cost_family(job)], job, plan);
  const double bandwidth = m.memory_bytes_per_cycle, residents = likely_residents(&m);
  m.memory_bytes_per_cycle = INFINITY;
  const Round alone = round_of(&m, 1), full = round_of(&m, residents * m.units);
  const Energy energy = {residents * m.units * core_energy(&m), 0};
  const double share =
      1 / residents / capped_clock(job->chip, energy, round_cycles(&m, full, false, false));
  return (KernelRates){(int32_t)m.units,
                       {alone.ends + alone.last_step - alone.step, alone.step},
                       {(full.ends + full.last_step - full.step) * share, full.step * share},
                       bandwidth,
                       m.coeffs->combine,
                       m.coeffs->combine_split};
}

static double kernel_cycles(const CostCoeffs *coeffs, const Job *job, const KernelPlan *plan) {
  const Chip *chip = job->chip;
  const Machine machine = machine_for(coeffs, job, plan);
  const double splits = fmax((double)plan->scheduler.splits.value, plan->work.summed_parts);
  const double prepared = plan->work.prepared_bytes;
  const double preparing = prepared > 0 ? chip->launch_cycles + coeffs->start +
                                              2 * prepared / machine.memory_bytes_per_cycle
                                        : 0;
  const double running = capped_grid_cycles(chip, machine),
               cycles = preparing + chip->launch_cycles + running;
  if (splits == 1)
    return cycles;
  /* Each further split must be worth a little more than it seems, for its workspace. */
  return cycles + (chip->launch_cycles + coeffs->combine +
                   coeffs->partials * plan->work.partial_bytes / machine.memory_bytes_per_cycle +
                   (coeffs->combine_split + running / 1000) * splits);
}

double estimate_microseconds(const CostCoeffs *coeffs, const Job *job, const OpPlan *op) {
  double cycles = 0;
  for (int32_t i = 0; i < op->count; i++)
    cycles += kernel_cycles(coeffs, job, &op->kernels[i]);
  return cycles / job->chip->clock_ghz / 1000;
}

bool may_spill(const OpPlan *op) {
  for (const KernelPlan *p = op->kernels; p < op->kernels + op->count; p++)
    if (kernel_may_spill(p))
      return true;
  return false;
}
