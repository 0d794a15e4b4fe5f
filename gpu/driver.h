/* The part of CUDA's driver API that librandd and the daemon use. It is declared here and loaded at
 * run time, so that both build and start with no CUDA. */
#ifndef RD_GPU_DRIVER_H
#define RD_GPU_DRIVER_H

#include "core/error.h"

enum {
    RD_GPU_UUID_BYTES = 16,
    RD_CU_HANDLE_IS_DESCRIPTOR = 1,
    RD_CU_LOCATION_IS_DEVICE = 1,
    RD_CU_READ_WRITE = 3,
    RD_CU_POINTER_CONTEXT = 1,
    RD_CU_POINTER_MEMORY_TYPE = 2,
    RD_CU_POINTER_IS_MANAGED = 8,
    RD_CU_POINTER_ORDINAL = 9,
    RD_CU_MEMORY_IS_HOST = 1,
    RD_CU_MEMORY_IS_DEVICE = 2,
    RD_CU_EVENT_WITHOUT_TIMING = 2,
    RD_CU_CAPTURE_RELAXED = 2,
    RD_CU_ERROR_NOT_INITIALIZED = 3,
    RD_CU_ERROR_CAPTURE_IMPLICIT = 906
};

/* Who needs a function. None fails for want of one that only another calls. */
typedef enum rd_cu_user {
    RD_CU_CLIENT = 1, /* which maps a daemon's memory */
    RD_CU_DAEMON = 2,
    RD_CU_CALLER = 4, /* work in the caller's own memory and streams */
    RD_CU_BOTH = RD_CU_CLIENT | RD_CU_DAEMON,
    RD_CU_LIBRARY = RD_CU_CLIENT | RD_CU_CALLER,
    RD_CU_ALL = RD_CU_BOTH | RD_CU_CALLER
} rd_cu_user;

/* A file that needs cuda.h includes it first. A test does, to check the prototypes below. */
#ifndef CUDA_VERSION
typedef unsigned CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUmemGenericAllocationHandle;
typedef unsigned CUmemAllocationHandleType;
typedef unsigned CUmemAllocationGranularity_flags;
typedef unsigned CUpointer_attribute;
typedef unsigned CUstreamCaptureStatus;
typedef unsigned CUstreamCaptureMode;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmemAllocationProp_st CUmemAllocationProp;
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

/* Field, exported name, users, parameters. */
#define RD_CU_FUNCTIONS(X)                                                                     \
    X(init, cuInit, RD_CU_CLIENT, unsigned)                                                    \
    X(error_text, cuGetErrorString, RD_CU_ALL, CUresult, const char **)                        \
    X(get_device, cuDeviceGet, RD_CU_LIBRARY, CUdevice *, int)                                 \
    X(get_uuid, cuDeviceGetUuid_v2, RD_CU_CLIENT, CUuuid *, CUdevice)                          \
    X(retain_context, cuDevicePrimaryCtxRetain, RD_CU_LIBRARY, CUcontext *, CUdevice)          \
    X(release_context, cuDevicePrimaryCtxRelease_v2, RD_CU_LIBRARY, CUdevice)                  \
    X(push_context, cuCtxPushCurrent_v2, RD_CU_LIBRARY, CUcontext)                             \
    X(pop_context, cuCtxPopCurrent_v2, RD_CU_LIBRARY, CUcontext *)                             \
    X(synchronize, cuCtxSynchronize, RD_CU_CLIENT, void)                                       \
    X(import, cuMemImportFromShareableHandle, RD_CU_CLIENT, CUmemGenericAllocationHandle *,    \
      void *, CUmemAllocationHandleType)                                                       \
    X(release, cuMemRelease, RD_CU_BOTH, CUmemGenericAllocationHandle)                         \
    X(reserve, cuMemAddressReserve, RD_CU_BOTH, CUdeviceptr *, size_t, size_t, CUdeviceptr,    \
      unsigned long long)                                                                      \
    X(unreserve, cuMemAddressFree, RD_CU_BOTH, CUdeviceptr, size_t)                            \
    X(map, cuMemMap, RD_CU_BOTH, CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle,    \
      unsigned long long)                                                                      \
    X(unmap, cuMemUnmap, RD_CU_BOTH, CUdeviceptr, size_t)                                      \
    X(set_access, cuMemSetAccess, RD_CU_BOTH, CUdeviceptr, size_t, const CUmemAccessDesc *,    \
      size_t)                                                                                  \
    X(get_granularity, cuMemGetAllocationGranularity, RD_CU_DAEMON, size_t *,                  \
      const CUmemAllocationProp *, CUmemAllocationGranularity_flags)                           \
    X(create, cuMemCreate, RD_CU_DAEMON, CUmemGenericAllocationHandle *, size_t,               \
      const CUmemAllocationProp *, unsigned long long)                                         \
    X(export_handle, cuMemExportToShareableHandle, RD_CU_DAEMON, void *,                       \
      CUmemGenericAllocationHandle, CUmemAllocationHandleType, unsigned long long)             \
    X(get_version, cuDriverGetVersion, RD_CU_CALLER, int *)                                    \
    X(current_context, cuCtxGetCurrent, RD_CU_CALLER, CUcontext *)                             \
    X(current_device, cuCtxGetDevice, RD_CU_CALLER, CUdevice *)                                \
    X(context_id, cuCtxGetId, RD_CU_CALLER, CUcontext, unsigned long long *)                   \
    X(describe_pointer, cuPointerGetAttributes, RD_CU_CALLER, unsigned, CUpointer_attribute *, \
      void **, CUdeviceptr)                                                                    \
    X(stream_context, cuStreamGetCtx, RD_CU_CALLER, CUstream, CUcontext *)                     \
    X(is_capturing, cuStreamIsCapturing, RD_CU_CALLER, CUstream, CUstreamCaptureStatus *)      \
    X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, RD_CU_CALLER,                  \
      CUstreamCaptureMode *)                                                                   \
    X(create_event, cuEventCreate, RD_CU_CALLER, CUevent *, unsigned)                          \
    X(record_event, cuEventRecord, RD_CU_CALLER, CUevent, CUstream)                            \
    X(wait_for_event, cuStreamWaitEvent, RD_CU_CALLER, CUstream, CUevent, unsigned)            \
    X(destroy_event, cuEventDestroy_v2, RD_CU_CALLER, CUevent)

/* One device, and the driver's functions. It owns nothing, so it may be copied. */
typedef struct rd_gpu {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define RD_CU_FIELD(field, name, users, ...) CUresult (*field)(__VA_ARGS__);
    RD_CU_FUNCTIONS(RD_CU_FIELD)
#undef RD_CU_FIELD
    int ordinal;
    CUdevice device;
    unsigned char uuid[RD_GPU_UUID_BYTES];
} rd_gpu;

/* Sets the functions that this user needs, and nothing else. Errors: UNSUPPORTED. */
randd_status rd_gpu_load(rd_gpu *gpu, rd_cu_user user, rd_error *error);

/* Loads the client's functions and finds a device. Errors: UNSUPPORTED (no driver or no GPU),
 * INVALID (no such ordinal), DEVICE. */
randd_status rd_gpu_open(rd_gpu *gpu, int ordinal, rd_error *error);

const char *rd_gpu_explain(const rd_gpu *gpu, CUresult result);
/* Turns the result of the call with this name into OK or DEVICE. */
randd_status rd_gpu_check(const rd_gpu *gpu, CUresult result, const char *call, rd_error *error);

#endif
