/* The choice of back end, played against hosts whose costs are known. */
#include "core/clock.h"
#include "daemon/workers/costs.h"
#include "tests/support/unit.h"

enum {
    KIB = 1 << 10,
    MIB = 1 << 20,
    REQUESTS = 20000
};

/* A back end takes start nanoseconds, and then per_byte for each byte. */
typedef struct {
    double start[2], per_byte[2]; /* by on_gpu */
    bool busy;
} host;

static const host idle = {{20e3, 50e3}, {0.1, 0.02}, false};
static const host busy = {{20e3, 2.3e6}, {0.1, 0.02}, true};
static const host no_free_cores = {{6e6, 2.3e6}, {0.1, 0.02}, true};

static rd_costs *costs;
static rd_plan normal, cauchy;
static uint32_t chance;

static void start_afresh(void)
{
    rd_error error;
    randd_request request = {.size = sizeof request, .distribution = "normal", .count = 1};
    CU_ASSERT_FATAL(rd_plan_init(&normal, &request, &error) == RANDD_OK);
    request.distribution = "cauchy";
    CU_ASSERT_FATAL(rd_plan_init(&cauchy, &request, &error) == RANDD_OK);
    rd_costs_free(costs);
    costs = rd_costs_new();
    CU_ASSERT_PTR_NOT_NULL_FATAL(costs);
}

static double time_on(const host *on, bool gpu, uint64_t bytes)
{
    return on->start[gpu] + on->per_byte[gpu] * (double)bytes;
}

/* Within 20%, but one in 64 takes 30 times as long, as when a thread is kept from its core. */
static double noise(void)
{
    chance = chance * 1664525 + 1013904223;
    return chance >> 26 == 0 ? 30 : 0.8 + 0.4 * (chance >> 8 & 0xFFFF) / 65536;
}

static rd_ticket serve(const host *on, const rd_plan *plan, uint64_t bytes, double factor)
{
    rd_work_shape work = {plan, bytes, true, on->busy, (uint64_t)on->start[true] / 2};
    rd_ticket ticket = rd_costs_choose(costs, work, bytes >= 256 * KIB);
    rd_costs_record(costs, ticket, bytes, (uint64_t)(factor * time_on(on, ticket.on_gpu, bytes)));
    return ticket;
}

/* The speed of the choices, as a fraction of that of the better back end. A back end that was
 * milliseconds slower is tried only about twice a second, so the first second does not count. */
static double efficiency(const host *on, const rd_plan *plan, uint64_t bytes)
{
    double total = 0, cpu = time_on(on, false, bytes), gpu = time_on(on, true, bytes);
    for (double settling = 1e9; settling > 0;)
        settling -= serve(on, plan, bytes, noise()).on_gpu ? gpu : cpu;
    for (int i = 0; i < REQUESTS; i++)
        total += serve(on, plan, bytes, noise()).on_gpu ? gpu : cpu;
    return REQUESTS * (cpu < gpu ? cpu : gpu) / total;
}

static void it_stays_near_the_better_at_each_size_as_the_host_changes(void)
{
    start_afresh();
    const host *const hosts[] = {&idle, &busy, &idle, &no_free_cores, &busy};
    for (size_t i = 0; i < sizeof hosts / sizeof(host *); i++)
        for (uint64_t bytes = 4 * KIB; bytes <= 8 * MIB; bytes *= 2)
            CU_ASSERT(efficiency(hosts[i], &normal, bytes) > 0.9);
}

static void kinds_of_work_are_judged_apart(void)
{
    start_afresh();
    const host slow_kernel = {{20e3, 50e3}, {0.1, 1}, false};
    unsigned normals_on_gpu = 0, cauchys_on_gpu = 0;
    for (int i = 0; i < 1000; i++) {
        normals_on_gpu += serve(&idle, &normal, 4 * MIB, 1).on_gpu;
        cauchys_on_gpu += serve(&slow_kernel, &cauchy, 4 * MIB, 1).on_gpu;
    }
    CU_ASSERT(normals_on_gpu > 980 && cauchys_on_gpu < 20);
}

