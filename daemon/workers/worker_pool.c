#include "daemon/workers/worker_pool.h"

#include "core/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    rd_worker_pool *pool;
    pthread_t thread;
    rd_job *job;      /* the watcher clears it to abandon the job */
    rd_fill_job fill; /* a copy, since that may happen at any time */
    rd_error error;
    atomic_uint progress;
    unsigned progress_seen;
    uint64_t seen_at;
} worker;

struct rd_worker_pool {
    rd_worker_pool_options options;
    pthread_mutex_t lock;
    pthread_cond_t has_work, watch_changed;
    rd_fair_queue queue;
    bool disabled, closing;
    bool has_watcher, watcher_sleeps;
    pthread_t watcher;
    unsigned worker_count, thread_count;
    worker workers[];
};

/* These three are called with the pool locked, and unlock it meanwhile. */

static void begin_job(worker *self, rd_job *job)
{
    rd_worker_pool *pool = self->pool;
    rd_backend *backend = pool->options.backend;
    randd_status (*run)(rd_job *, rd_error *) = job->run;
    self->fill = job->fill;
    self->fill.progress = &self->progress;
    self->job = job;
    self->seen_at = job->started = rd_nanoseconds();
    if (pool->watcher_sleeps) {
        pool->watcher_sleeps = false;
        pthread_cond_signal(&pool->watch_changed);
    }
    pthread_mutex_unlock(&pool->lock);

    rd_error *error = &self->error;
    if (run)
        error->status = run(job, error);
    else if (atomic_load(self->fill.cancelled))
        rd_error_set(error, RANDD_ERR_CANCELLED, "cancelled");
    else
        error->status =
            backend->fill(backend, (unsigned)(self - pool->workers), &self->fill, error);
    pthread_mutex_lock(&pool->lock);
}

static bool poll_job(worker *self)
{
    rd_worker_pool *pool = self->pool;
    rd_backend *backend = pool->options.backend;
    pthread_mutex_unlock(&pool->lock);
    rd_error error;
    randd_status status = backend->poll(backend, (unsigned)(self - pool->workers), &error);
    if (status != RANDD_OK && status != RANDD_AGAIN)
        self->error = error;
    pthread_mutex_lock(&pool->lock);
    return status != RANDD_AGAIN;
}

static void end_job(worker *self)
{
    rd_worker_pool *pool = self->pool;
    rd_job *job = self->job;
    if (!job)
        return;
    self->job = NULL;
    pthread_mutex_unlock(&pool->lock);
    if (self->error.status != RANDD_OK)
        job->error = self->error;
    job->error.status = self->error.status;
    job->finished = rd_nanoseconds();
    pool->options.finish(pool->options.context, job);
    pthread_mutex_lock(&pool->lock);
}

