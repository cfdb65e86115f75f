#include "harness/run.h"

#include "harness/sizes.h"
#include "support/file.h"

WfStatus read_program(Context *cx, const char *code_object_path, const char *launch_path,
                      Program *program) {
  Bytes description;
  TRY(read_file(cx, code_object_path, &program->code_object));
  TRY(read_text_file(cx, launch_path, &description));
  if (parse_plan(cx, description, &program->plan) != WF_OK)
    return locate_failure(cx, "%s", launch_path);
  set_defaults(harness_fields, &program->harness);
  return WF_OK;
}

static const char *bound_path(const char *binding) {
  const char *equals = strchr(binding, '=');
  return equals ? equals + 1 : NULL;
}

void will_use_tensor_files(Context *cx, FileUses *uses, const RunOptions *options) {
  for (int32_t i = 0; i < options->inputs.count; i++)
    will_read(cx, uses, bound_path(options->inputs.items[i]));
  for (int32_t i = 0; i < options->outputs.count; i++)
    will_write(cx, uses, bound_path(options->outputs.items[i]));
}

static WfStatus open_for(Context *cx, const Program *program, DeviceKind kind, int32_t shuffle,
                         Runtime *runtime) {
  const DeviceOptions options = {program->plan.arch, program->plan.relaxed_hazards,
                                 program->compute_units, .shuffle = shuffle};
  return open_runtime(cx, kind, &options, runtime);
}

WfStatus make_device_image(Context *cx, const Program *program, const HostBuffers *buffers,
                           DeviceImage **image) {
  DeviceImage *made = *image = allocate(cx, 1, sizeof *made);
  if (!made)
    return WF_SYSTEM;
  made->plan = program->plan;
  made->buffers = *buffers;
  for (int32_t i = 0; i < made->plan.tensors.count; i++) {
    Tensor *tensor = &made->plan.tensors.items[i];
    const Strides *strides = &program->strides[i];
    if (!is_strided(strides))
      continue;
    if (buffers->items[i])
      TRY(spread_out(cx, tensor, strides, buffers->items[i], &made->buffers.items[i]));
    made->buffers.has_guards[i] = true;
    tensor->rank = 1;
    tensor->shape[0] = strides->span;
  }
  return WF_OK;
}

static WfStatus run_whole(Context *cx, const Program *program, const RunOptions *options,
                          RunResult *result) {
  DeviceImage *image;
  TRY(make_device_image(cx, program, &result->buffers, &image));
  Runtime runtime;
  TRY(open_for(cx, program, options->device, options->shuffle, &runtime));
  const Backend *backend = runtime.backend;
  const WfStatus status =
      run_plan(cx, &runtime, program->code_object, &image->plan, &image->buffers);
  result->device_name = backend->name;
  result->measured = backend->measured_milliseconds != NULL;
  result->milliseconds = result->measured ? backend->measured_milliseconds(runtime.device) : 0;
  close_runtime(&runtime);
  TRY(status);
  const Tensors *tensors = &program->plan.tensors;
  for (int32_t i = 0; i < tensors->count; i++)
    if (tensors->items[i].role == ROLE_OUT && is_strided(&program->strides[i]))
      TRY(gather_in(cx, &tensors->items[i], &program->strides[i], image->buffers.items[i],
                    result->buffers.items[i]));
  return WF_OK;
}

static WfStatus study(Context *cx, const Program *program, const RunOptions *options,
                      const Contents *contents, RunResult *result) {
  DeviceImage *image;
  TRY(make_device_image(cx, program, &result->buffers, &image));
  Runtime runtime;
  TRY(open_for(cx, program, DEVICE_EMULATOR, 0, &runtime));
  const WfStatus status =
      options->study == STUDY_CODE
          ? describe_plan(cx, &runtime, program->code_object, &program->plan, &result->profile)
          : profile_plan(cx, &runtime, program->code_object, &image->plan, &image->buffers,
                         contents, &options->profile, &result->profile);
  close_runtime(&runtime);
  return status;
}

WfStatus run_program(Context *cx, const Program *given, const RunOptions *options,
                     RunResult *result) {
  Program *program = allocate(cx, 1, sizeof *program);
  if (!program)
    return WF_SYSTEM;
  *program = *given;
  result->program = program;
  const Tensors *tensors = &program->plan.tensors;
  const Harness *harness = &program->harness;
  TensorFiles files = {0};
  TRY(bind_tensor_files(cx, tensors, ROLE_IN, &options->inputs, &files));
  TRY(bind_tensor_files(cx, tensors, ROLE_OUT, &options->outputs, &files));
  TRY(size_program(cx, program, &options->sizes, &files));
  if (options->study == STUDY_TIMING)
    drop_empty_launches(&program->plan);
  if (!program->plan.launch_count)
    return fail(cx, WF_INVALID,
                "at these sizes no kernel is launched, so there is nothing to time");
  const bool wants_gpu = options->device == DEVICE_HIP || options->device == DEVICE_CUDA;
  if (options->study == STUDY_NOTHING || options->outputs.count || wants_tensors(harness) ||
      wants_gpu) {
    TRY(prepare_buffers(cx, program, &files, &result->buffers));
    TRY(run_whole(cx, program, options, result));
    TRY(save_outputs(cx, tensors, &files, &result->buffers));
  }
  Contents contents[MAX_TENSORS] = {0};
  if (options->study == STUDY_TIMING)
    TRY(prepare_sparse_inputs(cx, program, &files, &result->buffers, contents));
  return options->study == STUDY_NOTHING ? WF_OK : study(cx, program, options, contents, result);
}
