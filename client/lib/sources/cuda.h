/* Makes values in the caller's GPU memory, through librandd-cuda, which it loads on first use. */
#ifndef RD_CLIENT_SOURCES_CUDA_H
#define RD_CLIENT_SOURCES_CUDA_H

#include "client/lib/gpu/module.h"

/* It starts zeroed. */
typedef struct rd_cuda_source {
    const rd_cuda_module *module;
    rd_cuda_client *state;
} rd_cuda_source;

/* As randd_cuda_fill and randd_cuda_check. */
randd_status rd_cuda_source_fill(rd_cuda_source *source, const randd_request *request,
                                 rd_cuda_target target, randd_reply *reply, rd_error *error);
randd_status rd_cuda_source_check(rd_cuda_source *source, int timeout_ms, rd_error *error);
void rd_cuda_source_reset(rd_cuda_source *source, bool forked);

#endif
