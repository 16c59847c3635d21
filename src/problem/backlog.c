#include "problem/backlog.h"

#include "input/lines.h"

/* Each is followed by its text. */
struct record {
    struct place place;
    size_t length;
};

void backlog_free(struct backlog *backlog)
{
    buffer_free(&backlog->records);
    *backlog = (struct backlog){0};
}

bool backlog_add(struct backlog *backlog, struct text text, struct place place, struct error *error)
{
    struct buffer *records = &backlog->records;
    const struct record record = {place, text.length};
    if (backlog->count == 0) {
        buffer_clear(records);
        backlog->taken = 0;
    }
    if (!buffer_reserve(records, sizeof record + text.length + LINE_PADDING))
        return FAIL_MEMORY(error);
    buffer_add(records, (struct text){(const char *)&record, sizeof record});
    buffer_add(records, text);
    memset(records->bytes + records->length, 0, LINE_PADDING);
    backlog->count++;
    return true;
}

struct text backlog_peek(const struct backlog *backlog, struct place *place)
{
    struct record record;
    const char *bytes = backlog->records.bytes + backlog->taken;
    memcpy(&record, bytes, sizeof record);
    *place = record.place;
    return (struct text){bytes + sizeof record, record.length};
}

struct text backlog_take(struct backlog *backlog, struct place *place)
{
    const struct text text = backlog_peek(backlog, place);
    backlog->taken += sizeof(struct record) + text.length;
    backlog->count--;
    return text;
}
