/* Device memory that another process can map. It comes from the driver's virtual memory calls:
 * their descriptor keeps an allocation alive for the client, where freeing under legacy IPC is
 * undefined. */
#include "daemon/backend/cuda/check.h"
#include "daemon/backend/cuda/gpu.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#define DRIVER_CALLS(X)              \
    X(cuGetErrorString)              \
    X(cuMemGetAllocationGranularity) \
    X(cuMemCreate)                   \
    X(cuMemRelease)                  \
    X(cuMemAddressReserve)           \
    X(cuMemAddressFree)              \
    X(cuMemMap)                      \
    X(cuMemUnmap)                    \
    X(cuMemSetAccess)                \
    X(cuMemExportToShareableHandle)

/* Looked up at run time, so that the daemon starts on a host with no driver. */
static struct {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    DRIVER_CALLS(DECLARE)
    bool loaded;
} driver;

static void load_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    driver.loaded = library != NULL;
#define LOAD(name) \
    driver.loaded = driver.loaded && (*(void **)&driver.name = dlsym(library, #name));
    DRIVER_CALLS(LOAD)
}

static randd_status check(CUresult result, const char *doing, rd_error *error)
{
    if (result == CUDA_SUCCESS)
        return RANDD_OK;
    const char *text;
    if (driver.cuGetErrorString(result, &text) != CUDA_SUCCESS)
        text = "unknown error";
    randd_status status = RANDD_ERR_DEVICE;
    if (result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_OPERATING_SYSTEM)
        status = RANDD_ERR_NO_MEMORY;
    else if (result == CUDA_ERROR_NOT_SUPPORTED || result == CUDA_ERROR_INVALID_VALUE)
        status = RANDD_ERR_UNSUPPORTED;
    return rd_fail(error, status, "CUDA error %d while %s: %s", (int)result, doing, text);
}

static randd_status enter(int ordinal, rd_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_driver);
    if (!driver.loaded)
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
    if (check(driver.cuMemAddressReserve(&address, shared->bytes, 0, 0, 0),
              "reserving GPU addresses", error) != RANDD_OK)
        return error->status;
    shared->pointer = (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
    CUmemAccessDesc access = {location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    if (check(driver.cuMemMap(address, shared->bytes, 0, handle, 0), "mapping GPU memory", error) ==
        RANDD_OK) {
        if (check(driver.cuMemSetAccess(address, shared->bytes, &access, 1), "opening GPU memory",
                  error) == RANDD_OK &&
            zero(shared, error) == RANDD_OK &&
            check(driver.cuMemExportToShareableHandle(&shared->descriptor, handle,
                                                      CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0),
                  "exporting GPU memory", error) == RANDD_OK)
            return RANDD_OK;
        (void)driver.cuMemUnmap(address, shared->bytes); /* the first error is the one to report */
    }
    (void)driver.cuMemAddressFree(address, shared->bytes);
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
        check(driver.cuMemGetAllocationGranularity(&granule, &properties,
                                                   CU_MEM_ALLOC_GRANULARITY_MINIMUM),
              "sizing GPU memory", error) != RANDD_OK)
        return error->status;
    *shared = (rd_cuda_shared){.bytes = (bytes + granule - 1) / granule * granule,
                               .descriptor = -1,
                               .ordinal = device->ordinal};

    CUmemGenericAllocationHandle handle;
    if (check(driver.cuMemCreate(&handle, shared->bytes, &properties, 0), "allocating GPU memory",
              error) != RANDD_OK)
        return error->status;
    randd_status status = map_and_export(handle, properties.location, shared, error);
    /* From here the mapping and the descriptor hold the memory. */
    CUresult released = driver.cuMemRelease(handle);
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
        check(driver.cuMemUnmap(address, shared->bytes), "unmapping GPU memory", error) != RANDD_OK)
        return error->status;
    return check(driver.cuMemAddressFree(address, shared->bytes), "freeing GPU addresses", error);
}
