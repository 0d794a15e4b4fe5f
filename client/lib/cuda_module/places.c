#include "client/lib/cuda_module/places.h"

#include <inttypes.h>

randd_status rd_check_buffer(const rd_plan *plan, rd_cuda_target target, rd_error *error)
{
    const uintptr_t out = (uintptr_t)target.out;
    if (plan->total > target.capacity / plan->value_bytes)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the buffer has %zu bytes: too few for %" PRIu64 " values of %zu bytes",
                       target.capacity, plan->total, plan->value_bytes);
    if (plan->total && out % rd_dtype_bytes(plan->dtype) != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "the buffer is not aligned for %s",
                       rd_dtype_name(plan->dtype));
    for (size_t i = 0; plan->per_value && i < RD_MAX_PARAMETERS; i++) {
        const rd_elements *elements = &plan->elements[i];
        const uintptr_t start = (uintptr_t)elements->data;
        if (elements->length && start < out + plan->total * plan->value_bytes &&
            out < start + elements->length * rd_dtype_bytes(elements->dtype))
            return rd_fail(error, RANDD_ERR_INVALID,
                           "%s overlaps the buffer for the values; give a copy of it",
                           plan->distribution->parameters[i].name);
    }
    return RANDD_OK;
}

static randd_status find_on_host(const rd_gpu *driver, const void *array, const char *name,
                                 rd_cuda_memory *memory, rd_error *error)
{
    if (!array)
        return RANDD_OK;
    if (rd_cuda_find_memory(driver, array, memory, error) != RANDD_OK)
        return error->status;
    if (!rd_cuda_is_on_host(*memory))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%s is in GPU memory, where only a parameter for each value may be; copy "
                       "it to the host",
                       name);
    return RANDD_OK;
}

randd_status rd_find_host_arrays(const rd_gpu *driver, const rd_plan *plan, rd_places *places,
                                 rd_error *error)
{
    const rd_parameter *parameters = plan->distribution->parameters;
    for (size_t i = 0; parameters[i].name; i++)
        if (find_on_host(driver, plan->arguments[i].array, parameters[i].name,
                         &places->parameters[i], error) != RANDD_OK)
            return error->status;
    return find_on_host(driver, plan->layout.ids, "stream_ids", &places->ids, error);
}

randd_status rd_find_places(const rd_gpu *driver, const rd_plan *plan, const void *out,
                            rd_places *places, rd_error *error)
{
    if (rd_cuda_find_memory(driver, out, &places->out, error) != RANDD_OK)
        return error->status;
    if (rd_cuda_is_on_host(places->out))
        return rd_fail(error, RANDD_ERR_INVALID,
                       "the buffer is not in this process's GPU memory; randd_fill and randd_draw "
                       "fill the host's");
    for (size_t i = 0; plan->per_value && i < RD_MAX_PARAMETERS; i++) {
        rd_cuda_memory *memory = &places->parameters[i];
        if (!plan->elements[i].dtype)
            continue;
        if (rd_cuda_find_memory(driver, plan->elements[i].data, memory, error) != RANDD_OK)
            return error->status;
        if (rd_cuda_is_on_host(*memory))
            continue;
        if (memory->device != places->out.device)
            return rd_fail(
                error, RANDD_ERR_INVALID, "%s is on CUDA device %d, and the buffer on device %d",
                plan->distribution->parameters[i].name, memory->device, places->out.device);
        places->gpu_checks = true;
    }
    return RANDD_OK;
}
