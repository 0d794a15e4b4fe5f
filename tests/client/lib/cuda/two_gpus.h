/* Stands in for libcuda.so.1 on a host with two GPUs and a driver of CUDA 11.4. It has only what
 * RD_CU_CALLER needs. Its pointers cannot be read, so a host that reads one crashes. */
#ifndef RD_TESTS_TWO_GPUS_H
#define RD_TESTS_TWO_GPUS_H

#include "gpu/driver.h"

#include <stdbool.h>

enum {
    MOCK_DEVICES = 2,
    MOCK_DEPTH = 4
};

struct CUctx_st {
    int retains, references, uses;
};

struct CUstream_st {
    int device;
    bool capturing;
    CUstream waits_for;
};

/* A test zeroes it, and then sets what it needs. */
typedef struct mock_state {
    bool not_started, blocking_stream_captures;
    struct CUctx_st contexts[MOCK_DEVICES];
    CUcontext stack[MOCK_DEPTH]; /* the thread's, from index 1 */
    int depth, events;
    CUstreamCaptureMode mode;
} mock_state;

extern mock_state mock;

/* Memory of the device's context, or of none, as a pool's is. */
char *mock_memory(int device, bool has_context);

static inline void mock_start_on(int device)
{
    mock = (mock_state){.depth = device >= 0};
    mock.stack[1] = device >= 0 ? &mock.contexts[device] : NULL;
}

/* Whether the thread is as mock_start_on left it. */
static inline bool mock_is_restored(int device)
{
    return mock.depth == (device >= 0) && (device < 0 || mock.stack[1] == &mock.contexts[device]) &&
           mock.mode == 0 && mock.events == 0 && mock.contexts[0].references == 0 &&
           mock.contexts[1].references == 0;
}

#endif
