#include "shell/commands/import/fit_match.h"

#include <math.h>
#include <stdio.h>

#include "scenario/scenario.h"
#include "shell/imported.h"
#include "shell/results.h"
#include "shell/telling.h"

enum { MOST_RUNS = 6, FEW_FAILURES = 50 };

static const double close_enough = 0.05;

bool core_is_disturbed(const struct core *core)
{
    for (server_id id = 0; id < core_servers(core); id++) {
        const struct fault fault = core_server(core, id).fault;
        if (fault.kind != FAULT_OFF && !fault.is_logged)
            return true;
    }
    return core_census(core).scheduled > 0;
}

/* A handful of failures is a matter of chance, so they are measured against a few dozen. */
static double relative(const struct fit_match *match, const struct matched_figure *figure,
                       double difference)
{
    const double least = figure->id == FIGURE_FAILED
                             ? fmax(FEW_FAILURES, match->figures[0].logged / 1000)
                             : micros_to_seconds(MILLISECOND);
    return isnan(difference) ? 1 : fabs(difference) / fmax(figure->logged, least);
}

/* How far the logged figure lies outside those of the runs. A tail rests on a few requests, so one
 * that is within the log's own chance makes no poor fit, however steep it is there. */
static double error_of(const struct fit_match *match, const struct matched_figure *figure)
{
    const double nearest = fmin(fmax(figure->logged, figure->least), figure->most);
    const double error =
        relative(match, figure, isnan(figure->least) ? NAN : figure->logged - nearest);
    return nearest > figure->logged_low && nearest < figure->logged_high
               ? fmin(error, 2 * close_enough)
               : error;
}

/* The log is one run, in which the health checks fell as they did. So while the match is off, we
 * try other runs, and widen each figure's range by them. */
static bool add_run(struct shell *shell, struct text entries, uint32_t run, struct fit_match *match,
                    struct error *error)
{
    const struct variant variant = {.run = run, .is_hopeful = run % 2 == 1};
    const struct replay replay = {.entries = entries,
                                  .variant = run > 0 ? &variant : NULL,
                                  .progress = &shell->host->progress,
                                  .hash_seed = shell->hash_seed};
    struct simulation trial = {0};
    struct figures figures;
    if (run > 0 && !replay_run(&replay, &trial, error))
        return false;
    const bool ran = (run > 0 || replay_rehearse(&replay, &trial, error)) &&
                     core_run_out(trial.core, replay.progress, error) &&
                     figures_finish(trial.core, &figures, replay.progress, error);
    simulation_free(&trial);
    match->error = 0;
    for (struct matched_figure *figure = match->figures;
         ran && figure < match->figures + MATCHED_FIGURES; figure++) {
        const double value = figures.values[figure->id];
        if (run == 0)
            figure->simulated = figure->least = figure->most = value;
        figure->least = fmin(figure->least, value);
        figure->most = fmax(figure->most, value);
        match->error = fmax(match->error, error_of(match, figure));
    }
    match->error = fmin(round(1000 * match->error) / 1000, MOST_FIT_ERROR);
    return ran;
}

static bool measure(struct shell *shell, const struct fitted_pool *pool, const struct entry *log,
                    bool keeps_schedule, struct fit_match *match, struct error *error)
{
    const struct fit *fit = log->trace.held->fit;
    struct buffer entries = {0};
    *match = (struct fit_match){
        .figures = {{.id = FIGURE_REQUESTS, .logged = (double)fit->logged.requests},
                    {.id = FIGURE_FAILED, .logged = (double)fit->logged.failed},
                    {.id = FIGURE_MEAN_TIME, .logged = fit->logged.mean_time},
                    {.id = FIGURE_P99,
                     .logged = fit->logged.p99,
                     .logged_low = fit->logged.p99_low,
                     .logged_high = fit->logged.p99_high}}};
    fitted_pool_write(shell, fit, pool, keeps_schedule, &entries);
    fitted_pool_write_spells(fit, pool, 1, &entries);
    scenario_add(&entries, log);
    bool ran = !entries.failed || FAIL_MEMORY(error);
    const uint32_t ends = fit->usual_workers.most > fit->usual_workers.least ? 2 : 1;
    const uint32_t runs = fit->spell_count > 0 || fit->checks_wait ? MOST_RUNS : ends;
    for (uint32_t run = 0; ran && run < runs && (run == 0 || match->error > close_enough); run++)
        ran = add_run(shell, buffer_text(&entries), run, match, error);
    buffer_free(&entries);
    error->at = NULL;
    error->midway = false;
    return ran;
}

