/* Which configs suit a problem, and which of them to use. */
#ifndef WAVEFUSE_TUNING_SELECT_H
#define WAVEFUSE_TUNING_SELECT_H

#include "kernels/kernels.h"

typedef enum { SPACE_NONE, SPACE_QUICK, SPACE_FULL, SPACE_EXHAUSTIVE } Space;

typedef struct {
  int32_t count;
  Config *items;
} Configs;

/* Refuses a problem that no config could serve. The job has no config yet. */
WfStatus start_job(Context *cx, const Problem *problem, Job *job);

/* Takes the problem's own config, which must fit, or else the best of the quick list. */
WfStatus make_job(Context *cx, const Problem *problem, Job *job);

/* The configs that fit and should not spill. Each space contains the smaller ones. */
WfStatus list_space(Context *cx, const Problem *problem, Space space, Configs *configs);

#endif
