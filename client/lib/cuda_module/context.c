#include "client/lib/cuda_module/context.h"

#include "gpu/check.h"

#include <stdlib.h>

/* CUDA counts a major version as 1000 and a minor one as 10. */
static randd_status check_driver(const rd_gpu *driver, rd_error *error)
{
    int version = 0;
    if (rd_gpu_check(driver, driver->get_version(&version), "cuDriverGetVersion", error) !=
        RANDD_OK)
        return error->status;
    if (version / 1000 < CUDART_VERSION / 1000)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "randd's kernels were built with CUDA %d, and the driver has only CUDA "
                       "%d.%d; update the driver, or build randd with an older toolkit",
                       CUDART_VERSION / 1000, version / 1000, version % 1000 / 10);
    return RANDD_OK;
}

static randd_status check_kernels(int device, rd_error *error)
{
    struct cudaFuncAttributes unused;
    cudaError_t result = cudaFuncGetAttributes(&unused, rd_gpu_verdict_kernel);
    if (result == cudaErrorNoKernelImageForDevice || result == cudaErrorUnsupportedPtxVersion ||
        result == cudaErrorInvalidDeviceFunction)
        return rd_fail(error, RANDD_ERR_UNSUPPORTED,
                       "randd has no kernels that CUDA device %d can run (%s); build it with that "
                       "GPU in CMAKE_CUDA_ARCHITECTURES",
                       device, cudaGetErrorString(result));
    return rd_cuda_check(result, "loading the kernels", error);
}

randd_status rd_context_find(rd_context **list, rd_cuda_scope *scope, rd_context **found,
                             rd_error *error)
{
    const rd_gpu *driver = scope->driver;
    unsigned long long id;
    if (rd_gpu_check(driver, driver->context_id(scope->context, &id), "cuCtxGetId", error) !=
        RANDD_OK)
        return error->status;
    for (*found = *list; *found; *found = (*found)->next)
        if ((*found)->id == id)
            return RANDD_OK;

    uint32_t multiprocessors;
    if (check_driver(driver, error) != RANDD_OK ||
        check_kernels(scope->device, error) != RANDD_OK ||
        rd_count_multiprocessors(&multiprocessors, error) != RANDD_OK)
        return error->status;
    rd_context *made = malloc(sizeof *made);
    if (!made)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory");
    *made = (rd_context){.next = *list,
                         .driver = driver,
                         .handle = scope->context,
                         .id = id,
                         .retained = scope->retained,
                         .multiprocessors = multiprocessors,
                         .store.device = scope->device};
    /* That may be the context's only reference, and it must outlive the kernels. */
    scope->retained = false;
    *list = *found = made;
    return RANDD_OK;
}

/* One that a kernel has faulted still exists, and its next call must tell of the fault. */
static bool is_alive(const rd_context *context)
{
    unsigned long long id;
    CUresult result = context->driver->context_id(context->handle, &id);
    if (result == 0)
        return id == context->id;
    return result >= cudaErrorIllegalAddress && result != cudaErrorContextIsDestroyed;
}

static randd_status enter(const rd_context *context, rd_cuda_scope *scope, rd_error *error)
{
    return rd_cuda_enter_context(scope, context->driver, context->store.device, context->handle,
                                 error);
}

bool rd_context_has_checks(rd_context *context)
{
    if (context->checks.pending && !is_alive(context))
        context->checks.pending = 0;
    return context->checks.pending;
}

randd_status rd_context_await(const rd_context *context, bool block, rd_error *error)
{
    rd_cuda_scope scope;
    if (enter(context, &scope, error) != RANDD_OK)
        return error->status;
    randd_status status = rd_checks_await(&context->checks, block, error);
    rd_cuda_leave(&scope);
    return status;
}

void rd_context_close(rd_context *context, bool forked)
{
    rd_cuda_scope scope;
    rd_error ignored;
    if (!forked && is_alive(context) && enter(context, &scope, &ignored) == RANDD_OK) {
        rd_checks_close(&context->checks);
        rd_store_close(&context->store);
        rd_cuda_leave(&scope);
    }
    if (!forked && context->retained)
        context->driver->release_context(context->store.device);
    rd_checks_release(&context->checks);
    free(context);
}
