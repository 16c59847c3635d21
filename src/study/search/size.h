/* Finds the fewest servers with which a scenario keeps its figures within bounds, as bounds.h
 * judges them. The search doubles and then halves, so it assumes that more servers never do worse,
 * unless it sees them miss a bound that fewer kept.
 * Of a mixed pool it takes those that ranking.h says. */
#ifndef LBSH_STUDY_SEARCH_SIZE_H
#define LBSH_STUDY_SEARCH_SIZE_H

#include "study/search/bounds.h"

struct size_question {
    struct bounds bounds;
    uint32_t spare; /* servers that are down */
};

struct size_trial {
    uint32_t servers; /* the spare ones included; 0 for no trial */
    struct assessment assessment;
    bool meets;
};

struct size_answer {
    struct size_trial fewest;
    struct size_trial one_fewer;
    struct size_trial erlang;   /* for a drop rate: the pool that Erlang B prescribes */
    struct size_trial keeps_up; /* if the answer would not last: the fewest that would */
    uint32_t most_tried;        /* for that */
    double offered_load;
    double erlang_drop_rate; /* what the formula expects of that pool */
    struct buffer which;     /* a sentence on the servers of a mixed pool; free it in any case */
};

/* Fails, saying why, when it finds no number of servers that will do. `live` is the scenario as it
 * stands. What was SET after the last request holds from the start. */
bool size_search(const struct simulation *live, const struct replay *scenario,
                 const struct size_question *question, struct size_answer *answer,
                 struct error *error);

#endif
