/* Copies of a simulation, taken at even steps while its traffic and its logs run. WHY sets out from
 * the last one before its request, and so replays a small part of a long scenario. */
#ifndef LBSH_SCENARIO_WAYPOINTS_H
#define LBSH_SCENARIO_WAYPOINTS_H

#include "scenario/simulation.h"

/* As simulation_run, for an entry that is a stream. It takes copies where they are small and there
 * is memory; no result depends on them. */
bool waypoints_run_stream(struct simulation *simulation, const struct entry *entry,
                          struct progress *progress, struct error *error);

void waypoints_free(struct waypoints *waypoints);

/* The last copy that has had at most so many requests, and is in one of the first `streams`; or
 * NULL. It is suspended in that stream. `waypoints` may be NULL. */
const struct simulation *waypoints_find(const struct waypoints *waypoints, uint64_t requests,
                                        uint64_t streams);

#endif
