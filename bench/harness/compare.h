/* Measures two sides alternately, so that other load on the host affects both alike. */
#ifndef RD_BENCH_COMPARE_H
#define RD_BENCH_COMPARE_H

#include "bench/harness/row.h"
#include "bench/harness/work.h"

typedef struct rd_trial {
    double seconds;
    double figure;
    const char *note; /* valid until the next run, or NULL */

    /* What was delivered. A peer's values are its own, so its work is NULL. */
    rd_work *work;
    rd_extent extent;
    rd_checksum checksum;
} rd_trial;

typedef struct rd_side {
    /* The time taken grows with units, whatever they are. NULL: there is no such side. */
    rd_trial (*run)(void *self, uint64_t units, unsigned variant);
    void *self;
    uint64_t units;              /* in a repeat; 0: as many as fill the row's slice */
    const char *const *variants; /* NULL-terminated; the one with the highest figure is kept */
    const char *missing;         /* the reason why it cannot run here */
} rd_side;

/* Warms both up, then records their repeats and checks the bytes of each. */
void rd_compare(const rd_row *row, rd_side subject, rd_side peer, rd_row_result *result);

/* A trial whose figure is in GB/s. */
rd_trial rd_throughput(uint64_t bytes, double seconds);

#endif
