#include "import/fit/fit.h"

#include "base/cursor.h"
#include "base/escape.h"
#include "base/histogram.h"
#include "base/memory.h"
#include "import/config/config.h"
#include "import/fit/work.h"

#include <inttypes.h>
#include <math.h>

void fit_free(struct fit *fit)
{
    if (!fit)
        return;
    for (uint32_t i = 0; fit->servers && i < fit->count; i++)
        free(fit->servers[i].name);
    free(fit->servers);
    free(fit->spells);
    tries_free(&fit->tries);
    free(fit);
}

/* The logged name, with _ for each character that SERVER would refuse or a terminal act on. */
static void write_name(struct buffer *name, struct text logged)
{
    buffer_add_string(name, config_name_is_reserved(logged) ? "server-" : "");
    for (struct text rest = logged; rest.length > 0;) {
        uint32_t code = 0;
        const size_t length = utf8_decode(rest, &code);
        const struct text character = cursor_take_bytes(&rest, GREATER(length, 1U));
        if (logged.length - rest.length > CONFIG_MAX_NAME_BYTES)
            return;
        const bool plain = text_equal(text_of(show(character).text), character) &&
                           text_space_length(character) == 0 && code != '"' && code != '\'';
        buffer_add(name, plain ? character : TEXT("_"));
    }
}

/* Servers that differ in the log stay different: a name that is taken gets a tilde and a number. */
static bool name_servers(struct fit *fit, const struct name_set *logged)
{
    struct name_set taken = {0};
    struct buffer name = {0};
    bool named = true;
    for (uint32_t i = 0; named && i < fit->count; i++) {
        buffer_clear(&name);
        write_name(&name, name_set_get(logged, i));
        while (named && taken.count == i) {
            named = !name.failed && name_set_add(&taken, buffer_text(&name), &(uint32_t){0});
            if (taken.count == i)
                buffer_format(&name, "~%" PRIu32, i);
        }
        fit->servers[i].name = named ? memory_string(buffer_text(&name)) : NULL;
        named = fit->servers[i].name != NULL;
    }
    name_set_free(&taken);
    buffer_free(&name);
    return named;
}

/* Drops what is no demand on this pool's servers: the requests that the proxy answered well by
 * itself, and another backend's on a server that this one has not used. */
static void keep_demand(struct fit *fit, struct trace *trace)
{
    struct log_evidence *evidence = &trace->evidence;
    size_t kept = 0;
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_request *request = &trace->requests[i];
        if (request->foreign)
            continue;
        for (size_t k = 0; k < evidence->of[i].earlier_count; k++) {
            const uint32_t server =
                evidence->earlier_tries[evidence->of[i].first_earlier + k].server;
            if (server != TRACE_NO_SERVER)
                fit->servers[server].is_seen = true;
        }
        if (request->server != TRACE_NO_SERVER && !request->unserved)
            fit->servers[request->server].is_seen = true;
    }
    trace->foreign = 0;
    for (size_t i = 0; i < trace->count; i++) {
        struct trace_request request = trace->requests[i];
        const bool has_server = request.server != TRACE_NO_SERVER && !request.unserved;
        request.failed = request.failed || request.unserved;
        if (request.foreign ? !has_server || !fit->servers[request.server].is_seen
                            : !has_server && !request.failed) {
            fit->elsewhere += !request.foreign;
            continue;
        }
        if (!has_server)
            evidence->of[i].ending = ENDING_UNSENT;
        trace->foreign += request.foreign;
        evidence->of[kept] = evidence->of[i];
        trace->requests[kept++] = request;
    }
    trace->count = kept;
}

static bool survey(struct fit *fit, const struct trace *trace, struct error *error)
{
    struct histogram *times = memory_new(1, sizeof *times);
    if (!times)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_request *request = &trace->requests[i];
        if (!request->failed)
            fit->servers[request->server].served++;
        if (request->foreign)
            continue;
        fit->unserved += trace->evidence.of[i].ending == ENDING_UNSENT;
        if (request->server != TRACE_NO_SERVER && !request->unserved)
            fit->servers[request->server].requests++;
        if (!request->failed)
            histogram_add(times, request->duration);
    }
    const uint64_t served = times->count;
    fit->logged.requests = trace->count - trace->foreign;
    fit->logged.failed = fit->logged.requests - served;
    if (served > 0) {
        fit->logged.mean_time = times->sum / (double)served / (double)SECOND;
        fit->logged.p99 = micros_to_seconds(histogram_quantile(times, 0, 990));
        /* Two standard errors of the quantile's rank, in thousandths. */
        const uint32_t margin = (uint32_t)fmin(ceil(2000 * sqrt(0.01 / (double)served)), 10);
        fit->logged.p99_low = micros_to_seconds(histogram_quantile(times, 0, 990 - margin));
        fit->logged.p99_high = micros_to_seconds(histogram_quantile(times, 0, 990 + margin));
    }
    free(times);
    return served > 0 || FAIL(error, "no server answered any of the log's requests, so it says "
                                     "nothing of their work");
}

