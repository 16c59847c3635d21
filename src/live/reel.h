/* A scenario that is being watched, with what the watcher has done to it. It can be wound to any
 * time, back or on. A key is an entry that is slipped in at its time, so the scenario itself is not
 * touched until reel_write puts the two together. */
#ifndef LBSH_LIVE_REEL_H
#define LBSH_LIVE_REEL_H

#include "live/recorder.h"
#include "scenario/player.h"

struct key_press {
    micros time;
    size_t before; /* the offset of the scenario's entry that was under way then */
    size_t end;    /* of its own entry, in `key_entries` */
};

/* All that winding changes. */
struct position {
    struct player player;
    struct recorder recorder;
    size_t keys_done;
};

enum { REEL_MAX_COPIES = 12 };

struct reel {
    /* Its owner fills these in. */
    struct buffer entries;
    bool counts_steps;
    uint64_t hash_seed;
    struct progress *progress;
    micros flight_time;
    bool is_dense; /* see the recorder */

    struct key_press *keys; /* in order of time */
    size_t key_count;
    size_t key_capacity;
    struct buffer key_entries;

    struct position at; /* it has no core after a failure, until the reel is wound again */
    struct position *copies[REEL_MAX_COPIES]; /* to start from, the earliest first */
    size_t copy_count;
};

/* Goes back or on to the time. A new reel is zeroed, but for the fields that its owner fills in. */
bool reel_wind(struct reel *reel, micros time, struct error *error);
void reel_free(struct reel *reel);

static inline const struct core *reel_core(const struct reel *reel)
{
    return reel->at.player.simulation.core;
}

static inline micros reel_now(const struct reel *reel)
{
    return reel->at.player.now;
}

/* Nothing is left of the scenario or the keys. */
bool reel_has_ended(const struct reel *reel);

/* Winds on to the next event, and has the recorder tell all of it. */
bool reel_step(struct reel *reel, struct error *error);

/* The time at which a key now takes effect: the next whole millisecond. */
micros reel_key_time(const struct reel *reel);

/* Drops the keys that are still to come, and winds on to apply this one. The entry is one that can
 * be scheduled, and is, unless the reel counts steps; one that has no time gets the key's. */
bool reel_press(struct reel *reel, struct entry entry, struct error *error);

/* Appends the scenario with its keys. With `cut`, it ends where the reel stands. Either may then
 * need a WAIT, to bring the clock there. */
void reel_write(const struct reel *reel, bool cut, struct buffer *out);

#endif
