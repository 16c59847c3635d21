#include "core/balancer.h"

#include "base/hash.h"
#include "base/memory.h"
#include "core/beliefs.h"
#include "core/checks.h"
#include "core/health.h"
#include "core/pins.h"
#include "core/queue.h"
#include "core/server.h"

#include <math.h>

/* A token is counted in billionths, so that ten shares of 10% make a whole one. */
static const int64_t token = 1000000000;
enum { BUCKET_TOKENS = 10 };

RARE static bool update_index(struct core *core, struct balancer *balancer)
{
    const struct policy *policy = core->settings.policy;
    const uint32_t room = balancer->active < balancer->room
                              ? balancer->room
                              : (uint32_t)memory_grown(balancer->room, 1);
    bool updated = false;
    if (balancer->policy.ready) {
        updated = !policy->reserve || policy->reserve(&balancer->choice, room);
    } else {
        if (balancer->policy.covered == 0)
            policy_state_drop_index(&balancer->policy);
        updated = balancer->policy.ready =
            !policy->rebuild || policy->rebuild(&balancer->choice, room);
    }
    balancer->room = updated ? room : balancer->room;
    return updated || (!core->effort.failed && OP_FAIL_MEMORY(core));
}

bool balancer_prepare(struct core *core, struct balancer *balancer)
{
    return (balancer->policy.ready && balancer->active < balancer->room) ||
           update_index(core, balancer);
}

bool balancers_prepare(struct core *core)
{
    for (balancer_id id = 0; id < core->balancer_count; id++)
        if (!balancer_prepare(core, &core->balancers[id]))
            return false;
    return true;
}

void balancer_announce(struct core *core, const struct decision *decision)
{
    core->last_decided = decision->who.serial;
    if (core->sink->decided)
        core->sink->decided(core->sink, core, decision);
}

bool balancer_take_token(struct core *core, struct decision *decision)
{
    const struct settings *settings = &core->settings;
    const struct bucket_size size = {settings->rate_limit, settings->rate_burst == UNLIMITED
                                                               ? fmax(settings->rate_limit, 1)
                                                               : settings->rate_burst};
    const struct text object =
        settings->rate_by == RATE_BY_OBJECT ? decision->who.object : TEXT("");
    const class_id class = settings->rate_by == RATE_BY_CLASS ? decision->class : 0;
    if (settings->rate_by == RATE_BY_OBJECT && object.length == 0)
        return true;
    if (!buckets_reserve(&core->path->buckets, size, core->now))
        return OP_FAIL_MEMORY(core);
    const uint64_t key = hash_text(object, core->pool.hash_seed + decision->balancer +
                                               (uint64_t) class * MAX_BALANCERS);
    const micros wait = buckets_take(&core->path->buckets, key, size, core->now);
    if (wait == 0)
        return true;
    decision->reason = (struct reason){.rule = RULE_NO_TOKEN, .figures = {wait}};
    decision->wanted = NO_SERVER;
    balancer_announce(core, decision);
    return false;
}

static void announce_queued(struct core *core, const struct decision *decision)
{
    core->last_decided = decision->who.serial;
    if (core->sink->queued)
        core->sink->queued(core->sink, core, decision);
}

void balancer_keep_outside(struct core *core, struct decision *decision)
{
    decision->reason = (struct reason){.rule = RULE_OUTSIDE};
    decision->wanted = NO_SERVER;
    announce_queued(core, decision);
}

APART static bool announce_no_server(struct core *core, const struct balancer *balancer,
                                     const struct decision *decision)
{
    const struct policy *policy = core->settings.policy;
    const bool lacks_room =
        decision->reason.rule != RULE_POLICY || policy->insists || policy->ignores_room;
    /* The queue would give it to any server, also to one that it must not try again. */
    const bool is_barred = core->terms.avoidance == FORBIDS_TRIED &&
                           balancer->view.usable > balancer->view.in_service.count;
    const bool has_place = balancer->queued - balancer->outside < core->settings.queue ||
                           queue_outranked(core, balancer, decision->priority) != NO_CONNECTION;
    const bool waits = !is_barred && has_place && balancer->view.in_service.count > 0 && lacks_room;
    if (core->effort.failed)
        return false;
    if (waits)
        announce_queued(core, decision);
    else
        balancer_announce(core, decision);
    return waits;
}

