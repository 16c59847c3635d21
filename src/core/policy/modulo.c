/* Modulo: the server whose rank among those that are up is XXH3(key) mod their number. If that
 * one is full, the connection is rejected. */
#include "base/hash.h"
#include "core/policy/choice.h"

#include <inttypes.h>

enum { HASH, RANK };

static server_id locate(const struct view *view, struct text key, int64_t *figures)
{
    const uint32_t hash = (uint32_t)hash_text(key, 0);
    const uint32_t rank = hash % view->in_service.count;
    figures[HASH] = hash;
    figures[RANK] = rank;
    return view->in_service.count == view->count ? rank : rank_set_select(&view->in_service, rank);
}

static server_id owner(const struct choice *choice, struct text key)
{
    int64_t figures[RANK + 1];
    return choice->view->in_service.count > 0 ? locate(choice->view, key, figures) : NO_SERVER;
}

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    struct numeral spare;
    const server_id server = locate(choice->view, choice_key(who, &spare), reason->figures);
    reason_note(reason, server);
    return belief_has_room(&choice->view->of[server]) ? server : NO_SERVER;
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    const struct reason *reason = &decision->reason;
    choice_describe_key(&decision->who, out);
    buffer_format(out,
                  " %" PRId64 ", and modulo the %" PRIu32 " up that is %" PRId64 ": server %" PRIu32
                  "%s",
                  reason->figures[HASH], choice->view->in_service.count, reason->figures[RANK],
                  choice_number(choice, reason->noted[0]),
                  decision->server == NO_SERVER ? ", which is full" : "");
}

const struct policy modulo_policy = {
    .name = "modulo",
    .summary = "the object's hash, modulo the servers that are up",
    .details = "It rejects a request whose server is full, even if others have room. Going from 10 "
               "servers to 12 moves about 5/6 of the keys.",
    .good_for = "keeping each object on one server of a pool that never changes",
    .fails = "one server more or fewer moves nearly every key, and a full server rejects",
    .spread = SPREAD_BY_KEY,
    .declines = true,
    .insists = true,
    .pick = pick,
    .describe = describe,
    .owner = owner,
};
