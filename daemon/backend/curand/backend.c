#include "daemon/backend/curand/backend.h"

#include "core/clock.h"
#include "daemon/backend/curand/cache.h"
#include "daemon/backend/curand/fill.h"
#include "daemon/tenancy/budgets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORKERS = 6, /* the last is MT19937's */
    /* Discarding this many elements costs about as much as setting up a generator. */
    NEAR_ELEMENTS = 1 << 22
};

typedef struct curand_backend {
    rd_backend backend, mt19937;
    pthread_mutex_t mt19937_lock;          /* for every call on such a generator */
    _Atomic(rd_curand_generator *) doomed; /* ones that await the lock, to be destroyed */
    char description[64];
    rd_curand_api api;
    const rd_curand_platform *platform;
    rd_curand_cache cache;
    uint64_t seek_limit;
    size_t device_count;              /* with no GPU, the CPU counts as one */
    rd_curand_workspace workspaces[]; /* WORKERS for each device */
} curand_backend;

static bool on_gpu(const curand_backend *self)
{
    return self->platform != &rd_curand_cpu;
}

static rd_curand_workspace *workspace_of(curand_backend *self, size_t device, unsigned worker)
{
    return &self->workspaces[device * WORKERS + worker];
}

static void destroy_now(curand_backend *self, unsigned worker, rd_curand_generator *generator)
{
    /* Errors are ignored: the generator is being thrown away. */
    rd_error ignored;
    self->platform->enter(workspace_of(self, generator->device, worker), RD_CURAND_PIECE_BYTES,
                          &ignored);
    if (generator->handle)
        self->api.destroy(generator->handle);
    atomic_fetch_sub(&generator->owner->generators, 1);
    rd_tenant_refund(generator->owner, self->cache.budget,
                     rd_curand_state_bytes(generator->settings.engine, on_gpu(self)));
    free(generator);
}

/* The lock can be held for seconds, so whoever has it does this afterwards. */
static void destroy_doomed(curand_backend *self, unsigned worker)
{
    while (atomic_load(&self->doomed) && pthread_mutex_trylock(&self->mt19937_lock) == 0) {
        for (rd_curand_generator *each = atomic_exchange(&self->doomed, NULL), *next; each;
             each = next) {
            next = each->older;
            destroy_now(self, worker, each);
        }
        pthread_mutex_unlock(&self->mt19937_lock);
    }
}

/* False if that has had to be put off. */
static bool destroy(curand_backend *self, unsigned worker, rd_curand_generator *generator)
{
    if (generator->settings.engine != RD_CURAND_MT19937) {
        destroy_now(self, worker, generator);
        return true;
    }
    generator->older = atomic_load(&self->doomed);
    while (!atomic_compare_exchange_weak(&self->doomed, &generator->older, generator))
        continue;
    destroy_doomed(self, worker);
    return !atomic_load(&self->doomed);
}

static void make_room(curand_backend *self, unsigned worker, rd_turn *turn)
{
    bool destroyed = true;
    for (rd_curand_generator *victim;
         destroyed && (victim = rd_curand_cache_evict(&self->cache, turn->tenant));) {
        uint64_t began = rd_nanoseconds();
        destroyed = destroy(self, worker, victim);
        turn->stalled += on_gpu(self) ? rd_nanoseconds() - began : 0;
    }
}

/* Device memory is filled by the GPU that it is on. */
static randd_status required_device(curand_backend *self, const rd_fill_job *job, size_t *device,
                                    rd_error *error)
{
    *device = RD_CURAND_ANY_DEVICE;
    if (job->memory != RD_MEMORY_DEVICE)
        return RANDD_OK;
    for (*device = 0; on_gpu(self) && *device < self->device_count; ++*device)
        if (workspace_of(self, *device, 0)->ordinal == job->device)
            return RANDD_OK;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED, "this daemon does not run cuRAND on GPU %d",
                   job->device);
}

/* How many values a seek may discard, once the calls of the history are counted. */
static uint64_t seek_allowance(const curand_backend *self, const rd_curand_sequence *sequence)
{
    uint64_t calls = sequence->origin ? rd_history_runs(sequence->history) : 0;
    return calls > self->seek_limit / RD_CURAND_CALL_VALUES
               ? 0
               : self->seek_limit - calls * RD_CURAND_CALL_VALUES;
}

