#include "daemon/workers/dispatch.h"

#include "core/clock.h"
#include "core/text.h"
#include "daemon/backend/cpu.h"
#include "daemon/backend/curand/backend.h"
#include "daemon/service/log.h"
#include "daemon/service/metrics.h"
#include "daemon/workers/split.h"

#include <sys/param.h>

/* Default rings: a GPU needs long blocks to fill PCIe, and CPU workers many that fit a cache. */
enum {
    GPU_RING_SLOTS = 4,
    GPU_RING_SLOT_BYTES = 2 << 20,
    CPU_RING_SLOTS = 8,
    CPU_RING_SLOT_BYTES = 512 << 10
};

enum {
    FIRST_GUESS_THRESHOLD_BYTES = 256 << 10,
    MIN_LAUNCH_TIMEOUT_MS = 2000 /* gpu-timeout may have been chosen for one block */
};

static bool cpu_can_do(const rd_job *job)
{
    return job->run || (job->route != RD_ROUTE_CURAND && job->fill.memory != RD_MEMORY_DEVICE &&
                        job->fill.memory != RD_MEMORY_NONE);
}

static void submit_to_cpu(rd_dispatch *dispatch, rd_job *job)
{
    job->on_gpu = false;
    if (job->in_ring)
        rd_split_submit(dispatch->cpu, job, CPU_RING_SLOT_BYTES);
    else
        rd_worker_pool_submit(dispatch->cpu, job);
}

static void fall_back_to_cpu(rd_dispatch *dispatch, rd_job *job)
{
    if (cpu_can_do(job)) {
        submit_to_cpu(dispatch, job);
        return;
    }
    rd_error_set(&job->error, RANDD_ERR_SERVER,
                 "the daemon's GPU has failed, and this request needs it");
    job->done(job);
}

static void disable_pool(rd_dispatch *dispatch, rd_worker_pool *pool)
{
    if (!pool)
        return;
    rd_fifo waiting = rd_worker_pool_disable(pool);
    for (rd_item *item; (item = rd_fifo_pop(&waiting));)
        fall_back_to_cpu(dispatch, (rd_job *)item);
}

/* A fault is sticky, and a hang holds locks in the driver: no device is trusted after either. */
static void lose_gpu(rd_dispatch *dispatch, const char *reason)
{
    if (atomic_exchange(&dispatch->caps.gpu_lost, true))
        return;
    rd_metrics_count(RD_COUNT_GPU_FAULTS);
    rd_metrics_set(RD_GAUGE_GPUS, 0);
    dispatch->on_fault(dispatch->context, reason);
    for (size_t i = 0; i < dispatch->caps.device_count; i++) {
        disable_pool(dispatch, dispatch->gpus[i].blocks);
        disable_pool(dispatch, dispatch->gpus[i].stager);
        disable_pool(dispatch, dispatch->gpus[i].copier);
    }
    disable_pool(dispatch, dispatch->curand);
    disable_pool(dispatch, dispatch->mt19937);
    disable_pool(dispatch, dispatch->mapper);
}

static void finish(void *context, rd_job *job)
{
    rd_dispatch *dispatch = context;
    randd_status status = job->error.status;
    if (status == RANDD_ERR_DEVICE)
        lose_gpu(dispatch, job->error.message);
    /* A GPU that has only refused a call stays in use, but the CPU can still make this block. */
    bool refused =
        job->on_gpu && !job->run && (status == RANDD_ERR_NO_MEMORY || status == RANDD_ERR_SERVER);
    if (refused)
        rd_log_client(RD_LOG_WARNING, "a block failed on the GPU: %s", job->error.message);
    bool gpu_failed = status == RANDD_ERR_DEVICE || (refused && cpu_can_do(job));
    if (job->on_gpu && gpu_failed && !job->abandoned)
        fall_back_to_cpu(dispatch, job);
    else
        job->done(job);
}

