/* The settings of the simulation, and the rule sets, which are named bundles of them. One record
 * a setting drives parsing, listing, completion and HELP. */
#ifndef LBSH_CORE_SETTINGS_SETTINGS_H
#define LBSH_CORE_SETTINGS_SETTINGS_H

#include "base/buffer.h"
#include "base/parameter.h"
#include "core/ids.h"
#include "core/settings/failures.h"

enum reroute_order { REROUTE_BY_ID, REROUTE_BY_ARRIVAL, REROUTE_OLDEST };
enum dialect { DIALECT_PLAIN, DIALECT_JUPYTER };
enum duplicate_id { DUPLICATE_ERROR, DUPLICATE_IGNORE, DUPLICATE_REPEAT };
enum shutdown_mode { SHUTDOWN_TEMPORARY, SHUTDOWN_PERMANENT };
enum rules_id { RULES_RESTART, RULES_FAILOVER, RULES_DISPATCH, RULES_JUPYTER, RULES_COUNT };

enum discipline { DISCIPLINE_FIFO, DISCIPLINE_LIFO, DISCIPLINE_SHARING };
enum ties { TIES_LOWEST, TIES_RANDOM };
enum elsewhere { ELSEWHERE_OFF, ELSEWHERE_ON, ELSEWHERE_NEVER };
enum abandoned { ABANDONED_FINISH, ABANDONED_SKIP, ABANDONED_CANCEL };
enum proxy_id { PROXY_OFF, PROXY_HAPROXY, PROXY_NGINX, PROXY_COUNT };
enum rate_by { RATE_BY_ALL, RATE_BY_OBJECT, RATE_BY_CLASS };
enum health_kind { HEALTH_HTTP, HEALTH_TCP };
enum on_error {
    ON_ERROR_FAIL_CHECK,
    ON_ERROR_FASTINTER,
    ON_ERROR_SUDDEN_DEATH,
    ON_ERROR_MARK_DOWN
};

struct settings {
    const struct policy *policy;
    enum rules_id rules; /* the bundle picked last */
    enum reroute_order reroute_order;
    uint32_t first_server;
    uint32_t capacity; /* of a server that was given none */
    enum dialect dialect;
    enum duplicate_id duplicate_id;
    enum shutdown_mode shutdown;
    bool reroute_to_self;
    bool sticky;

    uint64_t seed;
    uint32_t choices;
    uint32_t points;
    uint32_t bound; /* in millionths */

    /* From here on, a time, a count or a distribution of 0 is off. */
    uint32_t workers;
    micros stale;
    struct distribution reconnect;
    struct distribution max_age;

    enum discipline discipline;
    uint32_t server_queue; /* or UNLIMITED */

    micros queue_timeout;
    micros ewma_decay;
    micros keepalive;
    uint32_t queue;
    uint32_t balancers;
    enum ties ties;
    bool choices_distinct;

    bool health_uses_worker;
    micros health;
    micros health_timeout; /* 0: the interval */
    uint32_t health_fall;
    uint32_t health_rise;
    double panic;
    uint32_t eject;
    failure_set eject_on;
    micros eject_time;
    micros slow_start;

    micros timeout;
    micros retry_backoff;
    micros hedge;
    double retry_budget;
    enum abandoned abandoned;
    uint32_t retries; /* or UNLIMITED: one for each other server */
    failure_set retry_on;
    enum elsewhere retry_elsewhere;
    bool retry_jitter;
    bool retry_resample;
    double demand;
    enum proxy_id proxy;
    uint32_t redispatch; /* every so many retries; UNLIMITED for the last one */
    micros connect_timeout;
    micros stream_timeout;
    micros health_fast;
    micros health_down;
    enum health_kind health_kind;
    enum on_error on_error;
    enum open_switch retry_posts;
    uint32_t front_maxconn;
    bool streams;
    bool all_backups;
    micros cold_start;
    double eject_max; /* or SHARE_OFF */
    double rate_limit;
    uint32_t rate_burst; /* UNLIMITED stands for a second's worth */
    enum rate_by rate_by;
};