static void loading_a_kernel_does_not_count_against_the_gpu(void)
{
    start_afresh();
    CU_ASSERT(serve(&idle, &normal, 4 * MIB, 500).on_gpu);
    for (int i = 0; i < 8; i++)
        serve(&idle, &normal, 4 * MIB, 1);
    CU_ASSERT(serve(&idle, &normal, 4 * MIB, 1).on_gpu);
}

static void work_that_is_shorter_than_a_time_slice_never_tries_a_busy_gpu(void)
{
    start_afresh();
    unsigned on_gpu = 0;
    for (int i = 0; i < REQUESTS; i++)
        on_gpu += serve(&busy, &normal, 128 * KIB, 1).on_gpu;
    CU_ASSERT_EQUAL(on_gpu, 0);
}

/* As after a switch from another process's context, which happens once. */
static void one_slow_probe_does_not_keep_work_from_an_idle_gpu(void)
{
    start_afresh();
    const rd_work_shape work = {&normal, MIB, .in_ring = true, .gpu_wait = 300000};
    unsigned on_gpu = 0;
    for (int i = 0; i < 1000; i++) {
        rd_ticket ticket = rd_costs_choose(costs, work, false);
        rd_costs_record(costs, ticket, MIB, (uint64_t)time_on(&idle, ticket.on_gpu, MIB));
        on_gpu += ticket.on_gpu;
    }
    CU_ASSERT(on_gpu > 950);
}

static void the_gpu_is_used_again_soon_after_a_job_that_was_noticed_late(void)
{
    start_afresh();
    host unnoticed = busy;
    unnoticed.busy = false;
    for (int i = 0; i < 20; i++)
        serve(&unnoticed, &normal, 4 * MIB, 1);
    serve(&busy, &normal, 4 * MIB, 1);
    unsigned on_gpu = 0;
    for (int i = 0; i < 40; i++)
        on_gpu += serve(&idle, &normal, 4 * MIB, 1).on_gpu;
    CU_ASSERT(on_gpu >= 34);
}

static void staging_stops_while_it_is_slower_than_the_cpu(void)
{
    start_afresh();
    rd_ticket ticket = serve(&idle, &normal, 128 * KIB, 1);
    const uint64_t bytes = 64 * MIB, slow = 10 * bytes, quick = bytes / 100;
    uint64_t now = RD_SECOND;
    rd_costs_record_staging(costs, ticket, bytes, slow, now);
    CU_ASSERT(rd_costs_favour_staging(costs, ticket, now));
    rd_costs_record_staging(costs, ticket, bytes, slow, now);
    CU_ASSERT(!rd_costs_favour_staging(costs, ticket, now + RD_SECOND));
    now += 3 * RD_SECOND;
    CU_ASSERT(rd_costs_favour_staging(costs, ticket, now));
    rd_costs_record_staging(costs, ticket, bytes, quick, now);
    CU_ASSERT(rd_costs_favour_staging(costs, ticket, now));
}

int main(void)
{
    static const CU_TestInfo tests[] = {
        UNIT_TEST(it_stays_near_the_better_at_each_size_as_the_host_changes),
        UNIT_TEST(kinds_of_work_are_judged_apart),
        UNIT_TEST(loading_a_kernel_does_not_count_against_the_gpu),
        UNIT_TEST(work_that_is_shorter_than_a_time_slice_never_tries_a_busy_gpu),
        UNIT_TEST(one_slow_probe_does_not_keep_work_from_an_idle_gpu),
        UNIT_TEST(the_gpu_is_used_again_soon_after_a_job_that_was_noticed_late),
        UNIT_TEST(staging_stops_while_it_is_slower_than_the_cpu),
        CU_TEST_INFO_NULL};
    int status = unit_run("costs", tests);
    rd_costs_free(costs);
    return status;
}
