/* The stack of places that lines come from. SOURCE pushes one; nothing recurses. */
#ifndef LBSH_SHELL_SOURCE_H
#define LBSH_SHELL_SOURCE_H

#include "base/escape.h"
#include "input/lines.h"
#include "problem/reader.h"
#include "scenario/entry.h"
#include "shell/call.h"

#include <sys/types.h>

enum { SOURCE_MAX_DEPTH = 32, LINES_AHEAD = 32, SAMPLE_BYTES = 4096 };

enum source_kind {
    SOURCE_PROMPT,   /* a person; its lines are what was typed or pasted last */
    SOURCE_ARGUMENT, /* -c */
    SOURCE_SCRIPT,   /* a file or a pipe */
    SOURCE_LESSON,   /* shows each command before it runs */
    SOURCE_STEPPED,  /* the OPEN file, for the length of one STEP or RUN */
};

/* A problem's requests, counted against its Q. */
struct request_count {
    bool has_q;
    uint64_t declared;
    uint64_t seen;
    uint64_t header_line;
    bool in_problem; /* the lines that come are still a problem's */
    bool has_output; /* its expected output has been compared */
};

struct source {
    enum source_kind kind;
    struct source *parent;
    uint32_t file; /* in the shell's file names */
    dev_t device;  /* of a script, to catch one that sources itself */
    ino_t inode;
    bool is_last_input;
    bool goes_on;   /* after an error */
    bool abandoned; /* it is to be left before its next line */
    bool waits;     /* for a person to type */
    bool ended;     /* its lines have run out */

    struct lines lines;
    struct buffer text;            /* what `lines` reads, where that is held here */
    struct forerunner *forerunner; /* if not NULL, another thread reads `lines` */
    bool has_sought_forerunner;
    struct prepared own[LINES_AHEAD];
    const struct prepared *ahead; /* the lines that are prepared: `own`, or the forerunner's */
    uint32_t ahead_next;
    uint32_t ahead_fetched; /* up to here, what they will touch is on its way into the cache */
    uint32_t ahead_count;
    uint64_t line_number;
    struct text line;    /* the present one */
    struct text running; /* the command that runs: the line, or an item of a list on it */
    struct place running_place;

    struct problem_reader reader;
    struct request_count requests;
    struct buffer listing; /* the lines that have been read, for the host's page */
    size_t listed_before;  /* the scripts that the page had when it began */
    bool told_of_alterations;
    bool mid_script; /* a command has run, so no title can stand here */

    /* The first lines of a script, to tell a log by if they turn out to be no script. */
    char sample[SAMPLE_BYTES];
    size_t sample_length;

    /* For the journal. A script's entries follow a mark, written before the first of them, so
     * that one UNDO takes back all; its own UNDO stops at that floor. */
    uint8_t level;
    uint8_t opens; /* for the next entry */
    bool marked;
    bool has_undone;
    uint64_t floor;
    struct shown label;
    struct stepped stepped;
};

struct shell;

/* Each pushes a source and returns it, or returns NULL. `label` says what UNDO took back. */
struct source *source_push(struct shell *shell, enum source_kind kind, const char *name,
                           struct text label, struct error *error);
struct source *source_push_file(struct shell *shell, enum source_kind kind, const char *path,
                                struct text label, struct error *error);

/* Takes over `text`. */
struct source *source_push_text(struct shell *shell, enum source_kind kind, const char *name,
                                struct buffer *text, struct text label, struct error *error);

void source_pop(struct shell *shell);

/* Leaves the source without further lines. */
void source_close_lines(struct source *source);

/* Whether the source is a plain file whose last line is a request, so that no command follows. */
bool source_ends_in_request(const struct source *source);

/* The next line without taking it, or NULL with `status` saying why. It flushes the output before
 * it waits. The lines before are no longer valid. */
const struct prepared *source_peek(struct shell *shell, struct source *source,
                                   enum line_status *status, struct error *error);

/* The next line that `fits`, if it is among those that have been read; or else an empty text. */
struct text source_find_upcoming(const struct shell *shell,
                                 bool (*fits)(const struct prepared *line));

static inline bool prepared_is_blank(const struct prepared *prepared)
{
    return prepared->words.count == 0 || prepared->words.first[0].bytes[0] == '#';
}

/* Reads a whole file, of at most `most` bytes, as lines that each end in LF. An error names the
 * file and the line. */
bool source_read_whole(const char *path, size_t most, struct buffer *text, struct error *error);

#endif
