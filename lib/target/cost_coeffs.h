/* The coefficients of the cost estimate, for each family of chips. Their values are the rows of
 * cost_coeffs.inc, which `wavefuse-tune fit` writes. */
#ifndef WAVEFUSE_TARGET_COST_COEFFS_H
#define WAVEFUSE_TARGET_COST_COEFFS_H

#include <stdint.h>

/* Unless it says otherwise, each is in cycles, or is a factor on what a workload counts. */
typedef struct {
  double vector;         /* on a wave's vector work */
  double rescale;        /* for each accumulator in a step */
  double shuttle;        /* more for each, if vector instructions cannot name it */
  double copy, read;     /* on issuing copies, and reads of LDS */
  double own_vector;     /* the share of the vector work that a wave alone must wait for */
  double lds_wait, step; /* the same of LDS's work; what a step costs in any case */
  double contention;     /* between waves that are not in ping-pong */
  double ping_pong_step;
  double ping_pong_lag; /* the steps by which the later half of the waves ends later */
  double team_step, team_vector, team_line; /* a pipeline's; the last is for each line of a step */
  double
      lockstep; /* on a lone wave's step: what the others, who wait at the same barriers, leave */
  double large_reads, small_reads, writes; /* on LDS's bytes, by the matrix instruction's size */
  double trip, cold_trip;                  /* to L2; further, to memory */
  double cold_share;        /* on the share of lines that miss L2: one miss holds up a whole tile */
  double round_trip, ahead; /* on a trip that is waited for; that is made early */
  double drain;             /* on the fetch that must end within the steps that loads run ahead */
  double lone_friction; /* on what computing and fetching fail to overlap, with a wave to a SIMD */
  double link, request; /* on L2's bandwidth, and on the address unit's work */
  double lone_wave;     /* on the fetches of a workgroup of one wave, which stop while it works */
  double registers;     /* on our cautious count, for occupancy; large RDNA chips also have more */
  double bandwidth;     /* on the rate that a stream achieves */
  double start, start_load, output_register, stores, merge, merge_register; /* at the ends */
  double exposed_ends;                     /* their share that no neighbour's steps hide */
  double last_step;                        /* on one that fetches nothing */
  double straggler;                        /* on the longest workgroup's further steps */
  double combine, combine_split, partials; /* the last is on reading the partial results */

  /* In picojoules, at the peak clock. */
  double matrix_energy, vector_energy, lds_energy; /* for a cycle of each */
  double l2_energy, memory_energy;                 /* for a byte from each */
} CostCoeffs;

enum { COST_COEFF_COUNT = sizeof(CostCoeffs) / sizeof(double) };

/* In the order of the table's columns. */
typedef enum {
  COSTS_CDNA4,
  COSTS_EARLY_CDNA,
  COSTS_RDNA,
  COSTS_NVIDIA,
  COSTS_CDNA4_GEMM,
  COSTS_EARLY_GEMM,
  COST_FAMILIES
} CostFamily;

extern const CostCoeffs cost_coeffs[COST_FAMILIES];
extern const char *const cost_family_names[COST_FAMILIES];

/* The index is that of a row of the table. */
const char *cost_coeff_name(int32_t index);
double cost_coeff(const CostCoeffs *coeffs, int32_t index);
void set_cost_coeff(CostCoeffs *coeffs, int32_t index, double value);

#endif
