/* A .npy file, for tensors of a few types. */
#include "fuzz.h"

#include "support/npy.h"

static const Tensor tensors[] = {
    {"scalar", DTYPE_I8, ROLE_IN, 1, {1}},        {"row", DTYPE_I32, ROLE_IN, 1, {4}},
    {"matrix", DTYPE_BF16, ROLE_IN, 2, {2, 3}},   {"packed", DTYPE_F4E2M1FN, ROLE_IN, 3, {3, 1, 2}},
    {"scales", DTYPE_F8E8M0FNU, ROLE_IN, 1, {4}}, {"tile", DTYPE_F16, ROLE_IN, 2, {16, 16}},
};

WfStatus consume(Context *cx, Bytes input) {
  for (const Tensor *tensor = tensors; tensor < tensors + COUNT_OF(tensors); tensor++) {
    decode_npy(cx, input, tensor, tensor->dtype, allocate(cx, tensor_bytes(tensor), 1));
    forget_failure(cx);
  }
  return WF_OK;
}
