#include "driver/run.h"

#include "driver/tensor_files.h"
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

WfStatus run_program(Context *cx, const Program *program, const RunOptions *options,
                     RunResult *result) {
  const Plan *plan = &program->plan;
  TensorPaths paths = {0};
  TRY(bind_tensor_paths(cx, &plan->tensors, ROLE_IN, &options->inputs, &paths));
  TRY(bind_tensor_paths(cx, &plan->tensors, ROLE_OUT, &options->outputs, &paths));
  TRY(prepare_buffers(cx, &plan->tensors, &paths, &program->harness, &result->buffers));
  Runtime runtime;
  TRY(open_runtime(cx, options->device, plan, &runtime));
  result->device_name = runtime.backend->name;
  const WfStatus status = run_plan(cx, &runtime, program->code_object, plan, &result->buffers);
  close_runtime(&runtime);
  TRY(status);
  return save_outputs(cx, &plan->tensors, &paths, &result->buffers);
}
