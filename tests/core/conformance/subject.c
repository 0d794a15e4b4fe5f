#include "tests/core/conformance/subject.h"

#include "tests/core/conformance/in_place.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#ifdef RD_HAVE_CUDA
#include "gpu/check.h"

static randd_status download(void *to, const void *from, size_t bytes, rd_error *error)
{
    return rd_cuda_check(cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost), "downloading", error);
}

static randd_status set_on_device(void *to, int byte, size_t bytes, rd_error *error)
{
    cudaError_t status = cudaMemset(to, byte, bytes);
    return rd_cuda_check(status == cudaSuccess ? cudaDeviceSynchronize() : status, "setting",
                         error);
}
#else
static randd_status download(void *to, const void *from, size_t bytes, rd_error *error)
{
    (void)to, (void)from, (void)bytes;
    return rd_fail(error, RANDD_ERR_UNSUPPORTED, "built without CUDA");
}

static randd_status set_on_device(void *to, int byte, size_t bytes, rd_error *error)
{
    (void)byte;
    return download(to, NULL, bytes, error);
}
#endif

enum {
    PINNED_BYTES = 64 << 20,
    GUARD_BYTES = 128,
    POISON = 0x5A
};

static randd_status fill_on_cpu(subject *self, const test_case *wanted, uint64_t first,
                                uint64_t count, unsigned char *out, rd_error *error)
{
    if (rd_check_arrays(&wanted->plan, self->isa, error) != RANDD_OK)
        return error->status;
    return rd_generate(&wanted->plan, self->isa, first, count, out, error);
}

static randd_status ask(subject *self, const randd_request *request, unsigned char *out,
                        size_t bytes, rd_error *error)
{
    if (self->in_place)
        return in_place_fill(self->client, request, false, out, bytes, error);
    randd_device_array *array = NULL;
    randd_status status = self->transport == RANDD_TRANSPORT_DEVICE
                              ? randd_device_fill(self->client, request, 0, &array)
                              : randd_fill(self->client, request, out, bytes);
    if (status != RANDD_OK)
        return rd_fail(error, status, "%s", randd_message(self->client));
    if (array)
        status = download(out, randd_device_pointer(array), bytes, error);
    else if (randd_last_reply(self->client)->transport != self->transport)
        status = rd_fail(error, RANDD_ERR_MISMATCH, "the values came by another transport");
    randd_device_release(array);
    return status;
}

/* A run of positions is at most three requests: a row's end, whole rows, and a row's start. */
static randd_status fill_from_server(subject *self, const test_case *wanted, uint64_t first,
                                     uint64_t count, unsigned char *out, rd_error *error)
{
    if (count == wanted->plan.total)
        return ask(self, &wanted->request, out, count * wanted->plan.value_bytes, error);
    uint64_t row_values = wanted->request.count;
    while (count) {
        randd_request part = wanted->request;
        uint64_t column = first % row_values;
        part.stream += first / row_values;
        part.offset += column;
        part.count = count < row_values - column ? count : row_values - column;
        part.streams = part.count == row_values ? count / row_values : 1;
        uint64_t values = part.streams * part.count;
        if (ask(self, &part, out, values * wanted->plan.value_bytes, error) != RANDD_OK)
            return error->status;
        first += values;
        count -= values;
        out += values * wanted->plan.value_bytes;
    }
    return RANDD_OK;
}

static bool is_poison(const unsigned char *bytes)
{
    return bytes[0] == POISON && memcmp(bytes, bytes + 1, GUARD_BYTES - 1) == 0;
}

static _Alignas(4096) unsigned char pinned[PINNED_BYTES];
static rd_cuda_shared shared;

