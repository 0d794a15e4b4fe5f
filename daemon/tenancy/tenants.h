/* Who is connected, and how much memory each of them holds. Any thread may call these. */
#ifndef RD_DAEMON_TENANCY_TENANTS_H
#define RD_DAEMON_TENANCY_TENANTS_H

#include "core/error.h"
#include "daemon/config/settings.h"
#include "daemon/service/metrics.h"

#include <stdbool.h>

enum {
    RD_TENANT_NAME_BYTES = 80
};

typedef enum rd_budget {
    RD_BUDGET_HOST,
    RD_BUDGET_GPU,
    RD_BUDGET_POOL,    /* the whole pool counts against the host budget, once */
    RD_BUDGET_STAGING, /* it gets what mappings leave of the GPU budget, and gives way to them */
    RD_BUDGETS
} rd_budget;

typedef struct rd_tenants rd_tenants;
typedef struct rd_tenant rd_tenant;

/* The loops that a tenant's connections have been given to. Only the acceptor's thread uses it. */
typedef struct rd_loop_set {
    unsigned count;
    bool has[RD_MAX_LOOPS];
} rd_loop_set;

/* NULL when out of memory. */
rd_tenants *rd_tenants_new(const rd_limits *limits, uint64_t pool_bytes, uint64_t staging_bytes);
void rd_tenants_free(rd_tenants *tenants);
/* What is already held stays, even past the new limits. */
void rd_tenants_set_limits(rd_tenants *tenants, const rd_limits *limits);

/* Counts one more connection of the tenant with this name. Errors: LIMIT, NO_MEMORY. */
randd_status rd_tenant_join(rd_tenants *tenants, const char *name, rd_tenant **tenant,
                            rd_error *error);
/* Moves one connection to another tenant. On error it stays where it was. */
randd_status rd_tenant_move(rd_tenant **tenant, const char *name, rd_error *error);
void rd_tenant_leave(rd_tenant *tenant);
rd_loop_set *rd_tenant_loops(rd_tenant *tenant);

/* purpose completes "no room for ...". With a NULL error, a refusal is silent and is not counted.
 * Errors: LIMIT. */
randd_status rd_tenant_charge(rd_tenant *tenant, rd_budget budget, uint64_t bytes,
                              const char *purpose, rd_error *error);
void rd_tenant_refund(rd_tenant *tenant, rd_budget budget, uint64_t bytes);
/* Whether it holds more than half of its share. */
bool rd_tenant_holds_half(rd_tenant *tenant, rd_budget budget);

#endif
