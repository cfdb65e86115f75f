/* What the compiler says of a code object's kernels, in a MessagePack note:
 * {"amdhsa.kernels": [{".name": ..., ".args": [...], ...}]}. */
#ifndef WAVEFUSE_ISA_METADATA_H
#define WAVEFUSE_ISA_METADATA_H

#include "support/context.h"
#include "support/settings.h"

#include <gelf.h>

struct CodeObject;

#define KERNELS_MEMBER "amdhsa.kernels"

/* On a copy in the context's memory. Null if that fails. */
Elf *open_elf(Context *cx, Bytes file);

/* Adds to the object's kernels what the note says of them, if there is one. */
WfStatus read_metadata(Context *cx, Elf *elf, struct CodeObject *object);

/* The note alone, with no code decoded. The caller releases it. */
WfStatus read_code_metadata(Context *cx, Bytes file, json_t **metadata);

/* The most scratch memory that a lane of any kernel spills to. LLVM may also leave a frame that no
 * instruction uses, which does not count. */
WfStatus count_spilled_bytes(Context *cx, Bytes file, int32_t *bytes);

#endif
