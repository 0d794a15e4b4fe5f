/* One tenant: the time and the bytes that it takes, and its cap on them. Any thread may call these.
 * Times are in nanoseconds. */
#ifndef RD_DAEMON_TENANCY_TENANT_H
#define RD_DAEMON_TENANCY_TENANT_H

#include "daemon/config/settings.h"
#include "daemon/tenancy/fair_queue.h"
#include "daemon/tenancy/meter.h"

#include <pthread.h>
#include <sys/queue.h>

typedef enum rd_budget {
    RD_BUDGET_HOST,
    RD_BUDGET_GPU,
    RD_BUDGET_POOL, /* the whole pool counts against the host budget, once */
    RD_BUDGET_SOCKETS,
    RD_BUDGET_MAPPINGS,    /* this and the next are counts */
    RD_BUDGET_DESCRIPTORS, /* of mappings, until they are sent */
    /* These can be made again, so they get what the first two leave, and never stand in the way. */
    RD_BUDGET_STAGING,
    RD_BUDGET_HOST_GENERATORS,
    RD_BUDGET_GPU_GENERATORS,
    RD_BUDGETS
} rd_budget;

typedef struct rd_tenant rd_tenant;

/* All of them. */
typedef struct rd_tenants {
    size_t queues;
    /* Called on any thread when connections have been dismissed. */
    void (*on_dismissal)(void *context);
    void *context;
    atomic_uint dismissals;
    _Atomic(const rd_tenant *) last_served; /* only compared */
    _Atomic uint64_t shared_until;

    pthread_mutex_t lock;
    LIST_HEAD(, rd_tenant) list;
    rd_limits limits;
    uint64_t connections;
    uint64_t handshakes, reclaimed; /* among those connections; none is in both */
    uint64_t held[RD_BUDGETS], room[RD_BUDGETS];
    rd_policy policy;
} rd_tenants;

/* The loops that a tenant's connections have been given to. Only the acceptor's thread uses it. */
typedef struct rd_loop_set {
    unsigned count;
    bool has[RD_MAX_LOOPS];
} rd_loop_set;

struct rd_tenant {
    rd_tenants *all;
    rd_identity identity;
    rd_loop_set loops;

    /* Under the lock of all. */
    LIST_ENTRY(rd_tenant) entry;
    LIST_HEAD(, rd_member) members;
    uint64_t connections, reclaimed;
    uint64_t held[RD_BUDGETS];

    atomic_uint weight;
    _Atomic uint64_t rate; /* bytes a second; 0: no cap */
    _Atomic uint64_t paid_until;
    _Atomic uint64_t requests, generators, loans; /* now */
    _Atomic uint64_t total_requests, total_bytes;
    rd_meter bytes, cpu_time, gpu_time;
    rd_share shares[]; /* one in each queue, which that queue's owner guards */
};

/* Counts time that a thread or a GPU has given to the tenant. */
void rd_tenant_count_time(rd_tenant *tenant, bool on_gpu, uint64_t taken, uint64_t now);
void rd_tenant_count_bytes(rd_tenant *tenant, uint64_t bytes, uint64_t now);
/* Whether more than one tenant has just been served. */
bool rd_tenants_are_sharing(const rd_tenants *tenants, uint64_t now);

/* Takes bytes out of the tenant's cap. Gives the time by which the cap allows them and all before
 * them, or 0 if it has none. */
uint64_t rd_tenant_pay(rd_tenant *tenant, uint64_t bytes, uint64_t now);
/* Gives back bytes that were not delivered after all. */
void rd_tenant_repay(rd_tenant *tenant, uint64_t bytes);
/* The time that rd_tenant_pay would give, without taking them. */
uint64_t rd_tenant_quote(const rd_tenant *tenant, uint64_t bytes, uint64_t now);

#endif
