#include "study/plot/timeline.h"

#include "base/memory.h"
#include "study/plot/credits.h"
#include "study/plot/plot_parts.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_ON_A_SLIDE = 100,
    COLUMNS_A_REQUEST = 2,
    FEW_SERVERS = 8, /* each has a lane, though it is idle */
    MOST_IDLE_LANES = 3,
    MOST_BANDS = 1000,
    MOST_MARKS = INCIDENTS_MAX_MARKS + 2,
};

/* Orders the lanes: the clients, the balancer, the servers. */
typedef uint32_t lane_id;

void timeline_free(struct timeline *timeline)
{
    stays_free(&timeline->stays);
    free(timeline->each_lane);
    free(timeline->bars);
    free(timeline->bands);
    free(timeline->band_labels);
    free(timeline->marks);
    buffer_free(&timeline->subtitle);
    buffer_free(&timeline->key);
    *timeline = (struct timeline){0};
}

bool timeline_record(struct timeline *timeline, const struct core *live,
                     const struct replay *scenario, struct period period, struct error *error)
{
    const uint32_t servers = core_servers(live);
    if (core_census(live).requests == 0)
        return FAIL(error, "there is nothing to show yet; give some requests first");
    if (!stays_record(&timeline->stays, live, scenario, period, error))
        return false;
    if (timeline->stays.total == 0)
        return FAIL(error,
                    "no request was under way %s; PLOT timeline since=0 draws from the first",
                    period.since < 0 && period.until == FOREVER ? "since the last STATS clear"
                                                                : "in that time");
    const struct policy *policy = credits_sole_policy(live, scenario);
    buffer_format(&timeline->subtitle, "%" PRIu32 " server%s%s%s", servers, PLURAL(servers),
                  policy ? ", " : "", policy ? policy->name : "");
    return !timeline->subtitle.failed || FAIL_MEMORY(error);
}

static lane_id lane_of(const struct stay *stay)
{
    return stay->where == ON_SERVER ? ON_SERVER + stay->server : stay->where;
}

/* A client that came straight back gets no bar. */
static bool is_drawn(const struct timeline *timeline, const struct stay *stay)
{
    return stay->request < timeline->drawn &&
           (stay->where != WITH_CLIENT || stay->end > stay->start);
}

static double seconds_of(micros time)
{
    return time == FOREVER ? INFINITY : micros_to_seconds(time);
}

/* When the first request that is left out came, or FOREVER. */
static micros cut_of(const struct timeline *timeline)
{
    const struct stays *stays = &timeline->stays;
    return timeline->drawn < stays->request_count ? stays->requests[timeline->drawn].first_seen
                                                  : FOREVER;
}

static struct range range_of(const struct timeline *timeline)
{
    const struct stays *stays = &timeline->stays;
    const micros first = stays->requests[0].first_seen;
    micros last = first;
    bool goes_on = false;
    for (const struct stay *stay = stays->each; stay < stays->each + stays->count; stay++) {
        const micros times[] = {stay->start, stay->served, stay->abandoned, stay->end};
        for (size_t i = 0; is_drawn(timeline, stay) && i < COUNT_OF(times); i++)
            last = times[i] == FOREVER ? last : GREATER(last, times[i]);
        goes_on = goes_on || (is_drawn(timeline, stay) && stay->end == FOREVER);
    }
    if (stays->cut_short && goes_on)
        return (struct range){seconds_of(first), seconds_of(stays->period.until)};
    if (goes_on)
        last = GREATER(last, LESSER(stays->now, cut_of(timeline)));
    /* An empty start would waste the picture, unless it is short. */
    const micros start = first - stays->period.since > last - first ? first : stays->period.since;
    if (goes_on || last == start)
        last += stays->timed && last > start ? (last - start + 7) / 8 : SECOND;
    if (stays->period.until != FOREVER && !stays->cut_short &&
        (goes_on || cut_of(timeline) == FOREVER))
        return (struct range){seconds_of(cut_of(timeline) == FOREVER ? stays->period.since : start),
                              seconds_of(stays->period.until)};
    return (struct range){seconds_of(start), seconds_of(last)};
}

