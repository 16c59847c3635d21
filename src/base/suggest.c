#include "base/suggest.h"

#include "base/escape.h"

enum { LONGEST_WORD = 32 };

/* The Damerau-Levenshtein distance, ignoring case. Neither word is longer than LONGEST_WORD. */
static size_t edit_distance(struct text a, struct text b)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const char from = to_lower(a.bytes[i - 1]);
            const char to = to_lower(b.bytes[j - 1]);
            size_t best = LESSER(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = LESSER(best, cost[i - 1][j - 1] + (from != to));
            if (i > 1 && j > 1 && from == to_lower(b.bytes[j - 2]) &&
                to == to_lower(a.bytes[i - 2]))
                best = LESSER(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.length][b.length];
}

void suggestion_offer(struct suggestion *suggestion, const char *known)
{
    const struct text typed = suggestion->typed;
    const struct text word = text_of(known);
    if (typed.length > LONGEST_WORD || word.length > LONGEST_WORD)
        return;
    const size_t distance = edit_distance(typed, word);
    const size_t allowed = LESSER(typed.length, word.length) <= 5 ? 1 : 2;
    const bool abbreviates = typed.length >= 3 && typed.length + distance == word.length &&
                             edit_distance(typed, (struct text){known, typed.length}) == 0;
    if ((distance <= allowed || abbreviates) &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}

bool suggestion_append(const struct suggestion *suggestion, struct error *error)
{
    if (suggestion->best)
        error_append(error, "; did you mean %s?", suggestion->best);
    return suggestion->best != NULL;
}

bool keyword_parse(struct text word, const char *what, const char *const *keywords, size_t *index,
                   struct error *error)
{
    for (size_t i = 0; keywords[i]; i++) {
        if (text_is(word, keywords[i])) {
            *index = i;
            return true;
        }
    }
    struct suggestion suggestion = {.typed = word};
    for (size_t i = 0; keywords[i]; i++)
        suggestion_offer(&suggestion, keywords[i]);
    error_set(error, ERROR_INPUT, word.bytes, "unknown %s '%s'", what, show(word).text);
    if (!suggestion_append(&suggestion, error))
        for (size_t i = 0; keywords[i]; i++)
            error_append(error, "%s%s",
                         i == 0            ? "; use "
                         : keywords[i + 1] ? ", "
                                           : " or ",
                         keywords[i]);
    return false;
}
