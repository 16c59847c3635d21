/* Puts wishes into a configuration where an operator would: in the pool's own section, and in the
 * blocks that lead to it, so that no other pool is changed. */
#ifndef LBSH_IMPORT_CONFIG_PATCH_H
#define LBSH_IMPORT_CONFIG_PATCH_H

#include "import/config/parser.h"
#include "import/config/wishes.h"

/* For a config_request. The caller frees the buffers. */
struct config_patch {
    const struct wishes *wishes;
    const char *destination; /* the diff's file, which must be none of those read */
    bool is_partial;         /* no route to the upstream is known, so its lines are in a comment */
    bool spares_routes;      /* some have settings of their own, which stay */
    struct buffer diff;      /* empty if nothing changes */
    struct buffer folder;    /* in which patch -p0 applies it */
};

/* After the importer has read it all. */
bool patch_write(struct config_parser *parser, struct config_patch *patch);

#endif
