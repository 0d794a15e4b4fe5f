/* The normals that a box_muller variant starts from. Their costly part needs no parameter, so a
 * caller may make it beforehand:
 *
 *   - The CPU's tiles give rd_attempt.square, from a loop of its own, because one long chain of
 *     dependent operations stalls the processor.
 *   - A caller of single values stages its words, so that two calls can share that work. */
#ifndef RD_SAMPLE_COMMON_BOX_MULLER_H
#define RD_SAMPLE_COMMON_BOX_MULLER_H

#include <randd/sample/distribution.h>
#include <randd/sample/math/normal.h>
#include <randd/sample/philox.h>

/* In f64, whose draw has 4 words, they become the two standard normals. In f32, the first word of
 * each draw becomes its radius. */
RD_INLINE rd_quad rd_box_muller_stage(rd_quad quad, uint32_t words)
{
    if (words == 2) {
        quad.w[0] = rd_bitsf(rd_box_muller_radiusf(quad.w[0]));
        quad.w[2] = rd_bitsf(rd_box_muller_radiusf(quad.w[2]));
        return quad;
    }
    double z[2];
    rd_box_muller(quad.w, z);
    uint64_t first = rd_bits(z[0]), second = rd_bits(z[1]);
    rd_quad staged = {
        {(uint32_t)first, (uint32_t)(first >> 32), (uint32_t)second, (uint32_t)(second >> 32)}};
    return staged;
}

/* Standard ones. A single value's caller puts the one that it wants first, and gets it twice. */
RD_INLINE void rd_attempt_normals(rd_attempt a, double *z)
{
    if (a.single)
        z[0] = z[1] = rd_from_bits((uint64_t)a.w[1] << 32 | a.w[0]);
    else
        rd_normal_pair(a.square ? *a.square : rd_box_muller_square(a.w),
                       rd_turn_open(a.w[2], a.w[3]), z);
}

/* As curand_normal gives them. */
RD_INLINE void rd_attempt_normalsf(rd_attempt a, float mean, float stddev, float *out)
{
    float radius = a.single ? rd_from_bitsf(a.w[0]) : rd_box_muller_radiusf(a.w[0]);
    rd_on_circlef(a.w[1], mean, rd_mulf(radius, stddev), out);
}

#endif
