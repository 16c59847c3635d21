#include "shell/viewing.h"

#include "base/memory.h"
#include "scenario/encoding.h"
#include "scenario/scenario.h"
#include "shell/apply.h"
#include "shell/commands/import/held_file.h"
#include "shell/commands/look/play.h"
#include "shell/guest.h"
#include "shell/loop.h"

#include <inttypes.h>
#include <stdio.h>

struct viewing {
    struct viewer viewer;
    struct shown label;   /* for UNDO */
    struct entry traffic; /* of LIVE */
    size_t traffic_offset;
    bool is_reloaded; /* a typed command has made another scenario of it */

    /* Typed commands run there, on a copy of the scenario that ends where the view stands. */
    struct guest guest;
    uint64_t guest_end; /* of its journal, while it has that copy; or 0 */
    micros guest_time;
    size_t guest_keys;
    struct buffer reply;
};

struct viewer *viewing_viewer(const struct shell *shell)
{
    return &shell->viewing->viewer;
}

struct text viewing_reply(const struct shell *shell)
{
    return buffer_text(&shell->viewing->reply);
}

void viewing_free(struct shell *shell)
{
    if (!shell->viewing)
        return;
    guest_close(&shell->viewing->guest);
    viewer_free(&shell->viewing->viewer);
    buffer_free(&shell->viewing->reply);
    free(shell->viewing);
    shell->viewing = NULL;
}

/* The scenario of `from`, and after it LIVE's traffic. */
static bool load(struct viewing *viewing, struct shell *from, micros start, struct error *error)
{
    struct replay scenario;
    struct buffer entries = {0};
    if (!shell_scenario(from, &scenario, error))
        return false;
    buffer_add(&entries, scenario.entries);
    viewing->traffic_offset = entries.length;
    if (viewing->viewer.is_live)
        scenario_add(&entries, &viewing->traffic);
    return viewer_load(&viewing->viewer, &entries, start, error);
}

static struct viewing *open_view(struct shell *shell, const struct call *call, struct error *error)
{
    struct viewing *viewing = shell->viewing = memory_new(1, sizeof *viewing);
    if (!viewing) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    viewing->label = show(text_trim(call->line));
    viewing->viewer.origin = shell_origin(shell);
    viewing->viewer.end = core_now(shell_core(shell));
    viewing->viewer.reel.hash_seed = shell->hash_seed;
    viewing->viewer.reel.is_dense = shell->host->is_graphical;
    viewing->viewer.reel.progress = &shell->host->progress;
    return viewing;
}

static bool load_first(struct shell *shell, micros start, struct error *error)
{
    const bool loaded = load(shell->viewing, shell, start, error);
    if (!loaded)
        viewing_free(shell);
    return loaded;
}

bool viewing_open_play(struct shell *shell, const struct call *call, micros length,
                       struct error *error)
{
    struct replay scenario;
    if (!shell_scenario(shell, &scenario, error) || !open_view(shell, call, error))
        return false;
    struct viewer *viewer = viewing_viewer(shell);
    const struct step_count steps = player_count_steps(scenario.entries);
    micros start = core_tally(shell_core(shell))->since;
    viewer->reel.counts_steps = viewer->end == 0;
    if (viewer->reel.counts_steps) {
        start = steps.cleared * SECOND;
        viewer->end = start + steps.counted * SECOND;
    }
    viewer->speed = (double)(viewer->end - start) / (double)GREATER(length, 1);
    return load_first(shell, start, error);
}

bool viewing_open_live(struct shell *shell, const struct call *call, const struct entry *traffic,
                       double speed, struct error *error)
{
    struct viewing *viewing = open_view(shell, call, error);
    if (!viewing)
        return false;
    viewing->viewer.is_live = true;
    viewing->viewer.speed = speed;
    viewing->traffic = *traffic;
    viewing->traffic.origin = viewing->viewer.origin;
    return load_first(shell, viewing->viewer.end, error);
}

/* Gives `to` the reel's scenario, with its clock no earlier than `time`. */
static bool apply_reel(struct shell *to, const struct viewing *viewing, bool cut, micros time,
                       struct error *error)
{
    struct buffer entries = {0};
    const bool was_quiet = to->log.quiet;
    reel_write(&viewing->viewer.reel, cut, &entries);
    if (!apply_scenario(to, text_of(viewing->label.text), &entries, NULL, error))
        return false;
    const micros left = viewing->viewer.reel.counts_steps ? 0 : time - core_now(shell_core(to));
    to->log.quiet = true;
    const bool waited =
        left <= 0 || apply_entry(to, &(struct entry){.kind = ENTRY_WAIT, .wait = left}, error);
    to->log.quiet = was_quiet;
    to->log.generated_rerouted = to->log.generated_lost = 0;
    return waited;
}

/* Typed commands. */

static int collect_log(struct output *output, struct text text)
{
    buffer_add(&CONTAINER_OF(guest_of_output(output), struct viewing, guest)->reply, text);
    return 0;
}

