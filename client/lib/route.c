#include "client/lib/route.h"

void rd_sources_init(rd_sources *sources, const randd_options *options, rd_tls *tls,
                     rd_servers *servers)
{
    sources->daemons =
        (rd_daemons){options, tls, servers, .failover.timeout_ms = options->failover_timeout_ms};
    rd_cpu_source_init(&sources->cpu);
    rd_pool_init(&sources->pool, &sources->daemons, &sources->cpu);
    rd_run_queue_init(&sources->run_queue);
    TAILQ_INIT(&sources->retrying);
}

void rd_sources_reset(rd_sources *sources, bool inherited)
{
    rd_pool_reset(&sources->pool, inherited);
    rd_daemons_disconnect(&sources->daemons, inherited);
}

void rd_routing_plan(rd_routing *routing, rd_job *job)
{
    const rd_servers *servers = routing->sources->daemons.servers;
    rd_error *refusal = routing->local_refusal;
    refusal->status = RANDD_OK;
    rd_job_plan(job, servers->has_local, refusal);
    if (job->planned)
        rd_cpu_source_check(&routing->sources->cpu, job, refusal);
    const rd_question *question = job->sink.target.question;
    bool local =
        servers->has_local && refusal->status == RANDD_OK && !(question && question->feature);
    uint64_t daemons = rd_job_needs_mapping(job) ? servers->on_unix : servers->all;
    routing->candidates = (rd_candidates){
        .daemons = local ? servers->before_local : daemons,
        .local = local,
        .small = job->sink.target.kind >= RD_SHAPE && job->expected_bytes <= RD_SMALL_BYTES &&
                 job->transport == RANDD_TRANSPORT_AUTO,
        .invalid = refusal->status != RANDD_OK && refusal->status != RANDD_ERR_UNSUPPORTED};
}

void rd_route_begin(rd_route *route, rd_sources *sources, size_t daemon)
{
    rd_search_begin(&route->search, &sources->daemons.failover, daemon);
    rd_subrequest_enqueue(&route->subrequest, &sources->run_queue.pending);
}

static void explain_no_source(const rd_route *route, const rd_routing *routing)
{
    const rd_servers *servers = routing->sources->daemons.servers;
    const rd_job *job = route->subrequest.job;
    const rd_error *refusal = routing->local_refusal;
    uint64_t daemons = routing->candidates.daemons;
    rd_error *error = routing->error;
    rd_error summary;
    rd_servers_summarize(servers, daemons, &summary);
    bool only_local_answered = servers->has_local && !job->sink.started &&
                               !route->search.rejected && refusal->status != RANDD_OK;
    if (!daemons && rd_job_needs_mapping(job))
        rd_error_set(error, RANDD_ERR_UNSUPPORTED,
                     "%s memory needs a daemon on a Unix socket, and none is listed",
                     job->transport == RANDD_TRANSPORT_DEVICE ? "GPU" : "shared");
    else if (only_local_answered && daemons && refusal->status == RANDD_ERR_UNSUPPORTED)
        rd_error_set(error, refusal->status, "%s (%s)", refusal->message, summary.message);
    else if (only_local_answered)
        *error = *refusal;
    else
        rd_error_set(error, summary.status, "%s: %s",
                     route->search.lost ? "lost the server, and found no other" : "cannot connect",
                     summary.message);
}

/* Whether the daemons were too old for a request that this library's catalogue refuses. */
static bool is_wrong_for_a_later_daemon(const rd_routing *routing, const rd_job *job)
{
    return routing->error->status == RANDD_ERR_UNSUPPORTED && !job->planned &&
           routing->local_refusal->status != RANDD_OK;
}

