#include "client/lib/gpu/array.h"

#include "client/lib/common/fork.h"

#include <stdatomic.h>
#include <stdlib.h>

struct randd_device_array {
    atomic_uint references;
    unsigned fork_stamp;
    rd_gpu gpu;
    CUcontext context; /* the primary one, retained */
    CUdeviceptr pointer;
    size_t mapped_bytes, used_bytes;
    bool mapped;
};

static randd_status map(randd_device_array *array, int descriptor, rd_error *error)
{
    const rd_gpu *gpu = &array->gpu;
    size_t bytes = array->mapped_bytes;
    CUmemGenericAllocationHandle handle;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA takes the descriptor as a pointer */
    CUresult result =
        gpu->import(&handle, (void *)(intptr_t)descriptor, RD_CU_HANDLE_IS_DESCRIPTOR);
    if (result != 0)
        return rd_gpu_check(gpu, result, "cuMemImportFromShareableHandle", error);

    randd_status status = rd_gpu_check(gpu, gpu->reserve(&array->pointer, bytes, 0, 0, 0),
                                       "cuMemAddressReserve", error);
    if (status == RANDD_OK)
        status =
            rd_gpu_check(gpu, gpu->map(array->pointer, bytes, 0, handle, 0), "cuMemMap", error);
    array->mapped = status == RANDD_OK;
    /* From here the mapping alone keeps the memory alive. */
    result = gpu->release(handle);
    if (status == RANDD_OK)
        status = rd_gpu_check(gpu, result, "cuMemRelease", error);
    if (status != RANDD_OK)
        return status;

    const rd_cu_access access = {RD_CU_LOCATION_IS_DEVICE, gpu->device, RD_CU_READ_WRITE};
    result = gpu->set_access(array->pointer, bytes, (const CUmemAccessDesc *)&access, 1);
    return rd_gpu_check(gpu, result, "cuMemSetAccess", error);
}

static randd_status enter_context(const randd_device_array *array, rd_error *error)
{
    const rd_gpu *gpu = &array->gpu;
    return rd_gpu_check(gpu, gpu->push_context(array->context), "cuCtxPushCurrent", error);
}

/* Restores the caller's context. An earlier failure, in status, comes first. */
static randd_status leave_context(const randd_device_array *array, randd_status status,
                                  rd_error *error)
{
    CUcontext left;
    CUresult result = array->gpu.pop_context(&left);
    return status != RANDD_OK ? status
                              : rd_gpu_check(&array->gpu, result, "cuCtxPopCurrent", error);
}

/* Nothing can be done about a failure here, as when the process is already exiting. */
static void unmap(const randd_device_array *array)
{
    const rd_gpu *gpu = &array->gpu;
    rd_error ignored;
    if (enter_context(array, &ignored) == RANDD_OK) {
        if (array->mapped)
            gpu->unmap(array->pointer, array->mapped_bytes);
        if (array->pointer)
            gpu->unreserve(array->pointer, array->mapped_bytes);
        leave_context(array, RANDD_OK, &ignored);
    }
    gpu->release_context(gpu->device);
}

randd_status rd_array_import(const rd_gpu *gpu, int descriptor, size_t bytes,
                             randd_device_array **array, rd_error *error)
{
    randd_device_array *made = malloc(sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    *made = (randd_device_array){
        .references = 1, .fork_stamp = rd_fork_stamp(), .gpu = *gpu, .mapped_bytes = bytes};
    randd_status status = rd_gpu_check(gpu, gpu->retain_context(&made->context, gpu->device),
                                       "cuDevicePrimaryCtxRetain", error);
    if (status == RANDD_OK)
        status = enter_context(made, error);
    if (status == RANDD_OK)
        status = leave_context(made, map(made, descriptor, error), error);
    if (status == RANDD_OK)
        *array = made;
    else
        randd_device_release(made);
    return status;
}

void rd_array_lend(randd_device_array *array, size_t used_bytes)
{
    array->used_bytes = used_bytes;
    atomic_fetch_add(&array->references, 1);
}

bool rd_array_is_lent(const randd_device_array *array)
{
    return atomic_load(&array->references) > 1;
}

void *randd_device_pointer(const randd_device_array *array)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's pointers are integers */
    return array ? (void *)(uintptr_t)array->pointer : NULL;
}

size_t randd_device_bytes(const randd_device_array *array)
{
    return array ? array->used_bytes : 0;
}

void randd_device_release(randd_device_array *array)
{
    if (!array || atomic_fetch_sub(&array->references, 1) > 1)
        return;
    if (array->context && !rd_forked_since(array->fork_stamp))
        unmap(array);
    free(array);
}

randd_status randd_device_wait(const randd_device_array *array)
{
    if (!array)
        return RANDD_OK;
    if (rd_forked_since(array->fork_stamp))
        return RANDD_ERR_FORKED;
    rd_error error;
    if (enter_context(array, &error) != RANDD_OK)
        return error.status;
    const rd_gpu *gpu = &array->gpu;
    return leave_context(array, rd_gpu_check(gpu, gpu->synchronize(), "cuCtxSynchronize", &error),
                         &error);
}
