/* One item of a result as HTML, to stand in any page. A fragment has no ids, no script and no link.
 * Its classes get their looks from html_write_style. Each function appends, and sets out->failed as
 * item_write does. */
#ifndef LBSH_REPORT_HTML_FRAGMENT_H
#define LBSH_REPORT_HTML_FRAGMENT_H

#include "report/result.h"

/* Whole elements. The item is one that was made for people, in page_style. */
void html_write_item(const struct item *item, struct buffer *out);

/* Any bytes, as the text of an element. Line ends and tabs are kept. */
void html_write_text(struct text text, struct buffer *out);

/* Whether a line of prose is laid out, as a directive, a diff or a column is, and so must be kept
 * as it is. */
bool html_keeps_line(struct text line);

void html_write_table(const struct table *table, struct buffer *out);

#endif
