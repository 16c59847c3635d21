/* The problem reader. The first byte's bits are its context; the rest is its lines. */
#include "fuzz/fuzzing.h"
#include "input/lines.h"
#include "input/words.h"
#include "problem/reader.h"

static void insist_on_contract(const struct problem *problem)
{
    insist(problem->servers >= 1 && problem->servers <= PROBLEM_MAX_SERVERS);
    insist(problem->capacity_count <= 1 || problem->capacity_count == problem->servers);
    insist(problem->declared >= -1);
    for (uint32_t i = 0; i < problem->capacity_count; i++)
        insist(problem->capacities[i] <= PROBLEM_MAX_CAPACITY);
    for (size_t i = 0; i < problem->count; i++) {
        insist(problem->arrivals[i] >= 0 && problem->arrivals[i] <= MICROS_MAX);
        insist(problem->durations[i] >= 0 && problem->durations[i] <= MICROS_MAX);
    }
}

static enum line_class classify(struct text line)
{
    line = text_trim_start(line);
    if (line.length == 0 || line.bytes[0] == '#')
        return LINE_IS_BLANK;
    if (starts_with_request(line) || text_is(line, "STATUS"))
        return LINE_IS_COMMAND;
    return text_starts_with(line, "con") || text_starts_with(line, "req") ? LINE_IS_MISTYPED
                                                                          : LINE_IS_OTHER;
}

static void offer(struct problem_reader *reader, const struct problem_context *context,
                  struct text line, uint64_t number, enum line_class class)
{
    struct words words;
    problem_offer(reader, line, number, class);
    while (reader->busy) {
        struct error error = {0};
        switch (problem_next(reader, context, &error)) {
        case STEP_PROBLEM:
            insist_on_contract(&reader->problem);
            problem_free(&reader->problem);
            break;
        case STEP_COMMAND:
            words_split(reader->command, &words); /* which reads the padding */
            break;
        case STEP_EXPECTED:
            if (expected_trim(&reader->expected))
                expected_differs(&reader->expected, TEXT("c1 0\nc2,ann,1\n-1\n"),
                                 &(struct difference){0});
            break;
        case STEP_WARNING:
        case STEP_FAILED:
            insist_on_message(error.message);
            insist(reader->place.line <= number);
            break;
        case STEP_DONE:
            break;
        }
    }
}

static void read_as_call(struct text line)
{
    struct problem problem;
    struct error error = {0};
    if (assign_read(line, &problem, &error)) {
        insist(problem.kind == PROBLEM_DISPATCH);
        insist_on_contract(&problem);
        problem_free(&problem);
    } else {
        insist_on_message(error.message);
        insist(!error.at || (error.at >= line.bytes && error.at <= text_end(line)));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct problem_context context = {.dispatch_rules = data[0] & 1,
                                            .jupyter_dialect = data[0] & 2,
                                            .at_prompt = data[0] & 4,
                                            .between_problems = !(data[0] & 8),
                                            .awaits_output = data[0] & 16};
    struct problem_reader reader = {0};
    struct lines lines;
    struct error error;
    insist(lines_open_memory(&lines, (struct text){(const char *)data + 1, size - 1}, &error));
    for (struct text line; lines_next(&lines, &line, &error) == LINE_READ;) {
        read_as_call(line);
        offer(&reader, &context, line, lines.number, classify(line));
        if (context.at_prompt)
            offer(&reader, &context, TEXT(""), lines.number, LINE_IS_PAUSE);
    }
    offer(&reader, &context, TEXT(""), lines.number, LINE_IS_END);
    insist(reader.state == READER_IDLE);
    lines_close(&lines);
    problem_reader_free(&reader);
    return 0;
}
