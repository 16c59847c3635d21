/* A slide of lanes, each as high as the rows that its bars need. */
#include "report/chart/lanes.h"
#include "report/chart/svg.h"

#include <math.h>

enum { LONGEST_NAME = 16, PADDING = 6, SIGN_RADIUS = 10, LANE_GAP = 10, RIGHT_GAP = 16 };
enum { LOWEST_ROW = 18, ROW_FOR_LARGE_NAMES = 40, HIGHEST_ROW = 150, HIGHEST_BAR = 72 };

static const struct {
    const char *fill;
    const char *ink;
} looks[PHASE_COUNT] = {{"#FCE9BD", SVG_INK}, {"#0072B2", "white"}, {"#C4C4C4", SVG_INK}};

/* Where a bar's name goes. */
struct bar_layout {
    struct label name;
    double name_x;
    const char *ink;
    struct range extent; /* with the name */
};

static double width_of(const struct slide *slide, const struct label *name)
{
    return svg_text_width(slide->bar_font, name->width);
}

/* Within the first phase that has room for the name, or for the short one; or beside the bar. */
static struct bar_layout lay_out(const struct slide *slide, const struct lane_bar *bar)
{
    const char *const names[] = {bar->name, bar->short_name};
    const double left = slide_x(slide, bar->start);
    const double right = slide_x(slide, bar->end);
    const double reach = bar->ending ? SIGN_RADIUS : 0;
    const double parting = bar->parting ? slide_x(slide, bar->abandoned) : -INFINITY;
    struct bar_layout layout = {.extent = {fmin(left, right - reach), right + reach}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        layout.name = label_fit(names[i], 2 * LONGEST_NAME, true);
        for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
            const struct range span = bar_phase(bar, phase);
            const double room_to = fmin(slide_x(slide, span.high), right - reach);
            layout.name_x = slide_x(slide, span.low) + PADDING;
            layout.ink = looks[phase].ink;
            if (parting + SIGN_RADIUS > layout.name_x &&
                parting - SIGN_RADIUS < layout.name_x + width_of(slide, &layout.name))
                layout.name_x = parting + SIGN_RADIUS + 2;
            if (layout.name_x + width_of(slide, &layout.name) <= room_to)
                return layout;
        }
    }
    layout.ink = SVG_INK;
    layout.name_x = fmax(layout.extent.high, parting + SIGN_RADIUS) + 3;
    if (layout.name_x + width_of(slide, &layout.name) <= SVG_WIDTH)
        layout.extent.high = layout.name_x + width_of(slide, &layout.name) + PADDING;
    else
        layout.extent.low = layout.name_x = layout.extent.low - width_of(slide, &layout.name) - 3;
    return layout;
}

static void draw_phase(struct buffer *out, enum phase phase, struct range across, double middle,
                       double height)
{
    buffer_format(out,
                  "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s' stroke='%s'/>\n",
                  across.low, middle - height / 2, fmax(across.high - across.low, 2), height,
                  looks[phase].fill, phase == PHASE_WAITING ? "#E69F00" : "white");
}

static void draw_sign(struct buffer *out, enum sign sign, double x, double middle)
{
    if (sign == SIGN_GOES_ON) {
        buffer_format(out, "<path d='M%.1f %.1fl11 8l-11 8z' fill='" SVG_GREY "'/>\n", x + 1,
                      middle - 8);
    } else if (sign != SIGN_NONE) {
        const struct label letter = label_fit(sign_letters[sign], 1, true);
        buffer_format(out, "<circle cx='%.1f' cy='%.1f' r='%d' fill='%s' stroke='white'/>\n", x,
                      middle, SIGN_RADIUS, SVG_ALARM);
        svg_text(out,
                 (struct svg_text){.x = x,
                                   .y = middle + 5,
                                   .font = FONT_SMALL,
                                   .anchor = ANCHOR_MIDDLE,
                                   .ink = "white"},
                 &letter);
    }
}

static void draw_bar(const struct slide *slide, const struct lane_bar *bar,
                     const struct bar_layout *layout, double middle, double height)
{
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        const struct range span = bar_phase(bar, phase);
        if (span.high > span.low || (phase == PHASE_WORK && bar->start == bar->end))
            draw_phase(slide->out, phase,
                       (struct range){slide_x(slide, span.low), slide_x(slide, span.high)}, middle,
                       height);
    }
    draw_sign(slide->out, bar->ending, slide_x(slide, bar->end), middle);
    draw_sign(slide->out, bar->parting, slide_x(slide, bar->abandoned), middle);
    svg_text(slide->out,
             (struct svg_text){.x = layout->name_x,
                               .y = middle + (slide->bar_font == FONT_SMALL ? 5 : 7),
                               .font = slide->bar_font,
                               .ink = layout->ink},
             &layout->name);
}

