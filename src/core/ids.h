/* How the core's records name each other, their states, and the limits on them. */
#ifndef LBSH_CORE_IDS_H
#define LBSH_CORE_IDS_H

#include "base/names.h"

#include <stdint.h>

/* Indices into flat arrays. A server's index counts from 0, whatever first-server is. */
typedef uint32_t server_id;
typedef uint32_t connection_id;
typedef uint32_t object_id;
typedef uint32_t balancer_id;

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

struct default_name {
    char text[16];
};

/* What the operator has made of a server. */
enum server_state { SERVER_UP, SERVER_DRAINING, SERVER_DOWN };

enum connection_state {
    CONNECTION_FREE,
    CONNECTION_WORKING,
    CONNECTION_WAITING, /* on its server, for a worker */
    CONNECTION_AWAY,    /* evicted, and not back yet */
};

#endif
