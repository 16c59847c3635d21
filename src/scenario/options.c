#include "scenario/options.h"

#include <inttypes.h>

const char *const order_verbs[] = {"TRAFFIC",   "REPLAY", "FAULT", "ROLLOUT",
                                   "AUTOSCALE", "SERVER", "ADD",   NULL};

static bool is_closed(const struct entry *entry)
{
    return entry->traffic.clients > 0;
}

static bool is_open(const struct entry *entry)
{
    return !is_closed(entry);
}

static bool is_level(const struct entry *entry)
{
    return !entry->traffic.ramps && !entry->traffic.rates;
}

static bool can_have_rate(const struct entry *entry)
{
    return is_open(entry) && !entry->traffic.rates;
}

static bool is_open_and_level(const struct entry *entry)
{
    return is_open(entry) && is_level(entry);
}

static bool has_gaps(const struct entry *entry)
{
    return is_open_and_level(entry) && entry->traffic.rate == 0;
}

static bool can_be_paced(const struct entry *entry)
{
    return has_gaps(entry) || entry->traffic.rates;
}

static bool can_ramp(const struct entry *entry)
{
    return can_have_rate(entry) && !has_gaps(entry) && entry->traffic.count == 0;
}

static bool has_objects(const struct entry *entry)
{
    return entry->traffic.objects > 0;
}

static bool is_fault(const struct entry *entry)
{
    return entry->change.fault.kind != FAULT_OFF;
}

static bool is_slow(const struct entry *entry)
{
    return entry->change.fault.kind == FAULT_SLOW;
}

static bool errs(const struct entry *entry)
{
    return entry->change.fault.kind == FAULT_ERRORS;
}

static bool hangs(const struct entry *entry)
{
    return entry->change.fault.kind == FAULT_HANG;
}

static bool accepts(const struct entry *entry)
{
    const struct fault *fault = &entry->change.fault;
    return is_fault(entry) && !fault_refuses(fault->kind) && !fault->unreachable;
}

static bool has_workers(const struct entry *entry)
{
    return entry->change.attributes.workers > 0;
}

static bool scales(const struct entry *entry)
{
    return entry->autoscale.target > 0;
}

static bool always(const struct entry *entry)
{
    (void)entry;
    return true;
}

static bool has_span(const struct entry *entry)
{
    const struct traffic *traffic = &entry->traffic;
    return traffic->rates ? traffic->span != rate_table_span(traffic->rates) : traffic->count == 0;
}

static bool has_rate(const struct entry *entry)
{
    return !has_gaps(entry);
}

static bool ramps(const struct entry *entry)
{
    return entry->traffic.ramps;
}

static bool ends(const struct entry *entry)
{
    return entry->change.fault.span != FOREVER;
}

static bool has_capacity(const struct entry *entry)
{
    return entry->change.attributes.has_capacity;
}

static bool has_backup(const struct entry *entry)
{
    return entry->change.attributes.has_backup;
}

static const struct option_scope closed_loops = {is_closed, "with clients="};
static const struct option_scope open_loops = {is_open, "without clients="};
static const struct option_scope own_rates = {can_have_rate, "without clients= or rates="};
static const struct option_scope no_ramps = {is_level, "without final-rate= or rates="};
static const struct option_scope level_rates = {is_open_and_level,
                                                "without clients=, final-rate= or rates="};
static const struct option_scope gaps = {can_be_paced, "with gap= or rates="};
static const struct option_scope timed_rates = {can_ramp, "with rate= and for="};
static const struct option_scope objects = {has_objects, "with objects="};
static const struct option_scope faults = {is_fault, "other than off"};
static const struct option_scope slowness = {is_slow, "with slow="};
static const struct option_scope scaling = {scales, "other than off"};
static const struct option_scope hang = {hangs, "with hang"};
static const struct option_scope errors = {errs, "with errors="};
static const struct option_scope accepting = {accepts, "that accepts connections"};
static const struct option_scope own_workers = {has_workers, "with workers="};

static void drop_span(struct entry *entry)
{
    entry->traffic.span = 0;
}

static void drop_count(struct entry *entry)
{
    entry->traffic.count = 0;
}

static void drop_gap(struct entry *entry)
{
    entry->traffic.gap = (struct distribution){0};
    entry->traffic.imposed_rate = 0;
}

static void drop_rate(struct entry *entry)
{
    entry->traffic.rate = 0;
}

