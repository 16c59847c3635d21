/* A log of real requests, read into memory: when each started, how long it took, and its key. */
#ifndef LBSH_INPUT_TRACE_TRACE_H
#define LBSH_INPUT_TRACE_TRACE_H

#include "base/buffer.h"
#include "base/distribution.h"
#include "base/error.h"
#include "base/progress.h"
#include "input/lines.h"

/* How to read a log, as REPLAY's options give it. An option that was not given has length 0. */
struct trace_options {
    struct text start; /* column names */
    struct text end;
    struct text duration;
    struct text object;      /* a column; for the proxies' logs, client or path */
    struct text unit;        /* what 1 in the duration column means: 30ms, ms, s */
    struct text time_format; /* how to read the start and end columns */
    struct text backend;     /* keep only this backend's requests */
    struct text status;      /* keep only requests with this status */
    struct text assume;      /* a distribution, for a log without durations */
};

#define TRACE_NO_OBJECT UINT32_MAX

enum { TRACE_OBJECT_MAX_BYTES = 1024 };

/* Neither time is negative, and their sum is at most MICROS_MAX. */
struct trace_request {
    micros start; /* since the first request's start */
    micros duration;
    uint32_t object; /* for trace_object, or TRACE_NO_OBJECT */
};

struct trace {
    struct trace_request *requests; /* in order of start; equal starts in the file's order */
    size_t count;                   /* at least 1 */
    uint32_t checksum;              /* CRC-32 of the lines, however they are packed or ended */
    uint64_t peak;                  /* most requests in progress at once */
    struct buffer object_names;     /* the distinct objects, back to back */
    size_t *object_ends;
};

/* What to tell the user. Both hold whole lines of escaped prose, not wrapped. */
struct trace_account {
    struct buffer notes;    /* how the file was read */
    struct buffer warnings; /* what makes its figures doubtful */
};

/* Reads the file at `path`. An error names the file and, where there is one, the line. The caller
 * starts with a zeroed account and frees its buffers; after a failure there is no trace to free. */
bool trace_read(struct trace *trace, const char *path, const struct trace_options *options,
                struct trace_account *account, struct progress *progress, struct error *error);

/* The same from lines that are open and stay the caller's. `name` stands for them in messages. */
bool trace_read_lines(struct trace *trace, struct lines *lines, const char *name,
                      const struct trace_options *options, struct trace_account *account,
                      struct progress *progress, struct error *error);

void trace_free(struct trace *trace);

/* An object's key: 1 to 1024 bytes without white space. */
struct text trace_object(const struct trace *trace, uint32_t object);

#endif
