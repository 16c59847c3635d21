#include "study/reason.h"

#include <inttypes.h>

#define SERIAL_PREFIX "request:"

struct text identity_text(const struct identity *who, struct numeral *spare)
{
    if (who->id.length > 0)
        return who->id;
    return text_between(spare->text,
                        number_write(text_copy(spare->text, TEXT(SERIAL_PREFIX)), who->serial));
}

struct shown identity_shown(const struct identity *who)
{
    struct numeral spare;
    return show(identity_text(who, &spare));
}

static connection_id find_by_id(const struct connections *connections, struct text id)
{
    const struct key key = connections_key(connections, id);
    return connections_find(connections, &key);
}

bool identity_is_serial(const struct core *core, struct text name, uint64_t *serial)
{
    int64_t number = 0;
    const bool numbered =
        text_starts_with(name, SERIAL_PREFIX) &&
        number_scan(text_after(name, TEXT(SERIAL_PREFIX).length), 1, &number) == NUMBER_EXACT;
    *serial = (uint64_t)number;
    return numbered && find_by_id(&core->connections, name) == NO_CONNECTION;
}

server_id identity_server(const struct core *core, struct text name)
{
    const struct connection *records = core->connections.records;
    connection_id found = find_by_id(&core->connections, name);
    uint64_t serial = 0;
    if (identity_is_serial(core, name, &serial))
        for (connection_id connection = 0; connection < core->connections.used; connection++)
            if (records[connection].state != CONNECTION_FREE &&
                records[connection].serial == serial)
                found = connection;
    return found == NO_CONNECTION || records[found].state == CONNECTION_AWAY
               ? NO_SERVER
               : records[found].server;
}

struct verdict reason_verdict(const struct core *core, const struct decision *decision)
{
    return (struct verdict){&core->pool, &core->settings, &core->policy, decision};
}

const char *reason_name(const struct core *core, const struct decision *decision)
{
    static const char *const names[] = {
        [RULE_PIN] = "pin",        [RULE_PIN_FULL] = "pin",  [RULE_NO_ROOM] = "no-room",
        [RULE_ONLY_ROOM] = "only", [RULE_FEWEST] = "fewest", [RULE_TIE] = "tie"};
    return decision->reason.rule == RULE_POLICY ? core->settings.policy->name
                                                : names[decision->reason.rule];
}

static void write_no_room(struct buffer *out, const struct core *core)
{
    const uint32_t out_of_service = core->pool.count - core->pool.in_service.count;
    if (core->pool.count == 1)
        buffer_format(out, "the only server is %s", server_obstacle(&core->pool.servers[0]));
    else if (out_of_service == 0)
        buffer_format(out, "all %" PRIu32 " servers are full", core->pool.count);
    else
        buffer_format(out, "no server has room: %" PRIu32 " full, %" PRIu32 " out of service",
                      core->pool.in_service.count, out_of_service);
    if (core->ends.count > 0)
        buffer_format(out, "; the next work ends at %s, on server %" PRIu32,
                      micros_text(timers_next(&core->ends)).text,
                      core_number(core, core->connections.records[core->ends.heap[0].id].server));
}

void reason_write(struct buffer *out, const struct core *core, const struct decision *decision)
{
    const struct reason *reason = &decision->reason;
    const struct server *servers = core->pool.servers;
    const struct verdict verdict = reason_verdict(core, decision);
    switch (reason->rule) {
    case RULE_PIN:
    case RULE_PIN_FULL:
        buffer_format(out, "%s is pinned to server %" PRIu32, show(decision->who.object).text,
                      core_number(core, reason->noted[0]));
        if (reason->rule == RULE_PIN_FULL)
            buffer_format(out, ", which is full (%" PRIu32 " of %" PRIu32 ")",
                          servers[reason->noted[0]].load, servers[reason->noted[0]].capacity);
        break;
    case RULE_NO_ROOM:
        write_no_room(out, core);
        break;
    case RULE_ONLY_ROOM:
        buffer_add_string(out, "the only one with room");
        break;
    case RULE_FEWEST:
    case RULE_TIE:
        buffer_format(out, "fewest connections (%" PRIu32 "%s)", servers[decision->server].seen,
                      core->settings.stale > 0 ? " at the last refresh" : "");
        if (reason->rule == RULE_TIE)
            buffer_format(out, "; tied with %" PRIu32 ", lower number",
                          core_number(core, reason->noted[0]));
        break;
    case RULE_POLICY:
        if (core->settings.policy->describe)
            core->settings.policy->describe(&verdict, out);
        else
            buffer_add_string(out, core->settings.policy->summary);
        break;
    }
}
