/* The vector loops that no distribution changes. It is built for each instruction set. */
#include "core/cpu/lanes.h"

#include <randd/sample/common/box_muller.h>

RD_INLINE void narrow_to(rd_dtype dtype, size_t bytes, rd_ends ends, const uint32_t *restrict from,
                         size_t count, unsigned char *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        float kept = rd_keep_within(rd_from_bitsf(from[i]), ends);
        uint16_t bits = (uint16_t)(dtype == RD_F16    ? rd_f16_bits(kept)
                                   : dtype == RD_BF16 ? rd_bf16_bits(kept)
                                                      : from[i]);
        if (bytes == 1)
            out[i] = (unsigned char)bits;
        else
            memcpy(out + 2 * i, &bits, 2);
    }
}

static void narrow(rd_dtype dtype, rd_ends ends, const uint32_t *from, size_t count, void *out)
{
    if (dtype == RD_F16)
        narrow_to(RD_F16, 2, ends, from, count, out);
    else if (dtype == RD_BF16)
        narrow_to(RD_BF16, 2, ends, from, count, out);
    else if (rd_dtype_bytes(dtype) == 2)
        narrow_to(RD_U16, 2, ends, from, count, out);
    else
        narrow_to(RD_U8, 1, ends, from, count, out);
}

static void keep_within(const rd_ends *restrict ends, size_t count, uint32_t *restrict values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = rd_bitsf(rd_keep_within(rd_from_bitsf(values[i]), ends[i]));
}

static void stage(rd_planes quads, uint32_t words, size_t lanes)
{
    uint32_t *restrict w = quads.words;
    const size_t pitch = quads.pitch;
    lanes = rd_round_up(lanes, RD_STEP);
    if (words == 2) {
        for (size_t plane = 0; plane < 4; plane += 2)
            for (size_t i = plane * pitch; i < plane * pitch + lanes; i++)
                w[i] = rd_bitsf(rd_box_muller_radiusf(w[i]));
        return;
    }
    /* In two loops, for the reason that box_muller.h gives. */
    _Alignas(RD_LINE_BYTES) double squares[RD_TILE_LANES];
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++)
        squares[lane] = rd_box_muller_square((const uint32_t[]){w[lane], w[pitch + lane]});
    INDEPENDENT_LANES
    for (size_t lane = 0; lane < lanes; lane++) {
        double z[2];
        rd_normal_pair(squares[lane], rd_turn_open(w[2 * pitch + lane], w[3 * pitch + lane]), z);
        RD_UNROLL
        for (size_t word = 0; word < 4; word++)
            w[word * pitch + lane] = (uint32_t)(rd_bits(z[word / 2]) >> word % 2 * 32);
    }
}

static void interleave(const uint32_t *const *from, uint32_t ways, size_t lanes,
                       uint32_t *restrict out)
{
    const uint32_t *first = from[0], *second = from[1];
    if (ways == 2) {
        for (size_t i = 0; i < lanes; i++) {
            out[2 * i] = first[i];
            out[2 * i + 1] = second[i];
        }
        return;
    }
    const uint32_t *third = from[2], *fourth = from[3];
    for (size_t i = 0; i < lanes; i++) {
        out[4 * i] = first[i];
        out[4 * i + 1] = second[i];
        out[4 * i + 2] = third[i];
        out[4 * i + 3] = fourth[i];
    }
}

RD_INLINE void load_as(rd_dtype dtype, const void *data, size_t first, size_t count,
                       double *restrict reals, uint64_t *restrict integers)
{
    if (!integers) {
        for (size_t i = 0; i < count; i++)
            reals[i] = rd_element_real(data, dtype, first + i);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        rd_argument argument = rd_element_integer(data, dtype, first + i);
        reals[i] = argument.real;
        integers[i] = argument.integer;
    }
}

static void load(rd_elements from, size_t first, size_t count, double *reals, uint64_t *integers)
{
    if (from.dtype == RD_F64)
        load_as(RD_F64, from.data, first, count, reals, integers);
    else if (from.dtype == RD_F32)
        load_as(RD_F32, from.data, first, count, reals, integers);
    else if (from.dtype == RD_I64)
        load_as(RD_I64, from.data, first, count, reals, integers);
    else
        load_as(from.dtype == RD_I32 ? RD_I32 : RD_U64, from.data, first, count, reals, integers);
}

const rd_cpu_steps RD_JOIN(rd_steps, RD_ISA) = {narrow, keep_within, stage, interleave, load};
