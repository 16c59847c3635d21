/* What a log says of each try beyond its server and its time: how it ended, what kind of request it
 * was, and what went before it. Only FIT needs this, so it lies beside the requests. */
#ifndef LBSH_IMPORT_LOG_EVIDENCE_H
#define LBSH_IMPORT_LOG_EVIDENCE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/micros.h"

enum try_ending {
    ENDING_ANSWER,
    ENDING_ERROR, /* the server answered with a 5xx */
    ENDING_CUT,   /* the connection was closed without an answer; nginx logs a refusal alike */
    ENDING_REFUSAL,
    ENDING_UNREACHED, /* connecting timed out */
    ENDING_TIMEOUT,
    ENDING_CLIENT_LEFT,
    ENDING_UNSENT, /* it never left the balancer */
};

/* Of a request's last try. */
struct request_evidence {
    micros sent;   /* after the request's start: the queue and the earlier tries come first */
    uint32_t kind; /* a hash of the backend and the path, with its ids folded */
    uint32_t path; /* and one of the path as it is */
    uint32_t first_earlier; /* in the trace's `earlier_tries` */
    uint16_t status;
    uint8_t earlier_count;
    uint8_t ending; /* enum try_ending */
};

struct earlier_try {
    micros sent; /* both after the request's start */
    micros end;
    uint32_t server; /* TRACE_NO_SERVER after a redispatch, as HAProxy does not say from where */
    uint16_t status;
    uint8_t ending;
};

/* One of HAProxy's lines "Server app/s1 is DOWN" or "is UP". */
struct health_notice {
    micros time; /* by the log's own clock */
    uint32_t server;
    uint8_t ending; /* that of the check: ENDING_ANSWER if the server is up */
};

struct log_evidence {
    struct request_evidence *of; /* by request; NULL unless the log was read for FIT */
    struct earlier_try *earlier_tries;
    size_t earlier_count, earlier_capacity;
    struct health_notice *notices; /* in the file's order */
    size_t notice_count, notice_capacity;
};

struct reading;
struct row;

struct trace_request;

/* Whether the row's request got a 5xx, or no response. */
bool evidence_of_failure(const struct reading *reading, const struct row *row);

/* Fills in the evidence of the request that has just been added. False if that fails. */
bool evidence_add(struct reading *reading, const struct row *row,
                  const struct trace_request *request, micros queued);

/* Keeps the line if it is a notice of health. It has no date, and gets that of the last request. */
bool evidence_take_notice(struct reading *reading, struct text line);

void evidence_free(struct log_evidence *evidence);

#endif
