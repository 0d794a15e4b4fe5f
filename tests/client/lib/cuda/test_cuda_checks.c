/* When and how a bad element in GPU memory is refused. It needs a GPU. */
#include "tests/client/lib/cuda/fills.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

#define EARLIER "in an earlier fill of GPU memory, "

enum {
    COUNT = 1000,
    BYTES = COUNT * sizeof(double),
    LONG_COUNT = 5000003, /* a serial engine takes several launches for so many */
    MORE_THAN_THE_SLOTS = 300
};

static randd_client *client;
static cudaStream_t stream;
static double rates[COUNT];
static void *out, *good_rates, *bad_rates;

static randd_status fill_poisson(const void *lambdas, cudaStream_t on)
{
    const randd_param lambda = randd_param_array("lambda", lambdas, COUNT);
    const randd_request request = {sizeof request, "poisson", .params = &lambda, .param_count = 1,
                                   .count = COUNT};
    return randd_cuda_fill(client, &request, out, BYTES, on);
}

static bool refuses(randd_status status, const char *start)
{
    bool same = status == RANDD_ERR_INVALID && strstr(randd_message(client), start);
    if (!same)
        printf("\n%s: %s\n", randd_status_name(status), randd_message(client));
    return same;
}

static bool refuses_the_rate(randd_status status)
{
    return refuses(status, EARLIER "poisson: lambda[417]=-2.5 is out of range");
}

static void a_check_refuses_once(void)
{
    CU_ASSERT(fill_poisson(bad_rates, stream) == RANDD_OK);
    CU_ASSERT(refuses_the_rate(randd_cuda_check(client, -1)));
    CU_ASSERT(has_only(0xFF, out, BYTES, stream));
    CU_ASSERT(randd_cuda_check(client, 0) == RANDD_OK);
    CU_ASSERT(fill_poisson(good_rates, stream) == RANDD_OK);
    CU_ASSERT(randd_cuda_check(client, 10000) == RANDD_OK);
}

static void the_next_draw_refuses_and_moves_nothing(void)
{
    const randd_request normal = {sizeof normal, "normal", .count = COUNT};
    randd_cursor *cursor = randd_cursor_open(client, NULL);
    CU_ASSERT(fill_poisson(bad_rates, stream) == RANDD_OK);
    MUST(cudaStreamSynchronize(stream));
    CU_ASSERT(refuses_the_rate(randd_cuda_draw(cursor, &normal, out, BYTES, stream)));
    CU_ASSERT(has_only(0xFF, out, BYTES, stream));
    CU_ASSERT(randd_cuda_draw(cursor, &normal, out, BYTES, stream) == RANDD_OK);
    CU_ASSERT(has_values_of(&normal, out, BYTES, stream));
    randd_cursor_close(cursor);
}

static void each_failure_is_refused_after_its_kernels(void)
{
    gate held;
    gate_close(&held, stream, 10);
    CU_ASSERT(fill_poisson(bad_rates, stream) == RANDD_OK);
    CU_ASSERT(fill_poisson(good_rates, stream) == RANDD_OK);
    CU_ASSERT(fill_poisson(bad_rates, stream) == RANDD_OK);
    CU_ASSERT(randd_cuda_check(client, 0) == RANDD_AGAIN);
    CU_ASSERT(randd_cuda_check(client, 5) == RANDD_AGAIN);
    CU_ASSERT(gate_open(&held));
    CU_ASSERT(refuses_the_rate(randd_cuda_check(client, 0)));
    CU_ASSERT(refuses_the_rate(randd_cuda_check(client, 0)));
    CU_ASSERT(randd_cuda_check(client, 0) == RANDD_OK);
}

static void a_slow_stream_hides_no_failure_of_another(void)
{
    gate held;
    cudaStream_t other = new_stream();
    gate_close(&held, stream, 10);
    CU_ASSERT(fill_poisson(good_rates, stream) == RANDD_OK);
    CU_ASSERT(fill_poisson(bad_rates, other) == RANDD_OK);
    MUST(cudaStreamSynchronize(other));
    CU_ASSERT(refuses_the_rate(randd_cuda_check(client, 0)));
    CU_ASSERT(gate_open(&held));
    CU_ASSERT(randd_cuda_check(client, 0) == RANDD_OK);
    MUST(cudaStreamDestroy(other));
}

