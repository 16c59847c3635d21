#include "scenario/variant.h"

#include "core/settings/rules.h"
#include "scenario/doubts.h"

void variant_amend(struct variant *variant, struct amendment amendment)
{
    size_t place = variant->amendment_count++;
    for (; place > 0 && variant->amendments[place - 1].option > amendment.option; place--)
        variant->amendments[place] = variant->amendments[place - 1];
    variant->amendments[place] = amendment;
}

static void amend(const struct variant *variant, struct entry *entry)
{
    for (size_t i = 0; i < variant->amendment_count; i++)
        if (option_fits(variant->amendments[i].option, entry))
            option_put(variant->amendments[i].option, variant->amendments[i].value, entry);
}

static const struct entry *read_amended(const struct variant *variant, struct entry_reader *source)
{
    struct entry *entry = entry_read(source);
    if (entry)
        amend(variant, entry);
    return entry;
}

bool variant_first_order(const struct variant *variant, struct text entries,
                         const struct order_option *option, struct entry *entry,
                         struct error *error)
{
    struct entry_reader source = {.bytes = entries};
    while (read_amended(variant, &source)) {
        *entry = source.entry;
        if (option_fits(option, entry))
            return true;
    }
    return FAIL(error, "%s matches no command: the scenario has no %s%s%s", option->key,
                order_verbs[option->verb], option->scope ? " " : "",
                option->scope ? option->scope->words : "");
}

/* Whether a later amendment takes the place of this one, as gap= does that of rate=. */
static bool is_undone(const struct amendment *amendment, const struct entry *entry)
{
    return strcmp(option_text(amendment->option, entry).text,
                  parameter_text(&amendment->option->parameter, amendment->value).text) != 0;
}

bool variant_check(const struct variant *variant, struct text entries, struct error *error)
{
    struct entry_reader source = {.bytes = entries};
    for (size_t i = 0; i < variant->amendment_count; i++) {
        const struct amendment *amendment = &variant->amendments[i];
        struct entry first;
        if (!variant_first_order(variant, entries, amendment->option, &first, error))
            return false;
        if (is_undone(amendment, &first))
            return FAIL(error, "%s does not go with the other keys: one of them takes its place",
                        amendment->option->key);
    }
    while (variant->amendment_count > 0 && read_amended(variant, &source))
        if ((source.entry.kind == ENTRY_TRAFFIC && !traffic_check(&source.entry, error)) ||
            (source.entry.kind == ENTRY_POOL && !change_check(&source.entry, error)) ||
            (source.entry.kind == ENTRY_AUTOSCALE && !autoscale_check(&source.entry, error)))
            return false;
    return true;
}

/* Those of other pools are no part of a log's rate. */
static double own_requests(const struct trace *trace)
{
    size_t own = 0;
    for (size_t i = 0; i < trace->count; i++)
        own += !trace->requests[i].foreign;
    return (double)own;
}

/* Not finite where the entry has no rate to scale. */
static double rate_of(const struct entry *entry)
{
    const struct traffic *traffic = &entry->traffic;
    if (entry->kind == ENTRY_TRACE) {
        const struct trace *trace = &entry->trace.held->trace;
        return own_requests(trace) * entry->trace.faster /
               micros_to_seconds(trace->requests[trace->count - 1].start);
    }
    if (entry->kind != ENTRY_TRAFFIC)
        return NAN;
    if (traffic->rates)
        return traffic_table_rate(traffic);
    if (!traffic->ramps)
        return traffic_rate(traffic);
    return traffic->rate > 0 ? traffic->rate : traffic->final_rate;
}

/* Connections that stay, at the default pace, only fill the pool for what follows. */
static bool sets_up(const struct entry *entry)
{
    const struct traffic *traffic = &entry->traffic;
    return entry->kind != ENTRY_TRACE && traffic->duration.law == LAW_FOREVER &&
           traffic->count > 0 && traffic->rate == 1;
}

double variant_first_rate(const struct variant *variant, struct text entries)
{
    struct entry_reader source = {.bytes = entries};
    double clock = 0;
    double earliest = INFINITY;
    double first = NAN;
    for (const struct entry *entry; (entry = read_amended(variant, &source));
         clock = entry_rough_end(entry, clock)) {
        const double rate = rate_of(entry);
        if (!isfinite(rate) || rate == 0)
            continue;
        const double start = sets_up(entry) ? INFINITY : entry_rough_start(entry, clock);
        if (start < earliest || isnan(first)) {
            earliest = start;
            first = rate;
        }
    }
    return first;
}

