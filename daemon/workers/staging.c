#include "daemon/workers/staging.h"

#include "core/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    USUAL_CHUNKS = 32,
    MIN_CHUNK_BYTES = 64 << 10,
    MAX_CHUNK_BYTES = 32 << 20, /* or only the fastest readers would be worth one */
    MAX_SLAB_CHUNKS = 8,
    PART_OF_FREE_MEMORY = 4, /* at most a quarter: the rest is for the GPU's other users */
    LINGER_MS = 100,         /* so that one request after another does not allocate each time */
    LOOK_MS = 50             /* between looks at the GPU's free memory */
};

/* The keeper calls these three with the lock held, and they release it while CUDA works. */

static void look_at_memory(rd_staging *staging)
{
    pthread_mutex_unlock(&staging->lock);
    size_t free_chunks = rd_cuda_free_bytes(staging->device) / staging->chunk_bytes;
    pthread_mutex_lock(&staging->lock);
    staging->allowed = (unsigned)MIN(staging->max_chunks,
                                     (free_chunks + staging->allocated) / PART_OF_FREE_MEMORY);
}

static void add_slab(rd_staging *staging)
{
    unsigned first = staging->allocated;
    unsigned end = MIN(MIN(staging->wanted, staging->allowed), first + MAX_SLAB_CHUNKS);
    size_t bytes = (end - first) * staging->chunk_bytes;
    pthread_mutex_unlock(&staging->lock);
    char *memory = rd_cuda_allocate(staging->device, bytes);
    pthread_mutex_lock(&staging->lock);
    if (!memory) {
        staging->allowed = staging->allocated;
        return;
    }
    for (unsigned i = first; i < end; i++)
        staging->chunks[i] = (rd_chunk){.staging = staging,
                                        .memory = memory + (i - first) * staging->chunk_bytes,
                                        .slab_first = first,
                                        .slab_end = end,
                                        .returned_at = rd_nanoseconds()};
    staging->allocated = end;
    rd_metrics_add(RD_GAUGE_GPU_BYTES, (int64_t)bytes);
}

static void free_last_slab(rd_staging *staging)
{
    unsigned first = staging->chunks[staging->allocated - 1].slab_first;
    size_t bytes = (staging->allocated - first) * staging->chunk_bytes;
    staging->allocated = first;
    pthread_mutex_unlock(&staging->lock);
    rd_cuda_free(staging->device, staging->chunks[first].memory);
    rd_metrics_add(RD_GAUGE_GPU_BYTES, -(int64_t)bytes);
    pthread_mutex_lock(&staging->lock);
}

static bool is_last_slab_surplus(const rd_staging *staging, uint64_t now)
{
    const rd_chunk *end = staging->chunks + staging->allocated;
    bool may_linger = !staging->closing && staging->allocated <= staging->allowed;
    for (const rd_chunk *chunk = staging->chunks + end[-1].slab_first; chunk < end; chunk++)
        if (chunk->taken || (may_linger && now < chunk->returned_at + LINGER_MS * RD_MILLISECOND))
            return false;
    return true;
}

static void *keep_chunks(void *context)
{
    rd_staging *staging = context;
    uint64_t next_look = 0;
    pthread_mutex_lock(&staging->lock);
    for (;;) {
        uint64_t now = rd_nanoseconds();
        if (staging->allocated != 0 && is_last_slab_surplus(staging, now)) {
            free_last_slab(staging);
        } else if (staging->closing) {
            break;
        } else if (staging->allocated == 0 && staging->wanted == 0) {
            pthread_cond_wait(&staging->changed, &staging->lock);
        } else if (now >= next_look) {
            look_at_memory(staging);
            next_look = rd_nanoseconds() + LOOK_MS * RD_MILLISECOND;
        } else if (staging->allocated < MIN(staging->wanted, staging->allowed)) {
            add_slab(staging);
        } else {
            staging->wanted = 0;
            rd_wait_until(&staging->changed, &staging->lock, next_look);
        }
    }
    pthread_mutex_unlock(&staging->lock);
    return NULL;
}

