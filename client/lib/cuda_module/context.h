/* What a client keeps in each CUDA context that it has used. */
#ifndef RD_CLIENT_CUDA_MODULE_CONTEXT_H
#define RD_CLIENT_CUDA_MODULE_CONTEXT_H

#include "client/lib/cuda_module/checks.h"

typedef struct rd_context {
    struct rd_context *next;
    const rd_gpu *driver;
    CUcontext handle;
    unsigned long long id; /* a primary context keeps its handle after a reset, but not this */
    bool retained;
    uint32_t multiprocessors;
    rd_cuda_store store;
    rd_checks checks;
} rd_context;

/* Finds the scope's context in the list, or adds it. Errors: UNSUPPORTED (the driver is too old, or
 * there are no kernels for the GPU), NO_MEMORY, DEVICE. */
randd_status rd_context_find(rd_context **list, rd_cuda_scope *scope, rd_context **found,
                             rd_error *error);

/* Whether it has checks pending. Those of a context that has been reset are dropped. */
bool rd_context_has_checks(rd_context *context);
/* rd_checks_await, from any context or none. */
randd_status rd_context_await(const rd_context *context, bool block, rd_error *error);

void rd_context_close(rd_context *context, bool forked);

#endif
