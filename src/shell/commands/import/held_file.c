#include "shell/commands/import/held_file.h"

#include "base/memory.h"
#include "base/paths.h"
#include "scenario/script.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

bool held_file_open(struct held_file *file, struct shell *shell, struct text word,
                    struct error *error)
{
    if (!files_find(shell, word, &file->path, error)) {
        if (file->path.text[0] && !files_may_read(shell, file->path.text))
            error_append(
                error,
                "; a log that is named there is run as a script, so to read one, leave out --safe");
        return false;
    }
    file->held = memory_new(1, sizeof *file->held);
    if (!file->held)
        return FAIL_MEMORY(error);
    file->held->fit_error = NAN;
    file->held->next = shell->traces;
    shell->traces = file->held;
    return true;
}

static void tell_lines(struct shell *shell, struct text lines, bool are_warnings)
{
    for (struct text line; lines.length > 0;) {
        text_cut(lines, '\n', &line, &lines);
        if (are_warnings)
            shell_warn(shell, NULL, "%.*s", TEXT_ARGS(line));
        else
            shell_note(shell, "%.*s", TEXT_ARGS(line));
    }
}

void held_file_tell(struct shell *shell, struct trace_account *account, bool was_read)
{
    if (was_read) {
        tell_lines(shell, buffer_text(&account->notes), false);
        tell_lines(shell, buffer_text(&account->warnings), true);
    }
    buffer_free(&account->notes);
    buffer_free(&account->warnings);
}

void held_file_add_option(struct held_file *file, const char *name, struct text value)
{
    buffer_format(&file->options, " %s=", name);
    file->is_unquotable |= !script_write_quoted(&file->options, value);
}

bool held_file_keep(struct held_file *file, struct error *error)
{
    struct held_trace *held = file->held;
    struct buffer full = {0};
    path_write_full(&full, file->path.text);
    held->path = full.failed ? NULL : memory_string(buffer_text(&full));
    held->options = file->options.failed ? NULL : memory_string(buffer_text(&file->options));
    file->is_unquotable |= !script_write_quoted(&file->options, buffer_text(&full));
    buffer_free(&full);
    buffer_free(&file->options);
    if (file->is_unquotable)
        return FAIL(
            error,
            "a name with a line end or both kinds of quote in it could not be saved; rename it");
    return (held->path && held->options) || FAIL_MEMORY(error);
}

/* The journal keeps earlier scenarios, and would hold a copy of the file for each. A fit is not
 * shared, since its error is that of the pool that it is matched to. */
static struct held_trace *earlier_copy(struct held_trace *held)
{
    for (struct held_trace *other = held->next; other && !held->fit; other = other->next)
        if (other->trace.checksum == held->trace.checksum &&
            other->trace.count == held->trace.count && other->rates.count == held->rates.count &&
            other->path && other->options && strcmp(other->path, held->path) == 0 &&
            strcmp(other->options, held->options) == 0)
            return other;
    return held;
}

struct held_trace *held_file_settle(const struct held_file *file, struct shell *shell,
                                    const struct call *call)
{
    struct text saved;
    char checksum[16];
    snprintf(checksum, sizeof checksum, "%08" PRIx32, file->held->trace.checksum);
    if (call_option(call, "checksum", &saved) && !text_is(saved, checksum))
        shell_warn(shell, saved.bytes,
                   "%s has changed since this was saved: its checksum is now %s",
                   show(text_of(file->path.text)).text, checksum);
    return earlier_copy(file->held);
}

void held_files_adopt(struct shell *shell, struct held_trace **list)
{
    while (*list) {
        struct held_trace *held = *list;
        *list = held->next;
        held->next = shell->traces;
        shell->traces = held;
    }
}
