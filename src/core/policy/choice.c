#include "core/policy/choice.h"

#include "base/escape.h"
#include "base/memory.h"

#include <arpa/inet.h>
#include <inttypes.h>

bool policy_state_reserve(struct policy_state *state, const struct policy *policy, uint32_t servers)
{
    const size_t bytes = policy->own_bytes + servers * policy->bytes_per_server;
    if (bytes <= state->memory_bytes)
        return true;
    char *memory = memory_resize(state->memory, bytes, 1);
    if (!memory)
        return false;
    memset(memory + state->memory_bytes, 0, bytes - state->memory_bytes);
    state->memory = memory;
    state->memory_bytes = bytes;
    return true;
}

void policy_state_drop_index(struct policy_state *state)
{
    levels_free(&state->levels);
    free(state->index);
    state->index = NULL;
    state->index_bytes = state->covered = 0;
    state->ready = false;
}

void policy_state_restart(struct policy_state *state)
{
    policy_state_drop_index(state);
    if (state->memory)
        memset(state->memory, 0, state->memory_bytes);
}

/* The levels are left out: building them again costs no more than copying would. */
bool policy_state_copy(struct policy_state *copy, const struct policy_state *state)
{
    *copy = (struct policy_state){
        .random = state->random,
        .memory_bytes = state->memory_bytes,
        .ready = state->ready && state->index && !state->levels.links,
    };
    if (copy->ready) {
        copy->covered = state->covered;
        copy->recipe = state->recipe;
        copy->index_bytes = state->index_bytes;
        copy->index = memory_clone(state->index, state->index_bytes, state->index_bytes, 1);
    }
    if (state->memory)
        copy->memory = memory_clone(state->memory, state->memory_bytes, state->memory_bytes, 1);
    return (copy->index || !copy->ready) && (copy->memory || !state->memory);
}

void policy_state_free(struct policy_state *state)
{
    policy_state_drop_index(state);
    free(state->memory);
    *state = (struct policy_state){0};
}

void policy_table_follow(const struct choice *choice, server_id server, enum news news)
{
    (void)server;
    if (news != NEWS_OF_ROOM && news != NEWS_OF_LOAD)
        choice->state->ready = false;
}

server_id choice_fail(const struct choice *choice, const char *message)
{
    error_set(choice->effort->error, ERROR_HALTED, NULL, "%s: %s", choice->settings->policy->name,
              message);
    effort_fail(choice->effort);
    return NO_SERVER;
}

/* The ranks are kept in order, so that a draw among the rest can step over them. */
server_id choice_draw_another(const struct choice *choice, uint32_t *ranks, uint32_t count)
{
    uint32_t rank = random_below(&choice->state->random, choice->view->open.count - count);
    uint32_t place = 0;
    for (; place < count && ranks[place] <= rank; place++)
        rank++;
    memmove(&ranks[place + 1], &ranks[place], (count - place) * sizeof *ranks);
    ranks[place] = rank;
    return view_open_at(choice->view, rank);
}

struct text choice_key(const struct identity *who, struct numeral *spare)
{
    return who->object.length > 0
               ? who->object
               : text_between(spare->text, number_write(spare->text, who->serial));
}

size_t choice_key_address(struct text key, uint8_t bytes[IPV6_BYTES])
{
    char string[INET6_ADDRSTRLEN];
    if (key.length >= sizeof string || !(is_digit(key.bytes[0]) || text_contains(key, ':')))
        return 0;
    *text_copy(string, key) = '\0';
    if (inet_pton(AF_INET, string, bytes) == 1)
        return IPV4_BYTES;
    return inet_pton(AF_INET6, string, bytes) == 1 ? IPV6_BYTES : 0;
}

void choice_describe_key(const struct identity *who, struct buffer *out)
{
    if (who->object.length > 0)
        buffer_format(out, "%s hashes to", show(who->object).text);
    else
        buffer_format(out, "its serial number, %" PRIu64 ", hashes to", who->serial);
}

void choice_describe_draws(const struct choice *choice, const struct decision *decision,
                           struct buffer *out)
{
    const struct reason *reason = &decision->reason;
    const uint32_t kept = LESSER(reason->noted_count, (uint32_t)REASON_MAX_NOTED);
    buffer_add_string(out, "drew");
    for (uint32_t i = 0; i < kept; i++) {
        const server_id server = reason->noted[i];
        if (i > 0)
            buffer_add_string(out, i + 1 == reason->noted_count ? " and" : ",");
        buffer_format(out, " %" PRIu32 " (load %" PRIu32 ")", choice_number(choice, server),
                      choice->view->of[server].load);
    }
    if (kept < reason->noted_count)
        buffer_format(out, " and %" PRIu32 " more", reason->noted_count - kept);
}
