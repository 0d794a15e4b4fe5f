/* Finds devices, allocates on them, and pins host memory for them. */
#include "daemon/backend/cuda/gpu.h"
#include "gpu/check.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static randd_status count_devices(int *count, rd_error *error)
{
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "no NVIDIA driver is installed");
    cudaError_t result = cudaGetDeviceCount(count);
    if (result != cudaSuccess)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "%s (CUDA error %d)",
                       cudaGetErrorString(result), (int)result);
    return *count > 0 ? RANDD_OK : rd_fail(error, RANDD_ERR_UNSUPPORTED, "CUDA sees no device");
}

/* Takes a UUID as nvidia-smi prints it, with or without its prefix and dashes. */
static bool is_uuid_of(const char *name, const rd_cuda_device *device)
{
    if (strncasecmp(name, "GPU-", 4) == 0 || strncasecmp(name, "MIG-", 4) == 0)
        name += 4;
    for (int i = 0; i < RD_GPU_UUID_BYTES; i++, name += 2) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", device->uuid[i]);
        name += *name == '-';
        if (strncasecmp(name, digits, 2) != 0)
            return false;
    }
    return *name == '\0';
}

static bool is_index_of(const char *name, const rd_cuda_device *device)
{
    char *end;
    return isdigit((unsigned char)*name) && strtol(name, &end, 10) == device->ordinal && !*end;
}

/* The UUID is read as clients read it: the runtime's may be that of a MIG instance's whole GPU. */
static randd_status describe(rd_cuda_device *device, rd_error *error)
{
    struct cudaDeviceProp properties;
    int mode;
    cudaError_t result = cudaGetDeviceProperties(&properties, device->ordinal);
    if (result == cudaSuccess)
        result = cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, device->ordinal);
    if (result != cudaSuccess)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "device %d: %s", device->ordinal,
                       cudaGetErrorString(result));
    rd_gpu gpu;
    if (rd_gpu_open(&gpu, device->ordinal, error) != RANDD_OK)
        return error->status = RANDD_ERR_UNSUPPORTED;
    memcpy(device->uuid, gpu.uuid, RD_GPU_UUID_BYTES);
    snprintf(device->name, sizeof device->name, "%.*s", (int)sizeof device->name - 1,
             properties.name);
    device->bytes = properties.totalGlobalMem;
    device->is_exclusive = mode == cudaComputeModeExclusiveProcess;
    return RANDD_OK;
}

randd_status rd_cuda_find(const char *name, rd_cuda_device *device, rd_error *error)
{
    int count = 0;
    if (count_devices(&count, error) != RANDD_OK)
        return error->status;
    for (device->ordinal = 0; device->ordinal < count; device->ordinal++) {
        if (describe(device, error) != RANDD_OK)
            return error->status;
        if (!name || is_uuid_of(name, device) || is_index_of(name, device))
            return RANDD_OK;
    }
    return rd_fail(error, RANDD_ERR_INVALID,
                   "no device '%.64s'; give an index from 0 to %d, or a UUID from nvidia-smi -L",
                   name, count - 1);
}

size_t rd_cuda_free_bytes(const rd_cuda_device *device)
{
    size_t free_bytes, total;
    bool known = cudaSetDevice(device->ordinal) == cudaSuccess &&
                 cudaMemGetInfo(&free_bytes, &total) == cudaSuccess;
    return known ? free_bytes : 0;
}

/* This memory is stream-ordered, since cudaFree waits for every stream of the device and holds up
 * all launches meanwhile. */
void *rd_cuda_allocate(const rd_cuda_device *device, size_t bytes)
{
    void *memory;
    bool allocated = cudaSetDevice(device->ordinal) == cudaSuccess &&
                     cudaMallocAsync(&memory, bytes, cudaStreamPerThread) == cudaSuccess &&
                     cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess;
    return allocated ? memory : NULL;
}

void rd_cuda_free(const rd_cuda_device *device, void *memory)
{
    /* These fail only after a fault, which the next block reports. */
    cudaMemPool_t pool;
    if (cudaSetDevice(device->ordinal) == cudaSuccess &&
        cudaFreeAsync(memory, cudaStreamPerThread) == cudaSuccess &&
        cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess &&
        cudaDeviceGetDefaultMemPool(&pool, device->ordinal) == cudaSuccess)
        (void)cudaMemPoolTrimTo(pool, 0);
}

randd_status rd_cuda_pin(const rd_cuda_device *device, void *memory, size_t bytes, rd_error *error)
{
    if (rd_cuda_check(cudaSetDevice(device->ordinal), "choosing the device", error) != RANDD_OK)
        return error->status;
    cudaError_t result =
        cudaHostRegister(memory, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped);
    /* The kernel's refusals to lock pages arrive under these names, and leave the GPU usable. */
    if (result == cudaErrorOperatingSystem || result == cudaErrorInvalidValue ||
        result == cudaErrorNotSupported)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "cannot pin %zu bytes: %s", bytes,
                       cudaGetErrorString(result));
    return rd_cuda_check(result, "pinning memory", error);
}

randd_status rd_cuda_unpin(const rd_cuda_device *device, void *memory, rd_error *error)
{
    if (rd_cuda_check(cudaSetDevice(device->ordinal), "choosing the device", error) != RANDD_OK)
        return error->status;
    return rd_cuda_check(cudaHostUnregister(memory), "unpinning memory", error);
}
