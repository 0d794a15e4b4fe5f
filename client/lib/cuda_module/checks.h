/* The launches of one context whose elements the GPU has yet to check. Each has a slot, to which
 * its last kernel reports. */
#ifndef RD_CLIENT_CUDA_MODULE_CHECKS_H
#define RD_CLIENT_CUDA_MODULE_CHECKS_H

#include "client/lib/cuda_module/memory.h"
#include "gpu/verdict.h"

enum {
    RD_CHECK_SLOTS = 256
};

/* It starts zeroed. */
typedef struct rd_checks {
    rd_check_report *reports;
    unsigned long long *first_bad;
    bool ready;
    struct rd_check *slots[RD_CHECK_SLOTS]; /* the pending ones first, from the oldest */
    size_t pending, made;
} rd_checks;

/* Frees the slots of those that have passed, up to and with the first that has failed. It makes no
 * CUDA call. Errors: INVALID (that failure). */
randd_status rd_checks_collect(rd_checks *checks, rd_error *error);

/* The rest need the context to be current. */

/* Asks after the oldest pending check, or waits for it. Errors: DEVICE. */
randd_status rd_checks_await(const rd_checks *checks, bool block, rd_error *error);

/* Gives a launcher's first_bad. If no slot is free, it waits for one. Errors: those of
 * rd_checks_collect and rd_cuda_check. */
randd_status rd_checks_reserve(rd_checks *checks, rd_cuda_store *store,
                               unsigned long long **first_bad, rd_error *error);
/* Follows the launch that had it, even one that failed. The plan's elements are on the device. */
randd_status rd_checks_queue(rd_checks *checks, const rd_plan *plan, rd_cuda_target target,
                             rd_error *error);

/* Frees what CUDA has of it, after waiting for the kernels. */
void rd_checks_close(rd_checks *checks);
/* Frees the rest, with no CUDA call. */
void rd_checks_release(rd_checks *checks);

#endif
