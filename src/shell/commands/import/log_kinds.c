#include "shell/commands/import/log_kinds.h"

#include "core/proxy/proxy.h"
#include "import/log/kinds.h"
#include "import/log/objects.h"

void log_kinds_tell_key(const struct trace *trace, const struct trace_options *options,
                        bool is_for_limit, struct trace_account *account)
{
    const struct hashed_key key = hashed_key_of(options);
    if (!key.name)
        return;
    if (is_for_limit && trace->has_hashed_key)
        buffer_format(&account->notes,
                      "each request's object is %s, by which the configuration limits the rate; "
                      "object= names another\n",
                      key.description);
    else if (is_for_limit)
        buffer_format(&account->warnings,
                      "the log does not have %s, by which the configuration limits the rate, so "
                      "%s; object= names the column that has it\n",
                      key.description,
                      trace->objects.count > 0 ? "each of its objects is limited instead"
                                               : "no request is limited");
    else if (trace->has_hashed_key)
        buffer_format(
            &account->notes,
            "each request's object is %s, which the configuration hashes; object= names another\n",
            key.description);
    else if (trace->objects.count > 0)
        buffer_format(&account->notes,
                      "the log does not have %s, which the configuration hashes, so its objects "
                      "are hashed instead\n",
                      key.description);
    else
        buffer_format(&account->warnings,
                      "the log does not have %s, which the configuration hashes, so each request "
                      "counts as a key of its own; object= names a column to hash\n",
                      key.description);
}

/* Whether a failure is retried, but not that of a POST. */
static bool spares_posts(const struct settings *settings)
{
    struct try_end end = {.outcome = OUTCOME_ERROR,
                          .kinds = settings->retry_on & ~failure_kinds(OUTCOME_REFUSAL, 0),
                          .servers = 2,
                          .reached_server = true,
                          .was_sent = true};
    const bool is_retried = proxy_of(settings)->plan_retry(settings, &end).place != RETRY_NOT;
    end.is_post = true;
    return is_retried && proxy_of(settings)->plan_retry(settings, &end).place == RETRY_NOT;
}

void log_kinds_tell(const struct trace *trace, const struct settings *settings,
                    bool stream_is_given, struct buffer *notes)
{
    const struct proxy_terms terms = proxy_of(settings)->terms(settings);
    if (!terms.knows_streams)
        return;
    size_t posts = 0;
    size_t streams = 0;
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_request *request = &trace->requests[i];
        posts += request->is_post;
        const double wait = (1 - kinds_streamed(request->lead)) * (double)request->duration;
        const bool answers_in_time = request->lead > 0 ? wait <= (double)terms.silence_timeout
                                                       : request->upgraded && !terms.streams;
        streams += request->duration > terms.silence_timeout && answers_in_time;
    }
    if (posts > 0 && spares_posts(settings))
        buffer_format(
            notes,
            "%zu request%s a POST, PATCH or LOCK, which is not retried once it has been sent\n",
            posts, posts == 1 ? " is" : "s are each");
    if (streams > 0 && terms.silence_timeout > 0 && !stream_is_given)
        buffer_format(notes,
                      "%zu request%s longer than the time-out, which bounds only the wait for the "
                      "first byte, as the log shows a stream\n",
                      streams, streams == 1 ? " lasts" : "s last");
}
