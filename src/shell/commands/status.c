#include "shell/commands/status.h"

#include "base/memory.h"
#include "core/server_names.h"
#include "shell/commands/pool.h"
#include "shell/files.h"
#include "study/reason.h"

#include <inttypes.h>

enum { OTHER_LINES = 5, LISTED_CONNECTIONS = 24, LISTED_BYTES = 120 };

struct member {
    struct identity who;
    connection_id connection;
    uint32_t order;
};

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    const int by_object = text_compare(a->who.object, b->who.object);
    return by_object != 0 ? by_object : a->order < b->order ? -1 : 1;
}

/* The first `most` of a server's connections, by object and then by arrival; or NULL. */
static struct member *members_of(const struct core *core, server_id server, uint32_t most,
                                 uint32_t *count)
{
    *count = LESSER(most, core->pool.servers[server].load);
    struct member *members = memory_new(*count, sizeof *members);
    connection_id connection = core->pool.servers[server].first;
    for (uint32_t i = 0; members && i < *count;
         i++, connection = core->connections.records[connection].next)
        members[i] = (struct member){core_identity(core, connection), connection, i};
    if (members)
        qsort(members, *count, sizeof *members, compare_members);
    return members;
}

/* "o1: c1 c2; o2: c3" */
static void write_members(struct buffer *out, const struct core *core, server_id server,
                          bool shortened)
{
    uint32_t count = 0;
    uint32_t i = 0;
    struct member *members =
        members_of(core, server, shortened ? LISTED_CONNECTIONS : UINT32_MAX, &count);
    out->failed = out->failed || !members;
    for (; members && i < count && (!shortened || out->length < LISTED_BYTES); i++) {
        const struct identity *who = &members[i].who;
        const bool opens_object = who->object.length > 0 &&
                                  (i == 0 || !text_equal(who->object, members[i - 1].who.object));
        struct numeral spare;
        buffer_add_string(out, i == 0 ? "" : opens_object ? "; " : " ");
        buffer_add(out, opens_object ? who->object : TEXT(""));
        buffer_add_string(out, opens_object ? ": " : "");
        buffer_add(out, identity_text(who, &spare));
    }
    if (i < core->pool.servers[server].load)
        buffer_format(out, " and %" PRIu32 " more", core->pool.servers[server].load - i);
    free(members);
}

/* What there is to say of a pool; a column that says nothing is left out of the text. */
struct survey {
    uint32_t highest;
    uint32_t lowest;
    uint32_t scale; /* the load of a full bar, for a server without a limit */
    uint32_t full;
    uint32_t draining;
    uint32_t down;
    bool weights;
    bool speeds;
};

static struct survey survey_pool(const struct pool *pool)
{
    struct survey survey = {.lowest = UINT32_MAX, .weights = pool->total_weight != pool->count};
    for (server_id server = 0; server < pool->count; server++) {
        const struct server *record = &pool->servers[server];
        survey.highest = GREATER(survey.highest, record->load);
        survey.lowest = LESSER(survey.lowest, record->load);
        survey.full += record->state == SERVER_UP && !server_has_room(record);
        survey.draining += record->state == SERVER_DRAINING;
        survey.down += record->state == SERVER_DOWN;
        survey.speeds = survey.speeds || pool_speed(pool, server) != 1;
    }
    survey.scale = GREATER(survey.highest, 10);
    return survey;
}

static void add_columns(struct table *table, const struct core *core, const struct survey *survey,
                        bool with_members)
{
    table_column(table, "server", COLUMN_PLAIN);
    table_column(table, "name", core->pool.by_name.count > 0 ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "load", COLUMN_PLAIN);
    table_column(table, "capacity", COLUMN_PLAIN);
    table_column(table, "", COLUMN_TEXT_ONLY);
    table_column(table, "weight", survey->weights ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "speed", survey->speeds ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "waiting",
                 core->settings.workers != UNLIMITED ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "state",
                 survey->draining + survey->down > 0 ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "connections",
                 with_members && core->active > 0 ? COLUMN_ELASTIC : COLUMN_DATA_ONLY);
}

static void add_row(struct table *table, const struct core *core, const struct survey *survey,
                    server_id server, bool shortened)
{
    const struct server *record = &core->pool.servers[server];
    const bool limited = record->capacity != UNLIMITED;
    const bool in_service = record->state == SERVER_UP;
    const double share =
        record->load == 0
            ? 0
            : (double)record->load / (limited ? GREATER(record->capacity, 1) : survey->scale);
    struct default_name spare;
    struct buffer members = {0};
    write_members(&members, core, server, shortened);
    table_add(table, cell_int(core_number(core, server)));
    table_add(table, cell_text(server_name(&core->pool, server, &spare)));
    table_add(table, cell_int(record->load));
    table_add(table, cell_capacity(record->capacity));
    table_add(table, cell_coloured(cell_number(limited ? CELL_GAUGE : CELL_BAR, share),
                                   !in_service               ? COLOUR_DIM
                                   : server_has_room(record) ? COLOUR_GREEN
                                                             : COLOUR_RED));
    table_add(table, cell_int(record->weight));
    table_add(table, cell_number(CELL_REAL, pool_speed(&core->pool, server)));
    table_add(
        table,
        cell_int(core_uses_time(core) ? record->load - core->pool.details[server].working : 0));
    table_add(table, in_service
                         ? cell_string("up")
                         : cell_coloured(cell_string(server_obstacle(record)), COLOUR_YELLOW));
    table_add(table, cell_text(buffer_text(&members)));
    table->failed = table->failed || members.failed;
    buffer_free(&members);
}

