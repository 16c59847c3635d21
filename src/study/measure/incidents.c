#include "study/measure/incidents.h"

#include "base/memory.h"
#include "scenario/script.h"
#include "study/explain/story.h"

#include <inttypes.h>
#include <stdio.h>

void incidents_free(struct incidents *incidents)
{
    free(incidents->marks);
    free(incidents->spells);
    free(incidents->lasting);
    *incidents = (struct incidents){0};
}

/* What comes before the first request only sets the scene. */
static bool wants_mark(struct incidents *incidents, const struct core *core)
{
    if (!incidents->begun || (core_census(core).requests == 0 && core_now(core) == 0))
        return false;
    incidents->more_marks = incidents->mark_count == INCIDENTS_MAX_MARKS;
    return !incidents->more_marks;
}

/* Labels a mark with the words, and frees them. If they begin with `prefix`, that is replaced by
 * `plain`, so "SERVER 3 weight=2" can become "server 3 weight=2". */
static void add_mark(struct incidents *incidents, double x, struct buffer *words,
                     const char *prefix, const char *plain)
{
    if (words->failed ||
        !RESERVE(incidents->marks, incidents->mark_capacity, incidents->mark_count + 1)) {
        incidents->failed = true;
    } else {
        struct incident *mark = &incidents->marks[incidents->mark_count++];
        const size_t skip = text_starts_with(buffer_text(words), prefix) ? strlen(prefix) : 0;
        mark->x = x;
        snprintf(mark->label, sizeof mark->label, "%s%s", skip > 0 ? plain : "",
                 buffer_string(words) + skip);
    }
    buffer_free(words);
}

/* NULL if memory runs out. */
static struct lasting_spells *lasting_of(struct incidents *incidents, server_id server)
{
    incidents->failed =
        incidents->failed ||
        !RESERVE_ZEROED(incidents->lasting, incidents->lasting_capacity, (size_t)server + 1);
    return incidents->failed ? NULL : &incidents->lasting[server];
}

static void end_spell(struct incidents *incidents, size_t *lasting, double x)
{
    if (*lasting > 0)
        incidents->spells[*lasting - 1].to = x;
    *lasting = 0;
}

static void begin_spell(struct incidents *incidents, const struct core *core, server_id server,
                        const struct fault *fault, double x, size_t *lasting)
{
    if (!RESERVE(incidents->spells, incidents->spell_capacity, incidents->spell_count + 1)) {
        incidents->failed = true;
        return;
    }
    incidents->spells[incidents->spell_count++] =
        (struct spell){server, core_number(core, server), fault->kind, fault->degree, x, INFINITY};
    *lasting = incidents->spell_count;
}

static void set_fault(struct incidents *incidents, const struct core *core, server_id server,
                      const struct fault *fault, double x)
{
    struct lasting_spells *lasting = lasting_of(incidents, server);
    if (lasting)
        end_spell(incidents, &lasting->fault, x);
    if (lasting && fault->kind != FAULT_OFF)
        begin_spell(incidents, core, server, fault, x, &lasting->fault);
}

static void set_down(struct incidents *incidents, const struct core *core, server_id server,
                     bool down, double x)
{
    struct lasting_spells *lasting = incidents->with_downs ? lasting_of(incidents, server) : NULL;
    if (lasting && !down)
        end_spell(incidents, &lasting->down, x);
    else if (lasting && lasting->down == 0)
        begin_spell(incidents, core, server, &(struct fault){.kind = FAULT_OFF}, x, &lasting->down);
}

void incidents_begin(struct incidents *incidents, const struct core *core, double x)
{
    incidents->begun = true;
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        if (facts.fault.kind != FAULT_OFF)
            set_fault(incidents, core, server, &facts.fault, x);
        if (facts.state == SERVER_DOWN)
            set_down(incidents, core, server, true, x);
    }
}

