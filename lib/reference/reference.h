/* The ops as plain f64 loops. They share no mask or index code with the compiler. */
#ifndef WAVEFUSE_REFERENCE_REFERENCE_H
#define WAVEFUSE_REFERENCE_REFERENCE_H

#include "problem/problem.h"

/* Both arrays follow the problem's tensors: stored inputs in one, exact outputs in the other. */
typedef struct {
  void *const *inputs;
  double *outputs[MAX_TENSORS];

  /* For a gradient, whose terms may cancel to nothing: how large it would be if they did not. */
  double uncancelled[MAX_TENSORS];
} ReferenceData;

/* Allocates and fills the outputs. */
WfStatus compute_reference(Context *cx, const Problem *problem, ReferenceData *data);

/* Gives the `out` and `lse` that belong with the other inputs of an attention_bwd. */
WfStatus run_forward_reference(Context *cx, const Problem *problem, void *const *inputs,
                               ReferenceData *forward);

#endif
