#include "teach/quiz_rules.h"

#include "core/policy/policy.h"
#include "core/settings/rules.h"

#include <inttypes.h>

static void write_shutdown(const struct settings *settings, struct buffer *out)
{
    static const char *const orders[] = {
        [REROUTE_BY_ID] = "in order of id (c10 before c2)",
        [REROUTE_BY_ARRIVAL] = "in the order in which they came to it",
        [REROUTE_OLDEST] = "in the order in which they first connected"};
    const char *servers = settings->reroute_to_self ? "on any server, itself included"
                                                    : "on other servers; then it is back";
    buffer_format(
        out, "SHUTDOWN takes all connections off a server, and places them again %s, %s.\n",
        orders[settings->reroute_order],
        settings->shutdown == SHUTDOWN_PERMANENT ? "on other servers; it stays down" : servers);
}

void quiz_rules_of_placing(const struct quiz *quiz, bool has_shutdown, struct buffer *out)
{
    const struct settings *settings = &quiz->settings;
    const bool on_paper = quiz->form != QUIZ_LESSON;
    if (on_paper)
        buffer_format(out,
                      "SERVERS starts afresh with that many servers, numbered from %" PRIu32
                      ", and their capacities. A full server takes no more.\n",
                      settings->first_server);
    buffer_format(out, "The policy is %s: %s.\n", settings->policy->name,
                  settings->policy->summary);
    if (settings->rules == RULES_DISPATCH) {
        buffer_add_string(out, "REQUEST gives the arrival, then the duration. A request that ends "
                               "at some time leaves before one that arrives at that time.\n");
        return;
    }
    if (on_paper)
        buffer_format(out, "CONNECT names the connection, %sthen its object.\n",
                      settings->dialect == DIALECT_JUPYTER ? "its user, " : "");
    if (settings->sticky)
        buffer_add_string(out, "While an object has a connection, it is pinned: all its others go "
                               "to that server, or to none if that is full.\n");
    if (has_shutdown)
        write_shutdown(settings, out);
}

static void write_waiting(const struct settings *settings, struct buffer *out)
{
    buffer_format(out,
                  "A try counts as a connection of its server until it ends. A server has one "
                  "worker, which takes the %s try that waits there.\n",
                  settings->discipline == DISCIPLINE_LIFO ? "newest" : "oldest");
    if (settings->queue == 0) {
        buffer_add_string(out, "A try that finds every server full is rejected.\n");
        return;
    }
    buffer_format(out,
                  "A try that finds every server full waits at the balancer, or is rejected if "
                  "%" PRIu32 " wait%s already. As soon as there is room, the oldest goes on.",
                  settings->queue, settings->queue == 1 ? "s" : "");
    if (settings->queue_timeout > 0)
        buffer_format(out, " It times out after %s in that queue.",
                      micros_text(settings->queue_timeout).text);
    buffer_add_char(out, '\n');
}

static void write_timeout(const struct settings *settings, struct buffer *out)
{
    static const char *const leftovers[] = {
        [ABANDONED_FINISH] = "but its work stays there, and still takes the worker's time",
        [ABANDONED_SKIP] = "but work that has begun keeps the worker until it is done",
        [ABANDONED_CANCEL] = "and its work is dropped"};
    buffer_format(out,
                  "A try times out %s after it began, waiting included. That frees its place on "
                  "the server, %s.\n",
                  micros_text(settings->timeout).text, leftovers[settings->abandoned]);
}

static void write_retries(const struct settings *settings, struct buffer *out)
{
    static const char *const places[] = {
        [ELSEWHERE_OFF] = "is placed like any other try",
        [ELSEWHERE_ON] = "avoids the servers that its request has tried, if another has room",
        [ELSEWHERE_NEVER] = "goes back to the same server, if that has room"};
    const bool retries_all = !settings_unusual(settings).has[SETTING_RETRY_ON];
    buffer_format(
        out,
        "After %s, a request is retried at once, %s. A retry has the whole duration, and %s.\n",
        retries_all ? "a rejection, a refusal or a time-out"
                    : "a failure of a kind that retry-on names",
        settings->retries == 1 ? "but only one time" : "up to two times",
        places[settings->retry_elsewhere]);
}

void quiz_rules_of_time(const struct quiz *quiz, struct buffer *out)
{
    const struct settings *settings = &quiz->settings;
    buffer_add_string(out, "Now with time. REQUEST gives the arrival, then the duration, in "
                           "seconds. Each question is about the last request of its pool, whose "
                           "last try ends in success, a time-out, failure at a server, or "
                           "rejection by the balancer.\n");
    write_waiting(settings, out);
    if (settings->timeout > 0)
        write_timeout(settings, out);
    if (settings->retries > 0)
        write_retries(settings, out);
    if (quiz->has_faults)
        buffer_format(out,
                      "The balancer knows of no FAULT. After crash, a server refuses each try at "
                      "once. With slow=2, work takes twice as long%s.\n",
                      settings->timeout > 0 ? ", and after hang it never ends" : "");
    buffer_add_string(out, "Within one instant, work ends first, then tries time out, then retries "
                           "go out, and then requests arrive. Those of one kind go in the order in "
                           "which they began.\n");
}
