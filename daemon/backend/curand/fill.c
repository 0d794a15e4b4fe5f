#include "daemon/backend/curand/reading.h"

#include <pthread.h>

/* For the whole process, like the state in libcurand that it guards. Tickets keep a long seek from
 * taking the lock straight back. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned next_ticket, serving;
} mt19937_turns = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0, 0};

static void note_progress(const rd_task *task)
{
    if (task && task->progress)
        atomic_fetch_add(task->progress, 1);
}

void rd_curand_lock(rd_engine_id engine, const rd_task *task)
{
    if (engine != RD_CURAND_MT19937)
        return;
    pthread_mutex_lock(&mt19937_turns.lock);
    unsigned ticket = mt19937_turns.next_ticket++;
    while (mt19937_turns.serving != ticket) {
        pthread_cond_wait(&mt19937_turns.changed, &mt19937_turns.lock);
        note_progress(task);
    }
    pthread_mutex_unlock(&mt19937_turns.lock);
}

void rd_curand_unlock(rd_engine_id engine)
{
    if (engine != RD_CURAND_MT19937)
        return;
    pthread_mutex_lock(&mt19937_turns.lock);
    mt19937_turns.serving++;
    pthread_cond_broadcast(&mt19937_turns.changed);
    pthread_mutex_unlock(&mt19937_turns.lock);
}

/* Leaves count values in the workspace, as the client gets them, at *values. */
static randd_status arrange(const rd_curand_reading *reading, uint32_t count, const char **values,
                            rd_error *error)
{
    const rd_curand_sequence *sequence = &reading->generator->sequence;
    bool is_wide = rd_dtype_bytes(sequence->dtype) == 8;
    rd_curand_layout layout = {
        .count = count,
        .dims = sequence->dims,
        .raw_is_wide = is_wide && sequence->call.function != RD_LIBRARY_POISSON,
        .is_wide = is_wide,
    };
    if (layout.dims == 1 && layout.raw_is_wide == layout.is_wide) {
        *values = reading->workspace->raw;
        return RANDD_OK;
    }
    *values = reading->workspace->arranged;
    return reading->platform->arrange(reading->workspace, layout, error);
}

/* Copies to the task's memory those of the values from start to end - 1 that it asks for. */
static randd_status deliver(const rd_curand_reading *reading, const char *values, uint64_t start,
                            uint64_t end, rd_error *error)
{
    const rd_task *task = reading->task;
    size_t value_bytes = task->plan->value_bytes;
    uint64_t first = task->plan->offset + task->first;
    uint64_t from = start > first ? start : first;
    uint64_t to = end < first + task->count ? end : first + task->count;
    return reading->platform->copy(reading->workspace,
                                   (char *)task->out + (from - first) * value_bytes,
                                   values + (from - start) * value_bytes, (to - from) * value_bytes,
                                   task->memory == RD_MEMORY_PAGEABLE, error);
}

/* Makes the next values, up to a piece of them, for a task that wants first to end - 1. */
static randd_status read_piece(const rd_curand_reading *reading, uint64_t first, uint64_t end,
                               rd_error *error)
{
    rd_curand_generator *generator = reading->generator;
    uint64_t start = generator->position;
    uint64_t rest = end - start + (end - start) % rd_curand_grain(generator->sequence.engine);
    uint32_t most = RD_CURAND_PIECE_ELEMENTS / generator->sequence.dims;
    uint32_t count = rest < most ? (uint32_t)rest : most;

    randd_status status =
        rd_curand_generate(reading->api, generator, reading->workspace->raw, count, error);
    if (status != RANDD_OK)
        return status;
    if (generator->position <= first)
        return reading->platform->wait(reading->workspace, error);

    const char *values = NULL;
    status = arrange(reading, count, &values, error);
    if (status == RANDD_OK)
        status = deliver(reading, values, start, generator->position, error);
    if (status != RANDD_OK || generator->position <= end)
        return status;
    size_t value_bytes = reading->task->plan->value_bytes;
    generator->has_spare = true;
    return reading->platform->copy(reading->workspace, &generator->spare,
                                   values + (count - 1) * value_bytes, value_bytes, true, error);
}

randd_status rd_curand_read(const rd_curand_reading *reading, rd_error *error)
{
    const rd_task *task = reading->task;
    rd_curand_generator *generator = reading->generator;
    uint64_t first = task->plan->offset + task->first;
    uint64_t end = first + task->count;
    uint64_t start = generator->position;

    randd_status status = RANDD_OK;
    if (first < start)
        status = deliver(reading, (const char *)&generator->spare, first, first + 1, error);
    else
        generator->has_spare = false;
    while (status == RANDD_OK && generator->position < end) {
        if (task->cancelled && atomic_load(task->cancelled))
            return rd_fail(error, RANDD_ERR_CANCELLED, "the request was cancelled");
        if (reading->may_pause && generator->position > start && generator->position < first)
            return rd_fail(error, RANDD_AGAIN, "the seek has further to go");
        rd_curand_lock(generator->sequence.engine, task);
        status = read_piece(reading, first, end, error);
        rd_curand_unlock(generator->sequence.engine);
        note_progress(task);
    }
    return status;
}
