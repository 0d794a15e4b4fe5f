#include "client/lib/sources/worker.h"

#include "client/lib/common/gate.h"
#include "client/lib/common/thread.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct rd_worker {
    pthread_t thread;
    rd_mailbox *mailbox;
    rd_tasks tasks;
    bool stopping;
    atomic_bool has_news; /* in those two; event_fd wakes it to look */
    int event_fd;

    /* Only the thread itself uses the rest. */
    rd_daemons daemons;
    rd_cpu_source cpu;
    rd_run_queue run_queue;
    rd_poller poller;
};

static void drain(int event_fd)
{
    eventfd_t ignored;
    eventfd_read(event_fd, &ignored);
}

/* ---- With the mailbox's lock ---- */

static void notify(rd_worker *worker)
{
    if (!atomic_exchange(&worker->has_news, true))
        eventfd_write(worker->event_fd, 1);
}

static void post(rd_worker *worker, rd_task *task)
{
    rd_mailbox *mailbox = worker->mailbox;
    rd_outcome outcome = task->subrequest.outcome;
    rd_subrequest_cancel(&task->subrequest);
    task->subrequest.outcome = outcome;
    task->state = RD_TASK_ENDED;
    TAILQ_REMOVE(&worker->tasks, task, entry);
    if (TAILQ_EMPTY(&mailbox->ended))
        eventfd_write(mailbox->event_fd, 1);
    TAILQ_INSERT_TAIL(&mailbox->ended, task, entry);
    pthread_cond_signal(&mailbox->filled);
}

static void take(rd_mailbox *mailbox, rd_task *task)
{
    TAILQ_REMOVE(&mailbox->ended, task, entry);
    if (TAILQ_EMPTY(&mailbox->ended))
        drain(mailbox->event_fd);
}

/* ---- On the worker's thread ---- */

/* Posts the tasks that have ended or are recalled, and moves the new ones to fresh. False when it
 * is time to stop. In a process that is exiting, every task goes back to the caller. */
static bool exchange(rd_worker *worker, bool exiting, rd_subrequests *fresh)
{
    pthread_mutex_lock(&worker->mailbox->lock);
    if (atomic_exchange(&worker->has_news, false))
        drain(worker->event_fd);
    for (rd_task *task = TAILQ_FIRST(&worker->tasks), *next; task; task = next) {
        next = TAILQ_NEXT(task, entry);
        if (exiting && task->subrequest.outcome == RD_NO_OUTCOME)
            task->subrequest.outcome = RD_RETURNED;
        if (task->state == RD_TASK_RECALLED || task->subrequest.outcome != RD_NO_OUTCOME) {
            post(worker, task);
        } else if (task->state == RD_TASK_QUEUED) {
            task->state = RD_TASK_RUNNING;
            rd_subrequest_enqueue(&task->subrequest, fresh);
        }
    }
    bool stopping = worker->stopping;
    pthread_mutex_unlock(&worker->mailbox->lock);
    return !stopping;
}

static void begin(rd_worker *worker, rd_task *task)
{
    rd_source *source = task->daemon == RD_LOCAL
                            ? &worker->cpu.source
                            : rd_daemons_connect(&worker->daemons, task->daemon);
    rd_subrequest_enqueue(&task->subrequest, NULL);
    if (source)
        rd_subrequest_start(&task->subrequest, source);
    else
        rd_subrequest_end(&task->subrequest, RD_UNREACHED);
}

static void step(rd_worker *worker)
{
    rd_daemons_service(&worker->daemons, -1);
    rd_subrequest *producing = TAILQ_FIRST(&worker->run_queue.producing);
    if (producing)
        producing->source->produce(producing);
    if (!TAILQ_EMPTY(&worker->run_queue.pending) ||
        !rd_poller_gather(&worker->poller, worker->event_fd))
        return;
    rd_time now = rd_now();
    rd_time wait_ms = producing ? 0 : rd_poller_wake_time(&worker->poller, now) - now;
    rd_gate_leave();
    bool polled = rd_poller_wait(&worker->poller, wait_ms);
    rd_gate_enter();
    if (polled && !rd_gate_is_exiting())
        rd_poller_dispatch(&worker->poller);
}

