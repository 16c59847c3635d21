#include "core/state/connections.h"

#include "base/memory.h"

void connections_init(struct connections *connections, uint64_t hash_seed)
{
    *connections = (struct connections){
        .first_free = NO_CONNECTION,
        .first_free_object = NO_OBJECT,
        .hash_key = hash_key_of(hash_seed),
    };
}

bool connections_copy(struct connections *copy, const struct connections *connections)
{
    const uint32_t used = connections->used;
    const uint32_t room = connections->capacity;
    *copy = (struct connections){
        .count = connections->count,
        .used = used,
        .capacity = room,
        .first_free = connections->first_free,
        .objects_used = connections->objects_used,
        .object_capacity = connections->object_capacity,
        .first_free_object = connections->first_free_object,
        .hash_key = connections->hash_key,
    };
    return CLONE(copy->records, connections->records, used, room) &&
           CLONE(copy->timings, connections->timings, used, room) &&
           CLONE(copy->users, connections->users, used, room) &&
           CLONE(copy->objects, connections->objects, copy->objects_used, copy->object_capacity) &&
           hash_index_copy(&copy->by_id, &connections->by_id) &&
           hash_index_copy(&copy->by_object, &connections->by_object) &&
           names_copy(&copy->names, &connections->names);
}

void connections_free(struct connections *connections)
{
    free(connections->records);
    free(connections->timings);
    free(connections->users);
    free(connections->objects);
    hash_index_free(&connections->by_id);
    hash_index_free(&connections->by_object);
    names_free(&connections->names);
    *connections = (struct connections){0};
}

bool connections_grow(struct connections *connections, uint32_t capacity)
{
    if (!RESIZE(connections->records, capacity) ||
        (connections->timings && !RESIZE(connections->timings, capacity)) ||
        (connections->users && !RESIZE(connections->users, capacity)))
        return false;
    connections->capacity = capacity;
    return true;
}

APART static bool reserve_names(struct connections *connections, struct text id, struct text user,
                                struct text object)
{
    if (user.length > 0 && !connections->users) {
        connections->users = memory_new(connections->capacity, sizeof *connections->users);
        if (!connections->users)
            return false;
    }
    return names_reserve(&connections->names, id.length + user.length + object.length) &&
           hash_index_reserve(&connections->by_id) && hash_index_reserve(&connections->by_object) &&
           RESERVE(connections->objects, connections->object_capacity,
                   connections->objects_used + 1);
}

bool connections_reserve_names(struct connections *connections, struct text id, struct text user,
                               struct text object)
{
    return ((id.length | object.length) <= NAME_INLINE_BYTES && user.length == 0 &&
            connections->by_id.count < connections->by_id.room &&
            connections->by_object.count < connections->by_object.room &&
            connections->objects_used < connections->object_capacity) ||
           reserve_names(connections, id, user, object);
}

struct key connections_key(const struct connections *connections, struct text name)
{
    struct key key = {name, name_of(name), 0};
    key.hash = key_hash(&connections->hash_key, name, &key.packed);
    return key;
}

static bool matches(const struct connections *connections, const struct key *key,
                    const struct name *name)
{
    if (key->text.length <= NAME_INLINE_BYTES)
        return memcmp(&key->packed, name, sizeof *name) == 0;
    return text_equal(key->text, names_text(&connections->names, name));
}

static void keep_name(struct connections *connections, struct name *name, const struct key *key)
{
    *name = key->packed;
    if (key->text.length > NAME_INLINE_BYTES)
        names_add(&connections->names, name, key->text);
}

struct text connection_id_text(const struct connections *connections, connection_id connection)
{
    return names_text(&connections->names, &connections->records[connection].id);
}

struct text connection_user(const struct connections *connections, connection_id connection)
{
    return connections->users ? names_text(&connections->names, &connections->users[connection])
                              : TEXT("");
}

struct text object_name(const struct connections *connections, object_id object)
{
    return object == NO_OBJECT
               ? TEXT("")
               : names_text(&connections->names, &connections->objects[object].name);
}

