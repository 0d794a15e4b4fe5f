/* The threads of one back end, with a queue in which tenants take turns. */
#ifndef RD_DAEMON_BACKEND_CREW_H
#define RD_DAEMON_BACKEND_CREW_H

#include "daemon/backend/job.h"

typedef struct rd_crew rd_crew;

typedef struct rd_crew_options {
    const char *name;    /* of its threads: at most 15 bytes */
    rd_backend *backend; /* the crew's to close; NULL: chores only, on one thread */
    uint64_t timeout;    /* nanoseconds without progress until a job is abandoned; 0: never */
    /* Takes every job that has run, failed or been abandoned, on any thread. */
    void (*finish)(void *context, rd_job *job);
    void *context;
} rd_crew_options;

/* Errors, after which the back end is closed: NO_MEMORY, SYSTEM. */
randd_status rd_crew_open(const rd_crew_options *options, rd_crew **result, rd_error *error);
/* Waits for its threads, so not after a job has been abandoned. The queue must be empty. */
void rd_crew_close(rd_crew *crew);

/* False once the crew has been dismissed. */
bool rd_crew_submit(rd_crew *crew, rd_job *job);
/* Accepts no more jobs, and gives back those not yet begun. */
rd_turns rd_crew_dismiss(rd_crew *crew);

#endif
