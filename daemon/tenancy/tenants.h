/* Who is connected: admits connections, and dismisses them. Any thread may call these. */
#ifndef RD_DAEMON_TENANCY_TENANTS_H
#define RD_DAEMON_TENANCY_TENANTS_H

#include "daemon/tenancy/budgets.h"

/* Connections that may be open past the limit. */
enum {
    RD_SPARE_HANDSHAKES = 64, /* until a certificate shows whose they are */
    RD_MAX_RECLAIMED = 32     /* until their loops have closed them */
};

typedef enum rd_dismissal {
    RD_NOT_DISMISSED,
    RD_DISCONNECTED,
    RD_DENIED,
    RD_RECLAIMED /* for another tenant */
} rd_dismissal;

/* A connection, as its tenant knows it. Its owner sets idle_since, and acts on dismissal. */
typedef struct rd_member {
    rd_tenant *tenant; /* NULL until it has joined */
    LIST_ENTRY(rd_member) entry;
    _Atomic uint64_t idle_since; /* UINT64_MAX while it has work */
    _Atomic rd_dismissal dismissal;
} rd_member;

/* Each tenant gets a share in this many queues. NULL when out of memory. */
rd_tenants *rd_tenants_new(const rd_limits *limits, uint64_t pool_bytes, uint64_t staging_bytes,
                           size_t queues);
void rd_tenants_free(rd_tenants *tenants);
/* Applies it to those who are connected too. */
void rd_tenants_set_policy(rd_tenants *tenants, const rd_policy *policy);
/* Errors: DENIED. */
randd_status rd_tenants_check_denied(rd_tenants *tenants, const rd_identity *identity,
                                     rd_error *error);

/* Whether new connections should wait a moment, for reclaimed ones to close. */
bool rd_tenants_are_making_room(rd_tenants *tenants);
/* Moves the member to the tenant with this identity, at another's expense if there is no room.
 * Errors, after which it stays where it was: DENIED, LIMIT, NO_MEMORY. */
randd_status rd_tenant_join(rd_tenants *tenants, const rd_identity *identity, rd_member *member,
                            rd_error *error);
void rd_tenant_leave(rd_member *member);

/* Dismisses the connections, except for asker, of the tenants with this name or, if there is none,
 * of those that it matches as a pattern. Returns how many. */
uint64_t rd_tenants_disconnect(rd_tenants *tenants, const char *name, const rd_member *asker);
/* Calls visit, with everything locked, for each tenant that is remembered, and says how many are.
 */
void rd_tenants_visit(rd_tenants *tenants, void (*visit)(void *, const rd_tenant *, size_t),
                      void *context);
/* Not even a connection. Call it from visit. */
bool rd_tenant_holds_nothing(const rd_tenant *tenant);

/* What to tell a client that has been dismissed. */
const rd_error *rd_dismissal_error(rd_dismissal dismissal);

#endif
