#ifndef WAVEFUSE_PASSES_FUSE_REWRITE_H
#define WAVEFUSE_PASSES_FUSE_REWRITE_H

#include "passes/fuse/pair.h"

/* Emits a matched pair's op, with what makes its operands, and gives it the uses of the end. */
void replace_pair(Builder *b, Pair *p);

#endif