static struct numeral request_name(const struct followed *request, bool briefly)
{
    struct numeral name;
    if (request->id[0])
        snprintf(name.text, sizeof name.text, "%s", request->id);
    else
        snprintf(name.text, sizeof name.text, "%s%" PRIu64,
                 briefly ? "" : "request:", request->serial);
    return name;
}

static struct lane_bar bar_of(const struct timeline *timeline, const struct stay *stay)
{
    const struct followed *request = &timeline->stays.requests[stay->request];
    struct lane_bar bar = {.start = seconds_of(stay->start),
                           .served = seconds_of(stay->served),
                           .abandoned = seconds_of(stay->abandoned),
                           .end = fmin(seconds_of(stay->end), timeline->lanes.range.high),
                           .parting = stay->parting,
                           .ending = stay->end == FOREVER ? SIGN_GOES_ON : stay->ending};
    char try[16] = "";
    char short_try[8] = "";
    if (stay->where != WITH_CLIENT && stay->earlier_tries > 0) {
        const uint16_t number = (uint16_t)(stay->earlier_tries + 1);
        snprintf(try, sizeof try, stay->is_hedge ? " hedge" : " try %" PRIu16, number);
        snprintf(short_try, sizeof short_try, stay->is_hedge ? "#h" : "#%" PRIu16, number);
    }
    snprintf(bar.name, sizeof bar.name, "%s%s", request_name(request, false).text, try);
    snprintf(bar.short_name, sizeof bar.short_name, "%s%s", request_name(request, true).text,
             short_try);
    return bar;
}

static void name_lane(struct lane *lane, const struct core *live, lane_id id)
{
    if (id < ON_SERVER)
        snprintf(lane->name, sizeof lane->name, "%s", id == WITH_CLIENT ? "clients" : "balancer");
    else
        snprintf(lane->name, sizeof lane->name, "%.40s",
                 plot_server_name(live, id - ON_SERVER, "server ").text);
}

static bool is_in_view(const struct timeline *timeline, const struct spell *spell)
{
    return spell->from < timeline->lanes.range.high && spell->to >= timeline->lanes.range.low;
}

/* The first lane from `from` on that is worth drawing, or UINT32_MAX. Of a large pool, those are
 * the ones with bars, and a few with only a spell. */
static lane_id next_lane(const struct timeline *timeline, const struct core *live, lane_id from,
                         bool for_spells)
{
    const struct stays *stays = &timeline->stays;
    const struct incidents *incidents = &stays->incidents;
    const lane_id server = GREATER(from, (lane_id)ON_SERVER);
    lane_id next = core_servers(live) <= FEW_SERVERS && server < ON_SERVER + core_servers(live)
                       ? server
                       : UINT32_MAX;
    for (size_t i = 0; i < stays->count; i++)
        if (is_drawn(timeline, &stays->each[i]) && lane_of(&stays->each[i]) >= from)
            next = LESSER(next, lane_of(&stays->each[i]));
    for (size_t i = 0; for_spells && i < incidents->spell_count; i++)
        if (is_in_view(timeline, &incidents->spells[i]) &&
            ON_SERVER + incidents->spells[i].server >= from)
            next = LESSER(next, ON_SERVER + incidents->spells[i].server);
    return next;
}

