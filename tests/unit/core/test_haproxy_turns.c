/* haproxy-roundrobin and haproxy-static-rr against their rules as plain lists and tables, which is
 * how they were worked out from the real program. */
#include "unit/check.h"
#include "unit/core/dice.h"
#include "unit/core/product.h"

#include <inttypes.h>

enum { STEPS = 300, HEAVIEST = 256 };

struct list {
    uint32_t items[MOST_SERVERS];
    uint32_t count;
};

struct plain {
    uint32_t count;
    struct plain_server {
        int64_t weight;
        uint32_t capacity;
        uint32_t load;
        bool out;
        int64_t due;
        int64_t carry;
    } servers[MOST_SERVERS];
    uint32_t server_of[STEPS]; /* by serial number */

    int64_t clock;
    int64_t span;
    struct list fresh;
    struct list active;
    struct list finished;

    int64_t cursor;
};

static bool has_room(const struct plain *plain, uint32_t server)
{
    return plain->servers[server].load < plain->servers[server].capacity;
}

static int64_t weight_up(const struct plain *plain)
{
    int64_t sum = 0;
    for (uint32_t server = 0; server < plain->count; server++)
        sum += plain->servers[server].out ? 0 : plain->servers[server].weight;
    return sum;
}

/* roundrobin */

static void append(struct list *list, uint32_t server)
{
    list->items[list->count++] = server;
}

static void unlist(struct plain *plain, uint32_t server)
{
    struct list *const lists[] = {&plain->fresh, &plain->active, &plain->finished};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct list old = *lists[i];
        lists[i]->count = 0;
        for (uint32_t at = 0; at < old.count; at++)
            if (old.items[at] != server)
                append(lists[i], old.items[at]);
    }
}

static void file(struct plain *plain, uint32_t server)
{
    const int64_t horizon = plain->span + LESSER(plain->span, 16 * weight_up(plain));
    append(plain->servers[server].due >= horizon ? &plain->finished : &plain->active, server);
}

static int64_t rank(const struct plain *plain, const struct list *list, uint32_t server)
{
    const struct plain_server *it = &plain->servers[server];
    return (list == &plain->active ? 256 * it->due + it->carry / 16 : 0) - it->weight;
}

static uint32_t first_of(const struct plain *plain, const struct list *list)
{
    uint32_t first = NOWHERE;
    for (uint32_t at = 0; at < list->count; at++)
        if (first == NOWHERE || rank(plain, list, list->items[at]) < rank(plain, list, first))
            first = list->items[at];
    return first;
}

static uint32_t candidate(struct plain *plain)
{
    uint32_t server = first_of(plain, &plain->active);
    if ((server == NOWHERE || plain->servers[server].due > plain->clock) &&
        plain->fresh.count > 0) {
        server = first_of(plain, &plain->fresh);
        plain->servers[server].due = plain->clock;
        plain->servers[server].carry = 0;
    }
    return server;
}

static uint32_t choose_by_lists(struct plain *plain)
{
    const int64_t total = 16 * weight_up(plain);
    struct list aside = {0};
    bool restarted = false;
    uint32_t server = NOWHERE;
    while ((server = candidate(plain)) != NOWHERE || !restarted) {
        if (server == NOWHERE) {
            restarted = true;
            plain->fresh = plain->finished;
            plain->finished.count = 0;
            plain->clock = plain->span = total;
            continue;
        }
        struct plain_server *it = &plain->servers[server];
        unlist(plain, server);
        it->due += (total + it->carry) / (16 * it->weight);
        it->carry = (total + it->carry) % (16 * it->weight);
        plain->clock++;
        if (has_room(plain, server)) {
            file(plain, server);
            break;
        }
        append(&aside, server);
    }
    while (aside.count-- > 0) {
        if (restarted)
            append(&plain->fresh, aside.items[aside.count]);
        else
            file(plain, aside.items[aside.count]);
    }
    return server;
}

static void set_out(struct plain *plain, uint32_t server, bool out)
{
    struct plain_server *it = &plain->servers[server];
    if (it->out == out)
        return;
    it->out = out;
    unlist(plain, server);
    if (!out) {
        it->due =
            plain->clock + (16 * weight_up(plain) + plain->span - plain->clock) / (16 * it->weight);
        file(plain, server);
    }
}

/* static-rr */

static int64_t greatest_divisor(const struct plain *plain)
{
    for (int64_t divisor = HEAVIEST;; divisor--) {
        uint32_t server = 0;
        while (server < plain->count && plain->servers[server].weight % divisor == 0)
            server++;
        if (server == plain->count)
            return divisor;
    }
}

