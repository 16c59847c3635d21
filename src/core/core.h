/* The simulation: one core for every rule set. It does no I/O and has no globals. The ops below
 * are the only way to change it, and inspect.h the only way to read it.
 *
 * An op reserves its memory first, and so does each event that it sets off. One that fails has
 * changed nothing, unless its error says `midway`: then the core is sound, but only part of the way
 * there. `progress` may be NULL; only an op that has become long reports to it. */
#ifndef LBSH_CORE_CORE_H
#define LBSH_CORE_CORE_H

#include "base/progress.h"
#include "core/events.h"
#include "core/inspect.h"

/* Cores that share keys must share the `hash_seed`; no result depends on it. `run` picks the random
 * streams, together with the seed. Both return NULL on failure. A new core or a copy has no sink.
 */
struct core *core_new(const struct settings *settings, const struct pool_plan *plan, uint32_t run,
                      uint64_t hash_seed, struct error *error);
struct core *core_copy(const struct core *core, struct error *error);
void core_free(struct core *core);

/* Both hold for the ops that follow. `sink` may be NULL. */
void core_listen(struct core *core, struct sink *sink);
void core_set_origin(struct core *core, struct origin origin);

/* Until this is called with NULL, the core copies the lender's ring if it needs the very same one.
 * The lender must not change meanwhile. No result depends on it. */
void core_borrow_from(struct core *core, const struct core *lender);

/* Places or rejects a connection; a rejection is a result, not a failure. */
bool core_connect(struct core *core, const struct arrival *arrival, struct progress *progress,
                  struct error *error);

/* An unknown id is ignored. */
bool core_disconnect(struct core *core, const struct key *id, struct progress *progress,
                     struct error *error);

/* Moves the clock to `until`, through all that falls due on the way. */
bool core_advance(struct core *core, micros until, struct progress *progress, struct error *error);

/* The same, and then places a request without an id. */
bool core_request(struct core *core, micros time, micros duration, struct progress *progress,
                  struct error *error);

/* Both leave the clock at the last arrival; a closed loop with a span, at its end. */
bool core_generate(struct core *core, const struct traffic *traffic, struct progress *progress,
                   struct error *error);
bool core_feed(struct core *core, const struct feed *feed, struct progress *progress,
               struct error *error);

/* From now on, those two stop short of anything that is due after `horizon`, and are then
 * suspended. Until core_resume has brought one to its end, the only other op is core_schedule, for
 * a later time. A copy is suspended too. `feed` is as it was, or NULL for traffic. */
void core_set_horizon(struct core *core, micros horizon);
bool core_is_suspended(const struct core *core);
bool core_resume(struct core *core, const struct feed *feed, struct progress *progress,
                 struct error *error);

/* Lets all work in flight run to its end, as far as it has one, with no max-age, autoscaler or
 * source, and nothing that was scheduled; for a copy. */
bool core_run_out(struct core *core, struct progress *progress, struct error *error);

bool core_change_pool(struct core *core, const struct pool_change *change,
                      struct progress *progress, struct error *error);
bool core_change_settings(struct core *core, const struct setting_change *change,
                          struct progress *progress, struct error *error);

bool core_autoscale(struct core *core, const struct autoscale *rule, struct progress *progress,
                    struct error *error);

/* What is scheduled for now happens at once. What the pool cannot take when its time comes is
 * counted as skipped. */
bool core_schedule(struct core *core, struct moment at, const struct order *order,
                   struct progress *progress, struct error *error);
bool core_schedule_rollout(struct core *core, const struct rollout *rollout,
                           struct progress *progress, struct error *error);

void core_clear_tally(struct core *core);

/* For a policy that has `ring`: the arc that goes on from a place. After that, its points. */
bool core_ring_arc(struct core *core, uint32_t place, struct ring_arc *arc,
                   struct progress *progress, struct error *error);
const struct ring_point *core_ring_points(const struct core *core, size_t *count);

/* For a policy that has `owner`. One in Lua takes it for a request, so ask a copy. */
bool core_key_owner(struct core *core, struct text key, server_id *owner, struct progress *progress,
                    struct error *error);

/* Builds the policy's index if it is not up to date. Ops do so themselves. */
bool core_prepare_policy(struct core *core, struct progress *progress, struct error *error);

#endif
