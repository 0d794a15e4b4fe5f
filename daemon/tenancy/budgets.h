/* What tenants hold, against the limits and each one's share of them. Any thread may call these.
 * A tenant lasts for as long as it holds anything. */
#ifndef RD_DAEMON_TENANCY_BUDGETS_H
#define RD_DAEMON_TENANCY_BUDGETS_H

#include "daemon/service/metrics.h"
#include "daemon/tenancy/tenant.h"

typedef enum rd_overdraft {
    RD_WITHIN_LIMITS,
    RD_OVER_SHARE,
    RD_OVER_LIMIT /* all tenants together are */
} rd_overdraft;

/* What is already held stays, even past the new limits. */
void rd_budgets_set_limits(rd_tenants *tenants, const rd_limits *limits);

/* purpose completes "no room for ...". With a NULL error, a refusal is silent and is not counted.
 * Errors: LIMIT. */
randd_status rd_tenant_charge(rd_tenant *tenant, rd_budget budget, uint64_t amount,
                              const char *purpose, rd_error *error);
/* The same, if spare would then still fit too. */
randd_status rd_tenant_charge_leaving(rd_tenant *tenant, rd_budget budget, uint64_t amount,
                                      uint64_t spare, const char *purpose, rd_error *error);
/* Charges whether or not it fits. */
void rd_tenant_overdraw(rd_tenant *tenant, rd_budget budget, uint64_t amount);
rd_overdraft rd_tenant_overdraft(rd_tenant *tenant, rd_budget budget);
uint64_t rd_tenant_held(rd_tenant *tenant, rd_budget budget);
void rd_tenant_refund(rd_tenant *tenant, rd_budget budget, uint64_t amount);
/* Whether it holds more than half of its share. */
bool rd_tenant_holds_half(rd_tenant *tenant, rd_budget budget);

#endif