/* The fill that finds no slot waits, and so meets the first one's failure. */
static void pending_checks_are_bounded(void)
{
    gate held;
    gate_close(&held, stream, 2);
    randd_status status = fill_poisson(bad_rates, stream);
    for (int i = 0; status == RANDD_OK && i < MORE_THAN_THE_SLOTS; i++)
        status = fill_poisson(good_rates, stream);
    CU_ASSERT(refuses_the_rate(status));
    CU_ASSERT(!gate_open(&held));
    for (int i = 0; i < 3 * MORE_THAN_THE_SLOTS; i++)
        CU_ASSERT_FATAL(fill_poisson(good_rates, stream) == RANDD_OK);
    CU_ASSERT(randd_cuda_check(client, -1) == RANDD_OK);
}

/* All that follow the first are bad too. */
static void the_first_of_many_is_named(void)
{
    static float p[LONG_COUNT];
    for (size_t i = 0; i < LONG_COUNT; i++)
        p[i] = i < 4000001 ? 0.5F : i == 4000001 ? 1.25F : NAN;
    void *elements = device_copy(p, sizeof p);
    char *mask = device_copy(NULL, LONG_COUNT + 6);
    const randd_param param = randd_param_array_f32("p", elements, LONG_COUNT);
    randd_request request = {sizeof request,   "bernoulli",      "bool",
                             .params = &param, .param_count = 1, .count = LONG_COUNT};
    for (const char *const *engine = (const char *[]){"philox", "xorwow", NULL}; *engine;
         engine++) {
        request.engine = *engine;
        CU_ASSERT(randd_cuda_fill(client, &request, mask + 3, LONG_COUNT, stream) == RANDD_OK);
        CU_ASSERT(refuses(randd_cuda_check(client, -1), "bernoulli: p[4000001]=1.25 is out"));
        CU_ASSERT(has_only(0xFF, mask + 3, LONG_COUNT, stream));
        CU_ASSERT(has_only(0, mask, 3, stream) && has_only(0, mask + 3 + LONG_COUNT, 3, stream));
    }
    MUST(cudaFree(elements));
    MUST(cudaFree(mask));
}

static void an_element_on_the_host_is_named_after_it_is_gone(void)
{
    int32_t low[] = {0, 0, -7, 0};
    void *high = device_copy((int32_t[]){5, 5, -9, 5}, sizeof low);
    const randd_param params[] = {randd_param_array_i32("low", low, 4),
                                  randd_param_array_i32("high", high, 4)};
    const randd_request request = {sizeof request, "integers", .params = params, .param_count = 2,
                                   .count = 4};
    CU_ASSERT(randd_cuda_fill(client, &request, out, BYTES, stream) == RANDD_OK);
    low[2] = -100;
    CU_ASSERT(refuses(randd_cuda_check(client, -1), "low[2]=-7"));
    CU_ASSERT(strstr(randd_message(client), "high[2]=-9") != NULL);
    MUST(cudaFree(high));
}

int main(void)
{
    for (size_t i = 0; i < COUNT; i++)
        rates[i] = (double)i / 10;
    good_rates = device_copy(rates, BYTES);
    rates[417] = -2.5;
    rates[900] = INFINITY;
    bad_rates = device_copy(rates, BYTES);
    out = device_copy(NULL, BYTES);
    stream = new_stream();
    client = randd_open("local", NULL);
    const CU_TestInfo tests[] = {UNIT_TEST(a_check_refuses_once),
                                 UNIT_TEST(the_next_draw_refuses_and_moves_nothing),
                                 UNIT_TEST(the_first_of_many_is_named),
                                 UNIT_TEST(an_element_on_the_host_is_named_after_it_is_gone),
                                 UNIT_TEST(each_failure_is_refused_after_its_kernels),
                                 UNIT_TEST(a_slow_stream_hides_no_failure_of_another),
                                 UNIT_TEST(pending_checks_are_bounded),
                                 CU_TEST_INFO_NULL};
    int status = unit_run("cuda_checks", tests);
    randd_close(client);
    return status;
}
