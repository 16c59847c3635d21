/* How a reader fills in the description: its servers, and its settings. */
#ifndef LBSH_IMPORT_CONFIG_DESCRIPTION_H
#define LBSH_IMPORT_CONFIG_DESCRIPTION_H

#include "core/settings/failures.h"
#include "import/config/values.h"

/* The most that the settings take. */
enum {
    MOST_CHECKS = 10000,
    MOST_RETRIES = 1000,
    MOST_BALANCERS = CONFIG_MAX_CORES,
    MOST_DRAWS = 1000
};

/* Adds a server like `model`, whose texts are not used. */
bool describe_server(struct config_parser *parser, directive_id id, struct text name,
                     struct text address, struct config_server model);

/* After the last server: makes the names unique. `repeated` is the first server that had the name
 * of an earlier one, or SIZE_MAX. */
bool describe_names(struct config_parser *parser, size_t *repeated);

/* After the last server: starts the settings with the proxy and the policy, and scales the weights
 * to fit. `weighted` is a directive that gave the largest. */
void describe_policy(struct config_parser *parser, const char *policy, bool hashes,
                     directive_id weighted);

/* Warns that a directive keeps a client on its server. */
void describe_persistence(struct config_parser *parser, directive_id id);

/* `key` is as hashed= names it, or empty. */
void describe_key(struct config_parser *parser, const char *key);

/* Warns that the directive hashes what a log does not have as its client or its path. */
void describe_other_key(struct config_parser *parser, directive_id id);

/* Each adds a setting to the present line. */
void describe_word(struct config_parser *parser, const char *key, const char *value);
void describe_count(struct config_parser *parser, const char *key, int64_t count);
void describe_time(struct config_parser *parser, const char *key, micros time);

/* `kinds` is a failure_set that is not empty. */
void describe_failures(struct config_parser *parser, const char *key, int64_t kinds);

void describe_new_line(struct config_parser *parser);

/* Lists a directive as one that bears on the backend. `section` opens the section or block that it
 * stands in; it is NO_DIRECTIVE for the backend's own, and where there is none. */
void describe_directive(struct config_parser *parser, directive_id id, directive_id section);

/* Lists those directly within a block of nginx's, or with NO_DIRECTIVE outside all blocks; once. */
void describe_block(struct config_parser *parser, directive_id block);

#endif
