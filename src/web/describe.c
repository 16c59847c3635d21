#include "web/describe.h"

#include "core/policy/policy.h"
#include "report/html/style_sheet.h"
#include "scenario/script.h"
#include "shell/commands/teach/lesson.h"
#include "shell/loop.h"
#include "teach/lessons.h"
#include "web/json.h"

#include <math.h>

enum { MOST_SERVERS = 1000, MOST_CHOICES = 12 };

void describe_about(struct buffer *out, const struct shell *shell)
{
    struct buffer style = {0};
    html_write_style(&style);
    json_open(out, NULL, '{');
    json_take(out, "style", &style);
    json_open(out, "lessons", '[');
    for (uint32_t number = 1; number <= lesson_count(); number++) {
        struct error why_not;
        if (!lesson_can_run(number, &why_not))
            continue;
        json_open(out, NULL, '{');
        json_number(out, "number", number);
        json_text(out, "title", lesson_title(number));
        json_close(out, '}');
    }
    json_close(out, ']');
    json_open(out, "policies", '[');
    for (const struct policy *const *policy = policies; *policy; policy++)
        if (policy_is_offered(*policy, core_settings(shell_core(shell))))
            json_string(out, NULL, (*policy)->name);
    json_close(out, ']');
    json_close(out, '}');
}

static void describe_question(struct buffer *out, const struct question *question,
                              const struct core *core)
{
    static const char *const kinds[] = {
        [QUESTION_DECISION] = "server", [QUESTION_CONNECTION] = "server",
        [QUESTION_FIGURE] = "number",   [QUESTION_CHOICE] = "choice",
        [QUESTION_BEST] = "row",        [QUESTION_NONE] = "none"};
    const bool wants_server =
        question->kind == QUESTION_DECISION || question->kind == QUESTION_CONNECTION;
    struct buffer form = {0};
    if (question->kind != QUESTION_NONE)
        answer_write_form(question, &form);
    json_open(out, "question", '{');
    json_string(out, "kind", kinds[question->kind]);
    json_take(out, "form", &form);
    json_open(out, "choices", '[');
    if (question->kind == QUESTION_CHOICE) {
        for (struct text rest = text_of(question->offered), choice; rest.length > 0;) {
            text_cut(rest, '|', &choice, &rest);
            json_text(out, NULL, choice);
        }
    } else if (wants_server && core_servers(core) <= MOST_CHOICES) {
        for (server_id id = 0; id < core_servers(core); id++)
            json_string(out, NULL, real_text(core_number(core, id)).text);
        json_string(out, NULL, "none");
    }
    json_close(out, ']');
    json_close(out, '}');
}

static const char *mode_of(const struct shell *shell)
{
    if (shell->viewing)
        return "view";
    if (shell->consent.is_awaited)
        return "consent";
    if (loop_is_in_problem(shell))
        return "problem";
    return shell->source == shell->pause.prompt ? "question" : "command";
}

void describe_state(struct buffer *out, const struct shell *shell)
{
    const char *mode = mode_of(shell);
    json_open(out, NULL, '{');
    json_string(out, "mode", mode);
    json_string(out, "prompt", (shell->viewing ? shell_prompt(shell) : loop_prompt(shell)).text);
    json_bool(out, "inLesson", shell_in_lesson(shell));
    if (strcmp(mode, "question") == 0)
        describe_question(out, &shell->pause.question, shell_core(shell));
    else
        json_string(out, "question", NULL);
    json_close(out, '}');
}