/* Whether a new generator can reach the query's value. */
static randd_status check_seek(const curand_backend *self, const rd_curand_query *query,
                               rd_error *error)
{
    const rd_curand_sequence *sequence = &query->sequence;
    uint64_t digest;
    if (sequence->origin != 0 && !rd_history_digest(sequence->history, 0, &digest))
        return rd_fail(error, RANDD_ERR_UNKNOWN_NAME,
                       "no generator here has the request's history_digest; send its history");
    if (rd_curand_can_skip(sequence) || query->value <= query->max_distance)
        return RANDD_OK;
    if (sequence->origin != 0)
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "this daemon no longer has the generator, and making its %" PRIu64
                       " values in %" PRIu64 " runs again would pass the curand-seek-limit of "
                       "%" PRIu64 ", in which each run counts as %d values more",
                       query->value, rd_history_runs(sequence->history), self->seek_limit,
                       RD_CURAND_CALL_VALUES);
    return rd_fail(error, RANDD_ERR_LIMIT,
                   "%s cannot skip, and offset %" PRIu64 " is past the %" PRIu64
                   " values that this daemon will discard to seek",
                   rd_engines[sequence->settings.engine].name, query->value, self->seek_limit);
}

/* Gives a cached generator, or else one that has a device and no handle yet. */
static randd_status find_generator(curand_backend *self, const rd_fill_job *job,
                                   const rd_curand_sequence *sequence,
                                   rd_curand_generator **generator, rd_error *error)
{
    const rd_plan *plan = job->plan;
    rd_curand_query query = {
        .sequence = *sequence,
        .value = rd_curand_next_value(job),
        .max_distance = rd_curand_can_skip(sequence) ? NEAR_ELEMENTS / plan->dims
                                                     : seek_allowance(self, sequence),
        .owner = job->turn->tenant,
        .reader = job->plan_serial,
    };
    randd_status status = required_device(self, job, &query.device, error);
    if (status != RANDD_OK)
        return status;
    *generator = rd_curand_cache_take(&self->cache, &query);
    if (*generator)
        return RANDD_OK;
    status = check_seek(self, &query, error);
    if (status != RANDD_OK)
        return status;
    *generator = calloc(1, sizeof **generator);
    if (!*generator)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory for a cuRAND generator");
    bool any_device = query.device == RD_CURAND_ANY_DEVICE;
    (*generator)->device = any_device ? job->plan_serial % self->device_count : query.device;
    (*generator)->settings = sequence->settings;
    (*generator)->owner = job->turn->tenant;
    atomic_fetch_add(&job->turn->tenant->generators, 1);
    rd_tenant_overdraw(job->turn->tenant, self->cache.budget,
                       rd_curand_state_bytes(plan->engine->id, on_gpu(self)));
    return RANDD_OK;
}

static bool leaves_generator_usable(randd_status status)
{
    return status == RANDD_OK || status == RANDD_AGAIN || status == RANDD_ERR_CANCELLED;
}

static randd_status create_and_fill(const curand_backend *self, const rd_curand_fill *fill,
                                    rd_error *error)
{
    const rd_fill_job *job = fill->job;
    if (atomic_load(job->cancelled))
        return rd_fail(error, RANDD_ERR_CANCELLED, "the request was cancelled");
    randd_status status = self->platform->enter(fill->workspace, RD_CURAND_PIECE_BYTES, error);
    if (status != RANDD_OK)
        return status;
    if (!fill->generator->handle)
        status = rd_curand_create(&self->api, on_gpu(self), fill->sequence,
                                  rd_curand_next_value(job), fill->generator, error);
    if (status == RANDD_OK)
        status = rd_curand_fill_piece(fill, error);
    /* cuRAND's own status does not tell whether the GPU is lost. */
    rd_error later;
    if (!leaves_generator_usable(status) &&
        self->platform->wait(fill->workspace, &later) == RANDD_ERR_DEVICE) {
        *error = later;
        return RANDD_ERR_DEVICE;
    }
    return status;
}

/* A long seek lets its tenant's other jobs go between its pieces. But once it has lost its
 * generator that way it stops, since two seeks could evict each other for ever. */
static bool keeps_place(const rd_fill_job *job, const rd_curand_generator *generator)
{
    bool is_seeking = !generator->is_cheap && generator->position < rd_curand_next_value(job);
    bool was_evicted = job->turn->resumed && generator->reader != job->plan_serial;
    return !is_seeking || was_evicted || job->turn->keeps_place;
}

