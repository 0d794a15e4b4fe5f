/* gpu/ with no daemon around it gives the CPU's bytes, for every sampler. It needs a GPU. */
#include "core/cpu/generate.h"
#include "gpu/launch.h"
#include "tests/core/conformance/cases.h"
#include "tests/support/samplers.h"
#include "tests/support/unit.h"

enum {
    ROUNDS = 10,
    BYTES = 4 << 20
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

static test_case current;

static bool serves(size_t entry, rd_engine_id engine)
{
    return rd_distribution_serves(rd_catalogue_entry(entry), &rd_engines[engine]);
}

static bool find(size_t entry, uint32_t sampler, rd_dtype dtype)
{
    rd_engine_id engine = serves(entry, RD_SOBOL) ? RD_SOBOL : RD_PHILOX;
    if (!case_find_parameters(&current, entry, sampler, engine, dtype))
        return false;
    current.request.flags = RANDD_EPOCHS;
    current.request.seed = random_below(UINT64_MAX);
    current.request.stream = random_below(UINT64_MAX / 2);
    return true;
}

static void compare(void)
{
    static _Alignas(8) unsigned char expected[BYTES], got[BYTES];
    const rd_plan *plan = &current.plan;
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
    for (size_t entry = 0; entry < rd_catalogue_size(); entry++) {
        if (!serves(entry, RD_PHILOX) && !serves(entry, RD_SOBOL))
            continue;
        for (uint32_t n = 0; n < ROUNDS * sampler_count(rd_catalogue_entry(entry)); n++) {
            CU_ASSERT_FATAL(find(entry, n / ROUNDS, RD_DTYPE_NONE));
            current.request.count = 1 + 4096 / current.plan.value_bytes;
            compare();
        }
    }
}

/* Rows of whole quads go to the plain kernels, unless the counter carries or a stream ends. */
static void compare_shard(uint64_t row_quads)
{
    uint64_t columns = row_quads * rd_plan_values_per_quad(&current.plan);
    uint64_t row = random_below(100), column = 4 * random_below(100);
    current.box[0] = (randd_axis){200, row, row + 3};
    current.box[1] = (randd_axis){4 * columns + 400, column, column + columns};
    current.request.box = current.box;
    current.request.axes = 2;
    current.request.count = 0;
    uint64_t second_row =
        ((row + 1) * current.box[1].length + column) / rd_plan_values_per_quad(&current.plan);
    for (int kind = 0; kind < 3; kind++) {
        current.request.streams = kind == 1 ? 2 : 1;
        current.request.origin = 4 * ((UINT64_C(1) << 32) - (kind == 2 ? second_row + 5 : 0));
        compare();
    }
}

static void shards_of_a_matrix(void)
{
    static const rd_dtype dtypes[] = {RD_DTYPE_NONE, RD_BF16, RD_U8};
    for (size_t entry = 0; !rd_catalogue_entry(entry)->engines; entry++)
        for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++)
            if (find(entry, random_below(sampler_count(rd_catalogue_entry(entry))), dtypes[i]) &&
                current.plan.dims == 1) {
                compare_shard(384);
                compare_shard(1 << 14);
            }
}

int main(void)
{
    return unit_run("launch", (CU_TestInfo[]){UNIT_TEST(launched_with_no_daemon),
                                              UNIT_TEST(shards_of_a_matrix), CU_TEST_INFO_NULL});
}
