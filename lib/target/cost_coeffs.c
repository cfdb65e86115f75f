#include "target/cost_coeffs.h"

#include "support/context.h"

const char *const cost_family_names[COST_FAMILIES] = {"cdna4",  "early_cdna", "rdna",
                                                      "nvidia", "cdna4_gemm", "early_gemm"};

const CostCoeffs cost_coeffs[COST_FAMILIES] = {
#define COEFF(name, cdna4, early_cdna, rdna, nvidia, cdna4_gemm, early_gemm)                       \
  [COSTS_CDNA4].name = (cdna4), [COSTS_EARLY_CDNA].name = (early_cdna),                            \
  [COSTS_RDNA].name = (rdna), [COSTS_NVIDIA].name = (nvidia),                                      \
  [COSTS_CDNA4_GEMM].name = (cdna4_gemm), [COSTS_EARLY_GEMM].name = (early_gemm),
#include "target/cost_coeffs.inc"
#undef COEFF
};

static const struct {
  const char *name;
  size_t offset;
} rows[] = {
#define COEFF(name, ...) {#name, offsetof(CostCoeffs, name)},
#include "target/cost_coeffs.inc"
#undef COEFF
};

_Static_assert(COUNT_OF(rows) == COST_COEFF_COUNT, "each coefficient needs a row");

const char *cost_coeff_name(int32_t index) { return rows[index].name; }

double cost_coeff(const CostCoeffs *coeffs, int32_t index) {
  return *(const double *)((const char *)coeffs + rows[index].offset);
}

void set_cost_coeff(CostCoeffs *coeffs, int32_t index, double value) {
  *(double *)((char *)coeffs + rows[index].offset) = value;
}
