/* Runs a code object as its plan says. */
#ifndef WAVEFUSE_DRIVER_RUN_H
#define WAVEFUSE_DRIVER_RUN_H

#include "driver/harness.h"
#include "runtime/runtime.h"

typedef struct {
  Bytes code_object;
  Plan plan;
  Harness harness;
} Program;

typedef struct {
  DeviceKind device;
  Texts inputs, outputs; /* NAME=FILE.npy */
} RunOptions;

typedef struct {
  const char *device_name;
  HostBuffers buffers;
} RunResult;

WfStatus read_program(Context *cx, const char *code_object_path, const char *launch_path,
                      Program *program);

WfStatus run_program(Context *cx, const Program *program, const RunOptions *options,
                     RunResult *result);

#endif