/* Checks draw their phases each time that they start afresh. So they are to start where they did,
 * or the very value that the scenario has would give other figures. */
static bool opening_sets_health(struct text entries)
{
    struct entry_reader reader = {.bytes = {entries.bytes, entries_opening(entries)}};
    for (const struct entry *entry; (entry = entry_read(&reader));)
        if (entry_acts_now(entry, ENTRY_SET) && entry->set->given.has[SETTING_HEALTH])
            return true;
    return false;
}

struct variant_reader variant_reader_of(const struct variant *variant, struct text entries)
{
    return (struct variant_reader){
        .variant = variant,
        .source.bytes = entries,
        .length = entries.length,
        .defers_health =
            variant && variant->held.given.has[SETTING_HEALTH] && opening_sets_health(entries),
        .first_rate = variant && variant->rate > 0 ? variant_first_rate(variant, entries) : NAN};
}

static void take_end(const struct variant *variant, struct pool_change *change)
{
    const doubt_set doubts = doubts_of_change(change);
    if (doubts == DOUBT_WORKERS && variant->workers > 0) {
        change->attributes.workers = variant->workers;
        change->attributes.most_workers = 0;
    } else if (doubts == DOUBT_WORKERS && variant->is_hopeful) {
        change->attributes.workers = change->attributes.most_workers;
    }
    if (doubts == DOUBT_FAULT_END && (variant->is_hopeful || variant->ends_early))
        change->fault.span = change->fault.least_span;
}

