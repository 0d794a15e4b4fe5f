#include "client/lib/gpu/caller.h"

#include <pthread.h>

/* Written once. Looking the functions up takes longer than a launch. */
static rd_gpu functions;
static rd_error load_error;

static void load(void)
{
    rd_gpu_load(&functions, RD_CU_CALLER, &load_error);
}

randd_status rd_cuda_driver(const rd_gpu **driver, rd_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *driver = &functions;
    if (load_error.status == RANDD_OK)
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED, "%s; install NVIDIA's driver, or a later one",
                   load_error.message);
}

randd_status rd_cuda_find_memory(const rd_gpu *driver, const void *pointer, rd_cuda_memory *memory,
                                 rd_error *error)
{
    CUpointer_attribute wanted[] = {(CUpointer_attribute)RD_CU_POINTER_MEMORY_TYPE,
                                    (CUpointer_attribute)RD_CU_POINTER_IS_MANAGED,
                                    (CUpointer_attribute)RD_CU_POINTER_ORDINAL,
                                    (CUpointer_attribute)RD_CU_POINTER_CONTEXT};
    unsigned type = 0, managed = 0;
    *memory = (rd_cuda_memory){.kind = RD_PAGEABLE};
    void *answers[] = {&type, &managed, &memory->device, &memory->context};
    CUresult result = driver->describe_pointer(sizeof wanted / sizeof *wanted, wanted, answers,
                                               (uintptr_t)pointer);
    /* A process that has not started CUDA has no GPU memory. */
    if (result == RD_CU_ERROR_NOT_INITIALIZED)
        return RANDD_OK;
    memory->kind = managed                          ? RD_MANAGED
                   : type == RD_CU_MEMORY_IS_DEVICE ? RD_ON_DEVICE
                   : type == RD_CU_MEMORY_IS_HOST   ? RD_PINNED
                                                    : RD_PAGEABLE;
    return rd_gpu_check(driver, result, "cuPointerGetAttributes", error);
}

static CUcontext current_context(const rd_gpu *driver)
{
    CUcontext context;
    return driver->current_context(&context) == 0 ? context : NULL;
}

/* A CUdevice is its ordinal. -1 if the thread has no context. */
static int current_device(const rd_gpu *driver)
{
    CUdevice device;
    return driver->current_device(&device) == 0 ? device : -1;
}

randd_status rd_cuda_enter_context(rd_cuda_scope *scope, const rd_gpu *driver, int device,
                                   CUcontext context, rd_error *error)
{
    *scope = (rd_cuda_scope){driver, context, device, .pushed = context != current_context(driver),
                             .mode = (CUstreamCaptureMode)RD_CU_CAPTURE_RELAXED};
    if (scope->pushed &&
        rd_gpu_check(driver, driver->push_context(context), "cuCtxPushCurrent", error) != RANDD_OK)
        return error->status;
    driver->exchange_capture_mode(&scope->mode);
    return RANDD_OK;
}

randd_status rd_cuda_enter_device(rd_cuda_scope *scope, const rd_gpu *driver, int device,
                                  CUcontext otherwise, rd_error *error)
{
    CUcontext context = current_device(driver) == device ? current_context(driver) : otherwise;
    if (context)
        return rd_cuda_enter_context(scope, driver, device, context, error);
    if (rd_gpu_check(driver, driver->retain_context(&context, device), "cuDevicePrimaryCtxRetain",
                     error) != RANDD_OK)
        return RANDD_ERR_DEVICE;
    randd_status status = rd_cuda_enter_context(scope, driver, device, context, error);
    scope->retained = status == RANDD_OK;
    if (status != RANDD_OK)
        driver->release_context(device);
    return status;
}

/* These fail only while the process exits. */
void rd_cuda_leave(rd_cuda_scope *scope)
{
    CUcontext left;
    scope->driver->exchange_capture_mode(&scope->mode);
    if (scope->pushed)
        scope->driver->pop_context(&left);
    if (scope->retained)
        scope->driver->release_context(scope->device);
}