static void write_heading(struct buffer *out, const struct simulation *simulation)
{
    const struct core *core = &simulation->core;
    buffer_format(out, "%" PRIu32 " server%s, %" PRIu32 " connection%s", core->pool.count,
                  PLURAL(core->pool.count), core->active, PLURAL(core->active));
    if (core->returns.count > 0)
        buffer_format(out, " (and %" PRIu32 " away)", core->returns.count);
    buffer_format(out, ", %s, clock %s", core->settings.policy->name, micros_text(core->now).text);
    if (simulation->schedule.timers.count > 0)
        buffer_format(out, ", %" PRIu32 " scheduled", simulation->schedule.timers.count);
    buffer_add_char(out, '\n');
}

/* What makes a server worth a row when not all fit: being out of service, and then its load. */
static uint64_t interest_of(const struct server *server)
{
    return server->state != SERVER_UP ? (uint64_t)UINT32_MAX + 1 : server->load;
}

static uint32_t count_from(const struct pool *pool, uint64_t interest)
{
    uint32_t count = 0;
    for (server_id server = 0; server < pool->count; server++)
        count += interest_of(&pool->servers[server]) >= interest;
    return count;
}

static void tabulate_pool(struct report *report, const struct core *core, uint32_t rows,
                          bool shortened)
{
    const struct pool *pool = &core->pool;
    const struct survey survey = survey_pool(pool);
    uint64_t threshold = 0; /* the highest interest that `rows` servers reach */
    for (uint64_t bit = UINT64_C(1) << 32; pool->count > rows && bit > 0; bit /= 2)
        threshold += count_from(pool, threshold + bit) >= rows ? bit : 0;
    uint32_t at_threshold = rows - LESSER(rows, count_from(pool, threshold + 1));
    add_columns(&report->table, core, &survey, true);
    for (server_id server = 0; server < pool->count; server++) {
        const uint64_t interest = interest_of(&pool->servers[server]);
        if (interest > threshold || (interest == threshold && at_threshold > 0)) {
            at_threshold -= interest == threshold;
            add_row(&report->table, core, &survey, server, shortened);
        }
    }
    if (pool->count > rows)
        buffer_format(&report->after,
                      "%" PRIu32 " more, none busier; STATUS n shows one.\nOf all: load %" PRIu32
                      " to %" PRIu32 ", %" PRIu32 " full, %" PRIu32 " draining, %" PRIu32
                      " down.\n",
                      pool->count - rows, survey.lowest, survey.highest, survey.full,
                      survey.draining, survey.down);
}

static void list_members(struct buffer *out, const struct core *core, server_id server,
                         const struct style *style)
{
    struct table table = {.indent = 2};
    uint32_t count = 0;
    struct member *members = members_of(core, server, style->rows - OTHER_LINES - 1, &count);
    table.failed = !members;
    table_column(&table, "object", COLUMN_PLAIN);
    table_column(&table, "connection", COLUMN_PLAIN);
    table_column(&table, "ends", core_uses_time(core) ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    for (uint32_t i = 0; members && i < count; i++) {
        const micros end = core_end_of(core, members[i].connection);
        const bool waits =
            core->connections.records[members[i].connection].state == CONNECTION_WAITING;
        struct numeral spare;
        table_add(&table,
                  cell_text(members[i].who.object.length > 0 ? members[i].who.object : TEXT("-")));
        table_add(&table, cell_text(identity_text(&members[i].who, &spare)));
        table_add(&table, end == FOREVER ? cell_null(waits ? "waiting" : "-") : cell_time(end));
    }
    table_write_text(&table, style, out);
    if (count < core->pool.servers[server].load)
        buffer_format(out, "  and %" PRIu32 " more\n", core->pool.servers[server].load - count);
    table_free(&table);
    free(members);
}

static bool show_status(struct shell *shell, const struct call *call, struct error *error)
{
    const struct core *core = shell_core(shell);
    const struct style *style = &shell->console.style;
    struct destination destination;
    struct report report = {0};
    server_id server = NO_SERVER;
    if ((call && call->count > 0 && !server_parse(core, call->operands[0], &server, error)) ||
        !destination_of(shell, call, false, &destination, error))
        return false;
    const bool shortened = destination_is_text(&destination);
    if (shortened)
        write_heading(&report.before, &shell->simulation);
    if (server == NO_SERVER) {
        tabulate_pool(&report, core, shortened ? style->rows - OTHER_LINES : UINT32_MAX, shortened);
        return report_send(shell, &destination, &report, error);
    }
    const struct survey survey = survey_pool(&core->pool);
    struct buffer members = {0};
    add_columns(&report.table, core, &survey, false);
    add_row(&report.table, core, &survey, server, shortened);
    if (!report_send(shell, &destination, &report, error))
        return false;
    if (shortened && core->pool.servers[server].load > 0)
        list_members(&members, core, server, style);
    return console_print(&shell->console, &members, error);
}

bool status_show(struct shell *shell, struct error *error)
{
    return show_status(shell, NULL, error);
}

const struct command status_command = {
    .name = NAME("STATUS"),
    .group = GROUP_LOOK,
    .usage = "[server]",
    .summary = "show the servers and their connections",
    .help = "Shows each server's load and capacity, its connections by object, and the clock. Of a "
            "pool too large for the screen it shows the busiest; to=FILE.csv has all. With a "
            "server, it lists that one's connections.",
    .example = "CONNECT c1 o1\nSTATUS\nSTATUS 0",
    .optional = 1,
    .writes = true,
    .completes = {COMPLETE_SERVER},
    .run = show_status,
};
