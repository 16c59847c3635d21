/* CHECK and STARTER. */
#include "shell/commands/teach/check.h"

#include "base/escape.h"
#include "base/memory.h"
#include "scenario/script.h"
#include "shell/files.h"
#include "shell/problems.h"
#include "teach/check/check.h"
#include "teach/starter.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct check_request request_for(struct shell *shell, const char *program)
{
    return (struct check_request){
        .program = program,
        .run_child = shell->host->run_child,
        .settings = *simulation_problem_settings(&shell->simulation),
        .seed = simulation_problem_settings(&shell->simulation)->seed,
        .time_limit = 10 * SECOND,
        .hash_seed = shell->hash_seed,
    };
}

/* Appends the command that runs a source file, in place of a command line that starts with one. If
 * it has to be compiled, the error says so. */
static void write_runnable(struct text program, struct buffer *out, struct error *error)
{
    static const struct {
        const char *ending;
        const char *tool;
        bool compiles;
    } kinds[] = {{".py", "python3", false}, {".java", "java", false}, {".js", "node", false},
                 {".rb", "ruby", false},    {".pl", "perl", false},   {".sh", "sh", false},
                 {".c", "cc", true},        {".cpp", "c++", true},    {".cc", "c++", true}};
    struct text file;
    struct text arguments = program;
    struct path path;
    struct stat status;
    word_take(&arguments, &file);
    snprintf(path.text, sizeof path.text, "%.*s", TEXT_ARGS(file));
    const bool exists = stat(path.text, &status) == 0 && S_ISREG(status.st_mode);
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !text_ends_with(file, kinds[kind].ending))
        kind++;
    if (exists && kind < COUNT_OF(kinds) && kinds[kind].compiles) {
        error_append(error, "; compile it first, with %s -O2 -o mine %s", kinds[kind].tool,
                     show(file).text);
        buffer_format(out, "./mine%.*s", TEXT_ARGS(arguments));
        return;
    }
    if (exists && kind < COUNT_OF(kinds))
        buffer_format(out, "%s ", kinds[kind].tool);
    else if (exists && !text_contains(file, '/') && access(path.text, X_OK) == 0)
        buffer_add_string(out, "./");
    buffer_add(out, program);
}

/* Adds the line to type instead, unless it is no better than `tried`. Without a call, that line is
 * a --check. Returns false. */
static bool offer_line(const struct call *call, struct text program, struct text tried,
                       struct error *error)
{
    struct buffer runnable = {0};
    struct buffer line = {0};
    write_runnable(program, &runnable, error);
    buffer_add_string(&line, call ? "CHECK " : "--check ");
    const bool quoted = script_write_quoted(&line, buffer_text(&runnable));
    for (uint32_t i = 0; call && i < call->option_count; i++) {
        buffer_format(&line, " %s=", call->options[i].name);
        script_write_quoted(&line, call->options[i].value);
    }
    if (quoted && !text_equal(buffer_text(&runnable), tried)) {
        buffer_clear(&runnable);
        escape_into(&runnable, buffer_text(&line));
        error_append(error, "; write %s", buffer_string(&runnable));
    }
    if (runnable.failed || line.failed)
        (void)FAIL_MEMORY(error);
    buffer_free(&runnable);
    buffer_free(&line);
    return false;
}

/* Tells the account at once, and adds the program's row. `call` is NULL for --check. */
static bool judge(struct shell *shell, const struct call *call, const struct check_request *request,
                  struct check_result *result, struct table *table, struct error *error)
{
    const struct text program = text_trim(text_of(request->program));
    output_flush(&shell->host->out);
    if (!check_program(request,
                       shell->log.format == FORMAT_TEXT ? shell_style(shell) : &plain_style, result,
                       &shell->host->progress, error))
        return result->never_started && offer_line(call, program, program, error);
    if (result->verdict != VERDICT_PASS)
        shell_set_status(shell, EXIT_MISSED);
    check_tabulate(request, result, table);
    return shell_add_text(shell, &result->account, error) && shell_deliver(shell, error);
}

/* One program that cannot be judged does not cost the class its report. */
static bool judge_in_class(struct shell *shell, const char *program, struct table *table,
                           struct error *error)
{
    const struct check_request request = request_for(shell, program);
    struct check_result result = {0};
    const bool judged = judge(shell, NULL, &request, &result, table, error);
    check_result_free(&result);
    if (judged || error->kind != ERROR_INPUT)
        return judged;
    shell_complain(shell, NULL, (struct place){0}, "", error->message);
    shell_set_status(shell, EXIT_BAD_INPUT);
    check_tabulate(&request, &(struct check_result){.verdict = VERDICT_ERROR}, table);
    return true;
}

bool check_class(struct shell *shell, char *const *programs, size_t count, struct error *error)
{
    if (shell->safe)
        return FAIL(error, "--safe refuses CHECK, as it starts a program");
    if (!check_settings(simulation_problem_settings(&shell->simulation), error))
        return false;
    problem_note_alterations(shell);
    struct table table = {0};
    bool going = true;
    for (size_t i = 0; going && i < count; i++)
        going = judge_in_class(shell, programs[i], &table, error);
    if (table.column_count == 0)
        return going;
    if (!going) {
        shell->host->cancelled = false; /* or it would stop the report too */
        error_append(error, "; the report has the first %zu of %zu programs", table_rows(&table),
                     count);
    }
    return shell_add_table(shell, &table, error) && shell_deliver(shell, error) && going;
}

