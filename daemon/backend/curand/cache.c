#include "daemon/backend/curand/cache.h"

#include "core/clock.h"
#include "daemon/tenancy/budgets.h"

enum {
    STALE_S = 600 /* after so long unused, a generator goes first, whoever owns it */
};

static rd_curand_generator *unlink_at(rd_curand_generator **link)
{
    if (!link)
        return NULL;
    rd_curand_generator *generator = *link;
    *link = generator->older;
    return generator;
}

static uint64_t distance_for(const rd_curand_generator *generator, const rd_curand_query *query)
{
    if (generator->owner != query->owner ||
        (query->device != RD_CURAND_ANY_DEVICE && query->device != generator->device))
        return RD_CURAND_UNREACHABLE;
    uint64_t distance = rd_curand_distance(generator, &query->sequence, query->value);
    /* Advancing another request's generator would make that request seek from the start. One
     * that is exactly at this value was most likely left by this client's previous connection. */
    bool is_reserved = generator->reader != 0 && generator->reader != query->reader;
    return is_reserved && (distance != 0 || generator->pinned) ? RD_CURAND_UNREACHABLE : distance;
}

rd_curand_generator *rd_curand_cache_take(rd_curand_cache *cache, const rd_curand_query *query)
{
    pthread_mutex_lock(&cache->lock);
    rd_curand_generator **best = NULL;
    uint64_t nearest = query->max_distance + 1;
    for (rd_curand_generator **link = &cache->newest; *link; link = &(*link)->older) {
        uint64_t distance = distance_for(*link, query);
        /* Only its own request can unpin a generator. */
        if ((*link)->pinned && (*link)->reader == query->reader) {
            best = link;
            break;
        }
        if (distance < nearest || (distance == 0 && (*link)->reader == query->reader)) {
            best = link;
            nearest = distance;
        }
    }
    rd_curand_generator *generator = unlink_at(best);
    pthread_mutex_unlock(&cache->lock);
    return generator;
}

void rd_curand_cache_put(rd_curand_cache *cache, rd_curand_generator *generator)
{
    generator->used_at = rd_nanoseconds();
    pthread_mutex_lock(&cache->lock);
    generator->older = cache->newest;
    cache->newest = generator;
    pthread_mutex_unlock(&cache->lock);
}

/* The least recently used of the commoner kind, so that generators which can skip, and are cheap to
 * replace, cannot crowd out those which cannot. NULL unless the owner has more than kept. */
static rd_curand_generator **victim_of(rd_curand_cache *cache, const rd_tenant *owner,
                                       unsigned kept)
{
    rd_curand_generator **oldest[2] = {NULL, NULL};
    unsigned counts[2] = {0, 0};
    for (rd_curand_generator **link = &cache->newest; *link; link = &(*link)->older) {
        bool can_skip = (*link)->is_cheap;
        if ((*link)->owner == owner && !(*link)->pinned) {
            oldest[can_skip] = link;
            counts[can_skip]++;
        }
    }
    if (counts[false] + counts[true] <= kept)
        return NULL;
    bool spares_newest = oldest[true] == &cache->newest && counts[false] != 0;
    return oldest[counts[true] >= counts[false] && !(kept && spares_newest)];
}

/* The tenant's own if it is over its share, and otherwise one of whoever holds most. */
static rd_curand_generator **victim_for_memory(rd_curand_cache *cache, rd_tenant *tenant)
{
    rd_overdraft overdraft = rd_tenant_overdraft(tenant, cache->budget);
    rd_tenant *giver = tenant;
    for (rd_curand_generator *each = cache->newest; each && overdraft == RD_OVER_LIMIT;
         each = each->older)
        if (!each->pinned &&
            rd_tenant_held(each->owner, cache->budget) > rd_tenant_held(giver, cache->budget))
            giver = each->owner;
    return overdraft == RD_WITHIN_LIMITS ? NULL : victim_of(cache, giver, giver == tenant);
}

static rd_curand_generator **choose_victim(rd_curand_cache *cache, rd_tenant *tenant)
{
    unsigned count = 0;
    rd_curand_generator **oldest = NULL;
    const rd_tenant *richest = NULL;
    for (rd_curand_generator **link = &cache->newest; *link; link = &(*link)->older) {
        const rd_tenant *owner = (*link)->owner;
        if ((*link)->pinned)
            continue;
        count++;
        oldest = link;
        /* Among equals, the one that has waited longest. */
        if (!richest || atomic_load(&owner->generators) >= atomic_load(&richest->generators))
            richest = owner;
    }
    if (count <= cache->capacity)
        return victim_for_memory(cache, tenant);
    bool is_stale = rd_nanoseconds() - (*oldest)->used_at > STALE_S * RD_SECOND;
    return is_stale ? oldest : victim_of(cache, richest, 0);
}

rd_curand_generator *rd_curand_cache_evict(rd_curand_cache *cache, rd_tenant *tenant)
{
    pthread_mutex_lock(&cache->lock);
    rd_curand_generator *victim = unlink_at(choose_victim(cache, tenant));
    pthread_mutex_unlock(&cache->lock);
    return victim;
}
