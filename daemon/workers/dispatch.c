#include "daemon/backend/dispatch.h"

#include "core/text.h"
#include "daemon/backend/clock.h"
#include "daemon/backend/cpu.h"
#include "daemon/backend/curand/library.h"

/* Rings: the GPU needs long blocks to fill PCIe; CPU workers want many, short enough for a cache.
 */
enum {
    GPU_RING_SLOTS = 4,
    GPU_RING_SLOT_BYTES = 2 << 20,
    CPU_RING_SLOTS = 8,
    CPU_RING_SLOT_BYTES = 512 << 10
};

static bool cpu_can_do(const rd_job *job)
{
    return job->chore || (job->route != RD_ROUTE_LIBRARY && job->task.memory != RD_MEMORY_DEVICE);
}

static void go_without_gpu(rd_dispatch *dispatch, rd_job *job)
{
    if (cpu_can_do(job)) {
        job->on_gpu = false;
        rd_crew_submit(dispatch->cpu, job);
        return;
    }
    rd_error_set(&job->error, RANDD_ERR_SERVER,
                 "the daemon's GPU has failed, and this request needs it");
    job->done(job);
}

static void dismiss(rd_dispatch *dispatch, rd_crew *crew)
{
    if (!crew)
        return;
    rd_turns waiting = rd_crew_dismiss(crew);
    for (rd_turn *turn; (turn = rd_turns_pop(&waiting));)
        go_without_gpu(dispatch, (rd_job *)turn);
}

/* A fault is sticky, and a hang holds locks in the driver: no device is trusted after either. */
static void lose_gpu(rd_dispatch *dispatch, const char *reason)
{
    if (atomic_exchange(&dispatch->offer.gpu_lost, true))
        return;
    rd_metrics_count(dispatch->metrics, RD_COUNT_GPU_FAULTS);
    rd_metrics_set(dispatch->metrics, RD_GAUGE_GPUS, 0);
    dispatch->on_fault(dispatch->context, reason);
    for (size_t i = 0; i < dispatch->offer.device_count; i++)
        dismiss(dispatch, dispatch->gpus[i]);
    dismiss(dispatch, dispatch->library);
    dismiss(dispatch, dispatch->mapper);
}

static void finish(void *context, rd_job *job)
{
    rd_dispatch *dispatch = context;
    if (job->error.status == RANDD_AGAIN) {
        job->task.resumed = true;
        rd_dispatch_submit(dispatch, job);
        return;
    }
    if (job->error.status == RANDD_ERR_DEVICE)
        lose_gpu(dispatch, job->error.message);
    /* A GPU that is only short of memory stays in use, but the CPU can still make this block. */
    bool gpu_failed = job->error.status == RANDD_ERR_DEVICE ||
                      (job->error.status == RANDD_ERR_NO_MEMORY && !job->chore && cpu_can_do(job));
    if (job->on_gpu && gpu_failed && !job->abandoned)
        go_without_gpu(dispatch, job);
    else
        job->done(job);
}

static rd_crew *choose_gpu(rd_dispatch *dispatch, const rd_task *task)
{
    const rd_offer *offer = &dispatch->offer;
    size_t index = atomic_fetch_add(&dispatch->next_gpu, 1) % offer->device_count;
    while (task->memory == RD_MEMORY_DEVICE && offer->devices[index].ordinal != task->device)
        index = (index + 1) % offer->device_count;
    return dispatch->gpus[index];
}

void rd_dispatch_submit(rd_dispatch *dispatch, rd_job *job)
{
    job->abandoned = false;
    job->on_gpu = job->route != RD_ROUTE_CPU && dispatch->offer.device_count != 0;
    rd_crew *crew = dispatch->cpu;
    if (job->route == RD_ROUTE_LIBRARY)
        crew = dispatch->library;
    else if (job->route == RD_ROUTE_MAPPER)
        crew = dispatch->mapper;
    else if (job->on_gpu)
        crew = choose_gpu(dispatch, &job->task);
    if (!rd_crew_submit(crew, job))
        go_without_gpu(dispatch, job);
}

static randd_status open_crew(rd_dispatch *dispatch, const char *name, rd_backend *backend,
                              uint64_t timeout_ms, rd_crew **crew, rd_error *error)
{
    rd_crew_options options = {.name = name,
                               .backend = backend,
                               .timeout = timeout_ms * RD_MILLISECOND,
                               .finish = finish,
                               .context = dispatch};
    return rd_crew_open(&options, crew, error);
}

static randd_status open_gpu(rd_dispatch *dispatch, const char *name, uint64_t timeout_ms,
                             rd_error *error)
{
    rd_offer *offer = &dispatch->offer;
    rd_cuda_device *device = &offer->devices[offer->device_count];
    rd_backend *backend;
    if (rd_cuda_find(name, device, error) != RANDD_OK ||
        rd_cuda_open(device, &backend, error) != RANDD_OK ||
        open_crew(dispatch, "randd-gpu", backend, timeout_ms, &dispatch->gpus[offer->device_count],
                  error) != RANDD_OK)
        return error->status;
    offer->device_count++;
    rd_text_append(offer->summary, sizeof offer->summary, "gpu (%s), ", backend->description);
    return RANDD_OK;
}

