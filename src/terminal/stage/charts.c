/* The last minute of goodput, failures and p99, side by side. */
#include "terminal/stage/drawing.h"

#include <math.h>
#include <stdio.h>

enum chart_id { CHART_GOODPUT, CHART_FAILURES, CHART_P99, CHARTS };
enum { SCALE_COLUMNS = 6 };

/* A column covers `width` seconds that begin at a multiple of that, so it keeps its height as it
 * moves left. */
struct bars {
    int32_t count;
    double heights[FRAME_SECONDS];
    double highest;
};

static double value_of(const struct frame_second *second, enum chart_id id)
{
    return id == CHART_P99 ? second->p99 : id == CHART_GOODPUT ? second->succeeded : second->failed;
}

static struct bars bars_of(const struct frame *frame, enum chart_id id, int32_t width)
{
    const int32_t in_last = (int32_t)((frame->now / SECOND + width - 1) % width) + 1;
    struct bars bars = {.count = FRAME_SECONDS / width};
    for (int32_t bar = 0; bar < bars.count; bar++) {
        const int32_t from = FRAME_SECONDS - in_last - (bars.count - 1 - bar) * width;
        double sum = 0;
        double most = NAN;
        int32_t known = 0;
        for (int32_t i = from; i < LESSER(from + width, FRAME_SECONDS); i++) {
            const double value = value_of(&frame->seconds[i], id);
            most = fmax(most, value);
            sum += isnan(value) ? 0 : value;
            known += !isnan(value);
        }
        bars.heights[bar] = id == CHART_P99 || known == 0 ? most : sum / known;
        bars.highest = fmax(bars.highest, bars.heights[bar]);
    }
    return bars;
}

/* The next of 1, 1.5, 2, 3, 4, 6, 8, 10 and so on, so that the scale seldom changes. */
static double round_top(double highest)
{
    static const double steps[] = {1, 1.5, 2, 3, 4, 6, 8, 10};
    const double decade = pow(10, floor(log10(highest)));
    size_t step = 0;
    while (step + 1 < COUNT_OF(steps) && steps[step] * decade < highest)
        step++;
    return steps[step] * decade;
}

static void draw_bars(struct drawing *drawing, struct rows rows, int32_t left,
                      const struct bars *bars, double top, enum colour colour)
{
    static const char *const unicode[] = {"", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {"", "_", "_", ".", ".", ":", ":", "#", "#"};
    for (int32_t bar = 0; bar < bars->count; bar++) {
        const double height = bars->heights[bar];
        const int32_t eighths =
            height > 0 ? GREATER((int32_t)lround(height / top * 8 * rows.count), 1) : 0;
        const int32_t foot = rows.top + rows.count - 1;
        canvas_write(&drawing->canvas, foot, left + bar, COLOUR_DIM, glyph(drawing, "·", "."));
        for (int32_t row = 0; row < rows.count && 8 * row < eighths; row++) {
            const int32_t part = LESSER(eighths - 8 * row, 8);
            canvas_write(&drawing->canvas, foot - row, left + bar, colour,
                         glyph(drawing, unicode[part], ascii[part]));
        }
    }
}

static struct numeral value_text(enum chart_id id, double value)
{
    struct numeral text = {"-"};
    if (isnan(value))
        return text;
    if (id != CHART_P99)
        snprintf(text.text, sizeof text.text, "%s", frame_count(value).text);
    else if (value < 0.9995)
        snprintf(text.text, sizeof text.text, "%.3gms", 1000 * value);
    else
        snprintf(text.text, sizeof text.text, value < 999 ? "%.3gs" : "%.0fs", value);
    return text;
}

void draw_charts(struct drawing *drawing, struct rows rows)
{
    static const char *const names[CHARTS] = {"goodput", "failures", "p99"};
    static const enum colour colours[CHARTS] = {COLOUR_GREEN, COLOUR_RED, COLOUR_CYAN};
    const struct frame *frame = drawing->frame;
    const int32_t pitch =
        LESSER((drawing->canvas.columns + 1) / CHARTS, FRAME_SECONDS + SCALE_COLUMNS + 1);
    struct bars bars[CHARTS];
    int32_t width = 1;
    while (FRAME_SECONDS % width != 0 || FRAME_SECONDS / width > pitch - SCALE_COLUMNS - 1)
        width++;
    for (enum chart_id id = 0; id < CHARTS; id++)
        bars[id] = bars_of(frame, id, width);

    /* Goodput and failures share a scale, so that they can be held against each other. */
    const double most_requests =
        fmax(fmax(bars[CHART_GOODPUT].highest, bars[CHART_FAILURES].highest), 2);
    for (enum chart_id id = 0; id < CHARTS; id++) {
        const int32_t left = (int32_t)id * pitch;
        const double present = value_of(&frame->seconds[FRAME_SECONDS - 1], id);
        const double top =
            round_top(id == CHART_P99 ? fmax(bars[id].highest, 0.001) : most_requests);
        const int32_t column = draw_text(drawing, rows.top, left, COLOUR_NONE, "%s ", names[id]);
        draw_text(drawing, rows.top, column, present > 0 ? colours[id] : COLOUR_NONE, "%s%s",
                  value_text(id, present).text, id == CHART_P99 || isnan(present) ? "" : "/s");
        draw_bars(drawing, (struct rows){rows.top + 1, rows.count - 1}, left, &bars[id], top,
                  colours[id]);
        if (bars[id].highest > 0)
            draw_text(drawing, rows.top + 1, left + bars[id].count + 1, COLOUR_DIM, "%s",
                      value_text(id, top).text);
    }
}
