/* Every finding: when it holds, how grave it is, and its words. */
#include "study/findings/findings.h"

#include "core/inspect.h"

static bool has_collapsed(const struct run_facts *run)
{
    return run->recovery == RECOVERY_COLLAPSED;
}

static bool is_backed_up(const struct run_facts *run)
{
    return run->recovery == RECOVERY_BACKED_UP;
}

static bool grows(const struct run_facts *run)
{
    return run->steadiness == GROWING_WITHOUT_BOUND;
}

static bool still_settles(const struct run_facts *run)
{
    return run->steadiness == STILL_SETTLING;
}

static bool has_stuck(const struct figures *figures)
{
    return figures->values[FIGURE_STUCK] > 0;
}

static bool breaks_ties_alike(const struct run_facts *run)
{
    const struct settings *settings = core_settings(run->simulation->core);
    return settings->balancers > 1 && settings->policy->reads.has[SETTING_TIES] &&
           settings->ties == TIES_LOWEST;
}

static bool fits_poorly(const struct run_facts *run)
{
    return core_census(run->simulation->core).fit_error > POOR_FIT_ERROR;
}

const struct finding finding_table[FINDING_COUNT] = {
    [FINDING_COLLAPSED] =
        {
            .id = "collapsed",
            .words = "the pool has collapsed",
            .sequel = ": the last fault is over, and too many requests still fail",
            .help = "Since the last fault ended, the share of requests that succeed has not come "
                    "back to 90% of what it was and stayed there. The usual cause is work that "
                    "nobody waits for, fed by retries. The times are those of the few successes, "
                    "so they can look good. Try retry-budget=, discipline=lifo or abandoned=skip.",
            .level = FINDING_SPOILS_VERDICT,

            .holds = has_collapsed,
        },
    [FINDING_BACKED_UP] =
        {
            .id = "backed-up",
            .words = "the backlog of the last fault has not cleared",
            .sequel = ", so there is no recovery yet",
            .help = "Enough requests succeed again, but more wait than did before the first fault. "
                    "Run more traffic to see the recovery.",

            .holds = is_backed_up,
        },
    [FINDING_QUEUES_GROW] =
        {
            .id = "queues-grow",
            .words = "the queues grow without bound",
            .sequel = ": work arrives faster than it is done, so the times only grow with the run",
            .help = "The pool, or one server of it, is sent more work than it can do, and nothing "
                    "limits what waits. Every time then depends on how long the run was. Add "
                    "servers, lower the rate, or limit the queues.",
            .level = FINDING_SPOILS_VERDICT,

            .holds = grows,
        },
    [FINDING_NOT_STEADY] =
        {
            .id = "not-steady",
            .words = "the run is not steady yet",
            .sequel = "; run more traffic, and use STATS clear to end the warm-up",
            .sequel_for_files = "; in the scenario's file, run more traffic, and end the warm-up "
                                "with STATS clear",
            .help = "The pool began empty, and that start still lowers its figures by 5% or more, "
                    "or they drift. With several runs, this is said if most of them are unsteady.",
            .needs_most_runs = true,
            .holds = still_settles,
        },
    [FINDING_STUCK] =
        {
            .id = "stuck",
            .words = "some requests can never end",
            .sequel = ", as on a hung server or behind work without end; the times leave them out",
            .help = "The figure stuck counts the requests whose work can never end, and fail_rate "
                    "counts them as failed. SET timeout= lets their clients give up.",

            .shows_in = has_stuck,
        },
    [FINDING_SAME_TIES] =
        {
            .id = "same-ties",
            .words = "all balancers prefer the same servers",
            .sequel = ", as they break ties by the lowest number",
            .key = "ties=random",
            .help = "Each balancer sees only its own load, so many servers tie, and under "
                    "ties=lowest every balancer picks the same one. Give ties=random to COMPARE or "
                    "RERUN as a key, or SET it before the requests.",
            .holds = breaks_ties_alike,
        },
    [FINDING_UNSURE_WORKERS] =
        {
            .id = "unsure-workers",
            .words = "the answer depends on how many workers the servers have",
            .sequel = ", which is uncertain",
            .help = "A log in which nothing had to wait shows only that a server has at least so "
                    "many workers. A figure that differs between workers= and most-workers= is "
                    "shown as a range. workers= settles that, as an option of FIT or a key of "
                    "COMPARE and RERUN. If the servers differ, SAVE, and in that script give each "
                    "SERVER its workers= and no most-workers=.",
            .is_general = true,
        },
    [FINDING_UNSURE_END] =
        {
            .id = "unsure-end",
            .words = "the answer depends on when a fault ended",
            .sequel = ", which is uncertain",
            .sequel_for_files = ", which is uncertain; to settle that, give each FAULT in the "
                                "scenario's file its real for= and no at-least=",
            .help = "A log does not show when a server was well again, if it got no requests then. "
                    "A figure that differs between the fault's for= and its at-least= is shown as "
                    "a range. RERUN with fault.for= gives all faults their real length. If they "
                    "differ, SAVE, and in that script give each FAULT its for= and no at-least=.",
            .is_general = true,
        },
    [FINDING_OTHER_FAILURES] =
        {
            .id = "other-failures",
            .words = "drop_rate counts only the rejected, and more fail in other ways",
            .sequel = "; fail_rate counts them all",
            .help = "A request can also be lost, time out, get an error or be stuck. This is said "
                    "where drop_rate is asked for and fail_rate is not shown.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_LATE_SET] =
        {
            .id = "late-set",
            .words = "a SET came after the requests",
            .help = "A setting acts from its line on. Give it before the requests, or give it to "
                    "RERUN or COMPARE as a key.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_IDLE_SETTING] =
        {
            .id = "idle-setting",
            .words = "a setting or a weight has no effect",
            .help = "Some settings act only with another, as choices does with policy=two-choices. "
                    "The warning names what is missing.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_UNFIRED] =
        {
            .id = "unfired",
            .words = "a scheduled change has not fired",
            .help = "The clock stopped before its time, so the figures leave it out. Bare AT lists "
                    "what is pending, and WAIT moves the clock on.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_SKIPPED] =
        {
            .id = "skipped",
            .words = "a command could not be applied",
            .help = "When its time came, or under other settings, the pool could not take it. The "
                    "figures leave it out.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_PINS_DECIDE] =
        {
            .id = "pins-decide",
            .words = "pins decided most of the requests",
            .help = "An object that has a connection is pinned to its server, so with few objects "
                    "the policy has little say. SET sticky=off lets it place them all.",
            .level = FINDING_IS_WARNING,
            .memory = ONCE_A_SCENARIO,
        },
    [FINDING_STALLED] =
        {
            .id = "stalled",
            .words = "a closed loop stopped early",
            .help = "All of its clients wait for requests that can never end. SET timeout= lets "
                    "them give up.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_IDLE_KEY] =
        {
            .id = "idle-key",
            .words = "a key changes nothing",
            .help = "No decision and no figure depends on which of its values a row has. Often it "
                    "needs another setting, which the warning names.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_IDLE_RUNS] =
        {
            .id = "idle-runs",
            .words = "every run came out the same",
            .help = "Nothing in the scenario is left to chance, so runs= gives no intervals.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_HASH_LUCK] =
        {
            .id = "hash-luck",
            .words = "the policy hashes alike in every run",
            .help =
                "A hash does not depend on the seed, so the intervals do not show how lucky its "
                "spread of keys is. Under a ring, servers with other names get other shares.",
        },
    [FINDING_VAIN_HEDGE] =
        {
            .id = "vain-hedge",
            .words = "a hedge cannot end sooner than the first try",
            .help = "It has the same work, and no server is slower than another. With "
                    "retry-resample=on it draws its own.",
        },
    [FINDING_HALTED] =
        {
            .id = "halted",
            .words = "a replay could not be run to its end",
            .help = "Its row has no figures. The cause, such as an error in a policy in Lua, is in "
                    "the column error.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_THINNED_FAULT] =
        {
            .id = "thinned-fault",
            .words = "a larger pool only thins the fault out",
            .help = "A fault hits no more servers in a larger pool, so SIZE can meet a bound just "
                    "by making them a smaller share. health=, eject= or retries= may do with fewer "
                    "servers.",
        },
    [FINDING_FEW_REQUESTS] =
        {
            .id = "few-requests",
            .words = "the answer rests on few requests",
            .help = "At a low rate, TRAFFIC for= brings so few that luck may keep the bounds. Give "
                    "it a count instead.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_NO_LIMIT] =
        {
            .id = "no-limit",
            .words = "MAX found no value that misses",
            .help = "Its answer is only where the search stopped, not a limit of the pool.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_OLD_COMPARISON] =
        {
            .id = "old-comparison",
            .words = "the scenario has changed since the COMPARE",
            .help = "PLOT draws the rows of the last COMPARE. Run it again to see the scenario as "
                    "it is now.",
            .level = FINDING_IS_WARNING,
        },
    [FINDING_HIDDEN_TRIES] =
        {
            .id = "hidden-tries",
            .words = "a try that fails fast adds little load",
            .help = "A server that fails most of its tries looks idle in a picture of loads, "
                    "however many it takes. STATS servers shows each server's tries.",
            .memory = ONCE_A_SCENARIO,
        },
    [FINDING_POOR_FIT] =
        {
            .id = "poor-fit",
            .words = "FIT's simulation was over 15% from its log",
            .sequel = ", so trust this no further; fit_error in STATS says how far",
            .help = "FIT replays the log's work and compares the figures, and fit_error is the "
                    "largest difference. Trust no what-if further than they agree. The policy and "
                    "the limits must be the log's, so IMPORT its configuration first.",
            .is_general = true,
            .holds = fits_poorly,
            .level = FINDING_IS_WARNING,
        },
    [FINDING_UNSURE_SERVER] =
        {
            .id = "unsure-server",
            .words = "the log says too little of a server",
            .help = "The server is missing from the log or the pool, or does not behave like one "
                    "with a fixed number of workers. The warning says which.",
            .level = FINDING_IS_WARNING,
        },
};
