#include "daemon/tenancy/tenants.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

struct rd_tenant {
    LIST_ENTRY(rd_tenant) entry;
    rd_tenants *all;
    uint64_t connections;
    uint64_t held[RD_BUDGETS];
    rd_loop_set loops;
    char name[RD_TENANT_NAME_BYTES];
};

struct rd_tenants {
    pthread_mutex_t lock;
    LIST_HEAD(, rd_tenant) list;
    rd_limits limits;
    uint64_t connections;
    uint64_t held[RD_BUDGETS], room[RD_BUDGETS];
};

static const struct {
    const char *key;
    rd_gauge used;
    rd_counter hits;
} budgets[RD_BUDGETS] = {
    {"max-host-memory", RD_GAUGE_HOST_BYTES, RD_LIMIT_HOST_MEMORY},
    {"max-gpu-memory", RD_GAUGE_GPU_BYTES, RD_LIMIT_GPU_MEMORY},
    {"pool-size", RD_GAUGE_POOL_BYTES, RD_LIMIT_HOST_MEMORY},
    {"gpu-staging", RD_GAUGE_STAGING_BYTES, RD_LIMIT_GPU_MEMORY},
};

rd_tenants *rd_tenants_new(const rd_limits *limits, uint64_t pool_bytes, uint64_t staging_bytes)
{
    rd_tenants *tenants = calloc(1, sizeof *tenants);
    if (!tenants)
        return NULL;
    pthread_mutex_init(&tenants->lock, NULL);
    tenants->room[RD_BUDGET_POOL] = pool_bytes;
    tenants->room[RD_BUDGET_STAGING] = staging_bytes;
    rd_metrics_set(RD_GAUGE_POOL_LIMIT, pool_bytes);
    rd_metrics_add(RD_GAUGE_HOST_BYTES, (int64_t)pool_bytes);
    rd_tenants_set_limits(tenants, limits);
    return tenants;
}

void rd_tenants_free(rd_tenants *tenants)
{
    if (tenants)
        pthread_mutex_destroy(&tenants->lock);
    free(tenants);
}

void rd_tenants_set_limits(rd_tenants *tenants, const rd_limits *limits)
{
    pthread_mutex_lock(&tenants->lock);
    uint64_t pool_bytes = tenants->room[RD_BUDGET_POOL];
    tenants->limits = *limits;
    tenants->room[RD_BUDGET_HOST] =
        limits->host_bytes > pool_bytes ? limits->host_bytes - pool_bytes : 0;
    tenants->room[RD_BUDGET_GPU] = limits->gpu_bytes;
    pthread_mutex_unlock(&tenants->lock);
    rd_metrics_set(RD_GAUGE_CONNECTION_LIMIT, limits->connections);
    rd_metrics_set(RD_GAUGE_HOST_LIMIT, limits->host_bytes);
    rd_metrics_set(RD_GAUGE_GPU_LIMIT, limits->gpu_bytes);
}

static randd_status add_connection(rd_tenants *tenants, const char *name, rd_tenant **result,
                                   rd_error *error)
{
    rd_tenant *tenant = LIST_FIRST(&tenants->list);
    while (tenant && strcmp(tenant->name, name) != 0)
        tenant = LIST_NEXT(tenant, entry);
    uint64_t limit = tenants->limits.tenant_connections;
    if (tenant && limit && tenant->connections >= limit) {
        rd_metrics_count(RD_LIMIT_TENANT_SHARE);
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "%s already has %" PRIu64 " connections (tenant-connections)", name, limit);
    }
    if (!tenant) {
        tenant = calloc(1, sizeof *tenant);
        if (!tenant)
            return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
        tenant->all = tenants;
        snprintf(tenant->name, sizeof tenant->name, "%s", name);
        LIST_INSERT_HEAD(&tenants->list, tenant, entry);
        rd_metrics_add(RD_GAUGE_TENANTS, 1);
    }
    tenant->connections++;
    tenants->connections++;
    rd_metrics_add(RD_GAUGE_CONNECTIONS, 1);
    *result = tenant;
    return RANDD_OK;
}

