/* Measures sides in turn, so that other load on the host affects them alike. */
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

typedef struct rd_contender {
    rd_side side;
    rd_figures *figures;
    unsigned variant; /* chosen by the warm-up */
} rd_contender;

/* The two steps of rd_compare, for any number of sides, none of them missing. */
void rd_warm_up(const rd_row *row, rd_contender *contenders, unsigned count);
void rd_take_turns(const rd_row *row, rd_contender *contenders, unsigned count);

/* A trial whose figure is in GB/s. */
rd_trial rd_throughput(uint64_t bytes, double seconds);

#endif
