/* Device memory that another process can map. It comes from the driver's virtual memory calls,
 * whose descriptor keeps an allocation alive for the client. With legacy IPC, freeing memory that a
 * client still maps is undefined. */
#include <cuda.h>

#include "daemon/backend/cuda/gpu.h"
#include "gpu/check.h"

#include <pthread.h>
#include <unistd.h>

static rd_gpu driver;
static bool has_driver;

static void load_driver(void)
{
    rd_error ignored;
    has_driver = rd_gpu_load(&driver, RD_CU_DAEMON, &ignored) == RANDD_OK;
}

/* Unlike rd_gpu_check, this tells a refusal, which leaves the GPU in use, from a fault. */
static randd_status check(CUresult result, const char *doing, rd_error *error)
{
    if (result == CUDA_SUCCESS)
        return RANDD_OK;
    randd_status status = RANDD_ERR_SERVER;
    if (rd_cuda_is_lost())
        status = RANDD_ERR_DEVICE;
    else if (result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_OPERATING_SYSTEM)
        status = RANDD_ERR_NO_MEMORY;
    else if (result == CUDA_ERROR_NOT_SUPPORTED || result == CUDA_ERROR_INVALID_VALUE)
        status = RANDD_ERR_UNSUPPORTED;
    return rd_fail(error, status, "CUDA error %d while %s: %s", (int)result, doing,
                   rd_gpu_explain(&driver, result));
}

static randd_status enter(int ordinal, rd_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    if (!has_driver)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "the NVIDIA driver cannot share GPU memory");
    /* Before CUDA 12, choosing a device does not bind its context to the thread; freeing does. */
    cudaError_t result = cudaSetDevice(ordinal);
    return rd_cuda_check(result == cudaSuccess ? cudaFree(NULL) : result, "choosing the device",
                         error);
}

/* The memory may have been another client's. */
static randd_status zero(const rd_cuda_shared *shared, rd_error *error)
{
    cudaError_t result = cudaMemsetAsync(shared->pointer, 0, shared->bytes, cudaStreamPerThread);
    return rd_cuda_check(result == cudaSuccess ? cudaStreamSynchronize(cudaStreamPerThread)
                                               : result,
                         "clearing GPU memory", error);
}

static randd_status map_and_export(CUmemGenericAllocationHandle handle, CUmemLocation location,
                                   rd_cuda_shared *shared, rd_error *error)
{
    CUdeviceptr address;
    if (check(driver.reserve(&address, shared->bytes, 0, 0, 0), "reserving GPU addresses", error) !=
        RANDD_OK)
        return error->status;
    shared->pointer = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    CUmemAccessDesc access = {location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (check(driver.map(address, shared->bytes, 0, handle, 0), "mapping GPU memory", error) ==
        RANDD_OK) {
        if (check(driver.set_access(address, shared->bytes, &access, 1), "opening GPU memory",
                  error) == RANDD_OK &&
            zero(shared, error) == RANDD_OK &&
            check(driver.export_handle(&shared->descriptor, handle,
                                       CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0),
                  "exporting GPU memory", error) == RANDD_OK)
            return RANDD_OK;
        (void)driver.unmap(address, shared->bytes); /* the first error is the one to report */
    }
    (void)driver.unreserve(address, shared->bytes);
    return error->status;
}

randd_status rd_cuda_share(const rd_cuda_device *device, size_t bytes, rd_cuda_shared *shared,
                           rd_error *error)
{
    CUmemAllocationProp properties = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device->ordinal}};
    size_t granule;
    if (enter(device->ordinal, error) != RANDD_OK ||
        check(driver.get_granularity(&granule, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
              "sizing GPU memory", error) != RANDD_OK)
        return error->status;
    *shared = (rd_cuda_shared){.bytes = (bytes + granule - 1) / granule * granule,
                               .descriptor = -1,
                               .ordinal = device->ordinal};

    CUmemGenericAllocationHandle handle;
    if (check(driver.create(&handle, shared->bytes, &properties, 0), "allocating GPU memory",
              error) != RANDD_OK)
        return error->status;
    randd_status status = map_and_export(handle, properties.location, shared, error);
    /* From here the mapping and the descriptor hold the memory. */
    CUresult released = driver.release(handle);
    if (status != RANDD_OK || released == CUDA_SUCCESS)
        return status;
    close(shared->descriptor);
    rd_cuda_unshare(shared, error);
    return check(released, "releasing a GPU memory handle", error);
}

randd_status rd_cuda_unshare(const rd_cuda_shared *shared, rd_error *error)
{
    CUdeviceptr address = (uintptr_t)shared->pointer;
    if (enter(shared->ordinal, error) != RANDD_OK ||
        check(driver.unmap(address, shared->bytes), "unmapping GPU memory", error) != RANDD_OK)
        return error->status;
    return check(driver.unreserve(address, shared->bytes), "freeing GPU addresses", error);
}
