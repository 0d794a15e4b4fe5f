/* Buffers of one size for blocks on their way into sockets. They lie in one piece of memory, so
 * that it can be pinned once. Any thread may borrow and return them. */
#ifndef RD_DAEMON_TENANCY_POOL_H
#define RD_DAEMON_TENANCY_POOL_H

#include "daemon/tenancy/budgets.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct rd_pool {
    unsigned char *memory;
    size_t bytes, buffer_bytes;
    bool pinned;                 /* set by whoever pins memory, before the first borrow */
    _Atomic uint64_t shortfalls; /* times that it was found scarce or empty */
    pthread_mutex_t lock;
    size_t free_count;
    void **free_buffers; /* a stack, so that a light load touches few pages */
} rd_pool;

/* Holds as many whole buffers as fit in bytes, which may be none. Errors: NO_MEMORY. */
randd_status rd_pool_open(rd_pool *pool, size_t bytes, size_t buffer_bytes, rd_error *error);
void rd_pool_close(rd_pool *pool);

/* NULL when the pool, or the tenant's share of it, is used up. */
void *rd_pool_borrow(rd_pool *pool, rd_tenant *tenant);
void rd_pool_return(rd_pool *pool, rd_tenant *tenant, void *buffer);
/* Whether the tenant has borrowed half of its share. */
bool rd_pool_is_scarce(rd_pool *pool, rd_tenant *tenant);

#endif
