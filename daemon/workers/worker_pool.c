#include "daemon/backend/crew.h"

#include "daemon/backend/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    rd_crew *crew;
    pthread_t thread;
    rd_job *job; /* taken away if it is abandoned */
    atomic_uint progress;
    unsigned progress_seen;
    uint64_t seen_at;
} worker;

struct rd_crew {
    rd_crew_options options;
    pthread_mutex_t lock;
    pthread_cond_t has_work, watch_changed;
    rd_turns queue;
    bool dismissed, closing;
    bool has_watcher, watcher_sleeps;
    pthread_t watcher;
    unsigned worker_count;
    worker workers[];
};

/* Unlocks the crew while the job runs. The job may be taken away meanwhile, so what is needed of it
 * is copied first. */
static void run(worker *self, rd_job *job)
{
    rd_crew *crew = self->crew;
    rd_backend *backend = crew->options.backend;
    randd_status (*chore)(rd_job *, rd_error *) = job->chore;
    rd_task task = job->task;
    task.progress = &self->progress;
    self->job = job;
    self->seen_at = job->started = rd_nanoseconds();
    if (crew->watcher_sleeps) {
        crew->watcher_sleeps = false;
        pthread_cond_signal(&crew->watch_changed);
    }
    pthread_mutex_unlock(&crew->lock);

    rd_error error;
    randd_status status;
    if (chore)
        status = chore(job, &error);
    else if (atomic_load(task.cancelled))
        status = rd_fail(&error, RANDD_ERR_CANCELLED, "cancelled");
    else
        status = backend->fill(backend, (unsigned)(self - crew->workers), &task, &error);

    pthread_mutex_lock(&crew->lock);
    if (!self->job)
        return;
    self->job = NULL;
    pthread_mutex_unlock(&crew->lock);
    if (status != RANDD_OK)
        job->error = error;
    job->error.status = status;
    job->finished = rd_nanoseconds();
    crew->options.finish(crew->options.context, job);
    pthread_mutex_lock(&crew->lock);
}

static void *work(void *context)
{
    worker *self = context;
    rd_crew *crew = self->crew;
    pthread_mutex_lock(&crew->lock);
    while (!crew->closing) {
        rd_job *job = (rd_job *)rd_turns_pop(&crew->queue);
        if (job)
            run(self, job);
        else
            pthread_cond_wait(&crew->has_work, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static void abandon_if_overdue(rd_crew *crew, worker *watched)
{
    uint64_t now = rd_nanoseconds();
    unsigned progress = atomic_load(&watched->progress);
    if (progress != watched->progress_seen) {
        watched->progress_seen = progress;
        watched->seen_at = now;
    }
    if (now - watched->seen_at < crew->options.timeout)
        return;
    rd_job *job = watched->job;
    watched->job = NULL;
    pthread_mutex_unlock(&crew->lock);
    job->abandoned = true;
    job->finished = now;
    rd_error_set(&job->error, RANDD_ERR_DEVICE,
                 "the GPU did not finish a block in %" PRIu64 " ms (gpu-timeout)",
                 crew->options.timeout / RD_MILLISECOND);
    crew->options.finish(crew->options.context, job);
    pthread_mutex_lock(&crew->lock);
}

static void pause_watch(rd_crew *crew)
{
    uint64_t period = crew->options.timeout / 4;
    uint64_t until = rd_nanoseconds() + (period < RD_SECOND ? period : RD_SECOND);
    struct timespec deadline = {(time_t)(until / RD_SECOND), (long)(until % RD_SECOND)};
    pthread_cond_timedwait(&crew->watch_changed, &crew->lock, &deadline);
}

/* It looks a few times in each timeout, and sleeps while the crew is idle. */
static void *watch(void *context)
{
    rd_crew *crew = context;
    pthread_mutex_lock(&crew->lock);
    while (!crew->closing) {
        pause_watch(crew);
        for (unsigned i = 0; i < crew->worker_count; i++)
            if (crew->workers[i].job)
                abandon_if_overdue(crew, &crew->workers[i]);
        crew->watcher_sleeps = true;
        for (unsigned i = 0; i < crew->worker_count; i++)
            crew->watcher_sleeps &= !crew->workers[i].job;
        while (crew->watcher_sleeps && !crew->closing)
            pthread_cond_wait(&crew->watch_changed, &crew->lock);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static int start_threads(rd_crew *crew, unsigned workers)
{
    for (; crew->worker_count < workers; crew->worker_count++) {
        worker *next = &crew->workers[crew->worker_count];
        next->crew = crew;
        int failure = pthread_create(&next->thread, NULL, work, next);
        if (failure)
            return failure;
        pthread_setname_np(next->thread, crew->options.name);
    }
    if (crew->options.timeout == 0)
        return 0;
    int failure = pthread_create(&crew->watcher, NULL, watch, crew);
    crew->has_watcher = !failure;
    return failure;
}

randd_status rd_crew_open(const rd_crew_options *options, rd_crew **result, rd_error *error)
{
    unsigned workers = options->backend ? options->backend->workers : 1;
    rd_crew *crew = calloc(1, sizeof *crew + workers * sizeof *crew->workers);
    if (!crew) {
        if (options->backend)
            options->backend->close(options->backend);
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    }
    crew->options = *options;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&crew->watch_changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_cond_init(&crew->has_work, NULL);
    pthread_mutex_init(&crew->lock, NULL);

    int failure = start_threads(crew, workers);
    if (failure) {
        rd_crew_close(crew);
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    }
    *result = crew;
    return RANDD_OK;
}

void rd_crew_close(rd_crew *crew)
{
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->closing = true;
    pthread_cond_broadcast(&crew->has_work);
    pthread_cond_signal(&crew->watch_changed);
    pthread_mutex_unlock(&crew->lock);
    for (unsigned i = 0; i < crew->worker_count; i++)
        pthread_join(crew->workers[i].thread, NULL);
    if (crew->has_watcher)
        pthread_join(crew->watcher, NULL);
    if (crew->options.backend)
        crew->options.backend->close(crew->options.backend);
    pthread_cond_destroy(&crew->watch_changed);
    pthread_cond_destroy(&crew->has_work);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}

bool rd_crew_submit(rd_crew *crew, rd_job *job)
{
    pthread_mutex_lock(&crew->lock);
    bool accepted = !crew->dismissed;
    if (accepted)
        rd_turns_push(&crew->queue, &job->turn, job->tenant);
    pthread_mutex_unlock(&crew->lock);
    if (accepted)
        pthread_cond_signal(&crew->has_work);
    return accepted;
}

rd_turns rd_crew_dismiss(rd_crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    rd_turns waiting = crew->queue;
    crew->queue = (rd_turns){0};
    crew->dismissed = true;
    pthread_mutex_unlock(&crew->lock);
    return waiting;
}
