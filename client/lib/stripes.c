#include "client/lib/stripes.h"

enum {
    MIN_SPREAD_BYTES = 8 << 20,
    STRIPE_BYTES = 4 << 20,        /* within a read's window, so that no stripe waits for another */
    THREAD_STRIPE_BYTES = 2 << 20, /* a thread's stripe is one block of a read */
    MAX_READ_STRIPE_BYTES = 8 << 20,
    BYTES_PER_REQUEST_BYTE = 16, /* a daemon builds a table again for each stripe */
    LANE_DEPTH = 2,              /* so that a lane does not idle between stripes */
    UPLOAD_LANES = 2,            /* so that sending, checking, making and receiving all overlap */
    FILL_STRIPES_PER_LANE = 16,  /* of a large fill */

    LATE_FACTOR = 3, /* equal daemons differ by 2 when lanes do not divide evenly */
    SLACK_MS = 5,
    GAMBLE_MS = 1000,
    GAMBLE_FACTOR = 8,
    ABSENCE_COST_MS = 25,
    PENALTY_FACTOR = 4,
    MAX_PENALTY_MS = 60000
};

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static size_t count(uint64_t daemons)
{
    return (size_t)__builtin_popcountll(daemons);
}

static size_t count_lanes(const rd_spread *spread, uint64_t daemons)
{
    return larger(larger(count(daemons), spread->threads), spread->uploads ? UPLOAD_LANES : 0);
}

static uint64_t stripe_length(const rd_spread *spread, size_t lanes)
{
    uint64_t bytes = larger(spread->threads ? THREAD_STRIPE_BYTES : STRIPE_BYTES,
                            (uint64_t)spread->request_bytes * BYTES_PER_REQUEST_BYTE);
    uint64_t length = spread->in_order ? smaller(bytes, MAX_READ_STRIPE_BYTES) / spread->value_cost
                                       : larger(bytes / spread->value_cost,
                                                spread->total / lanes / FILL_STRIPES_PER_LANE);
    /* Every lane gets one, so that a good daemon sets the pace whichever are bad. */
    return larger(smaller(length, spread->total / lanes), 1);
}

bool rd_stripes_init(rd_stripes *stripes, rd_spread spread, rd_penalties *penalties)
{
    if (spread.total < MIN_SPREAD_BYTES / spread.value_cost)
        return false;
    if (count(spread.daemons) < 2)
        spread.daemons = 0;
    uint64_t max_threads = spread.total / larger(THREAD_STRIPE_BYTES / 2 / spread.value_cost, 1);
    spread.threads = smaller(spread.threads, max_threads);
    if (spread.threads < 2 ||
        (spread.in_order && spread.request_bytes > MAX_READ_STRIPE_BYTES / BYTES_PER_REQUEST_BYTE))
        spread.threads = 0;
    size_t lanes = count_lanes(&spread, spread.daemons);
    if (lanes == 0)
        return false;
    /* A read looks twice as far ahead, so that a slower lane does not hold up the others,
     * unless each unread stripe would cost a daemon a ring. */
    bool looks_ahead = spread.in_order && (spread.threads || !spread.needs_rings);
    *stripes =
        (rd_stripes){spread, penalties, stripe_length(&spread, lanes),
                     .window = lanes * LANE_DEPTH * (looks_ahead ? 2 : 1), .gamble_ms = GAMBLE_MS};
    return true;
}

/* The daemons that have no penalty, or else the one whose penalty ends first. */
static uint64_t available(const rd_stripes *stripes, rd_time now)
{
    uint64_t found = 0, soonest = 0;
    rd_time soonest_end = RD_NEVER;
    for (uint64_t left = stripes->spread.daemons; left; left &= left - 1) {
        rd_time end = stripes->penalties->until[__builtin_ctzll(left)];
        if (end <= now)
            found |= left & -left;
        if (end < soonest_end) {
            soonest = left & -left;
            soonest_end = end;
        }
    }
    return found ? found : soonest;
}

