#include "tests/client/lib/cuda/two_gpus.h"

#include <stdlib.h>

#define DECLARE(field, name, users, ...) CUresult name(__VA_ARGS__);
RD_CU_FUNCTIONS(DECLARE)

enum {
    REGION_BYTES = 4096, /* low addresses are never mapped */
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400
};

struct CUevent_st {
    CUstream recorded_on;
};

mock_state mock;

char *mock_memory(int device, bool has_context)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it must not be readable */
    return (char *)((uintptr_t)REGION_BYTES * (1 + 2 * device + has_context));
}

static CUcontext current(void)
{
    return mock.stack[mock.depth];
}

static CUresult in_context(void)
{
    return mock.not_started ? RD_CU_ERROR_NOT_INITIALIZED : current() ? 0 : INVALID_CONTEXT;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    *text = result ? "mock failure" : "no error";
    return 0;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 11040;
    return 0;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return ordinal >= MOCK_DEVICES;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    if (device >= MOCK_DEVICES)
        return 1;
    *context = &mock.contexts[device];
    (*context)->retains++;
    (*context)->references++;
    return 0;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    mock.contexts[device].references--;
    return 0;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    mock.stack[++mock.depth] = context;
    return 0;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    *context = mock.stack[mock.depth--];
    return 0;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = current();
    return mock.not_started ? RD_CU_ERROR_NOT_INITIALIZED : 0;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    *device = current() == &mock.contexts[1];
    return in_context();
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    context->uses++;
    *id = (uintptr_t)context;
    return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): CUDA's prototype */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *wanted, void **answers,
                                CUdeviceptr pointer)
{
    const CUdeviceptr region = pointer / REGION_BYTES - 1;
    if (mock.not_started)
        return RD_CU_ERROR_NOT_INITIALIZED;
    for (unsigned i = 0; region / 2 < MOCK_DEVICES && i < count; i++)
        if (wanted[i] == RD_CU_POINTER_MEMORY_TYPE)
            *(unsigned *)answers[i] = RD_CU_MEMORY_IS_DEVICE;
        else if (wanted[i] == RD_CU_POINTER_ORDINAL)
            *(int *)answers[i] = (int)(region / 2);
        else if (wanted[i] == RD_CU_POINTER_CONTEXT)
            *(CUcontext *)answers[i] = region % 2 ? &mock.contexts[region / 2] : NULL;
    return 0;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    *context = stream ? &mock.contexts[stream->device] : current();
    return stream ? 0 : in_context();
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    *status = stream && stream->capturing;
    if (!stream && mock.blocking_stream_captures)
        return RD_CU_ERROR_CAPTURE_IMPLICIT;
    return stream ? 0 : in_context();
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode before = mock.mode;
    mock.mode = *mode;
    *mode = before;
    return 0;
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    if (in_context() || flags != RD_CU_EVENT_WITHOUT_TIMING || !(*event = malloc(sizeof **event)))
        return 1;
    mock.events++;
    return 0;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    event->recorded_on = stream;
    return current() == &mock.contexts[stream->device] ? 0 : INVALID_HANDLE;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    stream->waits_for = event->recorded_on;
    return flags;
}

CUresult cuEventDestroy_v2(CUevent event)
{
    free(event);
    mock.events--;
    return 0;
}
