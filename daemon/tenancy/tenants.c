#include "daemon/tenancy/tenants.h"

#include "core/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* A tenant is remembered for so long, so that a new connection escapes no debt and no report.
     */
    LINGER_S = 5,
    /* A tenant with less than this part of all connections may take even a busy one. */
    NEEDY_PART = 16
};

rd_tenants *rd_tenants_new(const rd_limits *limits, uint64_t pool_bytes, uint64_t staging_bytes,
                           size_t queues)
{
    rd_tenants *tenants = calloc(1, sizeof *tenants);
    if (!tenants)
        return NULL;
    pthread_mutex_init(&tenants->lock, NULL);
    tenants->queues = queues;
    tenants->room[RD_BUDGET_POOL] = pool_bytes;
    tenants->room[RD_BUDGET_STAGING] = staging_bytes;
    rd_metrics_set(RD_GAUGE_POOL_LIMIT, pool_bytes);
    rd_metrics_add(RD_GAUGE_HOST_BYTES, (int64_t)pool_bytes);
    rd_budgets_set_limits(tenants, limits);
    return tenants;
}

void rd_tenants_free(rd_tenants *tenants)
{
    if (!tenants)
        return;
    for (rd_tenant *tenant = LIST_FIRST(&tenants->list), *next; tenant; tenant = next) {
        next = LIST_NEXT(tenant, entry);
        free(tenant);
    }
    pthread_mutex_destroy(&tenants->lock);
    free(tenants);
}

void rd_tenants_visit(rd_tenants *tenants, void (*visit)(void *, const rd_tenant *, size_t),
                      void *context)
{
    pthread_mutex_lock(&tenants->lock);
    size_t count = 0;
    for (rd_tenant *each = LIST_FIRST(&tenants->list); each; each = LIST_NEXT(each, entry))
        count++;
    for (rd_tenant *each = LIST_FIRST(&tenants->list); each; each = LIST_NEXT(each, entry))
        visit(context, each, count);
    pthread_mutex_unlock(&tenants->lock);
}

/* ---- Dismissing ---- */

const rd_error *rd_dismissal_error(rd_dismissal dismissal)
{
    static const rd_error errors[] = {
        [RD_DISCONNECTED] = {RANDD_ERR_DENIED, "the daemon's operator has disconnected you"},
        [RD_DENIED] = {RANDD_ERR_DENIED, "the daemon's operator has denied you (deny)"},
        /* After this code, clients of every release connect again. */
        [RD_RECLAIMED] = {RANDD_ERR_TIMEOUT,
                          "another tenant needs this connection (max-connections)"}};
    return &errors[dismissal];
}

static void announce_dismissals(rd_tenants *tenants)
{
    atomic_fetch_add(&tenants->dismissals, 1);
    if (tenants->on_dismissal)
        tenants->on_dismissal(tenants->context);
}

static uint64_t dismiss_all(rd_tenant *tenant, rd_dismissal why, const rd_member *spared)
{
    uint64_t count = 0;
    for (rd_member *member = LIST_FIRST(&tenant->members); member;
         member = LIST_NEXT(member, entry))
        if (member != spared && atomic_load(&member->dismissal) == RD_NOT_DISMISSED) {
            atomic_store(&member->dismissal, why);
            count++;
        }
    return count;
}

uint64_t rd_tenants_disconnect(rd_tenants *tenants, const char *name, const rd_member *asker)
{
    uint64_t count = 0;
    pthread_mutex_lock(&tenants->lock);
    bool is_name = false;
    for (rd_tenant *each = LIST_FIRST(&tenants->list); each; each = LIST_NEXT(each, entry))
        is_name |= strcmp(each->identity.name, name) == 0;
    for (rd_tenant *each = LIST_FIRST(&tenants->list); each; each = LIST_NEXT(each, entry))
        if (is_name ? strcmp(each->identity.name, name) == 0
                    : rd_pattern_match(name, &each->identity) != 0)
            count += dismiss_all(each, RD_DISCONNECTED, asker);
    announce_dismissals(tenants);
    pthread_mutex_unlock(&tenants->lock);
    return count;
}

/* ---- Policy ---- */

static randd_status check_denied(const rd_tenants *tenants, const rd_identity *identity,
                                 rd_error *error)
{
    if (!rd_rules_find(&tenants->policy.denied, identity, false))
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_DENIED, "the daemon's operator has denied %.200s (deny)",
                   identity->name);
}