static void fill_lanes(struct timeline *timeline, const struct core *live)
{
    const struct stays *stays = &timeline->stays;
    size_t bars = 0;
    size_t bands = 0;
    uint32_t idle = 0;
    timeline->lanes.count = 0;
    for (lane_id id = 0; (id = next_lane(timeline, live, id, idle < MOST_IDLE_LANES)) != UINT32_MAX;
         id++) {
        struct lane *lane = &timeline->each_lane[timeline->lanes.count++];
        *lane = (struct lane){.bars = timeline->bars + bars, .bands = timeline->bands + bands};
        name_lane(lane, live, id);
        for (size_t i = 0; i < stays->count; i++)
            if (is_drawn(timeline, &stays->each[i]) && lane_of(&stays->each[i]) == id)
                timeline->bars[bars + lane->bar_count++] = bar_of(timeline, &stays->each[i]);
        for (size_t i = 0; i < stays->incidents.spell_count && bands < MOST_BANDS; i++) {
            const struct spell *spell = &stays->incidents.spells[i];
            if (ON_SERVER + spell->server != id || !is_in_view(timeline, spell))
                continue;
            timeline->band_labels[bands] = spell_text(spell);
            timeline->bands[bands] = (struct chart_band){
                .from = spell->from, .to = spell->to, .label = timeline->band_labels[bands].text};
            bands++;
            lane->band_count++;
        }
        bars += lane->bar_count;
        idle += lane->bar_count == 0;
    }
}

static void insert_mark(struct timeline *timeline, double x, const char *label)
{
    if (x < timeline->lanes.range.low || x > timeline->lanes.range.high)
        return;
    size_t at = timeline->chart.mark_count++;
    for (; at > 0 && timeline->marks[at - 1].x > x; at--)
        timeline->marks[at] = timeline->marks[at - 1];
    timeline->marks[at] = (struct chart_mark){.x = x, .label = label};
}

static void fill_marks(struct timeline *timeline)
{
    const struct stays *stays = &timeline->stays;
    timeline->chart.mark_count = 0;
    insert_mark(timeline, seconds_of(cut_of(timeline)), "rest left out");
    if (stays->timed && seconds_of(stays->now) < timeline->lanes.range.high)
        insert_mark(timeline, seconds_of(stays->now), "now");
    for (size_t i = 0; i < stays->incidents.mark_count; i++)
        insert_mark(timeline, stays->incidents.marks[i].x, stays->incidents.marks[i].label);
}

/* Explains the first short name of each kind. */
static void write_key(struct timeline *timeline)
{
    const struct stays *stays = &timeline->stays;
    bool numbered = false;
    bool retried = false;
    bool hedged = false;
    buffer_clear(&timeline->key);
    for (const struct stay *stay = stays->each; stay < stays->each + stays->count; stay++) {
        if (!is_drawn(timeline, stay))
            continue;
        const struct followed *request = &stays->requests[stay->request];
        if (!numbered && !request->id[0])
            buffer_format(&timeline->key, "%s is %s", request_name(request, true).text,
                          request_name(request, false).text);
        numbered = numbered || !request->id[0];
        hedged = hedged || stay->is_hedge;
        retried = retried || (stay->earlier_tries > 0 && !stay->is_hedge);
    }
    if (retried)
        buffer_format(&timeline->key, "%s#2 second try", timeline->key.length > 0 ? "  " : "");
    if (hedged)
        buffer_format(&timeline->key, "%s#h hedge", timeline->key.length > 0 ? "  " : "");
    timeline->lanes.key = timeline->key.length > 0 ? buffer_string(&timeline->key) : NULL;
}

static void arrange(struct timeline *timeline, const struct core *live, size_t subtitle_length)
{
    timeline->lanes.range = range_of(timeline);
    fill_lanes(timeline, live);
    fill_marks(timeline);
    write_key(timeline);
    timeline->subtitle.length = subtitle_length;
    if (timeline->drawn < timeline->stays.total)
        buffer_format(&timeline->subtitle, "; the first %" PRIu32 " of %" PRIu64 " requests",
                      timeline->drawn, timeline->stays.total);
    timeline->chart.subtitle = buffer_string(&timeline->subtitle);
}

