#include "client/lib/sources/job.h"

#include "client/lib/sources/check.h"
#include "proto/slices.h"

#include <inttypes.h>
#include <sys/param.h>

enum {
    GUESSED_VALUE_BYTES = 8
};

/* Only a plan gives the total of such a request, and the slices that a piece needs. */
static bool needs_plan(const rd_query *query)
{
    const randd_request *request = &query->request;
    return query->per_value || request->axes || request->stream_ids || request->stream_id_count;
}

/* Values would replace elements that are still to be read, or are read again after a failover. */
static randd_status check_apart(const rd_target *target, const rd_plan *plan, rd_error *error)
{
    uintptr_t out = (uintptr_t)target->out;
    size_t bytes = MIN(plan->total, target->capacity / plan->value_bytes) * plan->value_bytes;
    for (size_t array = 0; bytes > 0 && array < RD_MAX_ARRAYS; array++) {
        const rd_slice slice = rd_slice_of(plan, array, plan->held);
        uintptr_t start = (uintptr_t)slice.data;
        if (slice.bytes > 0 && start < out + bytes && out < start + slice.bytes)
            return rd_fail(error, RANDD_ERR_INVALID,
                           "%s overlaps the buffer for the values; give a copy of it",
                           array == RD_ID_ARRAY ? "stream_ids"
                                                : plan->distribution->parameters[array].name);
    }
    return RANDD_OK;
}

static randd_status plan_now(rd_job *job, rd_isa isa, size_t threads, rd_error *error)
{
    job->planned = rd_plan_init(&job->plan, &job->query.request, error) == RANDD_OK;
    if (!job->planned)
        return error->status;
    job->query.total = job->plan.total;
    if (job->sink.target.kind == RD_FILL &&
        check_apart(&job->sink.target, &job->plan, error) != RANDD_OK)
        return error->status;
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
