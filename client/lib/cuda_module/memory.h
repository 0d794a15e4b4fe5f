/* The GPU memory that launches need. A launch borrows its own in its stream's order, so launches on
 * different streams share nothing that is written, and never wait for each other. */
#ifndef RD_CLIENT_CUDA_MODULE_MEMORY_H
#define RD_CLIENT_CUDA_MODULE_MEMORY_H

#include "client/lib/cuda_module/places.h"
#include "gpu/launcher.h"

/* Of one context, which is current in every call. It starts zeroed but for device, and each part is
 * made on first use. */
typedef struct rd_cuda_store {
    int device;
    cudaMemPool_t pool;
    cudaStream_t uploads; /* waiting for this one is not waiting for the caller's work */
    rd_gpu_jumps *jumps;
    bool has_jumps;
} rd_cuda_store;

/* What one launch has borrowed. */
typedef struct rd_loan {
    rd_cuda_store *store;
    cudaStream_t stream;
    void *blocks[RD_MAX_PARAMETERS + 3];
    size_t count;
} rd_loan;

/* Has finished on return. Errors: those of rd_cuda_check, as below. */
randd_status rd_store_upload(rd_cuda_store *store, void *to, const void *from, size_t bytes,
                             rd_error *error);
void rd_store_close(rd_cuda_store *store);

/* Gives the launcher all that the plan needs, and points the plan's elements at the device. The
 * host's arrays have been read on return. End the loan even after a failure. */
randd_status rd_loan_equip(rd_loan *loan, rd_plan *plan, const rd_places *places,
                           rd_launcher *launcher, rd_error *error);
/* The memory goes back after what is now queued on the stream. */
void rd_loan_end(rd_loan *loan);

#endif