enum setting_id {
    SETTING_POLICY,
    SETTING_REROUTE_ORDER,
    SETTING_REROUTE_TO_SELF,
    SETTING_FIRST_SERVER,
    SETTING_CAPACITY,
    SETTING_STICKY,
    SETTING_DIALECT,
    SETTING_DUPLICATE_ID,
    SETTING_SHUTDOWN,
    SETTING_SEED,
    SETTING_CHOICES,
    SETTING_POINTS,
    SETTING_BOUND,
    SETTING_WORKERS,
    SETTING_STALE,
    SETTING_RECONNECT,
    SETTING_MAX_AGE,
    SETTING_DISCIPLINE,
    SETTING_SERVER_QUEUE,
    SETTING_QUEUE,
    SETTING_QUEUE_TIMEOUT,
    SETTING_BALANCERS,
    SETTING_TIES,
    SETTING_CHOICES_DISTINCT,
    SETTING_EWMA_DECAY,
    SETTING_KEEPALIVE,
    SETTING_HEALTH,
    SETTING_HEALTH_FALL,
    SETTING_HEALTH_RISE,
    SETTING_HEALTH_TIMEOUT,
    SETTING_HEALTH_USES_WORKER,
    SETTING_PANIC,
    SETTING_EJECT,
    SETTING_EJECT_TIME,
    SETTING_EJECT_ON,
    SETTING_SLOW_START,
    SETTING_TIMEOUT,
    SETTING_ABANDONED,
    SETTING_RETRIES,
    SETTING_RETRY_ON,
    SETTING_RETRY_ELSEWHERE,
    SETTING_RETRY_BACKOFF,
    SETTING_RETRY_JITTER,
    SETTING_RETRY_BUDGET,
    SETTING_HEDGE,
    SETTING_RETRY_RESAMPLE,
    SETTING_DEMAND,
    SETTING_PROXY,
    SETTING_STREAMS,
    SETTING_STREAM_TIMEOUT,
    SETTING_RETRY_POSTS,
    SETTING_CONNECT_TIMEOUT,
    SETTING_REDISPATCH,
    SETTING_ALL_BACKUPS,
    SETTING_FRONT_MAXCONN,
    SETTING_HEALTH_KIND,
    SETTING_HEALTH_FAST,
    SETTING_HEALTH_DOWN,
    SETTING_ON_ERROR,
    SETTING_COLD_START,
    SETTING_EJECT_MAX,
    SETTING_RATE_LIMIT,
    SETTING_RATE_BURST,
    SETTING_RATE_BY,
    SETTING_COUNT
};

enum setting_group {
    SETTINGS_OF_RULES, /* those that a rule set has a say in */
    SETTINGS_OF_CHOICE,
    SETTINGS_OF_TIME,
    SETTINGS_OF_SERVERS,
    SETTINGS_OF_BALANCERS,
    SETTINGS_OF_HEALTH,
    SETTINGS_OF_CLIENTS,
    SETTINGS_OF_PROXIES,
    SETTINGS_OF_OVERLOAD,
};

/* By enum setting_group, as HELP knows them; ends with NULL. */
extern const char *const setting_group_names[];

/* Some of the settings. A zeroed set is empty. */
struct setting_set {
    bool has[SETTING_COUNT];
};

/* The fields are those of struct settings, and the groups an enum setting_group. A rule set may
 * have defaults of its own. */
extern const struct parameter setting_table[SETTING_COUNT];

/* New values for some of the settings. */
struct setting_change {
    struct setting_set given;
    bool picks_rules;   /* values.rules counts too */
    bool resizes_pool;  /* values.capacity goes to every server, not just those given none */
    bool from_defaults; /* the others go back to the rule set's value or the default */
    struct settings values;
};

/* Finds a setting by its name, in any case. */
bool setting_find(struct text name, enum setting_id *id);

/* Whether it holds from the start of a scenario, and so cannot be scheduled. */
bool setting_shapes_scenario(enum setting_id id);

/* Adds one setting to a change. */
bool setting_parse(enum setting_id id, struct text value, struct setting_change *change,
                   struct error *error);

/* The same, where a policy may also be a Lua file. */
struct policy_loader;
bool setting_parse_or_load(enum setting_id id, struct text value, struct policy_loader *loader,
                           struct setting_change *change, struct error *error);

/* A number, or "unlimited". */
bool capacity_parse(struct text text, uint32_t *capacity, struct error *error);
struct numeral capacity_text(uint32_t capacity);

/* The value as setting_parse reads it. */

struct parameter_text setting_text(enum setting_id id, const struct settings *settings);

/* " key=value", quoted as SET needs it. */
struct setting_option {
    char text[sizeof(struct parameter_text) + 64];
};
struct setting_option setting_option(enum setting_id id, const struct settings *settings);

/* Appends that for each setting of the set. */
void settings_write(struct buffer *out, struct setting_set set, const struct settings *settings);

struct settings settings_initial(void);

/* Those whose values differ. */
struct setting_set settings_differences(const struct settings *a, const struct settings *b);

struct setting_set settings_of(enum setting_group group);
struct setting_set settings_all(void);
struct setting_set settings_either(struct setting_set a, struct setting_set b);
struct setting_set settings_both(struct setting_set a, struct setting_set b);
struct setting_set settings_without(struct setting_set set, struct setting_set others);
bool settings_any(struct setting_set set);

void settings_apply(struct settings *settings, const struct setting_change *change);

#endif