static bool collect_item(struct host *host, const struct item *item, enum format format,
                         struct error *error)
{
    struct buffer *reply = &CONTAINER_OF(host, struct viewing, guest.host)->reply;
    struct buffer line = {0};
    output_flush(&host->out);
    if (item->kind == ITEM_MESSAGE) {
        message_write(&item->message, &line);
        style_wrap(&host->style, reply, buffer_text(&line), 0);
    } else {
        item_write(item, format, &host->style, reply);
    }
    const bool collected =
        item->kind == ITEM_MESSAGE || !reply->failed || host_fail_unfinished(host, error);
    buffer_free(&line);
    return collected;
}

static int pass_on_log(struct output *output, struct text text)
{
    output_write(&guest_of_output(output)->asker->host->out, text);
    return 0;
}

static bool pass_on_item(struct host *host, const struct item *item, enum format format,
                         struct error *error)
{
    struct host *outer = CONTAINER_OF(host, struct guest, host)->asker->host;
    output_flush(&host->out);
    return outer->show(outer, item, format, error);
}

static bool prepare_guest(struct shell *shell, struct error *error)
{
    struct viewing *viewing = shell->viewing;
    struct guest *guest = &viewing->guest;
    const struct reel *reel = &viewing->viewer.reel;
    guest->host.is_graphical = shell->host->is_graphical;
    guest->host.show = guest->host.is_graphical ? pass_on_item : collect_item;
    if (!guest->shell && !guest_open(guest, shell, error))
        return false;
    guest->host.out.drain = guest->host.is_graphical ? pass_on_log : collect_log;
    guest->host.style = guest->host.message_style = shell->host->style;
    if (viewing->guest_end == guest->shell->journal.end && viewing->guest_time == reel_now(reel) &&
        viewing->guest_keys == reel->at.keys_done)
        return true;
    viewing->guest_end = 0;
    guest_swap_belongings(guest);
    const bool applied = apply_reel(guest->shell, viewing, true, reel_now(reel), error);
    guest_swap_belongings(guest);
    viewing->guest_end = applied ? guest->shell->journal.end : 0;
    viewing->guest_time = reel_now(reel);
    viewing->guest_keys = reel->at.keys_done;
    guest->shell->changed = false;
    return applied;
}

/* A command that AT takes is given its time. Returns whether the line was to leave. */
static bool run_as_guest(struct viewing *viewing, struct text line)
{
    struct shell *shell = viewing->guest.shell;
    struct buffer typed = {0};
    struct text rest = line;
    struct text word;
    const struct command *command = word_take(&rest, &word) ? command_find(word) : NULL;
    if (command && command->can_be_scheduled && !viewing->viewer.reel.counts_steps &&
        (word_take(&rest, &word) || !command->writes))
        buffer_format(&typed, "AT %s ", micros_text(reel_key_time(&viewing->viewer.reel)).text);
    buffer_add(&typed, line);
    buffer_clear(&viewing->reply);
    guest_swap_belongings(&viewing->guest);
    loop_open_prompt(shell);
    if (loop_waits(shell))
        loop_feed(shell, typed.failed ? TEXT("") : buffer_text(&typed));
    if (shell->consent.is_awaited)
        shell_note(shell, "add overwrite=on to replace a file");
    while (loop_waits(shell))
        loop_feed_end(shell);
    guest_swap_belongings(&viewing->guest);
    buffer_free(&typed);
    viewing->guest.host.cancelled = viewing->guest.asker->host->cancelled = false;
    return shell->quitting;
}

/* Whether the reel can slip all these entries in, as it does those of the watcher's keys. */
static bool are_keys(const struct reel *reel, struct text entries)
{
    struct entry_reader reader = {.bytes = entries};
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        const bool is_instant = entry->kind == ENTRY_CONNECT || entry->kind == ENTRY_DISCONNECT ||
                                entry->kind == ENTRY_POOL || entry->kind == ENTRY_SET;
        if (entry->kind != ENTRY_MARK &&
            (reel->counts_steps ? !is_instant || entry->is_scheduled : !entry->is_scheduled))
            return false;
    }
    return true;
}

/* LIVE goes on from the guest's scenario, which has the keys so far among its own entries. */
static bool reload(struct shell *shell, struct error *error)
{
    struct viewing *viewing = shell->viewing;
    struct shell *guest = viewing->guest.shell;
    const struct player *player = &viewing->viewer.reel.at.player;
    struct traffic *traffic = &viewing->traffic.traffic;
    struct text recorded;
    if (player->offset > viewing->traffic_offset)
        return FAIL(error, "LIVE's traffic is over");
    if (!journal_scenario(&guest->journal, &recorded, error))
        return false;
    if (traffic->count == 0 && !traffic->ramps && !traffic->rates)
        traffic->span -= LESSER(player->now - player->entry_began, traffic->span - 1);
    held_files_adopt(shell, &guest->traces);
    viewing->is_reloaded = true;
    viewing->viewer.end = core_now(shell_core(guest));
    viewing->viewer.has_ended = !load(viewing, guest, viewing->viewer.end, error);
    return !viewing->viewer.has_ended;
}

