#include "bench/harness/checksum.h"

#include <randd/sample/inline.h>

#include <string.h>

typedef uint32_t lanes __attribute__((vector_size(32)));

enum {
    LANES = sizeof(lanes) / sizeof(uint32_t),
    VECTORS = 2,
    ROW_WORDS = VECTORS * LANES
};

/* Fletcher's running sums give the weights with two additions a vector and no multiplication. */
RD_INLINE void add_rows(rd_checksum *checksum, const char *data, size_t rows, uint32_t first)
{
    lanes sums[VECTORS] = {{0}};
    lanes sums_of_sums[VECTORS] = {{0}};
    for (size_t row = 0; row < rows; row++) {
        RD_UNROLL
        for (size_t v = 0; v < VECTORS; v++, data += sizeof(lanes)) {
            lanes words;
            memcpy(&words, data, sizeof words);
            sums[v] += words;
            sums_of_sums[v] += sums[v];
        }
    }
    uint32_t end = first + (uint32_t)rows * ROW_WORDS;
    for (uint32_t i = 0; i < ROW_WORDS; i++) {
        uint32_t sum = sums[i / LANES][i % LANES];
        checksum->sum += sum;
        checksum->weighted += (end + i) * sum - ROW_WORDS * sums_of_sums[i / LANES][i % LANES];
    }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void add_rows_avx2(rd_checksum *checksum, const char *data,
                                                          size_t rows, uint32_t first)
{
    add_rows(checksum, data, rows, first);
}
#endif

static void add_rows_fastest(rd_checksum *checksum, const char *data, size_t rows, uint32_t first)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        add_rows_avx2(checksum, data, rows, first);
        return;
    }
#endif
    add_rows(checksum, data, rows, first);
}

void rd_checksum_add(rd_checksum *checksum, const void *data, size_t bytes, uint64_t at)
{
    size_t words = bytes / sizeof(uint32_t);
    uint32_t first = (uint32_t)(at / sizeof(uint32_t));
    add_rows_fastest(checksum, data, words / ROW_WORDS, first);
    for (size_t i = words - words % ROW_WORDS; i < words; i++) {
        uint32_t word;
        memcpy(&word, (const char *)data + i * sizeof word, sizeof word);
        checksum->sum += word;
        checksum->weighted += (first + (uint32_t)i) * word;
    }
    checksum->bytes += bytes;
}

void rd_checksum_merge(rd_checksum *checksum, rd_checksum piece)
{
    checksum->sum += piece.sum;
    checksum->weighted += piece.weighted;
    checksum->bytes += piece.bytes;
}

bool rd_checksums_equal(rd_checksum a, rd_checksum b)
{
    return a.sum == b.sum && a.weighted == b.weighted && a.bytes == b.bytes;
}
