/* CHECK and STARTER. */
#include "shell/commands/check.h"

#include "base/memory.h"
#include "shell/files.h"
#include "teach/check/check.h"
#include "teach/starter.h"

static struct check_request request_for(struct shell *shell, const char *program)
{
    return (struct check_request){
        .program = program,
        .settings = *core_settings(shell_core(shell)),
        .seed = core_settings(shell_core(shell))->seed,
        .time_limit = 10 * SECOND,
        .hash_seed = shell->hash_seed,
    };
}

/* Tells the account at once, and adds the program's row. */
static bool judge(struct shell *shell, const struct check_request *request,
                  struct check_result *result, struct table *table, struct error *error)
{
    struct console *console = &shell->console;
    output_flush(&console->out);
    if (!check_program(request, console->format == FORMAT_TEXT ? &console->style : &plain_style,
                       result, &console->progress, error))
        return false;
    if (result->verdict != VERDICT_PASS)
        shell_set_status(shell, EXIT_MISSED);
    check_tabulate(request, result, table);
    return console_text(console, &result->account, error);
}

static bool check_allowed(const struct shell *shell, struct error *error)
{
    return !shell->safe || FAIL(error, "--safe refuses CHECK, as it starts a program");
}

bool check_class(struct shell *shell, char *const *programs, size_t count, struct error *error)
{
    struct table table = {0};
    if (!check_allowed(shell, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct check_request request = request_for(shell, programs[i]);
        struct check_result result = {0};
        const bool judged = judge(shell, &request, &result, &table, error);
        check_result_free(&result);
        if (!judged && error->kind != ERROR_INPUT) {
            table_free(&table);
            return false;
        }
        if (!judged) { /* one program that cannot start does not cost the class its report */
            shell_message(shell, NULL, (struct place){0}, COLOUR_RED, "", error->message);
            shell_set_status(shell, EXIT_BAD_INPUT);
        }
    }
    return table.column_count == 0 || console_table(&shell->console, &table, error);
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
    if (!shell->person)
        return true;
    if (!stepping_open(shell, save ? save->text : "case", &result->input, error))
        return false;
    if (shell->source->kind == SOURCE_PROMPT)
        console_note(&shell->console, "the case is OPEN: STEP runs it line by line");
    return true;
}

static bool check(struct shell *shell, const struct call *call, const char *program,
                  struct error *error)
{
    struct check_request request = request_for(shell, program);
    struct destination destination;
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
    if ((saves && !files_claim(shell, call, value, &save, error)) ||
        !destination_of(shell, call, false, &destination, error))
        return false;
    struct check_result result = {0};
    struct report report = {0};
    const bool checked = judge(shell, &request, &result, &report.table, error) &&
                         report_send(shell, &destination, &report, error) &&
                         keep_case(shell, saves ? &save : NULL, &result, error);
    report_free(&report);
    check_result_free(&result);
    return checked;
}

static bool run_check(struct shell *shell, const struct call *call, struct error *error)
{
    struct text word;
    if (!shell_may_start_program(shell, call, error) ||
        !word_unquote(call->operands[0], &word, error))
        return false;
    char *program = memory_string(word);
    const bool checked = program ? check(shell, call, program, error) : FAIL_MEMORY(error);
    free(program);
    return checked;
}

const struct command check_command = {
    .name = NAME("CHECK"),
    .group = GROUP_LEARN,
    .usage = "\"program\" [case=file] [seed=n] [time=limit] [save=file]",
    .summary = "judge your own program",
    .help = "Runs a program on problems, from standard input to standard output, and judges it by "
            "the present settings: your own case first, then edge cases, random ones and one of "
            "the largest size. On a difference it shrinks the case, explains it and names the "
            "mistake if it knows it; save= keeps the case. It is no sandbox, and is refused in "
            "files, on piped input and under --safe.",
    .example = "STARTER python to=mine.py\nCHECK \"python3 mine.py\"",
    .required = 1,
    .options = (const struct command_option[]){{"case", COMPLETE_FILE, NULL},
                                               {.name = "seed"},
                                               {.name = "time"},
                                               {"save", COMPLETE_FILE, NULL},
                                               {0}},
    .writes = true,
    .completes = {COMPLETE_FILE},
    .run = run_check,
};

static bool run_starter(struct shell *shell, const struct call *call, struct error *error)
{
    size_t language = 0;
    struct buffer driver = {0};
    if (!keyword_parse(call->operands[0], "language", language_names, &language, error))
        return false;
    starter_write((enum language)language, core_settings(shell_core(shell)), &driver);
    return files_deliver(shell, call, &driver, error);
}

const struct command starter_command = {
    .name = NAME("STARTER"),
    .group = GROUP_LEARN,
    .usage = "python|java|cpp|c|lua [to=file]",
    .summary = "print a program to fill in",
    .help = "Prints a driver that reads the present rules' problem as CHECK gives it and prints "
            "the answer, with the function that solves it left empty. STARTER lua prints the "
            "beginning of a policy of your own.",
    .example = "RULES dispatch\nSTARTER java to=Main.java",
    .required = 1,
    .writes = true,
    .completes = {COMPLETE_KEYWORD},
    .keywords = language_names,
    .run = run_starter,
};
