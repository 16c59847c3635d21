#include "shell/commands/look/play.h"

#include "shell/viewing.h"
#include "study/explain/story.h"

#include <inttypes.h>

enum { MOST_SERVERS = 64 };

/* "draining, hung, believed down" */
static struct cell state_cell(const struct core *core, server_id server, struct buffer *spare)
{
    const struct server_facts facts = core_server(core, server);
    const bool down = facts.state == SERVER_DOWN;
    const struct belief_facts belief =
        core_uses_path(core) && !down ? core_belief(core, 0, server) : (struct belief_facts){0};
    const char *const parts[] = {
        down ? "down" : "",
        facts.state == SERVER_DRAINING ? "draining" : "",
        story_fault_word(facts.fault.kind),
        belief.down ? "believed down" : "",
        !belief.down && belief.ejected_until > 0 ? "ejected" : "",
    };
    buffer_clear(spare);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        buffer_format(spare, "%s%s", spare->length > 0 && *parts[i] ? ", " : "", parts[i]);
    return cell_coloured(cell_text(buffer_text(spare)),
                         facts.fault.kind ? COLOUR_RED : COLOUR_YELLOW);
}

static struct cell bar_cell(uint32_t value, uint32_t most, enum colour colour)
{
    return cell_coloured(cell_number(CELL_BAR, (double)value / GREATER(most, 1U)), colour);
}

static void tabulate_servers(struct table *table, const struct core *core, uint32_t rows,
                             bool for_people)
{
    const bool failures_in_text = core_uses_path(core) && for_people;
    struct buffer spare = {0};
    table_column(table, "server", COLUMN_PLAIN);
    table_column(table, "load", COLUMN_PLAIN);
    table_column(table, "", COLUMN_TEXT_ONLY);
    if (failures_in_text)
        table_column(table, "failed", COLUMN_PLAIN);
    table_column(table, "state", failures_in_text ? COLUMN_ELASTIC : COLUMN_REMARK);
    if (!for_people) {
        table_column(table, "failed", COLUMN_PLAIN);
        table_column(table, "in_queue", COLUMN_PLAIN);
    }
    for (server_id server = 0; server < rows; server++) {
        const struct server_facts facts = core_server(core, server);
        table_add(table, cell_int(core_number(core, server)));
        table_add(table, cell_int(facts.load));
        table_add(table, bar_cell(facts.load, core_tally(core)->peak_load,
                                  facts.fault.kind           ? COLOUR_RED
                                  : facts.state == SERVER_UP ? COLOUR_GREEN
                                                             : COLOUR_DIM));
        if (failures_in_text)
            table_add(table, cell_count(facts.failed));
        table_add(table, state_cell(core, server, &spare));
        table->failed = table->failed || spare.failed;
        if (!for_people) {
            table_add(table, cell_count(facts.failed));
            table_add(table, cell_int(core_census(core).queued));
        }
    }
    buffer_free(&spare);
}

static void add_queue(struct table *table, const struct core *core)
{
    table_add(table, cell_string("queue"));
    table_add(table, cell_int(core_census(core).queued));
    table_add(table,
              bar_cell(core_census(core).queued, core_tally(core)->peak_queue, COLOUR_YELLOW));
    table_add(table, cell_null(""));
    table_add(table, cell_string(""));
}

bool play_add_last_frame(struct shell *shell, struct error *error)
{
    const struct core *core = shell_core(shell);
    const struct census census = core_census(core);
    const bool has_queue = shell_shows_text(shell) && core_tally(core)->peak_queue > 0;
    const uint32_t rows = LESSER(LESSER(census.servers, (uint32_t)MOST_SERVERS),
                                 shell->host->style.rows - 4 - has_queue);
    struct report frame = {0};
    struct replay scenario;
    if (!shell_scenario(shell, &scenario, error))
        return false;
    const int64_t steps = player_count_steps(scenario.entries).counted;
    if (core_now(core) > core_tally(core)->since || (core_now(core) > 0 && steps == 0))
        buffer_format(&frame.before, "clock %s", micros_rounded_text(core_now(core)).text);
    else
        buffer_format(&frame.before, "command %" PRId64, steps);
    buffer_format(&frame.before, ", %" PRIu32 " active", census.active);
    if (has_queue)
        buffer_format(&frame.before, ", %" PRIu32 " queued", census.queued);
    if (core_uses_path(core))
        buffer_format(&frame.before, ", %" PRIu64 " failed", core_tally(core)->failed);
    if (census.servers > rows)
        buffer_format(&frame.before, "; first %" PRIu32 " of %" PRIu32 " servers", rows,
                      census.servers);
    buffer_add_char(&frame.before, '\n');
    tabulate_servers(&frame.table, core, rows, shell_shows_text(shell));
    if (has_queue)
        add_queue(&frame.table, core);
    return shell_add_report(shell, &frame, error);
}

static bool run_play(struct shell *shell, const struct call *call, struct error *error)
{
    micros length = 10 * SECOND;
    if (!call_option_time(call, "for", &length, error))
        return false;
    if (core_census(shell_core(shell)).requests == 0)
        return FAIL(error, "there is nothing to show yet; give some requests first");
    return shell->host->has_stage && shell_shows_text(shell)
               ? viewing_open_play(shell, call, length, error)
               : play_add_last_frame(shell, error);
}

const struct command play_command = {
    .name = NAME("PLAY"),
    .group = GROUP_LOOK,
    .usage = "[for=time]",
    .summary = "watch the scenario so far",
    .help = "Shows the scenario so far as LIVE does, and with the same keys. It takes 10 seconds, "
            "or as long as for= says, and then ends by itself. It changes nothing unless you act; "
            "then your keys are added to the scenario, and all of its own commands stay. Where the "
            "output is no terminal, it prints the last frame.",
    .details = "See WATCHING.",
    .example = "TRAFFIC for=10m rate=5 duration=exp(30s)\nPLAY for=3s",
    .options = (const struct command_option[]){{.name = "for"}, {0}},
    .is_onlooker = true,
    .takes_over = true,
    .run = run_play,
};
