/* What a caller of the headers is given, in one piece so that it can be copied to a GPU. */
#ifndef RD_TESTS_INCLUDE_JOB_H
#define RD_TESTS_INCLUDE_JOB_H

#include "core/sampler.h"

enum {
    JOB_DRAWS = 100,
    JOB_MAX_DIMS = 64,
    JOB_ARRAY_LENGTH = 2048
};

typedef struct {
    rd_argument arguments[RD_MAX_PARAMETERS];
    double arrays[RD_MAX_PARAMETERS][JOB_ARRAY_LENGTH];
    rd_dtype dtype;
    uint32_t element_bytes;
    uint64_t seed, stream;
    double table[JOB_ARRAY_LENGTH], scratch[JOB_ARRAY_LENGTH];
    double out[JOB_DRAWS * JOB_MAX_DIMS];
} caller_job;

#ifdef __cplusplus
extern "C" {
#endif
/* Each writes the first JOB_DRAWS draws of a Philox stream, for this index in the catalogue. */
bool call_on_host(size_t entry, caller_job *job);
bool call_on_device(size_t entry, caller_job *job);
#ifdef __cplusplus
}
#endif

#endif
