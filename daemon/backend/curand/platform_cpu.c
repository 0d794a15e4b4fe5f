#include "daemon/backend/curand/interleave.h"

#include <stdlib.h>
#include <string.h>

static randd_status enter(rd_curand_workspace *workspace, size_t bytes, rd_error *error)
{
    if (workspace->raw)
        return RANDD_OK;
    workspace->raw = malloc(2 * bytes);
    if (!workspace->raw)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory for cuRAND's values");
    workspace->interleaved = (char *)workspace->raw + bytes;
    return RANDD_OK;
}

static void release(rd_curand_workspace *workspace)
{
    free(workspace->raw);
}

static randd_status interleave(rd_curand_workspace *workspace, rd_curand_layout layout,
                               rd_error *error)
{
    (void)error;
    for (uint32_t value = 0; value < layout.count; value++)
        for (uint32_t dimension = 0; dimension < layout.dims; dimension++)
            rd_curand_interleave(layout, value, dimension, workspace->raw, workspace->interleaved);
    return RANDD_OK;
}

static randd_status copy(rd_curand_workspace *workspace, void *to, const void *from, size_t bytes,
                         bool is_pageable, rd_error *error)
{
    (void)workspace;
    (void)is_pageable;
    (void)error;
    memcpy(to, from, bytes);
    return RANDD_OK;
}

static randd_status wait_for_work(rd_curand_workspace *workspace, rd_error *error)
{
    (void)workspace;
    (void)error;
    return RANDD_OK;
}

const rd_curand_platform rd_curand_cpu = {enter, release, interleave, copy, wait_for_work};
