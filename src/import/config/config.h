/* One backend of an HAProxy or nginx configuration, described in lbsh's terms. Reading one looks
 * up no host name and no environment variable. */
#ifndef LBSH_IMPORT_CONFIG_CONFIG_H
#define LBSH_IMPORT_CONFIG_CONFIG_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/micros.h"
#include "import/config/aliases.h"
#include "import/config/log_format.h"

#include <stdint.h>

enum {
    CONFIG_MAX_BYTES = 16 << 20, /* with all that it includes */
    CONFIG_MAX_INCLUDES = 10000, /* include directives, and the files that they match */
    CONFIG_MAX_INCLUDE_DEPTH = 16,
    CONFIG_MAX_NESTING = 64,
    CONFIG_MAX_DEFAULTS = 1000,  /* HAProxy's sections of that name */
    CONFIG_MAX_SERVERS = 100000, /* in one backend */
    CONFIG_MAX_NAME_BYTES = 255,
    CONFIG_MAX_UNKNOWN = 10000, /* keywords met that are not known */
    CONFIG_MAX_REMARKS = 50,
    CONFIG_MAX_WEIGHT = 256,
    CONFIG_MAX_CORES = 10000,
};

#define CONFIG_DEFAULT_PORT ":80" /* nginx's */

/* A release of a program, in an order that can be compared. 0 is one that is not known. */
typedef uint32_t program_version;
#define PROGRAM_VERSION(major, minor, patch)                                                       \
    ((program_version)(((major)*1000 + (minor)) * 1000 + (patch)))

struct config_parser;

/* A program whose configurations can be read. config.c lists them. */
struct importer {
    const char *title;
    const char *proxy;     /* its rules, as proxy= names them */
    const char *pool_word; /* what it calls a pool */
    const char *example_version;
    uint32_t most_major, most_minor; /* beyond these, version= is taken for a slip */
    micros bare_time;                /* what 1 means without a unit */
    const char *time_units;          /* with a space between each two */
    bool adds_times;                 /* as in 1m30s */
    enum log_dialect log_dialect;
    bool logs_pool_for_no_server; /* its name stands where the server's would */

    /* Whether a line, without its comment and not blank, gives the program away. */
    bool (*is_sign)(struct text line);
    bool (*read)(struct config_parser *parser, struct text text);
};

enum config_state { CONFIG_UP, CONFIG_DRAINED, CONFIG_DOWN };

/* Its texts are printable ASCII without spaces or quotes. */
struct config_server {
    char *name;    /* one that SERVER takes, and that no other server has */
    char *written; /* HAProxy's name for it, or nginx's address, as in the file */

    char *address;
    uint32_t weight;
    uint32_t capacity; /* 0 for no limit */
    bool backup;
    bool unchecked; /* though others are checked */
    enum config_state state;
};

/* Where lbsh will not do what the program does. */
struct config_remark {
    char *text;     /* escaped */
    char *place;    /* "file:line: ", escaped */
    uint32_t order; /* of its directive among all */
    bool is_note;   /* it tells of a choice that was made, or of what seldom changes the answer */
};

struct config {
    const struct importer *importer;
    char key[40]; /* what it hashes, as hashed= names it; empty if that is nothing a log has */
    bool resending_is_fixed; /* no directive of AUDIT's decides which requests are sent twice */
    bool checks_are_fixed;   /* they are another backend's, by track */
    bool has_check_request;  /* as by option httpchk, whether or not any server is checked */
    bool key_is_for_limit;   /* it hashes nothing, and limits the rate of each `key` */
    const char *module;      /* of nginx's first route, as in "proxy_"; NULL without one */
    char *backend;
    char *log_format; /* without the file's quoting; NULL where a built-in one applies */
    struct config_server *servers;
    size_t server_count;
    struct aliases aliases;   /* of these, and of the other backends' */
    struct buffer addresses;  /* HAProxy's: a word backend/name=address for every server of all */
    struct buffer settings;   /* lines of key=value words, as SET takes them */
    struct buffer directives; /* a line for each that bears on the backend, for people; escaped */
    struct config_remark remarks[CONFIG_MAX_REMARKS]; /* in the file's order */
    size_t remark_count;
    size_t remarks_dropped;
};

/* Decides which files an `include` may read. */
struct config_guard {
    bool (*allows)(struct config_guard *guard, const char *path);
};

struct config_patch;

struct config_request {

    const char *path;
    struct text contents;       /* if its bytes are not NULL, it stands for the file's */
    struct text backend;        /* empty for the only one */
    struct config_guard *guard; /* NULL allows all */
    struct text version;        /* of the program, as in 3.3; may be empty */
    uint32_t cores; /* of its machine, at most CONFIG_MAX_CORES; 0 if that is not known */
    /* It is to take the place of another configuration, for which the three above were given. Its
     * only backend will then do under any name. */
    bool is_successor;
    const struct importer *predecessor; /* or NULL; version and cores hold only for this program */
    struct config_patch *patch;         /* if not NULL, it is filled in; see patch.h */
};

/* An error names the file, and the line if one is to blame; nothing is then left to free. */
bool config_read(struct config *config, const struct config_request *request, struct error *error);
void config_free(struct config *config);

/* Whether a server of that name needs "server-" before it, lest it be taken for another. */
bool config_name_is_reserved(struct text name);

#endif
