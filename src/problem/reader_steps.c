#include "problem/reader_steps.h"

void reader_end_problem(struct problem_reader *reader)
{
    draft_free(&reader->draft);
    backlog_free(&reader->held);
    reader->state = READER_IDLE;
    reader->busy = reader->scanning = reader->releasing = false;
}

void problem_reader_abandon(struct problem_reader *reader)
{
    reader_end_problem(reader);
    expected_free(&reader->expected);
}

struct place reader_place_of(const struct problem_reader *reader, struct text text)
{
    return (struct place){reader->line_number, (size_t)(text.bytes - reader->line.bytes) + 1};
}

enum problem_step reader_done(struct problem_reader *reader)
{
    reader->busy = reader->scanning = false;
    return STEP_DONE;
}

enum problem_step reader_give_up(struct problem_reader *reader, enum problem_step step)
{
    const bool command_waits = !reader->scanning && reader->class == LINE_IS_COMMAND;
    problem_reader_abandon(reader);
    reader->busy = command_waits;
    return step;
}

enum problem_step reader_pass_line(struct problem_reader *reader)
{
    reader->command = reader->line;
    reader->place = reader_place_of(reader, reader->line);
    reader_done(reader);
    return STEP_COMMAND;
}

enum problem_step reader_release(struct problem_reader *reader)
{
    reader->releasing = reader->held.count > 0;
    if (reader->releasing) {
        reader->command = backlog_take(&reader->held, &reader->place);
        return STEP_COMMAND;
    }
    draft_free(&reader->draft);
    reader->state = READER_IDLE;
    return STEP_DONE;
}
