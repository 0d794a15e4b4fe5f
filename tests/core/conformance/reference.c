#include "tests/core/conformance/reference.h"

#include <randd/sample/philox.h>

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_DRAWS = 1 << 14
};

static void engine_words(const rd_plan *plan, uint64_t stream, uint64_t first, size_t count,
                         uint32_t *words)
{
    if (plan->engine->serial) {
        rd_serial_position position;
        plan->engine->serial->seek(&position.state, plan->seed, stream, first);
        plan->engine->serial->read(&position.state, count, words);
    } else {
        rd_quad block = {{0}};
        for (size_t i = 0; i < count; i++) {
            if (i == 0 || (first + i) % 4 == 0)
                block = rd_philox(rd_philox_counter(stream, (first + i) / 4), (uint32_t)plan->seed,
                                  (uint32_t)(plan->seed >> 32));
            words[i] = block.w[(first + i) % 4];
        }
    }
}

void reference_values(const rd_plan *plan, rd_isa isa, unsigned char *out)
{
    static uint32_t words[4 * CHUNK_DRAWS];
    uint64_t w = plan->words_per_draw, k = plan->values_per_draw;
    uint64_t most = plan->count < CHUNK_DRAWS - k ? plan->count : CHUNK_DRAWS - k;
    unsigned char *values = malloc((most + 2 * k) * plan->value_bytes);
    if (!values)
        abort();
    for (uint64_t row = 0; row < plan->streams; row++)
        for (uint64_t done = 0; done < plan->count; done += most) {
            uint64_t index = plan->offset + done;
            uint64_t count = plan->count - done < most ? plan->count - done : most;
            uint64_t draws = (index % k + count + k - 1) / k;
            engine_words(plan, plan->stream + row, plan->origin + index / k * w, draws * w, words);
            rd_error error;
            if (rd_generate_from_words(plan, isa, words, draws, values, &error) != RANDD_OK)
                abort();
            memcpy(out, values + index % k * plan->value_bytes, count * plan->value_bytes);
            out += count * plan->value_bytes;
        }
    free(values);
}