randd_status rd_tenants_check_denied(rd_tenants *tenants, const rd_identity *identity,
                                     rd_error *error)
{
    pthread_mutex_lock(&tenants->lock);
    randd_status status = check_denied(tenants, identity, error);
    pthread_mutex_unlock(&tenants->lock);
    return status;
}

static void apply_policy(rd_tenant *tenant)
{
    const rd_policy *policy = &tenant->all->policy;
    uint64_t rate = rd_rules_find(&policy->rates, &tenant->identity, 0);
    atomic_store(&tenant->weight, (unsigned)rd_rules_find(&policy->weights, &tenant->identity, 1));
    if (atomic_exchange(&tenant->rate, rate) != rate)
        atomic_store(&tenant->paid_until, 0);
    if (rd_rules_find(&policy->denied, &tenant->identity, false))
        dismiss_all(tenant, RD_DENIED, NULL);
}

void rd_tenants_set_policy(rd_tenants *tenants, const rd_policy *policy)
{
    pthread_mutex_lock(&tenants->lock);
    tenants->policy = *policy;
    for (rd_tenant *each = LIST_FIRST(&tenants->list); each; each = LIST_NEXT(each, entry))
        apply_policy(each);
    announce_dismissals(tenants);
    pthread_mutex_unlock(&tenants->lock);
}

/* ---- Joining and leaving ---- */

static bool is_handshake(const rd_tenant *tenant)
{
    return tenant->identity.kind == RD_TENANT_HANDSHAKE;
}

static uint64_t staying(const rd_tenant *tenant)
{
    return tenant->connections - tenant->reclaimed;
}

bool rd_tenant_holds_nothing(const rd_tenant *tenant)
{
    static const uint64_t nothing[RD_BUDGETS];
    return tenant->connections == 0 && memcmp(tenant->held, nothing, sizeof nothing) == 0;
}

static bool is_forgotten(const rd_tenant *tenant, uint64_t now)
{
    uint64_t served = atomic_load(&tenant->cpu_time.latest) * RD_METER_PERIOD_MS * RD_MILLISECOND;
    return rd_tenant_holds_nothing(tenant) &&
           now > MAX(served, atomic_load(&tenant->paid_until)) + LINGER_S * RD_SECOND;
}

static rd_tenant *find_or_add(rd_tenants *tenants, const rd_identity *identity)
{
    uint64_t now = rd_nanoseconds();
    for (rd_tenant *each = LIST_FIRST(&tenants->list), *next; each; each = next) {
        next = LIST_NEXT(each, entry);
        if (is_forgotten(each, now)) {
            LIST_REMOVE(each, entry);
            free(each);
        } else if (each->identity.kind == identity->kind &&
                   memcmp(each->identity.key, identity->key, sizeof identity->key) == 0) {
            return each;
        }
    }
    size_t bytes = sizeof(rd_tenant) + tenants->queues * sizeof(rd_share);
    rd_tenant *tenant = aligned_alloc(_Alignof(rd_tenant), bytes);
    if (!tenant)
        return NULL;
    memset(tenant, 0, bytes);
    tenant->all = tenants;
    tenant->identity = *identity;
    apply_policy(tenant);
    LIST_INSERT_HEAD(&tenants->list, tenant, entry);
    return tenant;
}

/* Takes the longest idle connection from whoever has most of that sort, if that is fair. */
static bool reclaim(rd_tenants *tenants, const rd_tenant *taker, bool handshake)
{
    rd_tenant *giver = NULL;
    for (rd_tenant *each = LIST_FIRST(&tenants->list); each; each = LIST_NEXT(each, entry))
        if (is_handshake(each) == handshake && (!giver || staying(each) > staying(giver)))
            giver = each;
    uint64_t kept = handshake && !is_handshake(taker) ? 0 : staying(taker) + 1;
    if (!giver || staying(giver) <= kept)
        return false;

    rd_member *idlest = NULL;
    for (rd_member *each = LIST_FIRST(&giver->members); each; each = LIST_NEXT(each, entry))
        if (atomic_load(&each->dismissal) != RD_RECLAIMED &&
            (!idlest || atomic_load(&each->idle_since) < atomic_load(&idlest->idle_since)))
            idlest = each;
    bool is_needy =
        !is_handshake(taker) && staying(taker) <= tenants->limits.connections / NEEDY_PART;
    if (!idlest || (atomic_load(&idlest->idle_since) == UINT64_MAX && !is_needy))
        return false;
    atomic_store(&idlest->dismissal, RD_RECLAIMED);
    giver->reclaimed++;
    tenants->reclaimed++;
    tenants->handshakes -= handshake;
    rd_metrics_count(RD_COUNT_RECLAIMED);
    announce_dismissals(tenants);
    return true;
}

