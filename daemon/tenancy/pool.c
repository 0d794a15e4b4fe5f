#include "daemon/tenancy/pool.h"

#include <stdlib.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 4096
};

randd_status rd_pool_open(rd_pool *pool, size_t bytes, size_t buffer_bytes, rd_error *error)
{
    buffer_bytes = buffer_bytes / ALIGNMENT * ALIGNMENT;
    size_t count = bytes / buffer_bytes;
    *pool = (rd_pool){.buffer_bytes = buffer_bytes, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (count == 0)
        return RANDD_OK;
    pool->free_buffers = calloc(count, sizeof *pool->free_buffers);
    void *memory = pool->free_buffers ? mmap(NULL, count * buffer_bytes, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                                      : MAP_FAILED;
    if (memory == MAP_FAILED)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "no memory for a pool-size of %zu bytes", bytes);
    /* Huge pages, where there are any, are quicker to pin and to copy from. */
    (void)madvise(memory, count * buffer_bytes, MADV_HUGEPAGE);
    pool->memory = memory;
    pool->bytes = count * buffer_bytes;
    while (count)
        pool->free_buffers[pool->free_count++] = pool->memory + --count * buffer_bytes;
    return RANDD_OK;
}

void rd_pool_close(rd_pool *pool)
{
    if (pool->memory)
        munmap(pool->memory, pool->bytes);
    free(pool->free_buffers);
}

void *rd_pool_borrow(rd_pool *pool, rd_tenant *tenant)
{
    /* The budget is the pool's size, so a charge that succeeds means that a buffer is free. */
    if (rd_tenant_charge(tenant, RD_BUDGET_POOL, pool->buffer_bytes, NULL, NULL) != RANDD_OK) {
        atomic_fetch_add_explicit(&pool->shortfalls, 1, memory_order_relaxed);
        return NULL;
    }
    pthread_mutex_lock(&pool->lock);
    void *buffer = pool->free_buffers[--pool->free_count];
    pthread_mutex_unlock(&pool->lock);
    return buffer;
}

void rd_pool_return(rd_pool *pool, rd_tenant *tenant, void *buffer)
{
    pthread_mutex_lock(&pool->lock);
    pool->free_buffers[pool->free_count++] = buffer;
    pthread_mutex_unlock(&pool->lock);
    rd_tenant_refund(tenant, RD_BUDGET_POOL, pool->buffer_bytes);
}

bool rd_pool_is_scarce(rd_pool *pool, rd_tenant *tenant)
{
    bool scarce = rd_tenant_holds_half(tenant, RD_BUDGET_POOL);
    if (scarce)
        atomic_fetch_add_explicit(&pool->shortfalls, 1, memory_order_relaxed);
    return scarce;
}
