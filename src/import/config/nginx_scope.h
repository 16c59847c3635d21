/* What is in force within one of nginx's blocks. A directive holds for all of its block, wherever
 * it stands there, and for the blocks within that do not have their own. */
#ifndef LBSH_IMPORT_CONFIG_NGINX_SCOPE_H
#define LBSH_IMPORT_CONFIG_NGINX_SCOPE_H

#include "import/config/values.h"

/* The modules that pass requests on. Each has the same directives under its own prefix. */
enum module {
    MODULE_PROXY,
    MODULE_FASTCGI,
    MODULE_UWSGI,
    MODULE_SCGI,
    MODULE_GRPC,
    MODULE_MEMCACHED,
    MODULE_COUNT
};

/* By enum module, as in "proxy_". */
extern const char *const nginx_prefixes[MODULE_COUNT];

/* Takes the prefix off a keyword, and returns its module; or MODULE_COUNT if it has none. */
enum module nginx_take_module(struct text *keyword);

enum route_value {
    ROUTE_RETRY_ON,
    ROUTE_TRIES,
    ROUTE_TIMEOUT,
    ROUTE_TCP_TIMEOUT,
    ROUTE_CONNECT_TIMEOUT,
    ROUTE_VALUE_COUNT
};

/* Beside the kinds of failure in ROUTE_RETRY_ON. */
#define NON_IDEMPOTENT (INT64_C(1) << 32)

/* What lbsh has nothing like. */
enum omission {
    OMITS_DEADLINE,
    OMITS_CACHE,
    OMITS_CONNECTIONS,
    OMITS_CHECKS,
    OMITS_FALLBACK,
    OMISSION_COUNT
};

struct module_scope {
    struct config_value values[ROUTE_VALUE_COUNT];
    directive_id omitted[OMISSION_COUNT];
};

/* The limit_req directives of one block. */
struct limits {
    directive_id first;
    directive_id end;
};

struct block_scope {
    directive_id outer;  /* the header of the block around it */
    directive_id header; /* NO_DIRECTIVE outside all blocks */
    directive_id end;
    struct limits limits;
    bool is_dry_run; /* they only log */
    bool is_root;    /* within location / */
    bool is_stream;

    bool upgrades; /* it passes the Upgrade header on */
    directive_id access_log;
    struct module_scope of[MODULE_COUNT];
};

/* Fills in the scope outside all blocks: nginx's defaults, and the directives that stand there. */
bool nginx_scope_of_file(struct config_parser *parser, struct block_scope *scope);

/* Fills in the scope of the block that `header` opens within `outer`. */
bool nginx_scope_of_block(struct config_parser *parser, const struct block_scope *outer,
                          directive_id header, struct block_scope *scope);

/* Whether an access_log names a format other than the built-in one. */
bool nginx_names_format(const struct config_parser *parser, directive_id access_log);

#endif
