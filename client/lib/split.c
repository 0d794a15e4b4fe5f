#include "client/lib/split.h"

#include <stdlib.h>

enum {
    MIN_OVERLAPPED_BYTES = 512 << 10, /* of a job's arrays */
    MAX_OVERLAPPED_TABLE_BYTES = 64 << 10
};

/* Whether several pieces should be on their way to a daemon at once. Each would cost it a table,
 * and in a read that must use rings, a ring. */
static bool overlaps_pieces(const rd_routing *routing, const rd_job *job)
{
    return routing->candidates.daemons && rd_job_has_arrays(job) &&
           rd_slices_room(&job->plan, job->plan.held) >= MIN_OVERLAPPED_BYTES &&
           job->plan.choice.table_bytes <= MAX_OVERLAPPED_TABLE_BYTES &&
           !(job->sink.target.kind == RD_READ && rd_job_needs_mapping(job));
}

rd_split *rd_split_make(const rd_routing *routing, rd_job *job, rd_penalties *penalties)
{
    const randd_options *options = routing->sources->daemons.options;
    bool striping = options->flags & RANDD_STRIPE;
    rd_target_kind kind = job->sink.target.kind;
    bool uploads = overlaps_pieces(routing, job);
    if ((!striping && !uploads && options->threads < 2) || !job->planned ||
        !job->plan.engine->portable || (kind != RD_FILL && kind != RD_READ))
        return NULL;
    uint64_t daemons = routing->candidates.daemons;
    /* A request has under 2^64 bytes. That also bounds an endless one, far past any reader. */
    uint64_t max_total = UINT64_MAX / job->plan.value_bytes;
    const rd_spread spread = {.total = job->plan.total < max_total ? job->plan.total : max_total,
                              .value_cost = rd_plan_cost(&job->plan),
                              .request_bytes = daemons ? job->query.arena.heap_bytes : 0,
                              .in_order = kind == RD_READ,
                              .needs_rings = rd_job_needs_mapping(job),
                              .uploads = uploads,
                              .daemons = striping ? daemons : 0,
                              .threads = options->threads};
    rd_stripes stripes;
    if (!rd_stripes_init(&stripes, spread, penalties))
        return NULL;
    rd_split *split = calloc(1, sizeof *split + stripes.window * sizeof *split->routes);
    if (!split)
        return NULL;
    *split = (rd_split){
        .sources = routing->sources, .job = job, .stripes = stripes, .endless = job->plan.endless};
    job->overlapped = uploads;
    if (split->endless)
        rd_job_set_end(job, spread.total);
    return split;
}

static bool is_striped(const rd_split *split)
{
    return split->stripes.spread.daemons != 0;
}

static void aim(rd_split *split, rd_route *route, size_t daemon)
{
    route->subrequest.for_worker = split->stripes.spread.threads > 0;
    rd_route_begin(route, split->sources, daemon);
}

void rd_split_assign(rd_split *split)
{
    rd_time now = rd_now();
    rd_route *route = split->routes;
    rd_stripe stripe;
    for (; split->routes_in_use < split->stripes.window &&
           rd_stripes_take(&split->stripes, now, &stripe);
         split->routes_in_use++) {
        while (route->state != RD_ROUTE_FREE)
            route++;
        route->state = RD_ROUTE_FETCHING;
        route->lane = stripe.lane;
        route->subrequest.next = stripe.first;
        route->subrequest.end = stripe.end;
        aim(split, route,
            is_striped(split) ? rd_stripes_daemon(&split->stripes, stripe.lane, now)
                              : split->sources->daemons.failover.preferred);
    }
}

bool rd_split_finish(rd_split *split, rd_route *route)
{
    if (route->state == RD_ROUTE_FETCHING)
        rd_stripes_release(&split->stripes, route->lane);
    route->state = route->subrequest.blocks.first ? RD_ROUTE_UNREAD : RD_ROUTE_FREE;
    split->routes_in_use -= route->state == RD_ROUTE_FREE;
    rd_split_assign(split);
    return split->routes_in_use == 0;
}

