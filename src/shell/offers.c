#include "shell/offers.h"

#include <stdio.h>

#include "study/measure/columns.h"

enum { MOST_CANDIDATES = 100000 };

void offer_exact(struct completions *completions, struct text candidate)
{
    const struct text word = completions->word;
    if (candidate.length == 0 || candidate.length < word.length ||
        !text_equal(word, (struct text){candidate.bytes, word.length}) ||
        completions->count == MOST_CANDIDATES ||
        !text_equal(candidate, text_of(show(candidate).text)))
        return;
    buffer_add(&completions->found, candidate);
    buffer_add_char(&completions->found, '\0');
    completions->count++;
}

static bool is_capital(char c)
{
    return c != to_lower(c);
}

void offer(struct completions *completions, const char *keyword, const char *suffix)
{
    const struct text word = completions->word;
    if (word.length > strlen(keyword))
        return;
    bool upper = is_capital(keyword[0]);
    for (size_t i = 0; i < word.length; i++) {
        if (to_lower(word.bytes[i]) != to_lower(keyword[i]))
            return;
        if (is_letter(word.bytes[i]))
            upper = is_capital(word.bytes[i]);
    }
    buffer_add(&completions->found, word);
    for (const char *c = keyword + word.length; *c; c++)
        buffer_add_char(&completions->found,
                        (char)(upper && is_letter(*c) ? to_lower(*c) - 'a' + 'A' : to_lower(*c)));
    buffer_add_string(&completions->found, suffix);
    buffer_add_char(&completions->found, '\0');
    completions->count++;
}

void offer_all(struct completions *completions, const char *const *keywords, const char *suffix)
{
    for (; keywords && *keywords; keywords++)
        offer(completions, *keywords, suffix);
}

/* Until its dot has been typed a class offers only its requests and its fail_rate, which complete
 * to that dot, so that the list stays short. */
void offer_class_figures(struct completions *completions, const struct core *core,
                         const char *suffix)
{
    const struct classes *classes = core_classes(core);
    for (class_id each = 1; each < classes->count; each++) {
        const char *name = classes->of[each].name;
        const bool is_typed = completions->word.length > strlen(name);
        for (const column_id *id = class_columns; column_is_figure(*id); id++) {
            char word[sizeof(struct named_figure)];
            snprintf(word, sizeof word, "%s.%s%s", name, figure_table[*id].name, suffix);
            if (is_typed || *id == FIGURE_REQUESTS || *id == FIGURE_FAIL_RATE)
                offer_exact(completions, text_of(word));
        }
    }
}
