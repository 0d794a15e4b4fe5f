#include "client/lib/cuda_module/memory.h"

#include "gpu/check.h"
#include "gpu/needs.h"

enum {
    KEPT_BYTES = 64 << 20,  /* by the pool, when it is idle */
    INLINE_BYTES = 64 << 10 /* CUDA copies so much pageable memory into the queue, with no wait */
};

static randd_status open_uploads(rd_cuda_store *store, rd_error *error)
{
    if (store->uploads)
        return RANDD_OK;
    return rd_cuda_check(cudaStreamCreateWithFlags(&store->uploads, cudaStreamNonBlocking),
                         "making a stream", error);
}

static randd_status finish_uploads(const rd_cuda_store *store, rd_error *error)
{
    return rd_cuda_check(cudaStreamSynchronize(store->uploads), "uploading an array", error);
}

randd_status rd_store_upload(rd_cuda_store *store, void *to, const void *from, size_t bytes,
                             rd_error *error)
{
    if (open_uploads(store, error) != RANDD_OK ||
        rd_upload(store->uploads, to, from, bytes, error) != RANDD_OK)
        return error->status;
    return finish_uploads(store, error);
}

static randd_status upload_jumps(rd_cuda_store *store, rd_error *error)
{
    if (open_uploads(store, error) != RANDD_OK ||
        rd_upload_jumps(store->uploads, &store->jumps, error) != RANDD_OK ||
        finish_uploads(store, error) != RANDD_OK)
        return error->status;
    store->has_jumps = true;
    return RANDD_OK;
}

static cudaError_t open_pool(rd_cuda_store *store)
{
    const struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = store->device}};
    uint64_t kept = KEPT_BYTES;
    /* Otherwise it may make one stream wait for another, to reuse what that has freed. */
    int adds_dependencies = 0;
    cudaError_t result = cudaMemPoolCreate(&store->pool, &properties);
    if (result == cudaSuccess)
        result = cudaMemPoolSetAttribute(store->pool, cudaMemPoolAttrReleaseThreshold, &kept);
    if (result == cudaSuccess)
        result = cudaMemPoolSetAttribute(store->pool, cudaMemPoolReuseAllowInternalDependencies,
                                         &adds_dependencies);
    return result;
}

/* These fail only once the context is lost, and the memory with it. */
void rd_store_close(rd_cuda_store *store)
{
    /* It waits for the kernels that read them, on whichever stream. */
    if (store->jumps)
        (void)cudaFree(store->jumps);
    if (store->pool)
        (void)cudaMemPoolDestroy(store->pool);
    if (store->uploads)
        (void)cudaStreamDestroy(store->uploads);
}

/* NULL after a failure. */
static void *borrow(rd_loan *loan, size_t bytes, cudaStream_t first_user, rd_error *error)
{
    void *block = NULL;
    cudaError_t result = loan->store->pool ? cudaSuccess : open_pool(loan->store);
    if (result == cudaSuccess)
        result = cudaMallocFromPoolAsync(&block, bytes, loan->store->pool, first_user);
    if (rd_cuda_check(result, "allocating working memory", error) != RANDD_OK)
        return NULL;
    return loan->blocks[loan->count++] = block;
}

/* On the caller's stream, a larger copy would wait for its work, and a pinned one be read late. */
static void *borrow_copy(rd_loan *loan, const void *from, size_t bytes, rd_memory_kind kind,
                         rd_error *error)
{
    void *copy;
    if (kind == RD_PAGEABLE && bytes <= INLINE_BYTES) {
        copy = borrow(loan, bytes, loan->stream, error);
        return copy && rd_upload(loan->stream, copy, from, bytes, error) == RANDD_OK ? copy : NULL;
    }
    if (open_uploads(loan->store, error) != RANDD_OK)
        return NULL;
    copy = borrow(loan, bytes, loan->store->uploads, error);
    return copy && rd_store_upload(loan->store, copy, from, bytes, error) == RANDD_OK ? copy : NULL;
}

static randd_status move_elements(rd_loan *loan, rd_plan *plan, const rd_places *places,
                                  rd_error *error)
{
    for (size_t i = 0; i < RD_MAX_PARAMETERS; i++) {
        rd_elements *elements = &plan->elements[i];
        if (!elements->dtype || !rd_cuda_is_on_host(places->parameters[i]))
            continue;
        elements->data =
            borrow_copy(loan, elements->data, elements->length * rd_dtype_bytes(elements->dtype),
                        places->parameters[i].kind, error);
        if (!elements->data)
            return error->status;
    }
    return RANDD_OK;
}

randd_status rd_loan_equip(rd_loan *loan, rd_plan *plan, const rd_places *places,
                           rd_launcher *launcher, rd_error *error)
{
    rd_cuda_store *store = loan->store;
    if (plan->engine->serial && !store->has_jumps && upload_jumps(store, error) != RANDD_OK)
        return error->status;
    launcher->jumps = store->jumps;
    launcher->resident = true;
    if (plan->choice.table_bytes &&
        !(launcher->table =
              borrow_copy(loan, plan->table, plan->choice.table_bytes, RD_PAGEABLE, error)))
        return error->status;
    if (plan->layout.ids &&
        !(launcher->ids = borrow_copy(loan, plan->layout.ids, plan->streams * sizeof(uint64_t),
                                      places->ids.kind, error)))
        return error->status;
    if (rd_launch_needs_scratch(plan) &&
        !(launcher->scratch = borrow(loan, sizeof(rd_device_scratch), loan->stream, error)))
        return error->status;
    return plan->per_value ? move_elements(loan, plan, places, error) : RANDD_OK;
}

void rd_loan_end(rd_loan *loan)
{
    while (loan->count)
        (void)cudaFreeAsync(loan->blocks[--loan->count], loan->stream);
}
