#include "live/reel.h"

#include "base/memory.h"
#include "core/inspect.h"
#include "scenario/encoding.h"
#include "scenario/scenario.h"

/* Copies are this many steps of work apart at least, which is a few hundredths of a second. */
enum { STEPS_BETWEEN_COPIES = 1 << 17 };

static void drop_copy(struct reel *reel, size_t index)
{
    player_free(&reel->copies[index]->player);
    free(reel->copies[index]);
    for (reel->copy_count--; index < reel->copy_count; index++)
        reel->copies[index] = reel->copies[index + 1];
}

void reel_free(struct reel *reel)
{
    while (reel->copy_count > 0)
        drop_copy(reel, 0);
    player_free(&reel->at.player);
    buffer_free(&reel->entries);
    buffer_free(&reel->key_entries);
    free(reel->keys);
}

/* The copy whose loss leaves the smallest gap for its age, so the recent past stays at hand. */
static size_t least_needed_copy(const struct reel *reel)
{
    size_t least = 0;
    double least_share = INFINITY;
    for (size_t i = 0; i + 1 < reel->copy_count; i++) {
        const micros gap =
            reel->copies[i + 1]->player.now - (i > 0 ? reel->copies[i - 1]->player.now : 0);
        const double share =
            (double)gap / (double)(llabs(reel_now(reel) - reel->copies[i]->player.now) + 1);
        if (share < least_share) {
            least = i;
            least_share = share;
        }
    }
    return least;
}

/* Without memory for a copy, winding back only takes longer. */
static void consider_copy(struct reel *reel)
{
    const struct position *last = reel->copy_count > 0 ? reel->copies[reel->copy_count - 1] : NULL;
    const uint64_t due =
        (last ? core_steps(last->player.simulation.core) : 0) +
        GREATER((uint64_t)STEPS_BETWEEN_COPIES, 4 * core_copy_steps(reel_core(reel)));
    struct error unneeded;
    if (core_steps(reel_core(reel)) < due || (last && last->player.now >= reel_now(reel)))
        return;
    if (reel->copy_count == REEL_MAX_COPIES)
        drop_copy(reel, least_needed_copy(reel));
    struct position *copy = memory_new(1, sizeof *copy);
    if (!copy)
        return;
    *copy = reel->at;
    if (player_copy(&copy->player, &reel->at.player, &unneeded))
        reel->copies[reel->copy_count++] = copy;
    else
        free(copy);
}

/* The last copy at or before the time, or NULL. */
static const struct position *copy_for(const struct reel *reel, micros time)
{
    size_t count = reel->copy_count;
    while (count > 0 && reel->copies[count - 1]->player.now > time)
        count--;
    return count > 0 ? reel->copies[count - 1] : NULL;
}

static bool start_from(struct reel *reel, const struct position *copy, struct error *error)
{
    struct position *at = &reel->at;
    player_free(&at->player);
    at->keys_done = copy ? copy->keys_done : 0;
    if (copy)
        at->recorder = copy->recorder;
    else
        recorder_init(&at->recorder);
    if (!(copy ? player_copy(&at->player, &copy->player, error)
               : player_start(&at->player, buffer_text(&reel->entries), reel->counts_steps,
                              reel->hash_seed, error)))
        return false;
    core_listen(at->player.simulation.core, &at->recorder.sink);
    return true;
}

/* A key may lie beyond the end of the scenario, and then the clock is let run on to it. */
static bool advance(struct reel *reel, micros until, bool is_for_key, struct error *error)
{
    struct player *player = &reel->at.player;
    struct recorder *recorder = &reel->at.recorder;
    recorder->flight_time = reel->flight_time;
    recorder->is_dense = reel->is_dense;
    do {
        const micros next = reel->counts_steps ? LESSER(player_next_due(player), until) : until;
        if (reel->counts_steps && !player_has_ended(player))
            recorder_move_to(recorder, next);
        if (!player_advance(player, next, reel->progress, error))
            return false;
    } while (player->now < until && !player_has_ended(player));
    if (is_for_key && player->now < until && !reel->counts_steps) {
        core_set_horizon(player->simulation.core, until);
        if (!core_advance(player->simulation.core, until, reel->progress, error))
            return false;
        player->now = until;
    }
    recorder_move_to(recorder, player->now);
    return true;
}

static struct text key_bytes(const struct reel *reel, size_t index)
{
    const size_t start = index > 0 ? reel->keys[index - 1].end : 0;
    return (struct text){reel->key_entries.bytes + start, reel->keys[index].end - start};
}

/* It is scheduled just before its time, so that it takes its turn within that instant as it will in
 * the scenario that reel_write makes. */
static bool apply_key(struct reel *reel, struct error *error)
{
    struct position *at = &reel->at;
    struct key_press *key = &reel->keys[at->keys_done];
    struct entry_reader reader = {.bytes = key_bytes(reel, at->keys_done)};
    struct entry *entry = entry_read(&reader);
    if (!advance(reel, key->time - !reel->counts_steps, true, error))
        return false;
    key->before = at->player.offset;
    at->keys_done++;
    simulation_hash_keys(&at->player.simulation, entry);
    return simulation_run(&at->player.simulation, entry, reel->progress, error) &&
           advance(reel, key->time, true, error);
}

