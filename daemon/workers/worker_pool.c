#include "daemon/workers/worker_pool.h"

#include "core/clock.h"

#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    TURN_US = 1000,
    SHARED_TURN_US = 200,
    FREE_PART = 4, /* of the workers, which a tenant that is ahead of another leaves */
    /* A tenant that has stalled the GPU for others rests for so many times as long, up to a limit.
     */
    REST_FACTOR = 4,
    MAX_REST_MS = 100,
    PLAIN_WORKERS = 2
};

typedef struct {
    rd_worker_pool *pool;
    pthread_t thread;
    rd_job *job;      /* the watcher clears it to abandon the job */
    rd_fill_job fill; /* this and turn are copies, since that may happen at any time */
    rd_turn turn;
    rd_share *share;
    uint64_t began; /* by the pool's clock */
    rd_error error;
    atomic_bool is_abandoned;
    uint64_t seen_at; /* when its timeout began */
} worker;

struct rd_worker_pool {
    rd_worker_pool_options options;
    pthread_mutex_t lock;
    pthread_cond_t has_work, watch_changed;
    rd_fair_queue queue;
    const rd_tenants *tenants; /* NULL before the first job of one */
    rd_share own_share;
    unsigned running;
    uint64_t clock, clock_at;
    bool disabled, closing;
    bool has_watcher, watcher_sleeps;
    pthread_t watcher;
    unsigned worker_count, thread_count;
    worker workers[];
};

static bool is_pipeline(const rd_worker_pool *pool)
{
    return pool->options.backend && pool->options.backend->poll;
}

/* Turns that run at once on a GPU share its time, so there the clock slows down by their number. A
 * pipeline's run one after another. */
static uint64_t read_clock(rd_worker_pool *pool, uint64_t now)
{
    unsigned sharers = pool->options.gpu_load && !is_pipeline(pool) ? MAX(pool->running, 1) : 1;
    pool->clock += (now - pool->clock_at) / sharers;
    pool->clock_at = now;
    return pool->clock;
}

static void push(rd_worker_pool *pool, rd_job *job)
{
    rd_tenant *tenant = job->tenant;
    if (tenant)
        pool->tenants = tenant->all;
    rd_fair_queue_push(
        &pool->queue, tenant ? &tenant->shares[pool->options.queue] : &pool->own_share,
        tenant ? atomic_load(&tenant->weight) : 0, &job->item, job->turn.keeps_place);
}

static bool take_turn(worker *self)
{
    rd_worker_pool *pool = self->pool;
    uint64_t now = rd_nanoseconds();
    bool is_shared = pool->tenants && rd_tenants_are_sharing(pool->tenants, now);
    unsigned shared = pool->options.workers_when_shared, most = pool->worker_count - 1;
    if (shared != 0)
        pool->queue.max_running = is_shared ? MIN(shared, most) : most;
    rd_job *job = (rd_job *)rd_fair_queue_pop(&pool->queue, now, &self->share);
    if (!job)
        return false;
    self->job = job;
    self->turn = job->turn;
    self->turn.length = (is_shared ? SHARED_TURN_US : TURN_US) * RD_MICROSECOND;
    self->turn.stalled = 0;
    self->turn.gives_way = rd_fair_queue_is_ahead(&pool->queue, self->share, now);
    self->fill = job->fill;
    self->fill.turn = &self->turn;
    self->began = read_clock(pool, now);
    self->seen_at = now;
    pool->running++;
    if (!job->turn.resumed)
        job->started = now;
    if (pool->watcher_sleeps) {
        pool->watcher_sleeps = false;
        pthread_cond_signal(&pool->watch_changed);
    }
    if (rd_fair_queue_next_turn(&pool->queue, now) != UINT64_MAX)
        pthread_cond_signal(&pool->has_work);
    return true;
}

/* These three are called with the pool locked, and unlock it meanwhile. */

