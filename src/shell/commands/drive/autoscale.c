/* AUTOSCALE. */
#include "scenario/needs.h"
#include "scenario/options.h"
#include "shell/apply.h"
#include "shell/commands/drive/orders.h"

/* A scheduled AUTOSCALE is not checked, as the servers may get their limits before it fires. */
static bool check_measurable(const struct shell *shell, const struct call *call,
                             struct error *error)
{
    const struct settings settings = needs_settings_of(shell_core(shell));
    return call->at || settings.workers != UNLIMITED || settings.capacity != UNLIMITED ||
           FAIL(error,
                "AUTOSCALE goes by the share of the servers' slots in use, and these have no "
                "limit; first SET workers=4 or capacity=4");
}

static bool check_off(const struct call *call, struct error *error)
{
    size_t index = 0;
    return keyword_parse(call->operands[0], "word", call->command->keywords, &index, error) &&
           (call->option_count == 0 ||
            FAIL_AT(error, call->options[0].value, "AUTOSCALE off takes no options"));
}

static bool run_autoscale(struct shell *shell, const struct call *call, struct error *error)
{
    struct entry entry = order_entry(call, ENTRY_AUTOSCALE);
    if (call->count > 0)
        return check_off(call, error) && apply_entry(shell, &entry, error);
    if (!call_has_option(call, "target"))
        return call_fail_missing(call, "target=", error);
    if (!call_has_option(call, "max"))
        return call_fail_missing(call, "max=", error);
    return order_read(call, &entry, error) && autoscale_check(&entry, error) &&
           check_measurable(shell, call, error) && apply_entry(shell, &entry, error);
}

const struct command autoscale_command = {
    .name = NAME("AUTOSCALE"),
    .group = GROUP_POOL,
    .usage = "target=share max=n [min=n] [every=time] [boot=time] [hold=time] | off",
    .summary = "grow and shrink the pool with its load",
    .help = "Grows and shrinks the pool with the load, as Kubernetes does. Every so often it "
            "measures how busy the servers are, and works out how many would bring that to the "
            "target. So the servers need workers or a capacity. It grows at once, and a new server "
            "takes traffic after boot=. It shrinks only to the most that it has wanted within "
            "hold=. STATUS says what it wanted last, and the figure server_time is the cost.",
    .details =
        "It lasts until AUTOSCALE off or the end of the scenario. See AUTOSCALING in lbsh(7).",
    .example = "SERVERS 2\nSET workers=4\nAUTOSCALE target=70% max=10 boot=30s\n"
               "TRAFFIC for=5m rate=150 duration=exp(100ms)\nSTATUS",
    .optional = 1,
    .completes = {COMPLETE_KEYWORD},
    .keywords = (const char *const[]){"off", NULL},
    .run = run_autoscale,
    .can_be_scheduled = true,
};
