/* Comparisons of integers in the arith dialect, in which graphs and the host's code are written. */
#ifndef WAVEFUSE_IR_ARITH_H
#define WAVEFUSE_IR_ARITH_H

#include "ir/builder.h"

#include <mlir-c/BuiltinAttributes.h>

/* In the order of arith.cmpi's attribute. */
typedef enum {
  CMPI_EQ,
  CMPI_NE,
  CMPI_SLT,
  CMPI_SLE,
  CMPI_SGT,
  CMPI_SGE,
  CMPI_ULT,
  CMPI_ULE,
  CMPI_UGT,
  CMPI_UGE
} IntegerPredicate;

static inline Value emit_cmpi(Builder *b, IntegerPredicate predicate, Value x, Value y) {
  return emit_named(b, "arith.cmpi", b->i1, VALUES(x, y), "predicate",
                    mlirIntegerAttrGet(b->i64, predicate));
}

#endif