/* Takes the server if it has room and nobody waits for it. Otherwise the try may wait for it. */
static void aim(const struct balancer *balancer, struct decision *decision, server_id server,
                bool insists)
{
    const bool is_free = belief_has_room(&balancer->view.of[server]) &&
                         (!balancer->lanes || balancer->lanes[server].wanting == NO_CONNECTION);
    decision->server = is_free ? server : NO_SERVER;
    decision->wanted = !is_free && insists ? server : NO_SERVER;
}

/* The ways of a program whose servers have their own queues. False if none of them applies. */
APART static bool decide_by_queues(struct core *core, struct balancer *balancer,
                                   struct decision *decision)
{
    const struct policy *policy = core->settings.policy;
    const bool takes_turns = policy->spread == SPREAD_IN_TURN || policy->spread == SPREAD_NONE;
    if (balancer->view.in_service.count == 0)
        return false;
    if (core->terms.own_queues && takes_turns && balancer->open_lane != NO_CONNECTION) {
        decision->reason.rule = balancer->view.open.count > 0 ? RULE_BEHIND_QUEUE : RULE_NO_ROOM;
    } else if (core->pool.backups.count > 0 && balancer->sole_backup != NO_SERVER) {
        decision->reason.rule = RULE_SOLE_BACKUP;
        reason_note(&decision->reason, balancer->sole_backup);
        aim(balancer, decision, balancer->sole_backup, true);
    } else if (policy->ignores_room) {
        decision->reason.rule = RULE_POLICY;
        aim(balancer, decision, policy->pick(&balancer->choice, &decision->who, &decision->reason),
            policy->insists);
    } else {
        return false;
    }
    return true;
}

bool balancer_decide(struct core *core, struct balancer *balancer, struct decision *decision,
                     object_id object)
{
    const struct view *view = &balancer->view;
    const struct policy *policy = core->settings.policy;
    const server_id pinned = connections_pinned_to(&core->connections, object);
    struct reason *reason = &decision->reason;
    reason->noted_count = 0;
    decision->server = decision->wanted = NO_SERVER;
    if (core->pool.backups.count > 0) {
        beliefs_review_backups(core, balancer);
        if (!balancer_prepare(core, balancer))
            return false;
    }
    if (pinned != NO_SERVER) {
        const bool fits = queue_pinned_fits(&view->of[pinned]);
        reason->rule = fits ? RULE_PIN : RULE_PIN_FULL;
        reason_note(reason, pinned);
        decision->server = fits ? pinned : NO_SERVER;
    } else if ((core->terms.own_queues || policy->ignores_room) &&
               decide_by_queues(core, balancer, decision)) {
        /* It has filled in the decision. */
    } else if (view->open.count == 0) {
        reason->rule = RULE_NO_ROOM;
        if (policy->pick_in_vain && view->in_service.count > 0 &&
            balancer->open_lane == NO_CONNECTION)
            policy->pick_in_vain(&balancer->choice);
    } else {
        reason->rule = RULE_POLICY;
        decision->server = policy->pick(&balancer->choice, &decision->who, reason);
        if (view->open.count == 1 && policy->spread != SPREAD_BY_KEY &&
            decision->server != NO_SERVER)
            reason->rule = RULE_ONLY_ROOM;
    }
    if (decision->server == NO_SERVER)
        return announce_no_server(core, balancer, decision);
    balancer_announce(core, decision);
    return false;
}

server_id balancer_wanted(const struct core *core, const struct balancer *balancer,
                          const struct decision *decision)
{
    const struct policy *policy = core->settings.policy;
    struct numeral spare;
    if (decision->reason.rule == RULE_OUTSIDE)
        return AT_DOOR;
    if (decision->wanted != NO_SERVER || !policy->insists)
        return decision->wanted;
    return policy->owner(&balancer->choice, choice_key(&decision->who, &spare));
}

static bool has_no_slot(const struct core *core, connection_id connection)
{
    return core->path && core->path->tries[connection].slot == SLOT_GIVEN_UP;
}

static void take_slot(struct core *core, struct balancer *balancer, server_id server)
{
    balancer->active++;
    beliefs_set_count(core, balancer, server, balancer->view.of[server].count + 1);
}

