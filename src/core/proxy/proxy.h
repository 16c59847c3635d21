/* The rules of one real program, or of the plain model. Each is one file that defines one record.
 * The request path asks the record, and never tests its name. */
#ifndef LBSH_CORE_PROXY_PROXY_H
#define LBSH_CORE_PROXY_PROXY_H

#include "core/settings/failures.h"
#include "core/settings/settings.h"

enum backup_rule {
    BACKUPS_WHEN_NO_ROOM, /* all of them, whenever no other server can take a try */
    BACKUPS_WHEN_NONE_UP,
    FIRST_BACKUP_WHEN_NONE_UP,
};

/* Where a request goes that has tried some servers already. */
enum avoidance {
    AVOIDS_NONE,
    AVOIDS_TRIED,  /* if another has room */
    AVOIDS_LAST,   /* likewise */
    FORBIDS_TRIED, /* and after a backup, all but the backups */
    PREFERS_LAST,  /* if that has room */
};

/* What the settings come to under a record's rules. A time of 0 is off. */
struct proxy_terms {
    micros try_timeout;     /* from the client's sending to the end */
    micros silence_timeout; /* on a server, until its answer begins or goes on */
    micros stream_timeout;  /* the same, in a stream that has begun */
    micros connect_timeout; /* the same, on a server that is unreachable */
    bool knows_streams;     /* it tells an answer that has begun from one that has not */
    bool streams;           /* a request that does not say is one */

    micros queue_timeout;
    uint32_t front_limit; /* requests inside at once, or UNLIMITED */
    /* A server has a queue of its own, which it serves even while it is out of service. It takes
     * waiters only when it ends a try or comes up. */
    bool own_queues;
    bool empties_queue_of_doubted; /* that queue is then balanced afresh */

    enum backup_rule backups;
    enum avoidance avoidance;
    bool client_retries; /* so a retry passes the rate limit again */

    bool checks_only_connect;
    micros check_when_changing; /* the intervals, where they differ from the usual one */
    micros check_when_down;
};

/* What a record is told of a try that has ended. */
struct try_end {
    enum try_outcome outcome;
    failure_set kinds;
    micros now;
    uint32_t servers; /* that have not been taken down or drained */
    bool is_alone;    /* the pool has no other server at all */

    /* Of a failure. */
    bool reached_server;
    bool was_sent; /* it had a connection there */
    bool answer_had_begun;
    bool is_post;
    bool server_is_doubted;
    uint32_t retries; /* so far */
    uint32_t actives; /* the servers in service that are no backups */
    bool is_retried;  /* only for `hear_of_end` */
};

enum retry_place {
    RETRY_NOT,
    RETRY_AFRESH,       /* by the policy, and the terms' avoidance */
    RETRY_IN_SLOT,      /* on the same server, whose count includes it while it waits */
    RETRY_WITHOUT_SLOT, /* on the same server, whose count includes it no more */
};

struct retry_plan {
    enum retry_place place;
    micros wait;
    bool jitters;      /* the wait is drawn from 0 to that */
    const char *words; /* a clause for WHY; or NULL, if there is nothing to add */
};

/* What a balancer remembers of the tries that it sent to a server. Zeroed, there were none. */
struct track_record {
    micros rests_until; /* if not 0, the server is ejected */
    micros looked_at;   /* these two are for the record's own use */
    micros failed_at;
    uint32_t failures;
};

/* What tries can do to a server's checks. */
struct check_penalty {
    bool hastens;
    uint32_t fails;   /* this many checks count as failed */
    uint32_t leaving; /* if not 0, more do, until so many are left to fail */
};

struct proxy {
    const char *title;            /* as its makers write it; NULL for the plain model */
    const char *failures_counted; /* "in a row" */
    struct setting_set reads;     /* those of SETTINGS_OF_PROXIES that it heeds */
    struct setting_set replaces;  /* other settings, which its own rules override */

    struct proxy_terms (*terms)(const struct settings *settings);
    struct retry_plan (*plan_retry)(const struct settings *settings, const struct try_end *end);

    /* These two are called only while `eject` is on. The second may be NULL. */
    struct check_penalty (*hear_of_end)(const struct settings *settings, const struct try_end *end,
                                        struct track_record *record);
    void (*hear_of_choice)(const struct settings *settings, micros now,
                           struct track_record *record);
};

extern const struct proxy *const proxies[PROXY_COUNT];

static inline const struct proxy *proxy_of(const struct settings *settings)
{
    return proxies[settings->proxy];
}

/* Whether a setting has a say under that record. */
bool proxy_heeds(const struct proxy *proxy, enum setting_id id);

/* How many retries the settings allow a request. */
uint32_t proxy_retries(const struct settings *settings, const struct try_end *end);

#endif
