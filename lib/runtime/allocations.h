/* The memory that a GPU has handed out, which closing it frees. Several threads may share it. */
#ifndef WAVEFUSE_RUNTIME_ALLOCATIONS_H
#define WAVEFUSE_RUNTIME_ALLOCATIONS_H

#include "runtime/backend.h"

#include <pthread.h>

typedef struct {
  pthread_mutex_t lock;
  void *tree;
} Allocations;

#define NO_ALLOCATIONS {PTHREAD_MUTEX_INITIALIZER}

WfStatus note_allocation(Context *cx, Allocations *allocations, DeviceAddress address);

/* Fails if the address was not noted. */
WfStatus take_allocation(Context *cx, Allocations *allocations, DeviceAddress address);

/* False once there is none. Only for the last thread. */
bool take_any_allocation(Allocations *allocations, DeviceAddress *address);

#endif
