#include "daemon/backend/curand/fill.h"

/* Leaves count values in the workspace, as the client gets them, at *values. */
static randd_status interleave(const rd_curand_fill *fill, uint32_t count, const char **values,
                               rd_error *error)
{
    const rd_curand_sequence *sequence = &fill->generator->sequence;
    bool is_wide = rd_dtype_bytes(sequence->dtype) == 8;
    rd_curand_layout layout = {
        .count = count,
        .dims = sequence->dims,
        .raw_is_wide = is_wide && sequence->call.function != RD_GENERATE_POISSON,
        .is_wide = is_wide,
    };
    if (layout.dims == 1 && layout.raw_is_wide == layout.is_wide) {
        *values = fill->workspace->raw;
        return RANDD_OK;
    }
    *values = fill->workspace->interleaved;
    return fill->platform->interleave(fill->workspace, layout, error);
}

/* values holds positions start to end - 1. Copies those that the job asks for to its memory. */
static randd_status deliver(const rd_curand_fill *fill, const char *values, uint64_t start,
                            uint64_t end, rd_error *error)
{
    const rd_fill_job *job = fill->job;
    size_t value_bytes = job->plan->value_bytes;
    uint64_t first = job->plan->offset + job->first;
    uint64_t from = start > first ? start : first;
    uint64_t to = end < first + job->count ? end : first + job->count;
    return fill->platform->copy(fill->workspace, (char *)job->out + (from - first) * value_bytes,
                                values + (from - start) * value_bytes, (to - from) * value_bytes,
                                job->memory == RD_MEMORY_PAGEABLE, error);
}

/* Makes the next values, up to a piece of them, for a job that wants first to end - 1. */
static randd_status generate(const rd_curand_fill *fill, uint64_t first, uint64_t end,
                             rd_error *error)
{
    rd_curand_generator *generator = fill->generator;
    uint64_t start = generator->position;
    uint64_t rest = end - start + (end - start) % rd_curand_granularity(generator->sequence.engine);
    uint32_t limit = (fill->platform == &rd_curand_cpu ? RD_CURAND_CPU_PIECE_ELEMENTS
                                                       : RD_CURAND_PIECE_ELEMENTS) /
                     generator->sequence.dims;
    uint32_t count = rest < limit ? (uint32_t)rest : limit;

    randd_status status =
        rd_curand_generate(fill->api, generator, fill->workspace->raw, count, error);
    if (status != RANDD_OK)
        return status;
    if (generator->position <= first)
        return fill->platform->wait(fill->workspace, error);

    const char *values = NULL;
    status = interleave(fill, count, &values, error);
    if (status == RANDD_OK)
        status = deliver(fill, values, start, generator->position, error);
    if (status != RANDD_OK || generator->position <= end)
        return status;
    size_t value_bytes = fill->job->plan->value_bytes;
    generator->has_spare = true;
    return fill->platform->copy(fill->workspace, &generator->spare,
                                values + (count - 1) * value_bytes, value_bytes, true, error);
}

randd_status rd_curand_fill_piece(const rd_curand_fill *fill, rd_error *error)
{
    const rd_fill_job *job = fill->job;
    rd_curand_generator *generator = fill->generator;
    uint64_t next = job->plan->offset + job->first + job->turn->done;
    uint64_t end = job->plan->offset + job->first + job->count;
    if ((next < generator->position &&
         deliver(fill, (const char *)&generator->spare, next, next + 1, error) != RANDD_OK) ||
        (generator->position < end && generate(fill, next, end, error) != RANDD_OK))
        return error->status;
    uint64_t reached = generator->position < end ? generator->position : end;
    return rd_piece_done(job, reached > next ? reached - next : 0);
}
