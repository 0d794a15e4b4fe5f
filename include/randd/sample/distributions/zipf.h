/* Zipf's law, by inversion and rejection. The hat is flat from each power of two to the next, so
 * that octave is a geometric count. The bits below it come straight from the words, which keeps
 * every value up to 2^63 - 1 exact. At least 69% of attempts pass, and 34% in i32. */
#ifndef RD_SAMPLE_DISTRIBUTIONS_ZIPF_H
#define RD_SAMPLE_DISTRIBUTIONS_ZIPF_H

#include <randd/sample/common/count.h>
#include <randd/sample/math/exp.h>
#include <randd/sample/math/log.h>
#include <randd/sample/math/uniform.h>

typedef struct {
    double a;
    double scale;          /* 1 / log of the ratio between the areas of neighbouring octaves */
    double beyond, within; /* the shares of an endless hat from 2^63, and below it */
    double octaves;        /* of the dtype */
} rd_zipf_constants;

RD_INLINE rd_choice rd_zipf_setup(rd_zipf_constants *c, rd_inputs in)
{
    double a = in.arguments[0].real, slope = rd_mul(1 - a, RD_LN2);
    /* Past this bound, no uniform feels the cut. */
    rd_exp_split power = rd_exp_split_of(rd_max(rd_mul(63, slope), -100));
    double scale = rd_two_to(power.k);
    c->a = a;
    c->scale = 1 / slope;
    c->beyond = rd_fma(power.fraction, scale, scale);
    c->within = rd_fma(power.fraction, -scale, 1 - scale);
    /* i32 has the same hat, so it gives the i64 value wherever that fits. */
    c->octaves = in.dtype == RD_I32 ? 31 : 63;
    if (in.coarse && a > 32)
        return rd_refuse("a", "with mrg32k3a, it must be at most 32");
    return rd_choose(0);
}

RD_INLINE rd_result rd_zipf_attempt(const rd_zipf_constants *c, rd_attempt a)
{
    double u = rd_uniform_fine(a.w);
    double depth = rd_log_with_excess(rd_fma(u, c->within, c->beyond), rd_mul(u - 1, c->within));
    double octave = floor(rd_mul(depth, c->scale));
    /* The mask is for a vector's spare lanes. */
    uint64_t shift = ~rd_count(octave).integer[0] & 63;
    uint64_t k = (rd_join_64(a.w + 2) | 1ULL << 63) >> shift;
    double ratio = rd_from_bits(rd_bits(1.0) | (k << shift << 1) >> 12); /* k / 2^octave */
    bool likely = rd_log(rd_uniform_open(a.w[4], a.w[5])) < rd_mul(-c->a, rd_log(ratio));
    return rd_accept_if((octave < c->octaves) & likely, rd_integer(k));
}

RD_INLINE rd_result rd_zipf_fallback(const rd_zipf_constants *c, uint32_t variant)
{
    (void)c, (void)variant;
    return rd_integer(1);
}

/* No uniform is below 2^-65. */
RD_INLINE rd_reach rd_zipf_reach(const rd_argument *a)
{
    double octave = rd_min(floor(65.001 / (a[0].real - 1)), 30);
    return rd_reach_of(0, rd_two_to(rd_count(octave).integer[0] + 1) - 1);
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_zipf_distribution = {
    .name = "zipf",
    .summary = "Zipf's law: k from 1, with probability in proportion to k^-a.",
    .reach = "To a tail probability of 2^-52. With mrg32k3a, to 2^-32. The law is cut at the "
             "dtype's end: 2^63 - 1, as NumPy's is, or in i32 2^31 - 1. That takes over 1% of it "
             "below a = 1.1 (i32: 1.2).",
    .dtypes = {RD_I64, RD_I32, RD_NARROW_INTEGERS},
    .parameters = {{.name = "a",
                    .required = true,
                    .bounds = {1 + RD_POW2(-52), 1e300},
                    .condition = "with mrg32k3a, at most 32"}},
    .variants = {{.kind = RD_REJECTING, .words = 8, .elements = 1}},
};
#endif

#endif
