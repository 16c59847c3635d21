#include "import/fit/work.h"

#include <math.h>

#include "base/memory.h"
#include "base/random.h"
#include "import/log/amount.h"
#include "import/log/kinds.h"

enum { MOST_DRAWS = 32, LEAST_ERROR = 400, NO_RESPONSE = 502 };

#define UNKNOWN_WORK INT64_C(-1)
#define LONGEST_LOGGED ((INT64_C(1) << 48) - 1)

/* One server's, of which those that are over are dropped as time goes on. */
struct spell_list {
    struct spell *next, *end;
};

static struct spell_list take_spells(const struct fit *fit, struct spell_list before,
                                     uint32_t server)
{
    struct spell_list list = {before.end, before.end};
    while (list.end != fit->spells + fit->spell_count && list.end->server == server)
        list.end++;
    return list;
}

/* The first spell that had a hand in the try, or NULL. Errors only meet what is sent. */
static struct spell *spell_of(struct spell_list *spells, const struct logged_try *try)
{
    while (spells->next != spells->end && spells->next->latest_end + LOG_GRAIN < try->sent)
        spells->next++;
    struct spell *spell = spells->next;
    if (spell == spells->end || spell->from > try->end + LOG_GRAIN)
        return NULL;
    const bool only_slows = spell->fault.kind == FAULT_SLOW;
    if (try->ending == ENDING_ANSWER)
        return only_slows || spell->fault.kind == FAULT_HANG ? spell : NULL;
    return !only_slows || try_was_abandoned(try) ? spell : NULL;
}

/* The share of full speed, on average, at which a try was worked on. */
static double pace_of(struct spell_list spells, const struct logged_try *try)
{
    enum { MOST_SPELLS = 64 };
    double lost = 0;
    for (const struct spell *spell = spells.next;
         spell != spells.end && spell->from < try->end && spell - spells.next < MOST_SPELLS;
         spell++) {
        const micros overlap =
            LESSER(try->end, spell->latest_end) - GREATER(try->begun, spell->from);
        if (overlap > 0 && (spell->fault.kind == FAULT_SLOW || spell->fault.kind == FAULT_HANG))
            lost += (double)overlap *
                    (spell->fault.kind == FAULT_SLOW ? 1 - 1 / spell->fault.degree : 1);
    }
    return lost > 0 ? fmax(1 - lost / (double)(try->end - try->begun), 0) : 1;
}

static void apply_spells(struct try_list list, struct spell_list spells)
{
    /* What a hang has piled up is in the way until an answer shows that it is gone. */
    micros piled_until = 0;
    const struct spell *hang = NULL;
    EACH_TRY (try, list) {
        const struct spell *spell = spell_of(&spells, try);
        try->is_in_spell = spell != NULL;
        if (spell && spell->fault.kind == FAULT_HANG && spell != hang) {
            hang = spell;
            piled_until = FOREVER;
        }
        try->is_doubtful = try->is_doubtful || try->sent < piled_until;
        if (hang && try->ending == ENDING_ANSWER && try->end > hang->from + LOG_GRAIN)
            piled_until = LESSER(piled_until, GREATER(try->end, hang->latest_end));
        if (spell)
            try->work = micros_round((double)try->work * pace_of(spells, try));
    }
}

bool work_measure(struct fit *fit, struct effort *effort)
{
    struct spell_list spells = {fit->spells, fit->spells};
    for (uint32_t server = 0; server < fit->count; server++) {
        const struct try_list list = fit->tries.by_server[server];
        if (!tries_measure(&fit->tries, list, fit->servers[server].workers.least, fit->shares,
                           effort))
            return false;
        spells = take_spells(fit, spells, server);
        apply_spells(list, spells);
    }
    return true;
}

/* Gives a request the work of a random answer of its kind. That is at least `least`, the time for
 * which its own try had been worked on when it was given up. */
static void draw(const struct tries *tries, struct trace *trace, uint32_t request, micros least,
                 struct random *random)
{
    const struct answer_range answers = tries_answers_of(tries, trace->evidence.of[request].kind);
    const struct logged_try *other = NULL;
    for (int i = 0; i < MOST_DRAWS && (!other || other->is_doubtful || other->work < least); i++)
        other = &tries->all[tries->answers[answers.first +
                                           (size_t)(random_unit(random) * (double)answers.count)]];
    struct trace_request *own = &trace->requests[request];
    own->duration = GREATER(other->work, least);
    if (own->failed) {
        own->lead = trace->requests[other->request].lead;
        own->upgraded = trace->requests[other->request].upgraded;
    }
}

