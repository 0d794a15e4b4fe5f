/* One request that is made again and again: it may have a parameter for each value, ids or a box.
 * Its figures count values, since peers use other dtypes. */
#ifndef RD_BENCH_ARRAY_WORK_H
#define RD_BENCH_ARRAY_WORK_H

#include "bench/harness/compare.h"

/* It points into itself, so it must not be copied. */
typedef struct rd_array_work {
    rd_work work;
    randd_request request; /* the caller may lay the values out otherwise, before the first side */
    uint64_t values;
    size_t bytes; /* a multiple of 4 */
    void *elements[RD_MAX_PARAMETERS];
    rd_checksum known;
    randd_client *client;
    void *buffer;
} rd_array_work;

/* text is as for rd_work_parse, whose ranges become arrays here. */
void rd_array_work_open(rd_array_work *arrays, const char *text, uint64_t values);
void rd_array_work_close(rd_array_work *arrays);

/* Fails the row unless got is the checksum of what `local` gives. */
void rd_array_work_check(rd_array_work *arrays, rd_checksum got);

/* Times randd_fill, and takes over the client. */
rd_side rd_array_work_side(rd_array_work *arrays, randd_client *client);

#endif
