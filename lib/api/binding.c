#include "api/binding.h"

#include "support/integers.h"
#include "support/spelling.h"

#include <math.h>

static WfStatus refuse_scalar(Context *cx, const Signature *signature, const char *name) {
  if (find_size(&signature->plan.sizes, name))
    return fail(cx, WF_INVALID, "%s is not a scalar: the launch's tensors or sizes decide it",
                name);
  for (OpKind op = 0; op < OP_COUNT; op++)
    if (find_field(ops[op]->fields, name))
      return fail(cx, WF_INVALID, "the kernel has no scalar '%s': it was fixed when compiling",
                  name);
  Suggestion suggestion = {name};
  for (int32_t i = 0; i < signature->scalar_count; i++)
    consider_name(&suggestion, signature->scalars[i].name);
  return fail(cx, WF_INVALID, "the kernel has no scalar '%.200s'%s", name,
              suggestion_text(&suggestion, "").text);
}

static WfStatus take_scalar(Context *cx, Binding *binding, const WfScalar *scalar) {
  NEED(cx, scalar->name);
  const Signature *signature = binding->signature;
  const Scalar *known = signature->scalars, *end = known + signature->scalar_count;
  while (known < end && !same_text(known->name, scalar->name))
    known++;
  if (known == end)
    return refuse_scalar(cx, signature, scalar->name);
  const double value = scalar->value;
  if (known->input) {
    if (value != trunc(value) || fabs(value) > 0x1p53)
      return fail(cx, WF_INVALID, "%s must be an integer, not %g", known->name, value);
    give_size(&binding->values, known->input, (int64_t)value);
    return WF_OK;
  }
  if (!isfinite((float)value))
    return fail(cx, WF_INVALID, "%s must be a finite f32", known->name);
  if ((float)value < known->least || (float)value > known->most)
    return fail(cx, WF_INVALID, "%s is %g, and this kernel takes from %g to %g", known->name, value,
                known->least, known->most);
  return WF_OK;
}

WfStatus start_binding(Context *cx, const Signature *signature, const WfLaunchArguments *arguments,
                       Binding *binding) {
  /* Clearing the whole would be a good part of a launch's time. */
  memset(binding, 0, offsetof(Binding, footprints));
  binding->signature = signature;
  WfLaunchArguments *given = &binding->arguments;
  if (arguments)
    TRY(read_sized_struct(cx, arguments, SIZE_THROUGH(WfLaunchArguments, stream), given,
                          sizeof *given));
  for (size_t i = 0; i < given->scalar_count; i++) {
    NEED(cx, given->scalars);
    TRY(take_scalar(cx, binding, &given->scalars[i]));
  }
  return WF_OK;
}

WfStatus claim_tensor(Context *cx, Binding *binding, const char *name, int32_t *index) {
  NEED(cx, name);
  const Tensors *tensors = &binding->signature->plan.tensors;
  *index = find_tensor(tensors, name);
  if (*index < 0 || tensors->items[*index].role == ROLE_SCRATCH) {
    Suggestion suggestion = {name};
    for (int32_t i = 0; i < tensors->count; i++)
      if (tensors->items[i].role != ROLE_SCRATCH)
        consider_name(&suggestion, tensors->items[i].name);
    return fail(cx, WF_INVALID, "the kernel has no tensor '%.200s'%s", name,
                suggestion_text(&suggestion, "").text);
  }
  if (binding->is_bound[*index])
    return fail(cx, WF_INVALID, "%s is given twice", name);
  binding->is_bound[*index] = true;
  return WF_OK;
}

WfStatus check_all_claimed(Context *cx, const Binding *binding, const char *kind) {
  const Tensors *tensors = &binding->signature->plan.tensors;
  for (int32_t i = 0; i < tensors->count; i++)
    if (tensors->items[i].role != ROLE_SCRATCH && !binding->is_bound[i])
      return fail(cx, WF_INVALID, "no %s is given for %s", kind, tensors->items[i].name);
  return WF_OK;
}

WfStatus check_address(Context *cx, const char *name, DeviceAddress address, size_t alignment) {
  if (address & (alignment - 1))
    return fail(cx, WF_INVALID, "%s is not aligned: its address is not a multiple of %zu", name,
                alignment);
  return WF_OK;
}

WfStatus bind_dense(Context *cx, Binding *binding, const WfBuffer *buffer, int64_t needed,
                    bool is_written) {
  const DeviceAddress address = (uintptr_t)buffer->address;
  if (buffer->size < (size_t)needed)
    return fail(cx, WF_INVALID, "%s needs %zu bytes, and its buffer has %zu", buffer->name,
                (size_t)needed, buffer->size);
  if (!address && buffer->size)
    return fail(cx, WF_INVALID, "the address of %s is null", buffer->name);
  set_dense_footprint(&binding->footprints[binding->footprint_count++], buffer->name, is_written,
                      address, needed);
  return check_address(cx, buffer->name, address, address_alignment(binding->signature));
}

WfStatus dense_bytes(Context *cx, const Binding *binding, const Tensor *tensor, int64_t *bytes) {
  Tensor sized = *tensor;
  TRY(resize_tensor(cx, &binding->values, &sized));
  *bytes = tensor_bytes(&sized);
  return WF_OK;
}

size_t room_in_workspace(int64_t bytes) {
  return ceil_div_i64(bytes, SCRATCH_ALIGNMENT) * SCRATCH_ALIGNMENT;
}

WfStatus lay_out_workspace(Context *cx, Binding *binding, size_t *size) {
  const Tensors *tensors = &binding->signature->plan.tensors;
  *size = 0;
  for (int32_t i = 0; i < tensors->count; i++) {
    if (tensors->items[i].role != ROLE_SCRATCH)
      continue;
    int64_t bytes;
    TRY(dense_bytes(cx, binding, &tensors->items[i], &bytes));
    binding->addresses[i] = (uintptr_t)binding->arguments.workspace + *size;
    *size += room_in_workspace(bytes);
  }
  return WF_OK;
}

static void give_reals(Launch *launch, const WfLaunchArguments *given) {
  for (Argument *each = launch->arguments; each < launch->arguments + launch->argument_count;
       each++)
    for (size_t i = 0; *each->name && i < given->scalar_count; i++)
      if (same_text(each->name, given->scalars[i].name))
        set_real_argument(each, given->scalars[i].value);
}

WfStatus enqueue_binding(Context *cx, const WfLauncher *launcher, Binding *binding) {
  const WfLaunchArguments *given = &binding->arguments;
  size_t needed;
  TRY(lay_out_workspace(cx, binding, &needed));
  const WfBuffer workspace = {"the workspace", given->workspace, given->workspace_size};
  TRY(bind_dense(cx, binding, &workspace, (int64_t)needed, true));
  TRY(check_overlaps(cx, binding->footprints, binding->footprint_count));
  const Plan *plan = &binding->signature->plan;
  const Runtime *runtime = &launcher->runtime;
  for (int32_t index = 0; index < plan->launch_count; index++) {
    const Launch *planned = &plan->launches[index];
    Launch launch; /* most of its room for arguments is unused */
    memcpy(&launch, planned,
           offsetof(Launch, arguments) + planned->argument_count * sizeof(Argument));
    TRY(resize_launch(cx, &binding->values, &launch));
    if (!launch.grid[0])
      continue;
    give_reals(&launch, given);
    char kernarg[MAX_KERNARG_BYTES];
    TRY(runtime->backend->enqueue(cx, runtime->device, runtime->kernels[index], &launch,
                                  pack_arguments(&launch, binding->addresses, kernarg),
                                  given->stream));
  }
  return WF_OK;
}
