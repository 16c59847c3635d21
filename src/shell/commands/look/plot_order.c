#include "shell/commands/look/plot_order.h"

#include "shell/figure_names.h"

#include <stdio.h>

const char *const plot_pictures[] = {"load",     "active", "servers", "times",
                                     "timeline", "log",    "ring",    NULL};
const char *const plot_overs[] = {"time", "rows", NULL};
const char *const plot_scales[] = {"linear", "log", NULL};

bool plot_read_window(const struct call *call, micros *width, struct error *error)
{
    struct text typed;
    return !call_option(call, "window", &typed) ||
           (call_option_time(call, "window", width, error) &&
            (*width > 0 || FAIL_AT(error, typed, "a window must be longer than 0")));
}

static bool read_figures(struct shell *shell, struct text list, struct figure_list *figures,
                         struct error *error)
{
    for (bool more = true; more; figures->count++) {
        struct text name;
        more = text_cut(list, ',', &name, &list);
        if (figures->count == COUNT_OF(figures->ids))
            return FAIL_AT(error, name, "at most %d figures can be told apart", CHART_MAX_SERIES);
        if (!figure_read(shell, &shell->comparison.sweep, name, &figures->listed,
                         &figures->ids[figures->count], error))
            return false;
    }
    return true;
}

/* `active` and `servers` are pictures, but over time they are figures. */
static bool read_subject(struct shell *shell, struct text what, struct plot_order *order,
                         struct error *error)
{
    size_t picture = PLOT_FIGURES;
    struct error as_figures;
    const bool is_picture = keyword_parse(what, "picture", plot_pictures, &picture, error);
    const bool are_figures = read_figures(shell, what, &order->figures, &as_figures);
    order->picture = is_picture && !(are_figures && order->over != OVER_USUAL)
                         ? (enum picture)picture
                         : PLOT_FIGURES;
    if (is_picture || are_figures)
        return true;
    if (order->over != OVER_USUAL || text_contains(what, ',') || text_contains(what, '.'))
        *error = as_figures;
    else
        error_append(error, " (or any figure of STATS, with over=time or after COMPARE)");
    return false;
}

static bool refuse(const struct call *call, const char *option, const char *advice,
                   struct error *error)
{
    struct text value;
    return !call_option(call, option, &value) ||
           FAIL_AT(error, value, "%s=%s does not go with PLOT %s; %s", option, show(value).text,
                   show(call->operands[0]).text, advice);
}

static bool check_options(const struct call *call, const struct plot_order *order,
                          struct error *error)
{
    const enum picture picture = order->picture;
    const char *const for_timeline = "it is for PLOT timeline and PLOT log";
    const char *const no_heights = "that has no heights";
    const char *const for_figures = "it is for a figure, as in PLOT p99 over=time";
    const char *const many_scales = "that has several scales";
    if (picture == PLOT_LOG)
        return refuse(call, "scale", many_scales, error) &&
               refuse(call, "line", many_scales, error) &&
               (order->over != OVER_ROWS || refuse(call, "over", "RERUN a row to see it", error));
    if (picture == PLOT_RING && !refuse(call, "over", "it shows the ring as it is now", error))
        return false;
    if (picture == PLOT_FIGURES && order->over == OVER_TIME &&
        class_figures_find(&order->figures.listed, &moved_figure) != FIGURE_SLOTS)
        return FAIL_AT(error, call->operands[0], "moved has no course in time; PLOT ring draws it");
    if ((picture == PLOT_TIMELINE || picture == PLOT_RING) &&
        !(refuse(call, "scale", no_heights, error) && refuse(call, "line", no_heights, error)))
        return false;
    if (picture != PLOT_TIMELINE &&
        !(refuse(call, "since", for_timeline, error) && refuse(call, "until", for_timeline, error)))
        return false;
    if (picture == PLOT_FIGURES && order->over != OVER_TIME && order->figures.count > 1)
        return FAIL_AT(error, call->operands[0], "several figures go only with over=time");
    if (picture == PLOT_FIGURES)
        return order->over == OVER_TIME || refuse(call, "window", "write over=time", error);
    if (!refuse(call, "window", for_figures, error))
        return false;
    if (picture == PLOT_TIMES)
        return order->over != OVER_TIME || refuse(call, "over", for_figures, error);
    return order->over != OVER_ROWS ||
           refuse(call, "over", "it is for PLOT times, or a figure", error);
}

bool plot_read_order(struct shell *shell, const struct call *call, struct plot_order *order,
                     struct error *error)
{
    struct text value;
    size_t over = call_option(call, "window", &value) ? OVER_TIME : OVER_USUAL;
    size_t scale = 0;
    if ((call_option(call, "over", &value) &&
         !keyword_parse(value, "axis", plot_overs, &over, error)) ||
        (call_option(call, "scale", &value) &&
         !keyword_parse(value, "scale", plot_scales, &scale, error)))
        return false;
    order->over = (enum over)over;
    order->logarithmic = scale > 0;
    call_option(call, "line", &order->line);
    order->line_label = show(order->line);
    if (call_option(call, "title", &value))
        snprintf(order->title, sizeof order->title, "%s", show(value).text);
    return read_subject(shell, call->operands[0], order, error) &&
           check_options(call, order, error) && plot_read_window(call, &order->window, error);
}
