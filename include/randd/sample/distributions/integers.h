/* Uniform integers, two to a draw: the upper half of 64 bits times the span (Lemire, 2019). */
#include "core/distributions/common/count.h"

typedef struct {
    uint64_t low, span;
    uint64_t surplus; /* 2^64 mod span */
    uint64_t whole;   /* all ones for the whole of i64, whose span of 2^64 wraps to 0 */
} integers_constants;

/* For a span up to 2^32, where the bias is below 2^-32 with no rejection. */
RD_INLINE uint64_t integers_narrow(const integers_constants *c, const uint32_t *w)
{
    uint64_t n = rd_join_64(w);
    return c->low + (((n >> 32) * c->span + ((n & UINT32_MAX) * c->span >> 32)) >> 32);
}

RD_INLINE void integers_narrow_64(const integers_constants *c, const uint32_t *w, uint64_t *out)
{
    out[0] = integers_narrow(c, w);
    out[1] = integers_narrow(c, w + 2);
}

RD_INLINE void integers_narrow_32(const integers_constants *c, const uint32_t *w, uint32_t *out)
{
    out[0] = (uint32_t)integers_narrow(c, w);
    out[1] = (uint32_t)integers_narrow(c, w + 2);
}

RD_INLINE uint64_t upper_product(uint64_t a, uint64_t b)
{
    uint64_t first = (a >> 32) * (b & UINT32_MAX) + ((a & UINT32_MAX) * (b & UINT32_MAX) >> 32);
    uint64_t second = (a & UINT32_MAX) * (b >> 32) + (first & UINT32_MAX);
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

/* Each half passes more often than not, so an attempt passes more than a quarter of the time. */
RD_INLINE bool integers_wide(const integers_constants *c, const uint32_t *w, uint64_t *out)
{
    uint64_t first = rd_join_64(w);
    uint64_t second = rd_join_64(w + 2);
    out[0] = c->low + upper_product(first, c->span) + (first & c->whole);
    out[1] = c->low + upper_product(second, c->span) + (second & c->whole);
    return (first * c->span >= c->surplus) & (second * c->span >= c->surplus);
}

RD_INLINE void integers_wide_give_up(const integers_constants *c, uint64_t *out)
{
    out[0] = c->low;
    out[1] = c->low;
}

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)                     \
    DIRECT(integers_narrow_64, integers_constants, uint64_t, 4, 2) \
    DIRECT(integers_narrow_32, integers_constants, uint32_t, 4, 2) \
    REJECTING(integers_wide, integers_constants, uint64_t, 4, 2)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

enum {
    LOW,
    HIGH
};

static bool is_below(const rd_argument *a, const rd_argument *b)
{
    return a->negative != b->negative ? a->negative : a->integer < b->integer;
}

static const char *const fit_rules[] = {
    [RD_I32] = "in i32, low and high - 1 must lie from -2^31 to 2^31 - 1",
    [RD_I64] = "in i64, low and high - 1 must lie from -2^63 to 2^63 - 1",
    [RD_U32] = "in u32, low and high - 1 must lie from 0 to 2^32 - 1",
    [RD_U64] = "in u64, low must not be negative",
};

static bool fits(rd_dtype dtype, bool negative, uint64_t integer)
{
    bool is_signed = dtype == RD_I32 || dtype == RD_I64;
    uint64_t largest = (rd_dtype_bytes(dtype) == 8 ? UINT64_MAX : UINT32_MAX) >> is_signed;
    return negative ? is_signed && ~integer <= largest : integer <= largest;
}

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    const rd_argument *low = &plan->arguments[LOW];
    const rd_argument *high = &plan->arguments[HIGH];
    if (!fits(plan->dtype, low->negative, low->integer))
        return rd_refuse_parameter(plan, LOW, fit_rules[plan->dtype], error);
    uint64_t span = high->integer - low->integer;
    bool wide = span == 0 || span > 1ULL << 32;
    if (!is_below(low, high)) {
        plan->empty_parameter = HIGH;
        plan->empty_rule = "it must be above low";
    } else if (!fits(plan->dtype, high->negative || high->integer == 0, high->integer - 1)) {
        return rd_refuse_parameter(plan, HIGH, fit_rules[plan->dtype], error);
    } else if (wide && plan->engine->id == RD_MRG32K3A) {
        return rd_refuse_parameter(plan, HIGH, "with mrg32k3a, high - low must be at most 2^32",
                                   error);
    }
    integers_constants *c =
        wide ? RD_USE(plan, integers_wide) : RD_USE_WIDTH(plan, integers_narrow);
    *c = (integers_constants){low->integer, span, span ? (0 - span) % span : 0,
                              span ? 0 : UINT64_MAX};
    plan->coupling = wide && c->surplus ? span : 0;
    return RANDD_OK;
}

/* Whether span b rejects all that span a does. With a = odd * 2^t, those are j / odd modulo
 * 2^(64 - t), for each j below 2^(64 - t) mod odd; times b, they are j * step. */
static bool rejects_within(uint64_t a, uint64_t b)
{
    int twos = __builtin_ctzll(a);
    if (twos > __builtin_ctzll(b))
        return false;
    uint64_t odd = a >> twos, inverse = odd, last;
    for (int bits = 3; bits < 64; bits *= 2)
        inverse *= 2 - odd * inverse;
    uint64_t rejected = (0 - a) % a >> twos, step = inverse * b;
    return !__builtin_mul_overflow(rejected - 1, step, &last) && last < (0 - b) % b;
}

/* Both halves of an attempt must pass, so each span biases the other unless its rejections nest. */
static bool couplings_agree(uint64_t first, uint64_t second)
{
    return rejects_within(first, second) || rejects_within(second, first);
}

const rd_distribution rd_distribution_integers = {
    .name = "integers",
    .summary = "Integers from low up to but not including high, all equally likely.",
    .reach = "Every value, with a relative bias below 2^-32; with mrg32k3a, below 2^-22.",
    .dtypes = {RD_I64, RD_I32, RD_U32, RD_U64},
    .parameters = {{.name = "low", .type = RD_INTEGER, .condition = "within the dtype"},
                   {.name = "high",
                    .type = RD_INTEGER,
                    .required = true,
                    .condition = "above low unless the count is 0, with high - 1 within the dtype; "
                                 "with mrg32k3a, high - low at most 2^32"}},
    .prepare = prepare,
    .couplings_agree = couplings_agree,
};
#endif