randd_status rd_staging_open(rd_staging *staging, const rd_cuda_device *device, uint64_t bytes,
                             rd_error *error)
{
    size_t chunk_bytes =
        MIN(MAX(bytes / USUAL_CHUNKS / MIN_CHUNK_BYTES, 1) * MIN_CHUNK_BYTES, MAX_CHUNK_BYTES);
    *staging = (rd_staging){.device = device,
                            .chunk_bytes = chunk_bytes,
                            .max_chunks = (unsigned)(bytes / chunk_bytes),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER};
    if (staging->max_chunks == 0)
        return RANDD_OK;
    staging->chunks = calloc(staging->max_chunks, sizeof *staging->chunks);
    int failure =
        staging->chunks ? pthread_create(&staging->keeper, NULL, keep_chunks, staging) : ENOMEM;
    if (failure) {
        free(staging->chunks);
        staging->max_chunks = 0;
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    }
    pthread_setname_np(staging->keeper, "randd-memory");
    return RANDD_OK;
}

void rd_staging_close(rd_staging *staging)
{
    if (staging->max_chunks == 0)
        return;
    pthread_mutex_lock(&staging->lock);
    staging->closing = true;
    pthread_cond_signal(&staging->changed);
    pthread_mutex_unlock(&staging->lock);
    pthread_join(staging->keeper, NULL);
    free(staging->chunks);
}

uint64_t rd_staging_bytes(rd_staging *staging)
{
    pthread_mutex_lock(&staging->lock);
    uint64_t bytes = staging->allocated * staging->chunk_bytes;
    pthread_mutex_unlock(&staging->lock);
    return bytes;
}

unsigned rd_staging_take(rd_staging *staging, rd_tenant *tenant, unsigned count, rd_chunks *list)
{
    unsigned charged = 0, taken = 0;
    while (charged < count && rd_tenant_charge(tenant, RD_BUDGET_STAGING, staging->chunk_bytes,
                                               NULL, NULL) == RANDD_OK)
        charged++;

    pthread_mutex_lock(&staging->lock);
    /* The first chunks are preferred, so that the last slab drains when it is not needed. */
    for (rd_chunk *chunk = staging->chunks;
         taken < charged && chunk < staging->chunks + staging->allocated &&
         chunk->slab_end <= staging->allowed;
         chunk++) {
        if (chunk->taken)
            continue;
        TAILQ_INSERT_TAIL(list, chunk, entry);
        chunk->taken = true;
        chunk->refs = 1;
        chunk->ready = false;
        taken++;
    }
    staging->taken += taken;
    unsigned wanted = staging->taken + charged - taken;
    if (taken < charged && wanted > staging->wanted) {
        staging->wanted = wanted;
        pthread_cond_signal(&staging->changed);
    }
    pthread_mutex_unlock(&staging->lock);

    rd_tenant_refund(tenant, RD_BUDGET_STAGING, (charged - taken) * staging->chunk_bytes);
    return taken;
}

void rd_chunk_unref(rd_chunk *chunk, rd_tenant *tenant)
{
    rd_staging *staging = chunk->staging;
    if (--chunk->refs != 0)
        return;
    pthread_mutex_lock(&staging->lock);
    chunk->returned_at = rd_nanoseconds();
    chunk->taken = false;
    staging->taken--;
    pthread_mutex_unlock(&staging->lock);
    rd_tenant_refund(tenant, RD_BUDGET_STAGING, staging->chunk_bytes);
}

void rd_chunk_abandon(rd_chunk *chunk, rd_tenant *tenant)
{
    chunk->refs++;
    rd_tenant_refund(tenant, RD_BUDGET_STAGING, chunk->staging->chunk_bytes);
}
