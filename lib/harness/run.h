/* Runs a code object as its plan says. */
#ifndef WAVEFUSE_HARNESS_RUN_H
#define WAVEFUSE_HARNESS_RUN_H

#include "harness/program.h"
#include "runtime/runtime.h"
#include "support/path.h"

typedef enum { STUDY_NOTHING, STUDY_CODE, STUDY_TIMING } Study;

typedef struct {
  DeviceKind device;
  Texts inputs, outputs; /* NAME=FILE.npy */
  Texts sizes;           /* NAME=VALUE */
  Study study;
  ProfileOptions profile;
  int32_t shuffle;
} RunOptions;

typedef struct {
  const Program *program;  /* with the run's sizes, and the launches that were studied */
  const char *device_name; /* null if the program was only studied; then it has no outputs */
  HostBuffers buffers;
  bool measured;
  double milliseconds;
  Profile profile;
} RunResult;

WfStatus read_program(Context *cx, const char *code_object_path, const char *launch_path,
                      Program *program);

/* A program's tensors as its device holds them. One with strides is a flat buffer with guards. */
typedef struct {
  Plan plan;
  HostBuffers buffers;
} DeviceImage;

WfStatus make_device_image(Context *cx, const Program *program, const HostBuffers *buffers,
                           DeviceImage **image);

/* A study takes the place of the run, unless outputs, a check or a GPU are asked for too. */
WfStatus run_program(Context *cx, const Program *given, const RunOptions *options,
                     RunResult *result);

/* Adds the files of --in and --out. */
void will_use_tensor_files(Context *cx, FileUses *uses, const RunOptions *options);

#endif
