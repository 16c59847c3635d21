/* PLOT timeline: a lane for each server, and a bar for each try. */
#ifndef LBSH_STUDY_PLOT_TIMELINE_H
#define LBSH_STUDY_PLOT_TIMELINE_H

#include "report/table.h"
#include "study/plot/timeline_stays.h"

/* A chart and all that it points to. A zeroed one is empty; free it in any case. */
struct timeline {
    struct stays stays;
    uint32_t drawn; /* of the requests */
    struct chart chart;
    struct lanes lanes;
    struct lane *each_lane;
    struct lane_bar *bars;
    struct chart_band *bands;
    struct numeral *band_labels;
    struct chart_mark *marks;
    struct buffer subtitle;
    struct buffer key;
};

void timeline_free(struct timeline *timeline);

/* Records the stays; see stays_record. It fails if the period has no request. */
bool timeline_record(struct timeline *timeline, const struct core *live,
                     const struct replay *scenario, struct period period, struct error *error);

/* Makes the chart, of as many requests as are legible on a screen of that style, or with NULL on a
 * slide. */
bool timeline_draw(struct timeline *timeline, const struct core *live, const struct style *style,
                   struct error *error);

/* A row for each stay, for the formats that have no pictures. */
void timeline_tabulate(struct timeline *timeline, const struct core *live, struct table *table);

#endif
