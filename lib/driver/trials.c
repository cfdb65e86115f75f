#include "driver/trials.h"

#include "driver/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

WfStatus prepare_for_trials(Context *cx, MlirOperation op, const CompileOptions *options,
                            Problem *problem) {
  if (unit_stage(op) != STAGE_OP)
    return fail(cx, WF_INVALID, "the module is compiled, so its config cannot change");
  mlirOperationRemoveAttributeByName(op, mlirStringRefCreateFromCString("perf_config"));
  TRY(select_config(cx, &op, options));
  return read_unit_problem(cx, op, problem);
}

WfStatus list_config_texts(Context *cx, const Problem *problem, Space space, ConfigTexts *configs) {
  Configs listed;
  TRY(list_space(cx, problem, space, &listed));
  *configs = (ConfigTexts){listed.count, (const char **)allocate(cx, listed.count, sizeof(char *))};
  for (int32_t i = 0; i < listed.count && cx->status == WF_OK; i++) {
    const Line text = config_text(&listed.items[i]);
    configs->items[i] = copy_bytes(cx, text.text, strlen(text.text)).data;
  }
  return cx->status;
}

typedef struct {
  const Chip *chip;
  DeviceKind device;
} Probe;

static WfStatus try_device(Context *cx, void *state, int32_t index, Bytes *result) {
  (void)index;
  Probe *probe = state;
  Runtime runtime;
  TRY(open_runtime(cx, probe->device, &(DeviceOptions){probe->chip->name}, &runtime));
  probe->device = runtime.backend->model ? DEVICE_EMULATOR : gpu_kind(probe->chip->name);
  close_runtime(&runtime);
  *result = (Bytes){(const char *)&probe->device, sizeof probe->device};
  return WF_OK;
}

static WfStatus note_device(Context *cx, void *state, const Outcome *outcome) {
  if (outcome->status != WF_OK)
    return fail(cx, outcome->status, "opening the device: %s", outcome->message);
  ((Probe *)state)->device = *(const DeviceKind *)outcome->result.data;
  return WF_OK;
}

WfStatus settle_device(Context *cx, const Chip *chip, DeviceKind *device) {
  Probe probe = {chip, *device};
  TRY(run_tasks(cx, &(Tasks){1, 1, try_device, note_device, &probe}));
  *device = probe.device;
  return WF_OK;
}

typedef struct {
  Module *module;
  ConfigTexts configs;
  const TrialOptions *options;
  int gpu_lock; /* a file: its locks end with the process that holds them, however that ends */
  Tasks tasks;
} Series;

static WfStatus lock_gpu(Context *cx, const Series *series, short kind) {
  if (TEMP_FAILURE_RETRY(fcntl(series->gpu_lock, F_SETLKW, &(struct flock){.l_type = kind})) != 0)
    return fail(cx, WF_SYSTEM, "cannot take turns at the GPU: %s", strerror(errno));
  return WF_OK;
}

static WfStatus compile_with(Context *cx, Module *module, const char *config,
                             const CompileOptions *options, Program *program) {
  Problem problem;
  TRY(read_unit_problem(cx, module->units.items[0], &problem));
  problem.perf_config = config;
  if (make_job(cx, &problem, &(Job){0}) != WF_OK)
    return WF_MISFIT;
  set_target_attributes(module->units.items[0], &problem);
  if (compile_module(cx, module, options, STAGE_KERNELS) != WF_OK ||
      load_program(cx, module->units.items[0], options, program) != WF_OK)
    return WF_INTERNAL;
  program->harness.verify = false;
  return WF_OK;
}

static WfStatus measure_in_turn(Context *cx, const Series *series, const Program *program,
                                Samples *samples) {
  TRY(lock_gpu(cx, series, F_UNLCK)); /* two readers that both wait to write would deadlock */
  TRY(lock_gpu(cx, series, F_WRLCK));
  limit_task_time(series->options->timeout_seconds);
  return measure_program(cx, program, &series->options->repetition, samples);
}

static WfStatus run_trial(Context *cx, void *state, int32_t index, Bytes *result) {
  const Series *series = state;
  const TrialOptions *options = series->options;
  Program *program = allocate(cx, 1, sizeof *program);
  if (!program)
    return WF_SYSTEM;
  if (options->quiet_host)
    TRY(lock_gpu(cx, series, F_RDLCK));
  TRY(compile_with(cx, series->module, series->configs.items[index], &options->compile, program));
  Samples samples;
  TRY(options->device != DEVICE_EMULATOR ? measure_in_turn(cx, series, program, &samples)
                                         : model_program(cx, program, &samples));
  *result = (Bytes){(const char *)samples.milliseconds, samples.count * sizeof(double)};
  return WF_OK;
}

static WfStatus report_trial(Context *cx, void *state, const Outcome *outcome) {
  Series *series = state;
  const Samples samples = {(int32_t)(outcome->result.size / sizeof(double)),
                           (const double *)outcome->result.data};
  const Trial trial = {series->configs.items[outcome->index], outcome->status, outcome->message,
                       samples};
  const WfStatus status = series->options->report(cx, &trial);
  series->tasks.stopping |= status != WF_OK;
  return status == WF_TIMEOUT ? status : WF_OK; /* the others would each wait on a hung GPU */
}

WfStatus run_trials(Context *cx, Module *module, ConfigTexts configs, const TrialOptions *options) {
  Series series = {module, configs, options, memfd_create("wavefuse-gpu", MFD_CLOEXEC),
                   (Tasks){configs.count, options->jobs, run_trial, report_trial, &series}};
  if (series.gpu_lock < 0)
    return fail(cx, WF_SYSTEM, "cannot make a lock for the GPU: %s", strerror(errno));
  run_tasks(cx, &series.tasks);
  close(series.gpu_lock);
  return cx->status;
}
