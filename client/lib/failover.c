#include "client/lib/failover.h"

enum {
    RETRY_MS = 25,       /* between passes over the list */
    BACKOFF_FACTOR = 20, /* a back-off lasts this many times as long as the failed attempt */
    MAX_BACKOFF_MS = 60000
};

rd_outcome rd_failover_judge_request(randd_status status)
{
    if (status == RANDD_ERR_STOPPING || status == RANDD_ERR_TIMEOUT)
        return RD_LOST;
    return randd_is_refusal(status) ? RD_FAILED : RD_EXCLUDED;
}

rd_outcome rd_failover_judge_connection(randd_status status, bool greeted)
{
    bool transient = status == RANDD_ERR_CONNECTION || status == RANDD_ERR_TIMEOUT ||
                     status == RANDD_ERR_STOPPING || status == RANDD_ERR_SERVER ||
                     status == RANDD_ERR_TLS;
    return !greeted ? RD_UNREACHED : transient ? RD_LOST : RD_FAILED;
}

bool rd_failover_is_rejection(randd_status status)
{
    return randd_is_refusal(status) || status == RANDD_ERR_TLS;
}

void rd_failover_on_greeting(rd_failover *failover, size_t daemon)
{
    failover->searching_until = failover->backing_off_until[daemon] = 0;
}

void rd_failover_on_start(rd_failover *failover, size_t daemon)
{
    failover->preferred = daemon;
}

void rd_failover_on_loss(rd_failover *failover, rd_time now)
{
    failover->searching_until = now + failover->timeout_ms;
}

void rd_failover_on_unreached(rd_failover *failover, size_t daemon, randd_status status,
                              rd_time dialled, rd_time now)
{
    /* The clock may tick during a failure that took no time. */
    rd_time spent = now - dialled - 1;
    if (status == RANDD_ERR_TIMEOUT || status == RANDD_ERR_CONNECTION)
        failover->backing_off_until[daemon] =
            now + rd_sooner(BACKOFF_FACTOR * spent, MAX_BACKOFF_MS);
}

void rd_search_begin(rd_search *search, const rd_failover *failover, size_t first)
{
    *search = (rd_search){
        .daemon = first, .excluded = search->excluded, .deadline = failover->searching_until};
}

/* Chooses the next of these daemons in the list that is not backing off at this time. */
static bool choose(rd_search *search, const rd_failover *failover, uint64_t daemons, rd_time time)
{
    for (size_t step = 0; daemons && step < RD_MAX_DAEMONS; step++) {
        size_t daemon = (search->daemon + step) % RD_MAX_DAEMONS;
        if (daemons >> daemon & 1 && failover->backing_off_until[daemon] <= time) {
            search->daemon = daemon;
            return true;
        }
    }
    return false;
}

rd_decision rd_search_next(rd_search *search, const rd_failover *failover,
                           const rd_candidates *candidates, rd_time now)
{
    if (rd_candidates_prefer_local(candidates))
        return RD_USE_LOCAL;
    if (search->lost && search->deadline == 0)
        search->deadline = now + failover->timeout_ms;

    uint64_t usable = candidates->daemons & ~search->excluded & ~search->denied;
    if (choose(search, failover, usable & ~search->tried, now))
        return RD_USE_DAEMON;
    if (candidates->local && !search->rejected)
        return RD_FALL_BACK;
    if (choose(search, failover, usable & ~search->tried, RD_NEVER))
        return RD_USE_DAEMON;
    /* A request that is plainly wrong is not worth waiting for a daemon to return. */
    if (!usable || now >= search->deadline || (candidates->invalid && !search->lost))
        return RD_GIVE_UP;
    search->tried = 0;
    search->retry_at = now + RETRY_MS;
    return RD_RETRY;
}

void rd_search_on_values(rd_search *search)
{
    *search = (rd_search){.daemon = search->daemon, .excluded = search->excluded};
}

bool rd_search_leave(rd_search *search, rd_outcome outcome, randd_status status)
{
    uint64_t daemon = UINT64_C(1) << search->daemon++;
    if (outcome == RD_LOST && !search->lost) {
        /* The daemon stays in this pass, since it may have restarted long ago. */
        search->lost = true;
        search->deadline = 0;
        return true;
    }
    search->tried |= daemon;
    if (outcome == RD_EXCLUDED)
        search->excluded |= daemon;
    if (status == RANDD_ERR_DENIED)
        search->denied |= daemon;
    /* A daemon that is only too old has nothing against the client. */
    bool lacks_feature = outcome == RD_EXCLUDED && status == RANDD_ERR_UNSUPPORTED;
    search->rejected |= outcome != RD_LOST && !lacks_feature && rd_failover_is_rejection(status);
    return outcome == RD_EXCLUDED && !search->lost;
}
