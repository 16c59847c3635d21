/* The keys that requests are given for stickiness and hashing. */
#ifndef LBSH_INPUT_TRACE_OBJECTS_H
#define LBSH_INPUT_TRACE_OBJECTS_H

#include "base/buffer.h"

/* The path of "GET /a?b HTTP/1.1", "/a?b" or "https://host/a?b": /a. Empty if there is none. */
struct text object_path(struct text request);

/* A value as a key. It is the value itself if that will do. Otherwise it is built in `spare`:
 * white space becomes %20 and the like, and the end of a long value becomes a hash of the whole,
 * so that different values stay different. The caller checks `spare->failed`. */
struct text object_key(struct text value, struct buffer *spare);

#endif
