#include "client/lib/sources/pool.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    REDIAL_MS = 2000 /* after a daemon has refused a worker */
};

typedef struct rd_pool_member {
    rd_worker *worker;
    rd_time refused_until[RD_LOCAL + 1];
} member;

/* Gives the owner what its task has fetched, frees the task, and returns the outcome. */
static rd_outcome harvest(rd_pool *pool, rd_task *task)
{
    rd_subrequest *owner = task->owner;
    const rd_sink *sink = &task->job.sink;
    rd_outcome outcome = task->subrequest.outcome;
    uint64_t count = task->subrequest.next - owner->next;
    owner->error = task->subrequest.error;
    if (count > 0 && rd_subrequest_accept(owner, &sink->reply.shown) != RANDD_OK) {
        outcome = RD_FAILED;
    } else if (count > 0) {
        rd_block_queue_shorten(&owner->blocks, count);
        rd_subrequest_advance(owner, count);
    }
    owner->task = NULL;
    pool->task_count--;
    free(task);
    return outcome;
}

static void cancel(rd_subrequest *subrequest)
{
    rd_pool *pool = (rd_pool *)subrequest->source;
    rd_task_recall(&pool->mailbox, subrequest->task);
    harvest(pool, subrequest->task);
}

void rd_pool_init(rd_pool *pool, rd_daemons *daemons, const rd_cpu_source *cpu)
{
    *pool = (rd_pool){.source.cancel = cancel,
                      .daemons = daemons,
                      .cpu = cpu,
                      .mailbox = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                  TAILQ_HEAD_INITIALIZER(pool->mailbox.ended), -1}};
}

void rd_pool_reset(rd_pool *pool, bool inherited)
{
    /* First, because a child must not signal the parent's descriptor. */
    if (pool->mailbox.event_fd >= 0)
        close(pool->mailbox.event_fd);
    pool->mailbox.event_fd = -1;
    for (size_t i = 0; pool->members && i < pool->daemons->options->threads; i++)
        if (pool->members[i].worker)
            rd_worker_stop(pool->members[i].worker, inherited);
    while (pool->task_count > 0)
        harvest(pool, rd_mailbox_take(&pool->mailbox));
    free(pool->members);
    rd_pool_init(pool, pool->daemons, pool->cpu);
}

int rd_pool_event_fd(rd_pool *pool)
{
    if (pool->mailbox.event_fd < 0)
        pool->mailbox.event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return pool->mailbox.event_fd;
}

/* Shares out the members that the daemon has not refused among the lanes. */
static member *choose(const rd_pool *pool, size_t lane, size_t daemon)
{
    size_t threads = pool->daemons->options->threads, usable = 0;
    rd_time now = rd_now();
    member *own = &pool->members[lane % threads];
    if (own->refused_until[daemon] <= now)
        return own;
    for (size_t i = 0; i < threads; i++)
        usable += pool->members[i].refused_until[daemon] <= now;
    for (size_t i = 0, passed = 0; usable > 0; i++)
        if (pool->members[i].refused_until[daemon] <= now && passed++ == lane % usable)
            return &pool->members[i];
    return NULL;
}

/* To a worker, every task is a fill: a read's goes into one block. */
static rd_task *make_task(rd_subrequest *owner, size_t daemon)
{
    rd_job *job = owner->job;
    size_t count = owner->end - owner->next, bytes = count * job->plan.value_bytes;
    rd_task *task = malloc(sizeof *task);
    if (!task)
        return NULL;
    *task = (rd_task){.owner = owner, .daemon = daemon, .job = *job};
    rd_subrequest_assign(&task->subrequest, NULL, &task->job, owner->next, owner->end);
    task->subrequest.halvings = owner->halvings;
    task->job.expected_bytes = bytes;
    task->job.sink = (rd_sink){.target = job->sink.target, .total = job->sink.total};
    if (job->sink.target.kind == RD_FILL)
        return task;
    const randd_block block = {.bytes = bytes, .count = count, .position = owner->next};
    void *out = rd_sink_reserve(&job->sink, &owner->blocks, block);
    task->job.sink = (rd_sink){
        .target = {RD_FILL, .out = out, .capacity = bytes}, .first = owner->next, .total = count};
    if (out)
        return task;
    free(task);
    return NULL;
}

bool rd_pool_start(rd_pool *pool, rd_subrequest *subrequest, size_t lane, size_t daemon)
{
    if (!pool->members)
        pool->members = calloc(pool->daemons->options->threads, sizeof *pool->members);
    member *chosen =
        pool->members && rd_pool_event_fd(pool) >= 0 ? choose(pool, lane, daemon) : NULL;
    if (chosen && !chosen->worker)
        chosen->worker = rd_worker_start(&pool->mailbox, pool->daemons, pool->cpu);
    rd_task *task = chosen && chosen->worker ? make_task(subrequest, daemon) : NULL;
    if (!task)
        return false;
    subrequest->source = &pool->source;
    subrequest->task = task;
    pool->task_count++;
    rd_worker_submit(chosen->worker, task);
    return true;
}

static void mark_refused(rd_pool *pool, const rd_task *task)
{
    member *each = pool->members;
    while (each->worker != task->worker)
        each++;
    each->refused_until[task->daemon] = rd_now() + REDIAL_MS;
}

void rd_pool_collect(rd_pool *pool)
{
    for (rd_task *task; pool->task_count > 0 && (task = rd_mailbox_take(&pool->mailbox));) {
        rd_subrequest *owner = task->owner, *own = &task->subrequest;
        if (own->outcome == RD_UNREACHED || own->outcome == RD_EXCLUDED) {
            mark_refused(pool, task);
            own->outcome = RD_RETURNED;
        } else if (own->outcome == RD_LOST && own->error.status == RANDD_ERR_TIMEOUT) {
            /* The caller's connection is idle, so it would have to wait as long again to notice. */
            rd_daemons_fail(pool->daemons, task->daemon, &own->error);
        } else if (own->outcome == RD_DONE && task->daemon != RD_LOCAL) {
            rd_failover_on_start(&pool->daemons->failover, task->daemon);
        }
        owner->halvings = own->halvings;
        rd_subrequest_end(owner, harvest(pool, task));
    }
}