static void wait_for_news(const rd_worker *worker)
{
    struct pollfd news = {.fd = worker->event_fd, .events = POLLIN};
    rd_gate_leave();
    poll(&news, 1, -1);
    rd_gate_enter();
}

static void *run(void *argument)
{
    rd_worker *worker = argument;
    rd_subrequests fresh = TAILQ_HEAD_INITIALIZER(fresh);
    rd_gate_enter();
    pthread_setname_np(pthread_self(), "librandd");
    for (;;) {
        bool exiting = rd_gate_is_exiting();
        bool due = atomic_load(&worker->has_news) || !TAILQ_EMPTY(&worker->run_queue.pending);
        if ((due || exiting) && !exchange(worker, exiting, &fresh))
            break;
        while (!TAILQ_EMPTY(&fresh))
            begin(worker, (rd_task *)TAILQ_FIRST(&fresh));
        if (exiting)
            wait_for_news(worker);
        else
            step(worker);
    }
    rd_gate_leave();
    return NULL;
}

/* ---- On the caller's thread ---- */

static bool create_thread(rd_worker *worker)
{
    rd_gate_watch_forks();
    return rd_thread_start(&worker->thread, run, worker);
}

static void release(rd_worker *worker)
{
    if (worker->event_fd >= 0)
        close(worker->event_fd);
    rd_buffer_release(&worker->poller.polled);
    free(worker);
}

rd_worker *rd_worker_start(rd_mailbox *mailbox, const rd_daemons *daemons, const rd_cpu_source *cpu)
{
    rd_worker *worker = malloc(sizeof *worker);
    if (!worker)
        return NULL;
    *worker =
        (rd_worker){.mailbox = mailbox,
                    .tasks = TAILQ_HEAD_INITIALIZER(worker->tasks),
                    .event_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                    .daemons = {daemons->options, daemons->tls, daemons->servers, .one_ring = true},
                    .cpu = *cpu,
                    .poller.daemons = &worker->daemons};
    rd_run_queue_init(&worker->run_queue);
    /* Gathering once leaves room for event_fd, so that the thread can always wait. */
    if (worker->event_fd >= 0 && rd_poller_gather(&worker->poller, worker->event_fd) &&
        create_thread(worker))
        return worker;
    release(worker);
    return NULL;
}

void rd_worker_stop(rd_worker *worker, bool inherited)
{
    if (!inherited) {
        pthread_mutex_lock(&worker->mailbox->lock);
        worker->stopping = true;
        notify(worker);
        pthread_mutex_unlock(&worker->mailbox->lock);
        pthread_join(worker->thread, NULL);
    }
    while (!TAILQ_EMPTY(&worker->tasks))
        post(worker, TAILQ_FIRST(&worker->tasks));
    rd_daemons_disconnect(&worker->daemons, inherited);
    release(worker);
}

void rd_worker_submit(rd_worker *worker, rd_task *task)
{
    if (worker->daemons.tls->context)
        rd_gate_watch_exit();
    task->worker = worker;
    task->state = RD_TASK_QUEUED;
    task->subrequest.run_queue = &worker->run_queue;
    pthread_mutex_lock(&worker->mailbox->lock);
    TAILQ_INSERT_TAIL(&worker->tasks, task, entry);
    notify(worker);
    pthread_mutex_unlock(&worker->mailbox->lock);
}

void rd_task_recall(rd_mailbox *mailbox, rd_task *task)
{
    pthread_mutex_lock(&mailbox->lock);
    if (task->state != RD_TASK_ENDED) {
        task->state = RD_TASK_RECALLED;
        notify(task->worker);
    }
    while (task->state != RD_TASK_ENDED)
        pthread_cond_wait(&mailbox->filled, &mailbox->lock);
    take(mailbox, task);
    pthread_mutex_unlock(&mailbox->lock);
}

rd_task *rd_mailbox_take(rd_mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    rd_task *task = TAILQ_FIRST(&mailbox->ended);
    if (task)
        take(mailbox, task);
    pthread_mutex_unlock(&mailbox->lock);
    return task;
}
