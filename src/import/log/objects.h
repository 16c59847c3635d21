/* The keys that requests are given for stickiness and hashing. */
#ifndef LBSH_IMPORT_LOG_OBJECTS_H
#define LBSH_IMPORT_LOG_OBJECTS_H

#include "base/buffer.h"
#include "import/log/headings.h"
#include "import/log/trace.h"

enum part {
    PART_WHOLE,
    PART_PATH,         /* /a, of "GET /a?b HTTP/1.1", "/a?b" or "https://host/a?b" */
    PART_URI,          /* /a?b, of the same */
    PART_DECODED_PATH, /* as PART_PATH; object_as_sent then makes it nginx's $uri */
    PART_TARGET,       /* as PART_PATH, with the scheme and the host where the request has them */
    PART_WHOLE_TARGET, /* and with the query */
    PART_METHOD,       /* of a request line, or by itself */
    PART_LAST,         /* of nginx's list of the servers that it tried */
    PART_ADDRESS,      /* without a port, if it has one */
    PART_BEFORE_PORT,  /* of the last word, which ends in a port even after an IPv6 address */
};

/* The part that object= or where= means by a word for which there is a role_named. */
enum part part_named(struct text word);

/* For a log that has a whole URL whatever the request had. */
enum part part_without_host(enum part part);

/* What a real program may hash. */
struct hashed_key {
    const char *name; /* NULL if there is no such key */
    const char *description;
    enum role role;
    enum part part;
    uint32_t most_bytes, most_folders; /* of its beginning, which alone counts; 0 for no limit */
};

/* `word` is as hashed= has it: a name, and perhaps the two limits, as in target/0/2. */
struct hashed_key hashed_key_named(struct text word);

/* That of hashed=, unless object= goes before it. */
struct hashed_key hashed_key_of(const struct trace_options *options);

/* As much of `value` as is within the key's limits. */
struct text hashed_key_cut(const struct hashed_key *key, struct text value);

/* The cell from its request line on, if other fields come before that. */
struct text object_request_line(struct text cell);

/* Empty if the cell has no such part. */
struct text object_part(struct text cell, enum part part);

/* A part of a request line, with the bytes that the log has written as \xE9 or #E9. It may be built
 * in `spare`, whose `failed` the caller checks. */
struct text object_as_sent(struct text value, enum part part, struct buffer *spare);

/* A value as a key. It is the value itself if that will do. Otherwise it is built in `spare`:
 * white space becomes %20 and the like, and the end of a long value becomes a hash of the whole,
 * so that different values stay different. The caller checks `spare->failed`. */
struct text object_key(struct text value, struct buffer *spare);

#endif
