#include "import/fit/unlike_servers.h"

#include "base/memory.h"

#include <gsl/gsl_cdf.h>

struct times_sum {
    double count;
    double sum;
};

/* A one-way analysis of variance. `between` adds up each server's sum times its mean. */
static bool is_beyond_chance(struct times_sum all, double squares, double between, double servers)
{
    const double chance = 0.001;
    const double within = GREATER(squares - between, 1e-12) / (all.count - servers);
    const double ratio = (between - all.sum * all.sum / all.count) / (servers - 1) / within;
    /* More degrees of freedom hardly change the answer, and GSL's series may not converge. */
    return gsl_cdf_fdist_Q(ratio, LESSER(servers - 1, 1000), LESSER(all.count - servers, 10000)) <
           chance;
}

bool unlike_servers_find(const struct trace *trace, struct unlike_servers *unlike)
{
    const double trifle = 1.05; /* in a long log, even that is more than chance */
    struct times_sum *sums = memory_new(trace->servers.count, sizeof *sums);
    struct times_sum all = {0};
    struct unlike_servers means = {0};
    double squares = 0;
    double between = 0;
    double servers = 0;
    if (!sums)
        return false;
    for (const struct trace_request *request = trace->requests;
         request < trace->requests + trace->count; request++) {
        if (request->server == TRACE_NO_SERVER || request->failed)
            continue;
        const double time = micros_to_seconds(request->duration);
        sums[request->server].count++;
        sums[request->server].sum += time;
        squares += time * time;
    }
    for (uint32_t i = 0; i < trace->servers.count; i++) {
        if (sums[i].count == 0)
            continue;
        const double mean = sums[i].sum / sums[i].count;
        means.least = servers++ == 0 ? mean : LESSER(means.least, mean);
        means.most = GREATER(means.most, mean);
        all.count += sums[i].count;
        all.sum += sums[i].sum;
        between += sums[i].sum * mean;
    }
    free(sums);
    const bool differ = servers >= 2 && all.count >= 3 * servers &&
                        means.most > means.least * trifle &&
                        is_beyond_chance(all, squares, between, servers);
    *unlike = differ ? means : (struct unlike_servers){0};
    return true;
}
