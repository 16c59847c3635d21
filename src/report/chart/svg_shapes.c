/* SVG's elements, in the figures' house style. */
#include "report/chart/svg.h"

static const struct {
    int32_t size;
    double column; /* the width of a character */
} fonts[] = {
    [FONT_TITLE] = {34, 21},  [FONT_LONG_TITLE] = {26, 16}, [FONT_SUBTITLE] = {21, 12},
    [FONT_LABEL] = {24, 14},  [FONT_TICK] = {21, 13},       [FONT_NOTE] = {18, 12},
    [FONT_SMALL] = {16, 9.5},
};

double svg_text_width(enum svg_font font, int32_t columns)
{
    return fonts[font].column * columns;
}

int32_t svg_columns(enum svg_font font, double width)
{
    return (int32_t)(width / fonts[font].column);
}

/* The first seven are Okabe and Ito's, which colour-blind readers can tell apart. */
const char *svg_colour(size_t hue)
{
    static const char *const colours[CHART_HUES] = {
        "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#8C6D31",
        "#E7298A", "#A50F15", "#7F9A00", "#1B3A6B", "#808080", "#6A3D9A", "#00A6B8", "#2F5D34",
    };
    return colours[hue];
}

void svg_content(struct buffer *out, const struct label *label)
{
    for (const char *c = label->shown.text; *c; c++) {
        if (*c == '<')
            buffer_add_string(out, "&lt;");
        else if (*c == '>')
            buffer_add_string(out, "&gt;");
        else if (*c == '&')
            buffer_add_string(out, "&amp;");
        else
            buffer_add_char(out, *c);
    }
}

void svg_text(struct buffer *out, struct svg_text where, const struct label *label)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    if (label->width == 0)
        return;
    buffer_format(out, "<text x='%.1f' y='%.1f' font-size='%d' text-anchor='%s' fill='%s'", where.x,
                  where.y, fonts[where.font].size, anchors[where.anchor],
                  where.ink ? where.ink : SVG_INK);
    if (where.font == FONT_TITLE || where.font == FONT_LONG_TITLE)
        buffer_add_string(out, " font-weight='bold'");
    if (where.angle != 0)
        buffer_format(out, " transform='rotate(%d %.1f %.1f)'", where.angle, where.x, where.y);
    buffer_add_char(out, '>');
    svg_content(out, label);
    buffer_add_string(out, "</text>\n");
}

void svg_words(struct buffer *out, struct svg_text where, const char *words, int32_t columns)
{
    const struct label label = label_fit(words, columns, true);
    svg_text(out, where, &label);
}

void svg_line(struct buffer *out, double x1, double y1, double x2, double y2, const char *colour,
              double width)
{
    buffer_format(out, "<path d='M%.1f %.1fL%.1f %.1f' stroke='%s' stroke-width='%g'/>\n", x1, y1,
                  x2, y2, colour, width);
}

void svg_box(struct buffer *out, double x, double y, double width, double height,
             const char *colour)
{
    buffer_format(out, "<rect x='%.2f' y='%.1f' width='%.2f' height='%.1f' fill='%s'/>\n", x, y,
                  width, height, colour);
}

void svg_end_line(const struct slide *slide, size_t series, double width)
{
    static const char *const dashes[CHART_MAX_SERIES] = {
        NULL, "9 4", "3 3", "12 3 3 3", "18 4", "2 7", "9 3 2 3 2 3", "6 10",
    };
    size_t alike = 0;
    for (size_t other = 0; other < series; other++)
        alike += chart_hue(slide->chart, other) == chart_hue(slide->chart, series);
    buffer_format(slide->out, "' stroke='%s' stroke-width='%g'", slide_colour(slide, series),
                  width);
    if (alike > 0)
        buffer_format(slide->out, " stroke-dasharray='%s'", dashes[alike]);
    buffer_add_string(slide->out, "/>\n");
}

/* Four shapes, first solid and then hollow, so that series differ in grey print too. */
void svg_marker(const struct slide *slide, double x, double y, size_t series)
{
    static const char *const shapes[] = {
        "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0z",
        "m-5 -5h10v10h-10z",
        "m0 -7l6.5 11h-13z",
        "m0 -7l7 7l-7 7l-7 -7z",
    };
    const char *colour = slide_colour(slide, series);
    buffer_format(slide->out, "<path d='M%.1f %.1f%s' fill='%s' stroke='%s' stroke-width='2.5'/>\n",
                  x, y, shapes[series % COUNT_OF(shapes)],
                  series < COUNT_OF(shapes) ? colour : "white", colour);
}

void svg_pointer(struct buffer *out, double x, double y, const char *colour)
{
    buffer_format(out, "<path d='M%.1f %.1fl-5 -10h10z' fill='%s'/>\n", x, y, colour);
}

void svg_interval(const struct slide *slide, double x, const struct chart_point *point, double cap,
                  const char *colour)
{
    const double margin = chart_margin(point);
    if (margin == 0)
        return;
    const double top = slide_y(slide, point->y + margin);
    const double bottom = slide_y(slide, point->y - margin);
    buffer_format(slide->out,
                  "<path d='M%.1f %.1fV%.1fm%.1f 0h%.1fM%.1f %.1fh%.1f' stroke='%s' "
                  "stroke-width='2'/>\n",
                  x, top, bottom, -cap, 2 * cap, x - cap, top, 2 * cap, colour);
}
