/* What is drawn behind a terminal plot's data: marks, bands, and the line to hold it against. */
#include "report/chart/terminal.h"

#include <math.h>

enum { ROWS_FOR_LABELS = 12, GAP = 2 };

static int32_t rows_for(const struct panel *panel, size_t labels)
{
    return labels > 0 && panel->canvas.rows >= ROWS_FOR_LABELS ? 1 : 0;
}

/* Many series need the room, so then marks and bands share a row. */
int32_t panel_mark_rows(const struct panel *panel)
{
    enum { MANY_SERIES = 4 };
    const int32_t rows =
        rows_for(panel, chart_mark_count(panel->chart)) + rows_for(panel, panel->chart->band_count);
    const bool share = chart_series_count(panel->chart) >= MANY_SERIES && !panel->has_row_to_spare;
    return share ? LESSER(rows, 1) : rows;
}

static void write_behind(struct panel *panel, int32_t row, int32_t column, enum colour colour,
                         const char *glyph)
{
    if (canvas_is_blank(&panel->canvas, row, column))
        canvas_write(&panel->canvas, row, column, colour, glyph);
}

void panel_shade(struct panel *panel, int32_t row, const struct chart_band *band)
{
    const int32_t first = panel_column(panel, band->from);
    const int32_t end = GREATER(panel_column(panel, band->to), first + 1);
    for (int32_t column = first; column < end; column++)
        write_behind(panel, row, column, COLOUR_RED, panel_glyph(panel, "╱", "/"));
}

void panel_level(struct panel *panel, int32_t row)
{
    for (int32_t i = 0; panel->chart->level.label && i < panel->width; i++)
        write_behind(panel, row, panel->left + i, COLOUR_NONE, panel_glyph(panel, "╌", "-"));
}

int32_t panel_level_row(const struct panel *panel, int32_t bottom, int32_t rows)
{
    return bottom -
           (int32_t)fmax(ceil(scale_share(&panel->y, panel->chart->level.y) * rows) - 1, 0);
}

static struct label fit_label(const struct panel *panel, const char *text)
{
    return label_fit(text, LESSER(chart_longest_mark(panel->chart), panel->canvas.columns),
                     panel->unicode);
}

static void name_bands(struct panel *panel)
{
    const struct chart *chart = panel->chart;
    if (panel_mark_rows(panel) == 0)
        return;
    for (size_t i = 0; i < chart->band_count; i++) {
        const struct chart_band *band = &chart->bands[i];
        const struct label label = fit_label(panel, band->label);
        panel_write_if_free(panel, panel->top - panel_mark_rows(panel),
                            panel_column(panel, (band->from + band->to) / 2), &label, GAP,
                            COLOUR_RED);
    }
}

/* False if there is no room. */
static bool name_mark(struct panel *panel, int32_t column, const struct label *label,
                      enum colour colour)
{
    const int32_t leeway = chart_has_few_marks(panel->chart) ? label->width / 2 : 0;
    for (int32_t shift = 0; panel_mark_rows(panel) > 0 && shift <= leeway; shift++)
        if (panel_write_if_free(panel, panel->top - 1, column + shift, label, GAP, colour))
            return true;
    return false;
}

static void draw_marks(struct panel *panel)
{
    const int32_t baseline = panel->top + panel->height;
    name_bands(panel);
    for (size_t i = 0; i < chart_mark_count(panel->chart); i++) {
        const struct chart_mark *mark = &panel->chart->marks[i];
        const int32_t column = panel_column(panel, mark->x);
        const struct label label = fit_label(panel, mark->label);
        const enum colour colour =
            mark->of_series ? panel_colour(panel, mark->series) : COLOUR_NONE;
        canvas_write(&panel->canvas, baseline, column, colour, panel_glyph(panel, "▲", "^"));
        if (!name_mark(panel, column, &label, colour))
            continue;
        for (int32_t row = panel->top; row < baseline; row++)
            write_behind(panel, row, column, COLOUR_DIM, panel_glyph(panel, "┊", ":"));
    }
}

void panel_marks(struct panel *panel)
{
    draw_marks(panel);
    for (size_t i = 0; i < panel->chart->band_count; i++)
        for (int32_t row = 0; row < panel->height; row++)
            panel_shade(panel, panel->top + row, &panel->chart->bands[i]);
}

void panel_marks_on_strips(struct panel *panel, int32_t pitch)
{
    draw_marks(panel);
    for (size_t i = 0; i < panel->chart->band_count; i++)
        for (int32_t row = 0; row < panel->height; row++)
            if (band_concerns(&panel->chart->bands[i], (size_t)(row / pitch)))
                panel_shade(panel, panel->top + row, &panel->chart->bands[i]);
}
