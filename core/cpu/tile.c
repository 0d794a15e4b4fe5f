/* Attempts and retries on one tile. */
#include "core/cpu/tile.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    SCAN_LANES = 8,
    STACK_RAW_DOUBLES = 4096
};

/* Puts an attempt's words after the draws, and returns where the sampler's w[0] is. */
static const uint32_t *spill(const rd_cpu_kernels *kernels, uint32_t group, uint32_t attempt,
                             rd_plane *planes, size_t lanes)
{
    size_t blocks = kernels->sampler->words / 4;
    size_t own = attempt == 0 && kernels->sampler->kind != RD_VECTOR;
    rd_plane *words = own ? planes : planes + 4;
    for (size_t n = own; n < blocks; n++)
        kernels->philox->encrypt(planes, (uint32_t)(group * blocks + n), RD_SPILL_TAG | attempt,
                                 lanes, words + 4 * n);
    return (const uint32_t *)words;
}

/* Lists the rejected lanes. Most samplers reject few, so it looks at several at a time. */
static size_t list_rejected(const uint32_t *rejected, size_t lanes, uint16_t *list)
{
    size_t count = 0, lane = 0;
    for (; lane + SCAN_LANES <= lanes; lane += SCAN_LANES) {
        uint64_t pairs[SCAN_LANES / 2];
        memcpy(pairs, rejected + lane, sizeof pairs);
        /* Each flag is 0 or 1: gather the even ones in the low half, the odd in the high. */
        uint64_t spread = pairs[0] | pairs[1] << 2 | pairs[2] << 4 | pairs[3] << 6;
        for (uint32_t bits = (uint32_t)(spread | spread >> 31) & 0xFF; bits; bits &= bits - 1)
            list[count++] = (uint16_t)(lane + (size_t)__builtin_ctz(bits));
    }
    for (; lane < lanes; lane++)
        if (rejected[lane])
            list[count++] = (uint16_t)lane;
    return count;
}

static void copy_lane(unsigned char *to, const unsigned char *from, size_t bytes)
{
    /* The usual sizes, spelt out so that each is one move. */
    if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 16)
        memcpy(to, from, 16);
    else if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, bytes);
}

static void retry(const rd_cpu_kernels *kernels, uint32_t group, rd_plane *draws, uint16_t *pending,
                  size_t count, unsigned char *out)
{
    const rd_cpu_sampler *sampler = kernels->sampler;
    size_t bytes = sampler->lane_bytes;
    alignas(64) rd_plane planes[RD_TILE_PLANES], rejected;
    alignas(64) unsigned char results[RD_TILE_LANES * RD_MAX_QUAD_BYTES];

    for (uint32_t attempt = 1; count && attempt < RD_MAX_ATTEMPTS; attempt++) {
        for (size_t i = 0; i < count; i++)
            for (int word = 0; word < 4; word++)
                planes[word][i] = draws[word][pending[i]];
        rd_tile_pad(planes, count, kernels->step);
        sampler->run(kernels->constants, group, spill(kernels, group, attempt, planes, count),
                     count, results, rejected);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            copy_lane(out + pending[i] * bytes, results + i * bytes, bytes);
            pending[kept] = pending[i];
            kept += rejected[i];
        }
        count = kept;
    }
    for (size_t i = 0; i < count; i++)
        sampler->give_up(kernels->constants, group, out + pending[i] * bytes);
}

void rd_tile_sample(const rd_cpu_kernels *kernels, uint32_t group, rd_plane *planes, size_t lanes,
                    void *out)
{
    alignas(64) rd_plane rejected;
    kernels->sampler->run(kernels->constants, group, spill(kernels, group, 0, planes, lanes), lanes,
                          out, rejected);
    if (kernels->sampler->kind == RD_DIRECT)
        return;
    uint16_t pending[RD_TILE_LANES];
    size_t count = list_rejected(rejected, lanes, pending);
    if (count)
        retry(kernels, group, planes, pending, count, out);
}

static size_t vectors_from(size_t first, size_t lanes)
{
    return lanes - first < RD_FOLD_LANES ? lanes - first : RD_FOLD_LANES;
}

/* Fills raw with one run for each RD_FOLD_LANES vectors, laid out as finish reads it. */
static void make_components(const rd_cpu_kernels *kernels, uint32_t dims, rd_plane *planes,
                            size_t lanes, double *raw)
{
    alignas(64) double groups[RD_TILE_LANES * (RD_MAX_QUAD_BYTES / sizeof(double))];
    uint32_t group_size = kernels->sampler->lane_bytes / sizeof(double);
    for (uint32_t i = 0; i < dims; i++) {
        if (i % group_size == 0)
            rd_tile_sample(kernels, i / group_size, planes, lanes, groups);
        for (size_t first = 0; first < lanes; first += RD_FOLD_LANES) {
            double *row = raw + first * dims + (size_t)i * RD_FOLD_LANES;
            const double *member = groups + first * group_size + i % group_size;
            size_t vectors = vectors_from(first, lanes);
            for (size_t v = 0; v < vectors; v++)
                row[v] = member[v * group_size];
            for (size_t v = vectors; v < RD_FOLD_LANES; v++)
                row[v] = row[0];
        }
    }
}

randd_status rd_tile_sample_vectors(const rd_cpu_kernels *kernels, const rd_plan *plan,
                                    rd_plane *planes, size_t lanes, unsigned char *out,
                                    rd_error *error)
{
    alignas(64) double on_stack[STACK_RAW_DOUBLES];
    size_t doubles = rd_round_up(lanes, RD_FOLD_LANES) * plan->dims;
    double *raw =
        doubles <= STACK_RAW_DOUBLES ? on_stack : aligned_alloc(64, doubles * sizeof(double));
    if (!raw)
        return rd_fail(error, RANDD_ERR_NO_MEMORY, "out of memory for vectors of %u elements",
                       plan->dims);
    make_components(kernels, plan->dims, planes, lanes, raw);
    for (size_t lane = 0; lane < lanes; lane += RD_FOLD_LANES)
        kernels->sampler->finish(kernels->constants, plan->dims, raw + lane * plan->dims,
                                 vectors_from(lane, lanes), out + lane * plan->value_bytes);
    if (raw != on_stack)
        free(raw);
    return RANDD_OK;
}
