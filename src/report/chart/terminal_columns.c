/* Upright bars: a histogram, or categories too many for a row each. */
#include "report/chart/terminal.h"

#include <math.h>
#include <stdio.h>

enum { EIGHTHS = 8 };

/* Any share above 0 shows. */
static int32_t eighths_of(double share, int32_t rows)
{
    return share > 0 ? (int32_t)fmax(round(share * rows * EIGHTHS), 1) : 0;
}

void panel_pillar(struct panel *panel, int32_t bottom, int32_t rows, int32_t column, size_t series,
                  struct range shares)
{
    static const char *const blocks[] = {"", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {"", "_", "_", ".", "-", "=", "=", "#", "#"};
    const bool patterned = panel->chart->kind == CHART_BARS && chart_series_count(panel->chart) > 1;
    const int32_t low = eighths_of(shares.low, rows);
    const int32_t high = eighths_of(shares.high, rows);
    for (int32_t row = 0; row * EIGHTHS < high; row++) {
        const int32_t filled = LESSER(high - row * EIGHTHS, EIGHTHS);
        const char *glyph = panel_glyph(panel, blocks[filled], ascii[filled]);
        if (low <= row * EIGHTHS)
            glyph = panel_glyph(panel, "░", ":");
        else if (patterned)
            glyph = filled >= EIGHTHS / 2 || row == 0 ? panel_symbol(panel, series) : "";
        canvas_write(&panel->canvas, bottom - row, column, panel_colour(panel, series), glyph);
    }
}

void panel_explain_shade(struct panel *panel)
{
    panel_footnote(panel, panel_glyph(panel, "░ lowest to highest", ": lowest to highest"));
}

void panel_footnote(struct panel *panel, const char *note)
{
    const int32_t row = panel->top + panel->height + X_AXIS_ROWS - 1;
    const int32_t width = label_fit(note, INT32_MAX, panel->unicode).width;
    const int32_t start = panel->canvas.columns - width;
    for (int32_t column = start - 2; column < panel->canvas.columns; column++)
        if (column < 0 || !canvas_is_blank(&panel->canvas, row, column))
            return;
    canvas_write(&panel->canvas, row, start, COLOUR_DIM, note);
}

/* The lowest and highest of `count` points from `first` on, as shares of the y axis. */
static struct range shares_of(const struct panel *panel, size_t series, size_t first, size_t count)
{
    const struct range range = chart_y_range(panel->chart, series, first, count);
    return (struct range){scale_share(&panel->y, range.low), scale_share(&panel->y, range.high)};
}

static void draw_pillar(struct panel *panel, int32_t column, size_t series, struct range shares)
{
    panel_pillar(panel, panel->top + panel->height - 1, panel->height, column, series, shares);
}

void panel_histogram(struct panel *panel)
{
    panel_y_axis(panel);
    panel_x_axis(panel);
    const size_t bins = chart_length(panel->chart);
    const size_t width = (size_t)panel->width;
    for (size_t i = 0; i < width; i++) {
        const size_t first = i * bins / width;
        const size_t end = GREATER((i + 1) * bins / width, first + 1);
        /* A lone bin does not tell its width. */
        if (bins > 1 ||
            panel->left + (int32_t)i == panel_column(panel, chart_x_range(panel->chart).low))
            draw_pillar(panel, panel->left + (int32_t)i, 0,
                        shares_of(panel, 0, first, end - first));
    }
    if (bins > width)
        panel_explain_shade(panel);
    panel_level(panel, panel_level_row(panel, panel->top + panel->height - 1, panel->height));
    panel_marks(panel);
}

/* A group is the bars of one category, or of several neighbours when columns are short. */
struct bar_groups {
    size_t merged; /* categories in each */
    int32_t count;
    int32_t pitch; /* columns from one to the next */
    int32_t bar_width;
};

static struct bar_groups arrange(const struct panel *panel)
{
    const size_t length = chart_length(panel->chart);
    const int32_t series = (int32_t)chart_series_count(panel->chart);
    const int32_t least_pitch = series == 1 ? 1 : series + 1;
    const size_t most = (size_t)GREATER(panel->width / least_pitch, 1);
    struct bar_groups groups = {.merged = (length + most - 1) / most};
    groups.count = (int32_t)((length + groups.merged - 1) / groups.merged);
    groups.pitch = panel->width / groups.count;
    groups.bar_width = GREATER((groups.pitch - 1) / series, 1);
    return groups;
}

/* The part of an interval that rises above its bar. */
static void draw_whisker(struct panel *panel, int32_t column, size_t series, size_t index)
{
    const struct chart_point *point = chart_point_at(panel->chart, series, index);
    if (!point || chart_margin(point) == 0)
        return;
    const double share = scale_share(&panel->y, point->y + chart_margin(point));
    const int32_t baseline = panel->top + panel->height;
    const int32_t top = baseline - (int32_t)lround(share * panel->height);
    for (int32_t row = top; row < baseline && canvas_is_blank(&panel->canvas, row, column); row++)
        canvas_write(&panel->canvas, row, column, panel_colour(panel, series),
                     panel_glyph(panel, row == top ? "┬" : "│", "|"));
}

/* Names every group if the names fit or can bear cutting, else every second, fifth, tenth... */
static void name_groups(struct panel *panel, const struct bar_groups *groups)
{
    enum { LEAST_CUT = 8, LONGEST_NAME = 18 };
    const struct chart *chart = panel->chart;
    const int32_t widest = label_category_width(chart, panel->unicode);
    const int32_t room = groups->pitch > LEAST_CUT ? groups->pitch - 1 : LONGEST_NAME;
    const double needed = (LESSER(widest, room) + 1.0) / groups->pitch;
    const int32_t stride = (int32_t)scale_round_up(fmax(needed, 1));
    const int32_t middle = (groups->bar_width * (int32_t)chart_series_count(chart) - 1) / 2;
    for (int32_t g = 0; g < groups->count; g += stride) {
        const struct label name =
            label_fit(chart->categories[(size_t)g * groups->merged], room, panel->unicode);
        panel_x_tick(panel, panel->left + g * groups->pitch + middle, &name);
    }

    char caption[sizeof(struct shown) + 80];
    const struct label axis = label_fit(chart->x.label, panel->canvas.columns, panel->unicode);
    snprintf(caption, sizeof caption, "%s (%zu to a bar; %s spans lowest to highest)",
             axis.shown.text, groups->merged, panel_glyph(panel, "░", ":"));
    const struct label merged = label_fit(caption, panel->canvas.columns, panel->unicode);
    panel_x_label(panel, groups->merged > 1 ? &merged : &axis);
}

void panel_columns(struct panel *panel)
{
    panel_y_axis(panel);
    const struct bar_groups groups = arrange(panel);
    panel->width = groups.count * groups.pitch;
    panel_baseline(panel);
    name_groups(panel, &groups);
    for (int32_t g = 0; g < groups.count; g++) {
        const size_t first = (size_t)g * groups.merged;
        int32_t column = panel->left + g * groups.pitch;
        for (size_t s = 0; s < chart_series_count(panel->chart); s++, column += groups.bar_width) {
            for (int32_t i = 0; i < groups.bar_width; i++)
                draw_pillar(panel, column + i, s, shares_of(panel, s, first, groups.merged));
            if (groups.merged == 1)
                draw_whisker(panel, column + groups.bar_width / 2, s, first);
        }
    }
    panel_level(panel, panel_level_row(panel, panel->top + panel->height - 1, panel->height));
}
