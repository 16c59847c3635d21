/* The smooth step without the scan, for servers of equal weight.
 *
 * The candidates of a step are then one load level, or all servers with room. Each such group keeps
 * its members in a heap by credit, and one raise stands for adding the weight to each of them. A
 * server settles the raise when it leaves. */
#ifndef LBSH_CORE_POLICY_SMOOTH_GROUPS_H
#define LBSH_CORE_POLICY_SMOOTH_GROUPS_H

#include "core/policy/smooth.h"

/* These three can be used directly as hooks. A policy that reads loads gets a group for each. */
bool smooth_groups_rebuild(const struct choice *choice, uint32_t highest);
bool smooth_groups_reserve(const struct choice *choice, uint32_t highest);
void smooth_groups_follow(const struct choice *choice, server_id server, enum news news);

/* How many candidates the next step has; 0 if the weights differ, and it has to scan. */
uint32_t smooth_groups_candidates(const struct choice *choice);

/* As smooth_step, where there are such candidates. */
server_id smooth_groups_step(const struct choice *choice, struct reason *reason);

#endif
