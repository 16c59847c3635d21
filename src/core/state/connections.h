/* The live connections and their objects, each found by name. Records are reused, so memory
 * follows the number alive at once. This is storage only: client.c decides what goes where. */
#ifndef LBSH_CORE_STATE_CONNECTIONS_H
#define LBSH_CORE_STATE_CONNECTIONS_H

#include "base/hash.h"
#include "base/hash_index.h"
#include "base/micros.h"
#include "base/names.h"
#include "core/ids.h"
#include "core/key.h"

struct connection {
    struct name id; /* empty for a timed request */
    uint64_t serial;
    object_id object;
    server_id server; /* while away, the one it left */
    connection_id previous;
    connection_id next; /* on its server; or the next free record */
    uint32_t evictions;
    uint8_t state; /* enum connection_state */
    uint8_t cause; /* enum cause, for which it last needed a server */
    bool holds_pin;
    bool generated;
};

struct timing {
    micros arrived;
    micros placed;       /* on its present server */
    micros waited;       /* while it waits, less the time on the clock at which that began */
    micros work;         /* left when it was placed, at speed 1; or FOREVER */
    double speed;        /* at which it is being worked on, a fault aside */
    connection_id older; /* among those that wait on its server */
    connection_id newer;
};

struct object {
    struct name name;
    uint32_t hash;
    uint32_t connections; /* and holds; 0 in a free record */
    uint32_t pins;        /* how many of them hold the pin */
    server_id server;     /* while pins > 0; in a free record, the next free one */
};

struct connections {
    struct connection *records;
    struct timing *timings; /* beside the records; NULL until the scenario uses time */
    struct name *users;     /* likewise, until a connection has a user */
    uint32_t count;
    uint32_t used; /* records from here on have never been handed out */
    uint32_t capacity;
    connection_id first_free;
    struct hash_index by_id;

    struct object *objects;
    uint32_t objects_used;
    size_t object_capacity;
    object_id first_free_object;
    struct hash_index by_object;

    struct name_store names;
    struct hash_key hash_key;
};

void connections_init(struct connections *connections, uint64_t hash_seed);
bool connections_copy(struct connections *copy, const struct connections *connections);
void connections_free(struct connections *connections);

static inline bool connections_are_full(const struct connections *connections)
{
    return connections->first_free == NO_CONNECTION && connections->used == connections->capacity;
}

bool connections_grow(struct connections *connections, uint32_t capacity);

/* Makes room for the names of one more connection, and for its object. */
bool connections_reserve_names(struct connections *connections, struct text id, struct text user,
                               struct text object);

struct key connections_key(const struct connections *connections, struct text name);

connection_id connections_find(const struct connections *connections, const struct key *id);
object_id connections_find_object(const struct connections *connections, const struct key *name);

/* Room has been reserved. A new object is to get a connection at once. */
object_id connections_add_object(struct connections *connections, const struct key *name);
connection_id connections_add(struct connections *connections, const struct key *id,
                              struct text user, object_id object);

/* Moves a record's names and object to one that has none. */
void connections_pass_on(struct connections *connections, connection_id from, connection_id to);

/* Takes them from it, for good. */
void connections_strip(struct connections *connections, connection_id connection);

/* An object lasts while a connection has it, or while it is held so. */
void connections_hold_object(struct connections *connections, object_id object);
void connections_release_object(struct connections *connections, object_id object);

/* Frees the record, and its object's if that has no other. `id` is its key, or NULL if unknown. */
void connections_remove(struct connections *connections, connection_id connection,
                        const struct key *id);

/* The server that an object, or NO_OBJECT, is pinned to; or NO_SERVER. */
static inline server_id connections_pinned_to(const struct connections *connections,
                                              object_id object)
{
    return object != NO_OBJECT && connections->objects[object].pins > 0
               ? connections->objects[object].server
               : NO_SERVER;
}

/* Each is empty where there is none, and valid until the next connection is added. */
struct text connection_id_text(const struct connections *connections, connection_id connection);
struct text connection_user(const struct connections *connections, connection_id connection);
struct text object_name(const struct connections *connections, object_id object);

#endif
