/* The values that a row asks for, and the check that they were the right ones. */
#ifndef RD_BENCH_WORK_H
#define RD_BENCH_WORK_H

#include "bench/harness/checksum.h"
#include "core/plan.h"

enum {
    RD_BENCH_SEED = 42,
    RD_WORK_TEXT_BYTES = 256,
    RD_WORK_NUMBERS = 256
};

/* The first count values of streams 0 to streams - 1. */
typedef struct rd_extent {
    uint64_t streams, count;
} rd_extent;

/* The law of a parameter for each value: uniform, log (uniform) or integers. NULL: it has none. */
typedef struct rd_spread {
    const char *law;
    double low, high;
} rd_spread;

/* It points into itself, so it must not be copied. */
typedef struct rd_work {
    randd_request request; /* with no extent */
    uint64_t row_length;   /* not 0: more work means more rows of this many values */
    size_t value_bytes;
    const rd_engine *engine;
    /* The row sets it for a curand-* engine, which `local` does not serve. */
    rd_checksum (*reference)(const struct rd_work *work, uint64_t count);

    char text[RD_WORK_TEXT_BYTES];
    randd_param params[RD_MAX_PARAMETERS];
    rd_spread spreads[RD_MAX_PARAMETERS];
    double numbers[RD_WORK_NUMBERS];

    rd_extent known_extent; /* repeats share one reference */
    rd_checksum known;
} rd_work;

/* Reads a distribution and its NAME=VALUE words, among which dtype, engine and row-length. A
 * VALUE that is LAW:LOW:HIGH is a spread, and the request has its low end. 1..N is an array of
 * the numbers from 1 to N. */
void rd_work_parse(rd_work *work, const char *text);

/* The extent that comes to about this many bytes, and at least one value. */
rd_extent rd_work_extent(const rd_work *work, uint64_t bytes);
uint64_t rd_work_bytes(const rd_work *work, rd_extent extent);
randd_request rd_work_request(const rd_work *work, rd_extent extent);
/* Makes the plan and builds its table. The caller calls rd_plan_release. */
void rd_work_plan(const rd_work *work, rd_extent extent, rd_plan *plan);

/* Fails the row unless got is the checksum of what `local` gives, or the work's reference. */
void rd_work_check(rd_work *work, rd_extent extent, rd_checksum got);
void rd_require_checksum(rd_checksum got, rd_checksum known, const char *source);

#endif
