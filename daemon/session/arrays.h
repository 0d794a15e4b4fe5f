/* A request's ids and parameters for each value. They come in its frame or in shared memory, where
 * the client can change them at any time. So they are copied, and it is the copy that is checked.
 */
#ifndef RD_DAEMON_SESSION_ARRAYS_H
#define RD_DAEMON_SESSION_ARRAYS_H

#include "daemon/tenancy/budgets.h"
#include "proto/slices.h"

#include <randd.pb-c.h>
#include <sys/queue.h>

enum {
    RD_MAX_PIECE_BYTES = 1 << 20 /* that we advise: longer ones overlap less, and leave the cache */
};

/* A mapping of host memory, as far as reading it goes. */
typedef struct rd_shared_memory {
    LIST_ENTRY(rd_shared_memory) entry;
    uint64_t id;
    const unsigned char *base;
    size_t bytes;
} rd_shared_memory;

/* What reading a request needs of its connection. None of it may change while a worker does so. */
typedef struct rd_origin {
    rd_tenant *tenant;
    uint64_t max_frame_bytes; /* which also bounds one request's arrays */
    rd_isa isa;
    LIST_HEAD(, rd_shared_memory) shared;
} rd_origin;

/* A zeroed one holds nothing. */
typedef struct rd_arrays {
    unsigned char *memory;
    size_t bytes; /* charged to the tenant */
    rd_range uncopied;
    const unsigned char *sources[RD_MAX_ARRAYS];
} rd_arrays;

/* Points param, which has its name, at the elements where they lie. Errors: INVALID. */
randd_status rd_elements_find(const Randd__Elements *sent, const rd_origin *origin,
                              randd_param *param, rd_error *error);

/* Makes room for the arrays that the plan borrows, and points the plan there. It is of no use until
 * they have been copied. Errors: LIMIT, NO_MEMORY. */
randd_status rd_arrays_reserve(rd_arrays *arrays, rd_plan *plan, const rd_origin *origin,
                               rd_error *error);
/* Copies and checks a little more. Gives AGAIN until none is left. Errors: INVALID. */
randd_status rd_arrays_copy_step(rd_arrays *arrays, const rd_plan *plan, rd_isa isa,
                                 rd_error *error);
void rd_arrays_release(rd_arrays *arrays, rd_tenant *tenant);

#endif
