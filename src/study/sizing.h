/* Finds the fewest like servers with which a scenario keeps its figures within bounds. The search
 * doubles and then halves, so it assumes that more servers never do worse. */
#ifndef LBSH_STUDY_SIZING_H
#define LBSH_STUDY_SIZING_H

#include "study/figures.h"
#include "study/replay.h"

struct size_question {
    struct figures bounds; /* NAN where there is none */
    uint32_t spare;        /* servers that are down */
};

struct size_trial {
    uint32_t servers;       /* the spare ones included; 0 for no trial */
    struct figures figures; /* with the drops counted once the work in flight has run out */
    uint64_t skipped;       /* entries that this pool could not apply */
    uint32_t pending;       /* scheduled changes that had not fired at the end */
    bool meets;
    bool grows; /* its queues grow without bound */
};

struct size_answer {
    struct size_trial fewest;
    struct size_trial one_fewer;
    struct size_trial erlang; /* for a drop rate: the pool that Erlang B prescribes */
    struct size_trial
        keeps_up; /* if the answer grows: the fewest that meet the bounds and do not */
    uint32_t most_tried;
    double offered_load;
    double erlang_drop_rate; /* what the formula expects of that pool */
};

/* Requests that were dropped in any way, over all requests: what a bound on drop_rate holds for. */
double size_drop_share(const struct figures *figures);

/* A kind of drop that no bound covers is not allowed at all. Fails, saying why, when it finds no
 * number of servers that will do. `live` is the scenario as it stands. What was SET after the last
 * request holds from the start. */
bool size_search(const struct simulation *live, const struct replay *scenario,
                 const struct size_question *question, struct size_answer *answer,
                 struct error *error);

#endif
