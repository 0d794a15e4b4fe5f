/* Memory that the daemon has let go of, but a client may still hold: a ring that it has mapped, a
 * descriptor that it has not closed or even received, or bytes that it has not read. Taking that
 * away would give it wrong values, so its tenant stays charged. Any thread may call these. */
#ifndef RD_DAEMON_TENANCY_LOANS_H
#define RD_DAEMON_TENANCY_LOANS_H

#include "daemon/tenancy/budgets.h"

typedef struct rd_loans rd_loans;

typedef struct rd_loan {
    rd_tenant *tenant;
    rd_budget budget;
    uint64_t bytes;
    bool is_mapping;
    /* It lasts while the file with this mark exists, and at least until this time. */
    uint64_t mark, until;
} rd_loan;

/* Errors: NO_MEMORY, SYSTEM. */
randd_status rd_loans_open(rd_loans **result, rd_error *error);
/* Refunds them all. */
void rd_loans_close(rd_loans *loans);

/* Marks the file of a descriptor that is about to be lent. 0 if it cannot be followed. In this and
 * the next two, loans may be NULL: then nothing is followed. */
uint64_t rd_loans_mark(rd_loans *loans, int descriptor);
/* Takes over a charge, and refunds it when the loan ends. */
void rd_loans_add(rd_loans *loans, const rd_loan *loan);
/* Refunds the tenant's that have ended now, instead of in a moment. It can block. */
void rd_loans_collect(rd_loans *loans, const rd_tenant *tenant);

#endif
