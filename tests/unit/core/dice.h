/* Random steps. Times are small multiples of one tick, so that ties are common. */
#ifndef LBSH_TESTS_UNIT_CORE_DICE_H
#define LBSH_TESTS_UNIT_CORE_DICE_H

#include "base/random.h"
#include "unit/core/step.h"

/* What a kind of scenario is made of. */
struct mix {
    uint32_t odds[STEP_KINDS];
    micros tick;
    uint32_t longest_work; /* these two in ticks */
    uint32_t longest_wait;
    uint32_t timed_in_ten;             /* of CONNECTs, how many have for= */
    uint32_t widest_range;             /* of servers in one change */
    bool speeds;                       /* whether they vary */
    const struct assignment *settings; /* for SET to pick from */
    uint32_t setting_count;
};

struct dice {
    struct random random;
    micros now;
    uint32_t servers;  /* that are sure to be there */
    uint32_t promised; /* and with the scheduled ones */
};

struct dice dice_start(uint32_t seed);
uint32_t roll(struct dice *dice, uint32_t sides);

/* Draws the pool of an outset. */
void roll_pool(struct dice *dice, struct outset *outset);

struct step roll_step(struct dice *dice, const struct mix *mix);

#endif
