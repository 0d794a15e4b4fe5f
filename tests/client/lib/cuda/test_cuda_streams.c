/* randd_cuda_fill among the caller's streams, graphs, threads and contexts. It needs a GPU. */
#include "tests/client/lib/cuda/fills.h"
#include "tests/client/lib/cuda/trap.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum {
    COUNT = 100000,
    BYTES = COUNT * sizeof(double),
    KINDS = 8
};

/* A request for each thing that a fill can need, as the host and as the GPU are given it. */
static randd_request on_host[KINDS], on_gpu[KINDS];
static double shapes[COUNT], *pinned_shapes;
static void *outs[2][KINDS];

static void make_requests(void)
{
    static uint64_t ids[COUNT];
    static randd_param pageable, pinned, resident, weights, dims;
    for (size_t i = 0; i < COUNT; i++) {
        shapes[i] = 0.1 + (double)(i % 97);
        ids[i] = i * 7919;
    }
    MUST(cudaMallocHost((void **)&pinned_shapes, BYTES));
    pageable = randd_param_array("shape", shapes, COUNT);
    pinned = randd_param_array("shape", memcpy(pinned_shapes, shapes, BYTES), COUNT);
    resident = randd_param_array("shape", device_copy(shapes, BYTES), COUNT);
    weights = randd_param_array("weights", shapes, 100);
    dims = randd_param_int("dims", 100);
    const size_t size = sizeof *on_host;
    const randd_request gamma = {size, "gamma", .params = &pageable, 1, .count = COUNT};
    const randd_request all[KINDS] = {
        gamma,
        gamma,
        gamma,
        {size, "normal", .stream_name = "noise", .count = COUNT},
        {size, "categorical", "i64", .params = &weights, 1, .count = COUNT},
        {size, "normal", .engine = "xorwow", .count = 1, .stream_ids = ids, COUNT},
        {size, "sphere", .params = &dims, 1, .count = COUNT / 100},
        {size, "normal", .engine = "sobol", .params = &dims, 1, .count = COUNT / 100}};
    memcpy(on_host, all, sizeof all);
    memcpy(on_gpu, all, sizeof all);
    on_gpu[1].params = &pinned;
    on_gpu[2].params = &resident;
    for (size_t i = 0; i < LENGTH(outs) * KINDS; i++)
        outs[i / KINDS][i % KINDS] = device_copy(NULL, BYTES);
}

static bool fill_all(randd_client *client, void **out, cudaStream_t stream)
{
    for (size_t i = 0; i < KINDS; i++) {
        MUST(cudaMemsetAsync(out[i], 0, BYTES, stream));
        if (randd_cuda_fill(client, &on_gpu[i], out[i], BYTES, stream) != RANDD_OK) {
            printf("\nrequest %zu: %s\n", i, randd_message(client));
            return false;
        }
    }
    return true;
}

static bool has_all(void **out, cudaStream_t stream)
{
    bool same = true;
    for (size_t i = 0; i < KINDS; i++)
        same &= has_values_of(&on_host[i], out[i], BYTES, stream);
    return same;
}

