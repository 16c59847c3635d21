#include "base/parallel.h"
#include "unit/check.h"

enum { JOBS = 500 };

struct counted {
    struct jobs jobs;
    size_t first_to_fail;
    uint32_t runs[JOBS];
};

static bool count(struct jobs *jobs, size_t index, struct progress *progress, struct error *error)
{
    (void)progress;
    struct counted *counted = CONTAINER_OF(jobs, struct counted, jobs);
    counted->runs[index]++;
    return index < counted->first_to_fail || FAIL(error, "job %zu", index);
}

static bool refuse(struct progress *progress, double share)
{
    (void)progress;
    (void)share;
    return false;
}

TEST(parallel, each_job_runs_once)
{
    struct counted counted = {.jobs = {JOBS, count}, .first_to_fail = JOBS};
    struct error error;
    CHECK(parallel_run(&counted.jobs, NULL, &error));
    for (size_t i = 0; i < JOBS; i++)
        CHECK_INT(counted.runs[i], 1);
}

TEST(parallel, the_earliest_failure_is_reported)
{
    struct counted counted = {.jobs = {JOBS, count}, .first_to_fail = 77};
    struct error error;
    REQUIRE(!parallel_run(&counted.jobs, NULL, &error));
    CHECK_STRING(error.message, "job 77");
}

TEST(parallel, progress_can_stop_it)
{
    struct counted counted = {.jobs = {JOBS, count}, .first_to_fail = JOBS};
    struct error error;
    REQUIRE(!parallel_run(&counted.jobs, &(struct progress){refuse}, &error));
    CHECK_INT(error.kind, ERROR_INTERRUPTED);
}
