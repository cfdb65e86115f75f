/* Host code that works out which bytes a memref covers. All values are i64s. */
#ifndef WAVEFUSE_PASSES_FOOTPRINT_H
#define WAVEFUSE_PASSES_FOOTPRINT_H

#include "ir/builder.h"
#include "support/tensor.h"

/* The offsets 0, stride, ... last * stride, in bytes. */
typedef struct {
  Value stride, last;
} Progression;

/* The bytes of a buffer: `start`, plus one offset of each axis, plus less than `run`. All are
 * absent until a check needs them, but for the run of a workspace. */
typedef struct {
  const char *name;
  Value buffer;
  Value run, start, end;
  int32_t rank; /* 0 if the buffer is dense */
  Progression axes[MAX_RANK];
} Footprint;

/* Fills in what is absent. */
void measure_footprint(Builder *b, Footprint *f);

/* Ends the program if the buffer may overlap itself. */
void require_nested(Builder *b, const Footprint *f);

/* 0 if the two are sure to share no byte, and otherwise 1. It is exact for slices of one tensor
 * that have the same steps. */
Value call_may_meet(Builder *b, Footprint *x, Footprint *y);

#endif
