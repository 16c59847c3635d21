#include "shell/commands/look/status.h"

#include "base/memory.h"
#include "scenario/script.h"
#include "shell/commands/drive/pool.h"
#include "shell/commands/look/status_notes.h"
#include "study/explain/reason.h"
#include "study/explain/story.h"

#include <inttypes.h>
#include <stdio.h>

enum { OTHER_LINES = 5, LISTED_CONNECTIONS = 24, LISTED_BYTES = 120 };

struct member {
    struct connection_facts facts;
    uint32_t order;
};

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    const int by_object = text_compare(a->facts.who.object, b->facts.who.object);
    return by_object != 0 ? by_object : (a->order > b->order) - (a->order < b->order);
}

/* The first `most` of a server's connections, by object and then by arrival; or NULL. */
static struct member *members_of(const struct core *core, server_id server, uint32_t most,
                                 uint32_t *count)
{
    *count = LESSER(most, core_server(core, server).load);
    struct member *members = memory_new(*count, sizeof *members);
    connection_id connection = core_first_on(core, server);
    for (uint32_t i = 0; members && i < *count; i++, connection = core_next_on(core, connection))
        members[i] = (struct member){core_connection(core, connection), i};
    if (members)
        qsort(members, *count, sizeof *members, compare_members);
    return members;
}

/* "o1: c1 c2; o2: c3"; a try that nobody waits for is in brackets. */
static void write_members(struct buffer *out, const struct core *core, server_id server,
                          bool shortened)
{
    uint32_t count = 0;
    uint32_t i = 0;
    struct member *members =
        members_of(core, server, shortened ? LISTED_CONNECTIONS : UINT32_MAX, &count);
    out->failed = out->failed || !members;
    for (; members && i < count && (!shortened || out->length < LISTED_BYTES); i++) {
        const struct identity *who = &members[i].facts.who;
        const bool opens_object =
            who->object.length > 0 &&
            (i == 0 || !text_equal(who->object, members[i - 1].facts.who.object));
        struct numeral spare;
        if (i > 0)
            buffer_add_string(out, opens_object ? "; " : " ");
        if (opens_object) {
            buffer_add(out, who->object);
            buffer_add_string(out, ": ");
        }
        buffer_add_string(out, members[i].facts.abandoned ? "(" : "");
        buffer_add(out, identity_text(who, &spare));
        buffer_add_string(out, members[i].facts.abandoned ? ")" : "");
    }
    if (i < core_server(core, server).load)
        buffer_format(out, " and %" PRIu32 " more", core_server(core, server).load - i);
    free(members);
}

/* What there is to say of a pool; a column that says nothing is left out of the text. */
struct pool_survey {
    uint32_t highest;
    uint32_t lowest;
    uint32_t scale; /* the load of a full bar, for a server without a limit */
    uint32_t full;
    uint32_t draining;
    uint32_t down;
    bool weights;
    bool speeds;
    bool queues; /* at some server, a try may have to wait for a worker */
    bool own_workers;
    bool unsure_workers;
    bool of_note; /* some server is a backup, or has a fault */
};

static struct pool_survey survey_pool(const struct core *core)
{
    const bool shares = core_settings(core)->discipline == DISCIPLINE_SHARING;
    struct pool_survey survey = {.lowest = UINT32_MAX,
                                 .weights = core_census(core).total_weight != core_servers(core)};
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        survey.highest = GREATER(survey.highest, facts.load);
        survey.lowest = LESSER(survey.lowest, facts.load);
        survey.full += facts.state == SERVER_UP && facts.load >= facts.capacity;
        survey.draining += facts.state == SERVER_DRAINING;
        survey.down += facts.state == SERVER_DOWN;
        survey.speeds = survey.speeds || facts.speed != 1;
        survey.queues = survey.queues || (facts.workers != UNLIMITED && !shares);
        survey.own_workers = survey.own_workers || facts.own_workers;
        survey.unsure_workers = survey.unsure_workers || facts.most_workers > facts.workers;
        survey.of_note = survey.of_note || facts.backup || facts.fault.kind != FAULT_OFF;
    }
    survey.scale = GREATER(survey.highest, 10);
    return survey;
}

