/* The requests of a log: collected in the file's order, then sorted and measured. */
#ifndef LBSH_INPUT_TRACE_REQUESTS_H
#define LBSH_INPUT_TRACE_REQUESTS_H

#include "input/trace/trace.h"

/* A zeroed list is empty. Release `items` and `queued` with free(). */
struct requests {
    struct trace_request *items;
    micros *queued; /* beside the items, if it is wanted */
    size_t count;
    size_t capacity;
};

struct request_figures {
    uint64_t peak; /* a request of no duration needs a place too, for an instant */
    micros span;   /* from the first start to the last */
    micros last_end;
    micros longest;
    micros widest_gap; /* between one start and the next */
};

/* `queued` is NULL for every request or for none. False if memory runs out. */
bool requests_add(struct requests *requests, struct trace_request request, const micros *queued);

/* Sorts at least one request stably by start, makes the first start 0, and measures them. */
bool requests_finish(struct requests *requests, struct request_figures *figures,
                     struct progress *progress, struct error *error);

#endif