static void run_turn(worker *self)
{
    rd_worker_pool *pool = self->pool;
    rd_backend *backend = pool->options.backend;
    rd_job *job = self->job;
    randd_status (*run)(rd_job *, rd_error *) = job->run;
    /* A piece may be as long as a turn, so another starts only early on. */
    uint64_t last_start = self->seen_at + self->turn.length / 2;
    pthread_mutex_unlock(&pool->lock);

    rd_error *error = &self->error;
    do {
        if (run)
            error->status = run(job, error);
        else if (atomic_load(self->fill.cancelled) && !self->turn.keeps_place)
            rd_error_set(error, RANDD_ERR_CANCELLED, "cancelled");
        else
            error->status =
                backend->fill(backend, (unsigned)(self - pool->workers), &self->fill, error);
        self->turn.resumed = true;
    } while (error->status == RANDD_AGAIN && rd_nanoseconds() < last_start &&
             !atomic_load(&self->is_abandoned));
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

static void end_turn(worker *self)
{
    rd_worker_pool *pool = self->pool;
    rd_job *job = self->job;
    if (!job)
        return;
    uint64_t now = rd_nanoseconds(), taken = read_clock(pool, now) - self->began;
    rd_meter *gpu_load = pool->options.gpu_load;
    self->job = NULL;
    pool->running--;
    rd_fair_queue_end_turn(&pool->queue, self->share, taken, now);
    if (gpu_load)
        rd_meter_add(gpu_load + self->turn.gpu, taken, now);
    if (job->tenant)
        rd_tenant_count_time(job->tenant, gpu_load != NULL, taken, now);
    bool is_shared = job->tenant && rd_tenants_are_sharing(job->tenant->all, now);
    uint64_t stalled = pool->options.stalls_gpu ? taken : self->turn.stalled;
    if (is_shared && stalled != 0)
        self->share->rests_until = MIN(MAX(self->share->rests_until, now) + REST_FACTOR * stalled,
                                       now + MAX_REST_MS * RD_MILLISECOND);
    /* A thread that another tenant has woken would wait out this one's time slice. */
    bool yields = is_shared && !gpu_load;
    bool goes_on = self->error.status == RANDD_AGAIN && !pool->disabled;
    if (goes_on) {
        job->turn = self->turn;
        push(pool, job);
        if (!yields)
            return;
    }
    pthread_mutex_unlock(&pool->lock);
    if (!goes_on) {
        if (self->error.status == RANDD_AGAIN)
            rd_error_set(&self->error, RANDD_ERR_DEVICE, "the daemon's GPU has failed");
        if (self->error.status != RANDD_OK)
            job->error = self->error;
        job->error.status = self->error.status;
        job->finished = now;
        pool->options.finish(pool->options.context, job);
    }
    if (yields)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
}

static void await_turn(rd_worker_pool *pool)
{
    uint64_t next = rd_fair_queue_next_turn(&pool->queue, rd_nanoseconds());
    if (next == UINT64_MAX)
        pthread_cond_wait(&pool->has_work, &pool->lock);
    else
        rd_wait_until(&pool->has_work, &pool->lock, next);
}

static void *worker_main(void *context)
{
    worker *self = context;
    rd_worker_pool *pool = self->pool;
    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        if (take_turn(self)) {
            run_turn(self);
            end_turn(self);
        } else {
            await_turn(pool);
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
        worker *next = &pool->workers[(oldest + begun) % count];
        if (begun < count && take_turn(next)) {
            run_turn(next);
            begun++;
        } else if (begun == 0) {
            await_turn(pool);
        } else if (poll_job(&pool->workers[oldest])) {
            end_turn(&pool->workers[oldest]);
            oldest = (oldest + 1) % count;
            begun--;
            /* The others have only been waiting for it. */
            for (unsigned i = 0; i < count; i++) {
                pool->workers[i].began = pool->clock;
                pool->workers[i].seen_at = pool->clock_at;
            }
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void abandon_if_overdue(rd_worker_pool *pool, worker *watched)
{
    uint64_t now = rd_nanoseconds();
    if (now - watched->seen_at < pool->options.timeout)
        return;
    rd_job *job = watched->job;
    watched->job = NULL;
    atomic_store(&watched->is_abandoned, true);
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
    for (; pool->thread_count < (is_pipeline(pool) ? 1 : pool->worker_count);
         pool->thread_count++) {
        worker *next = &pool->workers[pool->thread_count];
        int failure = pthread_create(&next->thread, NULL,
                                     is_pipeline(pool) ? pipeline_main : worker_main, next);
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
    unsigned workers = options->backend ? options->backend->workers : PLAIN_WORKERS;
    size_t bytes = sizeof(rd_worker_pool) + workers * sizeof(worker),
           align = _Alignof(rd_worker_pool);
    rd_worker_pool *pool = aligned_alloc(align, roundup(bytes, align));
    if (!pool) {
        if (options->backend)
            options->backend->close(options->backend);
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    }
    memset(pool, 0, bytes);
    pool->options = *options;
    pool->queue.max_running_ahead = workers - howmany(workers, FREE_PART);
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
    job->turn = (rd_turn){.tenant = job->tenant};
    pthread_mutex_lock(&pool->lock);
    bool accepted = !pool->disabled;
    if (accepted)
        push(pool, job);
    bool can_start = rd_fair_queue_next_turn(&pool->queue, pool->clock_at) != UINT64_MAX;
    pthread_mutex_unlock(&pool->lock);
    if (can_start)
        pthread_cond_signal(&pool->has_work);
    return accepted;
}

rd_fifo rd_worker_pool_disable(rd_worker_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    rd_fifo waiting = rd_fair_queue_drain(&pool->queue);
    pool->disabled = true;
    pthread_mutex_unlock(&pool->lock);
    return waiting;
}