static void add_columns(struct table *table, const struct core *core,
                        const struct pool_survey *survey, bool with_members, bool shortened)
{
    table_column(table, "server", COLUMN_PLAIN);
    table_column(table, "name", core_census(core).named > 0 ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "load", COLUMN_PLAIN);
    table_column(table, "capacity", COLUMN_PLAIN);
    table_column(table, "", COLUMN_TEXT_ONLY);
    table_column(table, "weight", survey->weights ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "speed", survey->speeds ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    if (shortened && survey->own_workers)
        table_column(table, "workers", COLUMN_PLAIN);
    table_column(table, "waiting", survey->queues ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, "state",
                 survey->draining + survey->down > 0 ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    if (survey->of_note)
        table_column(table, "", COLUMN_TEXT_ONLY);
    table_column(table, "connections",
                 with_members && core_census(core).active > 0 ? COLUMN_ELASTIC : COLUMN_DATA_ONLY);
    if (shortened)
        return;
    table_column(table, "workers", COLUMN_DATA_ONLY);
    table_column(table, "backup", COLUMN_DATA_ONLY);
    table_column(table, "fault", COLUMN_DATA_ONLY);
    table_column(table, "health", COLUMN_DATA_ONLY);
    if (survey->unsure_workers)
        table_column(table, "most_workers", COLUMN_DATA_ONLY);
}

static void add_workers(struct table *table, const struct server_facts *facts)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu32 " or more", facts->workers);
    if (facts->most_workers <= facts->workers)
        table_add(table, cell_capacity(facts->workers));
    else if (facts->most_workers == UNLIMITED)
        table_add(table, (struct cell){.kind = CELL_RANGE, .text = text_of(text)});
    else
        table_add_range(table, cell_int(facts->workers), cell_int(facts->most_workers));
}

static struct cell state_cell(const struct server_facts *facts)
{
    if (facts->state == SERVER_UP)
        return cell_string("up");
    const char *state = facts->state == SERVER_DOWN ? "down" : "draining";
    return cell_coloured(cell_string(facts->ready_at > 0 ? "booting" : state), COLOUR_YELLOW);
}

static void add_row(struct report *report, const struct core *core,
                    const struct pool_survey *survey, server_id server, bool shortened)
{
    struct table *table = &report->table;
    const struct server_facts facts = core_server(core, server);
    const bool limited = facts.capacity != UNLIMITED;
    const bool in_service = facts.state == SERVER_UP;
    const double share =
        (double)facts.load / (limited ? GREATER(facts.capacity, 1) : survey->scale);
    struct default_name spare;
    struct buffer members = {0};
    struct buffer health = {0};
    write_members(&members, core, server, shortened);
    status_write_health(&health, core, server);
    table_add(table, cell_int(core_number(core, server)));
    table_add(table, cell_text(core_server_name(core, server, &spare)));
    table_add(table, cell_int(facts.load));
    table_add(table, cell_capacity(facts.capacity));
    const enum colour of_load = facts.load < facts.capacity ? COLOUR_GREEN : COLOUR_RED;
    table_add(table, cell_coloured(cell_number(limited ? CELL_GAUGE : CELL_BAR, share),
                                   in_service ? of_load : COLOUR_DIM));
    table_add(table, cell_int(facts.weight));
    table_add(table, cell_number(CELL_REAL, facts.speed));
    if (shortened && survey->own_workers)
        add_workers(table, &facts);
    table_add(table, cell_int(facts.waiting));
    table_add(table, state_cell(&facts));
    if (survey->of_note)
        table_add(table,
                  facts.fault.kind != FAULT_OFF
                      ? cell_coloured(cell_string(story_fault_word(facts.fault.kind)), COLOUR_RED)
                      : cell_string(facts.backup ? "backup" : ""));
    table_add(table, cell_text(buffer_text(&members)));
    if (!shortened) {
        table_add(table, cell_capacity(facts.workers));
        table_add(table, cell_bool(facts.backup));
        table_add(table, cell_string(fault_names[facts.fault.kind]));
        table_add(table, cell_text(buffer_text(&health)));
        if (survey->unsure_workers)
            table_add(table, cell_capacity(GREATER(facts.workers, facts.most_workers)));
    } else if (health.length > 0) {
        buffer_format(&report->after, "Server %" PRIu32 ": %s.\n", core_number(core, server),
                      buffer_string(&health));
    }
    table->failed = table->failed || members.failed || health.failed;
    buffer_free(&members);
    buffer_free(&health);
}

