/* Sides that run in Python, in one interpreter that is started on first use. */
#ifndef RD_BENCH_PYTHON_H
#define RD_BENCH_PYTHON_H

#include "bench/harness/compare.h"

typedef struct rd_python_calls {
    const char *module;    /* in python/ */
    const char *arguments; /* words for its run */
    uint64_t bytes;        /* of one call, which is one unit */
    double per_second;     /* of what its run counts, in a figure of 1; 0: 1e9 */
    char missing[RD_NOTE_BYTES];
} rd_python_calls;

rd_side rd_python_side(rd_python_calls *calls);

#endif
