#include "study/variant.h"

#include "core/rules.h"

void variant_amend(struct variant *variant, struct amendment amendment)
{
    size_t place = variant->amendment_count++;
    for (; place > 0 && variant->amendments[place - 1].option > amendment.option; place--)
        variant->amendments[place] = variant->amendments[place - 1];
    variant->amendments[place] = amendment;
}

/* Copies out what the entry that was read last has of options; false if it has none. */
static bool order_of(const struct entry_reader *source, enum order_kind *kind, union order *order)
{
    const struct entry *entry = &source->entry;
    const bool of_pool = entry->kind == ENTRY_POOL || entry->kind == ENTRY_AT;
    const enum pool_action action = of_pool ? entry->pool.change.action : POOL_UP;
    if (entry->kind == ENTRY_TRAFFIC || entry->kind == ENTRY_AT_TRAFFIC) {
        *kind = ORDER_TRAFFIC;
        order->traffic = source->large.traffic;
    } else if (entry->kind == ENTRY_TRACE) {
        *kind = ORDER_REPLAY;
        order->faster = entry->trace.faster;
    } else if (entry->kind == ENTRY_ROLLOUT) {
        *kind = ORDER_ROLLOUT;
        order->rollout = source->large.rollout;
    } else if (action == POOL_ADD || action == POOL_SERVER || action == POOL_FAULT) {
        static const enum order_kind kinds[] = {
            [POOL_ADD] = ORDER_ADD, [POOL_SERVER] = ORDER_SERVER, [POOL_FAULT] = ORDER_FAULT};
        *kind = kinds[action];
        order->change = entry->pool.change;
    } else {
        return false;
    }
    return true;
}

static void amend_order(const struct variant *variant, enum order_kind kind, union order *order)
{
    for (size_t i = 0; i < variant->amendment_count; i++) {
        const struct amendment *amendment = &variant->amendments[i];
        if (amendment->option->kind == kind && option_fits(amendment->option, order))
            option_put(amendment->option, &amendment->value, order);
    }
}

static void amend_entry(const struct variant *variant, struct entry_reader *source)
{
    enum order_kind kind = ORDER_TRAFFIC;
    union order order;
    if (variant->amendment_count == 0 || !order_of(source, &kind, &order))
        return;
    amend_order(variant, kind, &order);
    if (kind == ORDER_TRAFFIC)
        source->large.traffic = order.traffic;
    else if (kind == ORDER_REPLAY)
        source->entry.trace.faster = order.faster;
    else if (kind == ORDER_ROLLOUT)
        source->large.rollout = order.rollout;
    else
        source->entry.pool.change = order.change;
}

static bool read_order(const struct variant *variant, struct entry_reader *source,
                       enum order_kind wanted, union order *order)
{
    for (enum order_kind kind = wanted; entry_read(source);) {
        if (order_of(source, &kind, order) && kind == wanted) {
            amend_order(variant, kind, order);
            return true;
        }
    }
    return false;
}

bool variant_first_order(const struct variant *variant, struct text entries,
                         const struct order_option *option, union order *order, struct error *error)
{
    struct entry_reader source = {.bytes = entries};
    while (read_order(variant, &source, option->kind, order))
        if (option_fits(option, order))
            return true;
    return FAIL(error, "%s matches no command: the scenario has no %s%s%s", option->key,
                order_verbs[option->kind], option->scope ? " " : "",
                option->scope ? option->scope->words : "");
}

/* Whether a later amendment takes the place of this one, as gap= does that of rate=. */
static bool is_undone(const struct amendment *amendment, const union order *order)
{
    const union option_value left = option_get(amendment->option, order);
    return strcmp(option_text(amendment->option, &left).text,
                  option_text(amendment->option, &amendment->value).text) != 0;
}

bool variant_check(const struct variant *variant, struct text entries, struct error *error)
{
    struct entry_reader source = {.bytes = entries};
    union order order;
    for (size_t i = 0; i < variant->amendment_count; i++) {
        const struct amendment *amendment = &variant->amendments[i];
        if (!variant_first_order(variant, entries, amendment->option, &order, error))
            return false;
        if (is_undone(amendment, &order))
            return FAIL(error, "%s does not go with the other keys: one of them takes its place",
                        amendment->option->key);
    }
    while (variant->amendment_count > 0 && read_order(variant, &source, ORDER_TRAFFIC, &order))
        if (!traffic_check(&order.traffic, error))
            return false;
    return true;
}

static void rewrite_start(struct variant_reader *reader, struct start *start)
{
    const struct variant *variant = reader->variant;
    const struct pool_change *like = &variant->like.description;
    settings_apply(&start->settings, &variant->held);
    settings_apply(&start->own.settings, &variant->held);
    start->own.rules_named = start->own.rules_named || variant->held.picks_rules;
    if (variant->servers > 0)
        start->plan = pool_plan_of(variant->servers, &like->capacity, like->has_capacity ? 1 : 0);
    if (variant->lineup)
        lineup_rewrite_start(variant->lineup, &reader->cursor, &start->plan);
    if (variant->held.resizes_pool)
        start->plan = pool_plan_of(start->plan.count, &variant->held.values.capacity, 1);
    /* A start gives the servers their capacity, and this the rest of what they are like. */
    if (like->weight > 1 || like->speed > 0 || like->workers > 0)
        reader->owed = (struct pool_change){.action = POOL_SERVER,
                                            .count = variant->servers,
                                            .weight = like->weight,
                                            .workers = like->workers,
                                            .speed = like->speed};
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
    const size_t opening = variant->lineup ? variant->lineup->opening : variant->like.opening;
    const bool shapes =
        reader->length - source->bytes.length <= opening && entry->kind == ENTRY_POOL;
    amend_entry(variant, source);
    switch (entry->kind) {
    case ENTRY_START:
        rewrite_start(reader, &source->large.start);
        return true;
    case ENTRY_SET:
        return rewrite_set(&variant->held, &source->large.set);
    case ENTRY_POOL:
    case ENTRY_AT:
        return rewrite_change(variant, shapes, &entry->pool.change) &&
               (!variant->lineup || lineup_rewrite_change(variant->lineup, &reader->cursor, shapes,
                                                          &entry->pool.change, &reader->owed));
    case ENTRY_ROLLOUT:
        /* A stand-in is a server that has yet to be added, so it takes no turn. */
        return !variant->fixed_pool && !(reader->cursor.has_stand_in && entry->rollout->surge == 0);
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
    reader->is_added = reader->owed.count > 0;
    if (reader->is_added) {
        reader->source.entry = (struct entry){.kind = ENTRY_POOL,
                                              .opens = ENTRY_CONTINUES,
                                              .origin = reader->source.entry.origin,
                                              .pool.change = reader->owed};
        reader->owed.count = 0;
        return &reader->source.entry;
    }
    struct entry *entry = entry_read(&reader->source);
    while (entry && reader->variant && !rewrite(reader))
        entry = entry_read(&reader->source);
    return entry;
}