static void take_own_work(struct trace_request *request, const struct logged_try *try,
                          micros measured)
{
    /* The wait for a worker came before the first byte. */
    const double tail = kinds_streamed(request->lead) * (double)(try->end - try->sent);
    if (request->lead > 0 && try->begun > try->sent)
        request->lead = kinds_lead(micros_round(tail), measured) & TRACE_MOST_LEAD;
    request->duration = try->work;
}

/* Outside a spell, a try that was given up is its request's own trouble unless it mostly waited. */
static bool is_scattered(const struct logged_try *try)
{
    return try->ending != ENDING_ANSWER && !try->is_in_spell &&
           (!try_was_abandoned(try) || 2 * (try->end - try->begun) > try->end - try->sent);
}

/* The balancer gave it up, so it would end well under a longer time-out. */
static bool was_cut_off(const struct fit *fit, const struct logged_try *try)
{
    return try->ending == ENDING_TIMEOUT && fit->timeout > 0 &&
           try->end - try->sent + LOG_GRAIN >= fit->timeout;
}

/* A usual tail goes on for a quarter as long again, on average. */
static micros guess_beyond(micros work, struct random *random)
{
    return LESSER(micros_round((double)work * pow(1 - random_unit(random), -0.2)), AMOUNT_MAX);
}

/* Scales the work of a server's tries to speed 1, and gives it to their requests. A request whose
 * work is still to be drawn gets a negative duration: UNKNOWN_WORK less the work that it had. */
static void assign_server(struct fit *fit, struct trace *trace, uint32_t server,
                          struct spell_list spells, struct random *random)
{
    struct spell *blamed = NULL; /* for the failures in its wake too */
    micros wake_until = 0;
    EACH_TRY (try, fit->tries.by_server[server]) {
        struct trace_request *request = &trace->requests[try->request];
        struct spell *spell = spell_of(&spells, try);
        try->work =
            LESSER(micros_round((double)try->work * fit->servers[server].speed), AMOUNT_MAX);
        if (is_scattered(try) && was_cut_off(fit, try) && request->failed) {
            fit->cut_off += request->duration < 0 && !request->foreign;
            request->duration =
                GREATER(request->duration, guess_beyond(try->work + LOG_GRAIN, random));
            continue;
        }
        if (!try->is_last || request->duration >= 0)
            continue;
        if (try->ending == ENDING_ANSWER && !try->is_doubtful) {
            take_own_work(request, try, try->end - try->begun);
        } else if (is_scattered(try)) {
            const bool connected = try->ending != ENDING_REFUSAL && try->ending != ENDING_UNREACHED;
            request->duration =
                !connected ? 0 : try->work + (try_was_abandoned(try) ? LOG_GRAIN : 0);
            trace->logged[try->request].own_status =
                try->status >= LEAST_ERROR ? try->status : NO_RESPONSE;
            fit->scattered += !request->foreign;
        } else {
            request->duration =
                UNKNOWN_WORK - (try_was_abandoned(try) && !try->is_doubtful ? try->work : 0);
            if (spell || try->sent >= wake_until)
                blamed = spell;
            wake_until = request->failed ? GREATER(wake_until, try->end) : wake_until;
            if (blamed)
                blamed->failed += request->failed && !request->foreign;
        }
    }
}

bool work_assign(struct fit *fit, struct trace *trace, struct error *error)
{
    struct random random = random_start(1, 0, RANDOM_DURATIONS);
    struct spell_list spells = {fit->spells, fit->spells};
    if (!RESIZE(trace->logged, trace->count))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < trace->count; i++) {
        trace->logged[i] = (struct logged_outcome){
            .time = (uint64_t)LESSER(trace->requests[i].duration, LONGEST_LOGGED) & LONGEST_LOGGED};
        trace->requests[i].duration = UNKNOWN_WORK;
    }
    for (uint32_t server = 0; server < fit->count; server++) {
        spells = take_spells(fit, spells, server);
        assign_server(fit, trace, server, spells, &random);
    }
    for (uint32_t i = 0; i < trace->count; i++)
        if (trace->requests[i].duration < 0)
            draw(&fit->tries, trace, i, UNKNOWN_WORK - trace->requests[i].duration, &random);
    return true;
}
