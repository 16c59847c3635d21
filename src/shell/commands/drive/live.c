/* LIVE. */
#include "base/cursor.h"
#include "scenario/encoding.h"
#include "scenario/options.h"
#include "shell/commands/drive/orders.h"
#include "shell/commands/drive/traffic.h"
#include "shell/viewing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Two significant digits. */
static double rounded(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.2g", value);
    return strtod(text, NULL);
}

/* The work that the servers in service can do at once. One with no limit counts as a few. */
static double slots_of(const struct core *core)
{
    enum { FEW = 4 };
    double slots = 0;
    for (server_id id = 0; id < core_servers(core); id++) {
        const struct server_facts facts = core_server(core, id);
        const uint32_t limit = LESSER(facts.workers, facts.capacity);
        if (facts.state == SERVER_UP && !facts.backup)
            slots += facts.speed * (limit == UNLIMITED ? FEW : limit);
    }
    return fmax(slots, 1);
}

/* Short enough for a time-out, and long enough that a large pool needs no more than it can draw. */
static struct distribution chosen_duration(const struct core *core)
{
    enum { MOST_A_SECOND = 20000 };
    const micros timeout = core_settings(core)->timeout;
    const double mean = fmax(timeout > 0 ? fmin(micros_to_seconds(timeout) / 8, 1) : 1,
                             slots_of(core) / MOST_A_SECOND);
    return (struct distribution){.law = LAW_EXP,
                                 .time = GREATER(micros_round(rounded(mean) * (double)SECOND), 1)};
}

static double chosen_rate(const struct core *core, const struct distribution *duration)
{
    const double mean = distribution_mean(duration) / (double)SECOND;
    return isfinite(mean) && mean > 0 ? fmin(rounded(0.7 * slots_of(core) / mean), 1e5) : 2;
}

/* The last traffic that can go on, at the rate that it ended with; after a log, traffic like it. */
static bool find_last(struct shell *shell, struct text entries, struct traffic *last)
{
    const struct offered *offered = &core_tally(shell_core(shell))->offered;
    struct entry_reader reader = {.bytes = entries};
    bool found = false;
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        if (entry->kind == ENTRY_TRAFFIC && entry->traffic.duration.law != LAW_FOREVER &&
            !isinf(traffic_rate(&entry->traffic))) {
            *last = entry->traffic;
            found = true;
        } else if (entry->kind == ENTRY_TRACE && offered->last_arrival > offered->first_arrival &&
                   offered->work > 0 && isfinite(offered->work)) {
            *last = (struct traffic){
                .rate = rounded((double)offered->count /
                                micros_to_seconds(offered->last_arrival - offered->first_arrival)),
                .duration = {
                    .law = LAW_EXP,
                    .time =
                        GREATER(micros_round(rounded(offered->work / (double)offered->count)), 1)}};
            found = true;
        }
    }
    if (found && last->ramps)
        last->rate = last->final_rate > 0 ? last->final_rate : last->rate;
    if (found && last->rates) {
        last->rate = rounded(traffic_table_rate(last));
        last->imposed_rate = 0;
    }
    last->ramps = false;
    last->rates = NULL;
    return found;
}

static bool gives_any(const struct call *call, const char *names)
{
    for (uint32_t i = 0; i < call->option_count; i++)
        if (text_among(text_of(call->options[i].name), names))
            return true;
    return false;
}

/* A call with what it leaves out filled in. */
struct completed {
    struct call call;
    struct parameter_text values[MAX_OPTIONS];
    char added[300]; /* as options, each after a space */
};

static void add_option(struct completed *completed, const char *name, struct parameter_text value)
{
    const uint32_t at = completed->call.option_count++;
    completed->values[at] = value;
    completed->call.options[at].name = name;
    completed->call.options[at].value = text_of(completed->values[at].text);
}

/* Takes from `usual` the options that the call leaves out. They come in groups, such as those for
 * the rate, and a group is left alone if the call has a say in it. */
