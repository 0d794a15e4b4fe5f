#include "client/lib/sources/source.h"

void rd_run_queue_init(rd_run_queue *run_queue)
{
    *run_queue = (rd_run_queue){.pending = TAILQ_HEAD_INITIALIZER(run_queue->pending),
                                .producing = TAILQ_HEAD_INITIALIZER(run_queue->producing)};
}

void rd_subrequest_assign(rd_subrequest *subrequest, rd_run_queue *run_queue, rd_job *job,
                          uint64_t first, uint64_t end)
{
    subrequest->run_queue = run_queue;
    subrequest->job = job;
    subrequest->next = first;
    subrequest->end = end;
}

void rd_subrequest_enqueue(rd_subrequest *subrequest, rd_subrequests *queue)
{
    if (subrequest->queue)
        TAILQ_REMOVE(subrequest->queue, subrequest, entry);
    subrequest->queue = queue;
    if (queue)
        TAILQ_INSERT_TAIL(queue, subrequest, entry);
}

void rd_subrequest_start(rd_subrequest *subrequest, rd_source *source)
{
    subrequest->source = source;
    source->start(subrequest);
}

void rd_subrequest_cancel(rd_subrequest *subrequest)
{
    if (subrequest->call || subrequest->task)
        subrequest->source->cancel(subrequest);
    rd_reader_drop_arriving(&subrequest->job->sink.reader, &subrequest->blocks);
    rd_subrequest_enqueue(subrequest, NULL);
    subrequest->source = NULL;
    subrequest->call = NULL;
    subrequest->outcome = RD_NO_OUTCOME;
}

randd_status rd_subrequest_accept(rd_subrequest *subrequest, const randd_reply *reply)
{
    subrequest->run_queue->progress++;
    return rd_sink_accept(&subrequest->job->sink, reply, &subrequest->error);
}

void rd_subrequest_advance(rd_subrequest *subrequest, uint64_t count)
{
    subrequest->next += count;
    subrequest->run_queue->progress += rd_block_queue_commit(&subrequest->blocks);
}

void rd_subrequest_end(rd_subrequest *subrequest, rd_outcome outcome)
{
    rd_subrequest_cancel(subrequest);
    subrequest->outcome = outcome;
    rd_subrequest_enqueue(subrequest, &subrequest->run_queue->pending);
}