static bool wind_on(struct reel *reel, micros time, struct error *error)
{
    while (reel->at.keys_done < reel->key_count && reel->keys[reel->at.keys_done].time <= time)
        if (!apply_key(reel, error))
            return false;
    return advance(reel, time, reel->at.keys_done < reel->key_count, error);
}

bool reel_wind(struct reel *reel, micros time, struct error *error)
{
    enum { PARTS = 4 };
    const struct position *copy = copy_for(reel, time);
    const bool goes_on =
        reel_core(reel) && reel_now(reel) <= time && !(copy && copy->player.now > reel_now(reel));
    bool wound = goes_on || start_from(reel, copy, error);
    /* A long way leaves copies behind, closer together towards its end. */
    for (bool is_there = false; wound && !is_there;) {
        const micros left = time - reel_now(reel);
        const micros next = time - (left > SECOND ? left / PARTS * (PARTS - 1) : 0);
        wound = wind_on(reel, next, error);
        is_there = next == time || reel_has_ended(reel);
        if (wound)
            consider_copy(reel);
    }
    if (!wound)
        player_free(&reel->at.player);
    return wound;
}

bool reel_has_ended(const struct reel *reel)
{
    return player_has_ended(&reel->at.player) && reel->at.keys_done == reel->key_count;
}

bool reel_step(struct reel *reel, struct error *error)
{
    enum { MOST_SILENT = 1000 }; /* such as the time-out of a try that has ended */
    const uint64_t told = reel->at.recorder.event_count;
    bool wound = true;
    for (int i = 0; wound && i < MOST_SILENT && reel->at.recorder.event_count == told; i++) {
        const micros key =
            reel->at.keys_done < reel->key_count ? reel->keys[reel->at.keys_done].time : FOREVER;
        const micros due = LESSER(player_next_due(&reel->at.player), key);
        if (due == FOREVER)
            break;
        reel->at.recorder.tells_all = true;
        wound = wind_on(reel, due, error);
        reel->at.recorder.tells_all = false;
    }
    if (!wound)
        player_free(&reel->at.player);
    return wound;
}

micros reel_key_time(const struct reel *reel)
{
    return reel->counts_steps ? reel_now(reel) : (reel_now(reel) / MILLISECOND + 1) * MILLISECOND;
}

static void keep_keys(struct reel *reel, size_t count)
{
    reel->key_count = count;
    reel->key_entries.length = count > 0 ? reel->keys[count - 1].end : 0;
    reel->key_entries.failed = false;
}

bool reel_press(struct reel *reel, struct entry entry, struct error *error)
{
    const micros time = reel_key_time(reel);
    const size_t earlier = reel->at.keys_done;
    if (!RESERVE(reel->keys, reel->key_capacity, earlier + 1) ||
        !buffer_reserve(&reel->key_entries, encoding_bound(&entry))) {
        reel->key_entries.failed = false;
        return FAIL_MEMORY(error);
    }
    if (!reel->counts_steps) {
        const micros asked = entry.at.time + (entry.at.from_now ? reel_now(reel) : 0);
        entry.at = (struct moment){.time = entry.is_scheduled ? GREATER(asked, time) : time};
        entry.is_scheduled = true;
        if (entry.kind == ENTRY_SET)
            entry.scope = SCOPE_BOTH; /* as AT gives it */
    }
    keep_keys(reel, earlier);
    scenario_add(&reel->key_entries, &entry);
    reel->keys[reel->key_count++] =
        (struct key_press){.time = time, .end = reel->key_entries.length};
    while (reel->copy_count > 0 && reel->copies[reel->copy_count - 1]->player.now >= time)
        drop_copy(reel, reel->copy_count - 1);
    const bool wound = wind_on(reel, time, error);
    if (!wound) {
        keep_keys(reel, earlier);
        player_free(&reel->at.player);
    }
    return wound;
}

static void add_entries(struct buffer *out, struct text entries)
{
    struct entry_reader reader = {.bytes = entries};
    for (const struct entry *entry; (entry = entry_read(&reader));)
        if (entry->kind != ENTRY_MARK)
            scenario_add(out, entry);
}

void reel_write(const struct reel *reel, bool cut, struct buffer *out)
{
    const struct player *player = &reel->at.player;
    const char *entries = reel->entries.bytes;
    size_t written = 0;
    struct entry part;
    for (size_t i = 0; i < (cut ? reel->at.keys_done : reel->key_count); i++) {
        add_entries(out, text_between(entries + written, entries + reel->keys[i].before));
        add_entries(out, key_bytes(reel, i));
        written = reel->keys[i].before;
    }
    add_entries(out, text_between(entries + written,
                                  entries + (cut ? player->offset : reel->entries.length)));
    if (cut && player_part_run(player, &part))
        scenario_add(out, &part);
}