static void mark_ramp(struct entry *entry)
{
    entry->traffic.ramps = true;
}

static void mark_capacity(struct entry *entry)
{
    entry->change.attributes.has_capacity = true;
}

static void settle_workers(struct entry *entry)
{
    entry->change.attributes.most_workers = 0;
}

static void settle_span(struct entry *entry)
{
    entry->change.fault.least_span = 0;
}

static void mark_backup(struct entry *entry)
{
    entry->change.attributes.has_backup = true;
}

/* clang-format off */

/* What follows the field goes into the parameter. */
#define OPTION(of, prefix, name, is, field, ...) \
    .key = prefix "." name, .verb = VERB_##of, \
    .parameter = {PARAMETER(name, is, struct entry, field), __VA_ARGS__}
#define TRAFFIC(name, is, field, ...) OPTION(TRAFFIC, "traffic", name, is, traffic.field, __VA_ARGS__)
#define FAULT(name, is, field, ...) OPTION(FAULT, "fault", name, is, change.fault.field, __VA_ARGS__)
#define ROLLOUT(name, is, field, ...) OPTION(ROLLOUT, "rollout", name, is, rollout.field, __VA_ARGS__)

#define AUTOSCALE(name, is, field, ...) \
    OPTION(AUTOSCALE, "autoscale", name, is, autoscale.field, __VA_ARGS__), .scope = &scaling
#define ATTRIBUTES(of, prefix) \
    {OPTION(of, prefix, "capacity", COUNT, change.attributes.capacity, .most = MAX_CAPACITY, \
            .keywords = KEYWORDS("unlimited"), .noun = "a capacity", \
            .summary = "the most connections that it takes"), \
     .entails = mark_capacity, .is_given = has_capacity}, \
    {OPTION(of, prefix, "weight", COUNT, change.attributes.weight, .least = 1, .most = MAX_WEIGHT, \
            .summary = "its share, under the policies that weigh")}, \
    {OPTION(of, prefix, "speed", REAL, change.attributes.speed, .least = 1e-6, .most = 1e6, \
            .summary = "how fast it works; 0.5 takes twice as long")}, \
    {OPTION(of, prefix, "workers", COUNT, change.attributes.workers, .least = 1, \
            .most = MAX_CAPACITY, .keywords = KEYWORDS("unlimited"), \
            .summary = "connections that it works on at once, whatever SET says"), \
     .entails = settle_workers}, \
    {OPTION(of, prefix, "most-workers", COUNT, change.attributes.most_workers, .least = 1, \
            .most = MAX_CAPACITY, .keywords = KEYWORDS("unlimited"), \
            .summary = "if its workers are uncertain, the most that it may have"), \
     .scope = &own_workers}, \
    {OPTION(of, prefix, "backup", KEYWORD, change.attributes.backup, .keywords = switch_keywords, \
            .noun = "value", .summary = "whether it is used only when no other has room"), \
     .entails = mark_backup, .is_given = has_backup}, \
    {OPTION(of, prefix, "check", KEYWORD, change.attributes.checked, \
            .keywords = open_switch_keywords, \
            .summary = "with off, it gets no health checks and is always believed up")}, \
    {OPTION(of, prefix, "name", TEXT, change.attributes.name, \
            .summary = "works wherever its number does, and places it on the ring")}

