/* A small pool: the clients, the balancer, and a lane to each server. */
#include "terminal/stage/drawing.h"

#include "base/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { BOX_COLUMNS = 12, BOX_ROWS = 6, NUMBER_COLUMNS = 4, TRUTH_COLUMNS = 10, MOST_COLUMNS = 150 };

/* Where the parts stand: columns from left to right, and then rows. */
struct plan {
    int32_t balancer;
    int32_t bus;
    int32_t server;
    int32_t workers;
    int32_t waiting;
    int32_t truth;

    int32_t top;
    int32_t pitch;  /* from one server to the next; with 1, answers come back on the same row */
    int32_t middle; /* of the wire out; the wire back is below it */
};

static struct plan plan_for(const struct drawing *drawing, struct rows rows)
{
    const int32_t count = (int32_t)drawing->frame->server_count;
    const int32_t spare = (LESSER(drawing->canvas.columns, MOST_COLUMNS) - 80) / 7;
    struct plan plan = {.balancer = BOX_COLUMNS + 4 + spare,
                        .pitch = LESSER(rows.count / count, 3)};
    plan.bus = plan.balancer + BOX_COLUMNS + 1;
    plan.server = plan.bus + 7 + 2 * spare;
    plan.workers = plan.server + NUMBER_COLUMNS;
    plan.waiting = plan.workers + 9 + spare;
    plan.truth = plan.waiting + 13 + 2 * spare;
    const int32_t height = (count - 1) * plan.pitch + LESSER(plan.pitch, 2);
    plan.top = rows.top + (rows.count - height + 1) / 2;
    plan.middle = rows.top + (rows.count - 1) / 2;
    return plan;
}

static int32_t row_of(const struct plan *plan, server_id server, bool is_back)
{
    return plan->top + (int32_t)server * plan->pitch + (is_back && plan->pitch > 1);
}

static void draw_wire(struct drawing *drawing, int32_t row, int32_t from, int32_t to)
{
    for (int32_t column = from; column < to; column++)
        canvas_write(&drawing->canvas, row, column, COLOUR_DIM, glyph(drawing, "─", "-"));
}

static void draw_box(struct drawing *drawing, int32_t top, int32_t left, const char *title)
{
    static const char *const sides[][2] = {{"╭", "╮"}, {"│", "│"}, {"╰", "╯"}};
    for (int32_t row = 0; row < BOX_ROWS; row++) {
        const size_t kind = row == 0 ? 0 : row < BOX_ROWS - 1 ? 1 : 2;
        if (kind != 1)
            draw_wire(drawing, top + row, left, left + BOX_COLUMNS);
        for (int32_t side = 0; side < 2; side++)
            canvas_write(&drawing->canvas, top + row, left + side * (BOX_COLUMNS - 1), COLOUR_DIM,
                         glyph(drawing, sides[kind][side], kind == 1 ? "|" : "+"));
    }
    draw_text(drawing, top + 1, left + 2, COLOUR_BOLD, "%s", title);
}

/* The marks for a queue. In the first half of the room each stands for one request. From there on,
 * each doubles the count. */
static int32_t queue_length(uint32_t count, int32_t room)
{
    const int32_t even = room / 2;
    return count <= (uint32_t)even ? (int32_t)count
                                   : LESSER(even + (int32_t)ceil(log2((double)count / even)), room);
}

static void draw_clients(struct drawing *drawing, int32_t top)
{
    const struct frame *frame = drawing->frame;
    const double arrived = frame->seconds[FRAME_SECONDS - 1].arrived;
    draw_box(drawing, top, 0, "clients");
    if (!isnan(arrived) && !frame->counts_steps)
        draw_text(drawing, top + 2, 2, COLOUR_NONE, "%s/s", frame_count(arrived).text);
    draw_text(drawing, top + 3, 1, COLOUR_NONE, "%*s%s open", frame->open < 10000, "",
              frame_count(frame->open).text);
    if (frame->backing_off > 0)
        draw_text(drawing, top + 4, 1, COLOUR_YELLOW, "%*s%s wait", frame->backing_off < 10000, "",
                  frame_count(frame->backing_off).text);
}

