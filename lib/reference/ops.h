/* What the reference of each op takes and gives. */
#ifndef WAVEFUSE_REFERENCE_OPS_H
#define WAVEFUSE_REFERENCE_OPS_H

#include "problem/problem.h"

/* The terms of a gradient or of an `after` region may cancel to nothing, but their rounding errors
 * do not. Zero for other results. */
typedef struct {
  double squares; /* of all the terms of all its elements */
  double largest; /* of them */
  /* Of each element's own terms, had nothing cancelled in the f32 sums that make them. May be null.
   */
  double *gross_squares;
} TermSizes;

/* The arrays follow the problem's tensors: stored inputs in one, exact outputs in the other. */
typedef struct {
  void *const *inputs;
  double *outputs[MAX_TENSORS];
  TermSizes terms[MAX_TENSORS];
} ReferenceData;

WfStatus attention_reference(Context *cx, const Problem *problem, ReferenceData *data);
WfStatus backward_reference(Context *cx, const Problem *problem, ReferenceData *data);
WfStatus merge_reference(Context *cx, const Problem *problem, ReferenceData *data);
WfStatus gemm_reference(Context *cx, const Problem *problem, ReferenceData *data);
WfStatus gemm_gemm_reference(Context *cx, const Problem *problem, ReferenceData *data);

/* Gives the `out` and `lse` that belong with the other inputs of an attention_bwd. */
WfStatus run_forward_reference(Context *cx, const Problem *problem, void *const *inputs,
                               ReferenceData *forward);

#endif
