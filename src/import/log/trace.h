/* A log of real requests, read into memory: when each started, how long it took, and its key. */
#ifndef LBSH_IMPORT_LOG_TRACE_H
#define LBSH_IMPORT_LOG_TRACE_H

#include "base/buffer.h"
#include "base/distribution.h"
#include "base/error.h"
#include "base/name_set.h"
#include "base/progress.h"
#include "import/log/evidence.h"
#include "input/lines.h"

/* How to read a log, as REPLAY's options give it. An option that was not given has length 0. */
struct trace_options {
    struct text as;      /* a format's name */
    struct text pattern; /* a regular expression, whose groups are the columns */
    struct text start;   /* column names */
    struct text end;
    struct text duration;
    struct text server;
    struct text object;      /* a column; for the proxies' logs, client, path or uri */
    struct text hashed;      /* a hashed_key of objects.h, for where `object` is not given */
    struct text class;       /* a column, or a word such as path */
    struct text priority;    /* a column */
    struct text unit;        /* what 1 in the duration column means: 30ms, ms, s */
    struct text time_format; /* how to read the start and end columns */
    struct text backend;     /* keep only this backend's requests */
    struct text status;      /* keep only requests with this status */
    struct text assume;      /* a distribution, for a log without durations */
    struct text where;       /* column=value: keep only such requests */
    struct text since;       /* keep only the requests that start from this time on */
    struct text until;       /* and before this one */
    bool for_fit;            /* give the evidence, and the requests that reached no server */

    /* With `for_fit` and `backend`: other backends' requests are kept as foreign ones if their
     * server is an address, or is in `shared`. That has words such as reports/r1=web1. */
    bool keeps_foreign;
    struct text shared;
};

enum {
    TRACE_OBJECT_MAX_BYTES = 1024,
    TRACE_NO_OBJECT = (1 << 27) - 1,
    TRACE_NO_CLASS = TRACE_NO_OBJECT,
    TRACE_NO_SERVER = (1 << 20) - 1,
    TRACE_MOST_LEAD = (1 << 10) - 1,
};

/* Neither time is negative, and their sum is at most MICROS_MAX. */
struct trace_request {
    micros start; /* since the first request's start */
    micros duration;
    uint32_t object : 27; /* read it through trace_label_of */
    bool failed : 1;      /* a 5xx, or no response */
    bool unserved : 1;    /* it reached no server, so it has failed, and its time is no work */
    bool waited : 1;      /* more than a trifle, in the balancer's queue */
    bool foreign : 1;     /* another pool's, on one of this pool's servers; only FIT keeps these */
    bool parent : 1; /* JMeter's sum of other rows, which is kept only if there are no others */
    uint32_t server : 20; /* in `servers`, the last that was tried; or TRACE_NO_SERVER */
    uint32_t lead : 10;   /* how early its answer began, if not at the end; see kinds.h */
    bool is_post : 1;     /* or of another method that cannot be repeated */
    bool upgraded : 1;    /* status 101 */
};

_Static_assert(sizeof(struct trace_request) == 24, "they are nearly all that a large log costs");

/* What the log's own clock showed when its first request started. */
struct trace_clock {
    enum { CLOCK_NONE, CLOCK_TIME_OF_DAY, CLOCK_DATED } kind; /* none: the log has bare numbers */
    micros first; /* since midnight or the epoch, in the log's zone; so gmtime shows it */
};

/* What FIT keeps of a request as it was logged. */
struct logged_outcome {
    uint64_t time : 48;
    uint64_t own_status : 16; /* if not 0, its failure was none of a server's or the balancer's */
};

struct trace {
    struct trace_request *requests; /* in order of start; equal starts in the file's order */
    size_t count;                   /* at least 1 */
    uint32_t checksum;              /* CRC-32 of the lines, however they are packed or ended */
    uint64_t peak;                  /* most requests in progress at once */
    struct name_set objects;        /* keys of 1 to TRACE_OBJECT_MAX_BYTES, without white space */
    struct name_set classes;        /* some may have no request */
    struct name_set labels;       /* only with class= or priority=: the bytes of each trace_label */
    struct name_set servers;      /* after since= or until=, some may have no request */
    struct log_evidence evidence; /* only `for_fit`, and until FIT has used it */
    struct logged_outcome *logged; /* by request, once FIT has turned the durations into work */
    size_t foreign;                /* how many of the requests are */
    struct trace_clock clock;
    bool has_queue_times;  /* the log has a field for that; if not, they are 0 */
    uint64_t assumed;      /* how many durations were drawn for assume= */
    bool several_backends; /* the servers are not of one pool; backend= picks one */
    bool has_hashed_key;   /* the objects are the key that `hashed` names */
};

/* A request has room for one number. It is that of its object, unless the trace has labels. */
struct trace_label {
    uint32_t object; /* in `objects`, or TRACE_NO_OBJECT */
    uint32_t class;  /* in `classes`, or TRACE_NO_CLASS */
    int32_t priority;
};

static inline struct trace_label trace_label_of(const struct trace *trace,
                                                const struct trace_request *request)
{
    struct trace_label label = {request->object, TRACE_NO_CLASS, 0};
    if (trace->labels.count > 0)
        memcpy(&label, name_set_get(&trace->labels, request->object).bytes, sizeof label);
    return label;
}

static inline micros trace_logged_time(const struct trace *trace, size_t request)
{
    return trace->logged ? (micros)trace->logged[request].time : trace->requests[request].duration;
}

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

/* Puts the file, and the line unless that is 0, before the message of an error in the input. */
void trace_name_place(struct error *error, const char *name, uint64_t line);

#endif
