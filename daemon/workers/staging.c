#include "daemon/workers/staging.h"

#include "core/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    USUAL_CHUNKS = 32,
    MIN_CHUNK_BYTES = 64 << 10,
    MAX_CHUNK_BYTES = 32 << 20, /* or only the fastest readers would be worth one */
    PART_OF_FREE_MEMORY = 4,    /* at most a quarter: the rest is for the GPU's other users */
    LINGER_MS = 100,            /* so that one request after another does not allocate each time */
    LOOK_MS = 50                /* between looks at the GPU's free memory */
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

static void allocate_chunk(rd_staging *staging)
{
    pthread_mutex_unlock(&staging->lock);
    rd_chunk *chunk = malloc(sizeof *chunk);
    void *memory = chunk ? rd_cuda_allocate(staging->device, staging->chunk_bytes) : NULL;
    pthread_mutex_lock(&staging->lock);
    if (!memory) {
        free(chunk);
        staging->allowed = staging->allocated;
        return;
    }
    *chunk = (rd_chunk){.staging = staging, .memory = memory, .returned_at = rd_nanoseconds()};
    TAILQ_INSERT_HEAD(&staging->idle, chunk, entry);
    staging->allocated++;
    rd_metrics_add(RD_GAUGE_GPU_BYTES, (int64_t)staging->chunk_bytes);
}

static void free_chunk(rd_staging *staging, rd_chunk *chunk)
{
    TAILQ_REMOVE(&staging->idle, chunk, entry);
    staging->allocated--;
    pthread_mutex_unlock(&staging->lock);
    rd_cuda_free(staging->device, chunk->memory);
    free(chunk);
    rd_metrics_add(RD_GAUGE_GPU_BYTES, -(int64_t)staging->chunk_bytes);
    pthread_mutex_lock(&staging->lock);
}

static bool is_surplus(const rd_staging *staging, const rd_chunk *chunk, uint64_t now)
{
    return staging->closing || staging->allocated > staging->allowed ||
           now >= chunk->returned_at + LINGER_MS * RD_MILLISECOND;
}

static void *keep_chunks(void *context)
{
    rd_staging *staging = context;
    uint64_t next_look = 0;
    pthread_mutex_lock(&staging->lock);
    for (;;) {
        uint64_t now = rd_nanoseconds();
        rd_chunk *oldest = TAILQ_LAST(&staging->idle, rd_chunks);
        if (oldest && is_surplus(staging, oldest, now)) {
            free_chunk(staging, oldest);
        } else if (staging->closing) {
            break;
        } else if (staging->allocated == 0 && staging->wanted == 0) {
            pthread_cond_wait(&staging->changed, &staging->lock);
        } else if (now >= next_look) {
            look_at_memory(staging);
            next_look = rd_nanoseconds() + LOOK_MS * RD_MILLISECOND;
        } else if (staging->allocated < MIN(staging->wanted, staging->allowed)) {
            allocate_chunk(staging);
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
    TAILQ_INIT(&staging->idle);
    if (staging->max_chunks == 0)
        return RANDD_OK;
    int failure = pthread_create(&staging->keeper, NULL, keep_chunks, staging);
    if (failure) {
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
}

unsigned rd_staging_take(rd_staging *staging, rd_tenant *tenant, unsigned count, rd_chunks *list)
{
    unsigned charged = 0, taken = 0;
    while (charged < count && rd_tenant_charge(tenant, RD_BUDGET_STAGING, staging->chunk_bytes,
                                               NULL, NULL) == RANDD_OK)
        charged++;

    pthread_mutex_lock(&staging->lock);
    for (rd_chunk *chunk; taken < charged && staging->taken < staging->allowed &&
                          (chunk = TAILQ_FIRST(&staging->idle));
         taken++, staging->taken++) {
        TAILQ_REMOVE(&staging->idle, chunk, entry);
        TAILQ_INSERT_TAIL(list, chunk, entry);
        chunk->refs = 1;
        chunk->ready = false;
    }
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
    chunk->returned_at = rd_nanoseconds();
    pthread_mutex_lock(&staging->lock);
    TAILQ_INSERT_HEAD(&staging->idle, chunk, entry);
    staging->taken--;
    pthread_mutex_unlock(&staging->lock);
    rd_tenant_refund(tenant, RD_BUDGET_STAGING, staging->chunk_bytes);
}

void rd_chunk_abandon(rd_chunk *chunk, rd_tenant *tenant)
{
    chunk->refs++;
    rd_tenant_refund(tenant, RD_BUDGET_STAGING, chunk->staging->chunk_bytes);
}
