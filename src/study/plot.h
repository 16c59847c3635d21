/* What PLOT can show, as charts. */
#ifndef LBSH_STUDY_PLOT_H
#define LBSH_STUDY_PLOT_H

#include "report/chart/chart.h"
#include "study/compare.h"
#include "study/timeline.h"

/* A chart and all that it points to. A zeroed plot is empty; free it in any case. */
struct plot {
    struct chart chart;
    struct chart_series series[CHART_MAX_SERIES];
    struct chart_point *points;
    struct chart_mark *marks;
    const char **categories;
    struct timeline timeline;
    char (*labels)[96];
    size_t label_count;
    struct buffer subtitle;
};

void plot_free(struct plot *plot);

/* `live` is the scenario as it stands. A subtitle names the policies that placed what is drawn,
 * which need not include the one that is set now. For the last two, `scenario` may be NULL if it
 * was not recorded; then no policy is named. */
bool plot_load(struct plot *plot, const struct core *live, const struct replay *scenario,
               struct error *error);
bool plot_active(struct plot *plot, const struct core *live, const struct replay *scenario,
                 struct error *error);
bool plot_servers(struct plot *plot, const struct core *live, const struct replay *scenario,
                  struct error *error);
bool plot_times(struct plot *plot, const struct core *live, const struct replay *scenario,
                struct progress *progress, struct error *error);

/* A figure against the comparison's swept key; the other keys make the series. */
bool plot_figure(struct plot *plot, const struct comparison *comparison, enum figure_id id,
                 struct error *error);

/* The points, for the formats that have no pictures. */
void plot_tabulate(const struct plot *plot, struct table *table);

#endif
