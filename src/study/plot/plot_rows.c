/* A comparison's rows in a plot: their colours and names, and a figure against the swept key. */
#include "base/memory.h"
#include "study/plot/credits.h"
#include "study/plot/plot_parts.h"

#include <inttypes.h>
#include <math.h>

uint8_t plot_hue_of(const struct policy *policy)
{
    size_t index = 0;
    /* A policy in Lua borrows the hue of the first policy that is not usually offered. */
    const bool is_built_in = policy && policy->script.length == 0;
    while (policies[index] && (is_built_in ? policies[index] != policy : !policies[index]->is_copy))
        index++;
    return (uint8_t)(index % CHART_HUES);
}

static bool is_of_policies(const struct sweep_key *key)
{
    return key->kind == SWEEP_SETTING && key->setting == SETTING_POLICY;
}

static uint8_t usual_hue(const struct sweep_key *key, size_t index)
{
    return plot_hue_of(policy_find(text_of(key->values[index].text.text)));
}

/* Policies in Lua have one hue between them, so all but the first borrow one that is not in use. */
static uint8_t hue_among(const struct sweep_key *key, size_t index)
{
    const uint8_t of_scripts = plot_hue_of(NULL);
    bool taken[CHART_HUES] = {false};
    size_t scripts_before = 0;
    for (size_t i = 0; i < key->count; i++) {
        taken[usual_hue(key, i)] = true;
        scripts_before += i < index && usual_hue(key, i) == of_scripts;
    }
    if (usual_hue(key, index) != of_scripts || scripts_before == 0)
        return usual_hue(key, index);
    for (size_t hue = 0; hue < CHART_HUES; hue++)
        if (!taken[hue] && --scripts_before == 0)
            return (uint8_t)hue;
    return of_scripts;
}

uint8_t plot_hue_of_row(const struct sweep *sweep, size_t row, size_t otherwise)
{
    for (size_t key = 0; key < sweep->key_count; key++)
        if (is_of_policies(&sweep->keys[key]) && sweep->keys[key].count > 1)
            return hue_among(&sweep->keys[key], sweep_value_index(sweep, row, key));
    return (uint8_t)otherwise;
}

void plot_colour_lone_line(struct plot *plot, const struct core *live,
                           const struct replay *scenario, const struct comparison *comparison)
{
    const struct policy *policy = credits_sole_policy(live, scenario);
    if (plot->chart.series_count > 1)
        return;
    for (size_t i = 0; comparison && i < comparison->sweep.key_count; i++) {
        const struct sweep_key *key = &comparison->sweep.keys[i];
        if (is_of_policies(key) && key->count == 1) {
            plot->hues[0] = usual_hue(key, 0);
            return;
        }
        if (is_of_policies(key) || key->kind == SWEEP_RULES || key->kind == SWEEP_SCENARIO ||
            key->kind == SWEEP_CONFIG)
            policy = NULL;
    }
    if (policy)
        plot->hues[0] = plot_hue_of(policy);
    plot->chart.hues = plot->hues;
}

/* A time that cannot be 0 is stored as 0 when it is off, but then means never. */
static bool is_on_scale(const struct sweep_key *key, double number)
{
    const struct parameter *setting = &setting_table[key->setting];
    const bool off_is_never = key->kind == SWEEP_SETTING && key->is_time &&
                              (setting->least > 0 || setting->type == PARAMETER_LIFETIME);
    return !isnan(number) && !(off_is_never && number == 0);
}

static bool rises(const struct sweep_key *key)
{
    for (size_t i = 0; i < key->count; i++)
        if (!is_on_scale(key, key->values[i].number) ||
            (i > 0 && key->values[i].number <= key->values[i - 1].number))
            return false;
    return key->count > 1;
}

/* The key for the x axis: the longest whose values are rising numbers, else the longest. */
static size_t swept_key(const struct sweep *sweep)
{
    size_t best = 0;
    for (size_t key = 1; key < sweep->key_count; key++) {
        const struct sweep_key *a = &sweep->keys[key];
        const struct sweep_key *b = &sweep->keys[best];
        if (rises(a) != rises(b) ? rises(a) : a->count > b->count)
            best = key;
    }
    return best;
}

static struct chart_axis axis_of_figure(const char *name, enum cell_kind kind)
{
    if (kind == CELL_SECONDS)
        return (struct chart_axis){name, CHART_SECONDS};
    if (kind == CELL_INT)
        return (struct chart_axis){name, CHART_COUNT};
    return (struct chart_axis){name, kind == CELL_SHARE ? CHART_SHARE : CHART_NUMBER};
}

static bool takes_whole_numbers(const struct sweep_key *key)
{
    if (!key->parameter)
        return key->kind == SWEEP_SERVERS;
    const enum parameter_type type = key->parameter->type;
    return type == PARAMETER_COUNT || type == PARAMETER_SEED ||
           (type == PARAMETER_KEYWORD && !key->option);
}

static struct chart_axis axis_of_key(const struct sweep_key *key)
{
    if (key->kind == SWEEP_RATE)
        return (struct chart_axis){"rate (requests/s)", CHART_NUMBER};
    if (takes_whole_numbers(key))
        return (struct chart_axis){key->name, CHART_COUNT};
    return (struct chart_axis){key->name,
                               key->is_time && rises(key) ? CHART_SECONDS : CHART_NUMBER};
}

/* The names of policies and rule sets say by themselves what they are; "off" or "2" does not. */
static bool has_names(const struct sweep_key *key)
{
    return key->kind == SWEEP_RULES || is_of_policies(key);
}

