#include "daemon/backend/curand/fill.h"

#include <pthread.h>

/* This lock is process-wide, like the state in libcurand that it guards. Tickets keep a long seek
 * from taking it straight back. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned next_ticket, serving;
} mt19937_tickets = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0};

static void note_progress(const rd_fill_job *job)
{
    if (job && job->progress)
        atomic_fetch_add(job->progress, 1);
}

void rd_curand_lock(rd_engine_id engine, const rd_fill_job *job)
{
    if (engine != RD_CURAND_MT19937)
        return;
    pthread_mutex_lock(&mt19937_tickets.lock);
    unsigned ticket = mt19937_tickets.next_ticket++;
    while (mt19937_tickets.serving != ticket) {
        pthread_cond_wait(&mt19937_tickets.changed, &mt19937_tickets.lock);
        note_progress(job);
    }
    pthread_mutex_unlock(&mt19937_tickets.lock);
}

void rd_curand_unlock(rd_engine_id engine)
{
    if (engine != RD_CURAND_MT19937)
        return;
    pthread_mutex_lock(&mt19937_tickets.lock);
    mt19937_tickets.serving++;
    pthread_cond_broadcast(&mt19937_tickets.changed);
    pthread_mutex_unlock(&mt19937_tickets.lock);
}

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
static randd_status fill_piece(const rd_curand_fill *fill, uint64_t first, uint64_t end,
                               rd_error *error)
{
    rd_curand_generator *generator = fill->generator;
    uint64_t start = generator->position;
    uint64_t rest = end - start + (end - start) % rd_curand_granularity(generator->sequence.engine);
    uint32_t limit = RD_CURAND_PIECE_ELEMENTS / generator->sequence.dims;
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

randd_status rd_curand_fill_run(const rd_curand_fill *fill, rd_error *error)
{
    const rd_fill_job *job = fill->job;
    rd_curand_generator *generator = fill->generator;
    uint64_t first = job->plan->offset + job->first;
    uint64_t end = first + job->count;
    uint64_t start = generator->position;

    randd_status status = RANDD_OK;
    if (first < start)
        status = deliver(fill, (const char *)&generator->spare, first, first + 1, error);
    else
        generator->has_spare = false;
    while (status == RANDD_OK && generator->position < end) {
        if (job->cancelled && atomic_load(job->cancelled))
            return rd_fail(error, RANDD_ERR_CANCELLED, "the request was cancelled");
        if (fill->may_pause && generator->position > start && generator->position < first)
            return rd_fail(error, RANDD_AGAIN, "the seek has further to go");
        rd_curand_lock(generator->sequence.engine, job);
        status = fill_piece(fill, first, end, error);
        rd_curand_unlock(generator->sequence.engine);
        note_progress(job);
    }
    return status;
}
