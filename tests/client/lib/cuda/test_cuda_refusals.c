/* What randd_cuda_fill decides before it launches, on a mock driver. That is too old to launch
 * with, so it is the last refusal that a good request meets. */
#include "tests/client/lib/cuda/two_gpus.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <string.h>

enum {
    COUNT = 4,
    BYTES = COUNT * sizeof(double)
};

static randd_client *client;
static const randd_request normal = {sizeof normal, "normal", .count = COUNT};

static bool gives(const randd_request *request, void *out, CUstream stream, randd_status status,
                  const char *words)
{
    bool same = randd_cuda_fill(client, request, out, BYTES, stream) == status &&
                strstr(randd_message(client), words);
    if (!same)
        printf("\n%s\n", randd_message(client));
    return same;
}

static bool is_invalid(const randd_request *request, void *out, const char *words)
{
    return gives(request, out, NULL, RANDD_ERR_INVALID, words);
}

static randd_request with(const char *distribution, const randd_param *param)
{
    return (randd_request){sizeof normal, distribution, .params = param, .param_count = 1,
                           .count = COUNT};
}

static void requests_that_have_no_kernel(void)
{
    mock_start_on(0);
    randd_request request = normal;
    request.engine = "curand-philox";
    CU_ASSERT(gives(&request, mock_memory(0, true), NULL, RANDD_ERR_UNSUPPORTED, "libcurand"));
    request = (randd_request){sizeof request, "normal", .flags = RANDD_ENDLESS};
    CU_ASSERT(is_invalid(&request, mock_memory(0, true), "endless"));
    CU_ASSERT(is_invalid(NULL, mock_memory(0, true), "the request is NULL"));
    CU_ASSERT(randd_cuda_fill(NULL, &normal, NULL, 0, NULL) == RANDD_ERR_NO_MEMORY);
}

static void bad_buffers(void)
{
    double on_host[COUNT];
    char *out = mock_memory(0, true);
    mock_start_on(0);
    CU_ASSERT(is_invalid(&normal, on_host, "not in this process's GPU memory"));
    CU_ASSERT(is_invalid(&normal, NULL, "has 0 bytes"));
    CU_ASSERT(is_invalid(&normal, out + 4, "not aligned for f64"));
    randd_request request = normal;
    request.streams = 2;
    CU_ASSERT(is_invalid(&request, out, "too few for 8 values"));
    const randd_param mean = randd_param_array("mean", (double *)out + COUNT - 1, COUNT);
    request = with("normal", &mean);
    CU_ASSERT(is_invalid(&request, out, "mean overlaps"));
    mock.not_started = true;
    CU_ASSERT(is_invalid(&normal, out, "not in this process's GPU memory"));
}

static void arrays_in_the_wrong_place(void)
{
    char *out = mock_memory(0, true);
    mock_start_on(0);
    randd_param param = randd_param_array("mean", (double *)mock_memory(1, true), COUNT);
    randd_request request = with("normal", &param);
    CU_ASSERT(is_invalid(&request, out, "mean is on CUDA device 1, and the buffer on device 0"));

    param = randd_param_array("weights", (double *)mock_memory(0, false), 3);
    request = with("categorical", &param);
    CU_ASSERT(is_invalid(&request, out, "weights is in GPU memory"));
    randd_cursor *cursor = randd_cursor_open(client, NULL);
    CU_ASSERT(randd_cuda_draw(cursor, &request, out, BYTES, NULL) == RANDD_ERR_INVALID);
    CU_ASSERT(strstr(randd_cursor_message(cursor), "weights is in GPU memory") != NULL);
    randd_cursor_close(cursor);
    request.count = 0;
    CU_ASSERT(is_invalid(&request, out, "weights is in GPU memory"));

    request = normal;
    request.stream_ids = (uint64_t *)mock_memory(0, false);
    request.stream_id_count = 1;
    CU_ASSERT(is_invalid(&request, out, "stream_ids is in GPU memory"));
}

static void bad_elements_on_the_host_are_refused_at_once(void)
{
    mock_start_on(0);
    const randd_param stddev = randd_param_array("stddev", (double[]){1, 2, -3, -4}, COUNT);
    randd_request request = with("normal", &stddev);
    CU_ASSERT(is_invalid(&request, mock_memory(0, true), "normal: stddev[2]=-3 is out of range"));

    const randd_param mean = randd_param_array("mean", (double *)mock_memory(0, false), COUNT);
    request = with("normal", &mean);
    request.engine = "mrg32k3a";
    request.stream_ids = (uint64_t[]){UINT64_C(1) << 60};
    request.stream_id_count = 1;
    CU_ASSERT(is_invalid(&request, mock_memory(0, true), "stream_ids[0]="));
}

static void bad_streams(void)
{
    char *out = mock_memory(0, true);
    struct CUstream_st elsewhere = {.device = 1}, captured = {.capturing = true};
    mock_start_on(0);
    CU_ASSERT(gives(&normal, out, &elsewhere, RANDD_ERR_INVALID, "belongs to CUDA device 1"));
    CU_ASSERT(gives(&normal, out, &captured, RANDD_ERR_UNSUPPORTED, "being captured"));
    mock.blocking_stream_captures = true;
    CU_ASSERT(gives(&normal, out, NULL, RANDD_ERR_UNSUPPORTED, "default stream"));
    CU_ASSERT(mock_is_restored(0));
}

static void the_buffers_device_is_used_and_no_other(void)
{
    for (int current = -1; current < MOCK_DEVICES; current++)
        for (int has_context = 0; has_context < 2; has_context++) {
            mock_start_on(current);
            CU_ASSERT(gives(&normal, mock_memory(1, has_context), NULL, RANDD_ERR_UNSUPPORTED,
                            "the driver has only CUDA 11.4; update"));
            CU_ASSERT(mock.contexts[1].uses > 0 && mock_is_restored(current));
            CU_ASSERT(mock.contexts[0].uses + mock.contexts[0].retains == 0);
        }
}

static void no_values_need_no_buffer(void)
{
    const randd_request none = {sizeof none, "sphere", .dtype = "f32"};
    mock_start_on(-1);
    CU_ASSERT_FATAL(randd_cuda_fill(client, &none, NULL, 0, NULL) == RANDD_OK);
    const randd_reply *reply = randd_last_reply(client);
    CU_ASSERT(strcmp(reply->server, "local") == 0 && strcmp(reply->backend, "gpu") == 0);
    CU_ASSERT(reply->transport == RANDD_TRANSPORT_LOCAL && reply->value_bytes == 12);
    CU_ASSERT(randd_cuda_check(client, 0) == RANDD_OK);
}

int main(void)
{
    const CU_TestInfo tests[] = {UNIT_TEST(requests_that_have_no_kernel),
                                 UNIT_TEST(bad_buffers),
                                 UNIT_TEST(arrays_in_the_wrong_place),
                                 UNIT_TEST(bad_elements_on_the_host_are_refused_at_once),
                                 UNIT_TEST(bad_streams),
                                 UNIT_TEST(the_buffers_device_is_used_and_no_other),
                                 UNIT_TEST(no_values_need_no_buffer),
                                 CU_TEST_INFO_NULL};
    client = randd_open("local", NULL);
    int status = unit_run("cuda_refusals", tests);
    randd_close(client);
    return status;
}
