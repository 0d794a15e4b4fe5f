/* Values that another process makes in GPU memory, read there by a kernel of this one. The bare
 * hand-off maps its memory once; a request is then one message each way around a cuRAND call. */
#include "bench/gpu/device.h"
#include "bench/harness/client.h"
#include "bench/harness/daemon.h"
#include "bench/harness/failure.h"
#include "bench/harness/process.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"

#include <unistd.h>

/* Requests take these streams in turn, so that memory left from an earlier one is caught. */
enum {
    STREAMS = 3
};

typedef struct served {
    randd_client *client;
    rd_work work;
    uint64_t bytes;
} served;

typedef struct bare {
    pid_t pid;
    int channel;
    void *mapped;
    uint64_t bytes;
} bare;

static rd_checksum fill_and_read(served *job, uint64_t stream)
{
    randd_request request = rd_work_request(&job->work, rd_work_extent(&job->work, job->bytes));
    request.stream = stream;
    randd_device_array *array = NULL;
    rd_require_ok(job->client, randd_device_fill(job->client, &request, 0, &array));
    rd_checksum checksum = rd_gpu_checksum(randd_device_pointer(array), job->bytes);
    randd_device_release(array);
    return checksum;
}

static rd_trial run_served(void *self, uint64_t rounds, unsigned variant)
{
    (void)variant;
    served *job = self;
    rd_extent extent = {STREAMS, rd_work_extent(&job->work, job->bytes).count};
    rd_checksum first_round = {0};
    double start = rd_seconds_now();
    for (uint64_t round = 0; round < rounds; round++) {
        rd_checksum all = {0};
        for (uint64_t stream = 0; stream < STREAMS; stream++) {
            rd_checksum piece = fill_and_read(job, stream);
            piece.weighted += (uint32_t)(all.bytes / sizeof(uint32_t)) * piece.sum;
            rd_checksum_merge(&all, piece);
        }
        if (round == 0)
            first_round = all;
        else if (!rd_checksums_equal(all, first_round))
            rd_fail_row("wrong bytes: the same requests gave different values");
    }
    rd_trial trial = rd_throughput(rounds * STREAMS * job->bytes, rd_seconds_now() - start);
    trial.work = &job->work;
    trial.extent = extent;
    trial.checksum = first_round;
    return trial;
}

void rd_serve_hand_off(void)
{
    uint64_t bytes = 0;
    rd_receive_all(STDIN_FILENO, &bytes, sizeof bytes);
    void *memory = rd_gpu_scratch(bytes);
    cudaIpcMemHandle_t handle;
    RD_CUDA(cudaIpcGetMemHandle(&handle, memory));
    rd_send_all(STDIN_FILENO, &handle, sizeof handle);
    for (char token; rd_try_receive_all(STDIN_FILENO, &token, 1);) {
        rd_curand_enqueue_uniform(memory, bytes);
        RD_CUDA(cudaStreamSynchronize(rd_gpu_stream()));
        rd_send_all(STDIN_FILENO, &token, 1);
    }
}

static rd_trial run_bare(void *self, uint64_t count, unsigned variant)
{
    (void)variant;
    const bare *job = self;
    char token = 0;
    double start = rd_seconds_now();
    for (uint64_t i = 0; i < count; i++) {
        rd_send_all(job->channel, &token, 1);
        rd_receive_all(job->channel, &token, 1);
        rd_gpu_checksum(job->mapped, job->bytes);
    }
    return rd_throughput(count * job->bytes, rd_seconds_now() - start);
}

static void open_bare(bare *job)
{
    const char *const arguments[] = {"/proc/self/exe", "--serve-hand-off", NULL};
    job->pid = rd_spawn(arguments, &job->channel);
    rd_send_all(job->channel, &job->bytes, sizeof job->bytes);
    cudaIpcMemHandle_t handle;
    rd_receive_all(job->channel, &handle, sizeof handle);
    RD_CUDA(cudaIpcOpenMemHandle(&job->mapped, handle, cudaIpcMemLazyEnablePeerAccess));
}

static void close_bare(const bare *job)
{
    RD_CUDA(cudaIpcCloseMemHandle(job->mapped));
    close(job->channel);
    rd_await(job->pid, "the bare hand-off");
}

void rd_measure_hand_off(const rd_row *row, rd_row_result *result)
{
    const char *missing = rd_gpu_missing();
    if (missing) {
        rd_mark_missing(&result->subject, missing);
        return;
    }
    served ours = {.client = rd_connect(rd_shared_daemon()->unix_address, RANDD_TRANSPORT_AUTO),
                   .bytes = row->bytes};
    rd_work_parse(&ours.work, row->work);
    bare theirs = {.bytes = row->bytes};
    rd_side peer = {.run = run_bare, .self = &theirs, .missing = rd_curand_missing()};
    if (!peer.missing)
        open_bare(&theirs);
    rd_compare(row, (rd_side){.run = run_served, .self = &ours}, peer, result);
    if (!peer.missing)
        close_bare(&theirs);
    randd_close(ours.client);
}
