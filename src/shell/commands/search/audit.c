/* AUDIT. */
#include "base/memory.h"
#include "import/config/patch.h"
#include "shell/commands/search/audit_report.h"
#include "shell/commands/search/searches.h"
#include "shell/files.h"
#include "shell/imported.h"
#include "shell/telling.h"

/* The import whose program's rules the scenario follows, or NULL. */
static const struct imported *import_behind(const struct shell *shell, const struct audit *audit)
{
    const struct config *config = imported_config(shell);
    const struct imported *imported = config ? CONTAINER_OF(config, struct imported, config) : NULL;
    return imported && imported->settings.values.proxy == audit->symptoms.settings.proxy ? imported
                                                                                         : NULL;
}

static bool read_again(struct shell *shell, const struct imported *imported,
                       struct config_patch *patch, struct error *error)
{
    const struct config_request request = {.patch = patch,
                                           .path = imported->path,
                                           .backend = text_of(imported->backend),
                                           .version = text_of(imported->version),
                                           .cores = imported->cores,
                                           .is_successor = true};
    struct imported *again = imported_read(shell, request, error);
    const bool is_same = again && text_equal(buffer_text(&again->config.directives),
                                             buffer_text(&imported->config.directives));
    if (again && !is_same)
        (void)FAIL(error, "%s has changed since it was read, so IMPORT it again before patch=",
                   show(text_of(imported->path)).text);
    imported_free(again);
    return is_same;
}

static void tell_how_to_apply(struct shell *shell, const struct path *path, struct text folder)
{
    struct path here;
    const bool is_here =
        path_find_folder("file", &here) &&
        text_equal((struct text){folder.bytes, folder.length - 1}, text_of(here.text));
    if (is_here)
        shell_note(shell, "to apply the changes: patch -p0 < %s", show(text_of(path->text)).text);
    else
        shell_note(shell, "to apply the changes: patch -p0 -d %s < %s", show(folder).text,
                   show(text_of(path->text)).text);
}

static bool write_diff(struct shell *shell, const struct audit *audit,
                       const struct imported *imported, const struct path *path,
                       struct error *error)
{
    const struct treatment treatment =
        treatment_of(audit->together.cures | audit->enlarged.cures, &audit->symptoms);
    const struct wishes wishes = wishes_of(&imported->config, &audit->symptoms.settings,
                                           &treatment.change, treatment.more_servers);
    struct config_patch patch = {.wishes = &wishes, .destination = path->text};
    bool written = read_again(shell, imported, &patch, error);
    const bool is_empty = patch.diff.length == 0;
    written = written && files_write(shell, path, &patch.diff, error);
    if (written && is_empty)
        shell_note(shell, "%s is empty, as there is nothing to change",
                   show(text_of(path->text)).text);
    else if (written)
        tell_how_to_apply(shell, path, buffer_text(&patch.folder));
    if (written && patch.is_partial)
        shell_warn(shell, NULL,
                   "no block is known to pass requests to this upstream, so the patch is not "
                   "whole; add the lines of its TODO comments by hand");
    if (written && patch.spares_routes)
        shell_note(shell, "blocks with time-outs or retries of their own keep them, and the "
                          "figures are not theirs");
    buffer_free(&patch.diff);
    buffer_free(&patch.folder);
    return written;
}

static bool write_set_lines(struct shell *shell, const struct audit *audit, const struct path *path,
                            struct error *error)
{
    struct buffer lines = {0};
    audit_write_changes(audit, audit->together.cures, NULL, "\n", &lines);
    buffer_add_string(&lines, lines.length > 0 ? "\n" : "");
    if (!files_write(shell, path, &lines, error))
        return false;
    shell_note(
        shell,
        "%s has SET lines; for a patch to a configuration, IMPORT that before the traffic or FIT",
        show(text_of(path->text)).text);
    return true;
}

