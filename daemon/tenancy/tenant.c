#include "daemon/tenancy/tenant.h"

#include "core/clock.h"

#include <sys/param.h>

enum {
    SHARING_MS = 100,
    BURST_MS = 150, /* of its cap that a tenant can save up: more than a loop's timer is late */
    MAX_WAIT_S = 1000000
};

void rd_tenant_count_time(rd_tenant *tenant, bool on_gpu, uint64_t taken, uint64_t now)
{
    rd_tenants *all = tenant->all;
    rd_meter_add(on_gpu ? &tenant->gpu_time : &tenant->cpu_time, taken, now);
    if (atomic_load_explicit(&all->last_served, memory_order_relaxed) != tenant &&
        atomic_exchange(&all->last_served, tenant))
        atomic_store_explicit(&all->shared_until, now + SHARING_MS * RD_MILLISECOND,
                              memory_order_relaxed);
}

void rd_tenant_count_bytes(rd_tenant *tenant, uint64_t bytes, uint64_t now)
{
    atomic_fetch_add_explicit(&tenant->total_bytes, bytes, memory_order_relaxed);
    rd_meter_add(&tenant->bytes, bytes, now);
}

bool rd_tenants_are_sharing(const rd_tenants *tenants, uint64_t now)
{
    return now < atomic_load_explicit(&tenants->shared_until, memory_order_relaxed);
}

static uint64_t time_for(uint64_t bytes, uint64_t rate)
{
    return rate ? (uint64_t)(MIN((double)bytes / (double)rate, MAX_WAIT_S) * RD_SECOND) : 0;
}

static uint64_t allowed_at(uint64_t rate, uint64_t paid_until, uint64_t bytes, uint64_t now)
{
    if (rate == 0)
        return 0;
    return MAX(paid_until, now - MIN(now, BURST_MS * RD_MILLISECOND)) + time_for(bytes, rate);
}

uint64_t rd_tenant_quote(const rd_tenant *tenant, uint64_t bytes, uint64_t now)
{
    return allowed_at(atomic_load(&tenant->rate), atomic_load(&tenant->paid_until), bytes, now);
}

uint64_t rd_tenant_pay(rd_tenant *tenant, uint64_t bytes, uint64_t now)
{
    uint64_t before = atomic_load(&tenant->paid_until), after;
    do
        after = allowed_at(atomic_load(&tenant->rate), before, bytes, now);
    while (after != before && !atomic_compare_exchange_weak(&tenant->paid_until, &before, after));
    return after;
}

void rd_tenant_repay(rd_tenant *tenant, uint64_t bytes)
{
    uint64_t time = time_for(bytes, atomic_load(&tenant->rate));
    uint64_t before = atomic_load(&tenant->paid_until);
    while (!atomic_compare_exchange_weak(&tenant->paid_until, &before, before - MIN(time, before)))
        continue;
}
