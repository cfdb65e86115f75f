#ifndef WAVEFUSE_TUNING_QUICK_TABLE_H
#define WAVEFUSE_TUNING_QUICK_TABLE_H

#include "problem/problem.h"

/* The configs listed for a chip, op and type, ending with null. */
WfStatus find_quick_list(Context *cx, const Chip *chip, OpKind op, DType type,
                         const char *const **list);

#endif
