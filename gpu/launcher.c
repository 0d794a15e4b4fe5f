#include "gpu/launcher.h"

#include "gpu/check.h"
#include "gpu/kernels.h"

#include <stdlib.h>

randd_status rd_queue_kernel(cudaStream_t stream, const void *kernel, dim3 grid,
                             size_t shared_bytes, void **arguments, rd_error *error)
{
    const dim3 block = {RD_BLOCK_THREADS, 1, 1};
    return rd_cuda_check(cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream),
                         "launching a kernel", error);
}

randd_status rd_upload(cudaStream_t stream, void *to, const void *from, size_t bytes,
                       rd_error *error)
{
    return rd_cuda_check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream),
                         "uploading an array", error);
}

randd_status rd_upload_jumps(cudaStream_t stream, rd_gpu_jumps **jumps, rd_error *error)
{
    if (!*jumps && rd_cuda_check(cudaMalloc((void **)jumps, sizeof **jumps),
                                 "allocating the engines' jumps", error) != RANDD_OK)
        return error->status;
    rd_gpu_jumps *made = malloc(sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    rd_gpu_jumps_fill(made);
    /* Pageable memory has been read by the time that the call returns. */
    randd_status status = rd_upload(stream, *jumps, made, sizeof *made, error);
    free(made);
    return status;
}

randd_status rd_count_multiprocessors(uint32_t *count, rd_error *error)
{
    int device = 0, found = 0;
    if (rd_cuda_check(cudaGetDevice(&device), "finding the device", error) != RANDD_OK ||
        rd_cuda_check(cudaDeviceGetAttribute(&found, cudaDevAttrMultiProcessorCount, device),
                      "describing the device", error) != RANDD_OK)
        return error->status;
    *count = (uint32_t)found;
    return RANDD_OK;
}

static randd_status prepare(rd_launcher *launcher, cudaStream_t stream, rd_error *error)
{
    if (rd_count_multiprocessors(&launcher->multiprocessors, error) != RANDD_OK ||
        rd_cuda_check(cudaMalloc((void **)&launcher->scratch, sizeof *launcher->scratch),
                      "allocating working memory", error) != RANDD_OK)
        return error->status;
    return rd_upload_jumps(stream, &launcher->jumps, error);
}

randd_status rd_launcher_open(cudaStream_t stream, rd_launcher **launcher, rd_error *error)
{
    rd_launcher *made = calloc(1, sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    if (prepare(made, stream, error) != RANDD_OK) {
        rd_launcher_close(made);
        return error->status;
    }
    *launcher = made;
    return RANDD_OK;
}

void rd_launcher_close(rd_launcher *launcher)
{
    if (!launcher)
        return;
    /* These fail only once the context is lost, and the memory with it. */
    (void)cudaFree(launcher->table);
    (void)cudaFree(launcher->scratch);
    (void)cudaFree(launcher->jumps);
    free(launcher);
}

bool rd_launcher_has_table(const rd_launcher *launcher, uint64_t plan_serial)
{
    return launcher->table_serial == plan_serial;
}

randd_status rd_launcher_upload_table(rd_launcher *launcher, const rd_plan *plan, uint64_t serial,
                                      cudaStream_t stream, rd_error *error)
{
    if (rd_launcher_has_table(launcher, serial))
        return RANDD_OK;
    launcher->table_serial = 0;
    if (plan->choice.table_bytes > launcher->table_capacity) {
        void *old = launcher->table;
        launcher->table = NULL;
        launcher->table_capacity = 0;
        /* cudaFree would wait for every stream of the device. */
        if ((old &&
             rd_cuda_check(cudaFreeAsync(old, stream), "freeing a table", error) != RANDD_OK) ||
            rd_cuda_check(cudaMallocAsync(&launcher->table, plan->choice.table_bytes, stream),
                          "allocating a table", error) != RANDD_OK)
            return error->status;
        launcher->table_capacity = plan->choice.table_bytes;
    }
    if (rd_upload(stream, launcher->table, plan->table, plan->choice.table_bytes, error) !=
        RANDD_OK)
        return error->status;
    launcher->table_serial = serial;
    return RANDD_OK;
}
