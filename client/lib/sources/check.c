#include "client/lib/sources/check.h"

#include "client/lib/common/thread.h"
#include "proto/slices.h"

#include <sys/param.h>

enum {
    MIN_SHARE_VALUES = 1 << 18, /* several times what starting a thread takes */
    MAX_SHARES = 16             /* more would only wait for memory */
};

typedef struct share {
    const rd_plan *plan;
    rd_isa isa;
    rd_range positions;
    pthread_t thread;
    bool has_thread, passed;
} share;

static void *check_share(void *argument)
{
    share *own = argument;
    rd_error ignored;
    own->passed = rd_slices_check(own->plan, own->positions, own->isa, &ignored) == RANDD_OK;
    return NULL;
}

static bool all_shares_pass(const rd_plan *plan, rd_isa isa, size_t count)
{
    share shares[MAX_SHARES];
    uint64_t each = plan->total / count;
    for (size_t i = count; i-- > 0;) {
        share *own = &shares[i];
        *own = (share){plan, isa,
                       .positions = {i * each, i + 1 < count ? each : plan->total - i * each}};
        own->has_thread = i > 0 && rd_thread_start(&own->thread, check_share, own);
        if (!own->has_thread)
            check_share(own);
    }
    bool passed = true;
    for (size_t i = 0; i < count; i++) {
        if (shares[i].has_thread)
            pthread_join(shares[i].thread, NULL);
        passed &= shares[i].passed;
    }
    return passed;
}

randd_status rd_check_arrays_on_threads(const rd_plan *plan, rd_isa isa, size_t threads,
                                        rd_error *error)
{
    size_t shares = MIN(MIN(threads, MAX_SHARES), plan->total / MIN_SHARE_VALUES);
    if (plan->per_value && shares > 1 && all_shares_pass(plan, isa, shares))
        return RANDD_OK;
    /* This words any refusal, so that it does not depend on the threads. */
    return rd_check_arrays(plan, isa, error);
}
