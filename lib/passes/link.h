#ifndef WAVEFUSE_PASSES_LINK_H
#define WAVEFUSE_PASSES_LINK_H

#include "support/context.h"

/* Runs `lld` to make a loadable code object of a relocatable one. No file is left behind. */
WfStatus link_code_object(Context *cx, const char *lld, Bytes object, Bytes *code_object);

#endif