connection_id connections_find(const struct connections *connections, const struct key *id)
{
    connection_id found = NO_CONNECTION;
    for (uint32_t probe = id->hash; hash_index_next(&connections->by_id, id->hash, &probe, &found);)
        if (matches(connections, id, &connections->records[found].id))
            return found;
    return NO_CONNECTION;
}

object_id connections_find_object(const struct connections *connections, const struct key *name)
{
    object_id found = NO_OBJECT;
    for (uint32_t probe = name->hash;
         hash_index_next(&connections->by_object, name->hash, &probe, &found);)
        if (matches(connections, name, &connections->objects[found].name))
            return found;
    return NO_OBJECT;
}

object_id connections_add_object(struct connections *connections, const struct key *name)
{
    object_id object = connections->first_free_object;
    if (object == NO_OBJECT)
        object = connections->objects_used++;
    else
        connections->first_free_object = connections->objects[object].server;
    struct object *record = &connections->objects[object];
    *record = (struct object){.hash = name->hash, .server = NO_SERVER};
    keep_name(connections, &record->name, name);
    hash_index_add(&connections->by_object, name->hash, object);
    return object;
}

connection_id connections_add(struct connections *connections, const struct key *id,
                              struct text user, object_id object)
{
    connection_id connection = connections->first_free;
    if (connection == NO_CONNECTION)
        connection = connections->used++;
    else
        connections->first_free = connections->records[connection].next;
    struct connection *record = &connections->records[connection];
    *record = (struct connection){.object = object, .state = CONNECTION_LOOSE};
    connections->count++;
    if (id->text.length > 0) {
        keep_name(connections, &record->id, id);
        hash_index_add(&connections->by_id, id->hash, connection);
    }
    if (connections->users)
        names_add(&connections->names, &connections->users[connection], user);
    if (object != NO_OBJECT)
        connections->objects[object].connections++;
    return connection;
}

void connections_hold_object(struct connections *connections, object_id object)
{
    connections->objects[object].connections++;
}

void connections_release_object(struct connections *connections, object_id object)
{
    struct object *record = &connections->objects[object];
    if (--record->connections > 0)
        return;
    hash_index_remove(&connections->by_object, record->hash, object);
    names_remove(&connections->names, &record->name);
    record->server = connections->first_free_object;
    connections->first_free_object = object;
}

static uint32_t id_hash(const struct connections *connections, connection_id connection)
{
    return key_hash(&connections->hash_key, connection_id_text(connections, connection),
                    &connections->records[connection].id);
}

void connections_pass_on(struct connections *connections, connection_id from, connection_id to)
{
    struct connection *old = &connections->records[from];
    struct connection *heir = &connections->records[to];
    if (old->id.length > 0) {
        const uint32_t hash = id_hash(connections, from);
        hash_index_remove(&connections->by_id, hash, from);
        hash_index_add(&connections->by_id, hash, to);
    }
    if (connections->users) {
        connections->users[to] = connections->users[from];
        connections->users[from] = (struct name){0};
    }
    heir->id = old->id;
    heir->object = old->object;
    old->id = (struct name){0};
    old->object = NO_OBJECT;
}

static void drop_names(struct connections *connections, connection_id connection,
                       const struct key *id)
{
    struct connection *record = &connections->records[connection];
    if (record->id.length > 0) {
        hash_index_remove(&connections->by_id, id ? id->hash : id_hash(connections, connection),
                          connection);
        names_remove(&connections->names, &record->id);
    }
    if (connections->users)
        names_remove(&connections->names, &connections->users[connection]);
    if (record->object != NO_OBJECT)
        connections_release_object(connections, record->object);
}

void connections_strip(struct connections *connections, connection_id connection)
{
    drop_names(connections, connection, NULL);
    connections->records[connection].id = (struct name){0};
    connections->records[connection].object = NO_OBJECT;
    if (connections->users)
        connections->users[connection] = (struct name){0};
}

void connections_remove(struct connections *connections, connection_id connection,
                        const struct key *id)
{
    struct connection *record = &connections->records[connection];
    drop_names(connections, connection, id);
    connections->count--;
    record->state = CONNECTION_FREE;
    record->next = connections->first_free;
    connections->first_free = connection;
}
