#include "web/exports.h"

#include "base/stopwatch.h"
#include "scenario/encoding.h"
#include "scenario/script.h"
#include "shell/complete.h"
#include "shell/loop.h"
#include "shell/viewing.h"
#include "web/describe.h"
#include "web/imports.h"
#include "web/json.h"
#include "web/reports.h"
#include "web/transcript.h"

#include <math.h>
#include <sys/stat.h>

#define WORK_TIME (12 * MILLISECOND)

/* Between calls, a shell always waits: for a line, or for its view. */
static struct shell *shell;
static struct transcript transcript;
static struct reports reports;
static struct frame pool;
static struct buffer reply;

static void open_prompt(void)
{
    shell->quitting = shell->stopped = false;
    loop_open_prompt(shell);
    if (!loop_waits(shell))
        page_lack_memory();
}

static void hear_report(struct host *host, const struct call *call)
{
    (void)host;
    reports_add(&reports, shell, call);
}

const char *web_open(void)
{
    struct error error;
    umask(022); /* Emscripten's own would make files that cannot be read */
    transcript_init(&transcript);
    transcript.host.hear_report = hear_report;
    shell = shell_new(&transcript.host, RULES_RESTART, false, &error);
    if (!shell)
        page_lack_memory();
    transcript_follow(&transcript, shell);
    open_prompt();
    describe_about(&reply, shell);
    return json_finish(&reply);
}

const char *web_state(void)
{
    describe_state(&reply, shell);
    return json_finish(&reply);
}

static const char *end_run(void)
{
    struct error never;
    if (!loop_waits(shell)) {
        open_prompt();
        shell_note(shell, "to leave lbsh, close this page");
        shell_deliver(shell, &never);
    }
    transcript_flush(&transcript);
    return web_state();
}

/* A view takes one line at a time, and tells of a refusal in its notice. */
static struct text run_in_view(struct text lines)
{
    for (struct text line; shell->viewing && lines.length > 0;) {
        text_cut(lines, '\n', &line, &lines);
        if (!viewing_command(shell, line)) {
            loop_close_view(shell, NULL);
            continue;
        }
        const char *notice = viewing_viewer(shell)->frame.notice;
        struct error never;
        if (text_starts_with(text_of(notice), "error: ")) {
            shell_say(shell, &(struct message){LEVEL_ERROR, "",
                                               "error: ", notice + strlen("error: "), NULL});
            shell_deliver(shell, &never);
        }
    }
    return lines;
}

const char *web_run(const char *bytes, size_t length)
{
    struct text typed = {bytes, length};
    if (shell->viewing) {
        typed = run_in_view(typed);
        if (typed.length == 0 || !loop_waits(shell))
            return end_run();
    }
    loop_feed(shell, typed);
    return end_run();
}

const char *web_leave(void)
{
    if (shell->viewing) {
        loop_close_view(shell, NULL);
    } else if (shell->consent.is_awaited || shell->source == shell->pause.prompt) {
        loop_feed_end(shell);
    } else {
        transcript.host.cancelled = true;
        loop_feed(shell, TEXT(""));
    }
    return end_run();
}

const char *web_complete(const char *bytes, size_t length)
{
    struct completions completions = {.word = TEXT("")};
    if (!shell->consent.is_awaited)
        complete(shell, (struct text){bytes, length}, &completions);
    json_open(&reply, NULL, '{');
    json_text(&reply, "word", completions.word);
    json_bool(&reply, "files", completions.files);
    json_bool(&reply, "addsSpace", !completions.in_fields && !completions.within_command);
    json_open(&reply, "candidates", '[');
    for (struct text rest = buffer_text(&completions.found), one;
         text_cut(rest, '\0', &one, &rest);)
        json_text(&reply, NULL, one);
    json_close(&reply, ']');
    json_close(&reply, '}');
    buffer_free(&completions.found);
    return json_finish(&reply);
}

const char *web_script(void)
{
    struct replay scenario;
    struct buffer script = {0};
    struct error error;
    if (shell_scenario(shell, &scenario, &error) &&
        script_write_scenario(&script, scenario.entries, NULL, NULL, &error))
        json_take(&reply, NULL, &script);
    else
        json_string(&reply, NULL, NULL);
    return json_finish(&reply);
}

const char *web_reports(void)
{
    reports_drop_stale(&reports, shell);
    json_open(&reply, NULL, '[');
    for (struct text rest = buffer_text(&reports.commands), one; text_cut(rest, '\n', &one, &rest);)
        json_text(&reply, NULL, one);
    json_close(&reply, ']');
    return json_finish(&reply);
}

/* Views. */

static struct viewer *view(void)
{
    return shell->viewing ? viewing_viewer(shell) : NULL;
}

static size_t keys_done(void)
{
    return view() ? view()->reel.at.keys_done : 0;
}

static void write_last_key(const struct reel *reel)
{
    const size_t done = reel->at.keys_done;
    const size_t start = done > 1 ? reel->keys[done - 2].end : 0;
    struct entry_reader reader = {.bytes = text_after(buffer_text(&reel->key_entries), start)};
    struct buffer command = {0};
    script_write_entry(&command, entry_read(&reader), core_settings(reel_core(reel)));
    command.length -= text_ends_with(buffer_text(&command), "\n");
    json_take(&reply, "command", &command);
}

static const char *update(bool was_pressed)
{
    struct viewer *viewer = view();
    const struct core *core = viewer ? reel_core(&viewer->reel) : shell_core(shell);
    pool.is_paused = true;
    pool.now = pool.end = core_now(shell_core(shell));
    const struct frame *frame = NULL;
    if (viewer)
        frame = viewer_frame(viewer);
    else if (viewer_describe_pool(core, &pool))
        frame = &pool;
    if (!frame)
        page_lack_memory();
    json_open(&reply, NULL, '{');
    describe_frame(&reply, frame, core, viewer);
    if (viewer && was_pressed)
        write_last_key(&viewer->reel);
    else
        json_string(&reply, "command", NULL);
    json_close(&reply, '}');
    return json_finish(&reply);
}

static micros micros_of(double seconds)
{
    return micros_round(fmin(fmax(seconds * (double)SECOND, 0), (double)MICROS_MAX));
}

const char *web_pool(void)
{
    return update(false);
}

const char *web_tick(double elapsed)
{
    if (view() && !view()->is_paused)
        viewer_tick(view(), micros_of(elapsed), stopwatch_now() + WORK_TIME);
    return update(false);
}

const char *web_act(int32_t action)
{
    const size_t before = keys_done();
    if (view() && action >= 0 && action <= VIEWER_POLICY) {
        viewer_act(view(), (enum viewer_action)action);
        view()->has_ended = reel_core(&view()->reel) && reel_has_ended(&view()->reel);
    }
    return update(action >= VIEWER_CRASH && keys_done() > before);
}

const char *web_choose(int32_t server)
{
    if (view() && server >= 0)
        view()->chosen = (server_id)server;
    return update(false);
}

const char *web_set_speed(double speed)
{
    if (view())
        viewer_set_speed(view(), speed);
    return update(false);
}

const char *web_set_demand(double demand)
{
    const size_t before = keys_done();
    if (view())
        viewer_set_demand(view(), demand);
    return update(keys_done() > before);
}

const char *web_seek(double time)
{
    if (view())
        viewer_seek(view(), micros_of(time));
    return update(false);
}
