/* What nginx's hash, ip_hash and random share. The servers that are no backups stand in a row, each
 * with as many slots as its weight, whether it is in service or not. A policy names one slot after
 * another. After 21 whose servers have no room, it falls back on a smooth step. The index has the
 * slot after each server's last. */
#ifndef LBSH_CORE_POLICY_NGINX_SLOTS_H
#define LBSH_CORE_POLICY_NGINX_SLOTS_H

#include "core/policy/smooth.h"

enum { NGINX_MOST_MISSES = 21 };
enum { NGINX_MISSES = SMOOTH_FIGURES, NGINX_HASH }; /* of a reason */

/* It can be used directly as a policy's hook. */
bool nginx_slots_rebuild(const struct choice *choice, uint32_t highest);

/* How many there are; 0 if all servers are backups. */
uint32_t nginx_slot_count(const struct choice *choice);
server_id nginx_slot_server(const struct choice *choice, uint32_t slot);

/* Gives a key's hash for candidate number `miss`, from the one before it. */
typedef uint32_t nginx_rehash(struct text key, uint32_t miss, uint32_t hash);

/* These three do the work of a hashing policy's hooks. */
server_id nginx_slots_pick(const struct choice *choice, const struct identity *who,
                           struct reason *reason, nginx_rehash *rehash);
server_id nginx_slots_owner(const struct choice *choice, struct text key, nginx_rehash *rehash);
void nginx_slots_describe(const struct choice *choice, const struct decision *decision,
                          struct buffer *out);

#endif