static void rewrite_start(struct variant_reader *reader, struct start *start)
{
    const struct variant *variant = reader->variant;
    const struct server_attributes *like = variant->ideal;
    struct setting_change at_start = variant->held;
    at_start.given.has[SETTING_HEALTH] &= !reader->defers_health;
    settings_apply(&start->settings, &at_start);
    settings_apply(&start->own.settings, &at_start);
    start->own.rules_named = start->own.rules_named || variant->held.picks_rules;
    if (like)
        start->plan = pool_plan_of(variant->servers, &like->capacity, like->has_capacity ? 1 : 0);
    if (variant->lineup)
        lineup_rewrite_start(variant->lineup, &reader->cursor, &start->plan);
    if (variant->held.resizes_pool)
        start->plan = pool_plan_of(start->plan.count, &variant->held.values.capacity, 1);
    /* A start gives the servers their capacity, and this the rest of what they are like. */
    if (like) {
        reader->owed = (struct pool_change){.action = POOL_SERVER, .attributes = *like};
        reader->owed.attributes.has_capacity = false;
        take_end(variant, &reader->owed);
        reader->owed.count = attributes_any(&reader->owed.attributes) ? variant->servers : 0;
    }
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
static bool rewrite_set(struct variant_reader *reader, struct setting_change *change)
{
    const struct setting_change *held = &reader->variant->held;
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
    if (reader->defers_health && change->given.has[SETTING_HEALTH]) {
        restated.given.has[SETTING_HEALTH] = true;
        reader->defers_health = false;
    }
    settings_apply(&change->values, &restated);
    change->given = settings_either(settings_without(change->given, held->given), restated.given);
    change->given.has[SETTING_CAPACITY] |= change->resizes_pool;
    return change->from_defaults || settings_any(change->given);
}

static bool rewrite_change(struct variant_reader *reader, struct entry *entry)
{
    const struct variant *variant = reader->variant;
    const struct lineup *lineup = variant->lineup;
    struct pool_change *change = &entry->change;
    take_end(variant, change);
    change->attributes.has_capacity =
        change->attributes.has_capacity && !variant->held.resizes_pool;
    if (!lineup)
        return !variant->ideal;
    const bool shapes =
        lineup_is_shaped_by(lineup, entry, reader->length - reader->source.bytes.length);
    const bool is_left =
        lineup_rewrite_change(lineup, &reader->cursor, shapes, change, &reader->owed);
    reader->is_essential = is_left && shapes && variant->servers > 0;
    return is_left;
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

/* The first stream gets the very number that was asked for. */
static double scaled(const struct variant_reader *reader, double rate)
{
    if (rate == reader->first_rate)
        return reader->variant->rate;
    return rate > 0 ? fmin(fmax(rate * reader->variant->rate / reader->first_rate, 1e-9), 1e9) : 0;
}

static void rewrite_rate(struct variant_reader *reader)
{
    struct entry *entry = &reader->source.entry;
    struct traffic *traffic = &entry->traffic;
    const double rate = isnan(reader->first_rate) ? NAN : rate_of(entry);
    if (!isfinite(rate))
        return;
    if (entry->kind == ENTRY_TRACE) {
        const struct trace *trace = &entry->trace.held->trace;
        entry->trace.faster = scaled(reader, rate) *
                              micros_to_seconds(trace->requests[trace->count - 1].start) /
                              own_requests(trace);
    } else if (traffic->ramps) {
        traffic->rate = scaled(reader, traffic->rate);
        traffic->final_rate = scaled(reader, traffic->final_rate);
    } else {
        *(traffic->rate > 0 ? &traffic->rate : &traffic->imposed_rate) = scaled(reader, rate);
    }
}

static double next_log_speedup(const struct variant_reader *reader)
{
    struct variant_reader ahead = {.variant = reader->variant,
                                   .source.bytes = reader->source.bytes,
                                   .first_rate = reader->first_rate};
    for (struct entry *entry; (entry = entry_read(&ahead.source));) {
        if (entry->kind != ENTRY_TRACE)
            continue;
        const double before = entry->trace.faster;
        amend(reader->variant, entry);
        rewrite_rate(&ahead);
        return entry->trace.faster / before;
    }
    return 1;
}

/* A fault that was found in a log begins among the same requests, however fast they come. */
static void follow_log(struct variant_reader *reader, struct entry *entry)
{
    if (!entry->change.fault.is_logged || !entry->is_scheduled || !entry->at.from_now)
        return;
    if (reader->log_speedup == 0)
        reader->log_speedup = next_log_speedup(reader);
    if (reader->log_speedup != 1)
        entry->at.time = micros_round((double)entry->at.time / reader->log_speedup);
}

/* False if nothing of the entry is left. */
static bool rewrite(struct variant_reader *reader)
{
    const struct variant *variant = reader->variant;
    struct entry_reader *source = &reader->source;
    struct entry *entry = &source->entry;

    amend(variant, entry);
    switch (entry->kind) {
    case ENTRY_START:
        rewrite_start(reader, &source->large.start);
        return true;
    case ENTRY_SET:
        return !entry_acts_now(entry, ENTRY_SET) || rewrite_set(reader, &source->large.set);
    case ENTRY_POOL:
        follow_log(reader, entry);
        return rewrite_change(reader, entry);
    case ENTRY_ROLLOUT:
        /* A stand-in is a server that has yet to be added, so it takes no turn. */
        return !variant->ideal && !(reader->cursor.has_stand_in && entry->rollout.surge == 0);
    case ENTRY_AUTOSCALE:
        return !variant->ideal && !variant->fixes_size;
    case ENTRY_CONNECT:
        rewrite_user(&variant->held, &entry->connect.user);
        return true;
    case ENTRY_TRAFFIC:

    case ENTRY_TRACE:
        reader->log_speedup = 0;
        rewrite_rate(reader);
        return true;
    default:
        return true;
    }
}

struct entry *variant_read(struct variant_reader *reader)
{
    reader->is_essential = reader->owed.count > 0;
    if (reader->cursor.has_more) {
        lineup_next_target(reader->variant->lineup, &reader->cursor, &reader->source.entry.change);
        reader->source.entry.opens = ENTRY_CONTINUES;
        return &reader->source.entry;
    }
    if (reader->is_essential) {
        reader->source.entry = (struct entry){.kind = ENTRY_POOL,
                                              .opens = ENTRY_CONTINUES,
                                              .origin = reader->source.entry.origin,
                                              .change = reader->owed};
        reader->owed.count = 0;
        return &reader->source.entry;
    }
    struct entry *entry = entry_read(&reader->source);
    while (entry && reader->variant && !rewrite(reader))
        entry = entry_read(&reader->source);
    return entry;
}
