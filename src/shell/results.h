/* How a command gives back its result. It adds items to the shell's result, and the loop hands that
 * to the front end, or writes it to the file of to=, when the command ends. */
#ifndef LBSH_SHELL_RESULTS_H
#define LBSH_SHELL_RESULTS_H

#include "base/escape.h"
#include "base/paths.h"
#include "core/orders.h"
#include "problem/header.h"
#include "report/html/page.h"
#include "report/result.h"

struct shell;

/* Where the running command's result goes. Zeroed, that is the front end. */
struct destination {
    bool to_file;
    bool svg;
    bool html;
    enum format format; /* of the file; text for a picture or a page */
    struct path path;

    /* With `html`, all that the command gives back is gathered, and written when it ends. */
    struct page page;
    bool has_report;
    bool lists_scenario;
};

/* Whether the result is for people to read, and so may be shortened. */
bool shell_shows_text(const struct shell *shell);

/* Whether it goes to a file that holds a table or a picture alone. */
bool shell_writes_bare(const struct shell *shell);

/* Whether a picture will be SVG. */
bool shell_draws_svg(const struct shell *shell);

/* The style for which a command that takes to= lays out its result. */
const struct style *shell_style(const struct shell *shell);

/* The style for which an ITEM_TEXT is laid out; it has no right margin unless a person reads it. */
struct style shell_prose_style(const struct shell *shell);

/* A table with the prose around it. A zeroed report is empty. */
struct report {
    struct buffer before;
    struct table table;
    struct buffer after;
};

void report_free(struct report *report);

/* Each takes over what it is given, and fails if that has failed. A bare file gets a report's
 * table alone. See enum item_kind for the kinds of text. */
bool shell_add_report(struct shell *shell, struct report *report, struct error *error);
bool shell_add_table(struct shell *shell, struct table *table, struct error *error);
bool shell_add_record(struct shell *shell, struct table *row, struct error *error);
bool shell_add_prose(struct shell *shell, struct buffer *text, struct error *error);
bool shell_add_story(struct shell *shell, struct buffer *line, struct error *error); /* not empty */
bool shell_add_text(struct shell *shell, struct buffer *text, struct error *error);
bool shell_add_print(struct shell *shell, struct buffer *text, struct error *error);
bool shell_add_file(struct shell *shell, struct buffer *text, struct error *error);

/* Hands over the result so far, and empties it. */
bool shell_deliver(struct shell *shell, struct error *error);

/* The same, and then an item that the command keeps, such as a chart. */
bool shell_deliver_item(struct shell *shell, const struct item *item, struct error *error);

/* Messages. One waits only for the items before it, and none of these allocates. */

/* Under --strict, a warning raises the exit status. */
void shell_say(struct shell *shell, const struct message *message);

/* "a.lb:3:1: ". It is empty at the prompt. */
struct place_text {
    char text[sizeof(struct shown) + 48];
};

/* A place in the innermost source: `at` within the running command if it points there, else
 * `place`, else the running command. */
struct place_text shell_place(const struct shell *shell, const char *at, struct place place);

/* The place of a line that has run earlier. */
struct place_text shell_place_of(const struct shell *shell, struct origin origin);

/* What a command did. A lesson's lines get no notes: it tells its own story, and a note could give
 * its next answer away. */
RARE void shell_note(struct shell *shell, const char *format, ...) PRINTF_LIKE(2);

/* A note that a lesson gets too. */
RARE void shell_note_always(struct shell *shell, const char *text);

/* About the input as it was written. What a result rests on is a finding; see telling.h. */
RARE void shell_warn(struct shell *shell, const char *at, const char *format, ...) PRINTF_LIKE(3);
RARE void shell_warn_at(struct shell *shell, struct place place, const char *text);

/* An error, or with a label something that was not as expected. */
RARE void shell_complain(struct shell *shell, const char *at, struct place place, const char *label,
                         const char *text);

#endif
