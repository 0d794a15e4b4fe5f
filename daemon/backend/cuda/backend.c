/* The three back ends of a GPU. Each keeps several jobs on it at once. */
#include "core/clock.h"
#include "core/cost.h"
#include "daemon/backend/cuda/fault.h"
#include "daemon/backend/cuda/gpu.h"
#include "daemon/backend/cuda/wait.h"
#include "gpu/check.h"
#include "gpu/launch.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_WORKERS = 16,
    BOUNCE_BYTES = 1 << 20,
    SLOW_UPLOAD_BYTES = 256 << 10,
    /* None takes more than a few milliseconds, unless one value does: a long weighted sample. */
    PIECE_BYTES = 1 << 30,
    SLOW_PIECE_BYTES = 1 << 26
};

typedef struct {
    cudaStream_t stream;
    cudaStream_t yielding; /* its kernels wait for those of the other kind of stream */
    cudaEvent_t done;
    rd_launcher *launcher;
    void *bounce;   /* on the device: kernels cannot write pageable memory */
    uint64_t began; /* its job, in a pipeline */
} worker_state;

typedef struct {
    rd_backend backend;
    int ordinal;
    worker_state workers[MAX_WORKERS];
} cuda_backend;

static randd_status enter(const cuda_backend *cuda, rd_error *error)
{
    return rd_cuda_check(cudaSetDevice(cuda->ordinal), "choosing the device", error);
}

/* Kernels may still be writing after a wait has failed, unless the GPU is lost. */
static randd_status check_wait(cudaError_t result, cudaStream_t stream, randd_status queued,
                               rd_error *error)
{
    if (result == cudaSuccess)
        return queued;
    (void)cudaStreamSynchronize(stream);
    return rd_cuda_check(result, "making a block", error);
}

/* Waits even after a failure, since earlier kernels may still be writing. */
static randd_status wait_for(const worker_state *worker, cudaStream_t stream, randd_status queued,
                             rd_error *error)
{
    return check_wait(rd_cuda_wait(stream, worker->done), stream, queued, error);
}

/* ---- Blocks, made where they are wanted ---- */

static randd_status queue_piece(const worker_state *worker, cudaStream_t stream,
                                const rd_fill_job *job, uint64_t count, rd_error *error)
{
    size_t value_bytes = job->plan->value_bytes;
    uint64_t done = job->turn->done;
    void *out = job->out ? (unsigned char *)job->out + done * value_bytes : NULL;
    void *target = job->memory == RD_MEMORY_DEVICE ? out : worker->bounce;
    if (job->memory == RD_MEMORY_PINNED &&
        rd_cuda_check(cudaHostGetDevicePointer(&target, out, 0), "finding pinned memory", error) !=
            RANDD_OK)
        return error->status;
    if ((done == 0 &&
         rd_cuda_check(rd_cuda_inject_fault("", stream), "starting a block", error) != RANDD_OK) ||
        rd_launch(worker->launcher, job->plan, job->plan_serial,
                  (rd_range){job->first + done, count}, target, stream, error) != RANDD_OK)
        return error->status;
    if (job->memory != RD_MEMORY_PAGEABLE)
        return RANDD_OK;
    return rd_cuda_check(
        cudaMemcpyAsync(out, target, count * value_bytes, cudaMemcpyDeviceToHost, stream),
        "copying a block", error);
}

/* The driver makes one upload at a time. While more wait inside it, no memory can be pinned. */
static randd_status upload_and_queue_piece(const worker_state *worker, cudaStream_t stream,
                                           const rd_fill_job *job, uint64_t count, rd_error *error)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&one_at_a_time);
    uint64_t began = rd_nanoseconds();
    randd_status status = queue_piece(worker, stream, job, count, error);
    job->turn->stalled += rd_nanoseconds() - began;
    pthread_mutex_unlock(&one_at_a_time);
    return status;
}

static uint64_t piece_values(const rd_fill_job *job)
{
    const rd_plan *plan = job->plan;
    size_t bytes = job->memory == RD_MEMORY_PAGEABLE ? BOUNCE_BYTES
                   : rd_kernel_is_quick(plan)        ? PIECE_BYTES
                                                     : SLOW_PIECE_BYTES / rd_kernel_slowness(plan);
    /* A narrow value takes as long as the one that it is made from. */
    size_t value_bytes = plan->dims * rd_dtype_bytes(rd_dtype_sampled(plan->dtype));
    return MIN(MAX(bytes / value_bytes, 1), job->count - job->turn->done);
}

