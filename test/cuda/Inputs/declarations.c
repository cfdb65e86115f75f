#include "runtime/cuda_api.h"

#if __has_include(<cuda.h>)
#include <cuda.h>

#define COMPARE(name, parameters)                                                                  \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), CudaError parameters), #name);
CUDA_FUNCTIONS(COMPARE)

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #theirs)
SAME(0, CUDA_SUCCESS);
SAME(CUDA_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(CUDA_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(CUDA_MOST_SHARED_BYTES, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(CUDA_ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER);
SAME(CUDA_ERROR_LOG_BYTES, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME(CUDA_ARGUMENTS, CU_LAUNCH_PARAM_BUFFER_POINTER);
SAME(CUDA_ARGUMENT_BYTES, CU_LAUNCH_PARAM_BUFFER_SIZE);
SAME(NULL, CU_LAUNCH_PARAM_END);
#endif
