#include "terminal/stage/stage.h"

#include "base/stopwatch.h"
#include "shell/loop.h"
#include "shell/viewing.h"
#include "terminal/signals.h"
#include "terminal/stage/typing.h"

#include <unistd.h>

/* A little over 30 a second, of which the simulation may take most. */
#define FRAME_TIME (30 * MILLISECOND)
#define WORK_TIME (24 * MILLISECOND)

#define PAGE_KEYS ": types a command; any other key goes back"

struct stage {
    struct shell *shell;
    struct console *console;
    struct viewer *viewer;
    enum { SHOWS_POOL, SHOWS_HELP, SHOWS_REPLY } page;
    int32_t first_line; /* of the reply */
    int32_t reply_lines;
    bool is_typing;
    struct typing typing;
    bool is_over;
    micros last_tick; /* in real time; 0 while the clock stands */
};

/* The clock stands still while somebody reads or types. */
static bool is_running(const struct stage *stage)
{
    return stage->page == SHOWS_POOL && !stage->is_typing && !stage->viewer->is_paused;
}

static bool draw(struct stage *stage, struct error *error)
{
    const struct style *style = &stage->console->host.style;
    struct drawing drawing = {.frame = viewer_frame(stage->viewer), .unicode = style->unicode};
    const int32_t last_row = (int32_t)style->rows - 1;
    if (!drawing.frame ||
        !canvas_init(&drawing.canvas, (int32_t)style->rows, (int32_t)style->columns))
        return FAIL_MEMORY(error);
    if (stage->page == SHOWS_POOL)
        draw_frame(&drawing);
    else if (stage->page == SHOWS_HELP)
        draw_help(&drawing);
    else
        stage->reply_lines = draw_lines(&drawing, (struct rows){0, last_row},
                                        viewing_reply(stage->shell), stage->first_line);
    if (stage->page != SHOWS_POOL)
        draw_whole_row(&drawing, last_row, COLOUR_CYAN,
                       text_of(stage->page == SHOWS_REPLY && stage->reply_lines > last_row
                                   ? "Up and Down scroll; " PAGE_KEYS
                                   : PAGE_KEYS));
    const int32_t cursor = stage->is_typing ? typing_draw(&stage->typing, &drawing) : -1;
    screen_show(&drawing.canvas, style, cursor);
    canvas_free(&drawing.canvas);
    return true;
}

static void take_typed(struct stage *stage, screen_key key)
{
    const enum typing_step step = typing_take(&stage->typing, stage->shell, key);
    stage->is_typing = step == TYPING_GOES_ON;
    if (step != TYPING_ENTERED)
        return;
    stage->is_over = !viewing_command(stage->shell, buffer_text(&stage->typing.last));
    stage->page = viewing_reply(stage->shell).length > 0 ? SHOWS_REPLY : SHOWS_POOL;
    stage->first_line = 0;
}

static void take_on_page(struct stage *stage, screen_key key)
{
    const int32_t rows = (int32_t)stage->console->host.style.rows - 1;
    const int32_t step = key == SCREEN_UP          ? -1
                         : key == SCREEN_DOWN      ? 1
                         : key == SCREEN_PAGE_UP   ? -rows
                         : key == SCREEN_PAGE_DOWN ? rows
                                                   : 0;
    if (step == 0 || stage->page == SHOWS_HELP)
        stage->page = SHOWS_POOL;
    else
        stage->first_line = GREATER(LESSER(stage->first_line + step, stage->reply_lines - rows), 0);
}