static rd_worker_pool *choose_gpu(rd_dispatch *dispatch, const rd_fill_job *fill)
{
    const rd_capabilities *caps = &dispatch->caps;
    size_t index = atomic_fetch_add(&dispatch->next_gpu, 1) % caps->device_count;
    while (fill->memory == RD_MEMORY_DEVICE && caps->devices[index].ordinal != fill->device)
        index = (index + 1) % caps->device_count;
    for (size_t i = 0;
         fill->memory != RD_MEMORY_DEVICE && i < caps->device_count && rd_gpu_is_busy(caps, index);
         i++)
        index = (index + 1) % caps->device_count;
    return dispatch->gpus[index].blocks;
}

void rd_dispatch_submit(rd_dispatch *dispatch, rd_job *job)
{
    job->abandoned = false;
    job->on_gpu = job->route != RD_ROUTE_CPU && dispatch->caps.device_count != 0;
    rd_worker_pool *pool = NULL;
    if (job->route == RD_ROUTE_CURAND)
        pool =
            job->fill.plan->engine->id == RD_CURAND_MT19937 ? dispatch->mt19937 : dispatch->curand;
    else if (job->route == RD_ROUTE_MAPPER)
        pool = dispatch->mapper;
    else if (job->route == RD_ROUTE_STAGE)
        pool = dispatch->gpus[job->gpu].stager;
    else if (job->route == RD_ROUTE_COPY)
        pool = dispatch->gpus[job->gpu].copier;
    else if (job->on_gpu)
        pool = choose_gpu(dispatch, &job->fill);
    if (!pool)
        submit_to_cpu(dispatch, job);
    else if (!rd_worker_pool_submit(pool, job))
        fall_back_to_cpu(dispatch, job);
}

static randd_status open_pool(rd_dispatch *dispatch, rd_worker_pool_options options,
                              rd_worker_pool **pool, rd_error *error)
{
    options.queue = dispatch->queues++;
    options.finish = finish;
    options.context = dispatch;
    return rd_worker_pool_open(&options, pool, error);
}

static randd_status open_gpu_pool(rd_dispatch *dispatch, const char *name, rd_backend *backend,
                                  uint64_t timeout_ms, rd_worker_pool **pool, rd_error *error)
{
    rd_worker_pool_options options = {name, backend, .timeout = timeout_ms * RD_MILLISECOND,
                                      .gpu_load =
                                          &dispatch->gpu_loads[dispatch->caps.device_count]};
    return open_pool(dispatch, options, pool, error);
}

static void close_gpu(rd_dispatch *dispatch, size_t index)
{
    rd_worker_pool_close(dispatch->gpus[index].blocks);
    rd_worker_pool_close(dispatch->gpus[index].stager);
    rd_worker_pool_close(dispatch->gpus[index].copier);
    rd_staging_close(&dispatch->staging[index]);
}

static randd_status open_staging(rd_dispatch *dispatch, size_t index, const rd_config *config,
                                 rd_error *error)
{
    const rd_cuda_device *device = &dispatch->caps.devices[index];
    rd_gpu_pools *pools = &dispatch->gpus[index];
    rd_staging *staging = &dispatch->staging[index];
    if (rd_staging_open(staging, device, config->staging_bytes, error) != RANDD_OK)
        return error->status;
    if (staging->max_chunks == 0)
        return RANDD_OK;
    rd_backend *stager, *copier;
    if (rd_cuda_open_stager(device, &stager, error) != RANDD_OK ||
        open_gpu_pool(dispatch, "randd-stage", stager,
                      MAX(config->gpu_timeout_ms, MIN_LAUNCH_TIMEOUT_MS), &pools->stager,
                      error) != RANDD_OK ||
        rd_cuda_open_copier(device, &copier, error) != RANDD_OK)
        return error->status;
    return open_gpu_pool(dispatch, "randd-copy", copier, config->gpu_timeout_ms, &pools->copier,
                         error);
}

/* With no name, the first device on which the daemon would lock no job out, unless it must have
 * one. */
