/* A grid as filled strips, with the two sides next to each other. */
#include "report/chart/svg.h"

#include "report/chart/grid.h"

#include <math.h>

enum {
    LONGEST_NAME = 22,
    INDENT = 14,
    SIDE_GAP = 36,
    TOP_WIDTH = 84,
    MOST_SLICES = 240,
    FOOT = 62
};

/* In the heights of a part's row. */
#define WHOLE_HEIGHT 1.6
#define GROUP_GAP 0.6

static void write_words(const struct slide *slide, struct svg_text where, const char *words)
{
    svg_words(slide->out, where, words, LONGEST_NAME);
}

/* The same slide, closed in on one side. */
static struct slide side_of(const struct slide *slide, size_t side)
{
    const double width = (slide->right - slide->left - SIDE_GAP) / GRID_SIDES;
    struct slide half = *slide;
    half.left += (double)side * (width + SIDE_GAP);
    half.right = half.left + width;
    return half;
}

/* A slice for each window if there is room, so that none is blurred. */
static size_t slices_of(const struct grid *grid)
{
    return LESSER(4 * grid->windows, (size_t)MOST_SLICES);
}

/* Whatever is above 0 shows. */
static void fill(const struct slide *strip, size_t row, size_t side, double top)
{
    static const char *const colours[] = {
        [GRID_RATE] = "#0072B2", [GRID_BAD_RATE] = SVG_ALARM, [GRID_TIME] = "#E69F00"};
    const struct grid *grid = strip->chart->grid;
    const size_t slices = slices_of(grid);
    const double height = strip->bottom - strip->top;
    svg_box(strip->out, strip->left, strip->top, strip->right - strip->left, height, "#F3F3F3");
    buffer_format(strip->out, "<path d='M%.1f %.1f", strip->left, strip->bottom);
    for (size_t i = 0; i < slices; i++) {
        const double value = grid_slice(grid, row, side, i, slices);
        buffer_format(strip->out, "V%.1fH%.1f",
                      strip->bottom - (value > 0 ? fmax(value / top * height, 1) : 0),
                      strip->left +
                          (strip->right - strip->left) * (double)(i + 1) / (double)slices);
    }
    buffer_format(strip->out, "V%.1fz' fill='%s'/>\n", strip->bottom,
                  colours[grid->rows[row].measure]);
}

static void draw_row(const struct slide *strip, size_t index)
{
    const struct grid *grid = strip->chart->grid;
    const struct grid_row *row = &grid->rows[index];
    const double top = grid_top(grid, index, slices_of(grid));
    write_words(strip,
                (struct svg_text){.x = SVG_MARGIN + (row->is_part ? INDENT : 0),
                                  .y = (strip->top + strip->bottom) / 2 + 6,
                                  .font = row->is_part ? FONT_SMALL : FONT_TICK},
                row->name);
    for (size_t side = 0; side < GRID_SIDES; side++) {
        const struct slide half = side_of(strip, side);
        fill(&half, index, side, top);
    }
    if (!row->is_part || !row[-1].is_part)
        write_words(
            strip,
            (struct svg_text){
                .x = strip->right + 8, .y = strip->top + 12, .font = FONT_SMALL, .ink = SVG_GREY},
            top > 0 ? grid_top_text(grid, index, top).text : "none");
}

static void draw_axis(const struct slide *half)
{
    const int32_t columns = svg_columns(FONT_SMALL, half->right - half->left);
    struct grid_tick tick;
    for (int32_t i = 0; grid_tick(half->chart->grid, columns, i, &tick); i++) {
        const double x = half->left + tick.share * (half->right - half->left);
        const double reach =
            svg_text_width(FONT_SMALL, label_fit(tick.label.text, INT32_MAX, true).width) / 2 -
            SIDE_GAP / 2.0;
        svg_line(half->out, x, half->top, x, half->bottom + 6, "#00000030", 1);
        write_words(half,
                    (struct svg_text){.x = fmin(fmax(x, half->left + reach), half->right - reach),
                                      .y = half->bottom + 24,
                                      .font = FONT_SMALL,
                                      .anchor = ANCHOR_MIDDLE},
                    tick.label.text);
    }
}

void slide_grid(struct slide *slide)
{
    const struct grid *grid = slide->chart->grid;
    double units = -GROUP_GAP;
    double names = 0;
    for (const struct grid_row *row = grid->rows; row < grid->rows + grid->row_count; row++) {
        const int32_t width = label_fit(row->name, LONGEST_NAME, true).width;
        names = fmax(names, row->is_part ? INDENT + svg_text_width(FONT_SMALL, width)
                                         : svg_text_width(FONT_TICK, width));
        units += row->is_part ? 1 : WHOLE_HEIGHT + GROUP_GAP;
    }
    slide->left = SVG_MARGIN + names + 8;
    slide->right = SVG_WIDTH - SVG_MARGIN / 2.0 - TOP_WIDTH;
    slide->bottom = SVG_HEIGHT - FOOT;
    slide->top += 10;
    const double unit = (slide->bottom - slide->top) / units;
    double y = slide->top - GROUP_GAP * unit;
    for (size_t i = 0; i < grid->row_count; i++) {
        struct slide strip = *slide;
        y += grid->rows[i].is_part ? 0 : GROUP_GAP * unit;
        strip.top = y + 3;
        y += grid->rows[i].is_part ? unit : WHOLE_HEIGHT * unit;
        strip.bottom = y;
        draw_row(&strip, i);
    }
    for (size_t side = 0; side < GRID_SIDES; side++) {
        const struct slide half = side_of(slide, side);
        write_words(&half, (struct svg_text){.x = half.left, .y = half.top - 8, .font = FONT_TICK},
                    grid->sides[side]);
        draw_axis(&half);
    }
    write_words(
        slide,
        (struct svg_text){
            .x = slide->right + 8, .y = slide->top - 8, .font = FONT_SMALL, .ink = SVG_GREY},
        "top");
}
