#include "client/lib/sources/cuda.h"

#include "client/lib/common/sized.h"
#include "client/lib/common/stream_name.h"

#include <dlfcn.h>
#include <string.h>

static randd_status load(rd_cuda_source *source, rd_error *error)
{
    /* Never closed: its kernels may be running, and CUDA's runtime does not survive it. */
    void *library = dlopen(RD_CUDA_MODULE_FILE, RTLD_NOW | RTLD_LOCAL);
    const rd_cuda_module *module = library ? dlsym(library, RD_CUDA_MODULE_SYMBOL) : NULL;
    if (!module)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "filling GPU memory needs randd's kernels (%s); build randd where nvcc is "
                       "installed, and keep " RD_CUDA_MODULE_FILE " beside the library",
                       dlerror());
    if (strcmp(module->version, RANDD_VERSION) != 0)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       RD_CUDA_MODULE_FILE " is of release %.32s, and librandd of " RANDD_VERSION
                                           "; install both from one build",
                       module->version);
    source->module = module;
    source->state = module->open();
    return source->state ? RANDD_OK : rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
}

randd_status rd_cuda_source_fill(rd_cuda_source *source, const randd_request *request,
                                 rd_cuda_target target, randd_reply *reply, rd_error *error)
{
    randd_request own;
    if (rd_copy_request(&own, request, error) != RANDD_OK ||
        rd_add_stream_name(own.engine, own.stream_name, &own.stream, error) != RANDD_OK ||
        (!source->state && load(source, error) != RANDD_OK))
        return error->status;
    own.stream_name = NULL;
    return source->module->fill(source->state, &own, target, reply, error);
}

randd_status rd_cuda_source_check(rd_cuda_source *source, int timeout_ms, rd_error *error)
{
    return source->state ? source->module->check(source->state, timeout_ms, error) : RANDD_OK;
}

void rd_cuda_source_reset(rd_cuda_source *source, bool forked)
{
    if (source->state)
        source->module->close(source->state, forked);
    source->state = NULL;
}
