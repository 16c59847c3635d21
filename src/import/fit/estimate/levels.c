/* Work is judged by its logarithm, beside what is usual for its kind. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "import/fit/estimate/estimate.h"
#include "import/fit/work.h"

enum { SAMPLE = 2048 };

double typical_work(const struct estimate *estimate, const struct logged_try *try)
{
    return exp(estimate->kinds[try->kind].level);
}

static struct kind_estimate learn_kind(const struct tries *tries, kind_id kind)
{
    const struct answer_range answers = tries_answers_of(tries, kind);
    const size_t drawn = LESSER(answers.count, (size_t)SAMPLE);
    double levels[SAMPLE];
    double total = 0;
    size_t count = 0;
    /* If none of the sample is clean, a second pass takes them all. */
    for (bool takes_any = false; count == 0; takes_any = true) {
        for (size_t i = 0; i < drawn; i++) {
            const struct logged_try *try =
                &tries->all[tries->answers[answers.first + i * answers.count / drawn]];
            if (takes_any || try_is_clean(try)) {
                levels[count++] = try->level;
                total += (double)try->work;
            }
        }
    }
    return (struct kind_estimate){gsl_stats_median(levels, 1, count), total / (double)count};
}

/* The standard deviation of the residuals about each stretch's own mean. It has a floor, as work
 * that hardly varies would make any trifle look significant. */
static double spread_of(const struct estimate *estimate)
{
    const double least = 0.05;
    double squares = 0;
    double all = 0;
    for (uint32_t server = 0; server < estimate->fit->count; server++) {
        const struct try_list list = estimate->fit->tries.by_server[server];
        for (size_t first = 0; first < list.count; first += stretch_from(list, first).count) {
            const struct try_list stretch = stretch_from(list, first);
            double sum = 0;
            double count = 0;
            EACH_TRY (try, stretch) {
                const double residual = try->was_clean ? residual_of(estimate, try) : 0;
                sum += residual;
                squares += residual * residual;
                count += try->was_clean;
            }
            squares -= count > 0 ? sum * sum / count : 0;
            all += fmax(count - 1, 0);
        }
    }
    return all > 0 ? fmax(sqrt(fmax(squares, 0) / all), least) : INFINITY;
}

bool levels_learn(struct estimate *estimate)
{
    struct fit *fit = estimate->fit;
    if (!work_measure(fit, estimate->effort))
        return false;
    for (uint32_t server = 0; server < fit->count; server++)
        EACH_TRY (try, fit->tries.by_server[server]) {
            try->level = level_of(try->work);
            try->was_clean = try_is_clean(try);
        }
    for (kind_id kind = 0; kind < fit->tries.kind_count; kind++)
        estimate->kinds[kind] = learn_kind(&fit->tries, kind);
    estimate->spread = spread_of(estimate);
    return true;
}