static void complete_from(struct completed *completed, const struct entry *usual)
{
    static const struct {
        const char *options;
        const char *unless_given;
    } groups[] = {{"rate gap pace clients think", "rate gap pace clients think final-rate rates"},
                  {"duration", "duration"},
                  {"objects skew", "objects clients"}};
    const struct call given = completed->call;
    for (const struct order_option *option = order_options; option->key; option++) {
        const char *name = option->parameter.name;
        for (size_t i = 0; i < COUNT_OF(groups); i++) {
            if (!text_among(text_of(name), groups[i].options) ||
                gives_any(&given, groups[i].unless_given) || call_has_option(&given, name) ||
                !option_fits(option, usual) || !option_is_given(option, usual))
                continue;
            const size_t length = strlen(completed->added);
            add_option(completed, name, option_text(option, usual));
            snprintf(completed->added + length, sizeof completed->added - length, " %s=%s", name,
                     option_text(option, usual).text);
        }
    }
}

static bool read_traffic(struct shell *shell, struct completed *completed, struct entry *entry,
                         struct error *error)
{
    struct entry usual = order_entry(&completed->call, ENTRY_TRAFFIC);
    struct replay scenario;
    struct text duration;
    if (!shell_scenario(shell, &scenario, error))
        return false;
    if (!find_last(shell, scenario.entries, &usual.traffic)) {
        usual.traffic.duration = chosen_duration(shell_core(shell));
        if (call_option(&completed->call, "duration", &duration) &&
            !distribution_parse(duration, &usual.traffic.duration, error))
            return false;
        usual.traffic.rate = chosen_rate(shell_core(shell), &usual.traffic.duration);
    }
    if (call_has_option(&completed->call, "final-rate") &&
        !call_has_option(&completed->call, "for"))
        return call_fail_missing(&completed->call,
                                 "for=, the time in which the rate gets to final-rate=,", error);
    complete_from(completed, &usual);
    if (completed->call.count == 0 && !gives_any(&completed->call, "for rates"))
        add_option(completed, "for", (struct parameter_text){"100000000h"});
    return traffic_read(shell, &completed->call, entry, error);
}

/* Without a terminal, a lesson or a file goes on past LIVE. On a pipe or in -c it is an error. */
static bool pass_over(struct shell *shell, struct error *error)
{
    const struct source *source = shell->source;
    if (source->kind != SOURCE_LESSON && source->kind != SOURCE_STEPPED && source->inode == 0)
        return FAIL(error, "LIVE needs a terminal for its screen and its keys; TRAFFIC runs the "
                           "same requests without one");
    shell_note_always(shell, "passed over LIVE, as it needs a terminal");
    return true;
}

static bool run_live(struct shell *shell, const struct call *call, struct error *error)
{
    struct completed completed = {.call = *call};
    struct entry traffic = order_entry(call, ENTRY_TRAFFIC);
    struct text value;
    double speed = 1;
    if ((call_option(call, "speed", &value) &&
         !number_parse_real(value, "speed", VIEWER_LEAST_SPEED, VIEWER_MOST_SPEED, &speed,
                            error)) ||
        !read_traffic(shell, &completed, &traffic, error))
        return false;
    if (!shell->host->has_stage || !shell->host->has_person)
        return pass_over(shell, error);
    if (!viewing_open_live(shell, call, &traffic, speed, error))
        return false;
    if (completed.added[0])
        viewer_notify(viewing_viewer(shell), "The traffic has%s.", completed.added);
    return true;
}

const struct command live_command = {
    .name = NAME("LIVE"),
    .group = GROUP_LOAD,
    .usage = "[TRAFFIC's options] [speed=n]",
    .summary = "break the pool while it runs",
    .help = "Runs traffic in step with the real clock, on the whole screen, until q. Keys break a "
            "server, change the load or the policy, and go back in time; ? lists them. "
            "What you leave out is as in the last traffic, or is chosen to load the pool visibly. "
            "Every key becomes a command at its simulated time, so afterwards WHY, STATS, COMPARE "
            "and SAVE work as on any scenario. One UNDO takes it all back.",
    .details = "With a count or for=, it ends by itself. speed= is the simulated seconds for each "
               "real one. See WATCHING.",
    .example = "SERVERS 4\nSET workers=4 timeout=1s retries=3\nLIVE rate=50 duration=exp(200ms)",
    .optional = 1,
    .options = (const struct command_option[]){{.name = "speed"}, {0}},
    .takes_options_of = "TRAFFIC",
    .other_options = rates_options,
    .common_word = true,
    .is_onlooker = true,
    .takes_over = true,
    .run = run_live,
};
