/* The headers alone give the bytes that a plan gives, for every sampler.
 *
 *   test-headers [gpu]
 *
 * With gpu they run in a kernel, set-up and tables included, and gpu/ is tried with no daemon. */
#include "core/cpu/generate.h"
#include "tests/core/conformance/cases.h"
#include "tests/include/job.h"
#include "tests/support/samplers.h"
#include "tests/support/unit.h"

#include <stdio.h>

#ifdef RD_HAVE_CUDA
#include "gpu/launch.h"
#endif

enum {
    ROUNDS = 10
};

_Static_assert((int)CASE_ARRAY_LENGTH <= (int)JOB_ARRAY_LENGTH, "a case's arrays must fit a job");

static test_case current;
static caller_job job;

static bool find_case(size_t entry, uint32_t sampler)
{
    do
        if (!case_find_parameters(&current, entry, sampler, RD_PHILOX))
            return false;
    while (current.plan.dims > JOB_MAX_DIMS);
    current.request.seed = random_below(UINT64_MAX);
    current.request.stream = random_below(UINT64_MAX);
    current.request.count = (uint64_t)JOB_DRAWS * current.plan.values_per_draw;
    return case_plan(&current);
}

static void check(size_t entry, bool (*call)(size_t, caller_job *))
{
    const rd_plan *plan = &current.plan;
    job = (caller_job){.dtype = plan->dtype,
                       .element_bytes = rd_dtypes[plan->dtype].bytes,
                       .seed = plan->seed,
                       .stream = plan->stream};
    memcpy(job.arguments, plan->arguments, sizeof job.arguments);
    for (int i = 0; i < RD_MAX_PARAMETERS; i++)
        for (size_t n = 0; n < plan->arguments[i].length; n++)
            job.arrays[i][n] = plan->arguments[i].array[n];
    static unsigned char expected[sizeof job.out];
    rd_error error;
    CU_ASSERT(rd_generate(plan, RD_ISA_PORTABLE, 0, plan->total, expected, &error) == RANDD_OK);
    bool same = call(entry, &job) &&
                memcmp((unsigned char *)job.out, expected, plan->total * plan->value_bytes) == 0;
    if (!same)
        case_print(&current);
    CU_ASSERT(same);
}

static void check_all(bool (*call)(size_t, caller_job *))
{
    for (size_t entry = 0; !rd_catalogue_entry(entry)->engines; entry++)
        for (uint32_t n = 0; n < ROUNDS * sampler_count(rd_catalogue_entry(entry)); n++) {
            CU_ASSERT_FATAL(find_case(entry, n / ROUNDS));
            check(entry, call);
        }
}

static void on_the_host(void)
{
    check_all(call_on_host);
}

#ifdef RD_HAVE_CUDA
static void in_a_kernel(void)
{
    check_all(call_on_device);
}

static bool launch_on_new_stream(size_t entry, caller_job *filled)
{
    (void)entry;
    cudaStream_t stream = NULL;
    rd_launcher *launcher = NULL;
    void *memory = NULL;
    rd_error error;
    rd_range range = {0, current.plan.total};
    bool done = !cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) &&
                !cudaMalloc(&memory, sizeof filled->out) &&
                !rd_launcher_open(stream, &launcher, &error) &&
                !rd_launch(launcher, &current.plan, 1, range, memory, stream, &error) &&
                !cudaMemcpyAsync(filled->out, memory, range.count * current.plan.value_bytes,
                                 cudaMemcpyDeviceToHost, stream) &&
                !cudaStreamSynchronize(stream);
    rd_launcher_close(launcher);
    return !cudaFree(memory) && !cudaStreamDestroy(stream) && done;
}

static void launched_with_no_daemon(void)
{
    check_all(launch_on_new_stream);
}
#endif

int main(int argc, char **argv)
{
    if (argc == 1)
        return unit_run("headers", (CU_TestInfo[]){UNIT_TEST(on_the_host), CU_TEST_INFO_NULL});
#ifdef RD_HAVE_CUDA
    if (strcmp(argv[1], "gpu") == 0)
        return unit_run("headers",
                        (CU_TestInfo[]){UNIT_TEST(in_a_kernel), UNIT_TEST(launched_with_no_daemon),
                                        CU_TEST_INFO_NULL});
#endif
    fprintf(stderr, "test-headers: this build cannot run '%s'\n", argv[1]);
    return 2;
}
