#include "daemon/backend/curand/fill.h"

#include <sys/param.h>

static uint32_t piece_values(const rd_curand_fill *fill)
{
    return (fill->platform == &rd_curand_cpu ? RD_CURAND_CPU_PIECE_ELEMENTS
                                             : RD_CURAND_PIECE_ELEMENTS) /
           fill->generator->settings.dims;
}

static void advance(rd_curand_generator *generator, rd_curand_kind kind, uint64_t count)
{
    generator->position += count;
    generator->digest = rd_digest_extend(generator->digest, kind, count);
    generator->spare.kind = RD_NO_KIND;
}

/* Leaves count values in the workspace. The spare of another kind is dropped, as a cuRAND program
 * drops the value that it asks for to make its count even. */
static randd_status generate(const rd_curand_fill *fill, rd_curand_kind kind,
                             const rd_curand_call *call, uint32_t count, rd_error *error)
{
    rd_curand_generator *generator = fill->generator;
    char *raw = fill->workspace->raw;
    bool has_spare = count % 2 && rd_curand_makes_pairs(generator->settings.engine, kind);
    if (rd_curand_generate(fill->api, generator, kind, call, raw, count + has_spare, error) !=
        RANDD_OK)
        return error->status;
    advance(generator, kind, count);
    if (!has_spare)
        return RANDD_OK;
    size_t bytes = kind == RD_KIND_NORMAL_F32 || kind == RD_KIND_LOGNORMAL_F32 ? 4 : 8;
    generator->spare.kind = kind;
    generator->spare.mean = call->mean;
    generator->spare.stddev = call->stddev;
    return fill->platform->copy(fill->workspace, &generator->spare.bytes, raw + count * bytes,
                                bytes, true, error);
}

/* Makes up to a piece of the values before end, by the calls of the history and then by the
 * request's own. */
static randd_status discard(const rd_curand_fill *fill, uint64_t end, rd_error *error)
{
    const rd_curand_sequence *sequence = fill->sequence;
    rd_curand_generator *generator = fill->generator;
    for (uint64_t work = 0; generator->position < end && work < piece_values(fill);) {
        rd_curand_kind kind = sequence->kind;
        uint64_t count = end - generator->position;
        if (generator->position < sequence->origin) {
            kind = rd_history_kind_at(sequence->history, generator->position, &count);
            count = MIN(count, sequence->origin - generator->position);
        }
        count = MIN(count, piece_values(fill));
        work += count + RD_CURAND_CALL_VALUES;
        const rd_curand_call any = {
            .stddev = 1, .lambda = kind == RD_KIND_LARGE_POISSON ? RD_CURAND_LARGE_LAMBDA : 1};
        /* The request may want the spare of a call of its own kind. */
        const rd_curand_call *call = kind == sequence->kind ? &sequence->call : &any;
        if (generator->spare.kind == kind)
            advance(generator, kind, 1);
        else if (generate(fill, kind, call, (uint32_t)count, error) != RANDD_OK)
            return error->status;
    }
    return fill->platform->wait(fill->workspace, error);
}

/* Leaves count values in the workspace, as the client gets them, at *values. */
static randd_status interleave(const rd_curand_fill *fill, uint32_t count, const char **values,
                               rd_error *error)
{
    const rd_plan *plan = fill->job->plan;
    bool is_wide = rd_dtype_bytes(plan->dtype) == 8;
    rd_curand_layout layout = {
        .count = count,
        .dims = plan->dims,
        .raw_is_wide = is_wide && fill->sequence->call.function != RD_GENERATE_POISSON,
        .is_wide = is_wide,
    };
    if (layout.dims == 1 && layout.raw_is_wide == layout.is_wide) {
        *values = fill->workspace->raw;
        return RANDD_OK;
    }
    *values = fill->workspace->interleaved;
    return fill->platform->interleave(fill->workspace, layout, error);
}

static randd_status deliver(const rd_curand_fill *fill, const void *values, uint64_t count,
                            rd_error *error)
{
    const rd_fill_job *job = fill->job;
    size_t value_bytes = job->plan->value_bytes;
    if (fill->platform->copy(fill->workspace, (char *)job->out + job->turn->done * value_bytes,
                             values, count * value_bytes, job->memory == RD_MEMORY_PAGEABLE,
                             error) != RANDD_OK)
        return error->status;
    return rd_piece_done(job, count);
}

randd_status rd_curand_fill_piece(const rd_curand_fill *fill, rd_error *error)
{
    const rd_fill_job *job = fill->job;
    const rd_curand_sequence *sequence = fill->sequence;
    rd_curand_generator *generator = fill->generator;
    uint64_t next = rd_curand_next_value(job);
    if (generator->position < next && discard(fill, next, error) != RANDD_OK)
        return error->status;
    if (generator->position < next)
        return RANDD_AGAIN;
    if (generator->spare.kind == sequence->kind) {
        advance(generator, sequence->kind, 1);
        randd_status status = deliver(fill, &generator->spare.bytes, 1, error);
        if (status != RANDD_AGAIN)
            return status;
    }
    uint32_t count = (uint32_t)MIN(job->count - job->turn->done, piece_values(fill));
    const char *values = NULL;
    if (generate(fill, sequence->kind, &sequence->call, count, error) != RANDD_OK ||
        interleave(fill, count, &values, error) != RANDD_OK)
        return error->status;
    return deliver(fill, values, count, error);
}
