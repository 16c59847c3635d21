/* Finagle's peak EWMA: of two different servers, the one with the lower estimate * (load + 1). An
 * answer that is slower than the estimate replaces it at once; a faster one, and time itself, wear
 * it down. So a server is shunned the moment it turns slow, and tried again after a while. */
#include "core/policy/choice.h"

#include <inttypes.h>
#include <math.h>

struct estimate {
    double time; /* in microseconds; 0 without a history */
    micros as_of;
};

/* The cost of a server that has tries and has answered none: above any real one, and exact in a
 * double. */
static const double unknown_cost = 1e15;

static double observe(const struct choice *choice, server_id server, double sample)
{
    struct estimate *estimate = (struct estimate *)choice->state->memory + server;
    const double kept =
        exp((double)(estimate->as_of - *choice->now) / (double)choice->settings->ewma_decay);
    estimate->time = sample > estimate->time ? sample : estimate->time * kept + sample * (1 - kept);
    estimate->as_of = *choice->now;
    return estimate->time;
}

static double cost_of(const struct choice *choice, server_id server, double time)
{
    const uint32_t load = choice->view->of[server].load;
    return time == 0 && load > 0 ? unknown_cost + load : time * (load + 1);
}

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    uint32_t ranks[2];
    const server_id first = choice_draw_another(choice, ranks, 0);
    if (choice->view->open.count == 1)
        return first;
    const server_id second = choice_draw_another(choice, ranks, 1);
    reason_note(reason, first);
    reason_note(reason, second);
    const double first_cost = cost_of(choice, first, observe(choice, first, 0));
    return first_cost <= cost_of(choice, second, observe(choice, second, 0)) ? first : second;
}

static void finished(const struct choice *choice, server_id server, micros time, bool succeeded)
{
    (void)succeeded;
    observe(choice, server, (double)time);
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    for (uint32_t i = 0; i < decision->reason.noted_count; i++) {
        const server_id server = decision->reason.noted[i];
        const double time = ((const struct estimate *)choice->state->memory)[server].time;
        buffer_format(out, "%s %" PRIu32 " (load %" PRIu32 ", %s)", i == 0 ? "drew" : " and",
                      choice_number(choice, server), choice->view->of[server].load,
                      time == 0 ? "no answer yet"
                                : seconds_rounded_text(time / (double)SECOND).text);
    }
    buffer_add_string(
        out, "; the lower time * (load + 1) wins, and one that owes its first answer loses");
}

const struct policy peak_ewma_policy = {
    .name = "peak-ewma",
    .summary = "of two drawn, the lower recent response time * (load + 1)",
    .details =
        "This is Finagle's policy. The two servers are different ones. An answer slower than a "
        "server's estimate replaces it. Faster answers, and the passing of time, lower it at the "
        "pace of ewma-decay. A server that has tries and has answered none comes last.",
    .good_for = "servers that turn slow without warning, also behind many balancers",
    .fails = "a server that fails fast looks best of all",
    .spread = SPREAD_BY_LOAD,
    .reads_loads = true,
    .reads.has = {[SETTING_SEED] = true, [SETTING_EWMA_DECAY] = true},
    .bytes_per_server = sizeof(struct estimate),
    .pick = pick,
    .describe = describe,
    .finished = finished,
};
