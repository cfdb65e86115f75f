#include "harness/tensor_files.h"

#include "harness/inputs.h"
#include "support/file.h"
#include "support/npy.h"

#include <unistd.h>

static Line names_with_role(const Tensors *tensors, Role role) {
  Line names = {""};
  for (int32_t i = 0; i < tensors->count; i++)
    if (tensors->items[i].role == role)
      APPEND(names.text, "%s%s", names.text[0] ? ", " : "", tensors->items[i].name);
  return names;
}

WfStatus bind_tensor_files(Context *cx, const Tensors *tensors, Role role, const Texts *bindings,
                           TensorFiles *files) {
  const char *noun = role == ROLE_IN ? "input" : "output";
  for (int32_t i = 0; i < bindings->count; i++) {
    const char *binding = bindings->items[i], *equals = strchr(binding, '=');
    if (!equals || !equals[1])
      return fail(cx, WF_INVALID, "%s '%s': want NAME=FILE.npy", noun, binding);
    const Line name = format_line("%.*s", (int32_t)(equals - binding), binding);
    const int32_t index = find_tensor(tensors, name.text);
    if (index < 0 || tensors->items[index].role != role)
      return fail(cx, WF_INVALID, "there is no %s '%s'; the %ss are %s", noun, name.text, noun,
                  names_with_role(tensors, role).text);
    if (files->paths[index])
      return fail(cx, WF_INVALID, "%s '%s' is given twice", noun, name.text);
    files->paths[index] = equals + 1;
    if (role == ROLE_IN)
      TRY(read_file(cx, equals + 1, &files->contents[index]));
  }
  return WF_OK;
}

/* The system would grant more than it has, and end the process when that was touched. */
static WfStatus check_host_memory(Context *cx, const Program *program) {
  const Tensors *tensors = &program->plan.tensors;
  const double available = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  double needed = 0;
  for (int32_t i = 0; i < tensors->count; i++)
    needed += 2 * (double)tensor_bytes(&tensors->items[i]) +
              (double)program->strides[i].span * dtype_bits(tensors->items[i].dtype) / 4;
  if (needed > available)
    return fail(cx, WF_SYSTEM,
                "the tensors and the device's copies need %.1f GiB; this machine has %.1f",
                needed * 0x1p-30, available * 0x1p-30);
  return WF_OK;
}

/* Of an FP4 matrix's block scale in f32, a kernel reads only the exponent. This goes by the
 * tensors, because a launch description has no problem. */
static DType type_as_read(const Tensors *tensors, const Tensor *tensor) {
  const char *scaled = after_prefix(tensor->name, "scale_");
  const int32_t index = scaled && tensor->dtype == DTYPE_F32 ? find_tensor(tensors, scaled) : -1;
  const bool is_block_scale =
      index >= 0 && tensors->items[index].dtype == DTYPE_F4E2M1FN &&
      tensor_elements(&tensors->items[index]) == tensor_elements(tensor) * SCALE_BLOCK;
  return is_block_scale ? DTYPE_F8E8M0FNU : tensor->dtype;
}

static WfStatus read_input(Context *cx, Bytes file, const Program *program, int32_t index,
                           void *data) {
  const Tensor *tensor = &program->plan.tensors.items[index];
  const Strides *strides = &program->strides[index];
  TRY(decode_npy(cx, file, tensor, type_as_read(&program->plan.tensors, tensor), data));
  if (is_broadcast(strides) && repeat_broadcast_elements(tensor->dtype, strides, data))
    return fail(cx, WF_INVALID, "its values differ along an axis to which %s gives a stride of 0",
                tensor->name);
  return WF_OK;
}

WfStatus prepare_buffer(Context *cx, const Program *program, const TensorFiles *files,
                        int32_t index, void **data) {
  const Tensor *tensor = &program->plan.tensors.items[index];
  const Strides *strides = &program->strides[index];
  *data = allocate(cx, tensor_bytes(tensor), 1);
  if (!*data)
    return WF_SYSTEM;
  if (tensor->role != ROLE_IN)
    return WF_OK;
  if (files->paths[index])
    return read_input(cx, files->contents[index], program, index, *data) == WF_OK
               ? WF_OK
               : locate_failure(cx, "%s", files->paths[index]);
  if (!fill_run_time_values(&program->problem, tensor, *data)) {
    Contents contents;
    TRY(generate_input(cx, &program->harness, &program->plan.tensors, index, &contents));
    contents.fill(contents.state, 0, tensor_bytes(tensor), *data);
  }
  if (is_broadcast(strides))
    repeat_broadcast_elements(tensor->dtype, strides, *data);
  return WF_OK;
}

WfStatus prepare_buffers(Context *cx, const Program *program, const TensorFiles *files,
                         HostBuffers *buffers) {
  const Tensors *tensors = &program->plan.tensors;
  TRY(check_host_memory(cx, program));
  RunInputs inputs = {&program->problem, tensors, buffers->items};
  for (int32_t i = 0; i < tensors->count; i++) {
    if (tensors->items[i].role != ROLE_SCRATCH)
      TRY(prepare_buffer(cx, program, files, i, &buffers->items[i]));
    inputs.kept[i] = files->paths[i] || is_broadcast(&program->strides[i]);
  }
  return prepare_for_check(cx, &program->harness, &inputs);
}

WfStatus prepare_sparse_inputs(Context *cx, const Program *program, const TensorFiles *files,
                               HostBuffers *buffers, Contents *contents) {
  enum { LARGE_BYTES = 4 << 20 };
  if (program->harness.hostile && !buffers->items[0])
    return prepare_buffers(cx, program, files, buffers);
  const Tensors *tensors = &program->plan.tensors;
  for (int32_t i = 0; i < tensors->count; i++) {
    const Tensor *tensor = &tensors->items[i];
    const int64_t bytes =
        max_i64(tensor_bytes(tensor), program->strides[i].span * dtype_bits(tensor->dtype) / 8);
    if (tensor->role == ROLE_IN && !buffers->items[i])
      TRY(files->paths[i] || bytes < LARGE_BYTES || tensor->dtype == DTYPE_I32 ||
                  same_text(tensor->name, "mask")
              ? prepare_buffer(cx, program, files, i, &buffers->items[i])
              : generate_input(cx, &program->harness, tensors, i, &contents[i]));
  }
  return WF_OK;
}

WfStatus save_outputs(Context *cx, const Tensors *tensors, const TensorFiles *files,
                      const HostBuffers *buffers) {
  OutputFile outputs[MAX_TENSORS];
  int32_t count = 0;
  for (int32_t i = 0; i < tensors->count; i++)
    if (tensors->items[i].role == ROLE_OUT && files->paths[i]) {
      outputs[count].path = files->paths[i];
      TRY(encode_npy(cx, &tensors->items[i], buffers->items[i], &outputs[count++].contents));
    }
  return write_files(cx, outputs, count);
}
