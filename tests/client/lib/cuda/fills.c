#include "tests/client/lib/cuda/fills.h"

#include <string.h>
#include <time.h>

void *device_copy(const void *from, size_t bytes)
{
    void *memory = NULL;
    MUST(cudaMalloc(&memory, bytes));
    MUST(from ? cudaMemcpy(memory, from, bytes, cudaMemcpyHostToDevice)
              : cudaMemset(memory, 0, bytes));
    MUST(cudaStreamSynchronize(NULL));
    return memory;
}

static unsigned char *host_copy(const void *from, size_t bytes, cudaStream_t stream)
{
    unsigned char *copy = malloc(bytes);
    MUST(!copy);
    download(copy, from, bytes, stream);
    return copy;
}

bool has_values_of(const randd_request *request, const void *out, size_t bytes, cudaStream_t stream)
{
    unsigned char *got = host_copy(out, bytes, stream), *expected = calloc(1, bytes);
    randd_client *cpu = randd_open("local", NULL);
    bool same = expected && randd_fill(cpu, request, expected, bytes) == RANDD_OK &&
                memcmp(got, expected, bytes) == 0;
    randd_close(cpu);
    free(got);
    free(expected);
    return same;
}

bool has_only(unsigned char byte, const void *out, size_t bytes, cudaStream_t stream)
{
    unsigned char *got = host_copy(out, bytes, stream);
    bool same = got[0] == byte && memcmp(got, got + 1, bytes - 1) == 0;
    free(got);
    return same;
}

static void wait_at(void *argument)
{
    gate *self = argument;
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += self->seconds;
    self->timed_out = sem_timedwait(&self->opened, &until) != 0;
}

void gate_close(gate *self, cudaStream_t stream, int seconds)
{
    *self = (gate){.stream = stream, .seconds = seconds};
    MUST(sem_init(&self->opened, 0, 0));
    MUST(cudaLaunchHostFunc(stream, wait_at, self));
}

bool gate_open(gate *self)
{
    MUST(sem_post(&self->opened));
    MUST(cudaStreamSynchronize(self->stream));
    MUST(sem_destroy(&self->opened));
    return !self->timed_out;
}
