/* Once all is read: leaves out what is not wanted, and looks at what is left. */
#include "base/memory.h"
#include "input/trace/rows.h"

#include <gsl/gsl_cdf.h>

/* Reads since= or until=, for a log whose starts go from `first` to `last`. */
static bool read_bound(struct rows *rows, struct text text, const char *option, micros first,
                       micros last, micros *bound, struct error *error)
{
    struct times *times = &rows->times;
    struct stamp stamp;
    enum decimal_mark mark = MARK_POINT;
    const bool dated = times->form == FORM_DATE || times->form == FORM_EPOCH;
    if (text.length == 0)
        return true;
    if (!times_stamp(times, text, &stamp)) {
        if (text_contains(text, ':') ||
            amount_scan_duration(
                text, dated && times_epoch_unit(text) != 0 ? times_epoch_unit(text) : UNIT_SECOND,
                &mark, bound) != AMOUNT_READ ||
            *bound < 0)
            return FAIL(error,
                        "%s= takes a time since the log's first request, such as 10m, or 14:30, or "
                        "2026-03-04T14:30; not '%s'",
                        option, show(text).text);
        *bound += dated && times_epoch_unit(text) != 0 ? 0 : first;
        return true;
    }
    if (!dated && (stamp.has_date || times->form != FORM_CLOCK))
        return FAIL(error,
                    "the log has no dates; give %s= a time since its first request, such as 10m",
                    option);
    if (stamp.either_order && stamp.swap != 0 && times->order == ORDER_UNKNOWN)
        return FAIL(error,
                    "the order of day and month is ambiguous; write %s= as in 2026-03-04T14:30",
                    option);
    if (stamp.zone == ZONE_NONE && times->form == FORM_EPOCH)
        reading_warn(rows->reading,
                     "the log's times are epochs, so %s= is taken as UTC; for another zone, write "
                     "it as in 14:30+01:00",
                     option);
    /* Without a zone, it is what the log's own clock showed. */
    const micros east = stamp.zone != ZONE_NONE ? stamp.east : times->east;
    *bound = stamp.time + stamp.east - east + (times->order == ORDER_MDY ? stamp.swap : 0);
    if (!stamp.has_date) {
        *bound += (first + east) / DAY * DAY;
        *bound += *bound < first && (*bound + DAY <= last || first - *bound > DAY / 2) ? DAY : 0;
    }
    return true;
}

bool rows_select(struct rows *rows, struct error *error)
{
    struct reading *reading = rows->reading;
    const struct trace_options *options = reading->options;
    struct requests *requests = &reading->requests;
    micros first = INT64_MAX;
    micros last = INT64_MIN;
    /* JMeter can be told to write its transactions alone. */
    const bool only_parents = reading->skipped[SKIP_PARENT].count == requests->count;
    if (only_parents)
        reading->skipped[SKIP_PARENT].count = 0;
    if (requests->count == 0)
        return true;
    for (size_t i = 0; i < requests->count; i++) {
        first = LESSER(first, requests->items[i].start);
        last = GREATER(last, requests->items[i].start);
    }
    micros since = INT64_MIN;
    micros until = INT64_MAX;
    if (!read_bound(rows, options->since, "since", first, last, &since, error) ||
        !read_bound(rows, options->until, "until", first, last, &until, error))
        return false;
    if (until <= since)
        return FAIL(error, "until= has to be later than since=");
    reading->whole_span = last - first;
    size_t kept = 0;
    for (size_t i = 0; i < requests->count; i++) {
        const struct trace_request request = requests->items[i];
        const bool within = request.start >= since && request.start < until;
        if (request.parent && !only_parents)
            continue;
        reading->unserved += within && request.unserved;
        if (request.unserved && !options->for_fit)
            continue;
        reading->skipped[SKIP_OTHER_TIME].count += !within;
        if (!within)
            continue;
        reading->failed += request.failed && !request.unserved;
        reading->waited += request.waited;
        reading->without_object += request.object == TRACE_NO_OBJECT;
        if (requests->queued)
            requests->queued[kept] = requests->queued[i];
        requests->items[kept++] = request;
    }
    requests->count = kept;
    return true;
}

/* A one-way analysis of variance. In a long log even a trifle is more than chance. */
bool reading_compare_servers(struct reading *reading)
{
    const double chance = 0.001;
    const double trifle = 1.05;
    const struct requests *requests = &reading->requests;
    struct {
        double count, sum;
    } *servers = memory_new(reading->servers.count, sizeof *servers);
    double count = 0, sum = 0, squares = 0, between = 0, groups = 0, least = 0, most = 0;
    if (!servers)
        return false;
    for (const struct trace_request *request = requests->items;
         request < requests->items + requests->count; request++) {
        if (request->server == TRACE_NO_SERVER || request->failed)
            continue;
        const double time = micros_to_seconds(request->duration);
        servers[request->server].count++;
        servers[request->server].sum += time;
        squares += time * time;
    }
    for (uint32_t i = 0; i < reading->servers.count; i++) {
        if (servers[i].count == 0)
            continue;
        const double mean = servers[i].sum / servers[i].count;
        least = groups++ == 0 ? mean : LESSER(least, mean);
        most = GREATER(most, mean);
        count += servers[i].count;
        sum += servers[i].sum;
        between += servers[i].sum * mean;
    }
    free(servers);
    if (groups < 2 || count < 3 * groups || most <= least * trifle)
        return true;
    /* Past these degrees of freedom the answer hardly changes, and GSL's series may not converge.
     */
    const double within = GREATER(squares - between, 1e-12) / (count - groups);
    const double ratio = (between - sum * sum / count) / (groups - 1) / within;
    if (gsl_cdf_fdist_Q(ratio, LESSER(groups - 1, 1000), LESSER(count - groups, 10000)) < chance) {
        reading->least_mean = least;
        reading->most_mean = most;
    }
    return true;
}
