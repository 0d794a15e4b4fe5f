/* The little of CUDA's driver API that the library needs. It is declared here and found at run
 * time, so that the library builds and loads with no CUDA. */
#ifndef RD_CLIENT_GPU_DRIVER_H
#define RD_CLIENT_GPU_DRIVER_H

#include "core/error.h"

enum {
    RD_GPU_UUID_BYTES = 16,
    RD_CU_HANDLE_IS_DESCRIPTOR = 1,
    RD_CU_LOCATION_IS_DEVICE = 1,
    RD_CU_READ_WRITE = 3
};

/* A test includes cuda.h first, so that the compiler checks the prototypes below against it. */
#ifndef CUDA_VERSION
typedef unsigned CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUmemGenericAllocationHandle;
typedef unsigned CUmemAllocationHandleType;
typedef struct CUctx_st *CUcontext;
typedef struct CUuuid_st CUuuid;
typedef struct CUmemAccessDesc_st CUmemAccessDesc;
#endif

/* Laid out as CUmemAccessDesc. */
typedef struct rd_cu_access {
    unsigned location_type;
    int location_id;
    unsigned flags;
} rd_cu_access;

/* Field, exported name, parameters. */
#define RD_CU_FUNCTIONS(X)                                                            \
    X(init, cuInit, unsigned)                                                         \
    X(error_text, cuGetErrorString, CUresult, const char **)                          \
    X(get_device, cuDeviceGet, CUdevice *, int)                                       \
    X(get_uuid, cuDeviceGetUuid_v2, CUuuid *, CUdevice)                               \
    X(retain_context, cuDevicePrimaryCtxRetain, CUcontext *, CUdevice)                \
    X(release_context, cuDevicePrimaryCtxRelease_v2, CUdevice)                        \
    X(push_context, cuCtxPushCurrent_v2, CUcontext)                                   \
    X(pop_context, cuCtxPopCurrent_v2, CUcontext *)                                   \
    X(synchronize, cuCtxSynchronize, void)                                            \
    X(import, cuMemImportFromShareableHandle, CUmemGenericAllocationHandle *, void *, \
      CUmemAllocationHandleType)                                                      \
    X(release, cuMemRelease, CUmemGenericAllocationHandle)                            \
    X(reserve, cuMemAddressReserve, CUdeviceptr *, size_t, size_t, CUdeviceptr,       \
      unsigned long long)                                                             \
    X(unreserve, cuMemAddressFree, CUdeviceptr, size_t)                               \
    X(map, cuMemMap, CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle,       \
      unsigned long long)                                                             \
    X(unmap, cuMemUnmap, CUdeviceptr, size_t)                                         \
    X(set_access, cuMemSetAccess, CUdeviceptr, size_t, const CUmemAccessDesc *, size_t)

/* One device, and the driver's functions. It owns nothing, so it may be copied. */
typedef struct rd_gpu {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define RD_CU_FIELD(field, name, ...) CUresult (*field)(__VA_ARGS__);
    RD_CU_FUNCTIONS(RD_CU_FIELD)
#undef RD_CU_FIELD
    int ordinal;
    CUdevice device;
    unsigned char uuid[RD_GPU_UUID_BYTES];
} rd_gpu;

/* Errors: UNSUPPORTED (no driver or no GPU), INVALID (no such ordinal), DEVICE. */
randd_status rd_gpu_open(rd_gpu *gpu, int ordinal, rd_error *error);

/* Turns the result of the call with this name into OK or DEVICE. */
randd_status rd_gpu_check(const rd_gpu *gpu, CUresult result, const char *call, rd_error *error);

#endif
