/* The SVG document, with its title and legend. */
#include "report/chart/svg.h"

enum { TEXT_WIDTH = SVG_WIDTH - 2 * SVG_MARGIN, LINE_HEIGHT = 34, KEY_WIDTH = 30 };

/* The legend's entries flow like words, on the baseline `figure->top`. */
struct svg_legend {
    struct slide *slide;
    double x;
};

/* Writes a name, and returns the middle of the space before it, where its key belongs. */
static double add_entry(struct svg_legend *legend, const char *string)
{
    enum { LONGEST_NAME = 40, KEY_GAP = 8, ENTRY_GAP = 22 };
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

static void draw_legend(struct slide *slide)
{
    enum { RISE = 7 }; /* from the baseline to the middle of the letters */
    const struct chart *chart = slide->chart;
    struct buffer *out = slide->out;
    struct svg_legend legend = {slide, SVG_WIDTH}; /* so that the first entry starts a line */
    for (size_t s = 0; s < chart_series_count(chart); s++) {
        if (!chart->series[s].name)
            continue;
        const double x = add_entry(&legend, chart->series[s].name);
        const double y = slide->top - RISE;
        if (chart->kind == CHART_BARS)
            svg_box(out, x - 8, y - 10, 20, 20, s);
        else
            svg_line(out, x - KEY_WIDTH / 2.0, y, x + KEY_WIDTH / 2.0, y, svg_colour(s), 4);
        if (chart_is_sparse(chart))
            svg_marker(out, x, y, s);
    }
    if (chart_mark_count(chart) > 0) {
        const double x = add_entry(&legend, label_marks(chart).shown.text);
        svg_pointer(out, x + 6, slide->top - 2);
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
            .x = SVG_MARGIN, .y = slide->top, .font = FONT_SUBTITLE, .grey = true};
        svg_text(slide->out, where, &subtitle);
    }
    slide->top += 6;
}

static void draw_plot(struct slide *slide)
{
    const struct chart *chart = slide->chart;
    draw_legend(slide);
    slide->top += LINE_HEIGHT;
    if (chart->kind == CHART_LINES)
        slide_lines(slide);
    else if (chart->categories)
        slide_bars(slide);
    else
        slide_histogram(slide);
}

static void say_no_data(struct buffer *out)
{
    const struct label note = label_fit("no data", INT32_MAX, true);
    svg_text(out,
             (struct svg_text){.x = SVG_WIDTH / 2.0,
                               .y = SVG_HEIGHT / 2.0,
                               .font = FONT_LABEL,
                               .anchor = ANCHOR_MIDDLE,
                               .grey = true},
             &note);
}

void chart_draw_svg(const struct chart *chart, struct buffer *out)
{
    struct slide slide = {
        .chart = chart,
        .out = out,
        .right = SVG_WIDTH - SVG_MARGIN - 10,
        .top = SVG_MARGIN + 20,
        .bottom = SVG_HEIGHT - 100,
    };
    const struct label title = label_fit(chart->title, INT32_MAX, true);
    buffer_format(out,
                  "<?xml version='1.0' encoding='UTF-8'?>\n"
                  "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' "
                  "viewBox='0 0 %d %d' role='img' font-family='Helvetica, Arial, sans-serif' "
                  "fill='none' stroke-linejoin='round'>\n<title>",
                  SVG_WIDTH, SVG_HEIGHT, SVG_WIDTH, SVG_HEIGHT);
    svg_content(out, &title);
    buffer_add_string(out, "</title>\n<rect width='100%' height='100%' fill='white'/>\n");
    draw_heading(&slide);
    if (chart_is_empty(chart))
        say_no_data(out);
    else
        draw_plot(&slide);
    buffer_add_string(out, "</svg>\n");
}
