/* gpu/ with no daemon around it gives the CPU's bytes, for every sampler. It needs a GPU. */
#include "core/cpu/generate.h"
#include "gpu/launch.h"
#include "tests/core/conformance/cases.h"
#include "tests/support/samplers.h"
#include "tests/support/unit.h"

enum {
    ROUNDS = 10,
    BYTES = 1 << 20
};

static bool launch_on_new_stream(const rd_plan *plan, void *out)
{
    cudaStream_t stream = NULL;
    rd_launcher *launcher = NULL;
    void *memory = NULL;
    rd_error error;
    bool done = !cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) &&
                !cudaMalloc(&memory, BYTES) && !rd_launcher_open(stream, &launcher, &error) &&
                !rd_launch(launcher, plan, 1, (rd_range){0, plan->total}, memory, stream, &error) &&
                !cudaMemcpyAsync(out, memory, plan->total * plan->value_bytes,
                                 cudaMemcpyDeviceToHost, stream) &&
                !cudaStreamSynchronize(stream);
    rd_launcher_close(launcher);
    return !cudaFree(memory) && !cudaStreamDestroy(stream) && done;
}

static void check(size_t entry, uint32_t sampler)
{
    static test_case current;
    static _Alignas(8) unsigned char expected[BYTES], got[BYTES];
    const rd_plan *plan = &current.plan;
    CU_ASSERT_FATAL(case_find_parameters(&current, entry, sampler, RD_PHILOX, RD_DTYPE_NONE));
    current.request.seed = random_below(UINT64_MAX);
    current.request.stream = random_below(UINT64_MAX);
    current.request.count = 1 + 4096 / plan->value_bytes;
    CU_ASSERT_FATAL(case_plan(&current));
    rd_error error;
    CU_ASSERT(rd_generate(plan, RD_ISA_PORTABLE, 0, plan->total, expected, &error) == RANDD_OK);
    bool same = launch_on_new_stream(plan, got) &&
                memcmp(got, expected, plan->total * plan->value_bytes) == 0;
    if (!same)
        case_print(&current, 0);
    CU_ASSERT(same);
}

static void launched_with_no_daemon(void)
{
    for (size_t entry = 0; !rd_catalogue_entry(entry)->engines; entry++)
        for (uint32_t n = 0; n < ROUNDS * sampler_count(rd_catalogue_entry(entry)); n++)
            check(entry, n / ROUNDS);
}

int main(void)
{
    return unit_run("launch",
                    (CU_TestInfo[]){UNIT_TEST(launched_with_no_daemon), CU_TEST_INFO_NULL});
}
