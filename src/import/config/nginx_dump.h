/* The output of nginx -T: every file of a configuration, each after a line that gives its name. */
#ifndef LBSH_IMPORT_CONFIG_NGINX_DUMP_H
#define LBSH_IMPORT_CONFIG_NGINX_DUMP_H

#include "import/config/parser.h"

struct dumped_file {
    char *path;
    struct text text;
    uint32_t line; /* its first, in the dump */
};

/* The main file comes first, and the others in the order in which a wildcard finds them. */
struct nginx_dump {
    struct dumped_file *files;
    size_t count, capacity;
};

/* The count is 0 if the text is no dump. The dump starts zeroed, and is freed in any case. */
bool nginx_dump_read(struct config_parser *parser, struct text text, struct nginx_dump *dump);
void nginx_dump_free(struct nginx_dump *dump);

/* The first file from index `from` on that an include's whole pattern names; or the count. */
size_t nginx_dump_find(const struct nginx_dump *dump, const char *pattern, size_t from);

/* Whether the text starts with one of nginx's own messages, which a terminal mixes in. */
bool nginx_dump_is_message(struct text text);

#endif
