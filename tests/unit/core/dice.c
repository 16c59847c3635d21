#include "unit/core/dice.h"

#include "base/macros.h"

#include <inttypes.h>

enum { IDS = 14, OBJECTS = 6 };

struct dice dice_start(uint32_t seed)
{
    return (struct dice){.random = random_start(seed, 0, RANDOM_CASES)};
}

uint32_t roll(struct dice *dice, uint32_t sides)
{
    return random_below(&dice->random, sides);
}

static uint32_t roll_capacity(struct dice *dice)
{
    return roll(dice, 5) == 0 ? NO_LIMIT : roll(dice, 6);
}

void roll_pool(struct dice *dice, struct outset *outset)
{
    dice->servers = dice->promised = outset->servers = 1 + roll(dice, 4);
    for (uint32_t server = 0; server < outset->servers; server++)
        outset->capacities[server] = roll_capacity(dice);
}

/* Some ids are too long to lie within their record, and some agree in their first eight bytes. */
static void roll_id(struct dice *dice, char *id)
{
    const uint32_t number = roll(dice, IDS);
    snprintf(id, ID_SIZE, "%s%" PRIu32, number % 3 == 0 ? "a-long-connection-" : "c", number % IDS);
}

static micros roll_ticks(struct dice *dice, const struct mix *mix, uint32_t most)
{
    return roll(dice, most + 1) * mix->tick;
}

static struct change roll_change(struct dice *dice, const struct mix *mix, bool scheduled)
{
    static const enum change_verb verbs[] = {
        CHANGE_SHUTDOWN, CHANGE_SHUTDOWN, CHANGE_SHUTDOWN, CHANGE_UP,  CHANGE_UP,
        CHANGE_UP,       CHANGE_DOWN,     CHANGE_DRAIN,    CHANGE_ADD, CHANGE_SERVER};
    struct change change = {.verb = verbs[roll(dice, COUNT_OF(verbs))], .count = 1};
    if (change.verb == CHANGE_ADD && dice->promised == MOST_SERVERS)
        change.verb = CHANGE_SERVER;
    if (change.verb == CHANGE_ADD) {
        dice->promised++;
        dice->servers += !scheduled;
    } else {
        change.first = roll(dice, dice->servers);
        change.count += roll(dice, LESSER(mix->widest_range, dice->servers - change.first));
    }
    if (change.verb == CHANGE_ADD || change.verb == CHANGE_SERVER) {
        change.has_capacity = roll(dice, 4) > 0;
        change.capacity = roll_capacity(dice);
        change.weight = 1 + roll(dice, 3);
        change.half_speeds = mix->speeds ? 1U << roll(dice, 3) : 0;
    }
    return change;
}

static enum step_kind roll_kind(struct dice *dice, const struct mix *mix)
{
    uint32_t total = 0;
    for (enum step_kind kind = 0; kind < STEP_KINDS; kind++)
        total += mix->odds[kind];
    enum step_kind kind = 0;
    for (uint32_t left = roll(dice, total); left >= mix->odds[kind]; kind++)
        left -= mix->odds[kind];
    return kind;
}

struct step roll_step(struct dice *dice, const struct mix *mix)
{
    struct step step = {.kind = roll_kind(dice, mix), .duration = FOREVER};
    switch (step.kind) {
    case STEP_CONNECT:
        roll_id(dice, step.id);
        snprintf(step.object, ID_SIZE, "o%" PRIu32, roll(dice, OBJECTS));
        if (roll(dice, 10) < mix->timed_in_ten)
            step.duration = roll_ticks(dice, mix, mix->longest_work);
        break;
    case STEP_DISCONNECT:
        roll_id(dice, step.id);
        break;
    case STEP_REQUEST:
        step.time = dice->now += roll_ticks(dice, mix, mix->longest_wait - 1);
        step.duration = roll_ticks(dice, mix, mix->longest_work);
        break;
    case STEP_WAIT:
        step.time = dice->now += roll_ticks(dice, mix, mix->longest_wait);
        break;
    case STEP_AT:
        step.time = dice->now + roll_ticks(dice, mix, 2 * mix->longest_wait);
        step.change = roll_change(dice, mix, true);
        break;
    case STEP_CHANGE:
        step.change = roll_change(dice, mix, false);
        break;
    case STEP_SET:
        step.set = mix->settings[roll(dice, mix->setting_count)];
        break;
    case STEP_CLEAR:
    case STEP_COPY:
    case STEP_KINDS:
        break;
    }
    return step;
}
