#include "shell/commands/import/log_skips.h"

#include "base/escape.h"
#include "base/memory.h"

static bool is_foreign(const struct trace *trace, const struct config *config, uint32_t server)
{
    return aliases_owner(&config->aliases, name_set_get(&trace->servers, server)) ==
           ALIAS_ELSEWHERE;
}

static void add_to_list(struct buffer *list, struct text name)
{
    buffer_add_string(list, list->length > 0 ? "," : "");
    buffer_add(list, name);
}

void log_skips_find(const struct trace *trace, const struct config *config, struct buffer *list)
{
    bool has_others = false;
    for (size_t i = 0; i < trace->count && !has_others; i++)
        has_others = trace->requests[i].server != TRACE_NO_SERVER &&
                     !is_foreign(trace, config, trace->requests[i].server);
    for (uint32_t server = 0; has_others && server < trace->servers.count; server++)
        if (is_foreign(trace, config, server))
            add_to_list(list, name_set_get(&trace->servers, server));
}

/* Sets `skipped` for each server of the list. A name that the log lacks is added to its servers. */
static bool mark(struct trace *trace, struct text list, bool *skipped)
{
    const uint32_t logged = trace->servers.count;
    for (struct text name; list.length > 0;) {
        uint32_t server = 0;
        text_cut(list, ',', &name, &list);
        if (name.length == 0)
            continue;
        if (!name_set_add(&trace->servers, name, &server))
            return false;
        if (server < logged)
            skipped[server] = true;
    }
    return true;
}

/* Those from `logged` on came only from skip=. False without memory. */
static bool warn_of_unknown(const struct name_set *servers, uint32_t logged,
                            struct buffer *warnings)
{
    struct buffer list = {0};
    for (uint32_t server = logged; server < servers->count; server++)
        add_to_list(&list, name_set_get(servers, server));
    if (list.length > 0)
        buffer_format(warnings, "skip= names %s, but the log has no such server%s\n",
                      show(buffer_text(&list)).text, PLURAL(servers->count - logged));
    const bool is_whole = !list.failed;
    buffer_free(&list);
    return is_whole;
}

static void drop_marked(struct trace *trace, const bool *skipped)
{
    size_t kept = 0;
    micros first = 0;
    for (size_t i = 0; i < trace->count; i++) {
        struct trace_request request = trace->requests[i];
        if (request.server != TRACE_NO_SERVER && skipped[request.server])
            continue;
        if (kept == 0)
            first = request.start;
        request.start -= first;
        if (trace->evidence.of)
            trace->evidence.of[kept] = trace->evidence.of[i];
        trace->requests[kept++] = request;
    }
    trace->count = kept;
    trace->clock.first += first;
}

bool log_skips_apply(struct trace *trace, struct text list, struct trace_account *account,
                     struct error *error)
{
    const size_t before = trace->count;
    const uint32_t logged = trace->servers.count;
    bool *skipped = memory_new(logged, sizeof *skipped);
    const bool marked = skipped && mark(trace, list, skipped) &&
                        warn_of_unknown(&trace->servers, logged, &account->warnings);
    if (marked)
        drop_marked(trace, skipped);
    free(skipped);
    if (!marked)
        return FAIL_MEMORY(error);
    if (trace->count < before)
        buffer_format(&account->notes, "left out %zu of the %zu requests, those of %s\n",
                      before - trace->count, before, show(list).text);
    return trace->count > 0 || FAIL(error, "skip= leaves none of the log's requests");
}
