/* A named, dense, row-major tensor. */
#ifndef WAVEFUSE_SUPPORT_TENSOR_H
#define WAVEFUSE_SUPPORT_TENSOR_H

#include "support/context.h"
#include "support/dtype.h"

enum { MAX_RANK = 8, MAX_TENSORS = 32, TENSOR_NAME_BYTES = 64 };

typedef enum { ROLE_IN, ROLE_OUT, ROLE_SCRATCH, ROLE_COUNT } Role;

typedef struct {
  char name[TENSOR_NAME_BYTES];
  DType dtype;
  Role role;
  int32_t rank;
  int64_t shape[MAX_RANK];
} Tensor;

typedef struct {
  int32_t count;
  Tensor items[MAX_TENSORS];
} Tensors;

typedef struct {
  char text[MAX_RANK * 22 + 3];
} ShapeText;

/* Refuses a tensor whose size would overflow `tensor_bytes`. */
WfStatus check_tensor_size(Context *cx, const Tensor *tensor);

int64_t tensor_elements(const Tensor *tensor);
int64_t tensor_bytes(const Tensor *tensor);
ShapeText shape_text(const Tensor *tensor); /* "[2, 128, 64]" */

bool same_tensor(const Tensor *x, const Tensor *y);

/* The tensor's index, or -1. */
int32_t find_tensor(const Tensors *tensors, const char *name);

#endif
