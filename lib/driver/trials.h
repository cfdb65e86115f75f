/* Compiles and times one op under many perf configs, each in a worker process. */
#ifndef WAVEFUSE_DRIVER_TRIALS_H
#define WAVEFUSE_DRIVER_TRIALS_H

#include "driver/benchmark.h"
#include "driver/compile.h"
#include "tuning/select.h"

/* WF_MISFIT stands for any config that is refused before compiling, a malformed one too. */
typedef struct {
  const char *config;
  WfStatus status;
  const char *message;
  Samples samples;
} Trial;

typedef struct {
  CompileOptions compile;
  DeviceKind device; /* as `settle_device` leaves it */
  Repetition repetition;
  int32_t jobs;            /* 0 is one for each core */
  bool quiet_host;         /* compile nothing while the GPU is timing */
  int32_t timeout_seconds; /* on one config's turn at the GPU; 0 is none */

  /* Hears of each trial as it ends. After a failure only the running trials are heard of. */
  WfStatus (*report)(Context *cx, const Trial *trial);
} TrialOptions;

typedef struct {
  int32_t count;
  const char **items;
} ConfigTexts;

/* Drops the op's own config, gives it its arch, and refuses it if no config could compile. */
WfStatus prepare_for_trials(Context *cx, MlirOperation op, const CompileOptions *options,
                            Problem *problem);

WfStatus list_config_texts(Context *cx, const Problem *problem, Space space, ConfigTexts *configs);

/* Makes `device` DEVICE_HIP or DEVICE_EMULATOR, without opening HIP in this process. */
WfStatus settle_device(Context *cx, const Chip *chip, DeviceKind *device);

/* The module has one unit, which is prepared. It is left as it was. */
WfStatus run_trials(Context *cx, Module *module, ConfigTexts configs, const TrialOptions *options);

#endif
