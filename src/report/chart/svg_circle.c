/* A circle of coloured arcs, with what has moved inside it, the objects outside, and a legend. */
#include "report/chart/svg.h"

#include "report/chart/circle.h"

#include <math.h>
#include <stdio.h>

enum {
    CENTRE_X = 430,
    CENTRE_Y = 405,
    RADIUS = 225,
    BAND = 44,
    MOVED_RADIUS = 180,
    MOVED_BAND = 14,
    OBJECT_RADIUS = 262,
    LEGEND_X = 890,
    LEGEND_STEP = 28,
    LONGEST_NAME = 12,
};

static const char *colour_of(uint8_t owner)
{
    return owner == CIRCLE_NOBODY   ? "#F3F3F3"
           : owner == CIRCLE_OTHERS ? "#C8C8C8"
                                    : svg_colour(owner);
}

static double x_at(double place, double radius)
{
    return CENTRE_X + radius * sin(place * CIRCLE_TURN);
}

static double y_at(double place, double radius)
{
    return CENTRE_Y - radius * cos(place * CIRCLE_TURN);
}

/* In two halves, as one arc of SVG cannot be the whole circle. */
static void draw_arc(struct buffer *out, size_t first, size_t end, int32_t radius, int32_t width,
                     const char *colour)
{
    const double from = (double)first / CIRCLE_SLICES;
    const double to = (double)end / CIRCLE_SLICES;
    buffer_format(out, "<path d='M%.2f %.2f", x_at(from, radius), y_at(from, radius));
    for (uint32_t half = 1; half <= 2; half++) {
        const double place = from + (to - from) * half / 2;
        buffer_format(out, "A%d %d 0 0 1 %.2f %.2f", radius, radius, x_at(place, radius),
                      y_at(place, radius));
    }
    buffer_format(out, "' stroke='%s' stroke-width='%d'/>\n", colour, width);
}

static void draw_slices(struct buffer *out, const struct circle_slice *slices)
{
    for (size_t end = 1, owned = 0, alike = 0; end <= CIRCLE_SLICES; end++) {
        if (end == CIRCLE_SLICES || slices[end].owner != slices[owned].owner) {
            draw_arc(out, owned, end, RADIUS, BAND, colour_of(slices[owned].owner));
            owned = end;
        }
        if (end == CIRCLE_SLICES || slices[end].has_moved != slices[alike].has_moved) {
            if (slices[alike].has_moved)
                draw_arc(out, alike, end, MOVED_RADIUS, MOVED_BAND, SVG_INK);
            alike = end;
        }
    }
}

static void draw_point(struct buffer *out, double x, double y, const char *colour)
{
    buffer_format(out,
                  "<circle cx='%.1f' cy='%.1f' r='9' fill='%s' stroke='white' stroke-width='3'/>\n",
                  x, y, colour);
}

static void draw_object(struct buffer *out, double x, double y, const char *colour)
{
    buffer_format(out, "<path d='M%.1f %.1fm0 -7l7 7l-7 7l-7 -7z' fill='%s'/>\n", x, y, colour);
}

/* A name that would cover an earlier one is left out. */
static void name_objects(struct buffer *out, const struct circle *circle)
{
    enum { HEIGHT = 18, WIDTH = 110, AWAY = 16 };
    struct svg_text written[CIRCLE_MAX_NAMED];
    size_t count = 0;
    for (size_t i = 0; i < circle->object_count; i++) {
        const double place = circle->objects[i].place;
        const struct svg_text where = {.x = x_at(place, OBJECT_RADIUS + AWAY),
                                       .y = y_at(place, OBJECT_RADIUS + AWAY) + 6,
                                       .font = FONT_NOTE,
                                       .anchor = place < 0.5 ? ANCHOR_START : ANCHOR_END};
        bool is_free = true;
        for (const struct svg_text *other = written; other < written + count; other++)
            is_free =
                is_free && (other->anchor != where.anchor || fabs(other->y - where.y) > HEIGHT ||
                            fabs(other->x - where.x) > WIDTH);
        if (!is_free)
            continue;
        svg_words(out, where, circle->objects[i].name, LONGEST_NAME);
        written[count++] = where;
    }
}

/* Writes an entry's words, and returns the height of its key. */
static double write_entry(struct slide *slide, const char *words, int32_t columns)
{
    enum { KEY_WIDTH = 22, RISE = 6 };
    slide->top += LEGEND_STEP;
    svg_words(slide->out,
              (struct svg_text){.x = LEGEND_X + KEY_WIDTH, .y = slide->top, .font = FONT_NOTE},
              words, columns);
    return slide->top - RISE;
}

static void draw_legend(struct slide *slide, const struct circle *circle)
{
    enum { LONGEST_ENTRY = 32, LONGEST_OWNER = 20 };
    struct buffer *out = slide->out;
    slide->top = CENTRE_Y - LEGEND_STEP * ((double)circle->owner_count + 3) / 2;
    for (uint8_t i = 0; i < circle->owner_count; i++) {
        char share[32];
        snprintf(share, sizeof share, "%.1f%%", 100 * circle->owners[i].share);
        const double y = write_entry(slide, circle->owners[i].name, LONGEST_OWNER);
        svg_box(out, LEGEND_X - 10, y - 10, 20, 20, colour_of(i));
        svg_words(
            out,
            (struct svg_text){
                .x = slide->right - 20, .y = slide->top, .font = FONT_NOTE, .anchor = ANCHOR_END},
            share, LONGEST_ENTRY);
    }
    if (circle->point_count > 0)
        draw_point(out, LEGEND_X, write_entry(slide, "a server's point", LONGEST_ENTRY), SVG_GREY);
    if (circle->object_count > 0)
        draw_object(out, LEGEND_X, write_entry(slide, circle->objects_label, LONGEST_ENTRY),
                    SVG_GREY);
    if (circle->moved_label[0])
        svg_box(out, LEGEND_X - 10, write_entry(slide, circle->moved_label, LONGEST_ENTRY) - 5, 20,
                10, SVG_INK);
}

void slide_circle(struct slide *slide)
{
    const struct circle *circle = slide->chart->circle;
    draw_slices(slide->out, circle->slices);
    for (const struct circle_spot *point = circle->points;
         point < circle->points + circle->point_count; point++)
        draw_point(slide->out, x_at(point->place, RADIUS), y_at(point->place, RADIUS),
                   colour_of(point->owner));
    for (const struct circle_spot *object = circle->objects;
         object < circle->objects + circle->object_count; object++)
        draw_object(slide->out, x_at(object->place, OBJECT_RADIUS),
                    y_at(object->place, OBJECT_RADIUS), colour_of(object->owner));
    if (circle->object_count <= CIRCLE_MAX_NAMED)
        name_objects(slide->out, circle);
    draw_legend(slide, circle);
}
