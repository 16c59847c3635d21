#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sched.h>
#endif

enum { MOST_THREADS = 64 };

struct crew {
    struct jobs *jobs;
    atomic_size_t next;
    atomic_size_t finished;
    atomic_size_t working;
    atomic_bool failed;      /* no further job is started */
    atomic_bool interrupted; /* and those under way stop too */
    struct progress *outer;
};

struct worker {
    struct progress progress;
    struct crew *crew;
    bool reports; /* it is the calling thread */
    size_t failed_job;
    struct error error;
    pthread_t thread;
};

size_t parallel_cores(void)
{
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (size_t)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (size_t)online : 1;
}

static bool keep_going(struct progress *progress, double share)
{
    const struct worker *worker = CONTAINER_OF(progress, struct worker, progress);
    struct crew *crew = worker->crew;
    const double done = (double)crew->finished + (crew->jobs->count == 1 && share > 0 ? share : 0);
    if (worker->reports && crew->outer &&
        !crew->outer->report(crew->outer, done / (double)crew->jobs->count))
        crew->interrupted = true;
    return !crew->interrupted;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct crew *crew = worker->crew;
    for (size_t job; keep_going(&worker->progress, 0) && !crew->failed &&
                     (job = crew->next++) < crew->jobs->count;) {
        if (!crew->jobs->run(crew->jobs, job, &worker->progress, &worker->error)) {
            worker->failed_job = job;
            crew->failed = true;
        }
        crew->finished++;
    }
    crew->working--;
    return NULL;
}

/* Returns how many workers there are, the caller included. A policy in Lua can recurse as deep on
 * a helper as on the main thread, and musl's usual stack is too small for that. */
static size_t start_helpers(struct worker *workers, size_t wanted)
{
    enum { STACK_BYTES = 8 << 20 };
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return 1;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    size_t count = 1;
    for (; count < wanted; count++) {
        workers[0].crew->working++;
        if (pthread_create(&workers[count].thread, &attributes, work, &workers[count]) != 0) {
            workers[0].crew->working--;
            break;
        }
    }
    pthread_attr_destroy(&attributes);
    return count;
}

bool parallel_run(struct jobs *jobs, struct progress *progress, struct error *error)
{
    struct crew crew = {.jobs = jobs, .working = 1, .outer = progress};
    struct worker workers[MOST_THREADS];
    for (size_t i = 0; i < MOST_THREADS; i++)
        workers[i] = (struct worker){
            .progress = {keep_going}, .crew = &crew, .reports = i == 0, .failed_job = SIZE_MAX};
    const size_t cores = parallel_cores();
    const size_t count =
        start_helpers(workers, LESSER(LESSER(cores, jobs->count), (size_t)MOST_THREADS));
    work(&workers[0]);
    while (crew.working > 0 && keep_going(&workers[0].progress, 0))
        nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);

    const struct worker *first = &workers[0];
    for (size_t i = 1; i < count; i++) {
        pthread_join(workers[i].thread, NULL);
        first = workers[i].failed_job < first->failed_job ? &workers[i] : first;
    }
    if (crew.interrupted)
        return FAIL_INTERRUPTED(error);
    if (crew.failed)
        *error = first->error;
    return !crew.failed;
}
