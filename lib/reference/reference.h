/* The ops as plain f64 loops. They share no mask or index code with the compiler. */
#ifndef WAVEFUSE_REFERENCE_REFERENCE_H
#define WAVEFUSE_REFERENCE_REFERENCE_H

#include "problem/problem.h"

/* Both arrays follow the problem's tensors: stored inputs in one, exact outputs in the other. */
typedef struct {
  void *const *inputs;
  double *outputs[MAX_TENSORS];
} ReferenceData;

/* Allocates and fills the outputs. */
WfStatus compute_reference(Context *cx, const Problem *problem, ReferenceData *data);

#endif