bool rd_tenants_are_making_room(rd_tenants *tenants)
{
    pthread_mutex_lock(&tenants->lock);
    bool is_behind = tenants->reclaimed >= RD_MAX_RECLAIMED;
    pthread_mutex_unlock(&tenants->lock);
    return is_behind;
}

static randd_status make_room(rd_tenants *tenants, const rd_tenant *tenant, bool is_new,
                              rd_error *error)
{
    const rd_limits *limits = &tenants->limits;
    if (limits->tenant_connections && staying(tenant) >= limits->tenant_connections) {
        rd_metrics_count(RD_LIMIT_TENANT_SHARE);
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "%.200s already has %" PRIu64 " connections (tenant-connections)",
                       tenant->identity.name, limits->tenant_connections);
    }
    uint64_t all = tenants->connections - tenants->reclaimed;
    bool has_room = true;
    if (!is_handshake(tenant) && all - tenants->handshakes >= limits->connections)
        has_room = reclaim(tenants, tenant, false);
    else if (is_new && all >= limits->connections + RD_SPARE_HANDSHAKES)
        has_room = reclaim(tenants, tenant, true) || reclaim(tenants, tenant, false);
    if (has_room)
        return RANDD_OK;
    rd_metrics_count(RD_LIMIT_CONNECTIONS);
    return rd_fail(error, RANDD_ERR_LIMIT,
                   "the daemon already has %" PRIu64 " connections (max-connections)",
                   limits->connections);
}

/* change is 1 or -1. */
static void count_member(const rd_member *member, int64_t change)
{
    rd_tenant *tenant = member->tenant;
    rd_tenants *tenants = tenant->all;
    rd_metrics_add(RD_GAUGE_CONNECTIONS, change);
    if (tenant->connections == (change < 0))
        rd_metrics_add(RD_GAUGE_TENANTS, change);
    tenant->connections += (uint64_t)change;
    tenants->connections += (uint64_t)change;
    if (atomic_load(&member->dismissal) == RD_RECLAIMED) {
        tenant->reclaimed += (uint64_t)change;
        tenants->reclaimed += (uint64_t)change;
    } else if (is_handshake(tenant)) {
        tenants->handshakes += (uint64_t)change;
    }
}

static void remove_member(rd_member *member)
{
    LIST_REMOVE(member, entry);
    count_member(member, -1);
    member->tenant = NULL;
}

static randd_status join(rd_tenants *tenants, const rd_identity *identity, rd_member *member,
                         rd_error *error)
{
    if (check_denied(tenants, identity, error) != RANDD_OK) {
        rd_metrics_count(RD_LIMIT_DENIED);
        return error->status;
    }
    rd_tenant *tenant = find_or_add(tenants, identity);
    if (!tenant)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    if (make_room(tenants, tenant, !member->tenant, error) != RANDD_OK)
        return error->status;
    if (member->tenant)
        remove_member(member);
    member->tenant = tenant;
    atomic_store(&member->idle_since, rd_nanoseconds());
    LIST_INSERT_HEAD(&tenant->members, member, entry);
    count_member(member, 1);
    return RANDD_OK;
}

randd_status rd_tenant_join(rd_tenants *tenants, const rd_identity *identity, rd_member *member,
                            rd_error *error)
{
    pthread_mutex_lock(&tenants->lock);
    randd_status status = join(tenants, identity, member, error);
    pthread_mutex_unlock(&tenants->lock);
    return status;
}

void rd_tenant_leave(rd_member *member)
{
    if (!member->tenant)
        return;
    rd_tenants *tenants = member->tenant->all;
    pthread_mutex_lock(&tenants->lock);
    remove_member(member);
    pthread_mutex_unlock(&tenants->lock);
}
