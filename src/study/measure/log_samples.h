/* What became of each request of a scenario's last log, as logged and as simulated. */
#ifndef LBSH_STUDY_MEASURE_LOG_SAMPLES_H
#define LBSH_STUDY_MEASURE_LOG_SAMPLES_H

#include "scenario/replay.h"

enum side { SIDE_LOG, SIDE_SIMULATION, SIDE_COUNT };

struct sample {
    micros start;    /* after the log's first request, at the log's own pace */
    micros time;     /* of a success; otherwise negative */
    uint32_t server; /* in `servers`: the last that was tried */
    bool failed;
};

/* Zeroed, there are none. */
struct log_samples {
    const struct held_trace *held;
    double pace;                   /* how many times as fast the simulation has the requests */
    struct sample *of[SIDE_COUNT]; /* in order of start */
    size_t count[SIDE_COUNT];
    /* The pool's servers, then those that only the log has; the number after the last is for no
     * server. */
    struct name_set servers;
};

/* Fails if the scenario has no log. Free the samples in any case. */
bool log_samples_record(struct log_samples *samples, const struct replay *scenario,
                        struct error *error);
void log_samples_free(struct log_samples *samples);

#endif
