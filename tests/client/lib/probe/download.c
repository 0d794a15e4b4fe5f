/* Reads GPU memory as a caller with its own context would, but with no need of the toolkit. */
#include "tests/client/lib/probe/probe.h"

#include "gpu/driver.h"

#include <dlfcn.h>

static void *find(const char *name)
{
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    if (!function)
        give_up(name);
    return function;
}

void download(void *to, const randd_device_array *array)
{
    rd_gpu gpu;
#define FIND(field, name, users, ...) \
    *(void **)&gpu.field = RD_CU_CLIENT & (users) ? find(#name) : NULL;
    RD_CU_FUNCTIONS(FIND)
    CUresult (*copy)(void *, CUdeviceptr, size_t);
    *(void **)&copy = find("cuMemcpyDtoH_v2");

    CUcontext context;
    if (gpu.get_device(&gpu.device, 0) || gpu.retain_context(&context, gpu.device) ||
        gpu.push_context(context) ||
        copy(to, (uintptr_t)randd_device_pointer(array), randd_device_bytes(array)) ||
        gpu.pop_context(&context) || gpu.release_context(gpu.device))
        give_up("cannot read the GPU's memory");
}