/* Brings into the view whatever the command has changed. */
static bool take_changes(struct shell *shell, struct error *error)
{
    struct viewing *viewing = shell->viewing;
    struct viewer *viewer = &viewing->viewer;
    const struct journal *journal = &viewing->guest.shell->journal;
    const uint64_t from = viewing->guest_end;
    if (journal->end == from)
        return true;
    viewing->guest_end = 0;
    if (journal->end < from)
        return FAIL(error, "there is nothing to undo here; Left goes back in time, and UNDO "
                           "afterwards takes back all");
    if (journal->scenario >= from || journal->state != JOURNAL_RECORDING ||
        !are_keys(&viewer->reel, journal_between(journal, from, journal->end)))
        return viewer->is_live && viewer->reel.at.player.offset >= viewing->traffic_offset
                   ? reload(shell, error)
                   : FAIL(error,
                          "that cannot be put into the past; only the commands that AT takes can");
    held_files_adopt(shell, &viewing->guest.shell->traces);
    struct entry_reader reader = {.bytes = journal_between(journal, from, journal->end)};
    for (const struct entry *entry; (entry = entry_read(&reader));)
        if (entry->kind != ENTRY_MARK && !viewer_press(viewer, entry))
            break;
    return true;
}

/* The guest has nobody to ask, so a lesson would run through and leave its own scenario. */
static bool can_be_typed(struct text line, struct error *error)
{
    struct text word;
    const struct command *command = word_take(&line, &word) ? command_find(word) : NULL;
    return !command || !command->takes_over ||
           FAIL(error, "%s needs the prompt; q goes back there", command->name.bytes);
}

bool viewing_command(struct shell *shell, struct text line)
{
    struct viewing *viewing = shell->viewing;
    struct error error;
    viewer_notify(&viewing->viewer, "%s", "");
    viewing->viewer.has_halted = false;
    bool fine =
        can_be_typed(line, &error) &&
        (reel_core(&viewing->viewer.reel) ? prepare_guest(shell, &error) : FAIL_MEMORY(&error));
    if (fine && run_as_guest(viewing, line))
        return false;
    fine = fine && (!viewing->reply.failed || FAIL_MEMORY(&error)) && take_changes(shell, &error);
    struct text first;
    struct text rest;
    text_cut(buffer_text(&viewing->reply), '\n', &first, &rest);
    const bool is_short = rest.length == 0 && !text_contains(first, '\033');
    if (!fine)
        viewer_notify(&viewing->viewer, "error: %s", error.message);
    else if (is_short && first.length > 0)
        viewer_notify(&viewing->viewer, "%.*s", TEXT_ARGS(first));
    if (!fine || is_short)
        buffer_clear(&viewing->reply);
    shell->host->cancelled = false;
    return true;
}

/* Closing. */

/* The demand that + and - have set ends with the view. Otherwise later traffic would come at
 * another rate than the one it names. */
static bool restore_demand(struct shell *shell, double demand, struct error *error)
{
    const struct setting_change change = {.given.has[SETTING_DEMAND] = true,
                                          .values.demand = demand};
    return core_settings(shell_core(shell))->demand == demand ||
           apply_entry(shell,
                       &(struct entry){.kind = ENTRY_SET,
                                       .set = &change,
                                       .is_scheduled = true,
                                       .at.time = core_now(shell_core(shell))},
                       error);
}

static bool keep(struct shell *shell, struct error *error)
{
    struct viewing *viewing = shell->viewing;
    struct reel *reel = &viewing->viewer.reel;
    const double demand = core_settings(shell_core(shell))->demand;
    if (!reel_core(reel))
        return FAIL_MEMORY(error);
    /* What came before LIVE stays, however far it has been wound back; and so do keys pressed
     * there. */
    const bool is_before_live =
        viewing->viewer.is_live && reel->at.player.offset < viewing->traffic_offset;
    if (is_before_live) {
        reel->entries.length = viewing->traffic_offset;
        reel->key_count = reel->at.keys_done;
    }
    const bool cut = viewing->viewer.is_live && !is_before_live;
    const size_t keys = cut ? reel->at.keys_done : reel->key_count;
    if (keys == 0 && !viewing->is_reloaded &&
        (!cut || reel_now(reel) == core_now(shell_core(shell))))
        return true;
    if (!apply_reel(shell, viewing, cut,
                    cut        ? reel_now(reel)
                    : keys > 0 ? reel->keys[keys - 1].time
                               : 0,
                    error) ||
        !restore_demand(shell, demand, error))
        return false;
    shell_note(shell,
               "the clock is at %s, after %" PRIu64
               " requests. WHY, STATS, PLOT and COMPARE explore what happened; LIST shows it as a "
               "script, and UNDO takes it back",
               micros_rounded_text(core_now(shell_core(shell))).text,
               core_census(shell_core(shell)).requests);
    return true;
}

bool viewing_close(struct shell *shell, struct error *error)
{
    const struct viewer *viewer = viewing_viewer(shell);
    if (viewer->has_halted)
        shell_warn(shell, NULL, "%s", viewer->frame.notice);
    const bool closed = keep(shell, error) && (viewer->is_live || !viewer->has_ended ||
                                               play_add_last_frame(shell, error));
    viewing_free(shell);
    return closed;
}
