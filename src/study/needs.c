#include "study/needs.h"

#include <stdio.h>

struct need {
    enum setting_id setting;
    bool (*is_met)(needy_id id, const struct settings *settings);
};

static bool policy_reads_it(needy_id id, const struct settings *settings)
{
    return settings->policy->reads.has[id];
}

static bool policy_reads_loads(needy_id id, const struct settings *settings)
{
    (void)id;
    return settings->policy->reads_loads;
}

static bool policy_weighs(needy_id id, const struct settings *settings)
{
    (void)id;
    return settings->policy->weighted;
}

/* The way out is found from the row: the policies that meet it, or the other setting's example. */
static const struct need needs[NEEDY_COUNT] = {
    [SETTING_CHOICES] = {SETTING_POLICY, policy_reads_it},
    [SETTING_POINTS] = {SETTING_POLICY, policy_reads_it},
    [SETTING_BOUND] = {SETTING_POLICY, policy_reads_it},
    [SETTING_STALE] = {SETTING_POLICY, policy_reads_loads},
    [NEEDY_WEIGHT] = {SETTING_POLICY, policy_weighs},
};

bool need_is_met(needy_id id, const struct settings *settings)
{
    return !needs[id].is_met || needs[id].is_met(id, settings);
}

static void append(struct need_text *out, const char *first, const char *second)
{
    const size_t length = strlen(out->text);
    snprintf(out->text + length, sizeof out->text - length, "%s%s", first, second);
}

static void append_setting(struct need_text *out, enum setting_id id,
                           const struct settings *settings)
{
    append(out, setting_table[id].name, "=");
    append(out, setting_text(id, settings).text, "");
}

static void append_policies(struct need_text *out, needy_id id, struct settings settings)
{
    const char *separator = "";
    const char *last = NULL;
    for (const struct policy *const *policy = policies; *policy; policy++) {
        settings.policy = *policy;
        if (!need_is_met(id, &settings))
            continue;
        if (last) {
            append(out, separator, last);
            separator = ", ";
        }
        last = (*policy)->name;
    }
    append(out, *separator ? " or " : "", last ? last : "");
}

struct need_text need_explain(needy_id id, const struct settings *settings)
{
    const struct setting *needed = &setting_table[needs[id].setting];
    struct need_text out = {""};
    if (id == NEEDY_WEIGHT)
        append(&out, "a server's weight", "");
    else
        append_setting(&out, (enum setting_id)id, settings);
    append(&out, " has no effect under ", "");
    append_setting(&out, needs[id].setting, settings);
    append(&out, "; it counts after SET ", needed->name);
    append(&out, "=", needed->type == SETTING_IS_POLICY ? "" : needed->example);
    if (needed->type == SETTING_IS_POLICY)
        append_policies(&out, id, *settings);
    return out;
}
