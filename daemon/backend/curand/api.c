#include "daemon/backend/curand/api.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The same from CUDA 10 to 13. */
#define LIBRARY_NAME "libcurand.so.10"

enum {
    OPEN_FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE,
    RESULT_ALLOCATION_FAILED = 102
};

static const struct {
    const char *name;
    size_t field;
} symbols[] = {
    {"curandGetVersion", offsetof(rd_curand_api, get_version)},
    {"curandCreateGenerator", offsetof(rd_curand_api, create)},
    {"curandCreateGeneratorHost", offsetof(rd_curand_api, create_host)},
    {"curandDestroyGenerator", offsetof(rd_curand_api, destroy)},
    {"curandSetPseudoRandomGeneratorSeed", offsetof(rd_curand_api, set_seed)},
    {"curandSetGeneratorOffset", offsetof(rd_curand_api, set_offset)},
    {"curandSetGeneratorOrdering", offsetof(rd_curand_api, set_ordering)},
    {"curandSetQuasiRandomGeneratorDimensions", offsetof(rd_curand_api, set_dimensions)},
    {"curandGenerate", offsetof(rd_curand_api, bits_u32)},
    {"curandGenerateLongLong", offsetof(rd_curand_api, bits_u64)},
    {"curandGenerateUniform", offsetof(rd_curand_api, uniform_f32)},
    {"curandGenerateUniformDouble", offsetof(rd_curand_api, uniform_f64)},
    {"curandGenerateNormal", offsetof(rd_curand_api, normal_f32)},
    {"curandGenerateNormalDouble", offsetof(rd_curand_api, normal_f64)},
    {"curandGenerateLogNormal", offsetof(rd_curand_api, lognormal_f32)},
    {"curandGenerateLogNormalDouble", offsetof(rd_curand_api, lognormal_f64)},
    {"curandGeneratePoisson", offsetof(rd_curand_api, poisson)},
};

static void *open_in(const char *folder, const char *subfolder)
{
    char path[PATH_MAX];
    if (!folder || !*folder)
        return NULL;
    int length = snprintf(path, sizeof path, "%s%s/" LIBRARY_NAME, folder, subfolder);
    return length < (int)sizeof path ? dlopen(path, OPEN_FLAGS) : NULL;
}

static void *open_library(rd_error *error)
{
    const char *chosen = secure_getenv("RANDD_CURAND_LIBRARY");
    bool is_chosen = chosen && *chosen;
    void *library = dlopen(is_chosen ? chosen : LIBRARY_NAME, OPEN_FLAGS);
    if (library)
        return library;
    rd_error_set(error, RANDD_ERR_UNSUPPORTED, "libcurand could not be loaded: %s", dlerror());
    if (is_chosen)
        return NULL;
    library = open_in(secure_getenv("CUDA_HOME"), "/lib64");
    if (!library)
        library = open_in(RD_TOOLKIT_LIBRARY_FOLDER, "");
    return library ? library : open_in("/usr/local/cuda", "/lib64");
}

randd_status rd_curand_load(rd_curand_api *api, rd_error *error)
{
    void *library = open_library(error);
    if (!library)
        return RANDD_ERR_UNSUPPORTED;
    randd_status status = RANDD_OK;
    for (size_t i = 0; i < sizeof symbols / sizeof symbols[0] && status == RANDD_OK; i++) {
        void *function = dlsym(library, symbols[i].name);
        memcpy((char *)api + symbols[i].field, &function, sizeof function);
        if (!function)
            status = rd_fail(error, RANDD_ERR_UNSUPPORTED, "libcurand has no %s", symbols[i].name);
    }
    dlclose(library);
    return status;
}

randd_status rd_curand_check(int result, const char *doing, rd_error *error)
{
    if (result == 0)
        return RANDD_OK;
    if (result == RESULT_ALLOCATION_FAILED)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "cuRAND has no memory to %s", doing);
    return rd_fail(error, RANDD_ERR_SERVER, "cuRAND failed to %s (curandStatus_t %d)", doing,
                   result);
}
