#include "daemon/session/arrays.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEP_BYTES = 256 << 10, /* still in the cache when it is checked */
    MIN_SPARE_USE_BYTES = 384 << 10,
    SPARES = 8
};

/* Buffers of RD_MAX_PIECE_BYTES. malloc would give their pages back to the kernel between pieces,
 * and faulting them in again takes longer than the copy. */
static _Atomic(void *) spares[SPARES];

static void *allocate(size_t bytes)
{
    void *memory = NULL;
    for (size_t i = 0; bytes == RD_MAX_PIECE_BYTES && !memory && i < SPARES; i++)
        memory = atomic_exchange(&spares[i], NULL);
    return memory ? memory : malloc(bytes ? bytes : 1);
}

static randd_status find_shared(const Randd__SharedBytes *sent, const rd_origin *origin,
                                const char *name, const void **data, rd_error *error)
{
    const rd_shared_memory *memory = LIST_FIRST(&origin->shared);
    while (memory && memory->id != sent->mapping)
        memory = LIST_NEXT(memory, entry);
    if (!memory)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%.64s: this connection has no mapping %" PRIu64 " in host memory", name,
                       sent->mapping);
    if (sent->offset > memory->bytes || sent->bytes > memory->bytes - sent->offset)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%.64s: %" PRIu64 " bytes from offset %" PRIu64
                       " pass the end of a mapping of %zu",
                       name, sent->bytes, sent->offset, memory->bytes);
    *data = memory->base + sent->offset;
    return RANDD_OK;
}

randd_status rd_elements_find(const Randd__Elements *sent, const rd_origin *origin,
                              randd_param *param, rd_error *error)
{
    rd_dtype dtype = rd_dtype_find(sent->dtype);
    param->type = RANDD_PARAM_ARRAY;
    while (param->type <= RANDD_PARAM_ARRAY_U64 && rd_element_dtype(param->type) != dtype)
        param->type++;
    if (param->type > RANDD_PARAM_ARRAY_U64)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%.64s: elements are f64, f32, i64, u64 or i32, not '%.32s'", param->name,
                       sent->dtype);

    /* An empty list of ids is still a list. */
    static const uint64_t none;
    const void *data = &none;
    uint64_t bytes = 0;
    if (sent->place_case == RANDD__ELEMENTS__PLACE_SHARED) {
        if (find_shared(sent->shared, origin, param->name, &data, error) != RANDD_OK)
            return error->status;
        bytes = sent->shared->bytes;
    } else if (sent->place_case == RANDD__ELEMENTS__PLACE_DATA && sent->data.len > 0) {
        data = sent->data.data;
        bytes = sent->data.len;
    }
    size_t width = rd_dtype_bytes(dtype);
    if (bytes % width != 0 || (uintptr_t)data % width != 0)
        return rd_fail(error, RANDD_ERR_INVALID,
                       "%.64s: the size and offset of %s elements must be multiples of %zu",
                       param->name, sent->dtype, width);
    param->value.elements = data;
    param->length = bytes / width;
    return RANDD_OK;
}

randd_status rd_arrays_reserve(rd_arrays *arrays, rd_plan *plan, const rd_origin *origin,
                               rd_error *error)
{
    size_t bytes = rd_slices_room(plan, plan->held);
    if (bytes > origin->max_frame_bytes) {
        rd_metrics_count(RD_LIMIT_FRAME_SIZE);
        return rd_fail(error, RANDD_ERR_LIMIT,
                       "the request's arrays take %zu bytes, over the limit of %" PRIu64
                       " (max-frame-size): ask for it in parts",
                       bytes, origin->max_frame_bytes);
    }
    if (bytes >= MIN_SPARE_USE_BYTES && bytes < RD_MAX_PIECE_BYTES)
        bytes = RD_MAX_PIECE_BYTES;
    if (rd_tenant_charge(origin->tenant, RD_BUDGET_HOST, bytes, "the request's arrays", error) !=
        RANDD_OK)
        return error->status;
    *arrays = (rd_arrays){allocate(bytes), bytes, .uncopied = plan->held};
    unsigned char *next = arrays->memory;
    if (!next)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "the daemon is out of memory");
    for (size_t array = 0; array < RD_MAX_ARRAYS; array++) {
        rd_slice slice = rd_slice_of(plan, array, plan->held);
        arrays->sources[array] = slice.data;
        if (slice.dtype)
            rd_plan_move_array(plan, array, next);
        next += rd_slice_room(slice);
    }
    return RANDD_OK;
}

randd_status rd_arrays_copy_step(rd_arrays *arrays, const rd_plan *plan, rd_isa isa,
                                 rd_error *error)
{
    /* Two steps may share an id. The second copies it again, and checks it again. */
    const rd_range step = rd_slices_fit(plan, arrays->uncopied, STEP_BYTES);
    for (size_t array = 0; array < RD_MAX_ARRAYS; array++) {
        const unsigned char *start = rd_slice_of(plan, array, plan->held).data;
        rd_slice slice = rd_slice_of(plan, array, step);
        unsigned char *to = (unsigned char *)slice.data;
        if (slice.bytes > 0)
            memcpy(to, arrays->sources[array] + (to - start), slice.bytes);
    }
    arrays->uncopied.first += step.count;
    arrays->uncopied.count -= step.count;
    if (rd_slices_check(plan, step, isa, error) != RANDD_OK)
        return error->status;
    return arrays->uncopied.count ? RANDD_AGAIN : RANDD_OK;
}

void rd_arrays_release(rd_arrays *arrays, rd_tenant *tenant)
{
    void *memory = arrays->memory;
    for (size_t i = 0; arrays->bytes == RD_MAX_PIECE_BYTES && memory && i < SPARES; i++)
        memory = atomic_exchange(&spares[i], memory);
    free(memory);
    if (arrays->bytes != 0)
        rd_tenant_refund(tenant, RD_BUDGET_HOST, arrays->bytes);
}
