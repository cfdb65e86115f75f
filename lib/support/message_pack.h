/* MessagePack, to and from JSON's values. */
#ifndef WAVEFUSE_SUPPORT_MESSAGE_PACK_H
#define WAVEFUSE_SUPPORT_MESSAGE_PACK_H

#include "support/text.h"

#include <jansson.h>

/* msgpack allocates all that an array or map announces before it reads a member, so a damaged
 * count could ask for gigabytes. Ask this first. */
bool holds_what_it_announces(Bytes packed);

/* Null if it is not MessagePack. What JSON cannot hold becomes its null, or as a key is dropped. */
json_t *unpack_message(Bytes packed);

/* Appends to `packed`. */
WfStatus pack_message(Context *cx, json_t *json, LongText *packed);

#endif
