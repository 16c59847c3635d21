/* The keys of COMPARE, RERUN and MAX, as they are typed. */
#include "shell/commands/search/compare.h"

#include "shell/loading.h"
#include "shell/settling.h"

/* Nobody writes 0 as 000, so in 1,000 the comma was meant to group digits. */
static void mind_thousands(struct shell *shell, struct text values)
{
    for (size_t i = 1; i + 3 < values.length; i++) {
        const char *comma = &values.bytes[i];
        if (is_digit(comma[-1]) && comma[0] == ',' && comma[1] == '0' && is_digit(comma[2]) &&
            is_digit(comma[3]) && (i + 4 == values.length || !is_digit(comma[4]))) {
            shell_warn(shell, comma,
                       "%s is ambiguous: the comma before %.3s separates two values here; write a "
                       "large number without commas",
                       show(values).text, comma + 1);
            return;
        }
    }
}

/* For the bare name of a command's option: adds the keys that stand for that option. */
static void append_option_keys(struct text name, struct error *error)
{
    bool has_any = false;
    for (const struct order_option *option = order_options; option->key; option++) {
        if (option_is_key(option) && text_is(name, option->parameter.name)) {
            error_append(error, "%s%s", has_any ? " or " : "; write ", option->key);
            has_any = true;
        }
    }
    if (!has_any)
        error_append(error, "; HELP COMPARE says what the keys are");
}

bool compare_find_key(const struct call *call, struct text name, struct sweep_key *key,
                      struct error *error)
{
    if (sweep_find_key(name, key, error))
        return true;
    for (const struct command *const *command = commands; *command; command++) {
        const char *option = command_option(*command, name);
        if (option) {
            error_set(error, ERROR_INPUT, name.bytes, "%s= is an option of %s, and no key of %s",
                      option, (*command)->name.bytes, call->command->name.bytes);
            append_option_keys(name, error);
            break;
        }
    }
    return false;
}

bool compare_read_keys(struct shell *shell, const struct call *call, bool single,
                       struct sweep *sweep, struct error *error)
{
    struct text rest = call->remainder;
    struct loading loading = loading_for(shell);
    struct sweep_key known;
    for (struct text word, key, values; call_take_word(call, &rest, &word);) {
        if (!text_cut(word, '=', &key, &values))
            return FAIL_AT(error, word, "expected key=value%s with no spaces, not '%s'",
                           single ? "" : ",value", show(word).text);
        mind_thousands(shell, values);
        if (!compare_find_key(call, key, &known, error) ||
            !sweep_add(sweep, key, values, &loading.files, error))
            return false;
        if (single && sweep_rows(sweep) > 1)
            return FAIL_AT(error, values, "%s takes one value for each key; COMPARE takes several",
                           call->command->name.bytes);
    }
    settling_mind_workers(shell, sweep);
    return true;
}
