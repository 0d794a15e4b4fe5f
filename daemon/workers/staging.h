/* One GPU's staging memory: the chunks in which long requests are made ahead of their readers.
 * Allocating and freeing can block, so a thread of its own does both. Each time also stalls the
 * GPU's other users, so chunks come several to a slab. Any thread may call these. */
#ifndef RD_DAEMON_WORKERS_STAGING_H
#define RD_DAEMON_WORKERS_STAGING_H

#include "daemon/backend/cuda/gpu.h"
#include "daemon/tenancy/budgets.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct rd_staging rd_staging;

typedef struct rd_chunk {
    TAILQ_ENTRY(rd_chunk) entry;
    rd_staging *staging;
    void *memory;                  /* on the GPU */
    unsigned slab_first, slab_end; /* among the staging's chunks */
    bool taken;
    uint64_t returned_at;

    /* Its holder's. */
    rd_fill_job fill;
    unsigned refs;
    bool ready;
} rd_chunk;

typedef TAILQ_HEAD(rd_chunks, rd_chunk) rd_chunks;

struct rd_staging {
    const rd_cuda_device *device;
    size_t chunk_bytes;
    unsigned max_chunks;

    /* The holders keep these. */
    atomic_uint readers;
    atomic_uint round; /* counts the launches that could not be put off */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t keeper;
    rd_chunk *chunks; /* the allocated ones are first */
    unsigned allocated, taken;
    unsigned wanted;  /* what allocated should rise to */
    unsigned allowed; /* by the GPU's free memory */
    bool closing;
};

/* It holds no GPU memory until a chunk is asked for. Errors: SYSTEM. */
randd_status rd_staging_open(rd_staging *staging, const rd_cuda_device *device, uint64_t bytes,
                             rd_error *error);
/* Every chunk must have been returned. A zeroed one may be closed. */
void rd_staging_close(rd_staging *staging);

/* That it holds on the GPU. */
uint64_t rd_staging_bytes(rd_staging *staging);

/* Adds up to count chunks to the list, each with one reference and charged to the tenant, and
 * returns how many. It never waits: those that are missing are allocated for a later call. */
unsigned rd_staging_take(rd_staging *staging, rd_tenant *tenant, unsigned count, rd_chunks *list);
/* The last reference returns the chunk, which must then be in no list. */
void rd_chunk_unref(rd_chunk *chunk, rd_tenant *tenant);
/* Refunds a chunk that a stuck GPU may yet write to, and keeps it from ever being returned. */
void rd_chunk_abandon(rd_chunk *chunk, rd_tenant *tenant);

#endif