static void write_heading(struct buffer *out, const struct core *core)
{
    const struct census census = core_census(core);
    buffer_format(out, "%" PRIu32 " server%s, %" PRIu32 " connection%s", core_servers(core),
                  PLURAL(core_servers(core)), census.active, PLURAL(census.active));
    if (census.away > 0)
        buffer_format(out, " (and %" PRIu32 " away)", census.away);
    if (census.abandoned > 0)
        buffer_format(out, " (%" PRIu32 " abandoned)", census.abandoned);
    if (census.queued > 0)
        buffer_format(out, ", %" PRIu32 " queued", census.queued);
    if (census.backing_off > 0)
        buffer_format(out, ", %" PRIu32 " backing off", census.backing_off);
    if (census.kept > 0)
        buffer_format(out, ", %" PRIu32 " kept alive", census.kept);
    if (census.balancers > 1)
        buffer_format(out, ", %" PRIu32 " balancers", core_settings(core)->balancers);
    buffer_format(out, ", %s, clock %s", core_settings(core)->policy->name,
                  micros_text(core_now(core)).text);
    if (census.scheduled > 0)
        buffer_format(out, ", %" PRIu32 " scheduled", census.scheduled);
    buffer_add_char(out, '\n');
}

/* What makes a server worth a row when not all fit: trouble, being out of service, and then its
 * load. */
struct pick {
    uint64_t interest;
    server_id server;
};

#define INTEREST_OUT_OF_SERVICE ((uint64_t)UINT32_MAX + 1)
#define INTEREST_IN_TROUBLE ((uint64_t)UINT32_MAX + 2)

static uint64_t interest_of(const struct core *core, server_id server)
{
    const struct server_facts facts = core_server(core, server);
    if (core_uses_path(core) && story_is_of_note(core, 0, server))
        return INTEREST_IN_TROUBLE;
    return facts.state == SERVER_UP ? facts.load : INTEREST_OUT_OF_SERVICE;
}

static int compare_picks(const void *left, const void *right)
{
    return ((const struct pick *)left)->server < ((const struct pick *)right)->server ? -1 : 1;
}

/* The `rows` most interesting, in order of number; or NULL. One in trouble takes a second line. */
static struct pick *pick_servers(const struct core *core, uint32_t *rows)
{
    struct pick *picks = memory_new(*rows + 1, sizeof *picks);
    uint32_t count = 0;
    for (server_id server = 0; picks && server < core_servers(core); server++) {
        const struct pick pick = {interest_of(core, server), server};
        uint32_t place = count;
        for (; place > 0 && picks[place - 1].interest < pick.interest; place--)
            picks[place] = picks[place - 1];
        picks[place] = pick;
        count += count < *rows;
    }
    uint32_t fitting = 0;
    for (uint32_t lines = 0; fitting < count && lines < *rows; fitting++)
        lines += picks[fitting].interest == INTEREST_IN_TROUBLE ? 2 : 1;
    *rows = fitting;
    if (picks)
        qsort(picks, fitting, sizeof *picks, compare_picks);
    return picks;
}