static randd_status find_gpu(const char *name, const rd_config *config, rd_cuda_device *device,
                             rd_error *error)
{
    randd_status status = rd_cuda_find(name, device, error);
    if (status != RANDD_OK || name || config->require_gpu || config->backend == RD_BACKEND_GPU)
        return status;
    while (device->is_exclusive) {
        char next[16];
        snprintf(next, sizeof next, "%d", device->ordinal + 1);
        if (rd_cuda_find(next, device, error) != RANDD_OK)
            return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                           "a GPU in exclusive-process mode is left to the jobs; to take it, set "
                           "device or require-gpu");
    }
    return RANDD_OK;
}

static randd_status open_gpu(rd_dispatch *dispatch, const char *name, const rd_config *config,
                             rd_error *error)
{
    rd_capabilities *caps = &dispatch->caps;
    size_t index = caps->device_count;
    rd_cuda_device *device = &caps->devices[index];
    rd_backend *blocks;
    if (find_gpu(name, config, device, error) != RANDD_OK ||
        rd_cuda_open(device, &blocks, error) != RANDD_OK ||
        open_gpu_pool(dispatch, "randd-gpu", blocks, config->gpu_timeout_ms,
                      &dispatch->gpus[index].blocks, error) != RANDD_OK ||
        open_staging(dispatch, index, config, error) != RANDD_OK) {
        close_gpu(dispatch, index);
        return error->status;
    }
    caps->staging = dispatch->staging;
    caps->gpu_loads = dispatch->gpu_loads;
    caps->device_count++;
    rd_text_append(caps->summary, sizeof caps->summary, "gpu (%s, device %d), ", device->name,
                   device->ordinal);
    return RANDD_OK;
}

static randd_status open_gpus(rd_dispatch *dispatch, const rd_config *config, rd_error *error)
{
    rd_capabilities *caps = &dispatch->caps;
    if (config->backend == RD_BACKEND_CPU) {
        rd_error_set(&caps->no_gpu, RANDD_ERR_UNSUPPORTED, "the backend setting is cpu");
        return RANDD_OK;
    }
    randd_status status = RANDD_OK;
    if (config->devices.count == 0)
        status = open_gpu(dispatch, NULL, config, &caps->no_gpu);
    for (size_t i = 0; i < config->devices.count && status == RANDD_OK; i++)
        status = open_gpu(dispatch, config->devices.items[i], config, &caps->no_gpu);
    if (status == RANDD_OK)
        return RANDD_OK;
    if (status == RANDD_ERR_INVALID || caps->device_count != 0)
        return rd_fail(error, status, "%s", caps->no_gpu.message);
    if (config->require_gpu || config->backend == RD_BACKEND_GPU)
        return rd_fail(error, RANDD_ERR_DEVICE, "%s, but there is no GPU: %s",
                       config->require_gpu ? "require-gpu is set" : "the backend setting is gpu",
                       caps->no_gpu.message);
    return RANDD_OK;
}

static randd_status open_curand(rd_dispatch *dispatch, const rd_config *config,
                                unsigned cpu_threads, uint64_t timeout_ms, rd_error *error)
{
    rd_capabilities *caps = &dispatch->caps;
    rd_curand_options options = {.devices = caps->devices,
                                 .device_count = caps->device_count,
                                 .cached_generators = (unsigned)config->curand_generators,
                                 .seek_limit = config->curand_seek_values};
    rd_curand_backends backends;
    if (rd_curand_open(&options, &backends, &caps->curand_version, &caps->no_curand) != RANDD_OK) {
        caps->curand_version = 0;
        rd_text_append(caps->summary, sizeof caps->summary, "; no curand-* engines: %s",
                       caps->no_curand.message);
        return RANDD_OK;
    }
    rd_text_append(caps->summary, sizeof caps->summary, "; %s", backends.most->description);
    /* On a GPU, all of cuRAND's work goes on one stream anyway. */
    rd_worker_pool_options pool = {
        "randd-curand", backends.most,
        .workers_when_shared = caps->device_count ? 1 : howmany(cpu_threads, 2),
        .gpu_load = caps->gpu_loads, .timeout = timeout_ms * RD_MILLISECOND};
    if (open_pool(dispatch, pool, &dispatch->curand, error) != RANDD_OK)
        return error->status;
    pool.backend = backends.mt19937;
    return open_pool(dispatch, pool, &dispatch->mt19937, error);
}

