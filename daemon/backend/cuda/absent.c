/* gpu.h for a build with no CUDA toolkit. */
#include "daemon/backend/cuda/gpu.h"

static randd_status absent(rd_error *error)
{
    return rd_fail(error, RANDD_ERR_UNSUPPORTED, "this randd was built without CUDA");
}

randd_status rd_cuda_find(const char *name, rd_cuda_device *device, rd_error *error)
{
    (void)name, (void)device;
    return absent(error);
}

randd_status rd_cuda_open(const rd_cuda_device *device, rd_backend **backend, rd_error *error)
{
    (void)device, (void)backend;
    return absent(error);
}

randd_status rd_cuda_open_stager(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error)
{
    return rd_cuda_open(device, backend, error);
}

randd_status rd_cuda_open_copier(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error)
{
    return rd_cuda_open(device, backend, error);
}

size_t rd_cuda_free_bytes(const rd_cuda_device *device)
{
    (void)device;
    return 0;
}

void *rd_cuda_allocate(const rd_cuda_device *device, size_t bytes)
{
    (void)device, (void)bytes;
    return NULL;
}

void rd_cuda_free(const rd_cuda_device *device, void *memory)
{
    (void)device, (void)memory;
}

randd_status rd_cuda_pin(const rd_cuda_device *device, void *memory, size_t bytes, rd_error *error)
{
    (void)device, (void)memory, (void)bytes;
    return absent(error);
}

randd_status rd_cuda_unpin(const rd_cuda_device *device, void *memory, rd_error *error)
{
    (void)device, (void)memory;
    return absent(error);
}

randd_status rd_cuda_share(const rd_cuda_device *device, size_t bytes, rd_cuda_shared *shared,
                           rd_error *error)
{
    (void)device, (void)bytes, (void)shared;
    return absent(error);
}

randd_status rd_cuda_unshare(const rd_cuda_shared *shared, rd_error *error)
{
    (void)shared;
    return absent(error);
}
