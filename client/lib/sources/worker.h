/* One of a client's threads. It fills ranges of memory, from connections of its own or on the CPU,
 * and takes no decisions: however a task ends, it goes back to the caller's thread. */
#ifndef RD_CLIENT_SOURCES_WORKER_H
#define RD_CLIENT_SOURCES_WORKER_H

#include "client/lib/sources/cpu.h"
#include "client/lib/sources/poller.h"

enum {
    RD_LOCAL = RD_MAX_DAEMONS /* in place of a daemon's number */
};

/* Its subrequest and job are the worker's from rd_worker_submit until it is in the mailbox. */
typedef struct rd_task {
    rd_subrequest subrequest;
    TAILQ_ENTRY(rd_task) entry;
    struct rd_worker *worker;
    rd_subrequest *owner;
    size_t daemon;
    enum {
        RD_TASK_QUEUED,
        RD_TASK_RUNNING,
        RD_TASK_RECALLED,
        RD_TASK_ENDED
    } state;
    rd_job job; /* a shallow copy of the owner's, with a sink of its own */
} rd_task;

typedef TAILQ_HEAD(rd_tasks, rd_task) rd_tasks;

/* Where a client's workers leave the tasks that have ended. */
typedef struct rd_mailbox {
    pthread_mutex_t lock; /* also of each worker's tasks, and of each task's state */
    pthread_cond_t filled;
    rd_tasks ended;
    int event_fd; /* readable while there are any */
} rd_mailbox;

typedef struct rd_worker rd_worker;

/* Takes the settings of the caller's own sources. NULL if the system refuses. */
rd_worker *rd_worker_start(rd_mailbox *mailbox, const rd_daemons *daemons,
                           const rd_cpu_source *cpu);
/* Ends its tasks, joins it and frees it. inherited: the thread is the parent process's. */
void rd_worker_stop(rd_worker *worker, bool inherited);
void rd_worker_submit(rd_worker *worker, rd_task *task);
/* Stops the task, waits until the worker has left its memory, and takes it out of the mailbox. */
void rd_task_recall(rd_mailbox *mailbox, rd_task *task);
/* A task that has ended, or NULL. */
rd_task *rd_mailbox_take(rd_mailbox *mailbox);

#endif
