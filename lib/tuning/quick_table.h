#ifndef WAVEFUSE_TUNING_QUICK_TABLE_H
#define WAVEFUSE_TUNING_QUICK_TABLE_H

#include "problem/problem.h"

/* The configs listed for the problem's chip, op and type, ending with null. */
WfStatus find_quick_list(Context *cx, const Problem *problem, const Chip *chip,
                         const char *const **list);

#endif
