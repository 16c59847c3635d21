#include "shell/files.h"

#include "report/file.h"
#include "shell/paging.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool join(struct path *path, struct text folder, struct text name, struct error *error)
{
    if (folder.length + name.length >= sizeof path->text)
        return FAIL_AT(error, name, "the file name is too long");
    *text_copy(text_copy(path->text, folder), name) = '\0';
    return true;
}

static bool expand(struct text name, struct path *path, struct error *error)
{
    const char *home = getenv("HOME");
    if (name.length == 0)
        return FAIL_AT(error, name, "the file name is empty");
    if (home && text_starts_with(name, "~/"))
        return join(path, text_of(home), text_after(name, 1), error);
    return join(path, TEXT(""), name, error);
}

bool files_may_read(const struct shell *shell, const char *path)
{
    struct stat wanted;
    struct stat named;
    for (size_t i = 0; i < shell->named_file_count; i++)
        if (stat(path, &wanted) == 0 && stat(shell->named_files[i], &named) == 0 &&
            wanted.st_dev == named.st_dev && wanted.st_ino == named.st_ino)
            return true;
    return !shell->safe;
}

struct text files_script_folder(const struct shell *shell)
{
    const char *script = shell->files.names[shell->source->file];
    const char *slash = script ? strrchr(script, '/') : NULL;
    return slash ? text_between(script, slash + 1) : TEXT("");
}

bool files_find(struct shell *shell, struct text word, struct path *path, struct error *error)
{
    struct text name;
    if (!word_unquote(word, &name, error) || !expand(name, path, error))
        return false;
    const struct text folder = files_script_folder(shell);
    if (path->text[0] != '/' && folder.length > 0) {
        struct path beside;
        if (!join(&beside, folder, name, error))
            return false;
        if (access(beside.text, F_OK) == 0 || access(path->text, F_OK) != 0)
            *path = beside;
    }
    /* A policy can reach nothing, so it is enough that a -c names it. */
    const bool is_own_policy = shell->source->kind == SOURCE_ARGUMENT && policy_is_file(name);
    return is_own_policy || files_may_read(shell, path->text) ||
           FAIL_AT(error, word, "--safe refuses to read %s, as the command line does not name it",
                   show(name).text);
}

static bool has_consent(struct consent *consent, const char *path)
{
    consent->is_awaited = consent->used++ == consent->given;
    consent->file = show(text_of(path));
    return !consent->is_awaited;
}

bool files_claim(struct shell *shell, const struct call *call, struct text word, struct path *path,
                 struct error *error)
{
    bool overwrite = false;
    struct stat existing;
    if (shell->safe)
        return FAIL_AT(error, word, "--safe refuses to write files");
    if (!expand(word, path, error) || !call_option_switch(call, "overwrite", &overwrite, error))
        return false;
    if (stat(path->text, &existing) != 0)
        return true;
    if (S_ISDIR(existing.st_mode))
        return FAIL_AT(error, word, "cannot write %s: it is a directory", show(word).text);
    const int descriptor = file_descriptor_of(path->text);
    if (overwrite || !S_ISREG(existing.st_mode) || descriptor == STDOUT_FILENO ||
        descriptor == STDERR_FILENO)
        return true;
    if (shell->source->kind == SOURCE_PROMPT)
        return has_consent(&shell->consent, path->text) ||
               FAIL_AT(error, word, "%s was left as it is", show(word).text);
    return FAIL_AT(error, word, "%s exists; add overwrite=on to replace it", show(word).text);
}

static void tell_written(struct shell *shell, const struct path *path)
{
    char text[sizeof(struct shown) + 8];
    snprintf(text, sizeof text, "wrote %s", show(text_of(path->text)).text);
    if (shell->host->style.interactive && !shell->host->is_graphical)
        shell_note(shell, "%s", text);
    paging_add(shell, &(struct item){.kind = ITEM_MESSAGE,
                                     .message = {LEVEL_NOTE, "", "note: ", text, NULL}});
}

bool files_write(struct shell *shell, const struct path *path, struct buffer *contents,
                 struct error *error)
{
    const struct item item = {.kind = ITEM_FILE, .text = buffer_text(contents)};
    output_flush(&shell->host->out); /* the file may be /dev/stdout */
    const bool is_in_page = shell->host->page && file_descriptor_of(path->text) == STDOUT_FILENO;
    const bool written = contents->failed || (is_in_page && !paging_add(shell, &item))
                             ? host_fail_unfinished(shell->host, error)
                             : is_in_page || file_write_whole(path->text, item.text, error);
    buffer_free(contents);
    if (written && !is_in_page)
        tell_written(shell, path);
    return written;
}

enum format files_format_of(struct text name)
{
    if (text_ends_with(name, ".csv"))
        return FORMAT_CSV;
    return text_ends_with(name, ".json") ? FORMAT_JSON : FORMAT_TEXT;
}

bool files_claim_destination(struct shell *shell, const struct call *call, struct error *error)
{
    struct destination *destination = &shell->destination;
    const enum writes writes = call->command->writes;
    struct text name;
    if (!call_option(call, "to", &name))
        return true;
    destination->svg = writes == WRITES_PICTURE && text_ends_with(name, ".svg");
    destination->format = files_format_of(name);
    const bool html = text_ends_with(name, ".html");
    if (destination->format == FORMAT_TEXT && writes != WRITES_ANY && !destination->svg && !html &&
        !shell->safe)
        return FAIL_AT(error, name,
                       "the file's name must end in %s.html, .csv or .json, which gives its format",
                       writes == WRITES_PICTURE ? ".svg, " : "");
    destination->to_file = files_claim(shell, call, name, &destination->path, error);
    destination->html = destination->to_file && html;
    if (destination->html)
        paging_open_file(shell, call);
    return destination->to_file;
}
