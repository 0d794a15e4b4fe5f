#include "tests/core/conformance/in_place.h"

#include "tests/core/conformance/cases.h"
#include "tests/support/cuda.h"

#include <string.h>

enum {
    GUARD_BYTES = 128,
    POISON = 0x5A,
    STREAMS = 3
};

typedef enum memory_kind {
    PAGEABLE,
    PINNED,
    DEVICE,
    MEMORY_KINDS
} memory_kind;

/* Allocating takes far longer than a small fill, so each only grows. */
typedef struct buffer {
    unsigned char *memory;
    size_t capacity;
} buffer;

randd_status in_place_find_gpu(rd_error *error)
{
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess && count > 0
               ? RANDD_OK
               : rd_fail(error, RANDD_ERR_UNSUPPORTED, "no GPU");
}

static unsigned char *reserve(buffer *kept, memory_kind kind, size_t bytes)
{
    if (bytes <= kept->capacity)
        return kept->memory;
    kept->capacity = bytes;
    if (kind == DEVICE) {
        MUST(cudaFree(kept->memory));
        MUST(cudaMalloc((void **)&kept->memory, bytes));
    } else if (kind == PINNED) {
        MUST(cudaFreeHost(kept->memory));
        MUST(cudaMallocHost((void **)&kept->memory, bytes));
    } else {
        free(kept->memory);
        kept->memory = malloc(bytes);
        MUST(!kept->memory);
    }
    return kept->memory;
}

/* A request, with its own copies of the arrays. The ids come after the parameters. */
typedef struct placed {
    randd_request request;
    randd_param params[RD_MAX_PARAMETERS];
    buffer on_host[RD_MAX_PARAMETERS + 1];
    cudaStream_t stream;
} placed;

static const void *place(placed *job, size_t array, memory_kind kind, const void *from,
                         size_t bytes)
{
    static buffer kept[RD_MAX_PARAMETERS + 1][MEMORY_KINDS];
    unsigned char *copy = reserve(&kept[array][kind], kind, bytes);
    if (kind == DEVICE)
        MUST(cudaMemcpyAsync(copy, from, bytes, cudaMemcpyHostToDevice, job->stream));
    else
        job->on_host[array] = (buffer){memcpy(copy, from, bytes), bytes};
    return copy;
}

static void place_arrays(placed *job, const rd_plan *plan, bool on_device)
{
    randd_request *request = &job->request;
    for (size_t i = 0; i < request->param_count; i++) {
        randd_param *param = &job->params[i];
        *param = request->params[i];
        if (!rd_element_dtype(param->type))
            continue;
        memory_kind kind = on_device ? DEVICE : random_below(plan->per_value ? 3 : 2);
        on_device = false;
        param->value.elements =
            place(job, i, kind, param->value.elements,
                  param->length * rd_dtype_bytes(rd_element_dtype(param->type)));
    }
    request->params = job->params;
    if (request->stream_ids)
        request->stream_ids = place(job, RD_MAX_PARAMETERS, random_below(2), request->stream_ids,
                                    request->stream_id_count * sizeof(uint64_t));
}

/* The first is the default stream. */
static cudaStream_t any_stream(void)
{
    static cudaStream_t streams[STREAMS];
    size_t i = random_below(STREAMS);
    if (i > 0 && !streams[i])
        streams[i] = new_stream();
    return streams[i];
}

static bool is_poison(const unsigned char *bytes)
{
    return bytes[0] == POISON && memcmp(bytes, bytes + 1, GUARD_BYTES - 1) == 0;
}

randd_status in_place_fill(randd_client *client, const randd_request *request, bool on_device,
                           unsigned char *out, size_t bytes, rd_error *error)
{
    static buffer written, downloaded;
    rd_plan plan;
    if (rd_plan_init(&plan, request, error) != RANDD_OK)
        return error->status;
    const size_t unit = rd_dtype_bytes(plan.dtype);
    const size_t shift = GUARD_BYTES + (random_below(3) ? 0 : unit * random_below(32 / unit));
    const size_t end = shift + bytes + GUARD_BYTES;
    unsigned char *memory = reserve(&written, DEVICE, end);
    unsigned char *got = reserve(&downloaded, PAGEABLE, end);
    placed job = {*request, .stream = any_stream()};
    place_arrays(&job, &plan, on_device);
    MUST(cudaMemsetAsync(memory, POISON, end, job.stream));

    randd_status status = randd_cuda_fill(client, &job.request, memory + shift, bytes, job.stream);
    for (size_t i = 0; i <= RD_MAX_PARAMETERS; i++)
        if (job.on_host[i].memory)
            memset(job.on_host[i].memory, POISON, job.on_host[i].capacity);
    if (status == RANDD_OK)
        status = randd_cuda_check(client, -1);
    download(got, memory, end, job.stream);
    memcpy(out, got + shift, bytes);
    if (!is_poison(got + shift - GUARD_BYTES) || !is_poison(got + shift + bytes))
        return rd_fail(error, RANDD_ERR_MISMATCH, "wrote outside its place");
    return status == RANDD_OK ? status : rd_fail(error, status, "%s", randd_message(client));
}