/* If the lane has bands, their labels take its first row. */
static int32_t rows_of(const struct slide *slide, const struct lane *lane)
{
    struct stacking stacking = {0};
    for (size_t i = 0; i < lane->bar_count; i++)
        stacking_place(&stacking, lay_out(slide, &lane->bars[i]).extent);
    return GREATER(stacking.rows + (lane->band_count > 0), 1);
}

static void draw_bands(const struct slide *slide, const struct lane *lane, struct range down,
                       double baseline)
{
    double free_from = 0;
    for (size_t i = 0; i < lane->band_count; i++)
        slide_shade(slide, &lane->bands[i], down);
    for (size_t i = 0; i < lane->band_count; i++) {
        const struct label name = label_fit(lane->bands[i].label, 2 * LONGEST_NAME, true);
        const double x =
            fmin(slide_x(slide, lane->bands[i].from) + PADDING, SVG_WIDTH - width_of(slide, &name));
        if (x < free_from)
            continue;
        svg_text(
            slide->out,
            (struct svg_text){.x = x, .y = baseline, .font = slide->bar_font, .ink = SVG_ALARM},
            &name);
        free_from = x + width_of(slide, &name) + PADDING;
    }
}

/* Returns its lower edge. */
static double draw_lane(const struct slide *slide, const struct lane *lane, double top,
                        double pitch)
{
    const double bottom = top + rows_of(slide, lane) * pitch + LANE_GAP;
    const double first_middle = top + (LANE_GAP + pitch) / 2;
    const struct label name = label_fit(lane->name, LONGEST_NAME, true);
    struct stacking stacking = {0};
    draw_bands(slide, lane, (struct range){top, bottom}, first_middle + 5);
    svg_line(slide->out, SVG_MARGIN, bottom, slide->right, bottom, "#BBBBBB", 1.5);
    svg_text(slide->out,
             (struct svg_text){.x = SVG_MARGIN, .y = (top + bottom) / 2 + 7, .font = FONT_TICK},
             &name);
    for (size_t i = 0; i < lane->bar_count; i++) {
        const struct bar_layout layout = lay_out(slide, &lane->bars[i]);
        const int32_t row = stacking_place(&stacking, layout.extent) + (lane->band_count > 0);
        draw_bar(slide, &lane->bars[i], &layout, first_middle + row * pitch,
                 fmin(pitch * 0.86, HIGHEST_BAR));
    }
    return bottom;
}

void slide_lanes_legend(struct svg_legend *legend)
{
    const struct slide *slide = legend->slide;
    const struct lanes_usage usage = lanes_usage(slide->chart->lanes);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        if (!usage.phases[phase])
            continue;
        const double x = svg_legend_add(legend, phase_words[phase]);
        draw_phase(slide->out, phase, (struct range){x - 14, x + 14}, slide->top - 7, 20);
    }
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++) {
        if (!usage.signs[sign])
            continue;
        const double x = svg_legend_add(legend, sign_words[sign]);
        draw_sign(slide->out, sign, x + 4, slide->top - 7);
    }
}

static int32_t count_rows(const struct slide *slide)
{
    int32_t rows = 0;
    for (size_t i = 0; i < slide->chart->lanes->count; i++)
        rows += rows_of(slide, &slide->chart->lanes->each[i]);
    return rows;
}

void slide_lanes(struct slide *slide)
{
    const struct lanes *lanes = slide->chart->lanes;
    slide_make_room_for_marks(slide);
    slide->left =
        SVG_MARGIN + svg_text_width(FONT_TICK, lanes_name_width(lanes, LONGEST_NAME, true));
    slide_x_axis(slide, RIGHT_GAP);
    const double room = slide->bottom - slide->top - LANE_GAP * (double)lanes->count;
    slide->bar_font = FONT_TICK;
    if (room < count_rows(slide) * ROW_FOR_LARGE_NAMES)
        slide->bar_font = FONT_SMALL;
    const int32_t rows = count_rows(slide);
    const double pitch = fmin(fmax(room / rows, 1), HIGHEST_ROW);
    slide->crowded = pitch < LOWEST_ROW;
    slide->top += fmax(room - rows * pitch, 0);
    for (int32_t i = 0; i < slide->x.tick_count; i++) {
        const double x = slide_x(slide, scale_tick(&slide->x, i));
        svg_line(slide->out, x, slide->top, x, slide->bottom, "#EAEAEA", 1);
    }
    slide_marks(slide);
    double top = slide->top;
    svg_line(slide->out, SVG_MARGIN, top, slide->right, top, "#BBBBBB", 1.5);
    for (size_t i = 0; i < lanes->count; i++)
        top = draw_lane(slide, &lanes->each[i], top, pitch);
}