static randd_status open_gpus(rd_dispatch *dispatch, const rd_config *config, rd_error *error)
{
    rd_offer *offer = &dispatch->offer;
    if (config->backend == RD_BACKEND_CPU) {
        rd_error_set(&offer->no_gpu, RANDD_ERR_UNSUPPORTED, "the backend setting is cpu");
        return RANDD_OK;
    }
    randd_status status = RANDD_OK;
    if (config->devices.count == 0)
        status = open_gpu(dispatch, NULL, config->gpu_timeout_ms, &offer->no_gpu);
    for (size_t i = 0; i < config->devices.count && status == RANDD_OK; i++)
        status =
            open_gpu(dispatch, config->devices.items[i], config->gpu_timeout_ms, &offer->no_gpu);
    if (status == RANDD_OK)
        return RANDD_OK;
    if (status == RANDD_ERR_INVALID || offer->device_count != 0)
        return rd_fail(error, status, "%s", offer->no_gpu.message);
    if (config->require_gpu || config->backend == RD_BACKEND_GPU)
        return rd_fail(error, RANDD_ERR_DEVICE, "%s, but there is no GPU: %s",
                       config->require_gpu ? "require-gpu is set" : "the backend setting is gpu",
                       offer->no_gpu.message);
    return RANDD_OK;
}

static randd_status open_library(rd_dispatch *dispatch, const rd_config *config,
                                 uint64_t timeout_ms, rd_error *error)
{
    rd_offer *offer = &dispatch->offer;
    rd_curand_options options = {.devices = offer->devices,
                                 .device_count = offer->device_count,
                                 .cached_generators = (unsigned)config->curand_generators,
                                 .seek_limit = config->curand_seek_values};
    rd_backend *backend;
    if (rd_curand_open(&options, &backend, &offer->curand_version, &offer->no_library) !=
        RANDD_OK) {
        offer->curand_version = 0;
        rd_text_append(offer->summary, sizeof offer->summary, "; no curand-* engines: %s",
                       offer->no_library.message);
        return RANDD_OK;
    }
    rd_text_append(offer->summary, sizeof offer->summary, "; %s", backend->description);
    return open_crew(dispatch, "randd-curand", backend, timeout_ms, &dispatch->library, error);
}

randd_status rd_dispatch_open(rd_dispatch *dispatch, const rd_config *config, unsigned cpu_threads,
                              rd_error *error)
{
    rd_offer *offer = &dispatch->offer;
    rd_backend *cpu;
    if (rd_isa_choose(&offer->isa, error) != RANDD_OK ||
        rd_cpu_open(offer->isa, cpu_threads, &cpu, error) != RANDD_OK ||
        open_crew(dispatch, "randd-cpu", cpu, 0, &dispatch->cpu, error) != RANDD_OK ||
        open_gpus(dispatch, config, error) != RANDD_OK)
        return error->status;

    bool has_gpu = offer->device_count != 0;
    rd_metrics_set(dispatch->metrics, RD_GAUGE_GPUS, offer->device_count);
    rd_text_append(offer->summary, sizeof offer->summary, "cpu (%s)", cpu->description);
    if (!has_gpu)
        rd_text_append(offer->summary, sizeof offer->summary, "; no GPU: %s",
                       offer->no_gpu.message);
    offer->gpu_threshold_bytes =
        config->backend == RD_BACKEND_GPU ? 0 : config->gpu_threshold_bytes;
    offer->ring_slots = has_gpu ? GPU_RING_SLOTS : CPU_RING_SLOTS;
    offer->ring_slot_bytes = has_gpu ? GPU_RING_SLOT_BYTES : CPU_RING_SLOT_BYTES;
    if (config->ring_slots)
        offer->ring_slots = config->ring_slots;
    if (config->ring_slot_bytes)
        offer->ring_slot_bytes = config->ring_slot_bytes;

    uint64_t timeout_ms = has_gpu ? config->gpu_timeout_ms : 0;
    if (open_library(dispatch, config, timeout_ms, error) != RANDD_OK)
        return error->status;
    return open_crew(dispatch, "randd-mapper", NULL, timeout_ms, &dispatch->mapper, error);
}

void rd_dispatch_close(rd_dispatch *dispatch)
{
    rd_crew_close(dispatch->mapper);
    rd_crew_close(dispatch->library);
    for (size_t i = 0; i < dispatch->offer.device_count; i++)
        rd_crew_close(dispatch->gpus[i]);
    rd_crew_close(dispatch->cpu);
}
