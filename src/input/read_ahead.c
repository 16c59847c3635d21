#include "input/read_ahead.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "input/decoder.h"

#include <pthread.h>

/* The batches form a ring. The counts only go up, and a batch's slot is its number modulo the
 * ring's size. */
struct read_ahead {
    struct lines *lines;
    struct preparer *preparer;
    pthread_t thread;

    pthread_mutex_t lock; /* for the members from here to `error` */
    pthread_cond_t changed;
    uint64_t filled;
    uint64_t taken;
    uint64_t released;
    bool is_stalled; /* the thread has stopped short, and leaves `lines` to the caller */
    bool is_stopping;
    enum line_status status; /* with which it stalled */
    struct error error;

    struct batch batches[BATCH_SLOTS];
};

/* The lines are copied, as `lines` reuses its memory. */
static bool gather(struct lines *lines, struct text first, struct batch *batch)
{
    batch->first_number = lines->number;
    batch->share_read = lines_share_read(lines);
    batch->lines[0] = first;
    batch->count = 1;
    while (batch->count < BATCH_LINES && lines_next_ready(lines, &batch->lines[batch->count]))
        batch->count++;
    const char *end = text_end(batch->lines[batch->count - 1]) + 1;
    buffer_clear(&batch->bytes);
    buffer_add(&batch->bytes, text_between(first.bytes, end + LINE_PADDING - 1));
    if (batch->bytes.failed)
        return false;
    batch->bytes.length -= LINE_PADDING - 1;
    for (struct text *line = batch->lines; line < batch->lines + batch->count; line++)
        line->bytes = batch->bytes.bytes + (line->bytes - first.bytes);
    return true;
}

/* Fills the next batch. The lock is held before and after, but not meanwhile. */
static enum line_status fill(struct read_ahead *ahead, bool may_wait, struct error *error)
{
    struct batch *batch = &ahead->batches[ahead->filled % BATCH_SLOTS];
    struct text first;
    pthread_mutex_unlock(&ahead->lock);
    decoder_allow_waiting(ahead->lines->decoder, may_wait);
    enum line_status status = lines_next(ahead->lines, &first, error);
    if (status == LINE_READ && !(gather(ahead->lines, first, batch) || FAIL_MEMORY(error)))
        status = LINE_FAILED;
    if (status == LINE_READ)
        ahead->preparer->prepare(ahead->preparer, batch);

    pthread_mutex_lock(&ahead->lock);
    ahead->filled += status == LINE_READ;
    ahead->is_stalled = status != LINE_READ;
    ahead->status = status;
    pthread_cond_signal(&ahead->changed);
    return status;
}

static void *keep_ahead(void *argument)
{
    struct read_ahead *ahead = argument;
    pthread_mutex_lock(&ahead->lock);
    while (!ahead->is_stopping) {
        if (ahead->is_stalled || ahead->filled - ahead->released == BATCH_SLOTS)
            pthread_cond_wait(&ahead->changed, &ahead->lock);
        else
            fill(ahead, false, &ahead->error);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

struct read_ahead *read_ahead_start(struct lines *lines, struct preparer *preparer)
{
    struct read_ahead *ahead = parallel_cores() > 1 ? memory_new(1, sizeof *ahead) : NULL;
    if (!ahead)
        return NULL;
    ahead->lines = lines;
    ahead->preparer = preparer;
    ahead->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ahead->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    for (uint32_t slot = 0; slot < BATCH_SLOTS; slot++)
        ahead->batches[slot].slot = slot;
    if (pthread_create(&ahead->thread, NULL, keep_ahead, ahead) == 0)
        return ahead;
    free(ahead);
    return NULL;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopping = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->lock);
    pthread_join(ahead->thread, NULL);

    pthread_cond_destroy(&ahead->changed);
    pthread_mutex_destroy(&ahead->lock);
    for (uint32_t slot = 0; slot < BATCH_SLOTS; slot++)
        buffer_free(&ahead->batches[slot].bytes);
    free(ahead);
}

enum line_status read_ahead_next(struct read_ahead *ahead, const struct batch **batch,
                                 struct error *error)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->released = ahead->taken;
    /* Waking the thread is costly, so it sleeps until half of the ring is free. */
    if (ahead->filled - ahead->released <= BATCH_SLOTS / 2 && !ahead->is_stalled)
        pthread_cond_signal(&ahead->changed);
    while (ahead->filled == ahead->taken && !ahead->is_stalled)
        pthread_cond_wait(&ahead->changed, &ahead->lock);
    if (ahead->filled == ahead->taken && ahead->status == LINE_FAILED &&
        ahead->error.kind == ERROR_INTERRUPTED)
        fill(ahead, true, &ahead->error);

    const enum line_status status = ahead->filled > ahead->taken ? LINE_READ : ahead->status;
    if (status == LINE_READ)
        *batch = &ahead->batches[ahead->taken++ % BATCH_SLOTS];
    else if (status == LINE_FAILED)
        *error = ahead->error;
    pthread_mutex_unlock(&ahead->lock);
    return status;
}

bool read_ahead_is_ready(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    const bool is_ready = ahead->filled > ahead->taken;
    pthread_mutex_unlock(&ahead->lock);
    return is_ready;
}