void incidents_hear_change(struct incidents *incidents, const struct core *core,
                           const struct pool_change *change, double x)
{
    const bool downs =
        change->action <= POOL_DOWN && pool_change_lasts(change, core_settings(core));
    for (uint32_t i = 0; incidents->begun && i < change->count; i++) {
        if (change->action == POOL_FAULT)
            set_fault(incidents, core, change->first + i, &change->fault, x);
        else if (downs || (change->action == POOL_UP && change->boot == 0))
            set_down(incidents, core, change->first + i, downs, x);
    }
    if (change->action == POOL_FAULT || change->is_automatic || !wants_mark(incidents, core))
        return;
    struct buffer words = {0};
    script_write_order(&words, &(struct order){.kind = ORDER_POOL, .change = *change},
                       core_settings(core));
    add_mark(incidents, x, &words, "SERVER ", change->count > 1 ? "servers " : "server ");
}

static void mark_scaling(struct incidents *incidents, const struct core *core, double x)
{
    const struct scaling *scaling = core_scaling(core);
    struct buffer words = {0};
    if (scaling->chosen == scaling->had || !wants_mark(incidents, core))
        return;
    story_write_scaling_briefly(&words, core);
    add_mark(incidents, x, &words, "", "");
}

void incidents_hear_notice(struct incidents *incidents, const struct core *core,
                           const struct notice *notice, double x)
{
    static const char *const labels[] = {
        [NOTICE_BELIEVED_DOWN] = "believed down",
        [NOTICE_BELIEVED_UP] = "believed up",
        [NOTICE_EJECTED] = "ejected",
        [NOTICE_READMITTED] = "readmitted",
        [NOTICE_PANIC] = "panic",
        [NOTICE_CALM] = "panic over",
    };
    if (notice->kind == NOTICE_SCALING)
        mark_scaling(incidents, core, x);
    if (notice->kind == NOTICE_FAULT_OVER && incidents->begun)
        set_fault(incidents, core, notice->server, &(struct fault){.kind = FAULT_OFF}, x);
    if (notice->kind >= COUNT_OF(labels) || !labels[notice->kind] || !wants_mark(incidents, core))
        return;
    struct buffer words = {0};
    if (notice->kind < NOTICE_PANIC)
        buffer_format(&words, "server %" PRIu32 " ", core_number(core, notice->server));
    buffer_add_string(&words, labels[notice->kind]);
    if (core_census(core).balancers > 1)
        buffer_format(&words, " at balancer %" PRIu32, notice->balancer);
    add_mark(incidents, x, &words, "", "");
}

void incidents_hear_firing(struct incidents *incidents, const struct core *core,
                           const struct scheduled *scheduled, double x)
{
    if (scheduled->order.kind == ORDER_POOL || !wants_mark(incidents, core))
        return;
    struct buffer words = {0};
    if (scheduled->order.kind == ORDER_TRAFFIC)
        buffer_add_string(&words, "more traffic");
    else
        script_write_order(&words, &scheduled->order, core_settings(core));
    add_mark(incidents, x, &words, "SET ", "");
}

void incidents_hear_entry(struct incidents *incidents, const struct core *core,
                          const struct entry *entry, double x)
{
    if (!(entry_acts_now(entry, ENTRY_SET) || entry_acts_now(entry, ENTRY_AUTOSCALE)) ||
        core_census(core).requests == 0 || !wants_mark(incidents, core))
        return;
    struct buffer words = {0};
    script_write_entry(&words, entry, core_settings(core));
    add_mark(incidents, x, &words, "SET ", "");
}

struct numeral spell_text(const struct spell *spell)
{
    struct numeral words;
    if (spell->kind == FAULT_SLOW)
        snprintf(words.text, sizeof words.text, "%.4gx slow", spell->degree);
    else if (spell->kind == FAULT_ERRORS)
        snprintf(words.text, sizeof words.text, "%.4g%% errors", 100 * spell->degree);
    else
        snprintf(words.text, sizeof words.text, "%s",
                 spell->kind == FAULT_OFF ? "down" : story_fault_word(spell->kind));
    return words;
}
