#include "shell/figure_names.h"

#include "base/escape.h"
#include "base/suggest.h"
#include "scenario/encoding.h"

enum { MOST_LISTED = 10 };

/* The search for one class. It keeps the first few that it meets, for the error to list. */
struct roll_call {
    struct text wanted;
    bool found;
    bool has_more;
    size_t count;
    char others[MOST_LISTED][MAX_CLASS_BYTES + 1];
};

static void hear(struct roll_call *roll, struct text name)
{
    roll->found = roll->found || text_equal(name, roll->wanted);
    if (name.length == 0 || name.length > MAX_CLASS_BYTES)
        return;
    for (size_t i = 0; i < roll->count; i++)
        if (text_equal(name, text_of(roll->others[i])))
            return;
    if (roll->count < MOST_LISTED)
        text_copy(roll->others[roll->count++], name);
    else
        roll->has_more = true;
}

/* Only a replay tells which classes a log has, so one that has not been run may have any. */
static void hear_entries(struct roll_call *roll, struct text entries, bool have_run)
{
    struct entry_reader reader = {.bytes = entries};
    for (const struct entry *entry; !roll->found && (entry = entry_read(&reader));) {
        if (entry->kind == ENTRY_TRAFFIC)
            hear(roll, text_of(entry->traffic.class_name.text));
        else if (entry->kind == ENTRY_CONNECT)
            hear(roll, entry->connect.class_name);
        else if (entry->kind == ENTRY_TRACE)
            roll->found = !have_run;
    }
}

static void hear_key(struct roll_call *roll, const struct sweep_key *key)
{
    for (size_t i = 0; i < key->count; i++) {
        if (key->kind == SWEEP_SCENARIO)
            hear_entries(roll, buffer_text(&key->values[i].entries), false);
        else if (key->option == option_with_key("traffic.class"))
            hear(roll, text_of(key->values[i].text.text));
    }
}

bool figure_check_class(struct shell *shell, const struct sweep *sweep,
                        const struct named_figure *figure, const char *at, struct error *error)
{
    const struct classes *classes = core_classes(shell_core(shell));
    struct roll_call roll = {.wanted = text_of(figure->class), .found = !figure->class[0]};
    struct replay scenario;
    struct error unrecorded;
    for (class_id id = 0; id < classes->count; id++)
        hear(&roll, text_of(classes->of[id].name));
    if (!roll.found && shell_scenario(shell, &scenario, &unrecorded))
        hear_entries(&roll, scenario.entries, true);
    for (size_t key = 0; sweep && key < sweep->key_count; key++)
        hear_key(&roll, &sweep->keys[key]);
    if (roll.found)
        return true;
    error_set(error, ERROR_INPUT, at, "unknown class '%s'; %s", show(roll.wanted).text,
              roll.count == 0 ? "there are none, until TRAFFIC or CONNECT has class=name"
                              : "the classes are ");
    for (size_t i = 0; i < roll.count; i++)
        error_append(error, "%s%s", i > 0 ? ", " : "", show(text_of(roll.others[i])).text);
    if (roll.has_more)
        error_append(error, " and more, which STATS classes lists");
    return false;
}

/* A word that is like no figure's name would get the table's first few, which nobody is after. */
static bool parse(struct text word, struct named_figure *figure, struct error *error)
{
    if (named_figure_parse(word, figure, error))
        return true;
    struct suggestion suggestion = {.typed = word};
    for (struct text class, rest; text_cut(suggestion.typed, '.', &class, &rest);)
        suggestion.typed = rest;
    suggestion_offer(&suggestion, moved_figure.name);
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        suggestion_offer(&suggestion, figure_table[id].name);
    if (suggestion.best || text_ends_with(word, "_theory"))
        return false;
    return FAIL_AT(error, suggestion.typed,
                   "unknown figure '%s'; try p99, mean_time, fail_rate or drop_rate, or see HELP "
                   "figures",
                   show(suggestion.typed).text);
}

bool figure_read(struct shell *shell, const struct sweep *sweep, struct text word,
                 struct class_figures *listed, enum figure_id *id, struct error *error)
{
    struct named_figure figure = moved_figure;
    if (!(sweep && text_is(word, figure.name)) &&
        (!parse(word, &figure, error) ||
         !figure_check_class(shell, sweep, &figure, word.bytes, error)))
        return false;
    if (class_figures_add(listed, &figure, id, error))
        return true;
    error->at = word.bytes;
    return false;
}
