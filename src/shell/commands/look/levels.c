/* LEVELS: draws the core's lists by following their links. */

#include <inttypes.h>

#include "shell/shell.h"

enum { SHOWN_MEMBERS = 10, OTHER_LINES = 9 };

static void write_list(struct buffer *out, const struct core *core, const struct level *level,
                       const char *arrow, uint32_t most)
{
    uint32_t shown = 0;
    for (server_id server = level->head; server != NO_SERVER && shown < most;
         server = levels_after(core_levels(core, 0), server))
        buffer_format(out, "%s%" PRIu32, shown++ > 0 ? arrow : "", core_number(core, server));
    if (shown < level->count)
        buffer_format(out, "%s... (%" PRIu32 " in all)", arrow, level->count);
}

static void add_row(struct table *table, struct cell load, const char *reason, bool minimum,
                    uint32_t count, struct buffer *servers)
{
    table_add(table, cell_coloured(cell_string(minimum ? "minimum ->" : ""), COLOUR_GREEN));
    table_add(table, load);
    table_add(table, cell_bool(minimum));
    table_add(table, reason ? cell_string(reason) : cell_null(""));
    table_add(table, cell_int(count));
    table_add(table, cell_coloured(cell_text(buffer_text(servers)),
                                   count == 0 ? COLOUR_DIM : COLOUR_NONE));
    table->failed = table->failed || servers->failed;
    buffer_free(servers);
}

/* In text, the empty levels are drawn too while all fit. */
static void add_levels(struct report *report, const struct core *core, bool text, uint32_t rows)
{
    const struct levels *levels = core_levels(core, 0);
    uint32_t highest = 0;
    uint32_t occupied = 0;
    for (uint32_t load = levels->minimum; load != NO_LEVEL;
         load = levels_above(levels, load), occupied++)
        highest = load;
    const bool with_empty = text && occupied > 0 && highest < LESSER(rows, 8U);
    const uint32_t listed = core_servers(core) > 100 ? SHOWN_MEMBERS / 2 - 1 : SHOWN_MEMBERS;
    uint32_t shown = 0;
    for (uint32_t load = with_empty ? 0 : levels->minimum;
         load <= highest && (!text || shown < rows);
         load = with_empty ? load + 1 : levels_above(levels, load)) {
        const struct level *level = levels_at(levels, load);
        struct buffer servers = {0};
        write_list(&servers, core, level, text ? " -> " : " ", text ? listed : UINT32_MAX);
        buffer_add_string(&servers, level->count == 0 ? "(empty)" : "");
        add_row(&report->table, cell_int(load), NULL, load == levels->minimum, level->count,
                &servers);
        shown += level->count > 0;
    }
    if (shown < occupied)
        buffer_format(&report->after, "%" PRIu32 " more levels follow, up to load %" PRIu32 ".\n",
                      occupied - shown, highest);
    if (occupied == 0 && text)
        buffer_add_string(&report->after, "Every list is empty, so there is no minimum: no server "
                                          "has room for the next request.\n");
}

static void add_left_out(struct report *report, const struct core *core, const char *reason,
                         bool text)
{
    struct buffer servers = {0};
    uint32_t count = 0;
    for (server_id server = 0; server < core_servers(core); server++) {
        if (levels_hold_server(core_levels(core, 0), server) ||
            strcmp(core_belief(core, 0, server).obstacle, reason) != 0)
            continue;
        if (count++ < SHOWN_MEMBERS || !text)
            buffer_format(&servers, "%s%" PRIu32, count > 1 ? " " : "", core_number(core, server));
    }
    if (text && count > SHOWN_MEMBERS)
        buffer_format(&servers, " ... (%" PRIu32 " in all)", count);
    if (text && count > 0)
        buffer_format(&report->after, "On no list, because %s: %s\n", reason,
                      buffer_string(&servers));
    else if (count > 0)
        add_row(&report->table, cell_null(""), reason, false, count, &servers);
    report->table.failed = report->table.failed || servers.failed;
    buffer_free(&servers);
}

static void tabulate(struct report *report, const struct core *core, bool text, uint32_t rows)
{
    static const char *const reasons[] = {"full",          "draining", "down",
                                          "believed down", "ejected",  "a backup"};
    table_column(&report->table, "", COLUMN_TEXT_ONLY);
    table_column(&report->table, "load", COLUMN_PLAIN);
    table_column(&report->table, "minimum", COLUMN_DATA_ONLY);
    table_column(&report->table, "left_out", COLUMN_DATA_ONLY);
    table_column(&report->table, "count", COLUMN_DATA_ONLY);
    table_column(&report->table, "servers", COLUMN_ELASTIC);
    add_levels(report, core, text, rows);
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        add_left_out(report, core, reasons[i], text);
}

static bool run_levels(struct shell *shell, const struct call *call, struct error *error)
{
    (void)call;
    const struct setting_change least_conn = {.given.has[SETTING_POLICY] = true,
                                              .values.policy = policy_find(TEXT("least-conn"))};
    struct core *core = shell_core(shell);
    const struct policy *policy = core_settings(core)->policy;
    struct report report = {0};

    /* Only least-conn keeps the levels, so under another policy they are those of a copy. */
    const bool own = policy->keeps_levels;
    struct progress *progress = &shell->host->progress;
    struct core *copy = own ? NULL : core_copy(core, error);
    const bool ready =
        (own || (copy && core_change_settings(copy, &least_conn, progress, error))) &&
        core_prepare_policy(own ? core : copy, progress, error);
    if (ready)
        tabulate(&report, own ? core : copy, shell_shows_text(shell),
                 GREATER(shell_style(shell)->rows, OTHER_LINES + 1) - OTHER_LINES);
    core_free(copy);
    if (!ready)
        return false;
    if (core_settings(core)->stale > 0)
        buffer_add_string(&report.after,
                          "The loads are those of the last refresh, as stale is set.\n");
    if (core_settings(core)->balancers > 1)
        buffer_format(&report.after,
                      "These are the levels of balancer 0 of %" PRIu32
                      ", which counts only its own.\n",
                      core_settings(core)->balancers);
    if (!own)
        buffer_format(&report.after, "This is what least-conn would consult; %s does not.\n",
                      policy->name);
    return shell_add_report(shell, &report, error);
}

const struct command levels_command = {
    .name = NAME("LEVELS"),
    .group = GROUP_LOOK,
    .usage = "",
    .summary = "draw the load levels",
    .help = "Draws the structure that least-conn reads its answer from: a linked list of servers "
            "for each load, and a pointer to the minimum. A server that is full, draining or down "
            "is on no list, so the head of the minimum's list is always the next choice.",
    .details =
        "With several balancers, it draws the first one's levels. See THE LOAD LEVELS in lbsh(7).",
    .example = "CONNECT c1 o1\nLEVELS",
    .writes = WRITES_TABLE,
    .is_onlooker = true,
    .run = run_levels,
};
