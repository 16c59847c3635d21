/* A whole run, or one report, as a page that stands alone. It is gathered in memory, so that it is
 * whole however the run ends, and can begin by saying how that was. A zeroed page is empty. When
 * memory runs out, page_write tells. All text may be users' text. */
#ifndef LBSH_REPORT_HTML_PAGE_H
#define LBSH_REPORT_HTML_PAGE_H

#include "report/result.h"

enum page_turn {
    TURN_COMMAND,
    TURN_REQUEST, /* of a long run of these, only the first are named */
    TURN_STORY,   /* the line is not shown, and its prose is the author's own */
};

/* The element of the body that is still open. */
enum page_block { BLOCK_NONE, BLOCK_RUN, BLOCK_STORY, BLOCK_VERBATIM };

struct page_script {
    struct buffer name;
    struct buffer text;
    bool is_cut;
};

struct page {
    struct buffer title;
    struct buffer invocation; /* the command line, if there is one */

    struct buffer body;
    struct buffer command; /* what follows it decides whether it is a heading */
    struct buffer notes;   /* lines that wait with it, as notes alone are no report */
    enum page_turn turn;
    enum page_block block;
    bool in_section;
    uint64_t requests; /* in a row */
    uint64_t errors;
    uint64_t warnings;
    struct page_script *scripts;
    size_t script_count;
    size_t script_capacity;
};

void page_free(struct page *page);

/* What is added from now on belongs to this line. An empty one only ends the last. */
void page_begin(struct page *page, enum page_turn turn, struct text line);

void page_add_log(struct page *page, struct text lines);

/* False, with the page as it was, if the item could not be written; see item_write. A message
 * never fails. */
bool page_add_item(struct page *page, const struct item *item);

/* Lists a script at the end, at place `at` among the scripts, and takes over `text`. One that is
 * there already is dropped. With `joins`, it continues the last one if that has its name. */
void page_add_script(struct page *page, size_t at, struct text name, struct buffer *text,
                     bool joins, bool is_cut);

/* Ends every element of `body` that is open. */
void page_close_body(struct page *page);

/* Appends the document, once. Sets out->failed if memory has run out at any time. */
void page_write(struct page *page, struct buffer *out);

/* A document that says so. */
extern const char page_out_of_memory[];

#endif
