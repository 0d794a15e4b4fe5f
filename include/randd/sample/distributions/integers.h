/* Uniform integers, two to a draw: the upper half of 64 bits times the span (Lemire, 2019). */
#ifndef RD_SAMPLE_DISTRIBUTIONS_INTEGERS_H
#define RD_SAMPLE_DISTRIBUTIONS_INTEGERS_H

#include <randd/sample/common/count.h>

enum {
    RD_INTEGERS_NARROW, /* a span up to 2^32, where the bias is below 2^-32 with no rejection */
    RD_INTEGERS_WIDE
};

typedef struct {
    uint64_t low, span;
    uint64_t surplus[2]; /* for each half: 2^64 mod span, or 0 if no value comes from it */
    uint64_t whole;      /* all ones for the whole of i64, whose span of 2^64 wraps to 0 */
} rd_integers_constants;

/* The bits of an integer, or of its complement if it is negative, that the dtype has no room for.
 */
RD_INLINE uint64_t rd_integer_excess(rd_dtype dtype, uint64_t sign, uint64_t integer)
{
    uint64_t is_signed = dtype == RD_I32 || dtype == RD_I64;
    uint64_t greatest = (dtype == RD_I32 || dtype == RD_U32 ? RD_U32_MAX : RD_U64_MAX) >> is_signed;
    return ((integer ^ sign) & ~greatest) | (sign & (is_signed - 1));
}

RD_INLINE const char *rd_integer_rule(rd_dtype dtype)
{
    return dtype == RD_I32   ? "in i32, low and high - 1 must lie from -2^31 to 2^31 - 1"
           : dtype == RD_I64 ? "in i64, low and high - 1 must lie from -2^63 to 2^63 - 1"
           : dtype == RD_U32 ? "in u32, low and high - 1 must lie from 0 to 2^32 - 1"
                             : "in u64, low must not be negative";
}

RD_INLINE rd_choice rd_integers_setup(rd_integers_constants *c, rd_inputs in)
{
    const rd_argument *low = &in.arguments[0], *high = &in.arguments[1];
    c->low = low->integer;
    c->span = high->integer - low->integer;
    c->whole = c->span ? 0 : RD_U64_MAX;
    uint64_t wide = (c->span - 1) >> 32;
    uint64_t surplus = wide && c->span ? (0 - c->span) % c->span : 0;
    c->surplus[0] = in.per_value && in.slot != 0 ? 0 : surplus;
    c->surplus[1] = in.per_value && in.slot != 1 ? 0 : surplus;
    /* In masks and borrows, which gcc can vectorise. */
    uint64_t last = high->integer - 1, low_sign = low->negative ? RD_U64_MAX : 0;
    uint64_t last_sign = (high->negative ? RD_U64_MAX : 0) - ((last & ~high->integer) >> 63);
    uint64_t borrow = last < low->integer ? 1 : 0;
    uint64_t ordered = ((last_sign - low_sign - borrow) >> 63) - 1;
    uint64_t low_excess = rd_integer_excess(in.dtype, low_sign, low->integer);
    uint64_t high_excess = ordered & rd_integer_excess(in.dtype, last_sign, last);
    if (low_excess | high_excess)
        return rd_refuse(low_excess ? "low" : "high", rd_integer_rule(in.dtype));
    if (ordered & wide & (0 - (uint64_t)in.coarse))
        return rd_refuse("high", "with mrg32k3a, high - low must be at most 2^32");
    rd_choice choice = ordered ? rd_choose(0) : rd_refuse_any_value("high", "it must be above low");
    choice.variant = wide ? RD_INTEGERS_WIDE : RD_INTEGERS_NARROW;
    choice.coupling = surplus ? c->span : 0;
    return choice;
}

RD_INLINE uint64_t rd_upper_product(uint64_t a, uint64_t b)
{
    uint64_t first = (a >> 32) * (b & RD_U32_MAX) + ((a & RD_U32_MAX) * (b & RD_U32_MAX) >> 32);
    uint64_t second = (a & RD_U32_MAX) * (b >> 32) + (first & RD_U32_MAX);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

RD_INLINE uint64_t rd_integers_value(const rd_integers_constants *c, uint32_t variant, uint64_t n)
{
    if (variant == RD_INTEGERS_WIDE)
        return c->low + rd_upper_product(n, c->span) + (n & c->whole);
    return c->low + (((n >> 32) * c->span + ((n & RD_U32_MAX) * c->span >> 32)) >> 32);
}

/* Each half passes more often than not, so an attempt passes more than a quarter of the time. */
RD_INLINE rd_result rd_integers_attempt(const rd_integers_constants *c, rd_attempt a)
{
    uint64_t first = rd_join_64(a.w), second = rd_join_64(a.w + 2);
    rd_result result = rd_integer_pair(rd_integers_value(c, a.variant, first),
                                       rd_integers_value(c, a.variant, second));
    if (a.variant == RD_INTEGERS_WIDE)
        result.accepted = (first * c->span >= c->surplus[0]) & (second * c->span >= c->surplus[1]);
    return result;
}

RD_INLINE rd_result rd_integers_fallback(const rd_integers_constants *c, uint32_t variant)
{
    (void)variant;
    return rd_integer_pair(c->low, c->low);
}

/* Whether span b rejects all that span a does. With a = odd * 2^t, those are j / odd modulo
 * 2^(64 - t), for each j below 2^(64 - t) mod odd; times b, they are j * step. */
RD_FUNCTION bool rd_span_rejects_within(uint64_t a, uint64_t b)
{
    uint64_t power = a & (0 - a);
    if (b % power)
        return false;
    uint64_t odd = a / power, inverse = odd;
    for (int bits = 3; bits < 64; bits *= 2)
        inverse *= 2 - odd * inverse;
    uint64_t last = (0 - a) % a / power - 1, step = inverse * b;
    return rd_upper_product(last, step) == 0 && last * step < (0 - b) % b;
}

/* Both halves of an attempt must pass, so each span biases the other unless its rejections nest. */
RD_FUNCTION bool rd_integers_couplings_agree(uint64_t first, uint64_t second)
{
    return rd_span_rejects_within(first, second) || rd_span_rejects_within(second, first);
}

RD_INLINE rd_reach rd_integers_reach(const rd_argument *a)
{
    return rd_reach_of(a[0].real, rd_max(a[1].real - 1, a[0].real));
}

#ifdef RD_DESCRIPTIONS
RD_CONSTEXPR const rd_distribution rd_integers_distribution = {
    .name = "integers",
    .summary = "Integers from low up to but not including high, all equally likely.",
    .reach = "Every value, with a relative bias below 2^-32; with mrg32k3a, below 2^-22.",
    .dtypes = {RD_I64, RD_I32, RD_U32, RD_U64, RD_NARROW_INTEGERS, RD_BOOL},
    .parameters = {{.name = "low", .type = RD_INTEGER, .condition = "within the dtype"},
                   {.name = "high",
                    .type = RD_INTEGER,
                    .required = true,
                    .condition = "above low unless the count is 0, with high - 1 within the dtype; "
                                 "with mrg32k3a, high - low at most 2^32"}},
    .variants =
        {[RD_INTEGERS_NARROW] = {.words = 4, .elements = 2},
         [RD_INTEGERS_WIDE] = {.kind = RD_REJECTING, .words = 4, .elements = 2, .bytes = 8}},
    .couplings_agree = rd_integers_couplings_agree,
};
#endif

#endif