/* Takes turns among the kinds of memory and the workers. */
static randd_status fill_on_gpu(subject *self, const test_case *wanted, uint64_t first,
                                uint64_t count, unsigned char *out, rd_error *error)
{
    if (!shared.pointer && (rd_cuda_pin(&self->device, pinned, sizeof pinned, error) != RANDD_OK ||
                            rd_cuda_share(&self->device, PINNED_BYTES, &shared, error) != RANDD_OK))
        return error->status;

    size_t bytes = count * wanted->plan.value_bytes;
    size_t unit = MIN(rd_dtype_bytes(wanted->plan.dtype), 4);
    size_t shift = GUARD_BYTES + (random_below(3) ? 0 : unit * random_below(32 / unit));
    size_t end = shift + bytes + GUARD_BYTES;
    rd_turn turn = {0};
    rd_fill_job job = {.plan = &wanted->plan,
                       .turn = &turn,
                       .plan_serial = wanted->serial,
                       .first = first,
                       .count = count,
                       .memory =
                           end <= PINNED_BYTES ? (rd_memory)random_below(3) : RD_MEMORY_PAGEABLE,
                       .device = self->device.ordinal};
    unsigned char *places[] = {out, pinned + shift, (unsigned char *)shared.pointer + shift};
    job.out = places[job.memory];
    if (job.memory == RD_MEMORY_PINNED)
        memset(pinned, POISON, end);
    if (job.memory == RD_MEMORY_DEVICE &&
        set_on_device(shared.pointer, POISON, end, error) != RANDD_OK)
        return error->status;
    randd_status status = RANDD_AGAIN;
    while (status == RANDD_AGAIN) {
        turn.gives_way = random_below(2);
        status = self->backend->fill(self->backend, (unsigned)random_below(self->backend->workers),
                                     &job, error);
    }
    if (status == RANDD_OK && job.memory == RD_MEMORY_DEVICE)
        status = download(pinned, shared.pointer, end, error);
    if (status != RANDD_OK || job.memory == RD_MEMORY_PAGEABLE)
        return status;
    if (!is_poison(pinned + shift - GUARD_BYTES) || !is_poison(pinned + shift + bytes))
        return rd_fail(error, RANDD_ERR_MISMATCH, "wrote outside its place in %s memory",
                       job.memory == RD_MEMORY_PINNED ? "pinned" : "GPU");
    memcpy(out, pinned + shift, bytes);
    return RANDD_OK;
}

static randd_status open_client(subject *opened, const char *address, randd_transport transport,
                                rd_error *error)
{
    randd_options options = {.size = sizeof options};
    if (transport == RANDD_TRANSPORT_SOCKET || transport == RANDD_TRANSPORT_SHM)
        options.transport = transport;
    opened->fill = fill_from_server;
    opened->transport = transport;
    opened->client = randd_open(address, &options);
    if (randd_connect(opened->client) != RANDD_OK)
        return rd_fail(error, RANDD_ERR_CONNECTION, "%s", randd_message(opened->client));
    return RANDD_OK;
}

randd_status subject_open(subject *opened, const char *name, rd_error *error)
{
    static const char *const prefixes[] = {[RANDD_TRANSPORT_SOCKET] = "socket=",
                                           [RANDD_TRANSPORT_SHM] = "shm=",
                                           [RANDD_TRANSPORT_DEVICE] = "device="};
    *opened = (subject){.name = name, .fill = fill_on_cpu};
    for (opened->isa = 0; opened->isa < RD_ISA_COUNT; opened->isa++)
        if (strcmp(name, rd_isa_name(opened->isa)) == 0)
            return rd_isa_available(opened->isa)
                       ? RANDD_OK
                       : rd_fail(error, RANDD_ERR_UNSUPPORTED, "this CPU has no %s", name);
    for (randd_transport way = RANDD_TRANSPORT_SOCKET; way <= RANDD_TRANSPORT_DEVICE; way++)
        if (strncmp(name, prefixes[way], strlen(prefixes[way])) == 0)
            return open_client(opened, name + strlen(prefixes[way]), way, error);
    if (strcmp(name, "local") == 0)
        return open_client(opened, name, RANDD_TRANSPORT_LOCAL, error);
    opened->in_place = strcmp(name, "in-place") == 0;
    if (opened->in_place)
        return in_place_find_gpu(error) == RANDD_OK
                   ? open_client(opened, "local", RANDD_TRANSPORT_LOCAL, error)
                   : error->status;
    if (strcmp(name, "gpu") != 0)
        return rd_fail(error, RANDD_ERR_INVALID, "unknown subject '%s'", name);
    opened->fill = fill_on_gpu;
    if (rd_cuda_find(NULL, &opened->device, error) != RANDD_OK)
        return error->status;
    return rd_cuda_open(&opened->device, &opened->backend, error);
}

void subject_close(subject *closed)
{
    randd_close(closed->client);
    if (!closed->backend)
        return;
    closed->backend->close(closed->backend);
    if (shared.pointer) {
        rd_error ignored;
        rd_cuda_unpin(&closed->device, pinned, &ignored);
        rd_cuda_unshare(&shared, &ignored);
        close(shared.descriptor);
        shared.pointer = NULL;
    }
}
