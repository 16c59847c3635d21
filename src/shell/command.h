/* Each command has one record. It drives dispatch, the checking of arguments, completion, HELP and
 * the manual. */
#ifndef LBSH_SHELL_COMMAND_H
#define LBSH_SHELL_COMMAND_H

#include "base/error.h"
#include "base/names.h"
#include "base/parameter.h"
#include "base/suggest.h"

#include <stdint.h>

struct shell;
struct call;

enum group {
    GROUP_REQUESTS,
    GROUP_SET_UP,
    GROUP_POOL,
    GROUP_LOOK,
    GROUP_LOAD,
    GROUP_SCRIPTS,
    GROUP_LEARN,
    GROUP_COUNT
};

/* What Tab offers. */
enum completion {
    COMPLETE_NOTHING,
    COMPLETE_KEYWORD,
    COMPLETE_CONNECTION,
    COMPLETE_OBJECT,
    COMPLETE_SERVER,
    COMPLETE_FILE,
    COMPLETE_SETTING,   /* key=value */
    COMPLETE_SWEEP,     /* key=value,value */
    COMPLETE_QUANTITY,  /* a key that has a highest value */
    COMPLETE_BOUND,     /* figure= */
    COMPLETE_FIGURE,    /* and the keywords */
    COMPLETE_SUBJECT,   /* what follows EXPECT server or EXPECT load */
    COMPLETE_TOPIC,     /* of HELP */
    COMPLETE_SCHEDULED, /* a command that AT takes */
    COMPLETE_DISTRIBUTION,
    COMPLETE_LOG_FORMAT,
};

struct command_option {
    const char *name; /* NULL ends the list */
    enum completion value;
    const char *const *keywords;

    /* An option has a summary, unless the command's usage or help names it. */
    const char *summary; /* one line */
    const char *details; /* what the manual adds to that */
};

/* What follows a command's operands. */
enum remainder {
    REMAINDER_NONE,
    REMAINDER_WORDS, /* the handler takes them with call_take_word */
    REMAINDER_TEXT,  /* as it stands: no options, no comment */
};

/* What the file of a command's to= can hold. */
enum writes { WRITES_NOTHING, WRITES_TABLE, WRITES_PICTURE, WRITES_ANY };

enum { MAX_OPERANDS = 3 };

struct command {
    struct text name;
    const char *alias;
    enum group group;
    const char *usage; /* after the name */
    const char *summary;
    const char *help;    /* a line end begins a new paragraph */
    const char *details; /* what the manual adds to that, or NULL */
    const char *page;    /* the page that has the rest, unless that is lbsh(1) */
    const char *example; /* lines that run in a new shell */

    uint8_t required;   /* operands that take any word */
    bool last_may_lack; /* of those; the handler then sees one operand fewer */
    uint8_t optional;
    enum remainder remainder;

    const struct command_option *options; /* beside those that scenario/options.c has for it */
    const char *takes_options_of;         /* another command, or NULL */
    enum writes writes;                   /* takes to= and overwrite= */
    bool is_request;       /* counts towards a problem's Q, and may be written with commas */
    bool common_word;      /* with more words after it, it may be a title above a problem */
    bool can_be_scheduled; /* by AT; the handler then starts from order_entry */
    bool narrates;         /* is not itself shown when a lesson runs */
    bool is_onlooker;      /* it has no part in a scenario, so scenario= passes over it */
    bool takes_over;       /* the screen or the prompt, so it cannot be typed in a view */
    enum completion completes[MAX_OPERANDS]; /* a remainder goes on with the last that is given */
    const char *const *keywords;
    const struct command_option *other_options; /* it takes these too, but HELP omits them */

    bool (*run)(struct shell *shell, const struct call *call, struct error *error);

    /* Optional, in place of the usage: if `line`, which starts at the verb, is itself at fault,
     * appends to the error one that works. `before` is the AT that leads up to it, or empty. */
    void (*advise)(struct text before, struct text line, struct error *error);
};

/* For a record's name: TEXT() is not a constant. */
#define NAME(literal)                                                                              \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }

/* In the order of HELP; ends with NULL. */
extern const struct command *const commands[];

/* By name or alias, in any case; or NULL. */
const struct command *command_find(struct text verb);

/* The last verb of each length, as it was spelled: a script keeps to a few. It starts zeroed. */
struct verb_cache {
    struct {
        struct name spelling;
        const struct command *command;
    } recent[NAME_INLINE_BYTES + 1];
};

/* As command_find, but faster, where 16 bytes can be read from the verb's start. */
const struct command *command_find_padded(struct verb_cache *cache, struct text verb);

struct suggestion command_suggest(struct text verb);

/* The options that `writes` adds. */
extern const struct command_option writing_options[];

/* The names of a command's options, with or without those that `writes` adds. */
enum { MAX_OPTIONS = 32 };
struct option_names {
    const char *of[MAX_OPTIONS + 1]; /* ends with NULL */
};
struct option_names command_option_names(const struct command *command, bool with_writing);

/* The name as the command spells it, or NULL if it has no such option. */
const char *command_option(const struct command *command, struct text name);

/* An option has one of these two records. Each returns NULL if it has not that one. */
const struct command_option *command_own_option(const struct command *command, struct text name);
const struct parameter *command_parameter(const struct command *command, struct text name);

#endif
