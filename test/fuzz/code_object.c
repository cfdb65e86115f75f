/* A code object, as the emulator reads and decodes it. */
#include "fuzz.h"

#include "emulator/code_object.h"

WfStatus consume(Context *cx, Bytes input) { return read_code_object(cx, input, &(CodeObject){0}); }
