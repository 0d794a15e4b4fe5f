/* Idle generators, kept so that continuing a sequence needs no set-up and no seek. Any
 * thread may call these. */
#ifndef RD_DAEMON_BACKEND_CURAND_CACHE_H
#define RD_DAEMON_BACKEND_CURAND_CACHE_H

#include "daemon/backend/curand/generator.h"

#include <pthread.h>

#define RD_CURAND_ANY_DEVICE SIZE_MAX

typedef struct rd_curand_cache {
    pthread_mutex_t lock;
    rd_curand_generator *newest;
    unsigned capacity;
    rd_budget budget;
} rd_curand_cache;

typedef struct rd_curand_query {
    rd_curand_sequence sequence;
    uint64_t value;
    uint64_t max_distance; /* below RD_CURAND_UNREACHABLE */
    const rd_tenant *owner;
    uint64_t reader;
    size_t device; /* or RD_CURAND_ANY_DEVICE */
} rd_curand_query;

/* Removes the owner's generator that is nearest before the value, or gives NULL. */
rd_curand_generator *rd_curand_cache_take(rd_curand_cache *cache, const rd_curand_query *query);

void rd_curand_cache_put(rd_curand_cache *cache, rd_curand_generator *generator);
/* Removes a generator if there are too many, or they take too much memory, and
 * otherwise gives NULL. A tenant never loses one to a tenant that has more. */
rd_curand_generator *rd_curand_cache_evict(rd_curand_cache *cache, rd_tenant *tenant);

#endif
