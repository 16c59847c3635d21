/* The SVG document, with its title and legend. */
#include "report/chart/svg.h"

#include <stdio.h>

enum { TEXT_WIDTH = SVG_WIDTH - 2 * SVG_MARGIN, LINE_HEIGHT = 34, KEY_WIDTH = 30 };

double svg_legend_add(struct svg_legend *legend, const char *string)
{
    enum { LONGEST_NAME = 64, KEY_GAP = 8, ENTRY_GAP = 22 };
    struct slide *slide = legend->slide;
    const struct label name = label_fit(string, LONGEST_NAME, true);
    const double width = KEY_WIDTH + KEY_GAP + svg_text_width(FONT_TICK, name.width);
    if (legend->x + width > SVG_WIDTH - SVG_MARGIN) {
        legend->x = SVG_MARGIN;
        slide->top += LINE_HEIGHT;
    }
    const double start = legend->x;
    svg_text(
        slide->out,
        (struct svg_text){.x = start + KEY_WIDTH + KEY_GAP, .y = slide->top, .font = FONT_TICK},
        &name);
    legend->x += width + ENTRY_GAP;
    return start + KEY_WIDTH / 2.0;
}

enum { RISE = 7 }; /* from the baseline to the middle of the letters */

static void name_series(struct svg_legend *legend)
{
    const struct slide *slide = legend->slide;
    const struct chart *chart = slide->chart;
    for (size_t s = 0; s < chart_series_count(chart); s++) {
        if (!chart->series[s].name)
            continue;
        const double x = svg_legend_add(legend, chart->series[s].name);
        const double y = slide->top - RISE;
        if (chart->kind == CHART_BARS) {
            svg_box(slide->out, x - 8, y - 10, 20, 20, slide_colour(slide, s));
        } else {
            buffer_format(slide->out, "<path d='M%.1f %.1fh%d", x - KEY_WIDTH / 2.0, y, KEY_WIDTH);
            svg_end_line(slide, s, 4);
        }
        if (chart_is_sparse(chart))
            svg_marker(slide, x, y, s);
    }
}

/* Loads that coincide run side by side only while they are small; larger ones hide each other. */
static bool wants_strips(const struct chart *chart)
{
    enum { MOST_TRACKS = 75 };
    if (chart_is_tangled(chart))
        return true;
    if (!chart->means || chart->logarithmic)
        return false;
    struct chart of_means = *chart;
    of_means.series = chart->means;
    const double tracks = chart_y_peak(chart) * (double)chart_series_count(chart);
    return tracks > MOST_TRACKS && chart_hides_a_line(&of_means, HIDDEN_WHOLLY);
}

static void draw_legend(struct slide *slide)
{
    const struct chart *chart = slide->chart;
    struct svg_legend legend = {slide, SVG_WIDTH}; /* so that the first entry starts a line */
    if (chart->lanes)
        slide_lanes_legend(&legend);
    else if (wants_strips(chart))
        slide_strips_legend(&legend);
    else if (!chart->apart)
        name_series(&legend);
    if (chart->level.label) {
        const double x = svg_legend_add(&legend, chart->level.label);
        svg_level(slide->out, (struct range){x - KEY_WIDTH / 2.0, x + KEY_WIDTH / 2.0},
                  slide->top - RISE);
    }
    if (chart_explains_marks(chart)) {
        const double x = svg_legend_add(&legend, label_marks(chart).shown.text);
        svg_pointer(slide->out, x + 6, slide->top - 2, SVG_GREY);
    }
}

static void draw_heading(struct slide *slide)
{
    const struct chart *chart = slide->chart;
    const struct label title = label_fit(chart->title, svg_columns(FONT_TITLE, TEXT_WIDTH), true);
    const struct label long_title =
        label_fit(chart->title, svg_columns(FONT_LONG_TITLE, TEXT_WIDTH), true);
    const struct label subtitle =
        label_fit(chart->subtitle, svg_columns(FONT_SUBTITLE, TEXT_WIDTH), true);
    struct svg_text where = {.x = SVG_MARGIN, .y = slide->top};
    where.font = long_title.width > title.width ? FONT_LONG_TITLE : FONT_TITLE;
    svg_text(slide->out, where, &long_title);
    if (subtitle.width > 0) {
        slide->top += LINE_HEIGHT;
        where = (struct svg_text){
            .x = SVG_MARGIN, .y = slide->top, .font = FONT_SUBTITLE, .ink = SVG_GREY};
        svg_text(slide->out, where, &subtitle);
    }
    slide->top += 6;
}

