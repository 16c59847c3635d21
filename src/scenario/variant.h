/* A scenario with something changed. A variant does nothing but rewrite entries, into ones that
 * commands could have given: so what COMPARE measures is what RERUN keeps and SAVE then writes. */
#ifndef LBSH_SCENARIO_VARIANT_H
#define LBSH_SCENARIO_VARIANT_H

#include "scenario/encoding.h"
#include "scenario/lineup.h"
#include "scenario/options.h"

enum { VARIANT_MAX_AMENDMENTS = 6 };

/* What each server of a pool of like servers is like. */
struct like_servers {
    struct server_attributes attributes;

    const char *difference; /* in what they are not alike after all; or NULL */
};

/* A value for an option, in every command that it goes with. */
struct amendment {
    const struct order_option *option;
    union parameter_value value;
};

/* What holds for a whole replay, over anything in the scenario. Zeroed, it changes nothing. */
struct variant {
    struct setting_change held;
    uint32_t servers; /* or 0; takes effect through `lineup` or `ideal` */
    uint32_t workers; /* or 0; the number of every server whose own is uncertain */
    bool is_hopeful;  /* what is uncertain is at its better end: most-workers=, at-least= */
    bool ends_early;  /* the same for at-least= alone */
    bool fixes_size;  /* the autoscaler is left out */
    const struct lineup *lineup;           /* or NULL */
    const struct server_attributes *ideal; /* or NULL; all are like this, and never change */
    struct amendment amendments[VARIANT_MAX_AMENDMENTS];
    size_t amendment_count;
    const char *failure; /* if not NULL, why it cannot be run */
    double rate;         /* or 0; of the first stream, and the others keep their ratios to it */
    uint32_t run;        /* picks the random streams; no entry says this */
};

struct variant_reader {
    const struct variant *variant; /* or NULL, for the entries as they are */
    struct entry_reader source;
    size_t length; /* of all the entries */
    struct lineup_cursor cursor;
    struct pool_change owed; /* comes next, unless its count is 0 */
    bool is_essential;       /* without the entry read last, the pool is not the one asked for */
    double log_speedup;      /* by the variant, of the next log; 0 until a fault has asked */
    bool defers_health; /* a held health= waits for the SET that gave it before the first request */
    double first_rate;  /* if the variant has a rate */
};

struct variant_reader variant_reader_of(const struct variant *variant, struct text entries);

/* The rate that the key `rate` stands for, as amended: that of the stream or log that starts first.
 * NAN if none has one. */
double variant_first_rate(const struct variant *variant, struct text entries);

/* As entry_read. An entry may point into the variant. */
struct entry *variant_read(struct variant_reader *reader);

void variant_amend(struct variant *variant, struct amendment amendment);

/* The first command that the option goes with, as amended; fails if there is none. */
bool variant_first_order(const struct variant *variant, struct text entries,
                         const struct order_option *option, struct entry *entry,
                         struct error *error);

/* Fails if an amendment matches no command, or makes one that could not have been typed. */
bool variant_check(const struct variant *variant, struct text entries, struct error *error);

#endif