static void describe_server(struct buffer *out, const struct frame_server *server, uint32_t number)
{
    static const char *const states[] = {
        [SERVER_UP] = "up", [SERVER_DRAINING] = "draining", [SERVER_DOWN] = "down"};
    json_open(out, NULL, '{');
    json_number(out, "number", number);
    json_string(out, "name", server->name);
    json_number(out, "capacity", server->capacity > MAX_CAPACITY ? NAN : (double)server->capacity);
    json_number(out, "workers", server->workers > MAX_CAPACITY ? NAN : (double)server->workers);
    json_number(out, "working", server->working);
    json_number(out, "waiting", server->waiting);
    json_number(out, "abandonedWorking", server->abandoned_working);
    json_number(out, "abandonedWaiting", server->abandoned_waiting);
    json_string(out, "state", states[server->state]);
    json_string(out, "fault", fault_names[server->fault]);
    json_number(out, "faultDegree", server->fault_degree);
    json_number(out, "speedShare", server->speed_share);
    json_bool(out, "believedDown", server->believed_down);
    json_bool(out, "ejected", server->ejected);
    json_bool(out, "backup", server->backup);
    json_string(out, "truth", frame_truth(server).text);
    json_string(out, "belief", frame_belief(server).text);
    json_bool(out, "isDeceived", frame_is_deceived(server));
    json_close(out, '}');
}

static void describe_past(struct buffer *out, const struct frame *frame, bool has_seconds)
{
    static const char *const kinds[] = {[FLIGHT_REQUEST] = "request",
                                        [FLIGHT_RETRY] = "retry",
                                        [FLIGHT_SUCCESS] = "success",
                                        [FLIGHT_FAILURE] = "failure"};
    static const char *const tones[] = {
        [EVENT_PLAIN] = "plain", [EVENT_BAD] = "bad", [EVENT_GOOD] = "good"};
    json_open(out, "flights", '[');
    for (uint32_t i = 0; i < frame->flight_count; i++) {
        const struct flight *flight = &frame->flights[i];
        json_open(out, NULL, '{');
        json_string(out, "kind", kinds[flight->kind]);
        json_number(out, "server", flight->server == NO_SERVER ? NAN : (double)flight->server);
        json_number(out, "share", flight->share);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_open(out, "seconds", '[');
    for (uint32_t i = 0; has_seconds && i < FRAME_SECONDS; i++) {
        json_open(out, NULL, '{');
        json_number(out, "arrived", frame->seconds[i].arrived);
        json_number(out, "succeeded", frame->seconds[i].succeeded);
        json_number(out, "failed", frame->seconds[i].failed);
        json_number(out, "p99", frame->seconds[i].p99);
        json_close(out, '}');
    }
    json_close(out, ']');
    json_open(out, "events", '[');
    for (uint32_t i = 0; i < frame->event_count; i++) {
        json_open(out, NULL, '{');
        json_number(out, "time", micros_to_seconds(frame->events[i].time));
        json_string(out, "tone", tones[frame->events[i].tone]);
        json_string(out, "text", frame->events[i].text);
        json_close(out, '}');
    }
    json_close(out, ']');
}

void describe_frame(struct buffer *out, const struct frame *frame, const struct core *core,
                    const struct viewer *viewer)
{
    json_open(out, "frame", '{');
    json_bool(out, "isLive", frame->is_live);
    json_bool(out, "countsSteps", frame->counts_steps);
    json_bool(out, "isPaused", frame->is_paused);
    json_bool(out, "hasEnded", viewer && viewer->has_ended);
    json_number(out, "start", viewer ? micros_to_seconds(viewer->start) : 0);
    json_number(out, "now", micros_to_seconds(frame->now));
    json_number(out, "end", micros_to_seconds(frame->end));
    json_string(out, "clock", frame_clock(frame->now).text);
    json_number(out, "speed", frame->speed);
    json_number(out, "laggingSpeed", frame->lagging_speed);
    json_number(out, "demand", core_settings(core)->demand);
    json_string(out, "verdict", frame->verdict);
    json_string(out, "policy", core_settings(core)->policy->name);
    json_string(out, "settings", frame->settings);
    json_string(out, "notice", frame->notice);
    json_number(out, "open", frame->open);
    json_number(out, "backingOff", frame->backing_off);
    json_number(out, "queued", frame->queued);
    json_number(out, "balancers", frame->balancers);
    json_bool(out, "panics", frame->panics);
    json_number(out, "serverCount", frame->server_count);
    json_open(out, "servers", '[');
    for (server_id id = 0; id < frame->server_count && id < MOST_SERVERS; id++)
        describe_server(out, &frame->servers[id], frame->first_number + id);
    json_close(out, ']');
    describe_past(out, frame, viewer != NULL);
    json_close(out, '}');
}
