/* The interface of librandd-cuda, which holds the kernels so that librandd needs no CUDA. */
#ifndef RD_CLIENT_GPU_MODULE_H
#define RD_CLIENT_GPU_MODULE_H

#include "core/error.h"

#include <stdbool.h>

#define RD_CUDA_MODULE_FILE "librandd-cuda.so.1"
#define RD_CUDA_MODULE_SYMBOL "rd_cuda_module_entry"

/* What the module keeps for one client. */
typedef struct rd_cuda_client rd_cuda_client;

typedef struct rd_cuda_target {
    void *out;
    size_t capacity;
    void *stream;
} rd_cuda_target;

typedef struct rd_cuda_module {
    /* RANDD_VERSION. It stays first, and the rest may change with any release. */
    const char *version;
    /* Touches no CUDA. NULL when out of memory. */
    rd_cuda_client *(*open)(void);
    /* As randd_cuda_fill, for a request of this release's size that has no stream name. */
    randd_status (*fill)(rd_cuda_client *client, const randd_request *request,
                         rd_cuda_target target, randd_reply *reply, rd_error *error);
    randd_status (*check)(rd_cuda_client *client, int timeout_ms, rd_error *error);
    /* A forked child frees only what is on the host. */
    void (*close)(rd_cuda_client *client, bool forked);
} rd_cuda_module;

extern const rd_cuda_module rd_cuda_module_entry;

#endif
