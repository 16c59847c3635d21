#include "study/variant.h"

#include "core/rules.h"

static void rewrite_start(const struct variant *variant, struct start *start)
{
    const struct pool_change *like = &variant->like.description;
    settings_apply(&start->settings, &variant->held);
    settings_apply(&start->own.settings, &variant->held);
    start->own.rules_named = start->own.rules_named || variant->held.picks_rules;
    if (variant->servers > 0)
        start->plan = pool_plan_of(variant->servers, &like->capacity, like->has_capacity ? 1 : 0);
    if (variant->held.resizes_pool)
        start->plan = pool_plan_of(start->plan.count, &variant->held.values.capacity, 1);
}

/* A start gives the servers their capacity, and this the rest of what they are like. */
static void describe_pool(const struct variant *variant, struct entry *entry)
{
    const struct pool_change *like = &variant->like.description;
    *entry = (struct entry){.kind = ENTRY_POOL,
                            .opens = ENTRY_CONTINUES,
                            .origin = entry->origin,
                            .pool.change = {.action = POOL_SERVER,
                                            .count = variant->servers,
                                            .weight = like->weight,
                                            .workers = like->workers,
                                            .speed = like->speed}};
}

/* The held settings that going back to the defaults would undo. */
static struct setting_set held_against_defaults(const struct setting_change *held)
{
    struct setting_set set = held->given;
    set.has[SETTING_SEED] = set.has[SETTING_SEED] && held->values.seed != settings_initial().seed;
    if (!held->picks_rules)
        return set;
    return settings_either(settings_without(set, settings_of(SETTINGS_OF_RULES)),
                           rules_alterations(&held->values));
}

/* RULES and SET defaults reach settings that they do not name, so these two restate what is held.
 * So does SET seed=, which still restarts the streams. */
static bool rewrite_set(const struct setting_change *held, struct setting_change *change)
{
    struct setting_change restated = {.values = held->values};
    /* Held rules say only what a server given no capacity has; SET capacity= gives one. */
    change->resizes_pool = change->resizes_pool && !held->resizes_pool;
    change->picks_rules = change->picks_rules && !held->picks_rules;
    if (change->from_defaults)
        restated.given = held_against_defaults(held);
    else if (change->picks_rules)
        restated.given = settings_both(held->given, change->given);
    restated.given.has[SETTING_SEED] |=
        held->given.has[SETTING_SEED] && change->given.has[SETTING_SEED];
    settings_apply(&change->values, &restated);
    change->given = settings_either(settings_without(change->given, held->given), restated.given);
    change->given.has[SETTING_CAPACITY] |= change->resizes_pool;
    return change->from_defaults || settings_any(change->given);
}

static bool rewrite_change(const struct variant *variant, bool shapes_pool,
                           struct pool_change *change)
{
    if (variant->servers > 0 && shapes_pool &&
        (change->action == POOL_ADD || change->action == POOL_SERVER)) {
        *change = (struct pool_change){
            .action = change->action, .first = change->first, .count = 1, .name = change->name};
        return change->action == POOL_SERVER && change->name.length > 0 &&
               change->first < variant->servers;
    }
    /* A smaller pool does not escape a fault: it strikes as many of the servers that there are. */
    if (variant->servers > 0 && change->action == POOL_FAULT && variant->like.is_final) {
        change->count = LESSER(change->count, variant->servers);
        change->first = LESSER(change->first, variant->servers - change->count);
    }
    change->has_capacity = change->has_capacity && !variant->held.resizes_pool;
    return !variant->fixed_pool;
}

/* Only the jupyter dialect has users, and it has one for every connection. */
static void rewrite_user(const struct setting_change *held, struct text *user)
{
    if (!held->given.has[SETTING_DIALECT])
        return;
    if (held->values.dialect == DIALECT_PLAIN)
        *user = TEXT("");
    else if (user->length == 0)
        *user = TEXT("-");
}

static void rewrite_traffic(double rate, struct traffic *traffic)
{
    if (rate > 0 && traffic->ramps) { /* it keeps its shape */
        traffic->final_rate = traffic->rate > 0 ? traffic->final_rate * rate / traffic->rate : rate;
        traffic->rate = traffic->rate > 0 ? rate : 0;
    } else if (rate > 0 && isfinite(traffic_rate(traffic))) {
        *(traffic->rate > 0 ? &traffic->rate : &traffic->imposed_rate) = rate;
    }
}

static void rewrite_trace(double rate, const struct trace *trace, double *faster)
{
    const micros span = trace->requests[trace->count - 1].start;
    if (rate > 0 && span > 0)
        *faster = rate * micros_to_seconds(span) / (double)trace->count;
}

/* False if nothing of the entry is left. */
static bool rewrite(struct variant_reader *reader)
{
    const struct variant *variant = reader->variant;
    struct entry_reader *source = &reader->source;
    struct entry *entry = &source->entry;
    const bool in_opening = reader->length - source->bytes.length <= variant->like.opening;
    switch (entry->kind) {
    case ENTRY_START:
        rewrite_start(variant, &source->large.start);
        reader->owes_description = variant->servers > 0 && (variant->like.description.weight > 1 ||
                                                            variant->like.description.speed > 0 ||
                                                            variant->like.description.workers > 0);
        return true;
    case ENTRY_SET:
        return rewrite_set(&variant->held, &source->large.set);
    case ENTRY_POOL:
    case ENTRY_AT:
        return rewrite_change(variant, in_opening && entry->kind == ENTRY_POOL,
                              &entry->pool.change);
    case ENTRY_ROLLOUT:
        return !variant->fixed_pool;
    case ENTRY_CONNECT:
        rewrite_user(&variant->held, &entry->connect.user);
        return true;
    case ENTRY_TRAFFIC:
    case ENTRY_AT_TRAFFIC:
        rewrite_traffic(variant->rate, &source->large.traffic);
        return true;
    case ENTRY_TRACE:
        rewrite_trace(variant->rate, &entry->trace.held->trace, &entry->trace.faster);
        return true;
    default:
        return true;
    }
}

struct entry *variant_read(struct variant_reader *reader)
{
    reader->is_added = reader->owes_description;
    reader->owes_description = false;
    if (reader->is_added) {
        describe_pool(reader->variant, &reader->source.entry);
        return &reader->source.entry;
    }
    struct entry *entry = entry_read(&reader->source);
    while (entry && reader->variant && !rewrite(reader))
        entry = entry_read(&reader->source);
    return entry;
}