/* ---- Timing ---- */

void rd_split_stop_clock(rd_split *split)
{
    split->stopped_at = rd_now();
}

void rd_split_start_clock(rd_split *split)
{
    if (split->stopped_at)
        split->stopped_ms += rd_now() - split->stopped_at;
    split->stopped_at = 0;
}

static rd_time read_clock(const rd_split *split, rd_time now)
{
    return (split->stopped_at ? split->stopped_at : now) - split->stopped_ms;
}

void rd_split_on_start(rd_split *split, rd_route *route)
{
    route->timed_from = read_clock(split, rd_now());
    route->timed_position = route->subrequest.next;
}

static void report_pace(rd_split *split, const rd_route *route)
{
    rd_stripes_on_values(&split->stripes, route->search.daemon,
                         route->subrequest.next - route->timed_position,
                         read_clock(split, rd_now()) - route->timed_from);
}

void rd_split_on_outcome(rd_split *split, const rd_route *route, rd_outcome outcome)
{
    if (!is_striped(split) || !route->on_daemon)
        return;
    if (outcome == RD_DONE) {
        report_pace(split, route);
        /* Later requests prefer it to a daemon that has only begun a stripe, and may be mute. */
        rd_failover_on_start(&split->sources->daemons.failover, route->search.daemon);
    } else if (outcome == RD_UNREACHED || outcome == RD_EXCLUDED) {
        rd_stripes_on_unreached(&split->stripes, route->search.daemon, rd_now());
    }
}

/* ---- Late stripes ---- */

typedef struct lateness {
    rd_time time;
    size_t daemon;
    rd_deadline deadline;
} lateness;

static bool is_on_daemon(const rd_route *route)
{
    return route->subrequest.source && route->on_daemon;
}

/* A read waits only for its next values. */
static bool is_awaited(const rd_split *split, const rd_route *route)
{
    return is_on_daemon(route) && (!split->stripes.spread.in_order ||
                                   route->subrequest.next <= split->job->sink.reader.position);
}

static lateness next_late(const rd_split *split, rd_time now)
{
    lateness first = {.time = RD_NEVER};
    if (!is_striped(split) || split->stopped_at)
        return first;
    const rd_route *end = split->routes + split->stripes.window;
    uint64_t busy = 0;
    for (const rd_route *route = split->routes; route < end; route++)
        busy |= is_on_daemon(route) ? UINT64_C(1) << route->search.daemon : 0;
    for (const rd_route *route = split->routes; route < end; route++) {
        if (!is_awaited(split, route))
            continue;
        size_t daemon = route->search.daemon;
        rd_deadline deadline = rd_stripes_deadline(&split->stripes, daemon, busy, now);
        rd_time began = route->timed_from + split->stopped_ms;
        if (deadline.patience < first.time - began)
            first = (lateness){began + deadline.patience, daemon, deadline};
    }
    return first;
}

rd_time rd_split_wake_time(const rd_split *split, rd_time now)
{
    return next_late(split, now).time;
}

bool rd_split_move_late(rd_split *split, rd_time now)
{
    rd_route *end = split->routes + split->stripes.window;
    for (rd_route *route = split->routes; is_striped(split) && route < end; route++)
        if (route->subrequest.call && !rd_call_is_owed(route->subrequest.call)) {
            /* Its ring is full, so it is the daemon that waits. */
            report_pace(split, route);
            rd_split_on_start(split, route);
        }

    const lateness late = next_late(split, now);
    if (late.time > now)
        return false;
    rd_stripes_on_late(&split->stripes, late.daemon, &late.deadline, now);
    size_t turn = 0;
    for (rd_route *route = split->routes; route < end; route++)
        if (is_on_daemon(route) && route->search.daemon == late.daemon) {
            rd_subrequest_cancel(&route->subrequest);
            aim(split, route, rd_stripes_share(late.deadline.takers, turn++));
        }
    return true;
}
