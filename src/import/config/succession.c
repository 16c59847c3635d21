#include "import/config/succession.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/name_set.h"

#include <stdlib.h>
#include <string.h>

enum likeness { IN_BOTH, IN_ADDRESS, IN_NAME, LIKENESS_COUNT };
enum { MOST_LISTED = 6, MOST_COLUMNS = 150 };

/* The servers that no seeker has found yet. Those with the same key are linked in a list. */
struct vacancies {
    struct name_set keys;
    struct buffer key;
    size_t *firsts; /* by key */
    size_t *nexts;  /* by server */
    bool *is_taken;
};

static bool find_key(struct vacancies *vacancies, enum likeness likeness, struct text name,
                     struct text address, uint32_t *number)
{
    if (text_ends_with(address, CONFIG_DEFAULT_PORT))
        address.length -= strlen(CONFIG_DEFAULT_PORT);
    buffer_clear(&vacancies->key);
    buffer_add(&vacancies->key, likeness == IN_ADDRESS ? TEXT("") : name);
    buffer_add_char(&vacancies->key, ' ');
    buffer_add(&vacancies->key, likeness == IN_NAME ? TEXT("") : address);
    return !vacancies->key.failed &&
           name_set_add(&vacancies->keys, buffer_text(&vacancies->key), number);
}

static bool match_by(struct vacancies *vacancies, enum likeness likeness,
                     const struct config *config, struct seeker *seekers, size_t count)
{
    uint32_t key = 0;
    for (size_t i = config->server_count; i-- > 0;) {
        const uint32_t known = vacancies->keys.count;
        const struct config_server *server = &config->servers[i];
        if (vacancies->is_taken[i])
            continue;
        if (!find_key(vacancies, likeness, text_of(server->name), text_of(server->address), &key))
            return false;
        vacancies->nexts[i] = key < known ? vacancies->firsts[key] : SIZE_MAX;
        vacancies->firsts[key] = i;
    }
    const uint32_t offered = vacancies->keys.count;
    for (struct seeker *seeker = seekers; seeker < seekers + count; seeker++) {
        if (seeker->found != SIZE_MAX)
            continue;
        if (!find_key(vacancies, likeness, seeker->name, seeker->address, &key))
            return false;
        if (key >= offered || vacancies->firsts[key] == SIZE_MAX)
            continue;
        seeker->found = vacancies->firsts[key];
        vacancies->firsts[key] = vacancies->nexts[seeker->found];
        vacancies->is_taken[seeker->found] = true;
    }
    return true;
}

bool succession_match(const struct config *config, struct seeker *seekers, size_t count)
{
    struct vacancies vacancies = {.firsts = memory_new(config->server_count, sizeof(size_t)),
                                  .nexts = memory_new(config->server_count, sizeof(size_t)),
                                  .is_taken = memory_new(config->server_count, sizeof(bool))};
    bool matched = vacancies.firsts && vacancies.nexts && vacancies.is_taken;
    for (size_t i = 0; i < count; i++)
        seekers[i].found = SIZE_MAX;
    for (enum likeness likeness = 0; matched && likeness < LIKENESS_COUNT; likeness++) {
        matched = match_by(&vacancies, likeness, config, seekers, count);
        name_set_free(&vacancies.keys);
        vacancies.keys = (struct name_set){0};
    }
    buffer_free(&vacancies.key);
    free(vacancies.firsts);
    free(vacancies.nexts);
    free(vacancies.is_taken);
    return matched;
}

/* Lists the lines of `own` that `others` lacks, and returns how many there are. */
static size_t write_own(struct text own, struct text others, char sign, struct buffer *out)
{
    struct name_set known = {0};
    uint32_t number = 0;
    size_t count = 0;
    for (struct text line; !out->failed && text_cut(others, '\n', &line, &others);)
        out->failed = line.length > 0 && !name_set_add(&known, line, &number);
    for (struct text line; !out->failed && text_cut(own, '\n', &line, &own);) {
        const uint32_t before = known.count;
        out->failed = line.length > 0 && !name_set_add(&known, line, &number);
        const struct text shown = display_prefix(line, MOST_COLUMNS);
        if (known.count > before && count++ < MOST_LISTED)
            buffer_format(out, "  %c %.*s%s\n", sign, TEXT_ARGS(shown),
                          shown.length < line.length ? "..." : "");
    }
    if (count > MOST_LISTED)
        buffer_format(out, "  %c and %zu more\n", sign, count - MOST_LISTED);
    name_set_free(&known);
    return count;
}

void succession_write_differences(const struct config *from, const struct config *to,
                                  struct buffer *out)
{
    const struct text before = buffer_text(&from->directives);
    const struct text after = buffer_text(&to->directives);
    const size_t gone = write_own(before, after, '-', out);
    if (gone + write_own(after, before, '+', out) == 0)
        buffer_format(out, "  the same directives%s\n",
                      text_equal(before, after) ? "" : ", in another order");
}
