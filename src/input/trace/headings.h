/* What the name of a column means. Case, spaces and punctuation make no difference, and a unit may
 * follow: "Start Time", duration_ms, "Latency (s)". */
#ifndef LBSH_INPUT_TRACE_HEADINGS_H
#define LBSH_INPUT_TRACE_HEADINGS_H

#include "input/trace/amount.h"

enum meaning {
    MEANS_NOTHING,
    MEANS_START,
    MEANS_END,
    MEANS_NGINX_END, /* one of nginx's variables */
    MEANS_TIME,      /* it does not say whether of the start or of the end */
    MEANS_DURATION,
    MEANS_OBJECT,
    MEANS_CLIENT,
    MEANS_PATH,
    MEANS_BACKEND,
    MEANS_STATUS,
};

enum { HEADING_MAX_BYTES = 64 };

/* Of two columns with one meaning, that of the higher rank is taken. */
enum heading_rank { RANK_POOR, RANK_NESTED, RANK_FAIR, RANK_GOOD, RANK_BEST };

struct heading {
    struct text name;
    char letters[HEADING_MAX_BYTES]; /* the name's letters and digits, in lower case */
    size_t length;                   /* of those; 0 if there are too many */
    size_t stem_length;              /* without the unit */
    time_unit unit;
    enum meaning meaning;
    enum heading_rank rank;
};

struct heading heading_of(struct text name);

/* Whether the name without its unit is among the space-separated `stems`. */
bool heading_among(const struct heading *heading, const char *stems);

/* Whether the two are one name, spelled in the same or another way. */
bool heading_equal(const struct heading *a, const struct heading *b);

#endif