bool rd_route_start(rd_route *route, const rd_routing *routing)
{
    rd_sources *sources = routing->sources;
    rd_subrequest *subrequest = &route->subrequest;
    rd_source *source = NULL;
    /* Reading the clock would slow a small request. */
    rd_decision decision = rd_candidates_prefer_local(&routing->candidates)
                               ? RD_USE_LOCAL
                               : rd_search_next(&route->search, &sources->daemons.failover,
                                                &routing->candidates, rd_now());
    route->on_daemon = decision == RD_USE_DAEMON;
    route->started_at = subrequest->next;
    switch (decision) {
    case RD_USE_DAEMON:
        source = rd_daemons_connect(&sources->daemons, route->search.daemon);
        if (!source)
            rd_error_set(routing->error, RANDD_ERR_NO_MEMORY, "out of memory");
        break;
    case RD_USE_LOCAL:
    case RD_FALL_BACK:
        rd_sink_record_failover(&subrequest->job->sink, false, decision == RD_FALL_BACK);
        source = &sources->cpu.source;
        break;
    case RD_RETRY:
        rd_subrequest_enqueue(subrequest, &sources->retrying);
        return true;
    case RD_GIVE_UP:
        if (!route->search.excluded)
            explain_no_source(route, routing);
        else if (is_wrong_for_a_later_daemon(routing, subrequest->job))
            *routing->error = *routing->local_refusal;
        break;
    }
    if (source)
        rd_subrequest_start(subrequest, source);
    return source != NULL;
}

bool rd_route_delegate(rd_route *route, const rd_routing *routing)
{
    if (rd_pool_start(&routing->sources->pool, &route->subrequest, route->lane,
                      route->on_daemon ? route->search.daemon : RD_LOCAL))
        return true;
    route->subrequest.for_worker = false;
    return rd_route_start(route, routing);
}

static void leave_daemon(rd_route *route, const rd_routing *routing, rd_outcome outcome)
{
    rd_servers *servers = routing->sources->daemons.servers;
    const rd_error *cause = &route->subrequest.error;
    rd_servers_set_error(servers, route->search.daemon, cause);
    if (outcome == RD_EXCLUDED)
        rd_error_set(routing->error, cause->status, "%s: %s",
                     servers->daemons[route->search.daemon].text, cause->message);
    if (route->subrequest.next != route->started_at)
        rd_search_on_values(&route->search);
    bool failed_over = rd_search_leave(&route->search, outcome, cause->status);
    rd_sink_record_failover(&route->subrequest.job->sink, failed_over, false);
}

/* False, with the error set, if the daemon may have acted on a question that is sent only once. */
static bool may_repeat(const rd_route *route, const rd_routing *routing)
{
    const rd_question *question = route->subrequest.job->sink.target.question;
    if (!question || !question->once || !question->sent)
        return true;
    const rd_error *cause = &route->subrequest.error;
    rd_error_set(routing->error, cause->status, "%s was asked, and may or may not have acted: %s",
                 routing->sources->daemons.servers->daemons[route->search.daemon].text,
                 cause->message);
    return false;
}

bool rd_route_leave(rd_route *route, const rd_routing *routing, rd_outcome outcome)
{
    rd_subrequest *subrequest = &route->subrequest;
    /* The pieces of a GPU array that have come stay with their connection. */
    if (subrequest->job->sink.target.kind == RD_DEVICE_FILL && subrequest->next != subrequest->end)
        subrequest->next = 0;
    switch (outcome) {
    case RD_FAILED:
        *routing->error = subrequest->error;
        return false;
    case RD_LOST:
    case RD_UNREACHED:
    case RD_EXCLUDED:
        if (!may_repeat(route, routing))
            return false;
        leave_daemon(route, routing, outcome);
        break;
    case RD_RETURNED:
        /* The caller's own connection has the last word. It may have been lost in the meantime. */
        subrequest->for_worker = false;
        if (!route->search.lost)
            rd_search_begin(&route->search, &routing->sources->daemons.failover,
                            route->search.daemon);
        break;
    case RD_DONE:
        /* It may have been only a piece. */
        rd_search_on_values(&route->search);
        break;
    case RD_NO_OUTCOME:
    case RD_READY:
        break;
    }
    return true;
}