static bool prepare(struct fit *fit, struct trace *trace, struct effort *effort)
{
    fit->count = trace->servers.count;
    fit->servers = memory_new(fit->count, sizeof *fit->servers);
    if (!fit->servers || !RESERVE(fit->spells, fit->spell_capacity, 1U) ||
        !name_servers(fit, &trace->servers))
        return FAIL_MEMORY(effort->error);
    keep_demand(fit, trace);
    return survey(fit, trace, effort->error) && tries_list(&fit->tries, trace, effort);
}

struct fit *fit_new(struct trace *trace, struct effort *effort)
{
    struct fit *fit = memory_new(1, sizeof *fit);
    if ((fit || FAIL_MEMORY(effort->error)) && prepare(fit, trace, effort))
        return fit;
    fit_free(fit);
    return NULL;
}

double fit_round(double value)
{
    const double scale = pow(10, 2 - floor(log10(value)));
    return value < 100 ? round(value * scale) / scale : round(value);
}

bool fit_add_spell(struct fit *fit, struct spell spell, struct error *error)
{
    if (!RESERVE(fit->spells, fit->spell_capacity, fit->spell_count + 1))
        return FAIL_MEMORY(error);
    fit->spells[fit->spell_count++] = spell;
    return true;
}

static int compare_times(const void *left, const void *right)
{
    const struct spell *a = left;
    const struct spell *b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->server != b->server)
        return a->server < b->server ? -1 : 1;
    return (a->fault.kind < b->fault.kind) - (a->fault.kind > b->fault.kind);
}

static int compare_servers(const void *left, const void *right)
{
    const struct spell *a = left;
    const struct spell *b = right;
    return a->server == b->server ? compare_times(a, b) : a->server < b->server ? -1 : 1;
}

static void drop_empty_spells(struct fit *fit)
{
    size_t kept = 0;
    for (size_t i = 0; i < fit->spell_count; i++)
        if (fit->spells[i].latest_end > fit->spells[i].from &&
            fit->servers[fit->spells[i].server].is_seen)
            fit->spells[kept++] = fit->spells[i];
    fit->spell_count = kept;
}

void fit_order_spells(struct fit *fit)
{
    drop_empty_spells(fit);
    if (fit->spell_count > 1)
        qsort(fit->spells, fit->spell_count, sizeof *fit->spells, compare_servers);
    for (size_t i = 0; i < fit->spell_count; i++) {
        struct spell *spell = &fit->spells[i];
        if (i + 1 < fit->spell_count && spell[1].server == spell->server &&
            spell[1].from < spell->latest_end) {
            spell->latest_end = spell[1].from;
            spell->outlasts_log = false;
        }
        spell->earliest_end = LESSER(spell->earliest_end, spell->latest_end);
    }
    drop_empty_spells(fit);
}

/* A request that found no server counts against the oldest spell that was going on. */
static void blame_unserved(struct fit *fit, const struct trace *trace)
{
    size_t oldest = 0;
    for (size_t i = 0; i < trace->count; i++) {
        const micros start = trace->requests[i].start;
        while (oldest < fit->spell_count && fit->spells[oldest].latest_end < start)
            oldest++;
        if (oldest < fit->spell_count &&
            fit->spells[oldest].from <= start + trace_logged_time(trace, i))
            fit->spells[oldest].failed +=
                trace->evidence.of[i].ending == ENDING_UNSENT && !trace->requests[i].foreign;
    }
}

bool fit_finish(struct fit *fit, struct trace *trace, struct effort *effort)
{
    if (!work_measure(fit, effort) || !work_assign(fit, trace, effort->error))
        return false;
    if (fit->spell_count > 0) {
        qsort(fit->spells, fit->spell_count, sizeof *fit->spells, compare_times);
        blame_unserved(fit, trace);
    }
    tries_free(&fit->tries);
    evidence_free(&trace->evidence);
    return true;
}