randd_status rd_tenant_join(rd_tenants *tenants, const char *name, rd_tenant **tenant,
                            rd_error *error)
{
    randd_status status;
    pthread_mutex_lock(&tenants->lock);
    if (tenants->connections < tenants->limits.connections) {
        status = add_connection(tenants, name, tenant, error);
    } else {
        rd_metrics_count(RD_LIMIT_CONNECTIONS);
        status = rd_fail(error, RANDD_ERR_LIMIT,
                         "the daemon already has %" PRIu64 " connections (max-connections)",
                         tenants->limits.connections);
    }
    pthread_mutex_unlock(&tenants->lock);
    return status;
}

randd_status rd_tenant_move(rd_tenant **tenant, const char *name, rd_error *error)
{
    rd_tenant *former = *tenant;
    pthread_mutex_lock(&former->all->lock);
    randd_status status = add_connection(former->all, name, tenant, error);
    pthread_mutex_unlock(&former->all->lock);
    if (status == RANDD_OK)
        rd_tenant_leave(former);
    return status;
}

void rd_tenant_leave(rd_tenant *tenant)
{
    if (!tenant)
        return;
    rd_tenants *tenants = tenant->all;
    pthread_mutex_lock(&tenants->lock);
    tenants->connections--;
    rd_metrics_add(RD_GAUGE_CONNECTIONS, -1);
    if (--tenant->connections == 0) {
        LIST_REMOVE(tenant, entry);
        free(tenant);
        rd_metrics_add(RD_GAUGE_TENANTS, -1);
    }
    pthread_mutex_unlock(&tenants->lock);
}

rd_loop_set *rd_tenant_loops(rd_tenant *tenant)
{
    return &tenant->loops;
}

static uint64_t left_of(uint64_t room, uint64_t held)
{
    return room > held ? room - held : 0;
}

static uint64_t room_of(const rd_tenants *tenants, rd_budget budget)
{
    uint64_t unmapped = left_of(tenants->room[RD_BUDGET_GPU], tenants->held[RD_BUDGET_GPU]);
    return budget == RD_BUDGET_STAGING && unmapped < tenants->room[budget] ? unmapped
                                                                           : tenants->room[budget];
}

static uint64_t share_of(const rd_tenants *tenants, rd_budget budget)
{
    return room_of(tenants, budget) * tenants->limits.tenant_memory_percent / 100;
}

bool rd_tenant_holds_half(rd_tenant *tenant, rd_budget budget)
{
    pthread_mutex_lock(&tenant->all->lock);
    bool holds_half = tenant->held[budget] > share_of(tenant->all, budget) / 2;
    pthread_mutex_unlock(&tenant->all->lock);
    return holds_half;
}

randd_status rd_tenant_charge(rd_tenant *tenant, rd_budget budget, uint64_t bytes,
                              const char *purpose, rd_error *error)
{
    rd_tenants *tenants = tenant->all;
    pthread_mutex_lock(&tenants->lock);
    uint64_t left = left_of(room_of(tenants, budget), tenants->held[budget]);
    uint64_t own_left = left_of(share_of(tenants, budget), tenant->held[budget]);
    bool fits = bytes <= left && bytes <= own_left;
    if (fits) {
        tenants->held[budget] += bytes;
        tenant->held[budget] += bytes;
    }
    pthread_mutex_unlock(&tenants->lock);

    if (fits) {
        rd_metrics_add(budgets[budget].used, (int64_t)bytes);
        return RANDD_OK;
    }
    if (!error)
        return RANDD_ERR_LIMIT;
    bool by_share = bytes <= left;
    rd_metrics_count(by_share ? RD_LIMIT_TENANT_SHARE : budgets[budget].hits);
    return rd_fail(error, RANDD_ERR_LIMIT,
                   "no room for %s: it needs %" PRIu64 " bytes, and %" PRIu64 " are left of %s%s",
                   purpose, bytes, by_share ? own_left : left,
                   by_share ? "your tenant-memory-share of " : "", budgets[budget].key);
}

void rd_tenant_refund(rd_tenant *tenant, rd_budget budget, uint64_t bytes)
{
    if (bytes == 0)
        return;
    rd_tenants *tenants = tenant->all;
    pthread_mutex_lock(&tenants->lock);
    tenants->held[budget] -= bytes;
    tenant->held[budget] -= bytes;
    pthread_mutex_unlock(&tenants->lock);
    rd_metrics_add(budgets[budget].used, -(int64_t)bytes);
}
