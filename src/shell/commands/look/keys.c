/* KEYS. */
#include "study/measure/keys.h"
#include "shell/shell.h"

#include <math.h>
#include <stdlib.h>

static void tabulate_keys(struct report *report, const struct core *core,
                          const struct key_shares *shares, uint32_t count)
{
    uint32_t most = 1;
    for (server_id server = 0; server < core_servers(core); server++)
        most = GREATER(most, shares->counts[server]);
    table_column(&report->table, "server", COLUMN_PLAIN);
    table_column(&report->table, "name", COLUMN_PLAIN);
    table_column(&report->table, "keys", COLUMN_PLAIN);
    table_column(&report->table, "share", COLUMN_PLAIN);
    table_column(&report->table, "", COLUMN_TEXT_ONLY);
    table_column(&report->table, "moved", COLUMN_DATA_ONLY);
    for (server_id server = 0; server < core_servers(core) && !report->table.failed; server++) {
        struct default_name spare;
        table_add(&report->table, cell_int(core_number(core, server)));
        table_add(&report->table, cell_text(core_server_name(core, server, &spare)));
        table_add(&report->table, cell_int(shares->counts[server]));
        table_add(&report->table, cell_number(CELL_SHARE, (double)shares->counts[server] / count));
        table_add(&report->table,
                  cell_coloured(cell_number(CELL_BAR, (double)shares->counts[server] / most),
                                COLOUR_GREEN));
        table_add(&report->table, cell_number(CELL_SHARE, shares->moved));
    }
}

static bool run_keys(struct shell *shell, const struct call *call, struct error *error)
{
    int64_t count = KEYS_DEFAULT;
    struct replay scenario;
    struct key_shares shares = {0};
    struct report report = {.table.progress = &shell->host->progress};
    if (!call_count(call, "the number of keys", KEYS_MAX, &count, error))
        return false;
    const bool recorded = shell_scenario(shell, &scenario, error);
    if (!recorded && core_census(shell_core(shell)).lasting_changes > 0)
        shell_warn(shell, NULL, "moved is left out: %s", error->message);
    const bool sampled = keys_sample(&shell->simulation, recorded ? &scenario : NULL,
                                     (uint32_t)count, &shares, error);
    if (sampled)
        tabulate_keys(&report, shell_core(shell), &shares, (uint32_t)count);
    free(shares.counts);
    if (!sampled)
        return false;
    shell->key_count = (uint32_t)count;
    if (shell_shows_text(shell) && !isnan(shares.moved))
        buffer_format(&report.after, "The last change to the pool moved %s%% of the keys.\n",
                      rounded_text(100 * shares.moved).text);
    return shell_add_report(shell, &report, error);
}

const struct command keys_command = {
    .name = NAME("KEYS"),
    .group = GROUP_LOOK,
    .usage = "[n]",
    .summary = "show how a hashing policy shares out keys",
    .help = "Shows how modulo or a ring spreads n sample keys (100000 unless given) over the "
            "servers, ignoring loads and capacities. It also shows the share of keys that the last "
            "change to the pool moved. EXPECT can test that as moved.",
    .example = "SERVERS 10\nSET policy=ring\nADD 2\nKEYS",
    .optional = 1,
    .writes = WRITES_TABLE,
    .is_onlooker = true,
    .run = run_keys,
};