static void *worker_main(void *context)
{
    worker *self = context;
    rd_worker_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        rd_job *job = (rd_job *)rd_fair_queue_pop(&pool->queue);
        if (job) {
            begin_job(self, job);
            end_job(self);
        } else {
            pthread_cond_wait(&pool->has_work, &pool->lock);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

/* Takes the workers in turn. While it has a job, another needs no thread woken. */
static void *pipeline_main(void *context)
{
    rd_worker_pool *pool = ((worker *)context)->pool;
    unsigned oldest = 0, begun = 0, count = pool->worker_count;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        rd_job *job = begun < count ? (rd_job *)rd_fair_queue_pop(&pool->queue) : NULL;
        if (job) {
            begin_job(&pool->workers[(oldest + begun++) % count], job);
        } else if (begun == 0) {
            pthread_cond_wait(&pool->has_work, &pool->lock);
        } else if (poll_job(&pool->workers[oldest])) {
            end_job(&pool->workers[oldest]);
            oldest = (oldest + 1) % count;
            begun--;
            /* The others have only been waiting for it. */
            for (unsigned i = 0; i < count; i++)
                atomic_fetch_add(&pool->workers[i].progress, 1);
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void abandon_if_overdue(rd_worker_pool *pool, worker *watched)
{
    uint64_t now = rd_nanoseconds();
    unsigned progress = atomic_load(&watched->progress);
    if (progress != watched->progress_seen) {
        watched->progress_seen = progress;
        watched->seen_at = now;
    }
    if (now - watched->seen_at < pool->options.timeout)
        return;
    rd_job *job = watched->job;
    watched->job = NULL;
    pthread_mutex_unlock(&pool->lock);
    job->abandoned = true;
    job->finished = now;
    rd_error_set(&job->error, RANDD_ERR_DEVICE,
                 "the GPU did not finish a block in %" PRIu64 " ms (gpu-timeout)",
                 pool->options.timeout / RD_MILLISECOND);
    pool->options.finish(pool->options.context, job);
    pthread_mutex_lock(&pool->lock);
}

/* Checks the workers a few times in each timeout, and sleeps while the pool is idle. */
static void *watcher_main(void *context)
{
    rd_worker_pool *pool = context;
    uint64_t period = pool->options.timeout < 4 * RD_SECOND ? pool->options.timeout / 4 : RD_SECOND;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        rd_wait_until(&pool->watch_changed, &pool->lock, rd_nanoseconds() + period);
        for (unsigned i = 0; i < pool->worker_count; i++)
            if (pool->workers[i].job)
                abandon_if_overdue(pool, &pool->workers[i]);
        pool->watcher_sleeps = true;
        for (unsigned i = 0; i < pool->worker_count; i++)
            pool->watcher_sleeps &= !pool->workers[i].job;
        while (pool->watcher_sleeps && !pool->closing)
            pthread_cond_wait(&pool->watch_changed, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static int start_threads(rd_worker_pool *pool)
{
    bool is_pipeline = pool->options.backend && pool->options.backend->poll;
    for (; pool->thread_count < (is_pipeline ? 1 : pool->worker_count); pool->thread_count++) {
        worker *next = &pool->workers[pool->thread_count];
        int failure =
            pthread_create(&next->thread, NULL, is_pipeline ? pipeline_main : worker_main, next);
        if (failure)
            return failure;
        pthread_setname_np(next->thread, pool->options.name);
    }
    if (pool->options.timeout == 0)
        return 0;
    int failure = pthread_create(&pool->watcher, NULL, watcher_main, pool);
    pool->has_watcher = !failure;
    return failure;
}

randd_status rd_worker_pool_open(const rd_worker_pool_options *options, rd_worker_pool **result,
                                 rd_error *error)
{
    unsigned workers = options->backend ? options->backend->workers : 1;
    rd_worker_pool *pool = calloc(1, sizeof *pool + workers * sizeof *pool->workers);
    if (!pool) {
        if (options->backend)
            options->backend->close(options->backend);
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    }
    pool->options = *options;
    while (pool->worker_count < workers)
        pool->workers[pool->worker_count++].pool = pool;
    pthread_cond_init(&pool->watch_changed, NULL);
    pthread_cond_init(&pool->has_work, NULL);
    pthread_mutex_init(&pool->lock, NULL);

    int failure = start_threads(pool);
    if (failure) {
        rd_worker_pool_close(pool);
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    }
    *result = pool;
    return RANDD_OK;
}

void rd_worker_pool_close(rd_worker_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_cond_signal(&pool->watch_changed);
    pthread_mutex_unlock(&pool->lock);
    for (unsigned i = 0; i < pool->thread_count; i++)
        pthread_join(pool->workers[i].thread, NULL);
    if (pool->has_watcher)
        pthread_join(pool->watcher, NULL);
    if (pool->options.backend)
        pool->options.backend->close(pool->options.backend);
    pthread_cond_destroy(&pool->watch_changed);
    pthread_cond_destroy(&pool->has_work);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

bool rd_worker_pool_submit(rd_worker_pool *pool, rd_job *job)
{
    pthread_mutex_lock(&pool->lock);
    bool accepted = !pool->disabled;
    if (accepted)
        rd_fair_queue_push(&pool->queue, &job->item, job->tenant);
    pthread_mutex_unlock(&pool->lock);
    if (accepted)
        pthread_cond_signal(&pool->has_work);
    return accepted;
}

rd_fair_queue rd_worker_pool_disable(rd_worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    rd_fair_queue waiting = pool->queue;
    pool->queue = (rd_fair_queue){0};
    pool->disabled = true;
    pthread_mutex_unlock(&pool->lock);
    return waiting;
}
