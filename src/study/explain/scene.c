#include "study/explain/scene.h"

#include "study/explain/reason.h"
#include "study/explain/story.h"
#include "study/measure/figures.h"

#include <inttypes.h>

enum { SHOW_ALL_UP_TO = 12, SHOWN_OF_MANY = 6, MOST_SHOWN = SHOW_ALL_UP_TO + REASON_MAX_NOTED };

/* In ascending order. */
struct cast {
    server_id servers[MOST_SHOWN];
    uint32_t count;
};

static void include(struct cast *cast, const struct core *core, server_id server)
{
    uint32_t at = 0;
    while (at < cast->count && cast->servers[at] < server)
        at++;
    if (server >= core_servers(core) || (at < cast->count && cast->servers[at] == server))
        return;
    memmove(&cast->servers[at + 1], &cast->servers[at], (cast->count++ - at) * sizeof server);
    cast->servers[at] = server;
}

static struct cast choose_cast(const struct core *core, const struct decision *decision)
{
    const struct reason *reason = &decision->reason;
    struct cast cast = {0};
    include(&cast, core, decision->server);
    include(&cast, core, decision->from);
    for (uint32_t i = 0; i < reason->noted_count && i < REASON_MAX_NOTED; i++)
        include(&cast, core, reason->noted[i]);
    if (reason->rule == RULE_NO_ROOM && core_next_to_end(core) != NO_CONNECTION)
        include(&cast, core, core_connection(core, core_next_to_end(core)).server);
    if (decision->server != NO_SERVER && decision->server > 0)
        include(&cast, core, decision->server - 1);
    const uint32_t wanted =
        core_servers(core) <= SHOW_ALL_UP_TO ? core_servers(core) : SHOWN_OF_MANY;
    for (server_id server = 0; cast.count < wanted; server++)
        include(&cast, core, server);
    return cast;
}

static micros first_end_on(const struct core *core, server_id server)
{
    micros first = FOREVER;
    for (connection_id connection = core_first_on(core, server); connection != NO_CONNECTION;
         connection = core_next_on(core, connection))
        first = LESSER(first, core_connection(core, connection).end);
    return first;
}

static const char *chosen_words(enum rule rule)
{
    switch (rule) {
    case RULE_PIN:
        return "chosen: pinned here";
    case RULE_QUEUE:
        return "chosen: took it from the queue";
    case RULE_FEWEST:
        return "chosen: fewest connections";
    default:
        return "chosen";
    }
}

static void write_remark(struct buffer *out, const struct core *core,
                         const struct decision *decision, server_id server)
{
    const struct reason *reason = &decision->reason;
    const struct belief_facts belief = core_belief(core, decision->balancer, server);
    const char *obstacle = core_server(core, server).ready_at > 0 ? "booting" : belief.obstacle;
    const bool is_doubted = belief.down || belief.ejected_until > 0; /* write_health says so */
    if (reason->rule == RULE_PIN_FULL && server == reason->noted[0])
        buffer_format(out, "pinned here, but %s", obstacle);
    else if (server != decision->server)
        buffer_add_string(out, obstacle && !is_doubted ? obstacle : "");
    else if (reason->rule == RULE_ONLY_ROOM)
        buffer_format(out, "chosen: %s", reason_only_one(core, decision));
    else if (reason->rule == RULE_TIE)
        buffer_format(out, "chosen: tied with %" PRIu32 ", lower number",
                      core_number(core, reason->noted[0]));
    else
        buffer_add_string(out, chosen_words(reason->rule));
}

/* "believed up, 2 of 3 checks failed; in truth hung for 4s" */
static void write_health(struct buffer *out, const struct core *core, balancer_id balancer,
                         server_id server)
{
    if (!story_is_of_note(core, balancer, server))
        return;
    buffer_add_string(out, out->length > 0 ? "; " : "");
    story_write_belief(out, core, balancer, server);
    buffer_add_string(out, "; in truth ");
    story_write_truth(out, core, server);
}

/* Adds a cell, and on the first row its column. */
static void put(struct table *table, bool first_row, const char *name, enum column_role role,
                struct cell cell)
{
    if (first_row)
        table_column(table, name, role);
    table_add(table, cell);
}