bool fit_match_measure(struct shell *shell, const struct fitted_pool *pool, struct entry log,
                       struct fit_match *match, struct error *error)
{
    const struct core *live = shell_core(shell);
    struct fit_match undisturbed;
    log.trace.faster = 1;
    if (!measure(shell, pool, &log, true, match, error))
        return false;
    if (match->error <= close_enough || !core_is_disturbed(live) ||
        core_census(live).requests > 0 || pool->source == POOL_MADE)
        return true;
    /* What was scheduled may be a what-if, and then it is no flaw of the fit. */
    if (!measure(shell, pool, &log, false, &undisturbed, error))
        return false;
    match->blames_schedule = undisturbed.error < match->error && match->error > POOR_FIT_ERROR;
    match->error = fmin(match->error, undisturbed.error);
    return true;
}

bool fit_match_show(struct shell *shell, const struct fit_match *match, struct error *error)
{
    static const char *const columns[] = {"figure", "logged", "simulated", "difference"};
    struct report report = {0};
    buffer_add_string(&report.before, shell_shows_text(shell) ? "\n" : "");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(&report.table, columns[i], COLUMN_PLAIN);
    for (const struct matched_figure *figure = match->figures;
         figure < match->figures + MATCHED_FIGURES; figure++) {
        const double thousandths =
            figure->logged > 0 ? round(1000 * figure->simulated / figure->logged) : NAN;
        table_add(&report.table, cell_string(figure_table[figure->id].name));
        table_add(&report.table, figure_cell(figure->id, figure->logged));
        table_add(&report.table, figure_cell(figure->id, figure->simulated));
        table_add(&report.table, cell_number(CELL_SHARE, (thousandths - 1000) / 1000));
    }
    return shell_add_report(shell, &report, error);
}

static struct numeral value_text(enum figure_id id, double value)
{
    return id == FIGURE_FAILED ? rounded_text(value) : seconds_rounded_text(value);
}

void fit_match_tell(struct shell *shell, const struct fit_match *match)
{
    const struct matched_figure *worst = match->figures;
    for (const struct matched_figure *figure = match->figures;
         figure < match->figures + MATCHED_FIGURES; figure++) {
        worst = error_of(match, figure) > error_of(match, worst) ? figure : worst;
        if (error_of(match, figure) <= POOR_FIT_ERROR &&
            relative(match, figure, figure->simulated - figure->logged) > 2 * close_enough &&
            figure->most > figure->least)
            shell_note(shell,
                       "%s rests on what the log leaves open, such as when checks fall; other runs "
                       "have %s to %s",
                       figure_table[figure->id].name, value_text(figure->id, figure->least).text,
                       value_text(figure->id, figure->most).text);
    }
    if (match->blames_schedule)
        shell_note(shell,
                   "the simulation has the faults and the schedule that were given before FIT, "
                   "and that is their cost; without them, fit_error is %.1f%%",
                   100 * match->error);
    if (match->error > POOR_FIT_ERROR)
        tell(shell, FINDING_POOR_FIT,
             "the simulation is %.0f%% from the log in %s, so trust no what-if further than that. "
             "%s",
             100 * match->error, figure_table[worst->id].name,
             imported_config(shell)
                 ? "The configuration must be the one that wrote the log; if the pool changed "
                   "meanwhile, since= and until= pick a part"
                 : "IMPORT the configuration first, or SET its policy and limits, and FIT again");
}