/* A fault of a vast pool has a spell for each server, and few of those get a lane. */
static bool thin_spells(struct stays *stays, uint32_t servers)
{
    struct incidents *incidents = &stays->incidents;
    bool *visited = memory_new(servers, sizeof *visited);
    if (!visited)
        return false;
    for (size_t i = 0; i < stays->count; i++)
        if (stays->each[i].where == ON_SERVER)
            visited[stays->each[i].server] = true;
    size_t kept = 0;
    for (size_t i = 0; i < incidents->spell_count; i++)
        if (kept < MOST_BANDS || visited[incidents->spells[i].server])
            incidents->spells[kept++] = incidents->spells[i];
    incidents->spell_count = kept;
    free(visited);
    return true;
}

bool timeline_draw(struct timeline *timeline, const struct core *live, const struct style *style,
                   struct error *error)
{
    const struct stays *stays = &timeline->stays;
    const size_t subtitle_length = timeline->subtitle.length;
    timeline->drawn = LESSER(stays->request_count, (uint32_t)MOST_ON_A_SLIDE);
    if (style)
        timeline->drawn = LESSER(timeline->drawn, style->columns / COLUMNS_A_REQUEST);
    size_t bars = 0;
    for (size_t i = 0; i < stays->count; i++)
        bars += is_drawn(timeline, &stays->each[i]);
    timeline->each_lane =
        memory_new(bars + FEW_SERVERS + MOST_IDLE_LANES, sizeof *timeline->each_lane);
    timeline->bars = memory_new(bars, sizeof *timeline->bars);
    timeline->bands = memory_new(MOST_BANDS, sizeof *timeline->bands);
    timeline->band_labels = memory_new(MOST_BANDS, sizeof *timeline->band_labels);
    timeline->marks = memory_new(MOST_MARKS, sizeof *timeline->marks);
    if (!timeline->each_lane || !timeline->bars || !timeline->bands || !timeline->band_labels ||
        !timeline->marks || !thin_spells(&timeline->stays, core_servers(live)))
        return FAIL_MEMORY(error);
    timeline->lanes.each = timeline->each_lane;
    timeline->chart =
        (struct chart){.kind = CHART_LANES,
                       .title = "Timeline",
                       .x = stays->timed ? (struct chart_axis){"time", CHART_SECONDS}
                                         : (struct chart_axis){"commands", CHART_COUNT},
                       .marks = timeline->marks,
                       .lanes = &timeline->lanes};
    struct buffer scratch = {0};
    bool failed = false;
    for (;; timeline->drawn -= GREATER(timeline->drawn / 16, 1U)) {
        arrange(timeline, live, subtitle_length);
        const bool fits = chart_lanes_fit(&timeline->chart, style, &scratch);
        failed = scratch.failed || timeline->key.failed || timeline->subtitle.failed;
        if (fits || failed || timeline->drawn == 1)
            break;
    }
    buffer_free(&scratch);
    return !failed || FAIL_MEMORY(error);
}

static struct cell time_cell(micros time)
{
    return cell_number(CELL_REAL, time == FOREVER ? NAN : micros_to_seconds(time));
}

void timeline_tabulate(struct timeline *timeline, const struct core *live, struct table *table)
{
    static const char *const columns[] = {"request", "try",       "lane", "start",
                                          "served",  "abandoned", "end",  "outcome"};
    const struct stays *stays = &timeline->stays;
    timeline->drawn = stays->request_count;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(table, columns[i], COLUMN_PLAIN);
    for (const struct stay *stay = stays->each; stay < stays->each + stays->count; stay++) {
        if (!is_drawn(timeline, stay))
            continue;
        const enum sign sign = stay->parting ? stay->parting : stay->ending;
        struct lane lane;
        name_lane(&lane, live, lane_of(stay));
        table_add(table, cell_string(request_name(&stays->requests[stay->request], false).text));
        table_add(table, cell_int(stay->earlier_tries + 1));
        table_add(table, cell_string(lane.name));
        table_add(table, time_cell(stay->start));
        table_add(table, time_cell(stay->served));
        table_add(table, time_cell(stay->abandoned));
        table_add(table, time_cell(stay->end));
        table_add(table, sign ? cell_string(sign_words[sign]) : cell_null("-"));
    }
}