static randd_status fill_piece(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                               rd_error *error)
{
    curand_backend *self = (curand_backend *)backend;
    rd_curand_generator *generator = NULL;
    const rd_curand_sequence sequence = rd_curand_sequence_of(job->plan);
    randd_status status = find_generator(self, job, &sequence, &generator, error);
    if (status != RANDD_OK)
        return status;

    rd_curand_fill fill = {
        &self->api, self->platform, workspace_of(self, generator->device, worker),
        generator,  &sequence,      job};
    bool is_mt19937 = generator->settings.engine == RD_CURAND_MT19937;
    if (is_mt19937)
        pthread_mutex_lock(&self->mt19937_lock);
    status = create_and_fill(self, &fill, error);
    if (is_mt19937)
        pthread_mutex_unlock(&self->mt19937_lock);
    destroy_doomed(self, worker);

    generator->is_cheap = rd_curand_can_skip(&sequence);
    job->turn->gpu = generator->device;
    job->turn->keeps_place = generator->pinned =
        status == RANDD_AGAIN && keeps_place(job, generator);
    bool has_more = job->first + job->count < job->plan->total;
    bool continues = status == RANDD_AGAIN || (status == RANDD_OK && has_more);
    generator->reader = continues ? job->plan_serial : 0;
    if (generator->handle && leaves_generator_usable(status))
        rd_curand_cache_put(&self->cache, generator);
    else
        destroy(self, worker, generator);
    make_room(self, worker, job->turn);
    return status;
}

static randd_status fill_mt19937_piece(rd_backend *backend, unsigned worker, const rd_fill_job *job,
                                       rd_error *error)
{
    rd_backend *owner = (void *)((char *)backend - offsetof(curand_backend, mt19937));
    return fill_piece(owner, owner->workers + worker, job, error);
}

static void close_nothing(rd_backend *backend)
{
    (void)backend;
}

static void close_backend(rd_backend *backend)
{
    curand_backend *self = (curand_backend *)backend;
    for (rd_curand_generator *generator = self->cache.newest, *older; generator;
         generator = older) {
        older = generator->older;
        destroy(self, 0, generator);
    }
    destroy_doomed(self, 0);
    for (size_t i = 0; i < self->device_count * WORKERS; i++)
        self->platform->release(&self->workspaces[i]);
    pthread_mutex_destroy(&self->cache.lock);
    pthread_mutex_destroy(&self->mt19937_lock);
    free(self);
}

static void apply_options(curand_backend *self, const rd_curand_options *options)
{
    self->platform = &rd_curand_cpu;
#ifdef RD_HAVE_CUDA
    if (options->device_count != 0)
        self->platform = &rd_curand_gpu;
#endif
    for (size_t i = 0; i < options->device_count * WORKERS; i++)
        self->workspaces[i].ordinal = options->devices[i / WORKERS].ordinal;
    self->cache.capacity = options->cached_generators;
    self->cache.budget = on_gpu(self) ? RD_BUDGET_GPU_GENERATORS : RD_BUDGET_HOST_GENERATORS;
    self->seek_limit = options->seek_limit;
    if (self->seek_limit == RD_CURAND_UNREACHABLE)
        self->seek_limit--;
}

randd_status rd_curand_open(const rd_curand_options *options, rd_curand_backends *backends,
                            uint32_t *version, rd_error *error)
{
    rd_curand_api api;
    randd_status status = rd_curand_load(&api, error);
    if (status != RANDD_OK)
        return status;
    int number = 0;
    if (api.get_version(&number) != 0 || number <= 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "libcurand does not give its version");

    size_t device_count = options->device_count ? options->device_count : 1;
    curand_backend *self =
        calloc(1, sizeof *self + device_count * WORKERS * sizeof self->workspaces[0]);
    if (!self)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory for the cuRAND back end");
    self->api = api;
    self->device_count = device_count;
    pthread_mutex_init(&self->cache.lock, NULL);
    pthread_mutex_init(&self->mt19937_lock, NULL);
    apply_options(self, options);
    snprintf(self->description, sizeof self->description, "cuRAND %d.%d.%d on the %s",
             number / 1000, number / 100 % 10, number % 100, on_gpu(self) ? "GPU" : "CPU");
    self->backend = (rd_backend){
        .description = self->description,
        .workers = WORKERS - 1,
        .fill = fill_piece,
        .close = close_backend,
    };
    self->mt19937 = (rd_backend){.workers = 1, .fill = fill_mt19937_piece, .close = close_nothing};
    *backends = (rd_curand_backends){&self->backend, &self->mt19937};
    *version = (uint32_t)number;
    return RANDD_OK;
}