static void tabulate_pool(struct report *report, const struct core *core, uint32_t rows,
                          bool shortened)
{
    const struct pool_survey survey = survey_pool(core);
    struct pick *picks = shortened ? pick_servers(core, &rows) : NULL;
    report->table.failed = shortened && !picks;
    add_columns(&report->table, core, &survey, true, shortened);
    for (uint32_t row = 0; row < LESSER(rows, core_servers(core)) && !report->table.failed; row++)
        add_row(report, core, &survey, picks ? picks[row].server : row, shortened);
    bool are_busiest = true;
    for (uint32_t row = 0; picks && row < rows; row++)
        are_busiest = are_busiest && picks[row].interest < INTEREST_OUT_OF_SERVICE;
    free(picks);
    if (shortened) {
        status_write_queue(&report->after, core);
        status_write_scaling(&report->after, core);
    }
    if (core_servers(core) > rows)
        buffer_format(&report->after,
                      "%" PRIu32 " more%s; STATUS n shows one.\nOf all: load %" PRIu32
                      " to %" PRIu32 ", %" PRIu32 " full, %" PRIu32 " draining, %" PRIu32
                      " down.\n",
                      core_servers(core) - rows, are_busiest ? ", none busier" : "", survey.lowest,
                      survey.highest, survey.full, survey.draining, survey.down);
}

static struct cell end_cell(const struct connection_facts *facts)
{
    if (facts->end != FOREVER)
        return cell_time(facts->end);
    if (facts->state == CONNECTION_WAITING)
        return cell_null("waiting");
    return cell_null(facts->endless ? "-" : "hung");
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

        struct numeral spare;
        table_add(&table,
                  cell_text(members[i].facts.who.object.length > 0 ? members[i].facts.who.object
                                                                   : TEXT("-")));
        table_add(&table, cell_text(identity_text(&members[i].facts.who, &spare)));
        table_add(&table, end_cell(&members[i].facts));
    }
    table_write_text(&table, style, out);
    if (count < core_server(core, server).load)
        buffer_format(out, "  and %" PRIu32 " more\n", core_server(core, server).load - count);
    table_free(&table);
    free(members);
}

static bool show_status(struct shell *shell, const struct call *call, struct error *error)
{
    const struct core *core = shell_core(shell);
    const struct style *style = shell_style(shell);
    struct report report = {.table.progress = &shell->host->progress};
    server_id server = NO_SERVER;
    if (call && call->count > 0 && !server_parse(core, call->operands[0], &server, error))
        return false;
    const bool shortened = shell_shows_text(shell);
    if (shortened)
        write_heading(&report.before, core);
    if (server == NO_SERVER) {
        tabulate_pool(&report, core, shortened ? style->rows - OTHER_LINES : UINT32_MAX, shortened);
        return shell_add_report(shell, &report, error);
    }
    const struct pool_survey survey = survey_pool(core);
    struct buffer members = {0};
    add_columns(&report.table, core, &survey, false, shortened);
    add_row(&report, core, &survey, server, shortened);
    if (!shell_add_report(shell, &report, error))
        return false;
    if (shortened && core_server(core, server).load > 0)
        list_members(&members, core, server, style);
    return shell_add_print(shell, &members, error);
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
    .help = "Shows each server's load and capacity, its connections by object, the queue, and the "
            "clock. If a server has a fault, or the balancer suspects one, it shows both the truth "
            "and the belief. A try that nobody waits for is in brackets. With a server, it lists "
            "that one's connections.\n"
            "If the pool is too large for the screen, it shows the servers in trouble and the "
            "busiest. to=FILE.csv has them all.",
    .example = "CONNECT c1 o1\nSTATUS\nSTATUS 0",
    .optional = 1,
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_SERVER},
    .run = show_status,
};
