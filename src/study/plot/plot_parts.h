/* What the files that make plots share. */
#ifndef LBSH_STUDY_PLOT_PLOT_PARTS_H
#define LBSH_STUDY_PLOT_PLOT_PARTS_H

#include "base/escape.h"
#include "study/plot/plot.h"

/* Makes `series` series of `length` points each, and with `named` a category for each point. */
bool plot_allocate(struct plot *plot, size_t series, size_t length, bool named,
                   struct error *error);

/* A text that the plot keeps: one for each series and category, and a few more. */
PRINTF_LIKE(2) const char *plot_label(struct plot *plot, const char *format, ...);

/* A server's name, fit to be shown; or if it has none, `prefix` and its number. */
struct shown plot_server_name(const struct core *core, server_id server, const char *prefix);

/* Sets the title, and the subtitle as it has been written. */
bool plot_finish_titles(struct plot *plot, const char *title, struct error *error);

/* Fails if that many lines cannot be told apart; `advice` says how to get fewer. */
bool plot_check_lines(size_t lines, const char *advice, struct error *error);

/* Where an axis for these times ends. */
micros plot_end_of_times(const struct plot *plot, const struct histogram *times);

/* Names a line after a figure, which may be NULL, and a row's values without that of the key
 * numbered `skip`. False without memory. */
bool plot_name_line(struct plot *plot, size_t line, const char *figure, const struct sweep *sweep,
                    size_t row, size_t skip);

/* Adds to the subtitle how many rows are missing, as they have halted. */
void plot_mention_halted(struct plot *plot, const struct comparison *comparison);

/* A policy has the same hue in every plot; NULL stands for any in Lua. */
uint8_t plot_hue_of(const struct policy *policy);

/* That of the row's policy, where policies are compared; or else `otherwise`. */
uint8_t plot_hue_of_row(const struct sweep *sweep, size_t row, size_t otherwise);

/* Where a plot has one series and that is all of one policy, gives it the policy's hue. `scenario`
 * and `comparison` may be NULL. */
void plot_colour_lone_line(struct plot *plot, const struct core *live,
                           const struct replay *scenario, const struct comparison *comparison);

/* Marks and shades what happened in each of `count` runs, up to `end`. A mark that only some runs
 * have belongs to the first series of the first of them; each run has `stride` series. A band
 * belongs to the series of its runs, or of its servers. The plot points into the incidents. */
bool plot_show_incidents(struct plot *plot, const struct incidents *const *runs, size_t count,
                         size_t stride, double end, struct error *error);

#endif
