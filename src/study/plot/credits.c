#include "study/plot/credits.h"

#include "base/memory.h"

enum { MOST_POLICIES = 32 };

/* A set of policies has a bit for each, by its place in `met`. */
struct placers {
    uint32_t latest; /* empty while it is on no server */
    uint32_t ever;
};

/* Finds the policies that placed a subject. What follows a pin is owed to the one that made it. */
struct credits {
    struct sink sink;
    enum credited subject;
    uint64_t first_serial;
    const struct policy *met[MOST_POLICIES]; /* in order of first use */
    uint32_t credited;
    struct placers *placers; /* by connection */
    size_t placer_capacity;
    uint32_t *pins; /* by object */
    size_t pin_capacity;
    bool failed;

    /* Of the last decision, whose connection has no record until it joins its server. */
    bool arrives;
    uint32_t policy; /* empty if a pin decided */
};

static uint32_t policy_bit(struct credits *credits, const struct policy *policy)
{
    uint32_t index = 0;
    while (index + 1 < MOST_POLICIES && credits->met[index] && credits->met[index] != policy)
        index++;
    credits->met[index] = policy;
    return UINT32_C(1) << index;
}

static void credit_joined(struct sink *sink, const struct core *core, connection_id connection)
{
    struct credits *credits = CONTAINER_OF(sink, struct credits, sink);
    const object_id object = core_connection(core, connection).object;
    credits->failed =
        credits->failed ||
        !RESERVE_ZEROED(credits->placers, credits->placer_capacity, (size_t)connection + 1) ||
        (object != NO_OBJECT && !RESERVE(credits->pins, credits->pin_capacity, (size_t)object + 1));
    if (credits->failed)
        return;
    if (object != NO_OBJECT && credits->policy != 0)
        credits->pins[object] = credits->policy;
    struct placers *placers = &credits->placers[connection];
    placers->latest = object != NO_OBJECT ? credits->pins[object] : credits->policy;
    placers->ever = placers->latest | (credits->arrives ? 0 : placers->ever);
}

static void credit_decided(struct sink *sink, const struct core *core,
                           const struct decision *decision)
{
    struct credits *credits = CONTAINER_OF(sink, struct credits, sink);
    if (decision->server == NO_SERVER || decision->cause == CAUSE_REPEAT)
        return;
    credits->arrives = decision->cause == CAUSE_ARRIVAL;
    credits->policy =
        decision->reason.rule == RULE_PIN ? 0 : policy_bit(credits, core_settings(core)->policy);
}

static void credit_leaving(struct sink *sink, const struct core *core, connection_id connection,
                           enum departure departure)
{
    struct credits *credits = CONTAINER_OF(sink, struct credits, sink);
    if (credits->failed)
        return;
    struct placers *placers = &credits->placers[connection];
    if (credits->subject == CREDIT_PERIOD)
        credits->credited |= placers->latest;
    if (credits->subject == CREDIT_TIMED && departure_is_success(departure) &&
        core_uses_time(core) &&
        core_connection(core, connection).who.serial >= credits->first_serial)
        credits->credited |= placers->ever;
    placers->latest = 0;
}

static void credit_entry(struct sink *sink, const struct simulation *simulation,
                         const struct entry *entry)
{
    (void)simulation;
    struct credits *credits = CONTAINER_OF(sink, struct credits, sink);
    if (entry && entry->kind == ENTRY_CLEAR)
        credits->credited = 0;
}

static bool replay_for_credits(struct credits *credits, const struct replay *scenario,
                               struct error *error)
{
    struct replay replay = *scenario;
    struct simulation simulation;
    replay.sink = &credits->sink;
    replay.visit = credit_entry;
    if (!replay_run(&replay, &simulation, error))
        return false;
    core_listen(simulation.core, &credits->sink);
    const bool ran = credits->subject != CREDIT_TIMED || !core_uses_time(simulation.core) ||
                     core_run_out(simulation.core, scenario->progress, error);
    simulation_free(&simulation);
    if (!ran || credits->failed)
        return ran && FAIL_MEMORY(error);
    for (size_t i = 0; credits->subject != CREDIT_TIMED && i < credits->placer_capacity; i++)
        credits->credited |= credits->placers[i].latest;
    return true;
}

/* Whether a policy was SET after the first request. If not, there is no need of a replay. */
static bool changes_policy(struct text entries)
{
    struct entry_reader reader = {.bytes = entries};
    bool begun = false;
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        if (entry->kind == ENTRY_SET && entry->scope != SCOPE_NEXT &&
            (begun || entry->is_scheduled) && entry->set->given.has[SETTING_POLICY])
            return true;
        begun = begun || entry_brings_requests(entry);
    }
    return false;
}

const struct policy *credits_sole_policy(const struct core *live, const struct replay *scenario)
{
    return scenario && !changes_policy(scenario->entries) ? core_settings(live)->policy : NULL;
}

bool credits_write(struct buffer *out, const struct core *live, const struct replay *scenario,
                   enum credited subject, struct error *error)
{
    if (!scenario)
        return true;
    struct credits credits = {
        .sink = {.decided = credit_decided, .joined = credit_joined, .leaving = credit_leaving},
        .subject = subject,
        .first_serial = core_tally(live)->first_serial};
    bool found = true;
    if (changes_policy(scenario->entries))
        found = replay_for_credits(&credits, scenario, error);
    else
        credits.credited = policy_bit(&credits, core_settings(live)->policy);
    free(credits.placers);
    free(credits.pins);
    const char *separator = out->length > 0 ? ", " : "";
    for (uint32_t index = 0, left = credits.credited; left != 0; index++, left >>= 1) {
        if (!(left & 1))
            continue;
        buffer_format(out, "%s%s", separator, credits.met[index]->name);
        separator = __builtin_popcount(left >> 1) > 1 ? ", " : " and ";
    }
    return found;
}
