/* Something that makes values and must give the reference's bytes. */
#ifndef RD_TESTS_CONFORMANCE_SUBJECT_H
#define RD_TESTS_CONFORMANCE_SUBJECT_H

#include "core/cpu/generate.h"
#include "daemon/backend/cuda/gpu.h"
#include "tests/core/conformance/cases.h"

typedef struct subject subject;

struct subject {
    const char *name;
    /* Writes these positions to out, which is ordinary memory. A subject with a client makes a box,
     * a list of streams or a parameter for each value only whole. */
    randd_status (*fill)(subject *self, const test_case *wanted, uint64_t first, uint64_t count,
                         unsigned char *out, rd_error *error);
    rd_isa isa;
    randd_client *client;
    randd_transport transport;
    bool in_place;
    rd_backend *backend;
    rd_cuda_device device;
};

/* name is an instruction set; "local"; "socket=", "shm=" or "device=" and a daemon's address;
 * "gpu", the CUDA back end in this process; or "in-place", which is randd_cuda_fill. Gives
 * UNSUPPORTED for what this machine lacks. */
randd_status subject_open(subject *opened, const char *name, rd_error *error);
void subject_close(subject *closed);

#endif