static void take_on_pool(struct stage *stage, screen_key key)
{
    enum { CONTROL_D = 4 };
    static const struct {
        screen_key key;
        enum viewer_action action;
    } keys[] = {
        {' ', VIEWER_PAUSE},
        {'.', VIEWER_STEP},
        {SCREEN_LEFT, VIEWER_BACK},
        {SCREEN_RIGHT, VIEWER_ON},
        {'<', VIEWER_SLOWER},
        {'>', VIEWER_FASTER},
        {SCREEN_UP, VIEWER_CHOOSE_PREVIOUS},
        {SCREEN_DOWN, VIEWER_CHOOSE_NEXT},
        {'c', VIEWER_CRASH},
        {'h', VIEWER_HANG},
        {'s', VIEWER_SLOW},
        {'e', VIEWER_ERRORS},
        {'a', VIEWER_ADD},
        {'d', VIEWER_DRAIN},
        {'+', VIEWER_MORE},
        {'=', VIEWER_MORE},
        {'-', VIEWER_LESS},
        {'p', VIEWER_POLICY},
    };
    stage->is_over = key == 'q' || key == CONTROL_D;
    stage->page = key == '?' ? SHOWS_HELP : SHOWS_POOL;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].key == key)
            viewer_act(stage->viewer, keys[i].action);
}

/* Input that is ready and gives no key is a terminal that has gone. What follows the last key is
 * left for the prompt. */
static void take_keys(struct stage *stage)
{
    screen_key key = screen_read_key();
    stage->is_over = key == SCREEN_NO_KEY;
    for (; key != SCREEN_NO_KEY; key = stage->is_over ? SCREEN_NO_KEY : screen_read_key()) {
        if (stage->is_typing)
            take_typed(stage, key);
        else if (key == ':')
            stage->is_typing = true;
        else if (stage->page == SHOWS_POOL)
            take_on_pool(stage, key);
        else
            take_on_page(stage, key);
    }
}

static bool enter(struct stage *stage, struct error *error)
{
    console_detect(stage->console);
    stage->last_tick = 0;
    stage->console->is_staged =
        screen_enter(&stage->console->host.style, stage->console->host.has_person, error);
    signals_unblock();
    return stage->console->is_staged;
}

static void leave(struct stage *stage)
{
    if (stage->console->is_staged)
        screen_leave();
    stage->console->is_staged = false;
}

/* Waits until the next frame is due, or for good while the clock stands. */
static bool wait_and_react(struct stage *stage, struct error *error)
{
    struct host *host = &stage->console->host;
    const micros most =
        is_running(stage) ? GREATER(stage->last_tick + FRAME_TIME - stopwatch_now(), 0) : FOREVER;
    const enum wake wake = signals_wait(host->has_person ? STDIN_FILENO : -1, most);
    if (wake == WAKE_INPUT) {
        take_keys(stage);
    } else if (wake == WAKE_RESIZED) {
        console_detect(stage->console);
        screen_resize(&host->style);
    } else if (wake == WAKE_ENDING) {
        leave(stage);
        signals_pass_on();
        return enter(stage, error);
    } else if (wake == WAKE_CANCELLED && stage->is_typing) {
        host->cancelled = stage->is_typing = false;
        buffer_clear(&stage->typing.line);
    } else if (wake != WAKE_TIME) {
        stage->is_over = true;
    }
    return true;
}

static void tick(struct stage *stage)
{
    const micros now = stopwatch_now();
    if (is_running(stage) && !stage->is_over && stage->last_tick != 0)
        viewer_tick(stage->viewer, now - stage->last_tick, now + WORK_TIME);
    stage->last_tick = is_running(stage) ? now : 0;
    /* Without keys, nobody could end a pause. */
    stage->is_over = stage->is_over || stage->viewer->has_ended ||
                     (stage->viewer->is_paused && !stage->console->host.has_person);
}

void stage_run(struct shell *shell, struct console *console)
{
    struct stage stage = {.shell = shell, .console = console, .viewer = viewing_viewer(shell)};
    struct error error;
    signals_catch(&console->host);
    bool fine = enter(&stage, &error);
    for (tick(&stage); fine && !stage.is_over; tick(&stage))
        fine = draw(&stage, &error) && wait_and_react(&stage, &error);
    leave(&stage);
    signals_release();
    typing_free(&stage.typing);
    loop_close_view(shell, fine ? NULL : &error);
}
