/* Where a fill's buffer and arrays lie, and the refusals that follow from that. */
#ifndef RD_CLIENT_CUDA_MODULE_PLACES_H
#define RD_CLIENT_CUDA_MODULE_PLACES_H

#include "client/lib/gpu/caller.h"
#include "client/lib/gpu/module.h"
#include "core/plan.h"

typedef struct rd_places {
    rd_cuda_memory out, ids, parameters[RD_MAX_PARAMETERS];
    bool gpu_checks; /* some elements are where the host cannot read them */
} rd_places;

/* What needs no driver. Errors: INVALID (out is too small, misaligned or overlaps an array). */
randd_status rd_check_buffer(const rd_plan *plan, rd_cuda_target target, rd_error *error);

/* Errors: INVALID (a table or the ids are in GPU memory), DEVICE. */
randd_status rd_find_host_arrays(const rd_gpu *driver, const rd_plan *plan, rd_places *places,
                                 rd_error *error);

/* Finds out and the elements. Errors: INVALID (out is on the host, or a parameter on another
 * device), DEVICE. */
randd_status rd_find_places(const rd_gpu *driver, const rd_plan *plan, const void *out,
                            rd_places *places, rd_error *error);

#endif
