/* HAProxy starts a request's clock when the last request on its connection ends. So %Tt includes
 * the idle time that %Tq counts, and %t and %ms are from before it. A line with these looks just
 * like one with %tr, %TR and %Ta; only the requests of one connection, taken together, tell them
 * apart. */
#ifndef LBSH_IMPORT_LOG_KEEPALIVE_H
#define LBSH_IMPORT_LOG_KEEPALIVE_H

#include "import/log/columns.h"

enum idle_place {
    IDLE_NOWHERE,     /* %Ta */
    IDLE_AFTER_DATE,  /* %Tt with %t */
    IDLE_BEFORE_DATE, /* %Tt with %tr */
    IDLE_UNKNOWN,
};

/* Starts zeroed. */
struct keepalive {
    bool active;
    bool follows; /* the connections; otherwise the fields' names have settled it all */
    enum idle_place place;
    bool has_idle;                    /* by duration=Tt */
    uint64_t votes[IDLE_UNKNOWN + 1]; /* the last for %Tt with either date */
    struct logged_connection *connections;
    uint64_t key;                      /* of the row in hand */
    struct logged_connection *current; /* likewise */
    struct idle_time *idle_times;
    size_t count;
    size_t capacity;
    uint64_t rough_starts; /* known only to the second */
};

struct reading;
struct row;
struct logged_request;

void keepalive_start(struct keepalive *keepalive, const struct columns *columns,
                     const struct trace_options *options);
void keepalive_free(struct keepalive *keepalive);

/* While it is `active`: for each row. This starts to fetch its connection into the cache. */
void keepalive_expect(struct keepalive *keepalive, const struct row *row);

/* And then, if the row is readable, wanted or not. It may correct the time. */
bool keepalive_follow(struct reading *reading, const struct row *row,
                      struct logged_request *logged);

/* And then, if the row has become the trace's last request. */
bool keepalive_keep(struct reading *reading, const struct logged_request *logged);

/* Takes the idle times off, or warns that it cannot tell. The requests are in the file's order. */
void keepalive_finish(struct reading *reading);

/* For the account, after the duration's source. */
void keepalive_describe(const struct keepalive *keepalive, struct buffer *out);

#endif