const struct order_option order_options[] = {
    {TRAFFIC("count", COUNT, count, .least = 1, .most = 1e12, .summary = "how many requests come"),
     .is_operand = true, .scope = &no_ramps, .entails = drop_span},
    {TRAFFIC("for", TIME, span, .summary = "how long requests arrive, in place of a count"),
     .entails = drop_count, .is_given = has_span},
    {TRAFFIC("rate", RATE, rate, .least = 1e-9, .most = 1e9, .summary = "Poisson arrivals a second"),
     .scope = &own_rates, .entails = drop_gap, .is_given = has_rate},
    {TRAFFIC("gap", DISTRIBUTION, gap, .summary = "the time between arrivals, in place of a rate"),
     .scope = &level_rates, .entails = drop_rate, .is_given = has_gaps},
    {TRAFFIC("pace", RATE, imposed_rate, .least = 1e-9, .most = 1e9,
             .summary = "scales gap= or rates= to this mean of arrivals a second"),
     .scope = &gaps},
    {TRAFFIC("final-rate", RATE, final_rate, .most = 1e9,
             .summary = "the rate moves evenly to this one"),
     .scope = &timed_rates, .entails = mark_ramp, .is_given = ramps},
    {TRAFFIC("clients", COUNT, clients, .least = 1, .most = MAX_CLIENTS,
             .summary = "a closed loop: each client awaits its answer, then thinks"),
     .scope = &closed_loops},
    {TRAFFIC("think", DISTRIBUTION, gap, .summary = "how long a client thinks before it sends"),
     .scope = &closed_loops, .is_given = always},
    {TRAFFIC("duration", DISTRIBUTION, duration, .summary = "the work of a request"),
     .is_given = always},
    {TRAFFIC("objects", COUNT, objects, .least = 1, .most = TRAFFIC_MAX_OBJECTS,
             .summary = "each request is for one of this many objects"),
     .scope = &open_loops},
    {TRAFFIC("skew", REAL, skew, .most = 100,
             .summary = "the Zipf exponent of objects' popularity; 0 is even"),
     .scope = &objects, .is_given = always},
    {TRAFFIC("class", WORD, class_name, .summary = "a name that gives these requests figures of their own")},
    {TRAFFIC("priority", INTEGER, priority, .least = -MAX_PRIORITY, .most = MAX_PRIORITY,
             .summary = "in the balancer's queue, a higher one goes first")},
    {TRAFFIC("posts", SHARE, posts, .most = 1,
             .summary = "under proxy=, the share that cannot be repeated")},
    {TRAFFIC("stream", KEYWORD, stream, .keywords = open_switch_keywords,
             .summary = "under proxy=, whether they send data for as long as they last")},

    {OPTION(REPLAY, "replay", "faster", REAL, trace.faster, .least = 1e-6, .most = 1e6,
            .initial = "1",
            .summary = "the arrivals come this many times as fast; durations stay")},
    {OPTION(REPLAY, "replay", "stream", KEYWORD, trace.stream, .keywords = open_switch_keywords,
            .summary = "under proxy=, whether they send data for as long as they last")},

    {FAULT("slow", REAL, degree, .least = 1, .most = 1e6,
           .summary = "work takes this many times as long",
           .hint = "slow=3 takes three times as long, and SERVER's speed= makes a server faster"),
     .scope = &slowness},
    {FAULT("errors", SHARE, degree, .most = 1, .summary = "the share that is answered with an error"),
     .scope = &errors, .is_given = always},
    {FAULT("after", TIME, after, .summary = "how long an error takes"), .scope = &errors},
    {FAULT("status", COUNT, status, .least = 400, .most = 599,
           .summary = "the errors' HTTP status; 500 unless given"), .scope = &errors},
    {FAULT("unreachable", KEYWORD, unreachable, .keywords = switch_keywords,
           .summary = "under proxy=, a hung server accepts no connection either"), .scope = &hang},
    {FAULT("for", TIME, span, .summary = "how long the fault lasts"),
     .scope = &faults, .entails = settle_span, .is_given = ends},
    {FAULT("at-least", TIME, least_span, .least = 1,
           .summary = "if that is uncertain, the least that it may last"),
     .scope = &faults},
    {FAULT("passes-checks", KEYWORD, passes_checks, .keywords = switch_keywords,
           .summary = "whether a server that hangs or errs still answers its health checks"),
     .scope = &accepting},
    {FAULT("logged", KEYWORD, is_logged, .keywords = switch_keywords,
           .summary = "FIT found it in a log, so it moves with that log's requests under faster="), .scope = &faults},

    {ROLLOUT("down", TIME, down, .summary = "how long each server is down"), .is_given = always},
    {ROLLOUT("every", TIME, every, .summary = "the time from one batch's turn to the next"),
     .is_given = always},
    {ROLLOUT("batch", COUNT, batch, .least = 1, .most = MAX_SERVERS, .initial = "1",
             .summary = "how many servers restart together")},
    {ROLLOUT("drain", TIME, drain, .summary = "how long each is drained before it goes down")},
    {ROLLOUT("surge", COUNT, surge, .most = MAX_SERVERS,
             .summary = "spare servers, added for the length of the rollout")},
    {ROLLOUT("boot", TIME, boot, .summary = "how long each still refuses connections after its UP")},
    {ROLLOUT("at", MOMENT, at, .initial = "+0", .summary = "when the first turn begins")},

    {AUTOSCALE("target", SHARE, target, .least = 1e-6, .most = 1,
               .summary = "the mean busy share that it keeps the servers near")},
    {AUTOSCALE("max", COUNT, most, .least = 1, .most = MAX_SERVERS,
               .summary = "the most servers in service or booting")},
    {AUTOSCALE("min", COUNT, least, .least = 1, .most = MAX_SERVERS, .initial = "1",
               .summary = "the fewest")},
    {AUTOSCALE("every", TIME, every, .least = 1, .initial = "15s",
               .summary = "how often it looks at the pool")},
    {AUTOSCALE("boot", TIME, boot, .summary = "how long until a new server takes traffic")},
    {AUTOSCALE("hold", TIME, hold, .initial = "5m",
               .summary = "it keeps the most that it wanted within this time")},

    ATTRIBUTES(SERVER, "server"),
    {OPTION(SERVER, "server", "logged-as", TEXT, change.attributes.logged_as,
            .summary = "what a log calls it, if it has been renamed since")},
    ATTRIBUTES(ADD, "add"),
    {0},
};
/* clang-format on */

