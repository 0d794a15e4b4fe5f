/* The caller's own pointers, contexts and streams, as CUDA's driver sees them. Nothing here starts
 * CUDA, or needs librandd-cuda. A stream is a cudaStream_t, and a device is an ordinal. */
#ifndef RD_CLIENT_GPU_CALLER_H
#define RD_CLIENT_GPU_CALLER_H

#include "gpu/driver.h"

#include <stdbool.h>

typedef enum rd_memory_kind {
    RD_PAGEABLE,
    RD_PINNED,
    RD_ON_DEVICE,
    RD_MANAGED
} rd_memory_kind;

typedef struct rd_cuda_memory {
    rd_memory_kind kind;
    int device;        /* unless it is on the host */
    CUcontext context; /* NULL if the memory belongs to none */
} rd_cuda_memory;

static inline bool rd_cuda_is_on_host(rd_cuda_memory memory)
{
    return memory.kind == RD_PAGEABLE || memory.kind == RD_PINNED;
}

/* A time in which a context is current, and no call of this thread can break a capture that it has
 * no part in. */
typedef struct rd_cuda_scope {
    const rd_gpu *driver;
    CUcontext context;
    int device;
    bool pushed, retained;
    CUstreamCaptureMode mode; /* the thread's own */
} rd_cuda_scope;

/* The driver's functions for RD_CU_CALLER, loaded once. Errors: UNSUPPORTED. */
randd_status rd_cuda_driver(const rd_gpu **driver, rd_error *error);

/* Errors: DEVICE. */
randd_status rd_cuda_find_memory(const rd_gpu *driver, const void *pointer, rd_cuda_memory *memory,
                                 rd_error *error);

/* Stays in the current context if that is on the device. Otherwise it enters the one given or, for
 * NULL, the device's primary one. After a failure there is nothing to leave. Errors: DEVICE. */
randd_status rd_cuda_enter_device(rd_cuda_scope *scope, const rd_gpu *driver, int device,
                                  CUcontext otherwise, rd_error *error);
randd_status rd_cuda_enter_context(rd_cuda_scope *scope, const rd_gpu *driver, int device,
                                   CUcontext context, rd_error *error);
void rd_cuda_leave(rd_cuda_scope *scope);

/* Errors: INVALID (the stream is another device's), UNSUPPORTED (it is captured), DEVICE. */
randd_status rd_cuda_check_stream(const rd_cuda_scope *scope, void *cuda_stream, rd_error *error);

/* Errors: UNSUPPORTED, if work on this stream would join or break a capture. With no driver or no
 * context there is none. */
randd_status rd_cuda_refuse_capture(void *cuda_stream, rd_error *error);

/* Makes then_stream wait for what is queued on first_stream now. Errors: UNSUPPORTED (no driver, or
 * either is captured), DEVICE. */
randd_status rd_cuda_order(void *first_stream, void *then_stream, int device, rd_error *error);

/* For NULL, the device of the thread's context, or 0 if it has none. Errors, for any other:
 * UNSUPPORTED (no driver), INVALID (it is on the host), DEVICE. */
randd_status rd_cuda_device_of(const void *pointer, int *device, rd_error *error);

#endif
