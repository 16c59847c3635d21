/* Splits a line into words. It needs no state, so it can run ahead of the lines' meaning. */
#ifndef LBSH_INPUT_WORDS_H
#define LBSH_INPUT_WORDS_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

enum { WORDS_KEPT = 3 };

/* A request is wholly in `first`; longer commands read on with word_take. */
struct words {
    struct text first[WORDS_KEPT];
    uint32_t count;
    bool more; /* something follows the last of them */
};

/* Splits at white space. The line must be followed by LINE_PADDING readable bytes. */
void words_split(struct text line, struct words *words);

/* Takes the next word off `rest`; false if there is none. */
bool word_take(struct text *rest, struct text *word);

/* The same, but a word that starts with # ends the line, and spaces stay within parentheses and
 * within quotes that start the word or follow its '=': uniform(0, 30s), to="my file.csv". */
bool word_take_argument(struct text *rest, struct text *word);

/* The same for the fields of CONNECT,c1,o1, which are trimmed and may be empty. Empty fields at the
 * end, as spreadsheets write them, are none. */
bool word_take_field(struct text *rest, struct text *field);

/* The word without the quotes around it, if it has any. Fails if a quote is not closed. */
bool word_unquote(struct text word, struct text *bare, struct error *error);

/* The most that a request has: an id, a user and an object. */
enum { MOST_OPERANDS = 3 };

/* What follows a request's verb. One more than the most is kept, to show that there are too many.
 */
struct operands {
    struct text values[MOST_OPERANDS + 1];
    size_t count;
};

/* Splits into fields or into words. The first `required` may be anything; after those, one that
 * starts with # begins a comment. */
struct operands operands_split(struct text rest, bool commas, size_t required);

/* Splits CONNECT c1 o1 or CONNECT,c1,o1. The verb is the letters that it starts with, if any. */
struct operands request_split(struct text request, struct text *verb);

/* Whether the text starts with CONNECT, DISCONNECT, SHUTDOWN or REQUEST as a whole word. */
bool starts_with_request(struct text text);

#endif