static void draw_plot(struct slide *slide)
{
    const struct chart *chart = slide->chart;
    draw_legend(slide);
    slide->top += LINE_HEIGHT;
    if (chart->circle)
        slide_circle(slide);
    else if (chart->grid)
        slide_grid(slide);
    else if (chart->lanes)
        slide_lanes(slide);
    else if (wants_strips(chart))
        slide_strips(slide);
    else if (chart->apart)
        slide_lines_apart(slide);
    else if (chart->kind == CHART_LINES)
        slide_lines(slide);
    else if (chart->categories)
        slide_bars(slide);
    else
        slide_histogram(slide);
}

static void say_no_data(struct buffer *out)
{
    const struct svg_text where = {.x = SVG_WIDTH / 2.0,
                                   .y = SVG_HEIGHT / 2.0,
                                   .font = FONT_LABEL,
                                   .anchor = ANCHOR_MIDDLE,
                                   .ink = SVG_GREY};
    svg_words(out, where, "no data", INT32_MAX);
}

static int32_t footnote_height(const struct chart *chart)
{
    int32_t lines = 0;
    for (const char *c = chart->footnote; c && *c; c++)
        lines += *c == '\n';
    return lines > 0 ? lines * LINE_HEIGHT + SVG_MARGIN / 2 : 0;
}

/* Below the slide, which keeps its shape. */
static void draw_footnote(const struct chart *chart, struct buffer *out)
{
    struct svg_text where = {.x = SVG_MARGIN,
                             .y = SVG_HEIGHT - SVG_MARGIN / 2.0,
                             .font = FONT_SUBTITLE,
                             .ink = SVG_GREY};
    for (struct text rest = text_of(chart->footnote ? chart->footnote : ""), line;
         text_cut(rest, '\n', &line, &rest);) {
        char string[sizeof(struct shown)];
        snprintf(string, sizeof string, "%.*s", TEXT_ARGS(line));
        where.y += LINE_HEIGHT;
        svg_words(out, where, string, svg_columns(FONT_SUBTITLE, TEXT_WIDTH));
    }
}

/* False if it came out crowded. */
static bool draw(const struct chart *chart, struct buffer *out)
{
    struct slide slide = {
        .chart = chart,
        .out = out,
        .right = SVG_WIDTH - SVG_MARGIN - 10,
        .top = SVG_MARGIN + 20,
        .bottom = SVG_HEIGHT - 100,
    };
    const struct label title = label_fit(chart->title, INT32_MAX, true);
    const int32_t height = SVG_HEIGHT + footnote_height(chart);
    buffer_format(out,

                  "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                  "viewBox='0 0 %d %d' role='img' font-family='Helvetica, Arial, sans-serif' "
                  "fill='none' stroke-linejoin='round'>\n<title>",
                  SVG_WIDTH, height, SVG_WIDTH, height);
    svg_content(out, &title);
    buffer_add_string(out, "</title>\n<rect width='100%' height='100%' fill='white'/>\n");
    draw_heading(&slide);
    if (chart_is_empty(chart))
        say_no_data(out);
    else
        draw_plot(&slide);
    draw_footnote(chart, out);
    buffer_add_string(out, "</svg>\n");
    return !slide.crowded;
}

void chart_draw_svg_element(const struct chart *chart, struct buffer *out)
{
    draw(chart, out);
}

void chart_draw_svg(const struct chart *chart, struct buffer *out)
{
    buffer_add_string(out, "<?xml version='1.0' encoding='UTF-8'?>\n");
    draw(chart, out);
}

bool chart_lanes_fit(const struct chart *chart, const struct style *style, struct buffer *scratch)
{
    buffer_clear(scratch);
    if (!style)
        return draw(chart, scratch);
    chart_draw_terminal(chart, style, scratch);
    uint32_t rows = 0;
    for (size_t i = 0; i < scratch->length; i++)
        rows += scratch->bytes[i] == '\n';
    return rows + 2 <= style->rows; /* a note and the prompt follow */
}
