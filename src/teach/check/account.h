/* Tells a person what the checker found. The program's text is escaped and cut to size. */
#ifndef LBSH_TEACH_CHECK_ACCOUNT_H
#define LBSH_TEACH_CHECK_ACCOUNT_H

#include "teach/check/diagnosis.h"

enum heed {
    HEEDS_INPUT,
    HEEDS_NOTHING, /* never reads */
    HEEDS_IN_VAIN, /* reads, and always prints the same */
};

/* How many times fewer the few servers and the few requests below are. */
enum { GROWTH_DIVISOR = 100 };

/* The times that show a scan in a program that was fast enough to finish; zero if they do not. */
struct growth {
    micros whole;
    micros few_servers;
    micros few_requests;
};

struct check_findings {
    struct buffer notes; /* on the own case, a line each */
    bool stopped_early;
    const struct trial *failure; /* NULL on a pass */
    size_t unshrunk_count;       /* of its requests */
    bool shrinking_cut_short;
    enum heed heed;
    enum rules_id right_under; /* or RULES_COUNT */
    const struct mistake *mistake;
    struct growth growth;
};

/* Writes result->account, from the findings and the result's verdict and scores. */
bool findings_write(const struct judge *judge, const struct check_findings *findings,
                    const struct style *style, struct check_result *result, struct error *error);

#endif
