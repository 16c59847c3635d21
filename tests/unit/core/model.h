/* A naive model of the simulation: arrays and scans, written from the manual. It knows nothing of
 * the core, and holds no pointer into itself, so an assignment copies it.
 *
 * It has least-conn, first and round-robin. Under any other policy it follows the product's
 * choice, provided that the choice is allowed. */
#ifndef LBSH_TESTS_UNIT_CORE_MODEL_H
#define LBSH_TESTS_UNIT_CORE_MODEL_H

#include "unit/core/step.h"

/* A step adds at most one connection, scheduled change or time, so this bounds them all. */
enum { MODEL_MOST_STEPS = 200 };

struct model_settings {
    const char *policy;
    const char *duplicate_id;
    bool reroute_by_id;
    bool reroute_to_self;
    bool sticky;
    bool shutdown_lasts;
    uint32_t capacity;
    uint32_t workers;
    micros stale; /* these three: 0 for off */
    micros max_age;
    micros reconnect;
};

struct model_server {
    enum { MODEL_UP, MODEL_DRAINING, MODEL_DOWN } state;
    bool barred; /* from taking back what its SHUTDOWN evicts */
    uint32_t capacity;
    uint32_t half_speeds;
    uint32_t seen; /* its load at the last refresh */
    uint32_t placed_this_second;
    double busy; /* its busy share, summed over time */
};

/* When something is due. Of two at one instant, that which was set first has the lower turn. */
struct appointment {
    micros time; /* FOREVER: never */
    uint64_t turn;
};

enum model_event { EVENT_END, EVENT_AGE, EVENT_RETURN, EVENT_KINDS };

struct model_connection {
    uint64_t serial;
    char id[ID_SIZE]; /* both are empty for a timed request */
    char object[ID_SIZE];
    enum { MODEL_WAITING, MODEL_WORKING, MODEL_EVICTED, MODEL_AWAY } state;
    bool holds_pin;
    bool counted;    /* it arrived after the last STATS clear */
    uint32_t server; /* once evicted, the one that it left */
    enum occasion occasion;
    uint32_t evictions;
    uint64_t turn; /* of coming to its server */
    micros arrived;
    micros placed;
    micros waited;
    micros work;          /* left when it was placed, at speed 1; or FOREVER */
    uint32_t half_speeds; /* of its server when the work began */
    struct appointment due[EVENT_KINDS];
};

struct model_counts {
    micros since;
    uint32_t placed;
    uint32_t rejected;
    uint32_t rerouted;
    uint32_t lost;
    uint32_t peak_active;
    uint32_t peak_rate;
    uint32_t evicted;
    uint32_t evicted_twice;
    uint32_t most_evictions;
    uint32_t ended;
    micros times[MODEL_MOST_STEPS]; /* of the ended, shortest first */
    micros waited;
    uint32_t waiters;
};

struct model {
    struct model_settings settings;
    struct model_server servers[MOST_SERVERS];
    uint32_t server_count;
    struct model_connection connections[MODEL_MOST_STEPS]; /* the live ones, oldest first */
    uint32_t connection_count;
    struct {
        micros time;
        struct change change;
    } schedule[MODEL_MOST_STEPS]; /* in the order given; FOREVER once fired */
    uint32_t schedule_count;
    struct model_counts counts;
    micros now;
    micros refreshed;
    bool uses_time; /* until then, no times are taken */
    uint64_t serials;
    uint64_t turns;
    uint32_t last_chosen; /* by round-robin */

    /* Set by the owner: what the product decided in the step at hand, and where the model's own
     * decisions go. */
    const struct placements *product;
    struct placements *decided;
};

void model_start(struct model *model, const struct outset *outset);

/* False if the step is an error, which changes nothing. */
bool model_take_step(struct model *model, const struct step *step);

/* Lets the work in flight run to its end, as the figures of time do. */
void model_run_out(struct model *model);

uint32_t model_load(const struct model *model, uint32_t server);
uint32_t model_active(const struct model *model);

#endif