static void write_row(struct buffer *out, const struct sweep *sweep, size_t row, size_t skip)
{
    const size_t first = skip == 0 ? 1 : 0;
    const size_t named = sweep->key_count - (skip < sweep->key_count ? 1 : 0);
    if (named == 1 && has_names(&sweep->keys[first]))
        buffer_add_string(out, sweep_value(sweep, row, first)->text.text);
    else
        sweep_write_row(out, sweep, row, skip);
}

bool plot_name_line(struct plot *plot, size_t line, const char *figure, const struct sweep *sweep,
                    size_t row, size_t skip)
{
    struct buffer name = {0};
    if (figure)
        buffer_format(&name, "%s%s", figure, sweep->key_count > 0 ? ": " : "");
    write_row(&name, sweep, row, skip);
    plot->series[line].name = name.length > 0 ? plot_label(plot, "%s", buffer_string(&name)) : NULL;
    const bool named = !name.failed;
    buffer_free(&name);
    return named;
}

void plot_mention_halted(struct plot *plot, const struct comparison *comparison)
{
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        if (comparison->rows[row].error && plot->halted++ == 0)
            plot->first_halted = row;
    if (plot->halted > 0)
        buffer_format(&plot->subtitle, "; without %zu row%s that halted", plot->halted,
                      PLURAL(plot->halted));
}

/* Bars of one policy could not be told apart by their colour, as lines can by their dashes. */
static void colour_rows(struct plot *plot, const struct sweep *sweep, size_t swept)
{
    const struct sweep_key *key = &sweep->keys[swept];
    const size_t lines = plot->chart.series_count;
    if (is_of_policies(key)) {
        if (lines > 1 || key->count > COUNT_OF(plot->hues))
            return;
        for (size_t at = 0; at < key->count; at++)
            plot->hues[at] = hue_among(key, at);
        plot->chart.hues_by_category = true;
    }
    for (size_t line = 0; plot->categories && line < lines; line++)
        if (memchr(plot->hues, plot->hues[line], line))
            return;
    plot->chart.hues = plot->hues;
}

/* Series `lines + i` has the better ends of the ranges of series `i`. */
static void name_better_ends(struct plot *plot, size_t lines)
{
    for (size_t line = 0; line < lines; line++) {
        const char *name = plot->series[line].name;
        plot->series[lines + line].name =
            plot_label(plot, "%s%sat best", name ? name : "", name ? ", " : "");
        plot->series[line].name = name ? name : "at worst";
    }
}

bool plot_figure(struct plot *plot, const struct core *live, const struct replay *scenario,
                 const struct comparison *comparison, enum figure_id id, bool for_people,
                 struct error *error)
{
    const struct sweep *sweep = &comparison->sweep;
    const char *name = figure_name(&comparison->listed, id);

    const size_t swept = swept_key(sweep);
    const struct sweep_key *key = &sweep->keys[swept];
    const size_t lines = sweep_rows(sweep) / key->count;
    const bool is_range = comparison_causes(comparison, figure_bit(id)) != 0;
    const bool has_both = is_range && for_people && 2 * lines <= CHART_MAX_SERIES;
    if (!plot_check_lines(lines, "COMPARE fewer values", error) ||
        !plot_allocate(plot, has_both ? 2 * lines : lines, key->count, !rises(key), error))
        return false;
    if (comparison->has_ranges && !for_people &&
        !(plot->ranges = memory_new(sweep_rows(sweep), sizeof *plot->ranges)))
        return FAIL_MEMORY(error);

    size_t filled[SWEEP_MAX_ROWS] = {0}; /* by value of the swept key: the lines that have it */
    for (size_t row = 0; row < sweep_rows(sweep); row++) {
        const size_t at = sweep_value_index(sweep, row, swept);
        const size_t line = filled[at]++;
        const struct compared *compared = &comparison->rows[row];
        const double margin = compared->margins.values[id];
        struct chart_point *point = &plot->points[line * key->count + at];
        *point = (struct chart_point){rises(key) ? key->values[at].number : (double)at,
                                      compared->means.values[id], isnan(margin) ? 0 : margin};
        if (plot->ranges)
            plot->ranges[point - plot->points] = ranges_of(&compared->ranges, &compared->means, id);
        if (has_both)
            point[sweep_rows(sweep)] = (struct chart_point){
                point->x,
                compared->ranges.causes[id] ? compared->ranges.better.values[id] : point->y, 0};
        if (at == 0 && !plot_name_line(plot, line, NULL, sweep, row, swept))
            return FAIL_MEMORY(error);
        plot->hues[line] = plot_hue_of_row(sweep, row, line);
        if (plot->categories)
            plot->categories[at] = key->values[at].text.text;
    }
    if (has_both) {
        name_better_ends(plot, lines);
    } else {
        plot_colour_lone_line(plot, live, scenario, comparison);
        colour_rows(plot, sweep, swept);
    }
    plot->chart.kind = plot->categories ? CHART_BARS : CHART_LINES;
    plot->chart.x = axis_of_key(key);
    plot->chart.y = axis_of_figure(name, figure_table[figure_base(&comparison->listed, id)].kind);
    if (comparison->runs > 1)
        buffer_format(&plot->subtitle, "mean of %" PRIu32 " runs, with 95%% intervals",
                      comparison->runs);
    else
        buffer_add_string(&plot->subtitle, "one run each");
    if (is_range && !has_both)
        buffer_add_string(&plot->subtitle, "; the cautious ends of ranges");
    plot_mention_halted(plot, comparison);
    return plot_finish_titles(plot, plot_label(plot, "%s by %s", name, key->name), error);
}