static randd_status set_up_choice(rd_dispatch *dispatch, const rd_config *config, rd_error *error)
{
    rd_capabilities *caps = &dispatch->caps;
    caps->gpu_threshold_bytes = config->backend == RD_BACKEND_GPU ? 0 : config->gpu_threshold_bytes;
    if (caps->gpu_threshold_bytes != RD_CONFIG_AUTO)
        return RANDD_OK;
    caps->gpu_threshold_bytes = FIRST_GUESS_THRESHOLD_BYTES;
    caps->probes = dispatch->probes;
    for (size_t i = 0; i < caps->device_count; i++)
        if (rd_probe_init(&caps->probes[i], dispatch->gpus[i].blocks, error) != RANDD_OK)
            return error->status;
    caps->costs = rd_costs_new();
    return caps->costs ? RANDD_OK : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
}

randd_status rd_dispatch_open(rd_dispatch *dispatch, const rd_config *config, unsigned cpu_threads,
                              rd_error *error)
{
    rd_capabilities *caps = &dispatch->caps;
    rd_backend *cpu;
    if (rd_isa_choose(&caps->isa, error) != RANDD_OK ||
        rd_cpu_open(caps->isa, cpu_threads, &cpu, error) != RANDD_OK ||
        open_pool(dispatch, (rd_worker_pool_options){.name = "randd-cpu", .backend = cpu},
                  &dispatch->cpu, error) != RANDD_OK ||
        open_gpus(dispatch, config, error) != RANDD_OK)
        return error->status;

    bool has_gpu = caps->device_count != 0;
    rd_metrics_set(RD_GAUGE_GPUS, caps->device_count);
    rd_text_append(caps->summary, sizeof caps->summary, "cpu (%s)", cpu->description);
    if (!has_gpu)
        rd_text_append(caps->summary, sizeof caps->summary, "; no GPU: %s", caps->no_gpu.message);
    if (set_up_choice(dispatch, config, error) != RANDD_OK)
        return error->status;
    caps->ring_slots = has_gpu ? GPU_RING_SLOTS : CPU_RING_SLOTS;
    caps->ring_slot_bytes = has_gpu ? GPU_RING_SLOT_BYTES : CPU_RING_SLOT_BYTES;
    if (config->ring_slots)
        caps->ring_slots = config->ring_slots;
    if (config->ring_slot_bytes)
        caps->ring_slot_bytes = config->ring_slot_bytes;

    uint64_t timeout_ms = has_gpu ? config->gpu_timeout_ms : 0;
    if (open_curand(dispatch, config, cpu_threads, timeout_ms, error) != RANDD_OK)
        return error->status;
    rd_worker_pool_options mapper = {"randd-mapper", .workers_when_shared = 1,
                                     .stalls_gpu = has_gpu, .timeout = timeout_ms * RD_MILLISECOND};
    return open_pool(dispatch, mapper, &dispatch->mapper, error);
}

void rd_dispatch_settle(rd_dispatch *dispatch)
{
    const struct timespec pause = {.tv_nsec = RD_MILLISECOND};
    for (size_t i = 0; i < dispatch->caps.device_count; i++)
        while (atomic_load(&dispatch->probes[i].running) && rd_has_gpu(&dispatch->caps))
            nanosleep(&pause, NULL);
}

void rd_dispatch_close(rd_dispatch *dispatch)
{
    rd_worker_pool_close(dispatch->mapper);
    rd_worker_pool_close(dispatch->mt19937);
    rd_worker_pool_close(dispatch->curand);
    for (size_t i = 0; i < dispatch->caps.device_count; i++)
        close_gpu(dispatch, i);
    rd_worker_pool_close(dispatch->cpu);
    rd_costs_free(dispatch->caps.costs);
}
