#include "core/health.h"

#include "core/beliefs.h"

void health_notice(const struct core *core, enum notice_kind kind, const struct balancer *balancer,
                   server_id server)
{
    state_notice(core, (struct notice){.kind = kind,
                                       .balancer = (balancer_id)(balancer - core->balancers),
                                       .server = server});
}

static void follow(struct core *core, struct balancer *balancer, server_id server)
{
    struct health *health = &balancer->health[server];
    balancer->doubted -= health->doubted;
    health->doubted =
        (health->down || health->ejected) && core->pool.servers[server].state == SERVER_UP;
    balancer->doubted += health->doubted;
    beliefs_follow(core, balancer, server);
}

static void review_panic(struct core *core, struct balancer *balancer)
{
    const uint32_t up = core->pool.up;
    const bool panics =
        balancer->doubted > 0 && (double)(up - balancer->doubted) / up < core->settings.panic;
    if (panics == balancer->panics)
        return;
    balancer->panics = panics;
    for (server_id server = 0; server < core->pool.count; server++)
        if (balancer->health[server].down || balancer->health[server].ejected)
            beliefs_follow(core, balancer, server);
    core->effort.steps += core->pool.count / SERVERS_SCANNED_IN_A_STEP;
    health_notice(core, panics ? NOTICE_PANIC : NOTICE_CALM, balancer, NO_SERVER);
}

void health_review_panic(struct core *core)
{
    for (balancer_id id = 0; id < core->balancer_count; id++)
        review_panic(core, &core->balancers[id]);
}

/* When so many sixteenths of slow start's time have passed. */
static micros warming_time(const struct core *core, const struct health *health, uint32_t steps)
{
    const micros whole = core->settings.slow_start;
    return health->warming_since + whole / WHOLE_WEIGHT * steps +
           (whole % WHOLE_WEIGHT * steps + WHOLE_WEIGHT - 1) / WHOLE_WEIGHT;
}

/* Works out the step from the time. The caller then calls `follow`. */
static void set_warmth(struct core *core, struct balancer *balancer, server_id server, micros since)
{
    struct health *health = &balancer->health[server];
    const uint32_t id = health_timer_id(core, balancer, server);
    if (health->cold > 0)
        agenda_cancel(&core->agenda, DUE_WARMING, id);
    health->warming_since = since;
    uint32_t warmth = 1;
    while (warmth < WHOLE_WEIGHT && warming_time(core, health, warmth) <= core->now)
        warmth++;
    health->cold = (uint8_t)(WHOLE_WEIGHT - warmth);
    if (health->cold > 0)
        agenda_set(&core->agenda, DUE_WARMING, id, warming_time(core, health, warmth));
}

void health_warm(struct core *core, uint32_t id)
{
    struct balancer *balancer = health_timer_balancer(core, id);
    const server_id server = health_timer_server(core, id);
    set_warmth(core, balancer, server, balancer->health[server].warming_since);
    follow(core, balancer, server);
    health_notice(core, NOTICE_WARMER, balancer, server);
}

/* The server is now believed down or ejected, or is so no longer. */
static void change_mind(struct core *core, struct balancer *balancer, server_id server,
                        enum notice_kind kind)
{
    if (!balancer->health[server].down && !balancer->health[server].ejected)
        set_warmth(core, balancer, server, core->now);
    follow(core, balancer, server);
    health_notice(core, kind, balancer, server);
    review_panic(core, balancer);
}

void health_hear_check(struct core *core, struct balancer *balancer, server_id server, bool passed)
{
    struct health *health = &balancer->health[server];
    health->against = passed == health->down ? (uint16_t)(health->against + 1) : 0;
    if (health->against <
        (health->down ? core->settings.health_rise : core->settings.health_fall)) {
        health_notice(core, passed ? NOTICE_CHECK_PASSED : NOTICE_CHECK_FAILED, balancer, server);
        return;
    }
    health->down = !passed;
    health->against = 0;
    change_mind(core, balancer, server, passed ? NOTICE_BELIEVED_UP : NOTICE_BELIEVED_DOWN);
}

