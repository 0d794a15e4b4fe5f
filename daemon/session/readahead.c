#include "daemon/session/readahead.h"

#include "core/clock.h"

#include <sys/param.h>

enum {
    MIN_WINDOW = 2,
    MAX_GROWTH = 4,  /* of the window, at one launch: a reader that leaves early wastes little */
    WINDOW_MS = 80,  /* of reading, of which a third is left at a launch */
    STALLED_MS = 100 /* for one chunk */
};

void rd_readahead_init(rd_readahead *ahead, rd_peer *peer)
{
    *ahead = (rd_readahead){.peer = peer};
    TAILQ_INIT(&ahead->chunks);
}

static uint64_t now_of(const rd_readahead *ahead)
{
    return ahead->peer->host->now();
}

/* Fills the window, as far as there are values and memory. */
static bool launch(rd_readahead *ahead, rd_staging *staging)
{
    rd_fill_job *rest = &ahead->rest;
    uint64_t chunk_values = rd_values_in(staging->chunk_bytes, rest->plan);
    unsigned wanted =
        (unsigned)MIN(ahead->window - ahead->count, (rest->count - 1) / chunk_values + 1);
    rd_chunks fresh = TAILQ_HEAD_INITIALIZER(fresh);
    unsigned taken = rd_staging_take(staging, ahead->peer->tenant, wanted, &fresh);
    if (taken == 0)
        return false;

    ahead->launch_bytes = 0;
    for (rd_chunk *chunk = TAILQ_FIRST(&fresh), *next; chunk; chunk = next) {
        next = TAILQ_NEXT(chunk, entry);
        chunk->fill = *rest;
        chunk->fill.count = MIN(rest->count, chunk_values);
        chunk->fill.out = chunk->memory;
        chunk->fill.memory = RD_MEMORY_DEVICE;
        chunk->fill.device = staging->device->ordinal;
        chunk->fill.next = next ? &next->fill : NULL;
        rest->first += chunk->fill.count;
        rest->count -= chunk->fill.count;
        ahead->launch_bytes += chunk->fill.count * rest->plan->value_bytes;
    }
    ahead->launch =
        (rd_job){.route = RD_ROUTE_STAGE, .gpu = ahead->gpu, .fill = TAILQ_FIRST(&fresh)->fill};
    TAILQ_CONCAT(&ahead->chunks, &fresh, entry);
    ahead->count += taken;
    ahead->launching = true;
    rd_peer_submit(ahead->peer, &ahead->launch);
    return true;
}

void rd_readahead_start(rd_readahead *ahead, size_t gpu, const rd_fill_job *rest)
{
    rd_staging *staging = &ahead->peer->host->caps->staging[gpu];
    ahead->gpu = gpu;
    ahead->rest = *rest;
    ahead->window = MIN_WINDOW;
    if (staging->max_chunks == 0 || staging->chunk_bytes < rest->plan->value_bytes ||
        !launch(ahead, staging))
        return;
    ahead->staging = staging;
    ahead->used = 0;
    ahead->paced_at = now_of(ahead);
    ahead->round = atomic_fetch_add(&staging->round, 1) + 1;
    atomic_fetch_add(&staging->readers, 1);
    ahead->peer->readaheads++;
}

/* Sizes the window by how fast the reader is, within an equal share for each. */
static void pace(rd_readahead *ahead)
{
    if (ahead->used == 0)
        return;
    const rd_staging *staging = ahead->staging;
    uint64_t now = now_of(ahead);
    uint64_t by_speed = WINDOW_MS * RD_MILLISECOND * ahead->used / (now - ahead->paced_at + 1);
    uint64_t share = staging->max_chunks * ahead->peer->host->limits.tenant_memory_percent / 100 /
                     atomic_load(&staging->readers);
    uint64_t window = MIN(MIN(by_speed, share), (uint64_t)MAX_GROWTH * ahead->window);
    ahead->window = (unsigned)MAX(window, MIN_WINDOW);
    ahead->used = 0;
    ahead->paced_at = now;
}

void rd_readahead_top_up(rd_readahead *ahead)
{
    rd_staging *staging = ahead->staging;
    if (!staging || ahead->launching || ahead->rest.count == 0)
        return;
    /* When another reader launches, joining it in the same time slice costs the GPU nothing. */
    unsigned round = atomic_load(&staging->round);
    bool joins = round != ahead->round;
    ahead->round = round;
    if (!joins && ahead->count > howmany(ahead->window, 3))
        return;
    pace(ahead);
    if (ahead->count < ahead->window && launch(ahead, staging) && !joins)
        ahead->round = atomic_fetch_add(&staging->round, 1) + 1;
}

static void drop_front(rd_readahead *ahead)
{
    rd_chunk *chunk = rd_readahead_front(ahead);
    TAILQ_REMOVE(&ahead->chunks, chunk, entry);
    ahead->count--;
    rd_chunk_unref(chunk, ahead->peer->tenant);
}

void rd_readahead_stop(rd_readahead *ahead)
{
    if (!ahead->staging || ahead->launching)
        return;
    while (ahead->count != 0)
        drop_front(ahead);
    atomic_fetch_sub(&ahead->staging->readers, 1);
    ahead->peer->readaheads--;
    ahead->staging = NULL;
}

void rd_readahead_pop(rd_readahead *ahead)
{
    drop_front(ahead);
    ahead->used++;
    ahead->moved_at = now_of(ahead);
    rd_readahead_top_up(ahead);
    if (ahead->count == 0)
        rd_readahead_stop(ahead);
}

void rd_readahead_launch_done(rd_readahead *ahead)
{
    ahead->launching = false;
    ahead->moved_at = now_of(ahead);
    if (ahead->launch.error.status == RANDD_OK) {
        rd_metrics_count_by(RD_COUNT_STAGED_BYTES, ahead->launch_bytes);
        for (rd_chunk *chunk = rd_readahead_front(ahead); chunk; chunk = TAILQ_NEXT(chunk, entry))
            chunk->ready = true;
        return;
    }
    for (rd_chunk *chunk = rd_readahead_front(ahead); chunk && ahead->launch.abandoned;
         chunk = TAILQ_NEXT(chunk, entry))
        if (!chunk->ready)
            rd_chunk_abandon(chunk, ahead->peer->tenant);
    rd_readahead_stop(ahead);
}

bool rd_readahead_suits(const rd_staging *staging, uint64_t bytes, uint64_t nanoseconds)
{
    return (double)nanoseconds * (double)staging->chunk_bytes <
           (double)bytes * (double)(STALLED_MS * RD_MILLISECOND) / 2;
}

bool rd_readahead_is_stalled(const rd_readahead *ahead)
{
    return ahead->staging && !ahead->launching &&
           now_of(ahead) - ahead->moved_at > STALLED_MS * RD_MILLISECOND;
}
