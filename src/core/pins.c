#include "core/pins.h"

#include "core/queue.h"

micros pins_draw_age(struct core *core)
{
    const micros age = sampler_draw(&core->streams.ages, &core->settings.max_age, 1);
    return GREATER(age, 1); /* or the clock could stand still */
}

/* A kept pin counts as one more holder, of the pin and of the object. */
static void keep(struct core *core, object_id object)
{
    struct object *record = &core->connections.objects[object];
    struct object_detail *detail = &core->path->objects[object];
    object_id *first = &core->path->conditions[record->server].first_kept;
    detail->kept = true;
    detail->previous_kept = NO_OBJECT;
    detail->next_kept = *first;
    if (*first != NO_OBJECT)
        core->path->objects[*first].previous_kept = object;
    *first = object;
    record->pins++;
    connections_hold_object(&core->connections, object);
    agenda_set(&core->agenda, DUE_LAPSE, object,
               LESSER(core->now + core->settings.keepalive, detail->pin_ends));
}

static void stop_keeping(struct core *core, object_id object)
{
    struct object *record = &core->connections.objects[object];
    struct object_detail *details = core->path->objects;
    struct object_detail *detail = &details[object];
    *(detail->previous_kept == NO_OBJECT ? &core->path->conditions[record->server].first_kept
                                         : &details[detail->previous_kept].next_kept) =
        detail->next_kept;
    if (detail->next_kept != NO_OBJECT)
        details[detail->next_kept].previous_kept = detail->previous_kept;
    detail->kept = false;
    record->pins--;
    agenda_cancel(&core->agenda, DUE_LAPSE, object);
}

APART static void follow_new_holder(struct core *core, object_id object)
{
    struct object_detail *detail = &core->path->objects[object];
    if (detail->kept) {
        stop_keeping(core, object);
        connections_release_object(&core->connections, object);
    } else if (core->connections.objects[object].pins == 1) {
        detail->pin_ends =
            core->ages && core->settings.keepalive > 0 ? core->now + pins_draw_age(core) : FOREVER;
        queue_follow_pin(core, object);
    }
}

void pins_take(struct core *core, connection_id connection, server_id server)
{
    struct connection *record = &core->connections.records[connection];
    if (!core->settings.sticky || state_pin_object(core, connection) == NO_OBJECT)
        return;
    record->holds_pin = true;
    core->connections.objects[record->object].pins++;
    core->connections.objects[record->object].server = server;
    core->pinned++;
    if (core->path)
        follow_new_holder(core, record->object);
}

APART static void follow_last_holder(struct core *core, object_id object, bool succeeded)
{
    const server_id server = core->connections.objects[object].server;
    if (succeeded && core->settings.keepalive > 0 &&
        core->pool.servers[server].state == SERVER_UP &&
        core->path->objects[object].pin_ends > core->now)
        keep(core, object);
    else
        queue_follow_pin(core, object);
}

void pins_release(struct core *core, connection_id connection, bool succeeded)
{
    struct connection *record = &core->connections.records[connection];
    if (!record->holds_pin)
        return;
    record->holds_pin = false;
    core->pinned--;
    if (--core->connections.objects[record->object].pins == 0 && core->path)
        follow_last_holder(core, record->object, succeeded);
}

void pins_lapse(struct core *core, object_id object)
{
    stop_keeping(core, object);
    queue_follow_pin(core, object);
    state_notice(core, (struct notice){.kind = NOTICE_PIN_LAPSED,
                                       .server = core->connections.objects[object].server,
                                       .object = object_name(&core->connections, object)});
    connections_release_object(&core->connections, object);
}

void pins_lapse_on(struct core *core, server_id server)
{
    while (core->path && core->path->conditions[server].first_kept != NO_OBJECT)
        pins_lapse(core, core->path->conditions[server].first_kept);
}

void pins_clear(struct core *core)
{
    for (connection_id connection = 0; core->pinned > 0; connection++)
        pins_release(core, connection, false);
    pins_lapse_all(core);
}

void pins_lapse_all(struct core *core)
{
    while (core->agenda.of[DUE_LAPSE].count > 0)
        pins_lapse(core, timers_first(&core->agenda.of[DUE_LAPSE]).id);
}
