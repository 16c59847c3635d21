/* Each server's speed, from how its work compares with the others' on the same kinds of request. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "import/fit/estimate/estimate.h"

enum { PATH_SLOTS = 1 << 18, ROUNDS = 40 };

/* One server's clean tries of one kind. */
struct tries_cell {
    uint32_t server;
    kind_id kind;
    double count;
    double sum; /* of their levels */
};

/* Of a kind or a server. A level is taken to be the sum of the two effects, and chance. */
struct effect {
    double value;
    double count;
    double sum;    /* room to work in */
    double weight; /* of a server: how many of its tries can be compared with another's */
};

struct two_way_table {
    struct tries_cell *cells;
    size_t count, capacity;
    struct effect *kinds, *servers;
};

/* Where a path keeps to one server, as under hashing, a dear path would pass for a slow server.
 * Only the first request of each path is then counted. Returns for each request whether it is left
 * out, or NULL without memory. */
static bool *find_left_out(const struct trace *trace)
{
    struct slot {
        uint32_t path;
        uint32_t server; /* from 1 */
    } *slots = memory_new(PATH_SLOTS, sizeof *slots);
    bool *is_repeat = slots ? memory_new(trace->count, sizeof *is_repeat) : NULL;
    size_t repeats = 0;
    size_t stays = 0;
    size_t by_chance = 0; /* how often one goes where the request before it went */
    for (size_t i = 0; is_repeat && i < trace->count; i++) {
        const struct slot own = {trace->evidence.of[i].path, trace->requests[i].server + 1U};
        struct slot *slot = &slots[own.path % PATH_SLOTS];
        is_repeat[i] = slot->server > 0 && slot->path == own.path;
        repeats += is_repeat[i];
        stays += is_repeat[i] && slot->server == own.server;
        by_chance += is_repeat[i] && trace->requests[i - 1].server == trace->requests[i].server;
        *slot = own;
    }
    const bool paths_keep_to_servers = 2 * stays > repeats + by_chance;
    if (is_repeat && !paths_keep_to_servers)
        memset(is_repeat, 0, trace->count * sizeof *is_repeat);
    free(slots);
    return is_repeat;
}

static bool fill_cells(const struct estimate *estimate, struct two_way_table *table,
                       const bool *left_out)
{
    const struct tries *tries = &estimate->fit->tries;
    size_t *cell_of = memory_new(tries->kind_count, sizeof *cell_of); /* from 1 */
    bool filled = cell_of != NULL;
    for (uint32_t server = 0; filled && server < estimate->fit->count; server++) {
        const size_t first = table->count;
        EACH_TRY (try, tries->by_server[server]) {
            if (!try_is_clean(try) || left_out[try->request])
                continue;
            if (cell_of[try->kind] <= first) {
                if (!(filled = RESERVE(table->cells, table->capacity, table->count + 1)))
                    break;
                table->cells[table->count] = (struct tries_cell){server, try->kind, 0, 0};
                cell_of[try->kind] = ++table->count;
            }
            table->cells[cell_of[try->kind] - 1].count++;
            table->cells[cell_of[try->kind] - 1].sum += try->level;
            table->kinds[try->kind].count++;
            table->servers[server].count++;
        }
    }
    free(cell_of);
    return filled;
}

static void take_means(struct effect *effects, size_t count)
{
    for (struct effect *effect = effects; effect < effects + count; effect++) {
        effect->value = effect->count > 0 ? effect->sum / effect->count : 0;
        effect->sum = 0;
    }
}

/* Least squares, by fitting the kinds and the servers in turn. */
static bool fit_effects(const struct estimate *estimate, const struct two_way_table *table)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < table->count; i++) {
            const struct tries_cell *cell = &table->cells[i];
            table->kinds[cell->kind].sum +=
                cell->sum - cell->count * table->servers[cell->server].value;
        }
        take_means(table->kinds, estimate->fit->tries.kind_count);
        for (size_t i = 0; i < table->count; i++) {
            const struct tries_cell *cell = &table->cells[i];
            table->servers[cell->server].sum +=
                cell->sum - cell->count * table->kinds[cell->kind].value;
        }
        take_means(table->servers, estimate->fit->count);
        if (!effort_spend(estimate->effort, table->count))
            return false;
    }
    for (size_t i = 0; i < table->count; i++) {
        const struct tries_cell *cell = &table->cells[i];
        table->servers[cell->server].weight +=
            cell->count * (1 - cell->count / table->kinds[cell->kind].count);
    }
    return true;
}

static bool differs(const struct estimate *estimate, const struct effect *server, double usual)
{
    const double trifle = 0.05;
    const double difference = fabs(server->value - usual);
    return difference >= trifle &&
           difference * sqrt(server->weight) >=
               estimate->spread * fmax(4, sqrt(2 * log(500.0 * estimate->fit->count)));
}

/* The usual server is the middle one at first, and then the mean of those that are like it. */
static void set_speeds(const struct estimate *estimate, const struct effect *servers,
                       double *values)
{
    struct fit *fit = estimate->fit;
    size_t known = 0;
    for (uint32_t i = 0; i < fit->count; i++) {
        fit->servers[i].is_compared = servers[i].weight >= 1;
        if (fit->servers[i].is_compared)
            values[known++] = servers[i].value;
    }
    if (known < 2)
        return;
    const double middle = gsl_stats_select(values, 1, known, (known - 1) / 2);
    double sum = 0;
    double count = 0;
    for (uint32_t i = 0; i < fit->count; i++) {
        const bool is_like = servers[i].weight >= 1 && !differs(estimate, &servers[i], middle);
        sum += is_like ? servers[i].value * servers[i].count : 0;
        count += is_like ? servers[i].count : 0;
    }
    for (uint32_t i = 0; i < fit->count; i++)
        if (differs(estimate, &servers[i], middle) && differs(estimate, &servers[i], sum / count))
            fit->servers[i].speed = exp(sum / count - servers[i].value);
}

bool speeds_find(struct estimate *estimate)
{
    const struct fit *fit = estimate->fit;
    struct two_way_table table = {.kinds = memory_new(fit->tries.kind_count, sizeof *table.kinds),
                                  .servers = memory_new(fit->count, sizeof *table.servers)};
    double *values = memory_new(fit->count, sizeof *values);
    bool *left_out = find_left_out(estimate->trace);
    const bool filled = table.kinds && table.servers && values && left_out &&
                        fill_cells(estimate, &table, left_out);
    const bool found =
        filled ? fit_effects(estimate, &table) : FAIL_MEMORY(estimate->effort->error);
    if (found)
        set_speeds(estimate, table.servers, values);
    free(table.cells);
    free(table.kinds);
    free(table.servers);
    free(values);
    free(left_out);
    return found;
}
