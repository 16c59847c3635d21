/* What a PLOT command asks for. */
#ifndef LBSH_SHELL_COMMANDS_LOOK_PLOT_ORDER_H
#define LBSH_SHELL_COMMANDS_LOOK_PLOT_ORDER_H

#include "shell/shell.h"
#include "study/plot/plot.h"

enum picture {
    PLOT_LOAD,
    PLOT_ACTIVE,
    PLOT_SERVERS,
    PLOT_TIMES,
    PLOT_TIMELINE,
    PLOT_LOG,
    PLOT_RING,
    PLOT_FIGURES
};

enum over { OVER_TIME, OVER_ROWS, OVER_USUAL };

struct plot_order {
    enum picture picture;
    enum over over;
    struct figure_list figures;
    micros window; /* or 0 */
    bool logarithmic;
    struct text line; /* these two are empty if not given */
    char title[sizeof(struct shown)];
    struct shown line_label;
    const struct comparison *rows; /* if the picture turns out to be of those */
    figure_set of_rows; /* their figure, by their ids, if it is drawn against a key; or 0 */
};

/* The words for the pictures, for over= and for scale=; each list ends with NULL. */
extern const char *const plot_pictures[];
extern const char *const plot_overs[];
extern const char *const plot_scales[];

/* Fills in a zeroed order, and refuses options that do not go with its picture. */
bool plot_read_order(struct shell *shell, const struct call *call, struct plot_order *order,
                     struct error *error);

/* Reads window=, as STATS does too. It is above 0; `width` is left alone if it was not given. */
bool plot_read_window(const struct call *call, micros *width, struct error *error);

#endif
