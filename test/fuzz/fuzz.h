/* Each C file here but main.c is one libFuzzer target, and defines `consume`. */
#ifndef WAVEFUSE_TEST_FUZZ_H
#define WAVEFUSE_TEST_FUZZ_H

#include "support/text.h"

/* `input` has no NUL after it. A failure must leave a message. */
WfStatus consume(Context *cx, Bytes input);

/* The path of a file that holds these bytes, until the next call. */
Line as_file(Bytes contents);

#endif
