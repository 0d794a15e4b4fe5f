/* The caller's devices and streams, on a mock driver. */
#include "client/lib/gpu/caller.h"
#include "tests/client/lib/cuda/two_gpus.h"
#include "tests/support/unit.h"

static rd_error error;

static void a_pointer_or_the_thread_names_a_device(void)
{
    int device = -1;
    mock_start_on(1);
    CU_ASSERT(rd_cuda_device_of(NULL, &device, &error) == RANDD_OK && device == 1);
    CU_ASSERT(rd_cuda_device_of(mock_memory(0, true), &device, &error) == RANDD_OK && device == 0);
    CU_ASSERT(rd_cuda_device_of(&device, &device, &error) == RANDD_ERR_INVALID);
    mock_start_on(-1);
    CU_ASSERT(rd_cuda_device_of(mock_memory(1, false), &device, &error) == RANDD_OK && device == 1);
    CU_ASSERT(rd_cuda_device_of(NULL, &device, &error) == RANDD_OK && device == 0);
    CU_ASSERT(mock.contexts[0].retains + mock.contexts[1].retains == 0);
}

static void only_a_capture_is_refused(void)
{
    struct CUstream_st idle = {0}, captured = {.capturing = true};
    mock_start_on(-1);
    CU_ASSERT(rd_cuda_refuse_capture(NULL, &error) == RANDD_OK);
    mock.not_started = true;
    CU_ASSERT(rd_cuda_refuse_capture(NULL, &error) == RANDD_OK);
    mock_start_on(0);
    CU_ASSERT(rd_cuda_refuse_capture(&captured, &error) == RANDD_ERR_UNSUPPORTED);
    mock.blocking_stream_captures = true;
    CU_ASSERT(rd_cuda_refuse_capture(NULL, &error) == RANDD_ERR_UNSUPPORTED);
    CU_ASSERT(rd_cuda_refuse_capture(&idle, &error) == RANDD_OK);
}

static void streams_are_ordered_from_any_device(void)
{
    for (int current = -1; current < MOCK_DEVICES; current++) {
        struct CUstream_st first = {.device = 1}, then = {.device = 1};
        mock_start_on(current);
        CU_ASSERT(rd_cuda_order(&first, &then, 1, &error) == RANDD_OK);
        CU_ASSERT(then.waits_for == &first && !first.waits_for);
        CU_ASSERT(mock_is_restored(current) && mock.contexts[0].retains == 0);
    }
}

static void a_failed_order_leaves_nothing(void)
{
    struct CUstream_st first = {.device = 0}, then = {.device = 1};
    mock_start_on(0);
    CU_ASSERT(rd_cuda_order(&first, &then, 1, &error) == RANDD_ERR_DEVICE);
    CU_ASSERT(rd_cuda_order(&first, &then, MOCK_DEVICES, &error) == RANDD_ERR_DEVICE);
    first.capturing = true;
    CU_ASSERT(rd_cuda_order(&first, &then, 0, &error) == RANDD_ERR_UNSUPPORTED);
    CU_ASSERT(!then.waits_for && mock_is_restored(0));
}

int main(void)
{
    const CU_TestInfo tests[] = {UNIT_TEST(a_pointer_or_the_thread_names_a_device),
                                 UNIT_TEST(only_a_capture_is_refused),
                                 UNIT_TEST(streams_are_ordered_from_any_device),
                                 UNIT_TEST(a_failed_order_leaves_nothing), CU_TEST_INFO_NULL};
    return unit_run("cuda_caller", tests);
}