enum verb entry_verb(const struct entry *entry)
{
    switch (entry->kind) {
    case ENTRY_TRAFFIC:
        return VERB_TRAFFIC;
    case ENTRY_TRACE:
        return VERB_REPLAY;
    case ENTRY_ROLLOUT:
        return VERB_ROLLOUT;
    case ENTRY_AUTOSCALE:
        return VERB_AUTOSCALE;
    case ENTRY_POOL:
        if (entry->change.action == POOL_FAULT)
            return VERB_FAULT;
        if (entry->change.action == POOL_SERVER)
            return VERB_SERVER;
        return entry->change.action == POOL_ADD ? VERB_ADD : VERB_OTHER;
    default:
        return VERB_OTHER;
    }
}

const struct order_option *option_with_key(const char *key)
{
    const struct order_option *option = order_options;
    while (strcmp(option->key, key) != 0)
        option++;
    return option;
}

bool option_fits(const struct order_option *option, const struct entry *entry)
{
    return option->verb == entry_verb(entry) && (!option->scope || option->scope->holds(entry));
}

struct parameter_text option_text(const struct order_option *option, const struct entry *entry)
{
    return parameter_text(&option->parameter, parameter_get(&option->parameter, entry));
}

bool option_is_given(const struct order_option *option, const struct entry *entry)
{
    const struct parameter *parameter = &option->parameter;
    if (!option_fits(option, entry))
        return false;
    if (option->is_given)
        return option->is_given(entry);
    return strcmp(option_text(option, entry).text,
                  parameter_text(parameter, parameter_initial(parameter)).text) != 0;
}

void option_put(const struct order_option *option, union parameter_value value, struct entry *entry)
{
    parameter_put(&option->parameter, value, entry);
    if (option->entails)
        option->entails(entry);
}

bool traffic_check(const struct entry *entry, struct error *error)
{
    const struct traffic *traffic = &entry->traffic;
    if (traffic->gap.law == LAW_FOREVER)
        return FAIL(error, "%s",
                    traffic->clients > 0 ? "a client cannot think forever"
                                         : "a gap cannot be forever");
    return !has_gaps(entry) || traffic->count > 0 || distribution_mean(&traffic->gap) > 0 ||
           FAIL(error, "with gaps of 0 the time never passes; give a count in place of for=");
}

bool autoscale_check(const struct entry *entry, struct error *error)
{
    const struct autoscale *rule = &entry->autoscale;
    return rule->least <= rule->most ||
           FAIL(error, "min=%" PRIu32 " is above max=%" PRIu32, rule->least, rule->most);
}

bool change_check(const struct entry *entry, struct error *error)
{
    const struct server_attributes *given = &entry->change.attributes;
    const struct fault *fault = &entry->change.fault;
    if (entry->change.action == POOL_FAULT)
        return fault->least_span <= fault->span ||
               FAIL(error, "at-least=%s is above for=%s, which is the longest that it may last",
                    micros_text(fault->least_span).text, micros_text(fault->span).text);
    if (given->most_workers > 0 && given->workers == 0)
        return FAIL(error,
                    "most-workers= needs workers= beside it, for the least that it may have");
    return given->most_workers == 0 || given->most_workers >= given->workers ||
           FAIL(error,
                "most-workers=%" PRIu32 " is below workers=%s, which is the least that it may have",
                given->most_workers, option_text(option_with_key("server.workers"), entry).text);
}