static bool may_eject(const struct core *core, const struct balancer *balancer)
{
    const double share = core->settings.eject_max;
    const double rounding = 1e-9;
    return share == SHARE_OFF || balancer->ejected == 0 ||
           balancer->ejected + 1 <= share * core->pool.up + rounding;
}

void health_follow_tries(struct core *core, struct balancer *balancer, server_id server,
                         micros rested_until)
{
    struct health *health = &balancer->health[server];
    const micros until = health->tries.rests_until;
    const uint32_t id = health_timer_id(core, balancer, server);
    if (until == rested_until)
        return;
    if (!health->ejected && !may_eject(core, balancer)) {
        health->tries.rests_until = 0;
        return;
    }
    if (health->ejected)
        agenda_cancel(&core->agenda, DUE_READMISSION, id);
    if (until > 0)
        agenda_set(&core->agenda, DUE_READMISSION, id, until);
    if (health->ejected == (until > 0))
        return;
    health->ejected = until > 0;
    balancer->ejected = health->ejected ? balancer->ejected + 1 : balancer->ejected - 1;
    change_mind(core, balancer, server, health->ejected ? NOTICE_EJECTED : NOTICE_READMITTED);
}

static void end_ejection(struct core *core, struct balancer *balancer, server_id server)
{
    if (balancer->health[server].ejected)
        agenda_cancel(&core->agenda, DUE_READMISSION, health_timer_id(core, balancer, server));
    balancer->ejected -= balancer->health[server].ejected;
    balancer->health[server].ejected = false;
    balancer->health[server].tries.rests_until = 0;
}

void health_readmit(struct core *core, uint32_t id)
{
    struct balancer *balancer = health_timer_balancer(core, id);
    end_ejection(core, balancer, health_timer_server(core, id));
    change_mind(core, balancer, health_timer_server(core, id), NOTICE_READMITTED);
}

static void forget_checks(struct health *health)
{
    health->down = false;
    health->against = 0;
}

static void forget_tries(struct core *core, struct balancer *balancer, server_id server)
{
    end_ejection(core, balancer, server);
    balancer->health[server].tries = (struct track_record){0};
}

void health_follow_state(struct core *core, server_id server, enum server_state before)
{
    const enum server_state state = core->pool.servers[server].state;
    if (!core->balancers->health) {
        beliefs_follow_pool(core, server);
        return;
    }
    for (struct balancer *balancer = core->balancers;
         balancer < core->balancers + core->balancer_count; balancer++) {
        if (state == SERVER_DOWN) {
            forget_checks(&balancer->health[server]);
            forget_tries(core, balancer, server);
        } else if (state == SERVER_UP && before != SERVER_UP) {
            set_warmth(core, balancer, server, core->now);
        }
        follow(core, balancer, server);
    }
}

void health_forget_checks(struct core *core, server_id server)
{
    for (balancer_id id = 0; core->balancers->health && id < core->balancer_count; id++) {
        forget_checks(&core->balancers[id].health[server]);
        follow(core, &core->balancers[id], server);
        review_panic(core, &core->balancers[id]);
    }
}

void health_follow_settings(struct core *core, bool has_new_proxy)
{
    for (balancer_id id = 0; core->balancers->health && id < core->balancer_count; id++) {
        struct balancer *balancer = &core->balancers[id];
        for (server_id server = 0; server < core->pool.count; server++) {
            struct health *health = &balancer->health[server];
            if (core->settings.health == 0)
                forget_checks(health);
            if (core->settings.eject == 0 || has_new_proxy)
                forget_tries(core, balancer, server);
            if (health->cold > 0)
                set_warmth(core, balancer, server, health->warming_since);
            follow(core, balancer, server);
        }
        review_panic(core, balancer);
    }
}