bool rd_stripes_take(rd_stripes *stripes, rd_time now, rd_stripe *stripe)
{
    size_t lanes = larger(count_lanes(&stripes->spread, available(stripes, now)), 1);
    size_t lane = stripes->next_lane % lanes;
    for (size_t step = 1; step < lanes; step++)
        if (stripes->load[(stripes->next_lane + step) % lanes] < stripes->load[lane])
            lane = (stripes->next_lane + step) % lanes;
    uint64_t first = stripes->unassigned, left = stripes->spread.total - first;
    if (left == 0 || stripes->load[lane] >= LANE_DEPTH)
        return false;
    stripes->load[lane]++;
    stripes->next_lane = lane + 1;
    stripes->unassigned += smaller(left, stripes->length);
    *stripe = (rd_stripe){first, stripes->unassigned, lane};
    return true;
}

void rd_stripes_release(rd_stripes *stripes, size_t lane)
{
    stripes->load[lane]--;
}

size_t rd_stripes_share(uint64_t daemons, size_t lane)
{
    for (size_t skipped = lane % count(daemons); skipped > 0; skipped--)
        daemons &= daemons - 1;
    return (size_t)__builtin_ctzll(daemons);
}

size_t rd_stripes_daemon(const rd_stripes *stripes, size_t lane, rd_time now)
{
    return rd_stripes_share(available(stripes, now), lane);
}

void rd_stripes_on_values(rd_stripes *stripes, size_t daemon, uint64_t values, rd_time elapsed)
{
    /* A part of a stripe overstates the pace, so it only serves as a first guess. */
    if (values == 0 || (values < stripes->length && stripes->pace[daemon] != 0))
        return;
    /* The clock is read in whole milliseconds. */
    stripes->pace[daemon] = (elapsed + 1) * (rd_time)smaller(stripes->length / values, 64);
    if (values == stripes->length)
        stripes->penalties->length[daemon] = 0;
}

/* Each penalty outlasts what the daemon has just cost, so that trying it again costs little. */
static void penalize(rd_stripes *stripes, size_t daemon, rd_time cost, rd_time now)
{
    rd_penalties *penalties = stripes->penalties;
    stripes->pace[daemon] = 0;
    if (penalties->until[daemon] > now)
        return;
    rd_time length = cost > penalties->length[daemon] ? cost : penalties->length[daemon];
    penalties->length[daemon] = rd_sooner(PENALTY_FACTOR * length, MAX_PENALTY_MS);
    penalties->until[daemon] = now + penalties->length[daemon];
}

void rd_stripes_on_unreached(rd_stripes *stripes, size_t daemon, rd_time now)
{
    stripes->absent |= UINT64_C(1) << daemon;
    penalize(stripes, daemon, ABSENCE_COST_MS, now);
}

rd_deadline rd_stripes_deadline(const rd_stripes *stripes, size_t daemon, uint64_t busy,
                                rd_time now)
{
    const rd_spread *spread = &stripes->spread;
    uint64_t others = spread->daemons & ~(UINT64_C(1) << daemon), proven = 0;
    rd_time best = RD_NEVER;
    for (uint64_t left = others & available(stripes, now); left; left &= left - 1) {
        rd_time pace = stripes->pace[__builtin_ctzll(left)];
        if (pace != 0) {
            proven |= left & -left;
            best = rd_sooner(best, pace);
        }
    }
    /* In a fill, a slow daemon is in nobody's way while the others have stripes to take. The wait
     * is still bounded, since they may have gone mute too. */
    bool in_the_way = spread->in_order || spread->threads || stripes->unassigned == spread->total ||
                      (proven & ~busy);
    if (proven && !in_the_way)
        return (rd_deadline){GAMBLE_FACTOR * best + stripes->gamble_ms, proven, true};
    if (proven)
        return (rd_deadline){LATE_FACTOR * best + SLACK_MS, proven, false};
    /* The last good daemon may go mute too, and one that was late before may have recovered. */
    uint64_t idle = others & ~busy & ~stripes->absent;
    if (idle)
        return (rd_deadline){GAMBLE_FACTOR * stripes->pace[daemon] + stripes->gamble_ms, idle,
                             true};
    return (rd_deadline){.patience = RD_NEVER};
}

void rd_stripes_on_late(rd_stripes *stripes, size_t daemon, const rd_deadline *missed, rd_time now)
{
    penalize(stripes, daemon, missed->patience, now);
    /* The request may only be slow to make, and then it must get the time. */
    if (missed->is_gamble)
        stripes->gamble_ms *= 2;
}