static void tell_what_it_rests_on(struct shell *shell, const struct audit *audit,
                                  const struct imported *imported)
{
    const struct assessment *calm = &audit->untreated.of[TROUBLE_NONE].assessment;
    doubt_set causes = 0;
    for (size_t i = 0; i < TROUBLE_COUNT; i++) {
        const struct assessment *own = &audit->untreated.of[i].assessment;
        causes |= ranges_causes(&own->ranges, HEADLINE_FIGURES) |
                  ranges_causes(&audit->together.of[i].assessment.ranges, HEADLINE_FIGURES);
        if (own->halted)
            tell(shell, FINDING_HALTED, "under %s, the replay stops: %s", troubles[i].name,
                 own->halt.message);
    }
    if (audit->patient.had_logged_faults)
        shell_note(shell, "the faults that FIT found are left out, as by its faults=off");
    if (audit->victims.has_more)
        shell_note(shell, "there are more kinds of server than the %d busiest, which were tried",
                   MOST_VICTIMS);
    tell_findings(shell, findings_with_doubts(calm->findings, causes), FOR_VERDICT, "", "");
    if (!imported)
        return;
    const struct settings *settings = &audit->symptoms.settings;
    const struct setting_set own = settings_both(
        imported->settings.given, settings_differences(settings, &imported->settings.values));
    if (settings_any(own))
        shell_warn(
            shell, NULL,
            "the changes are on top of what was SET after IMPORT, which the file does not have:%s",
            settings_list_of(own, settings).text);
}

static void tell_of_misses(struct shell *shell, const struct audit *audit)
{
    for (size_t i = 0; audit->has_bounds && i < TROUBLE_COUNT; i++) {
        if (audit->untreated.of[i].meets)
            continue;
        shell_set_status(shell, EXIT_MISSED);
        shell_warn(shell, NULL, "%s misses a bound: %s", troubles[i].name,
                   audit_describe_miss(audit, i).text);
    }
}

static bool audit_and_show(struct shell *shell, const struct call *call, struct audit *audit,
                           struct error *error)
{
    struct replay scenario;
    struct text patch;
    struct path path;
    const bool wants_patch = call_option(call, "patch", &patch);
    if (!search_read_any_bounds(shell, call, false, &audit->bounds, &audit->has_bounds, error) ||
        (wants_patch && !files_claim(shell, call, patch, &path, error)) ||
        !shell_scenario(shell, &scenario, error))
        return false;
    search_note_held(shell, call, &scenario);
    const struct config *config = imported_config(shell);
    audit->resending_is_fixed = config && config->resending_is_fixed;
    audit->checks_are_fixed = config && config->checks_are_fixed;
    if (!audit_run(audit, &scenario, error))
        return false;
    const struct imported *imported = import_behind(shell, audit);
    if (!audit_show(shell, audit, imported ? &imported->config : NULL, error))
        return false;
    tell_what_it_rests_on(shell, audit, imported);
    tell_of_misses(shell, audit);
    return !wants_patch || (imported ? write_diff(shell, audit, imported, &path, error)
                                     : write_set_lines(shell, audit, &path, error));
}

static bool run_audit(struct shell *shell, const struct call *call, struct error *error)
{
    struct audit *audit = memory_new(1, sizeof *audit);
    if (!audit)
        return FAIL_MEMORY(error);
    const bool ran = audit_and_show(shell, call, audit, error);
    audit_free(audit);
    free(audit);
    return ran;
}

const struct command audit_command = {
    .name = NAME("AUDIT"),
    .group = GROUP_LOAD,
    .usage = "[figure=bound...] [patch=file]",
    .summary = "find what will break, and the lines that fix it",
    .help =
        "Finds what would break the pool, and what would fix it. It simulates seven troubles on "
        "the scenario's busiest five minutes: a crash, a hang, errors and slowness on one server, "
        "its loss, a restart of each in turn, and a surge. It shows what each does, worst first, "
        "and the change that helps most. Every change is simulated, and none is offered that harms "
        "the calm run or makes another trouble much worse.\n"
        "It ends with the fewest changes that together do the most good. After IMPORT they are the "
        "program's own directives, and patch= writes them as a diff for patch -p0. Otherwise they "
        "are a SET line.\n"
        "Without bounds, the pool passes a trouble if under 0.1% fail and p99 stays within twice "
        "the calm one. A trouble that misses a bound which was given makes the exit status 1.",
    .page = "lbsh-audit(7)",
    .example =
        "SET workers=4 policy=round-robin\nTRAFFIC for=1m rate=40 duration=exp(100ms)\nAUDIT",
    .remainder = REMAINDER_WORDS,
    .options = (const struct command_option[]){{.name = "patch", .value = COMPLETE_FILE}, {0}},
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_BOUND},
    .is_onlooker = true,
    .run = run_audit,
};
