/* A line on its way to a command: first prepared, which needs no state and so can run ahead, and
 * then bound to the command's operands and options. */
#ifndef LBSH_SHELL_CALL_H
#define LBSH_SHELL_CALL_H

#include "base/micros.h"
#include "core/events.h"
#include "input/words.h"
#include "shell/command.h"

struct prepared {
    struct text line;
    const struct command *command; /* NULL if the first word is no verb */
    struct words words;
    struct key keys[2]; /* of the two words after the verb */
    bool commas;        /* as in CONNECT,c1,o1 */
};

/* What preparing needs. Each thread has its own. */
struct line_tools {
    struct verb_cache verbs;
    struct hash_key secret; /* of the shell's hash seed */
};

/* The line is padded as lines.h promises. */
void prepare_line(struct prepared *prepared, struct text line, struct line_tools *tools);

struct call {
    const struct command *command;
    struct text line;        /* from the verb on */
    const struct moment *at; /* for which AT schedules it; or NULL */
    struct text operands[MAX_OPERANDS];
    uint32_t count;
    struct text remainder;
    uint32_t option_count;
    struct {
        const char *name;
        struct text value; /* without its quotes */
    } options[MAX_OPTIONS];
};

/* Checks the arguments against the record of the prepared line's command. */
bool call_bind(struct call *call, const struct prepared *prepared, struct error *error);

/* The same for a command within a line; `verb` is where `text` starts. */
bool call_bind_text(struct call *call, const struct command *command, struct text verb,
                    struct text text, struct error *error);

/* For a call that could not be bound or run: adds its command's advice. Returns false. */
RARE bool call_advise(const struct call *call, struct text before, struct error *error);

/* Fails with the command's usage, for an argument that is one too many. */
RARE bool call_fail_extra(const struct call *call, struct text word, struct error *error);

/* Fails with the command's usage, for arguments that are missing. */
bool call_fail_missing(const struct call *call, const char *what, struct error *error);

/* Takes the next word of a REMAINDER_WORDS that is none of the command's options. */
bool call_take_word(const struct call *call, struct text *remainder, struct text *word);

/* Whether the option was given; `value` is empty if not. */
bool call_option(const struct call *call, const char *name, struct text *value);

/* These leave `value` alone if the option was not given. */
bool call_option_number(const struct call *call, const char *name, int64_t least, int64_t most,
                        int64_t *value, struct error *error);
APART bool call_option_time(const struct call *call, const char *name, micros *value,
                            struct error *error);
bool call_option_switch(const struct call *call, const char *name, bool *value,
                        struct error *error);

/* The optional first operand as a count from 1; `value` is left alone without one. */
bool call_count(const struct call *call, const char *what, int64_t most, int64_t *value,
                struct error *error);

#endif
