/* IMPORT: a configuration's description becomes the entries of one scenario. */
#include "shell/apply.h"
#include "shell/commands/import/import_summary.h"
#include "shell/files.h"

static void tell_remarks(struct shell *shell, const struct config *config)
{
    for (size_t i = 0; i < config->remark_count; i++)
        imported_tell_remark(shell, &config->remarks[i]);
    if (config->remarks_dropped > 0)
        shell_warn(shell, NULL, "there is more to warn of than these %d", CONFIG_MAX_REMARKS);
}

/* The summary is written first, as nothing may fail once the scenario has changed. */
static bool start_scenario(struct shell *shell, const struct call *call, struct imported *imported,
                           struct buffer *summary, struct error *error)
{
    import_summary_write(summary, &imported->config, &imported->settings.values);
    return (!summary->failed || FAIL_MEMORY(error)) &&
           apply_scenario(shell, text_trim(call->line), &imported->entries, NULL, error);
}

static bool run_import(struct shell *shell, const struct call *call, struct error *error)
{
    struct path path;
    struct config_request request = {.path = path.text};
    struct buffer summary = {0};
    int64_t cores = 0;
    call_option(call, "backend", &request.backend);
    call_option(call, "version", &request.version);
    if (!call_option_number(call, "cores", 1, CONFIG_MAX_CORES, &cores, error))
        return false;
    request.cores = (uint32_t)cores;
    if (!files_find(shell, call->operands[0], &path, error))
        return false;
    struct imported *imported = imported_read(shell, request, error);
    if (!imported || !start_scenario(shell, call, imported, &summary, error)) {
        buffer_free(&summary);
        imported_free(imported);
        return false;
    }
    imported_keep(shell, imported);
    shell->source->requests.in_problem = false;
    const bool shown = shell_add_text(shell, &summary, error);
    tell_remarks(shell, &imported->config);
    return shown;
}

const struct command import_command = {
    .name = NAME("IMPORT"),
    .group = GROUP_SET_UP,
    .usage = "file [backend=name] [version=v] [cores=n]",
    .summary = "start from an HAProxy or nginx configuration",
    .help = "Starts a scenario from one backend of an HAProxy configuration, or one upstream of "
            "nginx's. It takes over the servers, algorithm, queue, checks, time-outs and retries. "
            "It sums up the pool and warns of what it leaves out, and LIST shows the commands. No "
            "configuration says how fast the servers are, so FIT a log or SET workers= afterwards. "
            "IMPORT resolves no names and starts nothing.\n"
            "version= is the program's release, as in 3.3, for the defaults that have changed. "
            "cores= is the number of workers under nginx's worker_processes auto.",
    .page = "lbsh-import(7)",
    .example = "IMPORT haproxy.cfg",
    .required = 1,
    .options =
        (const struct command_option[]){
            {.name = "backend"}, {.name = "version"}, {.name = "cores"}, {0}},
    .completes = {COMPLETE_FILE},
    .run = run_import,
};
