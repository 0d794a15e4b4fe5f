/* memcpy is given only one block, so it writes through the cache. A fill that is too large for the
 * cache is twice as fast with non-temporal stores. */
#include "client/lib/sinks/copy.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>

enum {
    UNCACHED_FILL_BYTES = 16 << 20,
    LINE_BYTES = 64,
    PAGE_BYTES = 4096,
    GROUP_BYTES = 4 * PAGE_BYTES /* the prefetcher follows each page by itself */
};

static void stream_group(unsigned char *to, const unsigned char *from)
{
    for (size_t column = 0; column < PAGE_BYTES; column += LINE_BYTES)
        for (size_t line = column; line < GROUP_BYTES; line += PAGE_BYTES)
            for (size_t at = line; at < line + LINE_BYTES; at += sizeof(__m128i))
                _mm_stream_si128((__m128i *)(to + at),
                                 _mm_loadu_si128((const __m128i *)(from + at)));
}
#endif

void rd_copy_block(unsigned char *to, const unsigned char *from, size_t bytes, size_t whole_bytes)
{
    size_t done = 0;
#ifdef __SSE2__
    if (whole_bytes >= UNCACHED_FILL_BYTES && bytes >= LINE_BYTES) {
        done = -(uintptr_t)to % LINE_BYTES;
        memcpy(to, from, done);
        for (; bytes - done >= GROUP_BYTES; done += GROUP_BYTES)
            stream_group(to + done, from + done);
        _mm_sfence();
    }
#else
    (void)whole_bytes;
#endif
    memcpy(to + done, from + done, bytes - done);
}
