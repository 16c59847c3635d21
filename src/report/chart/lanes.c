#include "report/chart/lanes.h"

#include "report/chart/label.h"

#include <math.h>

const char *const phase_words[PHASE_COUNT] = {"waiting", "work", "abandoned work"};
const char *const sign_words[SIGN_COUNT] = {"",      "goes on",   "rejected", "refused",
                                            "error", "timed out", "evicted",  "dropped"};
const char *const sign_letters[SIGN_COUNT] = {"]", ">", "X", "R", "E", "T", "!", "D"};

struct range bar_phase(const struct lane_bar *bar, enum phase phase)
{
    const double edges[] = {bar->start, fmin(bar->served, bar->end),
                            fmin(fmax(bar->served, bar->abandoned), bar->end), bar->end};
    return (struct range){edges[phase], edges[phase + 1]};
}

struct lanes_usage lanes_usage(const struct lanes *lanes)
{
    struct lanes_usage usage = {0};
    for (const struct lane *lane = lanes->each; lane < lanes->each + lanes->count; lane++) {
        for (size_t i = 0; i < lane->bar_count; i++) {
            const struct lane_bar *bar = &lane->bars[i];
            usage.signs[bar->parting] = usage.signs[bar->ending] = true;
            for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
                usage.phases[phase] |= bar_phase(bar, phase).high > bar_phase(bar, phase).low;
        }
    }
    usage.signs[SIGN_NONE] = false;
    return usage;
}

int32_t lanes_name_width(const struct lanes *lanes, int32_t most, bool unicode)
{
    int32_t widest = 0;
    for (size_t i = 0; i < lanes->count; i++) {
        const int32_t width = label_fit(lanes->each[i].name, most, unicode).width;
        widest = GREATER(widest, width);
    }
    return widest;
}

int32_t stacking_place(struct stacking *stacking, struct range extent)
{
    int32_t row = 0;
    while (row < stacking->rows && row + 1 < LANE_MOST_ROWS &&
           stacking->free_from[row] > extent.low)
        row++;
    stacking->rows = GREATER(stacking->rows, row + 1);
    stacking->free_from[row] = extent.high;
    return row;
}