static bool keep_case(struct shell *shell, const struct path *save, struct check_result *result,
                      struct error *error)
{
    struct buffer copy = {0};
    if (result->input.length == 0)
        return true;
    if (save) {
        buffer_add(&copy, buffer_text(&result->input));
        if (!files_write(shell, save, &copy, error))
            return false;
    }
    if (!shell->host->has_person)
        return true;
    if (!stepping_open(shell, save ? save->text : "case", &result->input, error))
        return false;
    if (shell->source->kind == SOURCE_PROMPT)
        shell_note(shell, "the case is OPEN: STEP runs it line by line%s",
                   core_census(shell_core(shell)).requests > 0
                       ? ". Until then, WHY and STATUS are about your own scenario"
                       : "");
    return true;
}

static bool check(struct shell *shell, const struct call *call, const char *program,
                  struct error *error)
{
    struct check_request request = request_for(shell, program);
    struct path own_case;
    struct path save;
    struct text value;
    int64_t seed = (int64_t)request.seed;
    if (!call_option_number(call, "seed", 0, INT64_MAX, &seed, error) ||
        !call_option_time(call, "time", &request.time_limit, error) ||
        (call_option(call, "case", &value) && !files_find(shell, value, &own_case, error)))
        return false;
    request.seed = (uint64_t)seed;
    request.case_path = value.length > 0 ? own_case.text : NULL;
    if (request.time_limit == 0)
        return FAIL(error, "time= must be above 0");
    const bool saves = call_option(call, "save", &value);
    if (saves && !files_claim(shell, call, value, &save, error))
        return false;
    struct check_result result = {0};
    struct report report = {0};
    problem_note_alterations(shell);
    const bool checked = judge(shell, call, &request, &result, &report.table, error) &&
                         shell_add_report(shell, &report, error) &&
                         keep_case(shell, saves ? &save : NULL, &result, error);
    report_free(&report);
    check_result_free(&result);
    return checked;
}

/* Fails if more words follow the program, which is most often for want of quotes. */
static bool is_one_word(const struct call *call, struct error *error)
{
    const struct text first = call->operands[0];
    struct text rest = call->remainder;
    struct text word;
    if (!call_take_word(call, &rest, &word))
        return true;
    if (text_contains(TEXT("\"'"), first.bytes[0]) ||
        (is_letter(word.bytes[0]) && text_contains(word, '=')))
        return call_fail_extra(call, word, error);
    (void)FAIL_AT(error, word, "a program of several words needs quotes");
    struct buffer program = {0};
    buffer_add(&program, first);
    do
        buffer_format(&program, " %.*s", TEXT_ARGS(word));
    while (call_take_word(call, &rest, &word));
    if (program.failed)
        (void)FAIL_MEMORY(error);
    else
        offer_line(call, buffer_text(&program), TEXT(""), error);
    buffer_free(&program);
    return false;
}

static bool run_check(struct shell *shell, const struct call *call, struct error *error)
{
    struct text word;
    if (!shell_may_start_program(shell, call, error) || !is_one_word(call, error) ||
        !word_unquote(call->operands[0], &word, error))
        return false;
    char *program = memory_string(word);
    const bool checked = program ? check(shell, call, program, error) : FAIL_MEMORY(error);
    free(program);
    return checked;
}

static const struct command_option check_options[] = {
    {.name = "case", .value = COMPLETE_FILE, .summary = "a problem of your own, which runs first"},
    {.name = "seed", .summary = "chooses the random cases"},
    {.name = "time", .summary = "the processor time for one case, in place of 10 seconds"},
    {.name = "save", .value = COMPLETE_FILE, .summary = "the file that gets the shrunk case"},
    {0},
};

const struct command check_command = {
    .name = NAME("CHECK"),
    .group = GROUP_LEARN,
    .usage = "\"program\" [case=file] [seed=n] [time=limit] [save=file]",
    .summary = "judge your own program",
    .help = "Runs a program on problems, from standard input to standard output, and judges it by "
            "your own settings. On a difference it shrinks the case, explains it, and names the "
            "mistake if it knows it. CHECK is no sandbox. It is refused in files, on piped input "
            "and under --safe.",
    .page = "lbsh-check(7)",
    .example = "STARTER python to=mine.py\nCHECK \"python3 mine.py\"",
    .required = 1,
    .remainder = REMAINDER_WORDS, /* only to advise on them, so none is offered */
    .options = check_options,
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_FILE, COMPLETE_KEYWORD},
    .keywords = (const char *const[]){NULL},
    .is_onlooker = true,
    .run = run_check,
};

static struct text usual_name(struct text language)
{
    if (text_is(language, "c++"))
        return TEXT("cpp");
    return text_is(language, "py") || text_is(language, "python3") ? TEXT("python") : language;
}

static bool run_starter(struct shell *shell, const struct call *call, struct error *error)
{
    size_t language = 0;
    struct buffer driver = {0};
    if (!keyword_parse(usual_name(call->operands[0]), "language", language_names, &language, error))
        return false;
    starter_write((enum language)language, simulation_problem_settings(&shell->simulation),
                  &driver);
    return shell_add_file(shell, &driver, error);
}

const struct command starter_command = {
    .name = NAME("STARTER"),
    .group = GROUP_LEARN,
    .usage = "python|java|cpp|c|lua [to=file]",
    .summary = "print a program to fill in",
    .help = "Prints a program to start from. It reads the present rules' problem as CHECK gives "
            "it, and prints the answer. The function that solves it is left empty. STARTER lua "
            "prints a policy for you to start from.",
    .page = "lbsh-check(7)",
    .example = "RULES dispatch\nSTARTER java to=Main.java",
    .required = 1,
    .writes = WRITES_ANY,
    .completes = {COMPLETE_KEYWORD},
    .keywords = language_names,
    .is_onlooker = true,
    .run = run_starter,
};
