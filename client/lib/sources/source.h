/* The interface between a transfer and the sources of its values.
 *
 * A subrequest is a range of a job's positions, on one source at a time. The source puts values in
 * the job's sink. When it is done, or cannot go on, it leaves an outcome in the subrequest, which
 * then waits in the run queue for its transfer to act. */
#ifndef RD_CLIENT_SOURCES_SOURCE_H
#define RD_CLIENT_SOURCES_SOURCE_H

#include "client/lib/failover.h"
#include "client/lib/sources/job.h"

typedef struct rd_subrequest rd_subrequest;
typedef TAILQ_HEAD(rd_subrequests, rd_subrequest) rd_subrequests;

/* The first member of each source's own struct. cancel is for a subrequest that has a call or a
 * task, and consume for one with a call. produce is NULL if the values come from elsewhere. */
typedef struct rd_source {
    void (*start)(rd_subrequest *subrequest);
    void (*cancel)(rd_subrequest *subrequest);
    /* Makes a bounded number of values on the caller's thread. */
    void (*produce)(rd_subrequest *subrequest);
    /* The caller has taken this much of a read. */
    void (*consume)(rd_subrequest *subrequest, size_t bytes);
} rd_source;

/* A client's work that waits for no socket. */
typedef struct rd_run_queue {
    rd_subrequests pending;   /* on no source */
    rd_subrequests producing; /* fills that take turns to call produce */
    uint64_t progress;        /* grows whenever a transfer has something new for its caller */
} rd_run_queue;

struct rd_subrequest {
    TAILQ_ENTRY(rd_subrequest) entry;
    rd_subrequests *queue; /* the one that it waits in, if any */
    rd_run_queue *run_queue;
    rd_job *job;
    rd_source *source;
    rd_call *call;        /* what its source awaits from a daemon, if anything */
    struct rd_task *task; /* or from a worker */
    bool for_worker;      /* its source is to end it as READY instead of serving it */
    uint64_t next, end;   /* the positions that it has yet to receive */
    unsigned halvings;    /* of its pieces, for a daemon that is short of memory */
    rd_block_queue blocks;
    rd_outcome outcome;
    rd_error error; /* of an outcome other than DONE */
};

void rd_run_queue_init(rd_run_queue *run_queue);

/* Gives a subrequest that is zeroed or finished a range to fetch. */
void rd_subrequest_assign(rd_subrequest *subrequest, rd_run_queue *run_queue, rd_job *job,
                          uint64_t first, uint64_t end);
/* Moves it to the end of queue, or out of any if that is NULL. */
void rd_subrequest_enqueue(rd_subrequest *subrequest, rd_subrequests *queue);
void rd_subrequest_start(rd_subrequest *subrequest, rd_source *source);
/* Takes it off its source and its queue, and clears its outcome. Whole blocks stay. */
void rd_subrequest_cancel(rd_subrequest *subrequest);

/* The rest are for sources. The first is as rd_sink_accept, and sets the subrequest's error. */
randd_status rd_subrequest_accept(rd_subrequest *subrequest, const randd_reply *reply);
/* count more values are in the sink. */
void rd_subrequest_advance(rd_subrequest *subrequest, uint64_t count);
/* Takes it off its source. For an outcome other than DONE, set its error first. */
void rd_subrequest_end(rd_subrequest *subrequest, rd_outcome outcome);

#endif
