/* A change to lbsh's settings, put into a program's own directives: the reverse of IMPORT. */
#ifndef LBSH_IMPORT_CONFIG_WISHES_H
#define LBSH_IMPORT_CONFIG_WISHES_H

#include "base/buffer.h"
#include "core/settings/settings.h"
#include "import/config/config.h"

enum wish_place {
    WISH_IN_POOL,       /* the backend or upstream itself */
    WISH_AS_FIRST_RULE, /* of the backend's, as an allow ends them */
    WISH_IN_ROUTES,     /* each of nginx's blocks that passes requests to it */
    WISH_ON_SERVERS,
};

struct wish {
    enum wish_place place;
    char text[120];      /* without nginx's semicolon */
    const char *rivals;  /* the directives that it takes the place of, with a | between each two */
    const char *comment; /* what only a person can know; or NULL */
};

enum { MOST_WISHES = 16 };

struct wishes {
    enum proxy_id proxy;
    const char *module; /* the prefix with which people see those for routes */
    struct wish of[MOST_WISHES];
    size_t count;
    uint32_t more_servers; /* only a person knows their addresses, so they get a comment */
};

/* For the settings that a cure of AUDIT's can change. The values are all those after the change. */
struct wishes wishes_of(const struct config *config, const struct settings *before,
                        const struct setting_change *change, uint32_t more_servers);

/* Appends them all for people, with `separator` between each two directives. */
void wishes_write(const struct wishes *wishes, const char *separator, bool with_comments,
                  struct buffer *out);

#endif