static int64_t floor_of(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static uint32_t choose_by_table(struct plain *plain)
{
    const int64_t divisor = greatest_divisor(plain);
    const int64_t size = weight_up(plain) / divisor;
    uint32_t table[MOST_SERVERS * HEAVIEST];
    int64_t credits[MOST_SERVERS] = {0};
    for (int64_t entry = 0; entry < size; entry++) {
        uint32_t best = 0;
        for (uint32_t server = 0; server < plain->count; server++) {
            if (plain->servers[server].out)
                continue;
            credits[server] += plain->servers[server].weight / divisor;
            if (plain->servers[best].out ||
                floor_of(credits[server], size) > floor_of(credits[best], size))
                best = server;
        }
        credits[best] -= size;
        table[entry] = best;
    }
    plain->cursor = plain->cursor >= size ? 0 : plain->cursor;
    for (int64_t i = 0; i < size; i++) {
        const int64_t entry = (plain->cursor + i) % size;
        if (has_room(plain, table[entry])) {
            plain->cursor = entry + 1;
            return table[entry];
        }
    }
    return NOWHERE;
}

/* Both */

struct trial {
    uint32_t (*choose)(struct plain *plain);
    struct product product;
    struct plain plain;
    struct step steps[MOST_SERVERS + STEPS];
    size_t taken;
    uint32_t serials;
};

static bool agrees_on(struct trial *trial, struct step step)
{
    struct plain *plain = &trial->plain;
    trial->steps[trial->taken++] = step;
    if (!product_run(&trial->product, &step))
        return false;
    for (size_t i = 0; i < trial->product.decided.count; i++) {
        const struct placement *placement = &trial->product.decided.items[i];
        const uint32_t server = weight_up(plain) > 0 ? trial->choose(plain) : NOWHERE;
        if (server != placement->server)
            return false;
        plain->server_of[placement->serial] = server;
        if (server != NOWHERE)
            plain->servers[server].load++;
    }
    return true;
}

/* Has the plain rules do all of it but the choices. */
static struct step next_step(struct trial *trial, struct dice *dice)
{
    static const enum change_verb verbs[] = {CHANGE_DOWN, CHANGE_DRAIN, CHANGE_UP, CHANGE_UP,
                                             CHANGE_UP};
    struct plain *plain = &trial->plain;
    struct step step = {.kind = STEP_CONNECT, .duration = FOREVER};
    const uint32_t draw = roll(dice, 20);
    uint32_t serial = trial->serials;
    if (draw == 0) {
        step.kind = STEP_COPY;
    } else if (draw < 3) {
        const uint32_t server = roll(dice, plain->count);
        step.kind = STEP_CHANGE;
        step.change = (struct change){
            .verb = verbs[roll(dice, COUNT_OF(verbs))], .first = server, .count = 1};
        set_out(plain, server, step.change.verb != CHANGE_UP);
        if (step.change.verb == CHANGE_DOWN)
            plain->servers[server].load = 0;
    } else if (draw < 11 && serial > 0) {
        step.kind = STEP_DISCONNECT;
        serial -= 1 + roll(dice, LESSER(serial, 12U));
        if (plain->server_of[serial] != NOWHERE)
            plain->servers[plain->server_of[serial]].load--;
        plain->server_of[serial] = NOWHERE;
    } else {
        trial->serials++;
    }
    snprintf(step.id, ID_SIZE, "c%" PRIu32, serial);
    snprintf(step.object, ID_SIZE, "o%" PRIu32, serial);
    return step;
}

static bool scenario_agrees(const char *policy, uint32_t (*choose)(struct plain *), uint32_t seed)
{
    static const uint32_t heaviest[] = {1, 3, 10, HEAVIEST / 2};
    static struct trial trial; /* too large for the stack */
    struct dice dice = dice_start(seed);
    struct outset outset = {
        &(struct assignment){"policy", policy}, 1, 1 + roll(&dice, MOST_SERVERS), {0}};
    for (uint32_t server = 0; server < outset.servers; server++)
        outset.capacities[server] = roll(&dice, 4) == 0 ? NO_LIMIT : 1 + roll(&dice, 12);
    trial = (struct trial){.choose = choose, .plain = {.count = outset.servers}};
    if (!product_start(&trial.product, &outset, seed))
        return false;
    bool agrees = true;
    for (uint32_t server = 0; server < outset.servers; server++) {
        const uint32_t weight = (1 + roll(&dice, heaviest[seed % 4])) * (seed % 3 == 0 ? 2 : 1);
        const struct change change = {
            .verb = CHANGE_SERVER, .first = server, .count = 1, .weight = weight};
        trial.plain.servers[server] =
            (struct plain_server){.weight = weight, .capacity = outset.capacities[server]};
        append(&trial.plain.fresh, server);
        agrees = agrees && agrees_on(&trial, (struct step){.kind = STEP_CHANGE, .change = change});
    }
    trial.plain.clock = trial.plain.span = 16 * weight_up(&trial.plain);
    for (uint32_t i = 0; agrees && i < STEPS; i++)
        agrees = agrees_on(&trial, next_step(&trial, &dice));
    if (!agrees)
        steps_print(stdout, &outset, trial.steps, trial.taken);
    product_free(&trial.product);
    return agrees;
}

static void check_policy(const char *policy, uint32_t (*choose)(struct plain *), uint32_t count)
{
    uint32_t seed = 0;
    while (seed < count && scenario_agrees(policy, choose, seed))
        seed++;
    CHECK_INT(seed, count);
}

TEST(haproxy_turns, roundrobin_agrees_with_three_plain_lists)
{
    check_policy("haproxy-roundrobin", choose_by_lists, scenario_count(600));
}

TEST(haproxy_turns, static_rr_agrees_with_a_table_built_by_credits)
{
    check_policy("haproxy-static-rr", choose_by_table, scenario_count(200));
}
