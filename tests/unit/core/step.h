/* The words that the model and the product have in common: a step, which is one command, and the
 * decisions that it leads to. Servers are numbered from 0. */
#ifndef LBSH_TESTS_UNIT_CORE_STEP_H
#define LBSH_TESTS_UNIT_CORE_STEP_H

#include "base/micros.h"

#include <stdio.h>

#define NOWHERE UINT32_MAX  /* as a server */
#define NO_LIMIT UINT32_MAX /* as a capacity, or a number of workers */

enum { MOST_SERVERS = 6, MOST_DECISIONS = 1024, ID_SIZE = 24 };

enum change_verb {
    CHANGE_SHUTDOWN,
    CHANGE_DOWN,
    CHANGE_UP,
    CHANGE_DRAIN,
    CHANGE_ADD,
    CHANGE_SERVER
};

struct change {
    enum change_verb verb;
    uint32_t first; /* not for ADD */
    uint32_t count;
    /* For ADD and SERVER; a weight or speed of 0 is not given. */
    bool has_capacity;
    uint32_t capacity;
    uint32_t weight;
    uint32_t half_speeds; /* 1, 2 or 4, by which a double scales exactly */
};

struct assignment {
    const char *name;
    const char *value;
};

enum step_kind {
    STEP_CONNECT,
    STEP_DISCONNECT,
    STEP_REQUEST,
    STEP_WAIT,
    STEP_CHANGE,
    STEP_AT,
    STEP_SET,
    STEP_CLEAR,
    STEP_COPY, /* no command: the product goes on with a copy of itself */
    STEP_KINDS
};

struct step {
    enum step_kind kind;
    char id[ID_SIZE];
    char object[ID_SIZE];
    micros duration; /* or FOREVER */
    micros time;     /* on the clock: of a request or a scheduled change, or a wait's end */
    struct change change;
    struct assignment set;
};

/* How a scenario begins: under the restart rules, with these settings on top. */
struct outset {
    const struct assignment *settings;
    size_t setting_count;
    uint32_t servers;
    uint32_t capacities[MOST_SERVERS];
};

enum occasion { ON_ARRIVAL, ON_SHUTDOWN, ON_DOWN, ON_AGE, ON_REPEAT };

struct placement {
    micros time;
    uint64_t serial;
    enum occasion occasion;
    uint32_t from;   /* NOWHERE unless it was evicted */
    uint32_t server; /* NOWHERE: rejected or lost */
};

struct placements {
    size_t count; /* may exceed MOST_DECISIONS; the first ones are kept */
    struct placement items[MOST_DECISIONS];
};

void placements_add(struct placements *placements, struct placement placement);

/* Writes a scenario as a script that the shell runs. */
void steps_print(FILE *out, const struct outset *outset, const struct step *steps, size_t count);

#endif
