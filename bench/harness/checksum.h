/* The checksum with which a client reads every byte. It depends on each 32-bit word and on its
 * index, but not on how the words were cut or in which order the pieces are added. */
#ifndef RD_BENCH_CHECKSUM_H
#define RD_BENCH_CHECKSUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rd_checksum {
    uint32_t sum;      /* of the words */
    uint32_t weighted; /* of each word times its index */
    uint64_t bytes;
} rd_checksum;

/* data stands at byte `at` of the whole. Both sizes are multiples of 4. */
void rd_checksum_add(rd_checksum *checksum, const void *data, size_t bytes, uint64_t at);
void rd_checksum_merge(rd_checksum *checksum, rd_checksum piece);
bool rd_checksums_equal(rd_checksum a, rd_checksum b);

#endif
