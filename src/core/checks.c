#include "core/checks.h"

#include "core/health.h"
#include "core/server.h"
#include "core/state/allocation.h"

micros checks_timeout(const struct settings *settings)
{
    return settings->health_timeout > 0 ? settings->health_timeout : settings->health;
}

/* As a check sees it. The kernel accepts a connection for a server that hangs or errs. */
static const struct fault *fault_of(const struct core *core, server_id server)
{
    static const struct fault none = {.kind = FAULT_OFF};
    const struct fault *fault = &core->path->conditions[server].fault;
    const bool connects = !fault_refuses(fault->kind) && !fault->unreachable;
    return connects && (core->terms.checks_only_connect || fault->passes_checks) ? &none : fault;
}

static bool use_workers(const struct core *core)
{
    return core->settings.health_uses_worker && !core->terms.checks_only_connect;
}

static micros interval_of(const struct core *core, const struct health *health)
{
    const micros own = health->against > 0 ? core->terms.check_when_changing
                       : health->down      ? core->terms.check_when_down
                                           : 0;
    return own > 0 ? own : core->settings.health;
}

static bool is_checked(const struct core *core, server_id server)
{
    return core->settings.health > 0 && core->pool.servers[server].state != SERVER_DOWN &&
           !core->pool.details[server].unchecked;
}

static bool could_change_belief(const struct core *core, const struct health *health,
                                server_id server)
{
    const enum fault_kind kind = fault_of(core, server)->kind;
    if (health->against > 0 || (use_workers(core) && server_is_occupied(core, server)))
        return true;
    return health->down ? !fault_refuses(kind) && kind != FAULT_HANG
                        : kind != FAULT_OFF && kind != FAULT_SLOW;
}

static void stop_waiting(struct core *core, struct health *health)
{
    if (!health->check_waits)
        return;
    health->check_waits = false;
    server_remove_check(core, health->check);
    connections_remove(&core->connections, health->check, NULL);
    core->path->checks--;
}

static void set_state(struct core *core, struct balancer *balancer, server_id server,
                      enum check_state state)
{
    struct health *health = &balancer->health[server];
    const uint32_t id = health_timer_id(core, balancer, server);
    stop_waiting(core, health);
    if (health->check_state != CHECK_RESTS)
        agenda_cancel(&core->agenda, DUE_CHECK, id);
    health->check_state = (uint8_t)state;
    core->path->conditions[server].checks_awake &= state != CHECK_RESTS;
    if (state != CHECK_RESTS)
        agenda_set_by_id(&core->agenda, DUE_CHECK, id,
                         health->check_start +
                             (state == CHECK_RUNS ? checks_timeout(&core->settings) : 0));
}

static void plan_next(struct core *core, struct balancer *balancer, server_id server, micros after)
{
    struct health *health = &balancer->health[server];
    health->check_start = core->now + after;
    set_state(core, balancer, server,
              is_checked(core, server) && could_change_belief(core, health, server) ? CHECK_DUE
                                                                                    : CHECK_RESTS);
}

void checks_restart(struct core *core, server_id server)
{
    for (balancer_id id = 0; core->balancers->health && id < core->balancer_count; id++) {
        const double phase = is_checked(core, server) ? random_unit(&core->streams.health) : 0;
        plan_next(core, &core->balancers[id], server,
                  1 + (micros)(phase * (double)core->settings.health));
    }
}

static void conclude(struct core *core, struct balancer *balancer, server_id server, bool passed)
{
    health_hear_check(core, balancer, server, passed);
    plan_next(core, balancer, server, interval_of(core, &balancer->health[server]));
}

static void wait_for_worker(struct core *core, struct balancer *balancer, server_id server)
{
    if (!room_for_connection(core))
        return;
    const connection_id check =
        connections_add(&core->connections, &(struct key){0}, TEXT(""), NO_OBJECT);
    core->connections.timings[check] = (struct timing){0};
    core->path->tries[check] =
        (struct try_record){.partner = NO_CONNECTION,
                            .balancer = (uint16_t)(balancer - core->balancers),
                            .role = TRY_CHECK};
    core->path->checks++;
    balancer->health[server].check = check;
    balancer->health[server].check_waits = true;
    server_add_check(core, server, check);
}

