#include "base/regex.h"

static bool make_room_for_match(struct regex *regex)
{
    regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
    regex->spans = regex->match ? pcre2_get_ovector_pointer(regex->match) : NULL;
    return regex->match != NULL;
}

bool regex_compile(struct regex *regex, struct text pattern, struct error *error)
{
    int code = 0;
    PCRE2_SIZE place = 0;
    PCRE2_UCHAR why[200];
    if (regex->code)
        return true;
    regex->code = pcre2_compile((PCRE2_SPTR)pattern.bytes, pattern.length,
                                PCRE2_DOTALL | PCRE2_NEVER_UTF, &code, &place, NULL);
    if (!regex->code) {
        pcre2_get_error_message(code, why, sizeof why);
        return FAIL_AT(error, text_after(pattern, place), "pattern=: %s", (const char *)why);
    }
    return make_room_for_match(regex) || FAIL_MEMORY(error);
}

bool regex_copy(struct regex *copy, const struct regex *regex)
{
    *copy = (struct regex){.code = pcre2_code_copy(regex->code)};
    return copy->code && make_room_for_match(copy);
}

void regex_free(struct regex *regex)
{
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    *regex = (struct regex){0};
}

bool regex_match(struct regex *regex, struct text text)
{
    enum { WORTH_MACHINE_CODE = 100 };
    if (!regex->native && ++regex->uses == WORTH_MACHINE_CODE)
        regex->native = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    regex->subject = text.bytes;
    regex->status = (regex->native ? pcre2_jit_match : pcre2_match)(
        regex->code, (PCRE2_SPTR)text.bytes, text.length, 0, 0, regex->match, NULL);
    if (regex->status == PCRE2_ERROR_JIT_STACKLIMIT)
        regex->status = pcre2_match(regex->code, (PCRE2_SPTR)text.bytes, text.length, 0,
                                    PCRE2_NO_JIT, regex->match, NULL);
    return regex->status > 0;
}

size_t regex_names(const struct regex *regex, struct text *names, size_t room)
{
    const size_t count = LESSER(pcre2_get_ovector_count(regex->match) - 1, room);
    uint32_t entries = 0;
    uint32_t size = 0;
    PCRE2_SPTR entry = NULL; /* two bytes of a group's number, and then its name */
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &entries);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);
    for (size_t i = 0; i < count; i++)
        names[i] = TEXT("");
    for (; entries > 0; entries--, entry += size) {
        const size_t group = (size_t)entry[0] << 8 | entry[1];
        if (group <= count)
            names[group - 1] = text_of((const char *)entry + 2);
    }
    return count;
}
