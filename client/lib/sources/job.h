/* What the subrequests of a transfer share: the request, what this library knows of it, and the
 * sink for its values. */
#ifndef RD_CLIENT_SOURCES_JOB_H
#define RD_CLIENT_SOURCES_JOB_H

#include "client/lib/sinks/sink.h"
#include "client/lib/wire/query.h"
#include "core/cost.h"
#include "core/cpu/generate.h"

typedef struct rd_job {
    randd_transport transport; /* the one that is required, or AUTO */
    bool planned;              /* whether this library's own catalogue has accepted the request */
    bool overlapped;           /* several of its pieces are on their way at once */
    uint64_t expected_bytes;   /* a guess, unless planned */
    rd_sink sink;
    rd_query query;
    rd_plan plan; /* not set unless planned */
} rd_job;

/* job must be zeroed up to query.storage, and must not move. Release it even after a failure.
 * One with a box or arrays is planned now, and its arrays are checked, so that a bad element is
 * refused before any value is made. Errors: those of rd_query_init and rd_plan_init. */
randd_status rd_job_init(rd_job *job, const rd_target *target, const randd_request *request,
                         const randd_options *options, rd_isa isa, rd_error *error);
/* Checks the request against this library's catalogue, and sets refusal if it fails. */
void rd_job_plan(rd_job *job, bool local_is_listed, rd_error *refusal);
/* Sets the capacity of a device fill, which is not known at first. Errors: LIMIT. */
randd_status rd_job_size_array(rd_job *job, size_t value_bytes, rd_error *error);
/* Turns a planned, endless job into one for total values, whose parts can have ends. */
void rd_job_set_end(rd_job *job, uint64_t total);
void rd_job_release(rd_job *job);

/* Whether it goes to a daemon in pieces. */
static inline bool rd_job_has_arrays(const rd_job *job)
{
    return job->planned && rd_plan_has_arrays(&job->plan);
}

static inline bool rd_job_needs_mapping(const rd_job *job)
{
    return job->transport == RANDD_TRANSPORT_SHM || job->transport == RANDD_TRANSPORT_DEVICE;
}

#endif
