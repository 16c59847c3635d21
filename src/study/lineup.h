/* A pool of any mix with some of its servers left out, or with more like its last. The others close
 * ranks, as if the scenario had been written for them. */
#ifndef LBSH_STUDY_LINEUP_H
#define LBSH_STUDY_LINEUP_H

#include "base/buffer.h"
#include "study/entry.h"

struct absence {
    struct server_range range;
    uint32_t before; /* how many are absent below it */
};

/* A zeroed lineup leaves the pool as it is. */
struct lineup {
    uint32_t founders;        /* the servers that are there from the start */
    size_t opening;           /* the entries' bytes before the first request */
    struct absence *absences; /* among the founders, in order */
    size_t absence_count;
    size_t absence_capacity;
    uint32_t reserves;        /* the last founders, if they are backups or out of service */
    uint32_t extra;           /* follow the last founder before those, and are like it */
    bool is_sizing;           /* then what was meant for an absent server is not simply dropped */
    struct buffer capacities; /* for the start, if it lists one for each */
};

/* The founder that extra servers are like. */
static inline server_id lineup_model(const struct lineup *lineup)
{
    return lineup->founders - lineup->reserves - 1;
}

void lineup_free(struct lineup *lineup);

/* A lineup of all the scenario's founders. */
struct lineup lineup_of(struct text entries);

/* Leaves out those that are marked, by index, and adds `extra`. Some server must remain. */
bool lineup_settle(struct lineup *lineup, struct text entries, const bool *absent, uint32_t extra,
                   struct error *error);

/* Settles on the founders that `names` leaves out: none, or numbers, ranges and names joined by +.
 * `pool` knows them by those. */
bool lineup_without(struct lineup *lineup, struct text entries, const struct core *pool,
                    struct text names, struct error *error);

/* Appends "3 is now 2, 5-9 are now 3-7" for a pool that has `servers` now; or nothing, if all have
 * kept their numbers. The first server's number was `old_first`, and is `first`. */
void lineup_write_renumbering(const struct lineup *lineup, uint32_t servers, uint32_t old_first,
                              uint32_t first, struct buffer *out);

/* Where a rewriting stands. */
struct lineup_cursor {
    uint32_t founded;
    bool has_stand_in; /* the start's own servers are all absent, and a pool cannot be empty */
};

void lineup_rewrite_start(const struct lineup *lineup, struct lineup_cursor *cursor,
                          struct pool_plan *plan);

/* `shapes` says that the change is in the opening, and not scheduled. False if nothing is left of
 * it. Where it takes two commands now, `rest` gets the second. */
bool lineup_rewrite_change(const struct lineup *lineup, struct lineup_cursor *cursor, bool shapes,
                           struct pool_change *change, struct pool_change *rest);

#endif
