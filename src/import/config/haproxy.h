/* HAProxy's configuration, in four steps: lines become directives (haproxy_lines.c), the sections
 * that bear on one backend are found (haproxy.c), their directives are gathered into a proxy
 * (haproxy_proxy.c), and that is put into lbsh's terms (haproxy_settings.c). The rules, the
 * algorithm and the checks have a file each. */
#ifndef LBSH_IMPORT_CONFIG_HAPROXY_H
#define LBSH_IMPORT_CONFIG_HAPROXY_H

#include "import/config/description.h"

extern const struct importer haproxy_importer;

bool haproxy_split(struct config_parser *parser, struct text text);

/* A switch is 0 or 1. */
enum server_option {
    OPTION_WEIGHT,
    OPTION_MAXCONN,
    OPTION_MINCONN,
    OPTION_MAXQUEUE,
    OPTION_BACKUP,
    OPTION_DISABLED,
    OPTION_CHECK,
    OPTION_TRACK,
    OPTION_AGENT,
    OPTION_INTER,
    OPTION_FASTINTER,
    OPTION_DOWNINTER,
    OPTION_FALL,
    OPTION_RISE,
    OPTION_SLOWSTART,
    OPTION_OBSERVE, /* the kinds of failure */
    OPTION_ERROR_LIMIT,
    OPTION_ON_ERROR, /* enum on_error */
    OPTION_SHUTS_SESSIONS,
    OPTION_REDIR,
    OPTION_RESOLVERS,
    OPTION_ID,
    OPTION_HASH_KEY,    /* other than id */
    OPTION_INIT_STATE,  /* other than up */
    OPTION_HEALTHCHECK, /* `from` has the section's name */
    OPTION_SSL,
    OPTION_CHECK_SSL,
    OPTION_CHECK_PORT, /* or an address of the check's own */
    OPTION_COUNT
};

/* A `server` or `server-template`, with what `default-server` had said by then. */
struct server_line {
    directive_id id;
    bool is_template;
    int64_t first, last; /* the numbers of a template */
    struct config_value options[OPTION_COUNT];
};

enum haproxy_algorithm {
    BALANCE_DEFAULT = -1, /* which depends on the version */
    BALANCE_ROUNDROBIN,
    BALANCE_STATIC_RR,
    BALANCE_LEASTCONN,
    BALANCE_FIRST,
    BALANCE_RANDOM,
    BALANCE_SOURCE,
    BALANCE_URI,
    BALANCE_OTHER_HASH,
};

/* The maxconn of a frontend's `bind` lines. */
struct bind_limits {
    struct config_value total;
    bool any_unlimited;
};

/* What a health check does. Zeroed, it only connects. */
struct check_script {
    bool has_protocol;  /* as under option httpchk */
    bool follows_steps; /* option tcp-check */
    bool expects;       /* one of those steps waits for an answer */
    directive_id role;  /* that asks for a server's role, as in /primary */
};

static inline bool check_script_asks(struct check_script script)
{
    return script.has_protocol || (script.follows_steps && script.expects);
}

/* Takes in a directive of a proxy or of a healthcheck section, if it is about the checks. */
void check_script_take(const struct config_parser *parser, struct check_script *script,
                       directive_id id);

/* What the rules of a backend and of its front ends say. */
struct rule_findings {
    int64_t limit; /* the maxconn of all the front ends together, or 0 if one has none */

    bool has_upgrade_rule; /* one that sends WebSockets here, or one of the backend's about them */
    bool has_other_requests; /* something else sends requests here */
    bool spares_posts;       /* from retries, once they have been sent */
    bool spares_all;
    bool may_skip_sparing;    /* an allow comes before such a rule, or before any new one */
    directive_id spares_some; /* the rule that spares requests other than POSTs */
};

/* Reads the rules from `header` to `end`, and warns of those that are left out. */
void haproxy_follow_rules(struct config_parser *parser, directive_id header, directive_id end,
                          struct rule_findings *findings);

/* A section, on top of its defaults. */
struct proxy {
    struct config_value algorithm, draws, consistent, balance_factor, leaves_full_server;
    struct config_value uri_length, uri_depth; /* 0 for no limit */
    struct config_value http, all_backups, prefers_last, disabled;
    struct config_value connect_timeout, queue_timeout, server_timeout, tunnel_timeout,
        check_timeout;
    struct config_value retries, retry_on;
    struct config_value redispatch; /* its argument: -1 without one, and 0 for no redispatch */
    struct config_value maxconn, rate_limit, processes;
    struct bind_limits binds;
    struct check_script checks;
    directive_id persistence;
    directive_id log_format;
    struct server_line default_server;
    struct server_line *lines;
    size_t line_count, line_capacity;
    size_t server_count;
};

/* With HAProxy's own defaults. Free its `lines` after use. */
struct proxy proxy_initial(void);

/* Take in one directive of a proxy's section, or of `global`. */
bool proxy_take(struct config_parser *parser, struct proxy *proxy, directive_id id);
bool proxy_take_global(struct config_parser *parser, struct proxy *global, directive_id id);

/* Whether a directive opens a section. */
bool haproxy_is_header(const struct config_parser *parser, directive_id id);

bool haproxy_describe(struct config_parser *parser, directive_id section,
                      const struct proxy *backend, const struct proxy *global,
                      const struct rule_findings *rules);

/* Two parts of that: the policy, after the last server, and the checks, if any server has them. */
void haproxy_describe_policy(struct config_parser *parser, directive_id section,
                             const struct proxy *backend, bool queues);
bool haproxy_describe_checks(struct config_parser *parser, const struct proxy *backend);

static inline bool server_line_is_checked(const struct server_line *line)
{
    return line->options[OPTION_CHECK].number || line->options[OPTION_TRACK].number;
}

/* The first directive that gives a server this option, other than as 0. */
directive_id proxy_first_with(const struct proxy *backend, enum server_option option);

/* What most of the servers have, or most of the checked ones. It warns if they differ. */
struct config_value proxy_commonest(struct config_parser *parser, const struct proxy *backend,
                                    enum server_option option, bool of_checked, const char *what);

#endif