/* This comes first, so that the first loading of each kernel falls within a capture too. */
static void a_capture_beside_a_clients_whole_life_survives(void)
{
    cudaStream_t captured = new_stream(), other = new_stream();
    cudaGraph_t graph = NULL;
    MUST(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    MUST(cudaMemsetAsync(outs[1][0], 0, BYTES, captured));
    randd_client *client = randd_open("local", NULL);
    CU_ASSERT(fill_all(client, outs[0], other));
    CU_ASSERT(randd_cuda_check(client, -1) == RANDD_OK);
    randd_close(client);
    CU_ASSERT(cudaStreamEndCapture(captured, &graph) == cudaSuccess);
    CU_ASSERT(has_all(outs[0], other));
}

static void a_captured_stream_is_refused_and_its_graph_works(void)
{
    cudaStream_t blocking = NULL;
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    randd_client *client = randd_open("local", NULL);
    MUST(cudaStreamCreate(&blocking));
    MUST(cudaStreamBeginCapture(blocking, cudaStreamCaptureModeGlobal));
    MUST(cudaMemsetAsync(outs[0][0], 0x33, BYTES, blocking));
    for (size_t i = 0; i < 2 * (size_t)KINDS; i++)
        CU_ASSERT(randd_cuda_fill(client, &on_gpu[i / 2], outs[0][0], BYTES,
                                  i % 2 ? blocking : NULL) == RANDD_ERR_UNSUPPORTED);
    CU_ASSERT_FATAL(cudaStreamEndCapture(blocking, &graph) == cudaSuccess);
    MUST(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    MUST(cudaGraphLaunch(runnable, blocking));
    CU_ASSERT(has_only(0x33, outs[0][0], BYTES, blocking));
    randd_close(client);
}

static void a_busy_stream_holds_up_neither_the_host_nor_another_stream(void)
{
    cudaStream_t busy = new_stream(), other = new_stream();
    randd_client *client = randd_open("local", NULL);
    gate held;
    gate_close(&held, busy, 10);
    CU_ASSERT(fill_all(client, outs[0], busy));
    CU_ASSERT(fill_all(client, outs[1], other));
    memset(pinned_shapes, 0, BYTES);
    CU_ASSERT(has_all(outs[1], other));
    CU_ASSERT(gate_open(&held));
    CU_ASSERT(has_all(outs[0], busy));
    memcpy(pinned_shapes, shapes, BYTES);
    randd_close(client);
}

static void values_outlive_their_client(void)
{
    cudaStream_t stream = new_stream();
    randd_client *client = randd_open("local", NULL);
    gate held;
    gate_close(&held, stream, 1);
    CU_ASSERT(fill_all(client, outs[0], stream));
    randd_close(client);
    (void)gate_open(&held);
    CU_ASSERT(has_all(outs[0], stream));
}

static void a_cursor_moves_as_on_the_host(void)
{
    randd_cursor *gpu = randd_cursor_open(NULL, NULL), *cpu = randd_cursor_open(NULL, NULL);
    static double expected[COUNT];
    void *managed = NULL;
    MUST(cudaMallocManaged(&managed, BYTES, cudaMemAttachGlobal));
    for (const size_t *kind = (size_t[]){2, 6, 4, 2, 2, KINDS}; *kind < KINDS; kind++) {
        CU_ASSERT(randd_cuda_draw(gpu, &on_gpu[*kind], managed, BYTES, NULL) == RANDD_OK);
        CU_ASSERT(randd_draw(cpu, &on_host[*kind], expected, BYTES) == RANDD_OK);
        MUST(cudaDeviceSynchronize());
        CU_ASSERT(memcmp(managed, (void *)expected, BYTES) == 0);
    }
    MUST(cudaFree(managed));
    randd_cursor_close(gpu);
    randd_cursor_close(cpu);
}

/* A new thread has no context. Gives its argument on success. */
static void *fill_from_thread(void *out)
{
    randd_client *client = randd_open("local", NULL);
    bool same = randd_cuda_fill(client, &on_gpu[2], *(void **)out, BYTES, NULL) == RANDD_OK &&
                randd_cuda_check(client, -1) == RANDD_OK &&
                has_values_of(&on_host[2], *(void **)out, BYTES, NULL);
    for (int round = 0; same && round < 5; round++)
        same = fill_all(client, out, cudaStreamPerThread) && has_all(out, cudaStreamPerThread);
    randd_close(client);
    return same ? out : NULL;
}

static void two_threads_have_a_client_each(void)
{
    pthread_t threads[LENGTH(outs)];
    for (size_t i = 0; i < LENGTH(outs); i++)
        MUST(pthread_create(&threads[i], NULL, fill_from_thread, outs[i]));
    for (size_t i = 0; i < LENGTH(outs); i++) {
        void *result = NULL;
        MUST(pthread_join(threads[i], &result));
        CU_ASSERT(result == outs[i]);
    }
}

static void a_child_drops_what_it_inherits(void)
{
    randd_client *client = randd_open("local", NULL);
    CU_ASSERT(fill_all(client, outs[0], NULL));
    pid_t child = fork();
    if (child == 0) {
        bool dropped = randd_cuda_check(client, -1) == RANDD_OK &&
                       randd_cuda_fill(client, &on_gpu[3], outs[0][3], BYTES, NULL) != RANDD_OK;
        randd_close(client);
        _exit(!dropped);
    }
    int status = -1;
    CU_ASSERT(waitpid(child, &status, 0) == child && status == 0);
    CU_ASSERT(has_all(outs[0], NULL));
    randd_close(client);
}

static void a_client_outlives_its_context(void)
{
    randd_client *client = randd_open("local", NULL);
    CU_ASSERT(fill_all(client, outs[0], NULL) && fill_all(client, outs[1], NULL));
    CU_ASSERT(randd_cuda_fill(client, &on_gpu[2], outs[0][2], BYTES, NULL) == RANDD_OK);
    MUST(cudaDeviceReset());
    CU_ASSERT(randd_cuda_check(client, -1) == RANDD_OK);
    make_requests();
    CU_ASSERT(fill_all(client, outs[0], NULL) && has_all(outs[0], NULL));
    randd_close(client);
}

/* This comes last. */
static void a_check_that_can_never_run_is_a_failure(void)
{
    randd_client *client = randd_open("local", NULL);
    cudaStream_t stream = new_stream();
    struct cudaFuncAttributes loaded;
    MUST(cudaFuncGetAttributes(&loaded, trap_kernel));
    gate held;
    gate_close(&held, stream, 10);
    MUST(cudaLaunchKernel(trap_kernel, (dim3){1, 1, 1}, (dim3){1, 1, 1}, NULL, 0, stream));
    CU_ASSERT(randd_cuda_fill(client, &on_gpu[2], outs[0][2], BYTES, stream) == RANDD_OK);
    MUST(sem_post(&held.opened));
    CU_ASSERT(cudaStreamSynchronize(stream) != cudaSuccess);
    CU_ASSERT(randd_cuda_check(client, 0) == RANDD_ERR_DEVICE);
    CU_ASSERT(randd_cuda_check(client, -1) == RANDD_ERR_DEVICE);
    CU_ASSERT(randd_cuda_fill(client, &on_gpu[3], outs[0][3], BYTES, stream) == RANDD_ERR_DEVICE);
    randd_close(client);
}

int main(void)
{
    make_requests();
    const CU_TestInfo tests[] = {
        UNIT_TEST(a_capture_beside_a_clients_whole_life_survives),
        UNIT_TEST(a_captured_stream_is_refused_and_its_graph_works),
        UNIT_TEST(a_busy_stream_holds_up_neither_the_host_nor_another_stream),
        UNIT_TEST(values_outlive_their_client),
        UNIT_TEST(a_cursor_moves_as_on_the_host),
        UNIT_TEST(two_threads_have_a_client_each),
        UNIT_TEST(a_child_drops_what_it_inherits),
        UNIT_TEST(a_client_outlives_its_context),
        UNIT_TEST(a_check_that_can_never_run_is_a_failure),
        CU_TEST_INFO_NULL};
    return unit_run("cuda_streams", tests);
}
