/* Makes arrivals, and never moves the clock: the time of the next is on the agenda. Those that
 * return false have failed the op. */
#ifndef LBSH_CORE_SOURCE_H
#define LBSH_CORE_SOURCE_H

#include "core/state.h"

bool source_attach_traffic(struct core *core, const struct traffic *traffic);
bool source_attach_feed(struct core *core, const struct feed *feed);

/* A source detaches itself after its last arrival; this does so early, if need be. */
void source_detach(struct core *core);

/* Sends the arrival that is due. */
bool source_send(struct core *core);

/* How far it has come, from 0 to 1. */
double source_share(const struct core *core);

/* Fails unless the clock can get to `time`, and stay within its limit for `duration` after. */
bool source_check_time(struct core *core, micros time, micros duration);

#endif
