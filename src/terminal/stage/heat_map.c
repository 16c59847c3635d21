/* A large pool: a cell for each server, or for each few if there are more than cells. */
#include "terminal/stage/drawing.h"

#include <inttypes.h>
#include <math.h>

enum { LEVELS = 5, MOST_WIDTH = 10, WIRE_COLUMNS = 8 };

struct shade {
    const char *unicode;
    const char *ascii;
    enum colour colour;
};

/* The last is for a server on which requests wait. */
static const struct shade loads[LEVELS + 1] = {{"·", ".", COLOUR_DIM},   {"░", ":", COLOUR_GREEN},
                                               {"▒", "-", COLOUR_GREEN}, {"▓", "+", COLOUR_GREEN},
                                               {"█", "#", COLOUR_GREEN}, {"▮", "=", COLOUR_YELLOW}};

/* A capital for as long as the balancer has not found out. A server that has stopped refuses as one
 * that has crashed does, and shares its letter. */
static const char *fault_letter(enum fault_kind kind, bool is_found_out)
{
    switch (kind) {
    case FAULT_CRASH:
    case FAULT_STOP:
        return is_found_out ? "c" : "C";
    case FAULT_HANG:
        return is_found_out ? "h" : "H";
    case FAULT_SLOW:
        return is_found_out ? "s" : "S";
    case FAULT_ERRORS:
        return is_found_out ? "e" : "E";
    case FAULT_OFF:
        break;
    }
    return "";
}

static uint32_t level_of(const struct frame_server *server, uint32_t highest)
{
    const uint32_t slots = LESSER(server->workers, server->capacity);
    const double share =
        (double)server->working / GREATER(slots == UNLIMITED ? highest : slots, 1U);
    if (server->waiting > 0 || server->working == 0)
        return server->waiting > 0 ? LEVELS : 0;
    return share >= 1 ? LEVELS - 1 : 1 + (uint32_t)(share * (LEVELS - 2));
}

static bool is_out(const struct frame_server *server)
{
    return server->state != SERVER_UP || server->believed_down || server->ejected;
}

/* Of several servers, a cell shows the one that matters most. */
static uint32_t rank_of(const struct frame_server *server, uint32_t highest)
{
    if (server->fault != FAULT_OFF || is_out(server))
        return LEVELS + (server->fault != FAULT_OFF ? 3 : 2);
    return server->abandoned_working > 0 ? LEVELS + 1 : level_of(server, highest);
}

static void draw_cell(struct drawing *drawing, int32_t row, int32_t column,
                      const struct frame_server *server, uint32_t highest)
{
    const struct shade *shade = &loads[level_of(server, highest)];
    if (server->fault != FAULT_OFF)
        canvas_write(&drawing->canvas, row, column, COLOUR_RED,
                     fault_letter(server->fault, is_out(server)));
    else if (is_out(server))
        canvas_write(&drawing->canvas, row, column, COLOUR_BLUE, "_");
    else if (server->abandoned_working > 0)
        canvas_write(&drawing->canvas, row, column, COLOUR_MAGENTA, "%");
    else
        canvas_write(&drawing->canvas, row, column, shade->colour,
                     glyph(drawing, shade->unicode, shade->ascii));
}

/* Requests go right on the first half of their way, and on the second if they reach a server. */
static int32_t draw_wire(struct drawing *drawing, int32_t row, int32_t column, bool is_second)
{
    const struct frame *frame = drawing->frame;
    enum { ONE_IN = 6 };
    for (int32_t i = 0; i < WIRE_COLUMNS; i++)
        canvas_write(&drawing->canvas, row, column + 1 + i, COLOUR_DIM, glyph(drawing, "─", "-"));
    for (const struct flight *flight = frame->flights;
         flight < frame->flights + frame->flight_count; flight++) {
        const double way = flight->kind >= FLIGHT_SUCCESS ? 1 - flight->share : flight->share;
        const double along = flight->server == NO_SERVER ? way - is_second : 2 * way - is_second;
        if (along >= 0 && along < 1 &&
            (flight->server == NO_SERVER || flight->server % ONE_IN == 0 ||
             flight->kind == FLIGHT_FAILURE))
            draw_symbols(drawing, row, column + 1 + (int32_t)(along * WIRE_COLUMNS),
                         (enum symbol)(SYMBOL_FLIGHT + flight->kind), 1);
    }
    return column + WIRE_COLUMNS + 2;
}

static void draw_flow(struct drawing *drawing, int32_t row, uint32_t in_a_cell)
{
    const struct frame *frame = drawing->frame;
    const double arrived = frame->seconds[FRAME_SECONDS - 1].arrived;
    int32_t column = draw_text(drawing, row, 0, COLOUR_NONE, "clients %5s/s",
                               frame_count(isnan(arrived) ? 0 : arrived).text);
    const bool has_wires = drawing->canvas.columns >= 80;
    column = has_wires ? draw_wire(drawing, row, column, false) : column + 1;
    column = draw_text(drawing, row, column, frame->panics ? COLOUR_RED : COLOUR_NONE, "%s %s %-5s",
                       has_wires ? "balancer," : "", frame->panics ? "panic" : "queue",
                       frame_count(frame->queued).text);
    if (has_wires)
        column = draw_wire(drawing, row, column, true);
    column =
        draw_text(drawing, row, column, COLOUR_NONE, "%" PRIu32 " servers", frame->server_count);
    if (in_a_cell > 1)
        draw_text(drawing, row, column, COLOUR_DIM, ", %" PRIu32 " a cell", in_a_cell);
}

