/* A closed-form guess at an op's time, which is good for ranking configs. */
#ifndef WAVEFUSE_SELECT_ESTIMATE_H
#define WAVEFUSE_SELECT_ESTIMATE_H

#include "kernels/kernels.h"

/* The column of coefficients for the kernels that the job's config makes. */
CostFamily cost_family(const Job *job);

/* The coefficients are those of that family, unless they are being fitted. */
double estimate_microseconds(const CostCoeffs *coeffs, const Job *job, const OpPlan *op);

static inline double launch_microseconds(const Chip *chip) {
  return chip->launch_cycles / chip->clock_ghz / 1000;
}

/* The estimate's terms for one kernel, in cycles, from which its time at other sizes follows. */
typedef struct {
  int32_t units;
  struct {
    double ends, step;
  } alone, shared; /* a workgroup's time on an empty chip; its share of a full unit's */
  double memory_bytes_per_cycle;
  double combine, combine_split;
} KernelRates;

KernelRates kernel_rates(const Job *job, const KernelPlan *plan);

/* By a cautious count of registers. */
bool may_spill(const OpPlan *op);

#endif
