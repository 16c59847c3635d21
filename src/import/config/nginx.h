/* nginx's configuration: the files become directives (nginx_lines.c), the blocks that pass requests
 * to one upstream are found (nginx_routes.c), and both are put into lbsh's terms (nginx.c). */
#ifndef LBSH_IMPORT_CONFIG_NGINX_H
#define LBSH_IMPORT_CONFIG_NGINX_H

#include "import/config/description.h"

extern const struct importer nginx_importer;

/* What an `include` names takes its place. */
bool nginx_split(struct config_parser *parser, struct text text);

/* The directive after this one and its block. */
static inline directive_id nginx_next(const struct config_parser *parser, directive_id id)
{
    return GREATER(parser->directives[id].block_end, id + 1);
}

/* Notes whose an address is, as nginx would log it. */
void nginx_add_alias(struct config_parser *parser, struct text address, size_t owner);

/* What the blocks that use an upstream say, with nginx's defaults for the rest. */
struct routing {
    int64_t retry_on; /* a failure_set; empty for `off` */
    bool retries_posts;
    bool has_streams;       /* it is a pool for TCP or WebSockets */
    micros stream_timeout;  /* of the routes for WebSockets, if it has others too; or 0 */
    int64_t tries;          /* 0 for no limit */
    micros connect_timeout; /* 0 for nginx's own */
    micros timeout;         /* 0 for none */
    directive_id limit;     /* the first limit_req of the block whose limits count, if any */
    directive_id limit_end; /* of that block */
};

/* Also sets the description's log format, and lists the parser's routes. */
bool nginx_follow_routes(struct config_parser *parser, directive_id upstream,
                         struct routing *routing);

/* The weightiest thing that each worker keeps to itself, as it does without a zone. */
enum worker_memory {
    WORKERS_ACT_AS_ONE,
    WORKERS_TAKE_TURNS,
    WORKERS_COUNT_FAILURES,
    WORKERS_COUNT_CONNECTIONS
};

/* Adds balancers= to the present line, or says that their number is not known, if it matters. */
bool nginx_describe_workers(struct config_parser *parser, directive_id upstream,
                            enum worker_memory memory, int64_t *balancers);

/* After the policy: adds the rate limit to the present line, and warns of what that leaves out.
 * `hashes` is whether the policy needs the requests' objects. */
bool nginx_describe_limit(struct config_parser *parser, const struct routing *routing, bool hashes,
                          int64_t balancers);

#endif