static randd_status refuse_capture(const rd_gpu *driver, CUstream stream, rd_error *error)
{
    CUstreamCaptureStatus capturing = 0;
    CUresult result = driver->is_capturing(stream, &capturing);
    if (result == RD_CU_ERROR_CAPTURE_IMPLICIT)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "work on the default stream would break another stream's capture of a CUDA "
                       "graph; use a stream of your own, or draw outside the capture");
    if (result == 0 && capturing)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "the stream is being captured into a CUDA graph, whose every replay would "
                       "repeat the same values; fill the buffer outside the graph, before each "
                       "replay");
    return RANDD_OK;
}

randd_status rd_cuda_refuse_capture(void *cuda_stream, rd_error *error)
{
    const rd_gpu *driver;
    rd_error no_driver;
    return rd_cuda_driver(&driver, &no_driver) == RANDD_OK
               ? refuse_capture(driver, cuda_stream, error)
               : RANDD_OK;
}

randd_status rd_cuda_check_stream(const rd_cuda_scope *scope, void *cuda_stream, rd_error *error)
{
    const rd_gpu *driver = scope->driver;
    CUcontext context;
    if (refuse_capture(driver, cuda_stream, error) != RANDD_OK ||
        rd_gpu_check(driver, driver->stream_context(cuda_stream, &context), "cuStreamGetCtx",
                     error) != RANDD_OK)
        return error->status;
    if (context == scope->context || driver->push_context(context) != 0)
        return RANDD_OK;
    int device = current_device(driver);
    driver->pop_context(&context);
    if (device != scope->device)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the stream belongs to CUDA device %d, and out is on device %d", device,
                       scope->device);
    return RANDD_OK;
}

static randd_status order(const rd_gpu *driver, CUstream first, CUstream then, rd_error *error)
{
    CUevent event;
    if (refuse_capture(driver, first, error) != RANDD_OK ||
        refuse_capture(driver, then, error) != RANDD_OK ||
        rd_gpu_check(driver, driver->create_event(&event, RD_CU_EVENT_WITHOUT_TIMING),
                     "cuEventCreate", error) != RANDD_OK)
        return error->status;
    randd_status status =
        rd_gpu_check(driver, driver->record_event(event, first), "cuEventRecord", error);
    if (status == RANDD_OK)
        status = rd_gpu_check(driver, driver->wait_for_event(then, event, 0), "cuStreamWaitEvent",
                              error);
    driver->destroy_event(event);
    return status;
}

randd_status rd_cuda_order(void *first_stream, void *then_stream, int device, rd_error *error)
{
    const rd_gpu *driver;
    rd_cuda_scope scope;
    if (first_stream == then_stream)
        return RANDD_OK;
    if (rd_cuda_driver(&driver, error) != RANDD_OK ||
        rd_cuda_enter_device(&scope, driver, device, NULL, error) != RANDD_OK)
        return error->status;
    randd_status status = order(driver, first_stream, then_stream, error);
    rd_cuda_leave(&scope);
    return status;
}

randd_status rd_cuda_device_of(const void *pointer, int *device, rd_error *error)
{
    const rd_gpu *driver;
    randd_status status = rd_cuda_driver(&driver, error);
    if (!pointer) {
        int current = status == RANDD_OK ? current_device(driver) : -1;
        *device = current < 0 ? 0 : current;
        return RANDD_OK;
    }
    rd_cuda_memory memory;
    if (status != RANDD_OK || rd_cuda_find_memory(driver, pointer, &memory, error) != RANDD_OK)
        return error->status;
    if (rd_cuda_is_on_host(memory))
        return rd_fail(error, RANDD_ERR_INVALID, "the array is not in GPU memory");
    *device = memory.device;
    return RANDD_OK;
}