static randd_status fill(rd_backend *backend, unsigned index, const rd_fill_job *job,
                         rd_error *error)
{
    cuda_backend *cuda = (cuda_backend *)backend;
    const worker_state *worker = &cuda->workers[index];
    if (job->memory == RD_MEMORY_DEVICE && job->device != cuda->ordinal)
        return rd_fail(error, RANDD_ERR_SERVER, "GPU %d was asked to fill memory of GPU %d",
                       cuda->ordinal, job->device);
    bool is_long = job->count * job->plan->value_bytes > SLOW_PIECE_BYTES;
    cudaStream_t stream = is_long || job->turn->gives_way ? worker->yielding : worker->stream;
    uint64_t count = piece_values(job);
    if (enter(cuda, error) != RANDD_OK)
        return error->status;
    bool uploads = job->plan->choice.table_bytes >= SLOW_UPLOAD_BYTES &&
                   !rd_launcher_has_table(worker->launcher, job->plan_serial);
    randd_status queued =
        (uploads ? upload_and_queue_piece : queue_piece)(worker, stream, job, count, error);
    if (wait_for(worker, stream, queued, error) != RANDD_OK)
        return error->status;
    return rd_piece_done(job, count);
}

/* ---- Staging and copying: pipelines, whose workers share the first one's stream ---- */

/* Even a job that failed is polled, since what it did queue may still be writing. */
static randd_status mark_end(cuda_backend *cuda, unsigned index, randd_status queued,
                             rd_error *error)
{
    worker_state *worker = &cuda->workers[index];
    worker->began = rd_nanoseconds();
    cudaStream_t stream = cuda->workers->stream;
    return check_wait(cudaEventRecord(worker->done, stream), stream, queued, error);
}

static randd_status poll_end(rd_backend *backend, unsigned index, rd_error *error)
{
    const cuda_backend *cuda = (cuda_backend *)backend;
    const worker_state *worker = &cuda->workers[index];
    if (enter(cuda, error) != RANDD_OK)
        return error->status;
    cudaError_t result = cudaEventQuery(worker->done);
    if (result != cudaErrorNotReady)
        return check_wait(result, cuda->workers->stream, RANDD_OK, error);
    rd_cuda_pause(rd_nanoseconds() - worker->began);
    return RANDD_AGAIN;
}

static randd_status queue_chunks(const worker_state *shared, const rd_fill_job *job,
                                 rd_error *error)
{
    for (; job; job = job->next) {
        if (atomic_load(job->cancelled))
            return rd_fail(error, RANDD_ERR_CANCELLED, "cancelled");
        if (rd_cuda_check(rd_cuda_inject_fault("chunk-", shared->stream), "starting a chunk",
                          error) != RANDD_OK ||
            rd_launch(shared->launcher, job->plan, job->plan_serial,
                      (rd_range){job->first, job->count}, job->out, shared->stream,
                      error) != RANDD_OK)
            return error->status;
    }
    return RANDD_OK;
}

/* Nothing is waited for between chunks: a gap would end the time slice. */
static randd_status stage(rd_backend *backend, unsigned index, const rd_fill_job *job,
                          rd_error *error)
{
    cuda_backend *cuda = (cuda_backend *)backend;
    if (enter(cuda, error) != RANDD_OK)
        return error->status;
    return mark_end(cuda, index, queue_chunks(cuda->workers, job, error), error);
}

static randd_status copy(rd_backend *backend, unsigned index, const rd_fill_job *job,
                         rd_error *error)
{
    cuda_backend *cuda = (cuda_backend *)backend;
    cudaStream_t stream = cuda->workers->stream;
    if (enter(cuda, error) != RANDD_OK)
        return error->status;
    cudaError_t result = rd_cuda_inject_fault("copy-", stream);
    if (result == cudaSuccess)
        result = cudaMemcpyAsync(job->out, job->staged, job->count * job->plan->value_bytes,
                                 cudaMemcpyDeviceToHost, stream);
    return mark_end(cuda, index, rd_cuda_check(result, "copying a block", error), error);
}

