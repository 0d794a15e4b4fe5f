#include "daemon/tenancy/budgets.h"

#include <inttypes.h>
#include <sys/param.h>

/* Two greedy tenants would use up what one leaves. So the last part of a budget is kept for those
 * that hold little of it. */
enum {
    RESERVED_PART = 16,
    LITTLE_PART = 128
};

static const struct {
    const char *key, *unit;
    rd_gauge used;
    rd_counter hits;
} budgets[RD_BUDGETS] = {
    {"max-host-memory", " bytes", RD_GAUGE_HOST_BYTES, RD_LIMIT_HOST_MEMORY},
    {"max-gpu-memory", " bytes", RD_GAUGE_GPU_BYTES, RD_LIMIT_GPU_MEMORY},
    {.used = RD_GAUGE_POOL_BYTES},
    {.used = RD_GAUGE_SOCKET_BYTES},
    {"max-mappings", "", RD_GAUGE_HELD_MAPPINGS, RD_LIMIT_MAPPINGS},
    {"the limit on open files", "", RD_GAUGE_UNSENT_DESCRIPTORS, RD_LIMIT_MAPPINGS},
    {.used = RD_GAUGE_STAGING_BYTES},
    {.used = RD_GAUGE_HOST_BYTES},
    {.used = RD_GAUGE_GPU_BYTES},
};

static uint64_t left_of(uint64_t room, uint64_t held)
{
    return room > held ? room - held : 0;
}

void rd_budgets_set_limits(rd_tenants *tenants, const rd_limits *limits)
{
    pthread_mutex_lock(&tenants->lock);
    uint64_t *room = tenants->room;
    tenants->limits = *limits;
    room[RD_BUDGET_HOST] = left_of(limits->host_bytes, room[RD_BUDGET_POOL]);
    room[RD_BUDGET_GPU] = limits->gpu_bytes;
    room[RD_BUDGET_SOCKETS] = limits->socket_bytes;
    room[RD_BUDGET_MAPPINGS] = limits->mappings;
    room[RD_BUDGET_DESCRIPTORS] = limits->descriptors;
    pthread_mutex_unlock(&tenants->lock);
    rd_metrics_set(RD_GAUGE_CONNECTION_LIMIT, limits->connections);
    rd_metrics_set(RD_GAUGE_MAPPING_LIMIT, limits->mappings);
    rd_metrics_set(RD_GAUGE_HOST_LIMIT, limits->host_bytes);
    rd_metrics_set(RD_GAUGE_GPU_LIMIT, limits->gpu_bytes);
    rd_metrics_set(RD_GAUGE_SOCKET_LIMIT, limits->socket_bytes);
}

static uint64_t room_of(const rd_tenants *tenants, rd_budget budget)
{
    const uint64_t *room = tenants->room, *held = tenants->held;
    uint64_t unmapped = left_of(room[RD_BUDGET_GPU], held[RD_BUDGET_GPU]);
    switch (budget) {
    case RD_BUDGET_STAGING:
        return MIN(room[budget], left_of(unmapped, held[RD_BUDGET_GPU_GENERATORS]));
    case RD_BUDGET_HOST_GENERATORS:
        return left_of(room[RD_BUDGET_HOST], held[RD_BUDGET_HOST]);
    case RD_BUDGET_GPU_GENERATORS:
        return unmapped;
    default:
        return room[budget];
    }
}

static uint64_t share_of(const rd_tenants *tenants, rd_budget budget)
{
    return howmany(room_of(tenants, budget) * tenants->limits.tenant_memory_percent, 100);
}

/* What all tenants may hold together, if this one is to hold so much. */
static uint64_t room_for(const rd_tenants *tenants, rd_budget budget, uint64_t holding)
{
    uint64_t room = room_of(tenants, budget);
    uint64_t reserved = MIN(room / RESERVED_PART, room - share_of(tenants, budget));
    return holding > room / LITTLE_PART ? room - reserved : room;
}

static void add(rd_tenant *tenant, rd_budget budget, int64_t change)
{
    tenant->all->held[budget] += (uint64_t)change;
    tenant->held[budget] += (uint64_t)change;
    rd_metrics_add(budgets[budget].used, change);
}

randd_status rd_tenant_charge_leaving(rd_tenant *tenant, rd_budget budget, uint64_t amount,
                                      uint64_t spare, const char *purpose, rd_error *error)
{
    rd_tenants *tenants = tenant->all;
    pthread_mutex_lock(&tenants->lock);
    uint64_t held = tenant->held[budget];
    uint64_t left =
        left_of(room_for(tenants, budget, held + amount), tenants->held[budget] + spare);
    uint64_t own_left = left_of(share_of(tenants, budget), held + spare);
    bool fits = amount <= left && amount <= own_left;
    if (fits)
        add(tenant, budget, (int64_t)amount);
    pthread_mutex_unlock(&tenants->lock);

    if (fits || !error)
        return fits ? RANDD_OK : RANDD_ERR_LIMIT;
    bool by_share = amount <= left;
    rd_metrics_count(by_share ? RD_LIMIT_TENANT_SHARE : budgets[budget].hits);
    return rd_fail(error, RANDD_ERR_LIMIT,
                   "no room for %s: it needs %" PRIu64 "%s, and %" PRIu64 " are left of %s%s",
                   purpose, amount, budgets[budget].unit, by_share ? own_left : left,
                   by_share ? "your tenant-memory-share of " : "", budgets[budget].key);
}

randd_status rd_tenant_charge(rd_tenant *tenant, rd_budget budget, uint64_t amount,
                              const char *purpose, rd_error *error)
{
    return rd_tenant_charge_leaving(tenant, budget, amount, 0, purpose, error);
}

static void change(rd_tenant *tenant, rd_budget budget, int64_t amount)
{
    if (amount == 0)
        return;
    rd_tenants *tenants = tenant->all;
    pthread_mutex_lock(&tenants->lock);
    add(tenant, budget, amount);
    pthread_mutex_unlock(&tenants->lock);
}

void rd_tenant_overdraw(rd_tenant *tenant, rd_budget budget, uint64_t amount)
{
    change(tenant, budget, (int64_t)amount);
}

void rd_tenant_refund(rd_tenant *tenant, rd_budget budget, uint64_t amount)
{
    change(tenant, budget, -(int64_t)amount);
}

rd_overdraft rd_tenant_overdraft(rd_tenant *tenant, rd_budget budget)
{
    rd_tenants *tenants = tenant->all;
    pthread_mutex_lock(&tenants->lock);
    rd_overdraft overdraft = tenant->held[budget] > share_of(tenants, budget)   ? RD_OVER_SHARE
                             : tenants->held[budget] > room_of(tenants, budget) ? RD_OVER_LIMIT
                                                                                : RD_WITHIN_LIMITS;
    pthread_mutex_unlock(&tenants->lock);
    return overdraft;
}

uint64_t rd_tenant_held(rd_tenant *tenant, rd_budget budget)
{
    pthread_mutex_lock(&tenant->all->lock);
    uint64_t held = tenant->held[budget];
    pthread_mutex_unlock(&tenant->all->lock);
    return held;
}

bool rd_tenant_holds_half(rd_tenant *tenant, rd_budget budget)
{
    pthread_mutex_lock(&tenant->all->lock);
    bool holds_half = tenant->held[budget] > share_of(tenant->all, budget) / 2;
    pthread_mutex_unlock(&tenant->all->lock);
    return holds_half;
}
