#include "daemon/backend/curand/library.h"

#include "daemon/backend/curand/cache.h"
#include "daemon/backend/curand/reading.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WORKERS = 4,
    /* To discard this many elements costs about as much as to set up a generator. */
    NEAR_ELEMENTS = 1 << 22
};

typedef struct library {
    rd_backend backend;
    char description[64];
    rd_curand_api api;
    const rd_curand_platform *platform;
    rd_curand_cache cache;
    uint64_t seek_limit;
    size_t device_count;              /* the host counts as one */
    rd_curand_workspace workspaces[]; /* WORKERS for each device */
} library;

static bool on_gpu(const library *self)
{
    return self->platform != &rd_curand_host;
}

static rd_curand_workspace *workspace_of(library *self, size_t device, unsigned worker)
{
    return &self->workspaces[device * WORKERS + worker];
}

static void destroy(library *self, unsigned worker, rd_curand_generator *generator)
{
    if (generator && generator->handle) {
        /* Whatever these two say, the generator is of no more use. */
        rd_error ignored;
        self->platform->enter(workspace_of(self, generator->device, worker), RD_CURAND_PIECE_BYTES,
                              &ignored);
        rd_curand_lock(generator->sequence.engine, NULL);
        self->api.destroy(generator->handle);
        rd_curand_unlock(generator->sequence.engine);
    }
    free(generator);
}

/* Device memory is filled by the GPU that it is on. */
static randd_status required_device(library *self, const rd_task *task, size_t *device,
                                    rd_error *error)
{
    *device = RD_CURAND_ANY_DEVICE;
    if (task->memory != RD_MEMORY_DEVICE)
        return RANDD_OK;
    for (*device = 0; on_gpu(self) && *device < self->device_count; ++*device)
        if (workspace_of(self, *device, 0)->ordinal == task->device)
            return RANDD_OK;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED, "this daemon does not run cuRAND on GPU %d",
                   task->device);
}

/* Gives a cached generator, or else one that has a device and no handle yet. */
static randd_status find_generator(library *self, const rd_task *task,
                                   rd_curand_generator **generator, rd_error *error)
{
    const rd_plan *plan = task->plan;
    bool can_skip = rd_curand_can_skip(plan->engine->id);
    rd_curand_query query = {
        .sequence = rd_curand_sequence_of(plan),
        .value = plan->offset + task->first,
        .max_distance = can_skip ? NEAR_ELEMENTS / plan->dims : self->seek_limit,
        .reader = task->plan_serial,
    };
    randd_status status = required_device(self, task, &query.device, error);
    if (status != RANDD_OK)
        return status;
    *generator = rd_curand_cache_take(&self->cache, &query);
    if (*generator)
        return RANDD_OK;
    if (!can_skip && query.value > self->seek_limit)
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "%s cannot skip, and offset %" PRIu64 " is past the %" PRIu64
                       " values that this daemon will discard to seek",
                       plan->engine->name, query.value, self->seek_limit);
    *generator = calloc(1, sizeof **generator);
    if (!*generator)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory for a cuRAND generator");
    bool is_free = query.device == RD_CURAND_ANY_DEVICE;
    (*generator)->device = is_free ? task->plan_serial % self->device_count : query.device;
    return RANDD_OK;
}

static bool leaves_generator_sound(randd_status status)
{
    return status == RANDD_OK || status == RANDD_AGAIN || status == RANDD_ERR_CANCELLED;
}

static randd_status create_and_read(const library *self, const rd_curand_reading *reading,
                                    rd_error *error)
{
    const rd_task *task = reading->task;
    rd_curand_sequence sequence = rd_curand_sequence_of(task->plan);
    randd_status status = RANDD_OK;
    if (reading->generator->handle) {
        reading->generator->sequence = sequence; /* mean and stddev can be new */
    } else {
        uint64_t start = rd_curand_start_for(sequence.engine, task->plan->offset + task->first);
        rd_curand_lock(sequence.engine, task);
        status =
            rd_curand_create(&self->api, on_gpu(self), &sequence, start, reading->generator, error);
        rd_curand_unlock(sequence.engine);
    }
    if (status == RANDD_OK)
        status = rd_curand_read(reading, error);
    /* cuRAND's own status does not tell whether the GPU is lost. */
    rd_error later;
    if (!leaves_generator_sound(status) &&
        self->platform->wait(reading->workspace, &later) == RANDD_ERR_DEVICE) {
        *error = later;
        return RANDD_ERR_DEVICE;
    }
    return status;
}

static randd_status fill(rd_backend *backend, unsigned worker, const rd_task *task, rd_error *error)
{
    library *self = (library *)backend;
    rd_curand_generator *generator = NULL;
    randd_status status = find_generator(self, task, &generator, error);
    if (status != RANDD_OK)
        return status;

    rd_curand_reading reading = {
        .api = &self->api,
        .platform = self->platform,
        .workspace = workspace_of(self, generator->device, worker),
        .generator = generator,
        .task = task,
        /* Seeks that push each other's generators out of the cache would never end. */
        .may_pause = !task->resumed || generator->reader == task->plan_serial,
    };
    status = self->platform->enter(reading.workspace, RD_CURAND_PIECE_BYTES, error);
    if (status == RANDD_OK)
        status = create_and_read(self, &reading, error);

    if (leaves_generator_sound(status)) {
        bool has_more = task->first + task->count < task->plan->total;
        bool goes_on = status == RANDD_AGAIN || (status == RANDD_OK && has_more);
        generator->reader = goes_on ? task->plan_serial : 0;
        generator = rd_curand_cache_put(&self->cache, generator);
    }
    destroy(self, worker, generator);
    return status;
}

static void close_library(rd_backend *backend)
{
    library *self = (library *)backend;
    for (rd_curand_generator *generator = self->cache.newest, *older; generator;
         generator = older) {
        older = generator->older;
        destroy(self, 0, generator);
    }
    for (size_t i = 0; i < self->device_count * WORKERS; i++)
        self->platform->release(&self->workspaces[i]);
    pthread_mutex_destroy(&self->cache.lock);
    free(self);
}

static void apply_options(library *self, const rd_curand_options *options)
{
    self->platform = &rd_curand_host;
#ifdef RD_HAVE_CUDA
    if (options->device_count != 0)
        self->platform = &rd_curand_gpu;
#endif
    for (size_t i = 0; i < options->device_count * WORKERS; i++)
        self->workspaces[i].ordinal = options->devices[i / WORKERS].ordinal;
    self->cache.capacity = options->cached_generators;
    self->seek_limit = options->seek_limit;
    if (self->seek_limit == RD_CURAND_UNREACHABLE)
        self->seek_limit--;
}

randd_status rd_curand_open(const rd_curand_options *options, rd_backend **backend,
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
    library *self = calloc(1, sizeof *self + device_count * WORKERS * sizeof self->workspaces[0]);
    if (!self)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory for the cuRAND back end");
    self->api = api;
    self->device_count = device_count;
    pthread_mutex_init(&self->cache.lock, NULL);
    apply_options(self, options);
    snprintf(self->description, sizeof self->description, "cuRAND %d.%d.%d on the %s",
             number / 1000, number / 100 % 10, number % 100, on_gpu(self) ? "GPU" : "CPU");
    self->backend = (rd_backend){
        .description = self->description,
        .workers = WORKERS,
        .fill = fill,
        .close = close_library,
    };
    *backend = &self->backend;
    *version = (uint32_t)number;
    return RANDD_OK;
}
