#include "shell/commands/import/log_skips.h"

#include "base/escape.h"
#include "base/memory.h"

static bool is_foreign(const struct trace *trace, const struct config *config, uint32_t server)
{
    return aliases_owner(&config->aliases, name_set_get(&trace->servers, server)) ==
           ALIAS_ELSEWHERE;
}

void log_skips_find(const struct trace *trace, const struct config *config, struct buffer *list)
{
    bool has_others = false;
    for (size_t i = 0; i < trace->count && !has_others; i++)
        has_others = trace->requests[i].server != TRACE_NO_SERVER &&
                     !is_foreign(trace, config, trace->requests[i].server);
    for (uint32_t server = 0; has_others && server < trace->servers.count; server++) {
        if (!is_foreign(trace, config, server))
            continue;
        buffer_add_string(list, list->length > 0 ? "," : "");
        buffer_add(list, name_set_get(&trace->servers, server));
    }
}

/* Sets `skipped` for each server of the list, and warns of those that the log lacks. */
static bool mark(struct trace *trace, struct text list, bool *skipped, struct buffer *warnings)
{
    const uint32_t logged = trace->servers.count;
    struct buffer unknown = {0};
    bool is_marked = true;
    for (struct text name; is_marked && list.length > 0;) {
        const uint32_t named = trace->servers.count;
        uint32_t server = 0;
        text_cut(list, ',', &name, &list);
        if (name.length == 0)
            continue;
        is_marked = name_set_add(&trace->servers, name, &server);
        if (is_marked && server < logged)
            skipped[server] = true;
        else if (is_marked && server == named)
            buffer_format(&unknown, "%s%.*s", named > logged ? "," : "", TEXT_ARGS(name));
    }
    if (unknown.length > 0)
        buffer_format(warnings, "skip= names %s, but the log has no such server%s\n",
                      show(buffer_text(&unknown)).text,
                      trace->servers.count > logged + 1 ? "s" : "");
    is_marked = is_marked && !unknown.failed;
    buffer_free(&unknown);
    return is_marked;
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
    bool *skipped = memory_new(trace->servers.count, sizeof *skipped);
    const bool marked = skipped && mark(trace, list, skipped, &account->warnings);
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