APART static void note_choice(struct core *core, struct balancer *balancer, server_id server)
{
    const struct proxy *proxy = proxy_of(&core->settings);
    struct track_record *record = &balancer->health[server].tries;
    const micros rested_until = record->rests_until;
    if (proxy->hear_of_choice)
        proxy->hear_of_choice(&core->settings, core->now, record);
    health_follow_tries(core, balancer, server, rested_until);
}

bool balancer_send(struct core *core, struct balancer *balancer, connection_id connection,
                   server_id server)
{
    if (has_no_slot(core, connection))
        balancer->lanes[server].slots_given_up++;
    else
        take_slot(core, balancer, server);
    if (core->settings.eject > 0)
        note_choice(core, balancer, server);
    if (!server_accept(core, server, connection)) {
        balancer_release(core, connection);
        return false;
    }
    pins_take(core, connection, server);
    return true;
}

void balancer_release(struct core *core, connection_id connection)
{
    struct balancer *balancer = state_balancer(core, connection);
    const server_id server = core->connections.records[connection].server;
    if (has_no_slot(core, connection)) {
        balancer->lanes[server].slots_given_up--;
        queue_wake(core, balancer, server);
    } else {
        balancer_vacated(core, balancer, server, 1);
    }
}

void balancer_keep_slot(struct core *core, connection_id connection)
{
    struct try_record *this_try = &core->path->tries[connection];
    struct balancer *balancer = state_balancer(core, connection);
    this_try->slot = SLOT_KEPT;
    balancer->lanes[this_try->request.last_tried].slots_kept++;
    take_slot(core, balancer, this_try->request.last_tried);
}

void balancer_free_slot(struct core *core, connection_id connection)
{
    struct try_record *this_try = &core->path->tries[connection];
    struct balancer *balancer = state_balancer(core, connection);
    this_try->slot = SLOT_USUAL;
    balancer->lanes[this_try->request.last_tried].slots_kept--;
    balancer_vacated(core, balancer, this_try->request.last_tried, 1);
}

void balancer_vacated(struct core *core, struct balancer *balancer, server_id server,
                      uint32_t count)
{
    balancer->active -= count;
    beliefs_set_count(core, balancer, server, balancer->view.of[server].count - count);
    if (balancer->queued > 0)
        queue_wake(core, balancer, server);
}

void balancer_tell_policy(struct core *core, connection_id connection, bool succeeded)
{
    const struct policy *policy = core->settings.policy;
    if (policy->finished)
        policy->finished(
            &state_balancer(core, connection)->choice, core->connections.records[connection].server,
            state_is_timed(core) ? core->now - core->connections.timings[connection].placed : 0,
            succeeded);
}

APART static void note_end(struct core *core, struct balancer *balancer, server_id server,
                           const struct try_end *end)
{
    const struct try_end success = {.outcome = OUTCOME_SUCCESS, .now = core->now};
    struct track_record *record = &balancer->health[server].tries;
    const micros rested_until = record->rests_until;
    const struct check_penalty penalty =
        proxy_of(&core->settings)->hear_of_end(&core->settings, end ? end : &success, record);
    health_follow_tries(core, balancer, server, rested_until);
    if (penalty.hastens)
        checks_penalise(core, balancer, server, penalty);
}

void balancer_hear_of_end(struct core *core, struct balancer *balancer, connection_id connection,
                          const struct try_end *end)
{
    balancer_tell_policy(core, connection, !end);
    if (core->settings.eject > 0)
        note_end(core, balancer, core->connections.records[connection].server, end);
}

void balancer_earn(const struct core *core, struct balancer *balancer)
{
    if (balancer->budget_spent > 0 && core->settings.retry_budget != SHARE_OFF) {
        const int64_t share = (int64_t)(core->settings.retry_budget * (double)token + 0.5);
        balancer->budget_spent -= LESSER(share, balancer->budget_spent);
    }
}

bool balancer_spend(const struct core *core, struct balancer *balancer)
{
    if (core->settings.retry_budget == SHARE_OFF)
        return true;
    if (balancer->budget_spent + token > BUCKET_TOKENS * token)
        return false;
    balancer->budget_spent += token;
    return true;
}
