#include "gpu/driver.h"

#include <dlfcn.h>
#include <string.h>

randd_status rd_gpu_load(rd_gpu *gpu, rd_cu_user user, rd_error *error)
{
    static const struct {
        const char *name;
        size_t offset;
        rd_cu_user users;
    } functions[] = {
#define ENTRY(field, name, users, ...) {#name, offsetof(rd_gpu, field), users},
        RD_CU_FUNCTIONS(ENTRY)
#undef ENTRY
    };
    /* Never closed: the driver does not survive being unloaded. */
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "GPU memory needs the CUDA driver: %s",
                       dlerror());
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        if (!(functions[i].users & user))
            continue;
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                           "GPU memory needs a CUDA driver that has %s", functions[i].name);
        memcpy((char *)gpu + functions[i].offset, &function, sizeof function);
    }
    return RANDD_OK;
}

const char *rd_gpu_explain(const rd_gpu *gpu, CUresult result)
{
    const char *text = NULL;
    return gpu->error_text(result, &text) == 0 && text ? text : "unknown error";
}

randd_status rd_gpu_check(const rd_gpu *gpu, CUresult result, const char *call, rd_error *error)
{
    if (result == 0)
        return RANDD_OK;
    return rd_fail(error, RANDD_ERR_DEVICE, "%s: %s (%u)", call, rd_gpu_explain(gpu, result),
                   result);
}

randd_status rd_gpu_open(rd_gpu *gpu, int ordinal, rd_error *error)
{
    if (rd_gpu_load(gpu, RD_CU_CLIENT, error) != RANDD_OK)
        return error->status;
    CUresult result = gpu->init(0);
    if (result != 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED, "GPU memory needs a usable GPU: %s",
                       rd_gpu_explain(gpu, result));
    if (gpu->get_device(&gpu->device, ordinal) != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "this process has no CUDA device %d", ordinal);
    gpu->ordinal = ordinal;
    return rd_gpu_check(gpu, gpu->get_uuid((CUuuid *)gpu->uuid, gpu->device), "cuDeviceGetUuid",
                        error);
}
