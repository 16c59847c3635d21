/* What a command gives back: tables, pictures, prose and messages, in order. A front end renders
 * them. A result has a fixed size, so that even a lack of memory can be reported through it. */
#ifndef LBSH_REPORT_RESULT_H
#define LBSH_REPORT_RESULT_H

#include "report/chart/chart.h"
#include "report/table.h"

enum message_level {
    LEVEL_PLAIN, /* a line without a label, as a policy prints it */
    LEVEL_DONE,
    LEVEL_NOTE,
    LEVEL_EVENT, /* a rejection, a wait or a failure, beside the log */
    LEVEL_WARNING,
    LEVEL_ERROR,
};

/* By enum message_level. They are the classes of a message in HTML. */
extern const char *const message_level_names[];

/* One line for a person, whatever the format. All of its text is escaped. */
struct message {
    enum message_level level;
    const char *place; /* as in "a.lb:3:1: ", or empty */
    const char *label; /* as in "note: ", or empty */
    const char *text;
    const char *finding; /* its id, or NULL */
};

enum item_kind {
    ITEM_TABLE,
    ITEM_RECORD, /* a table of one row, which JSON writes as an object */
    ITEM_PROSE,  /* escaped lines for people, still to be wrapped */
    ITEM_TEXT,   /* the same, laid out for the front end's style */
    ITEM_PRINT,  /* lines that are printed as they are, in any format */
    ITEM_FILE,   /* the contents of a file, such as a script */
    ITEM_CHART,

    ITEM_MESSAGE,
};

struct item {
    enum item_kind kind;
    const struct table *table;
    const struct chart *chart;
    struct text text;
    bool is_story; /* prose whose author broke the line only to fit */
    struct message message;
};

enum { RESULT_MAX_ITEMS = 16, RESULT_MESSAGE_BYTES = 1 << 14 };

/* It owns its tables and texts, and must stay in its place. A zeroed result is empty. */
struct result {
    size_t count;
    struct item items[RESULT_MAX_ITEMS];
    struct buffer texts[RESULT_MAX_ITEMS];
    struct table tables[RESULT_MAX_ITEMS];
    size_t message_bytes;
    char messages[RESULT_MESSAGE_BYTES];
};

void result_clear(struct result *result);

/* These need room for an item, and take over the table or the text. */
struct item *result_add_table(struct result *result, enum item_kind kind, struct table *table);
struct item *result_add_text(struct result *result, enum item_kind kind, struct buffer *text);

/* Copies the message. False if there is no room. */
bool result_add_message(struct result *result, const struct message *message);

/* Appends a message without colour or a line end. */
void message_write(const struct message *message, struct buffer *out);

/* Appends any item but a message as it is printed in that format and style. Sets
 * out->failed if memory runs out, or if a table's progress says to stop. */
void item_write(const struct item *item, enum format format, const struct style *style,
                struct buffer *out);

/* Whether only people read it, so that in CSV and JSON it belongs with the messages. */
static inline bool item_is_for_people(const struct item *item)
{
    return item->kind == ITEM_PROSE || item->kind == ITEM_TEXT;
}

#endif