static void add_row(struct table *table, const struct core *core, const struct decision *decision,
                    server_id server, struct text reason)
{
    const struct policy *policy = core_settings(core)->policy;
    const struct server_facts facts = core_server(core, server);
    const struct belief_facts belief = core_belief(core, decision->balancer, server);
    const bool first = table->column_count == 0;
    const bool chosen = server == decision->server;
    const bool policy_decided = decision->reason.rule >= RULE_ONLY_ROOM;
    put(table, first, "server", COLUMN_PLAIN, cell_int(core_number(core, server)));
    if (core_census(core).named > 0) {
        struct default_name spare;
        put(table, first, "name", COLUMN_PLAIN, cell_text(core_server_name(core, server, &spare)));
    }
    put(table, first, "load", COLUMN_PLAIN, cell_int(facts.load));
    if (core_settings(core)->stale > 0 || core_census(core).balancers > 1 ||
        core_census(core).abandoned > 0)
        put(table, first, "seen", COLUMN_PLAIN, cell_int(belief.load));
    put(table, first, "capacity", COLUMN_PLAIN, cell_capacity(belief.capacity));
    if (policy->weighted)
        put(table, first, "weight", COLUMN_PLAIN,
            cell_number(belief.warmth < 1 ? CELL_REAL : CELL_INT, belief.weight));
    if (policy->figure && policy_decided) {
        int64_t figure = 0;
        const bool has_figure = core_choice_figure(core, decision, server, &figure);
        put(table, first, policy->figure_name, COLUMN_PLAIN,
            has_figure ? cell_int(figure) : cell_null("-"));
    }
    if (core_next_to_end(core) != NO_CONNECTION) {
        const micros end = first_end_on(core, server);
        put(table, first, "frees_at", COLUMN_PLAIN,
            end == FOREVER ? cell_null("-") : cell_time(end));
    }
    struct numeral spare;
    put(table, first, "id", COLUMN_DATA_ONLY, cell_text(identity_text(&decision->who, &spare)));
    put(table, first, "chosen", COLUMN_DATA_ONLY, cell_bool(chosen));
    put(table, first, "rule", COLUMN_DATA_ONLY, cell_string(reason_name(core, decision)));
    put(table, first, "reason", COLUMN_DATA_ONLY, cell_text(reason));
    struct buffer remark = {0};
    write_remark(&remark, core, decision, server);
    write_health(&remark, core, decision->balancer, server);
    put(table, first, "remark", COLUMN_REMARK,
        cell_coloured(cell_text(buffer_text(&remark)), chosen ? COLOUR_GREEN : COLOUR_YELLOW));
    table->failed = table->failed || remark.failed;
    buffer_free(&remark);
}

uint32_t scene_tabulate(struct table *table, const struct core *core,
                        const struct decision *decision)
{
    const struct cast cast = choose_cast(core, decision);
    struct buffer reason = {0};
    reason_write(&reason, core, decision);
    table->indent = 2;
    for (uint32_t i = 0; i < cast.count; i++)
        add_row(table, core, decision, cast.servers[i], buffer_text(&reason));
    table->failed = table->failed || reason.failed;
    buffer_free(&reason);
    return core_servers(core) - cast.count;
}

void scene_write_ruling(struct buffer *out, const struct core *core,
                        const struct decision *decision)
{
    const struct identity *who = &decision->who;
    const enum rule rule = decision->reason.rule;
    const char *policy = core_settings(core)->policy->name;
    if (core_census(core).balancers > 1)
        buffer_format(out, "It went to balancer %" PRIu32 " of %" PRIu32 ". ", decision->balancer,
                      core_census(core).balancers);
    if (rule >= RULE_QUEUE && rule < RULE_ONLY_ROOM) {
        buffer_add_string(out, "The policy was not asked: ");
        reason_write(out, core, decision);
    } else if (decision->cause == CAUSE_HEDGE && rule != RULE_NO_ROOM) {
        buffer_format(out, "No pin decides for a hedge, so %s chose", policy);
    } else if (rule == RULE_PIN || rule == RULE_PIN_FULL || rule == RULE_NO_ROOM) {
        buffer_add_string(out, rule == RULE_NO_ROOM ? "There was nowhere to go, as "
                                                    : "The pin decided, as ");
        reason_write(out, core, decision);
    } else if (who->object.length == 0) {
        buffer_format(out, "The policy (%s) chose", policy);
    } else if (core_settings(core)->sticky) {
        buffer_format(out, "%s had no other connection, so %s chose", show(who->object).text,
                      policy);
    } else {
        buffer_format(out, "Nothing is pinned with sticky=off, so %s chose", policy);
    }
    buffer_add_string(out, rule == RULE_POLICY && decision->server == NO_SERVER &&
                                   decision->wanted == NO_SERVER
                               ? " no server:\n"
                               : ":\n");
}

void scene_write_footnotes(struct buffer *out, const struct core *core,
                           const struct decision *decision, uint32_t left_out)
{
    if (left_out > 0)
        buffer_format(
            out, "%" PRIu32 " more server%s not shown; of all %" PRIu32 ", %" PRIu32 " had room.\n",
            left_out, left_out == 1 ? " is" : "s are", core_servers(core),
            core_balancer(core, decision->balancer).with_room);
    if (decision->reason.rule == RULE_POLICY) {
        buffer_format(out, "%s: ", core_settings(core)->policy->name);
        reason_write(out, core, decision);
        buffer_add_string(out, ".\n");
    }
    if (core_settings(core)->stale > 0)
        buffer_format(out, "The policy went by the loads seen at the last refresh (stale=%s).\n",
                      micros_text(core_settings(core)->stale).text);
    else if (core_census(core).balancers > 1 || core_census(core).abandoned > 0)
        buffer_add_string(
            out,
            "The load is the truth; the balancer has seen only the tries that it waits for.\n");
}
