/* How the core's records name each other, and the limits on them. */
#ifndef LBSH_CORE_IDS_H
#define LBSH_CORE_IDS_H

#include "base/names.h"

#include <stdint.h>

/* Indices into flat arrays. A server's index counts from 0, whatever first-server is. */
typedef uint32_t server_id;
typedef uint32_t connection_id;
typedef uint32_t object_id;

#define NO_SERVER UINT32_MAX
#define NO_CONNECTION UINT32_MAX
#define NO_OBJECT UINT32_MAX

/* As a capacity, or a number of workers. */
#define UNLIMITED UINT32_MAX

enum {
    MAX_SERVERS = 5000000,
    MAX_CAPACITY = INT32_MAX,
    MAX_WEIGHT = 256,
    MAX_ID_BYTES = NAME_MAX_BYTES,
};

#endif
