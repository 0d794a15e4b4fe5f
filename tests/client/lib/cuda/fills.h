/* What the tests of randd_cuda_fill on a GPU share. */
#ifndef RD_TESTS_CUDA_FILLS_H
#define RD_TESTS_CUDA_FILLS_H

#include "tests/support/cuda.h"

#include <randd.h>
#include <semaphore.h>
#include <stdbool.h>

/* from may be NULL, for zeros. */
void *device_copy(const void *from, size_t bytes);

/* Whether, after the stream's work, out has what randd_fill makes of a request on the host. */
bool has_values_of(const randd_request *request, const void *out, size_t bytes,
                   cudaStream_t stream);
bool has_only(unsigned char byte, const void *out, size_t bytes, cudaStream_t stream);

/* Holds a stream up, as a long kernel would, until it is opened or its seconds have passed. */
typedef struct gate {
    sem_t opened;
    cudaStream_t stream;
    int seconds;
    bool timed_out;
} gate;

void gate_close(gate *self, cudaStream_t stream, int seconds);
/* Waits for the stream. False if the gate had given up: something waited for it. */
bool gate_open(gate *self);

#endif
