#include "client/lib/sources/job.h"

#include "client/lib/sources/check.h"

#include <inttypes.h>

enum {
    GUESSED_VALUE_BYTES = 8
};

/* Only a plan gives the total of such a request, and the slices that a piece needs. */
static bool needs_plan(const rd_query *query)
{
    const randd_request *request = &query->request;
    return query->per_value || request->axes || request->stream_ids || request->stream_id_count;
}

static randd_status plan_now(rd_job *job, rd_isa isa, size_t threads, rd_error *error)
{
    job->planned = rd_plan_init(&job->plan, &job->query.request, error) == RANDD_OK;
    if (!job->planned)
        return error->status;
    job->query.total = job->plan.total;
    return rd_check_arrays_on_threads(&job->plan, isa, threads, error);
}

randd_status rd_job_init(rd_job *job, const rd_target *target, const randd_request *request,
                         const randd_options *options, rd_isa isa, rd_error *error)
{
    randd_transport transport = options->transport;
    job->sink.target = *target;
    job->transport = target->kind == RD_DEVICE_FILL ? RANDD_TRANSPORT_DEVICE : transport;
    if (target->kind <= RD_SHAPE && transport == RANDD_TRANSPORT_SHM)
        job->transport = RANDD_TRANSPORT_SOCKET;
    if (target->kind < RD_SHAPE)
        return RANDD_OK;
    if (rd_query_init(&job->query, request, target->kind == RD_SHAPE, error) != RANDD_OK ||
        (needs_plan(&job->query) && plan_now(job, isa, options->threads, error) != RANDD_OK))
        return error->status;
    job->sink.total = target->kind == RD_SHAPE ? 0 : job->query.total;
    if (job->query.message.endless && target->kind != RD_READ && target->kind != RD_SHAPE)
        return rd_fail(error, RANDD_ERR_INVALID, "an endless request can only be read in blocks");
    return RANDD_OK;
}

void rd_job_plan(rd_job *job, bool local_is_listed, rd_error *refusal)
{
    const rd_target *target = &job->sink.target;
    /* Planning would only slow a small fill that must go to a daemon. */
    bool small_fill = target->kind == RD_FILL && target->capacity <= RD_SMALL_BYTES;
    if (!job->planned && target->kind >= RD_SHAPE && (local_is_listed || !small_fill))
        job->planned = rd_plan_init(&job->plan, &job->query.request, refusal) == RANDD_OK;
    size_t value_bytes = job->planned ? job->plan.value_bytes : GUESSED_VALUE_BYTES;
    if (__builtin_mul_overflow(job->sink.total, value_bytes, &job->expected_bytes))
        job->expected_bytes = UINT64_MAX;
}

randd_status rd_job_size_array(rd_job *job, size_t value_bytes, rd_error *error)
{
    if (job->sink.total > PTRDIFF_MAX / value_bytes)
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "%" PRIu64 " values of %zu bytes cannot fit in GPU memory", job->sink.total,
                       value_bytes);
    job->sink.target.capacity = job->sink.total * value_bytes;
    return RANDD_OK;
}

void rd_job_set_end(rd_job *job, uint64_t total)
{
    job->plan.endless = false;
    job->query.message.endless = false;
    job->query.message.count = job->query.total = job->sink.total = total;
}

void rd_job_release(rd_job *job)
{
    rd_reader_close(&job->sink.reader);
    if (job->planned)
        rd_plan_release(&job->plan);
    rd_query_release(&job->query);
}