static void draw_balancer(struct drawing *drawing, int32_t top, int32_t left)
{
    const struct frame *frame = drawing->frame;
    draw_box(drawing, top, left, "balancer");
    draw_text(drawing, top + 2, left + 1 + (frame->queued < 1000),
              frame->queued > 0 ? COLOUR_NONE : COLOUR_DIM, "queue%s%s",
              frame->queued < 10000 ? " " : "", frame_count(frame->queued).text);
    draw_symbols(drawing, top + 3, left + 2, SYMBOL_WAITS,
                 queue_length(frame->queued, BOX_COLUMNS - 4));
    if (frame->panics)
        draw_text(drawing, top + 4, left + 2, COLOUR_RED, "panic");
    else if (frame->balancers > 1)
        draw_text(drawing, top + 4, left + 1, COLOUR_DIM, "%*s%" PRIu32 " in all",
                  frame->balancers < 100, "", LESSER(frame->balancers, 999U));
}

static void draw_wires(struct drawing *drawing, const struct plan *plan)
{
    /* By the bits up, down, left and right. */
    static const char *const joints[16] = {"│", "│", "│", "│", "─", "╯", "╮", "┤",
                                           "─", "╰", "╭", "├", "─", "┴", "┬", "┼"};
    const uint32_t count = drawing->frame->server_count;
    const int32_t first = LESSER(plan->top, plan->middle);
    const int32_t last = GREATER(row_of(plan, count - 1, true), plan->middle + 1);
    for (int32_t row = first; row <= last; row++) {
        const int32_t below_top = row - plan->top;
        const bool is_wire = row == plan->middle || row == plan->middle + 1;
        const bool is_lane = below_top >= 0 && below_top / plan->pitch < (int32_t)count &&
                             below_top % plan->pitch < 2;
        const int joint = (row > first) | (row < last) << 1 | is_wire << 2 | is_lane << 3;
        if (is_wire) {
            draw_wire(drawing, row, BOX_COLUMNS, plan->balancer);
            draw_wire(drawing, row, plan->balancer + BOX_COLUMNS, plan->bus);
        }
        draw_wire(drawing, row, plan->bus + 1, is_lane ? plan->server - 1 : 0);
        canvas_write(&drawing->canvas, row, plan->bus, COLOUR_DIM,
                     glyph(drawing, joints[joint], joint < 4 ? "|" : "+"));
    }
}

/* A request goes along the wire, steps to the bus, follows that to its lane, and goes along the
 * lane. An answer goes the same way backwards. */
static void draw_flight(struct drawing *drawing, const struct plan *plan,
                        const struct flight *flight)
{
    const bool is_back = flight->kind >= FLIGHT_SUCCESS;
    const bool has_server = flight->server < drawing->frame->server_count;
    const int32_t wire = plan->balancer - BOX_COLUMNS;
    const int32_t start = plan->middle + is_back;
    const int32_t lane = has_server ? row_of(plan, flight->server, is_back) : start;
    const int32_t bus = abs(lane - start);
    const int32_t length = wire + (has_server ? 1 + bus + plan->server - 1 - plan->bus : 0);
    const int32_t gone = LESSER((int32_t)(flight->share * length), length - 1);
    const int32_t step = is_back ? length - 1 - gone : gone;
    const int32_t along = LESSER(GREATER(step - wire - 1, 0), bus);
    const int32_t column = step < wire ? BOX_COLUMNS + step : plan->bus + step - wire - 1 - along;
    draw_symbols(drawing, start + (lane > start ? along : -along), column,
                 (enum symbol)(SYMBOL_FLIGHT + flight->kind), 1);
}

/* Some of `marks` for `part` of `whole`: at least one for any, and not all unless it is all. */
static int32_t marks_for(uint32_t part, uint32_t whole, int32_t marks)
{
    if (part == 0 || part >= whole)
        return part == 0 ? 0 : marks;
    return GREATER(LESSER((int32_t)lround((double)part / whole * marks), marks - 1),
                   LESSER(marks, 1));
}

/* A symbol for each worker, spaced out if there is room; or else a bar. */
static void draw_workers(struct drawing *drawing, int32_t row, int32_t column, int32_t room,
                         const struct frame_server *server)
{
    const uint32_t slots = LESSER(server->workers, server->capacity);
    const bool is_bounded = slots != UNLIMITED;
    const int32_t all = (int32_t)LESSER(slots, (uint32_t)room);
    const int32_t busy =
        is_bounded ? marks_for(server->working, slots, all) : queue_length(server->working, room);
    const int32_t abandoned = marks_for(server->abandoned_working, server->working, busy);
    for (int32_t i = 0; i < (is_bounded ? all : busy); i++)
        draw_symbols(drawing, row, column + i * (2 * all <= room ? 2 : 1),
                     i < busy - abandoned ? SYMBOL_BUSY
                     : i < busy           ? SYMBOL_ABANDONED
                                          : SYMBOL_IDLE,
                     1);
}

