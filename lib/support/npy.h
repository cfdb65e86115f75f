/* NumPy's .npy files. They hold values, which are converted to and from a tensor's own type. */
#ifndef WAVEFUSE_SUPPORT_NPY_H
#define WAVEFUSE_SUPPORT_NPY_H

#include "support/tensor.h"

/* Takes floats, integers and booleans, in either byte order and either axis order. The shapes must
 * agree apart from dimensions of size 1. A value that the type can only hold rounded is rounded.
 * One that `read_as` cannot hold is refused: that is the tensor's type, or a narrower one that the
 * kernel takes its elements for. */
WfStatus decode_npy(Context *cx, Bytes file, const Tensor *tensor, DType read_as, void *data);

/* Sets only the rank and the shape. */
WfStatus read_npy_shape(Context *cx, Bytes file, Tensor *array);
Tensor without_unit_dimensions(const Tensor *tensor);

/* Gives float32 or int32. */
WfStatus encode_npy(Context *cx, const Tensor *tensor, const void *data, Bytes *file);

#endif
