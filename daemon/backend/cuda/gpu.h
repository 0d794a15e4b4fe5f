/* The GPU back end and GPU-visible memory. A build with no CUDA has these calls too, and they fail
 * with the reason. All of them can block: keep them off the loops. */
#ifndef RD_DAEMON_BACKEND_CUDA_GPU_H
#define RD_DAEMON_BACKEND_CUDA_GPU_H

#include "daemon/backend/backend.h"
#include "gpu/driver.h"

typedef struct rd_cuda_device {
    int ordinal;
    unsigned char uuid[RD_GPU_UUID_BYTES];
    char name[96];
    uint64_t bytes;
    bool is_exclusive; /* a process that uses it locks all others out */
} rd_cuda_device;

/* Finds the device with this index or UUID; NULL means the first. It does not start to use it.
 * Errors: UNSUPPORTED (this host or build has no usable GPU), INVALID (no GPU has that name). */
randd_status rd_cuda_find(const char *name, rd_cuda_device *device, rd_error *error);

/* A back end for portable plans and any kind of memory. A device may be opened more than once. */
randd_status rd_cuda_open(const rd_cuda_device *device, rd_backend **backend, rd_error *error);

/* A back end for long launches into the device's memory, which give way to the one above. */
randd_status rd_cuda_open_stager(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error);
/* A back end that copies what a stager has made to the host. It runs no kernel. */
randd_status rd_cuda_open_copier(const rd_cuda_device *device, rd_backend **backend,
                                 rd_error *error);

/* Device memory for a stager. After a failure, these give 0 and NULL. */
size_t rd_cuda_free_bytes(const rd_cuda_device *device);
void *rd_cuda_allocate(const rd_cuda_device *device, size_t bytes);
void rd_cuda_free(const rd_cuda_device *device, void *memory);

/* Lets kernels on every device write into page-aligned host memory. Errors: NO_MEMORY, SERVER,
 * DEVICE. */
randd_status rd_cuda_pin(const rd_cuda_device *device, void *memory, size_t bytes, rd_error *error);
randd_status rd_cuda_unpin(const rd_cuda_device *device, void *memory, rd_error *error);

/* Zeroed device memory that another process can map through descriptor. */
typedef struct rd_cuda_shared {
    void *pointer;
    size_t bytes;   /* rounded up to what the driver can map */
    int descriptor; /* the caller's to close */
    int ordinal;
} rd_cuda_shared;

/* Errors: NO_MEMORY, UNSUPPORTED, SERVER, DEVICE. */
randd_status rd_cuda_share(const rd_cuda_device *device, size_t bytes, rd_cuda_shared *shared,
                           rd_error *error);
/* The memory lives on for as long as a client has it mapped. */
randd_status rd_cuda_unshare(const rd_cuda_shared *shared, rd_error *error);

#endif
