/* Reads several streams at once from a libuv loop, which never blocks. Prints each one's mean. */
#include <randd.h>
#include <stdio.h>
#include <uv.h>

enum {
    STREAMS = 4,
    COUNT = 1000000
};

typedef struct job {
    randd_client *client;
    randd_transfer *reads[STREAMS];
    double sums[STREAMS];
    const char *failure;
} job;

/* Takes one block per callback, to leave time for other work. The descriptor stays readable. */
static randd_status take_block(randd_transfer *read, double *sum)
{
    const randd_block *block;
    randd_status status = randd_next_block(read, 0, &block);
    if (status != RANDD_OK)
        return status;
    const double *values = (const double *)block->data;
    for (size_t i = 0; i < block->count; i++)
        *sum += values[i];
    randd_release_block(read);
    return RANDD_AGAIN;
}

static void on_readable(uv_poll_t *watcher, int error, int events)
{
    (void)events;
    job *work = (job *)watcher->data;
    if (error)
        work->failure = uv_strerror(error);
    else if (randd_process(work->client) != RANDD_OK)
        work->failure = randd_message(work->client);

    int ended = 0;
    for (int i = 0; i < STREAMS && !work->failure; i++) {
        randd_status status = take_block(work->reads[i], &work->sums[i]);
        if (status == RANDD_END)
            ended++;
        else if (status != RANDD_AGAIN)
            work->failure = randd_message(work->client);
    }
    if (ended == STREAMS || work->failure)
        uv_close((uv_handle_t *)watcher, NULL);
}

static void run(job *work)
{
    randd_request request = {
        .size = sizeof request, .distribution = "uniform", .seed = 42, .count = COUNT};
    int descriptor = randd_poll_fd(work->client);
    randd_status status = descriptor < 0 ? RANDD_ERR_SYSTEM : RANDD_OK;
    for (; request.stream < STREAMS && status == RANDD_OK; request.stream++)
        status = randd_start_read(work->client, &request, &work->reads[request.stream]);
    if (status != RANDD_OK) {
        work->failure = randd_message(work->client);
        return;
    }

    uv_loop_t *loop = uv_default_loop();
    uv_poll_t watcher = {.data = work};
    int error = uv_poll_init(loop, &watcher, descriptor);
    if (!error)
        error = uv_poll_start(&watcher, UV_READABLE, on_readable);
    if (error)
        work->failure = uv_strerror(error);
    else
        uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

int main(void)
{
    job work = {.client = randd_open(NULL, NULL)};
    run(&work);
    if (work.failure)
        fprintf(stderr, "%s\n", work.failure);
    for (int i = 0; i < STREAMS; i++) {
        if (!work.failure)
            printf("%d %.9f\n", i, work.sums[i] / (double)COUNT);
        randd_transfer_close(work.reads[i]);
    }
    randd_close(work.client);
    return work.failure != NULL;
}