/* A check that runs gets its answer, unless it has to wait on. */
static void ask(struct core *core, struct balancer *balancer, server_id server, bool had_turn)
{
    const struct fault *fault = fault_of(core, server);
    const bool needs_worker = use_workers(core) && !had_turn;
    const bool waits = balancer->health[server].check_waits;
    if (fault_refuses(fault->kind) || (needs_worker && !waits && server_refuses(core, server)))
        conclude(core, balancer, server, false);
    else if (waits)
        return;
    else if (needs_worker && server_is_occupied(core, server))
        wait_for_worker(core, balancer, server);
    else if (fault->kind != FAULT_HANG)
        conclude(core, balancer, server,
                 fault->kind != FAULT_ERRORS ||
                     random_unit(&core->streams.health) >= fault->degree);
}

void checks_fire(struct core *core, uint32_t id)
{
    struct balancer *balancer = health_timer_balancer(core, id);
    const server_id server = health_timer_server(core, id);
    if (balancer->health[server].check_state == CHECK_RUNS) {
        conclude(core, balancer, server, false);
    } else {
        set_state(core, balancer, server, CHECK_RUNS);
        ask(core, balancer, server, false);
        if (balancer->health[server].check_state == CHECK_RUNS)
            health_notice(core, NOTICE_CHECK_WAITS, balancer, server);
    }
}

void checks_take_turn(struct core *core, connection_id check)
{
    struct balancer *balancer = state_balancer(core, check);
    const server_id server = core->connections.records[check].server;
    stop_waiting(core, &balancer->health[server]);
    ask(core, balancer, server, true);
}

/* At rest each check has taken no time, or on a hung server its whole time-out. What would have
 * been due by `past` has happened. */
static void wake(struct core *core, struct balancer *balancer, server_id server, micros past)
{
    struct health *health = &balancer->health[server];
    const micros lasts =
        fault_of(core, server)->kind == FAULT_HANG ? checks_timeout(&core->settings) : 0;
    const micros cycle = interval_of(core, health) + lasts;
    if (health->check_start <= past) {
        const micros into = (past - health->check_start) % cycle;
        health->check_start = into < lasts ? past - into : past + LESSER(cycle - into, MICROS_MAX);
    }
    set_state(core, balancer, server, health->check_start <= past ? CHECK_RUNS : CHECK_DUE);
}

static void wake_all(struct core *core, server_id server, micros past)
{
    for (balancer_id id = 0; is_checked(core, server) && id < core->balancer_count; id++)
        if (core->balancers[id].health[server].check_state == CHECK_RESTS)
            wake(core, &core->balancers[id], server, past);
}

void checks_wake(struct core *core, server_id server)
{
    wake_all(core, server, core->now);
}

void checks_wake_early(struct core *core, server_id server)
{
    wake_all(core, server, core->now - 1);
}

void checks_follow_load(struct core *core, server_id server)
{
    if (!is_checked(core, server) || core->path->conditions[server].checks_awake ||
        !server_is_occupied(core, server))
        return;
    wake_all(core, server, core->before_checks ? core->now - 1 : core->now);
    core->path->conditions[server].checks_awake = true;
}

void checks_penalise(struct core *core, struct balancer *balancer, server_id server,
                     struct check_penalty penalty)
{
    const struct health *health = &balancer->health[server];
    const micros soon = core->terms.check_when_changing;
    if (!is_checked(core, server))
        return;
    wake_all(core, server, core->before_checks ? core->now - 1 : core->now);
    for (uint32_t failed = 0;
         failed < penalty.fails ||
         (penalty.leaving > 0 && health->against + penalty.leaving < core->settings.health_fall);
         failed++) {
        health_hear_check(core, balancer, server, false);
        if (health->down)
            break;
    }
    if (soon > 0 && health->check_state == CHECK_DUE && core->now + soon < health->check_start)
        plan_next(core, balancer, server, soon);
}

void checks_ask_again(struct core *core, server_id server)
{
    for (balancer_id id = 0; is_checked(core, server) && id < core->balancer_count; id++)
        if (core->balancers[id].health[server].check_state == CHECK_RUNS)
            ask(core, &core->balancers[id], server, false);
}
