#include "web/reports.h"

#include "base/hash.h"
#include "web/imports.h"

/* Not HELP or LIST, say, which tell nothing of how the scenario went. */
static bool studies_scenario(const struct command *command)
{
    return command->group == GROUP_LOOK || (command->group == GROUP_LOAD && command->is_onlooker);
}

static struct text key_of(struct text word)
{
    struct text key;
    struct text value;
    return text_cut(word, '=', &key, &value) ? key : TEXT("");
}

/* False if it reads a file, which a link does not carry. */
static bool write_command(const struct call *call, struct buffer *out)
{
    for (struct text rest = call->line, word; word_take_argument(&rest, &word);) {
        const struct text key = key_of(word);
        if (text_is(key, "scenario") || text_is(key, "config"))
            return false;
        if (!text_is(key, "to") && !text_is(key, "overwrite") && !text_is(key, "patch"))
            buffer_format(out, "%s%.*s", out->length > 0 ? " " : "", TEXT_ARGS(word));
    }
    buffer_add_char(out, '\n');
    return true;
}

void reports_drop_stale(struct reports *reports, const struct shell *shell)
{
    struct text entries;
    struct error unrecorded;
    const bool is_recorded = journal_scenario(&shell->journal, &entries, &unrecorded);
    const uint64_t scenario = is_recorded ? hash_text(entries, 0) : 0;
    if (!is_recorded || scenario != reports->scenario)
        buffer_clear(&reports->commands);
    reports->scenario = scenario;
}

void reports_add(struct reports *reports, const struct shell *shell, const struct call *call)
{
    struct buffer command = {0};
    if (studies_scenario(call->command) && write_command(call, &command)) {
        reports_drop_stale(reports, shell);
        buffer_add(&reports->commands, buffer_text(&command));
    }
    if (command.failed || reports->commands.failed)
        page_lack_memory();
    buffer_free(&command);
}
