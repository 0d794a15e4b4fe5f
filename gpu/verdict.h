/* The kernel that follows a launch whose elements the GPU checks, and tells the host the outcome.
 */
#ifndef RD_GPU_VERDICT_H
#define RD_GPU_VERDICT_H

#include "core/elements.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RD_NO_BAD_ELEMENT (~0ULL)

enum {
    RD_VERDICT_THREADS = 256
};

typedef enum rd_check_state {
    RD_CHECK_PENDING,
    RD_CHECK_PASSED,
    RD_CHECK_FAILED
} rd_check_state;

/* In pinned memory. The kernel writes state last, and the rest only on failure. */
typedef struct rd_check_report {
    uint32_t state;
    uint64_t position;
    uint64_t elements[RD_MAX_PARAMETERS]; /* each starts with that position's, in its dtype */
} rd_check_report;

typedef struct rd_verdict_work {
    unsigned long long *first_bad; /* it becomes RD_NO_BAD_ELEMENT again */
    rd_check_report *report;
    rd_elements elements[RD_MAX_PARAMETERS];
    unsigned char *out; /* on failure, every byte becomes 0xFF */
    size_t bytes;
} rd_verdict_work;

/* (rd_verdict_work), one block of RD_VERDICT_THREADS */
extern const void *const rd_gpu_verdict_kernel;

#ifdef __cplusplus
}
#endif

#endif
