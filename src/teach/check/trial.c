#include "teach/check/trial.h"

#include "base/escape.h"

enum { MEBIBYTE = 1 << 20 };

static bool report_steadily(struct progress *progress, double share)
{
    (void)share;
    const struct judge *judge = CONTAINER_OF(progress, struct judge, steady);
    return !judge->outer || judge->outer->report(judge->outer, judge->share);
}

void judge_start(struct judge *judge, const struct check_request *request,
                 struct progress *progress)
{
    *judge = (struct judge){.request = request,
                            .oracle = {&request->settings, request->hash_seed, &judge->steady},
                            .steady = {report_steadily},
                            .outer = progress};
}

micros judge_patience(const struct judge *judge)
{
    const micros generous = GREATER(10 * judge->slowest, SECOND);
    return LESSER(generous, judge->request->time_limit);
}

bool trial_prepare(struct trial *trial, const struct oracle *oracle, struct error *error)
{
    if (trial->exercise.failed)
        return FAIL_MEMORY(error);
    exercise_write(&trial->exercise, oracle->settings, &trial->input);
    if (trial->input.failed)
        return FAIL_MEMORY(error);
    return answer_find(oracle, &trial->exercise, &trial->answer, error);
}

bool trial_ended_well(const struct trial *trial)
{
    return trial->run.end == CHILD_EXITED && trial->run.status == 0;
}

bool trial_printed(const struct trial *trial, const struct buffer *log)
{
    return trial_ended_well(trial) && text_equal(buffer_text(&trial->printed), buffer_text(log));
}

static enum check_verdict verdict_on(const struct trial *trial)
{
    const struct child_run *run = &trial->run;
    if (run->end == CHILD_TIMED_OUT || run->end == CHILD_FLOODED_ERRORS)
        return VERDICT_SLOW;
    if (run->end == CHILD_SIGNALLED || run->status != 0)
        return VERDICT_CRASH;
    return trial_printed(trial, &trial->answer.log) ? VERDICT_PASS : VERDICT_WRONG;
}

/* Quotes the line that says what is missing; node prints others above it. */
static bool fail_to_start(const char *program, struct text errors, struct error *error)
{
    enum { MOST_BYTES = 300 };
    struct text complaint;
    text_cut(errors, '\n', &complaint, &errors);
    for (struct text line; errors.length > 0 && !text_starts_with(complaint, "error");) {
        text_cut(errors, '\n', &line, &errors);
        complaint = text_starts_with(line, "error") ? line : complaint;
    }
    struct buffer escaped = {0};
    escape_into(&escaped, (struct text){complaint.bytes, LESSER(complaint.length, MOST_BYTES)});
    error_set(error, ERROR_INPUT, NULL, "cannot start '%s': %s", show(text_of(program)).text,
              buffer_string(&escaped));
    if (escaped.failed)
        (void)FAIL_MEMORY(error);
    buffer_free(&escaped);
    return false;
}

bool trial_run(struct trial *trial, struct judge *judge, micros time_limit, struct error *error)
{
    /* Standard error gets room for a trace of every request, which is no fault. */
    const struct child_limits limits = {
        .time = time_limit,
        .output_bytes = MEBIBYTE + 4 * trial->answer.log.length,
        .error_bytes = 64 * (MEBIBYTE + (uint64_t)trial->input.length),
    };
    const char *program = judge->request->program;
    struct child_run *run = &trial->run;
    if (!judge->request->run_child(program, buffer_text(&trial->input), limits, run, &judge->steady,
                                   error))
        return false;
    if (judge->runs++ == 0 && child_never_started(run))
        return fail_to_start(program, buffer_text(&run->errors), error);
    const micros spent = run->cost.work + run->cost.waited;
    judge->spent += spent;
    if (child_was_cut_off(run))
        judge->cut_off++;
    else
        judge->slowest = GREATER(judge->slowest, spent);
    answer_normalise(trial->exercise.form, buffer_text(&run->output), &trial->printed);
    trial->verdict = verdict_on(trial);
    return !trial->printed.failed || FAIL_MEMORY(error);
}

void trial_free(struct trial *trial)
{
    exercise_free(&trial->exercise);
    buffer_free(&trial->input);
    buffer_free(&trial->answer.log);
    child_run_free(&trial->run);
    buffer_free(&trial->printed);
    *trial = (struct trial){0};
}
