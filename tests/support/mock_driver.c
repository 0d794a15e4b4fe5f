/* Stands in for libcuda.so.1, so that librandd's handling of GPU memory runs with no GPU. It has
 * one device, whose memory is any file. The call that $MOCK_DRIVER_FAILS names fails. It
 * lacks the functions that only the daemon needs, which librandd must not ask for. */
#include "gpu/driver.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DECLARE(field, name, users, ...) CUresult name(__VA_ARGS__);
RD_CU_FUNCTIONS(DECLARE)
CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes);

/* NOLINTBEGIN(performance-no-int-to-ptr): CUDA's pointers are integers */

static int retained, pushed;
int mock_context_waits; /* a test reads it */

static CUresult outcome(const char *call, bool valid)
{
    const char *failing = getenv("MOCK_DRIVER_FAILS");
    return !valid || (failing && strcmp(failing, call) == 0);
}

/* Does the action unless the call is to fail or needs a context that it lacks. */
#define IN_CONTEXT(action) (outcome(__func__, pushed > 0) || !(action))

__attribute__((destructor)) static void check_balance(void)
{
    if (retained != 0 || pushed != 0)
        abort();
}

CUresult cuInit(unsigned flags)
{
    return outcome(__func__, flags == 0);
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    *text = result ? "mock failure" : "no error";
    return 0;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return outcome(__func__, ordinal == 0);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    /* The first is the UUID of randd-fake-gpu's device 0. */
    memset(uuid, getenv("RANDD_TEST_FAKE_GPU") ? 0xA0 : 'G', RD_GPU_UUID_BYTES);
    return outcome(__func__, device == 0);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    if (outcome(__func__, device == 0))
        return 1;
    *context = (CUcontext)&retained;
    retained++;
    return 0;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    return outcome(__func__, device == 0 && retained-- > 0);
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    return outcome(__func__, context && retained > 0) || ++pushed == 0;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    *context = (CUcontext)&retained;
    return IN_CONTEXT(pushed--);
}

CUresult cuCtxSynchronize(void)
{
    return IN_CONTEXT(++mock_context_waits);
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *descriptor,
                                        CUmemAllocationHandleType type)
{
    return IN_CONTEXT(type == RD_CU_HANDLE_IS_DESCRIPTOR &&
                      (int)(*handle = (unsigned)dup((int)(intptr_t)descriptor)) >= 0);
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    return outcome(__func__, close((int)handle) == 0);
}

CUresult cuMemAddressReserve(CUdeviceptr *pointer, size_t bytes, size_t alignment,
                             CUdeviceptr wanted, unsigned long long flags)
{
    if (outcome(__func__, !alignment && !wanted && !flags))
        return 1;
    *pointer = (uintptr_t)mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (void *)*pointer == MAP_FAILED;
}

CUresult cuMemAddressFree(CUdeviceptr pointer, size_t bytes)
{
    return IN_CONTEXT(munmap((void *)pointer, bytes) == 0);
}

CUresult cuMemMap(CUdeviceptr pointer, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    return IN_CONTEXT(!flags && mmap((void *)pointer, bytes, PROT_NONE, MAP_SHARED | MAP_FIXED,
                                     (int)handle, (off_t)offset) != MAP_FAILED);
}

CUresult cuMemUnmap(CUdeviceptr pointer, size_t bytes)
{
    return IN_CONTEXT(mprotect((void *)pointer, bytes, PROT_NONE) == 0);
}

CUresult cuMemSetAccess(CUdeviceptr pointer, size_t bytes, const CUmemAccessDesc *access,
                        size_t count)
{
    return IN_CONTEXT(access && count == 1 &&
                      mprotect((void *)pointer, bytes, PROT_READ | PROT_WRITE) == 0);
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes)
{
    return IN_CONTEXT(memcpy(to, (void *)from, bytes));
}

/* NOLINTEND(performance-no-int-to-ptr) */
