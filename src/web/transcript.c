#include "web/transcript.h"

#include "base/stopwatch.h"
#include "report/html/fragment.h"
#include "web/imports.h"
#include "web/json.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_PLACEMENTS = 200, COLUMNS = 100, ROWS = 60 };

#define PROGRESS_TIME (100 * MILLISECOND)

static struct transcript *transcript_of(struct host *host)
{
    return CONTAINER_OF(host, struct transcript, host);
}

/* Empties `html`. */
static struct buffer *begin_item(struct transcript *transcript, const char *kind,
                                 struct buffer *html)
{
    json_open(&transcript->json, NULL, '{');
    json_string(&transcript->json, "kind", kind);
    json_take(&transcript->json, "html", html);
    return &transcript->json;
}

static void send_item(struct transcript *transcript)
{
    json_close(&transcript->json, '}');
    page_hear(json_finish(&transcript->json));
}

static bool is_plain_word(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!is_letter(text.bytes[i]) && !is_digit(text.bytes[i]) && text.bytes[i] != '-')
            return false;
    return text.length > 0;
}

static void write_placement(struct buffer *json, const struct decision *decision)
{
    struct buffer why = {0};
    if (is_plain_word(decision->who.id))
        buffer_format(&why, "WHY %.*s", TEXT_ARGS(decision->who.id));
    else
        buffer_format(&why, "WHY request:%" PRIu64, decision->who.serial);
    json_take(json, "why", &why);
    json_number(json, "server", decision->server == NO_SERVER ? NAN : (double)decision->server);
    json_number(json, "from", decision->from == NO_SERVER ? NAN : (double)decision->from);
}

static void send_log(struct transcript *transcript)
{
    const struct decision *decision = transcript->deciding;
    struct buffer html = {.failed = transcript->log.failed};
    if (transcript->log.length > 0) {
        buffer_add_string(&html, "<pre class='log'>\n");
        html_write_text(buffer_text(&transcript->log), &html);
        buffer_add_string(&html, "</pre>\n");
    } else if (!decision && !html.failed) {
        return;
    }
    struct buffer *json = begin_item(transcript, decision ? "placement" : "log", &html);
    json_take(json, "text", &transcript->log);
    if (decision)
        write_placement(json, decision);
    transcript->deciding = NULL;
    send_item(transcript);
}

static void send_story(struct transcript *transcript)
{
    struct page *story = &transcript->story;
    if (story->turn != TURN_STORY)
        return;
    page_close_body(story);
    if (text_trim(buffer_text(&story->body)).length > 0 || story->body.failed) {
        begin_item(transcript, "story", &story->body);
        send_item(transcript);
    }
    page_free(story);
}

static void send_gathered(struct transcript *transcript)
{
    output_flush(&transcript->host.out);
    send_story(transcript);
    send_log(transcript);
}

static int drain(struct output *out, struct text text)
{
    struct transcript *transcript = CONTAINER_OF(out, struct transcript, host.out);
    if (text.length == 0)
        return 0;
    send_story(transcript);
    if (transcript->log.length >= OUTPUT_BYTES &&
        text_ends_with(buffer_text(&transcript->log), "\n"))
        send_log(transcript);
    buffer_add(&transcript->log, text);
    return 0;
}

static void send_message(struct transcript *transcript, const struct item *item)
{
    struct buffer html = {0};
    struct buffer text = {0};
    html_write_item(item, &html);
    message_write(&item->message, &text);
    struct buffer *json = begin_item(transcript, "message", &html);
    json_string(json, "level", message_level_names[item->message.level]);
    json_take(json, "text", &text);
    send_item(transcript);
}

static void add_story(struct transcript *transcript, const struct item *item)
{
    output_flush(&transcript->host.out);
    send_log(transcript);
    page_begin(&transcript->story, TURN_STORY, TEXT(""));
    page_add_item(&transcript->story, item);
}

static bool show_item(struct host *host, const struct item *item, enum format format,
                      struct error *error)
{
    static const char *const kinds[] = {
        [ITEM_TABLE] = "table", [ITEM_RECORD] = "table", [ITEM_PROSE] = "prose",
        [ITEM_TEXT] = "prose",  [ITEM_FILE] = "file",    [ITEM_CHART] = "chart"};
    struct transcript *transcript = transcript_of(host);
    struct buffer written = {0};
    if (item->is_story) {
        add_story(transcript, item);
    } else if (item->kind == ITEM_MESSAGE) {
        send_gathered(transcript);
        send_message(transcript, item);
    } else if (item->kind == ITEM_PRINT || (item->table && format != FORMAT_TEXT)) {
        item_write(item, format, &host->style, &written);
        if (!written.failed)
            output_write(&host->out, buffer_text(&written));
    } else {
        send_gathered(transcript);
        html_write_item(item, &written);
        if (!written.failed && written.length > 0) {
            begin_item(transcript, kinds[item->kind], &written);
            send_item(transcript);
        }
    }
    const bool shown = !written.failed || FAIL_MEMORY(error);
    buffer_free(&written);
    return shown;
}

static void show_line(struct host *host, const char *prompt, struct text line)
{
    struct transcript *transcript = transcript_of(host);
    struct buffer html = {0};
    send_gathered(transcript);
    buffer_add_string(&html, "<pre class='command'><span class='dim'>");
    html_write_text(text_of(prompt), &html);
    buffer_add_string(&html, "</span><kbd>");
    html_write_text(line, &html);
    buffer_add_string(&html, "</kbd></pre>\n");
    json_text(begin_item(transcript, "command", &html), "text", line);
    send_item(transcript);
}

/* Nothing can reach a worker while it works, so the engine stops one by ending it. */
static bool report_progress(struct progress *progress, double share)
{
    struct transcript *transcript = CONTAINER_OF(progress, struct transcript, host.progress);
    const micros now = stopwatch_now();
    if (now - transcript->last_progress >= PROGRESS_TIME) {
        transcript->last_progress = now;
        send_gathered(transcript);
        page_hear_progress(share);
    }
    return true;
}

void transcript_init(struct transcript *transcript)
{
    const struct style style = {
        .interactive = true, .reflows = true, .columns = COLUMNS, .rows = ROWS};
    *transcript = (struct transcript){.host = {.style = style,
                                               .message_style = style,
                                               .has_stage = true,
                                               .is_graphical = true,
                                               .has_person = true,
                                               .show = show_item,
                                               .show_line = show_line,
                                               .progress = {report_progress},
                                               .out.drain = drain}};
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    const struct log *log = CONTAINER_OF(sink, struct log, sink);
    struct transcript *transcript = transcript_of(log->host);
    const bool is_placement = !decision->who.generated && !log->quiet &&
                              log->format == FORMAT_TEXT &&
                              transcript->placements < MOST_PLACEMENTS;
    if (is_placement) {
        send_gathered(transcript);
        transcript->placements++;
        transcript->deciding = decision;
    }
    transcript->log_sink.decided(sink, core, decision);
    if (is_placement)
        send_gathered(transcript);
}

void transcript_follow(struct transcript *transcript, struct shell *shell)
{
    transcript->log_sink = shell->log.sink;
    shell->log.sink.decided = on_decided;
}

void transcript_flush(struct transcript *transcript)
{
    send_gathered(transcript);
    transcript->placements = 0;
}
