#include "daemon/workers/costs.h"

#include "core/clock.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    ENTRIES_LOG2 = 12,
    TRIAL_LENGTH = 3, /* the best counts, since the first may find cold caches or load a kernel */
    USES_BEFORE_FIRST_TRIAL = 3,
    MIN_USES_BETWEEN_TRIALS = 48,
    TIME_PER_TIME_LOST = 50, /* so trials cost 2% */
    SMOOTHING = 4,
    LONG_ROW_VALUES = 1 << 16,
    STAGING_TRIAL_S = 2
};

/* Costs are in nanoseconds a byte, and 0 until measured. */
typedef struct {
    uint64_t kind;
    double cost[2]; /* by on_gpu */
    uint64_t uses;  /* since the last trial */
    unsigned trials_left;
    bool trial_on_gpu, trial_has_cost;
    double staging_cost;
    uint64_t staged_at;
    uint64_t idle_spell; /* in which the GPU's cost was measured */
} entry;

struct rd_costs {
    pthread_mutex_t lock;
    bool was_busy;
    uint64_t idle_spell; /* counts the times that the GPU has become idle */
    entry entries[1 << ENTRIES_LOG2];
};

rd_costs *rd_costs_new(void)
{
    rd_costs *costs = calloc(1, sizeof *costs);
    if (costs)
        pthread_mutex_init(&costs->lock, NULL);
    return costs;
}

void rd_costs_free(rd_costs *costs)
{
    if (costs)
        pthread_mutex_destroy(&costs->lock);
    free(costs);
}

static uint64_t bit_length(uint64_t number)
{
    return number ? 64 - (uint64_t)__builtin_clzll(number) : 0;
}

/* A hash of what bears on the cost of a byte. Sizes count to within a factor of two. */
static uint64_t kind_of(rd_work_shape work)
{
    const rd_plan *plan = work.plan;
    const uint64_t traits[] = {plan->catalogue_index,
                               plan->choice.variant,
                               plan->dtype,
                               plan->engine->id,
                               plan->per_value,
                               plan->layout.ids != NULL,
                               plan->layout.step_count != 0,
                               bit_length(plan->dims),
                               bit_length(plan->choice.table_bytes),
                               bit_length(plan->total > plan->layout.row_values
                                              ? MIN(plan->layout.row_values, LONG_ROW_VALUES)
                                              : LONG_ROW_VALUES),
                               bit_length(work.bytes - 1),
                               work.in_ring,
                               work.gpu_is_busy};
    uint64_t hash = 0;
    for (size_t i = 0; i < sizeof traits / sizeof *traits; i++)
        hash = ((hash ^ hash >> 32) + traits[i] + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return hash | 1;
}

/* Takes the lock. A kind displaces the one that had its place. */
static entry *lock_entry(rd_costs *costs, uint64_t kind)
{
    entry *found = &costs->entries[kind >> (64 - ENTRIES_LOG2)];
    pthread_mutex_lock(&costs->lock);
    if (found->kind != kind)
        *found = (entry){.kind = kind};
    return found;
}

static bool is_gpu_best(const entry *known, bool guess_gpu)
{
    double cpu = known->cost[false], gpu = known->cost[true];
    if (cpu == 0 && gpu == 0)
        return guess_gpu;
    return cpu == 0 || (gpu != 0 && gpu < cpu);
}

static bool is_trial_due(const entry *known, bool best)
{
    double cost = known->cost[best], other = known->cost[!best];
    if (other == 0)
        return cost != 0 && known->uses >= USES_BEFORE_FIRST_TRIAL;
    return known->uses >= MIN_USES_BETWEEN_TRIALS &&
           (double)known->uses * cost >= TIME_PER_TIME_LOST * TRIAL_LENGTH * (other - cost);
}

static rd_ticket choose(entry *known, rd_work_shape work, bool guess_gpu)
{
    double cpu_time = known->cost[false] * (double)work.bytes;
    if (work.gpu_is_busy && cpu_time != 0 && cpu_time <= (double)work.gpu_wait)
        return (rd_ticket){.on_gpu = false};
    bool best = is_gpu_best(known, guess_gpu);
    if (known->trials_left == 0 && is_trial_due(known, best)) {
        known->uses = 0;
        known->trials_left = TRIAL_LENGTH;
        known->trial_on_gpu = !best;
        known->trial_has_cost = false;
    }
    if (known->trials_left != 0) {
        known->trials_left--;
        return (rd_ticket){.on_gpu = known->trial_on_gpu, .is_trial = true};
    }
    known->uses++;
    return (rd_ticket){.on_gpu = best};
}

/* Work done just after a job started was taken for work on an idle GPU. Its cost would put off
 * the next trial for long. */
static void forget_last_idle_spell(rd_costs *costs, entry *known, bool is_busy)
{
    costs->idle_spell += costs->was_busy && !is_busy;
    costs->was_busy = is_busy;
    if (!is_busy && known->idle_spell != costs->idle_spell)
        known->cost[true] = 0;
    known->idle_spell = costs->idle_spell;
}

rd_ticket rd_costs_choose(rd_costs *costs, rd_work_shape work, bool guess_gpu)
{
    entry *known = lock_entry(costs, kind_of(work));
    forget_last_idle_spell(costs, known, work.gpu_is_busy);
    rd_ticket ticket = choose(known, work, guess_gpu);
    ticket.kind = known->kind;
    ticket.expected = known->cost[ticket.on_gpu];
    pthread_mutex_unlock(&costs->lock);
    return ticket;
}

/* Chance can make work slow but not quick, so a great fall is believed at once and a rise slowly.
 */
static double updated(double cost, double measured)
{
    if (cost == 0 || measured < cost / 2)
        return measured;
    return cost + (MIN(measured, 2 * cost) - cost) / SMOOTHING;
}

static double per_byte(uint64_t nanoseconds, uint64_t bytes)
{
    return (double)MAX(nanoseconds, 1) / (double)bytes;
}

void rd_costs_record(rd_costs *costs, rd_ticket ticket, uint64_t bytes, uint64_t nanoseconds)
{
    double measured = per_byte(nanoseconds, bytes);
    entry *known = lock_entry(costs, ticket.kind);
    double *cost = &known->cost[ticket.on_gpu];
    if (ticket.is_trial && ticket.on_gpu == known->trial_on_gpu) {
        *cost = known->trial_has_cost ? MIN(*cost, measured) : measured;
        known->trial_has_cost = true;
    } else {
        *cost = updated(*cost, measured);
    }
    pthread_mutex_unlock(&costs->lock);
}

bool rd_costs_favour_staging(rd_costs *costs, rd_ticket ticket, uint64_t now)
{
    const entry *known = lock_entry(costs, ticket.kind);
    bool favoured = known->cost[false] == 0 || known->staging_cost <= known->cost[false] ||
                    now >= known->staged_at + STAGING_TRIAL_S * RD_SECOND;
    pthread_mutex_unlock(&costs->lock);
    return favoured;
}

void rd_costs_record_staging(rd_costs *costs, rd_ticket ticket, uint64_t bytes,
                             uint64_t nanoseconds, uint64_t now)
{
    entry *known = lock_entry(costs, ticket.kind);
    /* The first launch of a kernel loads it, so alone it cannot turn staging off. */
    if (known->staged_at != 0)
        known->staging_cost = updated(known->staging_cost, per_byte(nanoseconds, bytes));
    known->staged_at = now;
    pthread_mutex_unlock(&costs->lock);
}