/* The oldest stand next to the workers, and those are the ones that are abandoned. */
static int32_t draw_waiting(struct drawing *drawing, int32_t row, int32_t column, int32_t room,
                            const struct frame_server *server)
{
    const int32_t length = queue_length(server->waiting, room);
    const int32_t abandoned = marks_for(server->abandoned_waiting, server->waiting, length);
    return draw_symbols(drawing, row,
                        draw_symbols(drawing, row, column, SYMBOL_ABANDONED, abandoned),
                        SYMBOL_WAITS, length - abandoned);
}

static void draw_numbers(struct drawing *drawing, const struct plan *plan, int32_t row,
                         const struct frame_server *server)
{
    const uint32_t abandoned = server->abandoned_working + server->abandoned_waiting;
    const uint32_t slots = LESSER(server->workers, server->capacity);
    int32_t column =
        draw_text(drawing, row, plan->workers, COLOUR_DIM, "%s", frame_count(server->working).text);
    if (slots != UNLIMITED)
        column = draw_text(drawing, row, column, COLOUR_DIM, "%s%s", slots < 100 ? " of " : "/",
                           frame_count(slots).text);
    column = GREATER(column + 1, plan->waiting);
    if (server->waiting > 0)
        column = 1 + draw_text(drawing, row, column, COLOUR_DIM, "%s%s",
                               frame_count(server->waiting).text, abandoned > 0 ? "," : "");
    if (abandoned > 0)
        column = 1 + draw_text(drawing, row, column, COLOUR_MAGENTA, "%s abandoned",
                               frame_count(abandoned).text);
    /* The name goes below what is true of the server, or as near to that as it fits. */
    const int32_t rightmost =
        drawing->canvas.columns - (int32_t)display_width(text_of(server->name));
    if (column <= rightmost)
        draw_text(drawing, row, GREATER(column, LESSER(plan->truth, rightmost)), COLOUR_DIM, "%s",
                  server->name);
}

static void draw_server(struct drawing *drawing, const struct plan *plan, server_id id)
{
    enum { COUNT_COLUMNS = 6 };
    const struct frame *frame = drawing->frame;
    const struct frame_server *server = &frame->servers[id];
    const int32_t row = row_of(plan, id, false);
    const int32_t room = plan->truth - plan->waiting - 1;
    draw_symbols(drawing, row, plan->server - 1, SYMBOL_CHOSEN, id == frame->chosen);
    draw_text(drawing, row, plan->server,
              server->fault         ? COLOUR_RED
              : id == frame->chosen ? COLOUR_BOLD
                                    : COLOUR_NONE,
              "%2" PRIu32, frame->first_number + id);
    draw_workers(drawing, row, plan->workers, plan->waiting - plan->workers - 1, server);
    const int32_t end = draw_waiting(drawing, row, plan->waiting,
                                     plan->pitch > 1 ? room : room - COUNT_COLUMNS, server);
    if (plan->pitch > 1)
        draw_numbers(drawing, plan, row + 1, server);
    else if (server->waiting > 0)
        draw_text(drawing, row, end + 1, COLOUR_DIM, "%s", frame_count(server->waiting).text);
    draw_text(drawing, row, plan->truth, truth_colour(server), "%s", frame_truth(server).text);
    draw_text(drawing, row, plan->truth + TRUTH_COLUMNS, belief_colour(server), "%s",
              frame_belief(server).text);
}

void draw_pool(struct drawing *drawing, struct rows rows)
{
    const struct frame *frame = drawing->frame;
    const struct plan plan = plan_for(drawing, (struct rows){rows.top + 1, rows.count - 1});
    const int32_t headings = plan.top - 1;
    draw_text(drawing, headings, plan.workers - 7, COLOUR_DIM, "server");
    draw_text(drawing, headings, plan.workers, COLOUR_DIM, "workers");
    draw_text(drawing, headings, plan.waiting, COLOUR_DIM, "waiting");
    draw_text(drawing, headings, plan.truth, COLOUR_DIM, "%-*s%s", TRUTH_COLUMNS, "truly",
              "believed");
    draw_clients(drawing, plan.middle - 2);
    draw_balancer(drawing, plan.middle - 2, plan.balancer);
    draw_wires(drawing, &plan);
    for (uint32_t i = 0; i < frame->flight_count; i++)
        draw_flight(drawing, &plan, &frame->flights[i]);
    for (server_id id = 0; id < frame->server_count; id++)
        draw_server(drawing, &plan, id);
}