/* ---- Opening and closing ---- */

typedef struct {
    rd_backend backend;
    unsigned streams, launchers, bounces; /* the first so many workers have one */
    bool gives_way;
} role;

static void close_backend(rd_backend *backend)
{
    cuda_backend *cuda = (cuda_backend *)backend;
    /* These fail only if the context is lost, in which case there is nothing left to free. */
    (void)cudaSetDevice(cuda->ordinal);
    for (worker_state *worker = cuda->workers; worker < cuda->workers + MAX_WORKERS; worker++) {
        rd_launcher_close(worker->launcher);
        (void)cudaFree(worker->bounce);
        if (worker->done)
            (void)cudaEventDestroy(worker->done);
        if (worker->stream)
            (void)cudaStreamDestroy(worker->stream);
        if (worker->yielding)
            (void)cudaStreamDestroy(worker->yielding);
    }
    free(cuda);
}

static cudaError_t create_stream(cudaStream_t *stream, bool gives_way)
{
    int lowest, highest;
    cudaError_t result = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    if (result != cudaSuccess)
        return result;
    return cudaStreamCreateWithPriority(stream, cudaStreamNonBlocking,
                                        gives_way ? lowest : highest);
}

static randd_status open_worker(worker_state *worker, unsigned index, const role *of,
                                rd_error *error)
{
    cudaError_t result = cudaEventCreateWithFlags(&worker->done, cudaEventDisableTiming);
    if (result == cudaSuccess && index < of->streams)
        result = create_stream(&worker->stream, of->gives_way);
    if (result == cudaSuccess && index < of->streams && !of->backend.poll)
        result = create_stream(&worker->yielding, true);
    if (result == cudaSuccess && index < of->bounces)
        result = cudaMalloc(&worker->bounce, BOUNCE_BYTES);
    if (result != cudaSuccess || index >= of->launchers)
        return rd_cuda_check(result, "setting up a worker", error);
    return wait_for(worker, worker->stream,
                    rd_launcher_open(worker->stream, &worker->launcher, error), error);
}

/* Shows at start-up, rather than on the first request, that this build's kernels run here. */
static randd_status try_kernel(const worker_state *worker, rd_error *error)
{
    randd_request request = {.size = sizeof request, .distribution = "bits", .count = 4};
    rd_plan plan;
    if (rd_plan_init(&plan, &request, error) != RANDD_OK)
        return error->status;
    return wait_for(worker, worker->stream,
                    rd_launch(worker->launcher, &plan, 1, (rd_range){0, plan.total}, worker->bounce,
                              worker->stream, error),
                    error);
}

static randd_status start(cuda_backend *cuda, const role *of, rd_error *error)
{
    if (enter(cuda, error) != RANDD_OK)
        return error->status;
    for (unsigned i = 0; i < of->backend.workers; i++)
        if (open_worker(&cuda->workers[i], i, of, error) != RANDD_OK)
            return error->status;
    return of->bounces ? try_kernel(cuda->workers, error) : RANDD_OK;
}

static randd_status open_as(role of, const rd_cuda_device *device, rd_backend **backend,
                            rd_error *error)
{
    cuda_backend *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    cuda->ordinal = device->ordinal;
    cuda->backend = of.backend;
    cuda->backend.close = close_backend;
    if (start(cuda, &of, error) != RANDD_OK) {
        close_backend(&cuda->backend);
        return error->status;
    }
    *backend = &cuda->backend;
    return RANDD_OK;
}

randd_status rd_cuda_open(const rd_cuda_device *device, rd_backend **backend, rd_error *error)
{
    const role maker = {{.workers = 4, .fill = fill}, .streams = 4, .launchers = 4, .bounces = 4};
    return open_as(maker, device, backend, error);
}

randd_status rd_cuda_open_stager(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error)
{
    const role stager = {{.workers = 8, .fill = stage, .poll = poll_end},
                         .streams = 1,
                         .launchers = 1,
                         .gives_way = true};
    return open_as(stager, device, backend, error);
}

randd_status rd_cuda_open_copier(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error)
{
    const role copier = {{.workers = MAX_WORKERS, .fill = copy, .poll = poll_end}, .streams = 1};
    return open_as(copier, device, backend, error);
}