static void draw_chosen(struct drawing *drawing, int32_t row)
{
    const struct frame *frame = drawing->frame;
    const struct frame_server *server = &frame->servers[frame->chosen];
    const uint32_t abandoned = server->abandoned_working + server->abandoned_waiting;
    int32_t column = draw_symbols(drawing, row, 0, SYMBOL_CHOSEN, 1);
    column = draw_text(drawing, row, column + 1, COLOUR_BOLD,
                       "server %" PRIu32 "%s%s:", frame->first_number + frame->chosen,
                       server->name[0] ? " " : "", server->name);
    column =
        draw_text(drawing, row, column + 1, truth_colour(server), "%s;", frame_truth(server).text);
    column = draw_text(drawing, row, column + 1, belief_colour(server), "believed %s;",
                       frame_belief(server).text);
    column = draw_text(drawing, row, column + 1, COLOUR_NONE, "%s at work, %s waiting",
                       frame_count(server->working).text, frame_count(server->waiting).text);
    if (abandoned > 0)
        draw_text(drawing, row, column, COLOUR_MAGENTA, ", %s abandoned",
                  frame_count(abandoned).text);
}

void draw_heat_legend(struct drawing *drawing, int32_t row, int32_t column)
{
    column = draw_text(drawing, row, column, COLOUR_DIM, "idle ");
    for (const struct shade *shade = loads; shade <= loads + LEVELS; shade++) {
        if (shade == loads + LEVELS)
            column = draw_text(drawing, row, column, COLOUR_DIM, " full  ");
        column = canvas_write(&drawing->canvas, row, column, shade->colour,
                              glyph(drawing, shade->unicode, shade->ascii));
    }
    draw_text(drawing, row, column, COLOUR_DIM,
              " queue  %% abandoned  _ out  C H S E broken, c h s e found out");
}

/* The largest cells that fit. From a width of 3 they have a gap to the right, and from 4 below. */
struct grid {
    uint32_t width;
    uint32_t height;
    uint32_t across;
    uint32_t in_a_cell;
};

static struct grid grid_for(uint32_t count, uint32_t columns, uint32_t rows)
{
    for (uint32_t width = MOST_WIDTH;; width--) {
        const struct grid grid = {width, 1 + width / 4, columns / width, 1};
        const uint32_t cells = grid.across * (rows / grid.height);
        if (cells >= count || width == 1)
            return (struct grid){grid.width, grid.height, grid.across, (count - 1) / cells + 1};
    }
}

void draw_heat_map(struct drawing *drawing, struct rows rows)
{
    const struct frame *frame = drawing->frame;
    const uint32_t count = frame->server_count;
    const uint32_t columns = (uint32_t)drawing->canvas.columns;
    /* The legend gives way if then each server has a cell. */
    const uint32_t most_rows = (uint32_t)rows.count - 2;
    const bool has_legend = count <= columns * (most_rows - 1) || count > columns * most_rows;
    const struct grid grid = grid_for(count, columns, most_rows - has_legend);
    uint32_t highest = 1;
    for (server_id id = 0; id < count; id++)
        highest = GREATER(highest, frame->servers[id].working);

    draw_flow(drawing, rows.top, grid.in_a_cell);
    for (uint32_t cell = 0, first = 0; first < count; cell++, first += grid.in_a_cell) {
        const struct frame_server *shown = &frame->servers[first];
        const int32_t top =
            rows.top + 1 + (int32_t)(cell / grid.across * grid.height) + (grid.height > 1);
        const int32_t left = (int32_t)(cell % grid.across * grid.width);
        const int32_t width = (int32_t)grid.width - (grid.width > 2);
        for (server_id id = first + 1; id < LESSER(first + grid.in_a_cell, count); id++)
            shown = rank_of(&frame->servers[id], highest) > rank_of(shown, highest)
                        ? &frame->servers[id]
                        : shown;
        for (int32_t i = 0; i < width * (int32_t)GREATER(grid.height - 1, 1U); i++)
            draw_cell(drawing, top + i / width, left + i % width, shown, highest);
        const bool is_chosen = frame->chosen >= first && frame->chosen < first + grid.in_a_cell;
        if (is_chosen && (width > 1 || shown->fault == FAULT_OFF))
            draw_symbols(drawing, top, left, SYMBOL_CHOSEN, 1);
    }
    if (has_legend)
        draw_heat_legend(drawing, rows.top + rows.count - 2, 0);
    draw_chosen(drawing, rows.top + rows.count - 1);
}
