/* Each worker has a CUDA stream of its own, so several blocks are on the GPU at once. */
#include "daemon/backend/cuda/fault.h"
#include "daemon/backend/cuda/gpu.h"
#include "daemon/backend/cuda/wait.h"
#include "gpu/check.h"
#include "gpu/launch.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WORKERS = 4,
    BOUNCE_BYTES = 1 << 20,
    /* A huge block is waited for in pieces, so that it can be cancelled and shows progress. */
    PIECE_BYTES = 1 << 30,
    SLOW_PIECE_BYTES = 1 << 26
};

typedef struct {
    cudaStream_t stream;
    cudaEvent_t done;
    rd_launcher *launcher;
    void *bounce; /* on the device: kernels cannot write pageable memory */
} worker_state;

typedef struct {
    rd_backend backend;
    int ordinal;
    char description[320];
    worker_state workers[WORKERS];
} cuda_backend;

/* Waits even after a failure, since earlier kernels may still be writing. */
static randd_status wait_for(const worker_state *worker, randd_status queued, rd_error *error)
{
    cudaError_t result = rd_cuda_wait(worker->stream, worker->done);
    return result == cudaSuccess ? queued : rd_cuda_check(result, "making a block", error);
}

static randd_status queue_piece(const worker_state *worker, const rd_fill_job *job, uint64_t done,
                                uint64_t count, rd_error *error)
{
    size_t value_bytes = job->plan->value_bytes;
    void *out = (unsigned char *)job->out + done * value_bytes;
    void *target = job->memory == RD_MEMORY_PAGEABLE ? worker->bounce : out;
    if (job->memory == RD_MEMORY_PINNED &&
        rd_cuda_check(cudaHostGetDevicePointer(&target, out, 0), "finding pinned memory", error) !=
            RANDD_OK)
        return error->status;
    if (rd_launch(worker->launcher, job->plan, job->plan_serial,
                  (rd_range){job->first + done, count}, target, worker->stream, error) != RANDD_OK)
        return error->status;
    if (job->memory != RD_MEMORY_PAGEABLE)
        return RANDD_OK;
    return rd_cuda_check(
        cudaMemcpyAsync(out, target, count * value_bytes, cudaMemcpyDeviceToHost, worker->stream),
        "copying a block", error);
}

static uint64_t piece_values(const rd_fill_job *job)
{
    const rd_plan *plan = job->plan;
    size_t bytes =
        plan->engine->id == RD_PHILOX && plan->dims == 1 ? PIECE_BYTES : SLOW_PIECE_BYTES;
    return (job->memory == RD_MEMORY_PAGEABLE ? BOUNCE_BYTES : bytes) / plan->value_bytes;
}

static randd_status fill(rd_backend *backend, unsigned index, const rd_fill_job *job,
                         rd_error *error)
{
    cuda_backend *cuda = (cuda_backend *)backend;
    const worker_state *worker = &cuda->workers[index];
    if (job->memory == RD_MEMORY_DEVICE && job->device != cuda->ordinal)
        return rd_fail(error, RANDD_ERR_SERVER, "GPU %d was asked to fill memory of GPU %d",
                       cuda->ordinal, job->device);
    if (rd_cuda_check(cudaSetDevice(cuda->ordinal), "choosing the device", error) != RANDD_OK ||
        rd_cuda_check(rd_cuda_before_block(worker->stream), "starting a block", error) != RANDD_OK)
        return error->status;

    uint64_t piece = piece_values(job);
    for (uint64_t done = 0; done < job->count; done += piece) {
        if (done && job->progress)
            atomic_fetch_add(job->progress, 1);
        if (done && job->cancelled && atomic_load(job->cancelled))
            return rd_fail(error, RANDD_ERR_CANCELLED, "cancelled");
        uint64_t count = job->count - done < piece ? job->count - done : piece;
        if (wait_for(worker, queue_piece(worker, job, done, count, error), error) != RANDD_OK)
            return error->status;
    }
    return RANDD_OK;
}

static void close_backend(rd_backend *backend)
{
    cuda_backend *cuda = (cuda_backend *)backend;
    /* These fail only if the context is lost, in which case there is nothing left to free. */
    (void)cudaSetDevice(cuda->ordinal);
    for (worker_state *worker = cuda->workers; worker < cuda->workers + WORKERS; worker++) {
        rd_launcher_close(worker->launcher);
        (void)cudaFree(worker->bounce);
        if (worker->done)
            (void)cudaEventDestroy(worker->done);
        if (worker->stream)
            (void)cudaStreamDestroy(worker->stream);
    }
    free(cuda);
}

static randd_status open_worker(worker_state *worker, rd_error *error)
{
    if (rd_cuda_check(cudaStreamCreateWithFlags(&worker->stream, cudaStreamNonBlocking),
                      "creating a stream", error) != RANDD_OK ||
        rd_cuda_check(cudaEventCreateWithFlags(&worker->done, cudaEventDisableTiming),
                      "creating an event", error) != RANDD_OK ||
        rd_cuda_check(cudaMalloc(&worker->bounce, BOUNCE_BYTES), "allocating working memory",
                      error) != RANDD_OK)
        return error->status;
    return rd_launcher_open(worker->stream, &worker->launcher, error);
}

/* Shows at start-up, rather than on the first request, that this build's kernels run here. */
static randd_status try_kernel(const worker_state *worker, rd_error *error)
{
    randd_request request = {.size = sizeof request, .distribution = "bits", .count = 4};
    rd_plan plan;
    if (rd_plan_init(&plan, &request, error) != RANDD_OK)
        return error->status;
    return wait_for(worker,
                    rd_launch(worker->launcher, &plan, 1, (rd_range){0, plan.total}, worker->bounce,
                              worker->stream, error),
                    error);
}

static randd_status start(cuda_backend *cuda, rd_error *error)
{
    struct cudaDeviceProp properties;
    if (rd_cuda_check(cudaSetDevice(cuda->ordinal), "choosing the device", error) != RANDD_OK ||
        rd_cuda_check(cudaGetDeviceProperties(&properties, cuda->ordinal), "describing the device",
                      error) != RANDD_OK)
        return error->status;
    snprintf(cuda->description, sizeof cuda->description, "%s, device %d", properties.name,
             cuda->ordinal);
    for (worker_state *worker = cuda->workers; worker < cuda->workers + WORKERS; worker++)
        if (open_worker(worker, error) != RANDD_OK)
            return error->status;
    return try_kernel(cuda->workers, error);
}

randd_status rd_cuda_open(const rd_cuda_device *device, rd_backend **backend, rd_error *error)
{
    cuda_backend *cuda = calloc(1, sizeof *cuda);
    if (!cuda)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    cuda->ordinal = device->ordinal;
    cuda->backend = (rd_backend){
        .description = cuda->description, .workers = WORKERS, .fill = fill, .close = close_backend};
    if (start(cuda, error) != RANDD_OK) {
        close_backend(&cuda->backend);
        return error->status;
    }
    *backend = &cuda->backend;
    return RANDD_OK;
}
