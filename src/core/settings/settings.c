#include "core/settings/settings.h"

#include "core/policy/policy.h"

#include <inttypes.h>
#include <stdio.h>

_Static_assert(sizeof(enum dialect) == sizeof(uint32_t), "keywords are stored as 32-bit numbers");

bool setting_find(struct text name, enum setting_id *id)
{
    for (*id = 0; *id < SETTING_COUNT; (*id)++)
        if (text_is(name, setting_table[*id].name))
            return true;
    return false;
}

bool setting_shapes_scenario(enum setting_id id)
{
    return id == SETTING_FIRST_SERVER || id == SETTING_SEED || id == SETTING_BALANCERS;
}

bool capacity_parse(struct text text, uint32_t *capacity, struct error *error)
{
    struct parameter any = setting_table[SETTING_CAPACITY];
    any.noun = "a capacity";
    any.offset = 0;
    return parameter_read(&any, text, capacity, error);
}

struct numeral capacity_text(uint32_t capacity)
{
    struct numeral numeral = {"unlimited"};
    if (capacity != UNLIMITED)
        snprintf(numeral.text, sizeof numeral.text, "%" PRIu32, capacity);
    return numeral;
}

bool setting_parse(enum setting_id id, struct text value, struct setting_change *change,
                   struct error *error)
{
    if (!(id == SETTING_POLICY ? policy_parse(value, &change->values.policy, error)
                               : parameter_read(&setting_table[id], value, &change->values, error)))
        return false;
    change->given.has[id] = true;
    change->resizes_pool = change->resizes_pool || id == SETTING_CAPACITY;
    return true;
}

bool setting_parse_or_load(enum setting_id id, struct text value, struct policy_loader *loader,
                           struct setting_change *change, struct error *error)
{
    if (id != SETTING_POLICY || !policy_is_file(value))
        return setting_parse(id, value, change, error);
    change->given.has[id] = loader->load(loader, value, &change->values.policy, error);
    return change->given.has[id];
}

struct parameter_text setting_text(enum setting_id id, const struct settings *settings)
{
    if (id != SETTING_POLICY)
        return parameter_text(&setting_table[id], parameter_get(&setting_table[id], settings));
    struct parameter_text written;
    snprintf(written.text, sizeof written.text, "%s", settings->policy->name);
    return written;
}

struct setting_option setting_option(enum setting_id id, const struct settings *settings)
{
    const struct parameter_text value = setting_text(id, settings);
    const char *quote = id == SETTING_POLICY && strpbrk(value.text, " ()") ? "\"" : "";
    struct setting_option option;
    snprintf(option.text, sizeof option.text, " %s=%s%s%s", setting_table[id].name, quote,
             value.text, quote);
    return option;
}

void settings_write(struct buffer *out, struct setting_set set, const struct settings *settings)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (set.has[id])
            buffer_add_string(out, setting_option(id, settings).text);
}

struct settings settings_initial(void)
{
    struct setting_change change = {0};
    struct error none; /* a test reads every default */
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        setting_parse(id, text_of(setting_table[id].initial), &change, &none);
    return change.values;
}

struct setting_set settings_differences(const struct settings *a, const struct settings *b)
{
    struct setting_set set;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        set.has[id] = strcmp(setting_text(id, a).text, setting_text(id, b).text) != 0;
    /* A Lua file may have changed and kept its name. */
    set.has[SETTING_POLICY] = a->policy != b->policy;
    return set;
}

struct setting_set settings_of(enum setting_group group)
{
    struct setting_set set;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        set.has[id] = setting_table[id].group == group;
    return set;
}

struct setting_set settings_all(void)
{
    struct setting_set set;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        set.has[id] = true;
    return set;
}

struct setting_set settings_either(struct setting_set a, struct setting_set b)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        a.has[id] = a.has[id] || b.has[id];
    return a;
}

struct setting_set settings_without(struct setting_set set, struct setting_set others)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        set.has[id] = set.has[id] && !others.has[id];
    return set;
}

struct setting_set settings_both(struct setting_set a, struct setting_set b)
{
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        a.has[id] = a.has[id] && b.has[id];
    return a;
}

bool settings_any(struct setting_set set)
{
    return memchr(set.has, true, sizeof set.has) != NULL;
}

void settings_apply(struct settings *settings, const struct setting_change *change)
{
    if (change->picks_rules)
        settings->rules = change->values.rules;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct parameter *setting = &setting_table[id];
        if (change->given.has[id])
            memcpy((char *)settings + setting->offset,
                   (const char *)&change->values + setting->offset, setting->size);
    }
}
