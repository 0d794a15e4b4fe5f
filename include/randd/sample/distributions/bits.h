/* The engine's words, unchanged. */
#include "core/sampler.h"

typedef struct {
    char unused;
} bits_constants;

RD_INLINE void bits_u32(const bits_constants *c, const uint32_t *w, uint32_t *out)
{
    (void)c;
    out[0] = w[0];
}

RD_INLINE void bits_u64(const bits_constants *c, const uint32_t *w, uint64_t *out)
{
    (void)c;
    out[0] = (uint64_t)w[1] << 32 | w[0];
}

#define RD_SAMPLERS(DIRECT, REJECTING, VECTOR)       \
    DIRECT(bits_u32, bits_constants, uint32_t, 1, 1) \
    DIRECT(bits_u64, bits_constants, uint64_t, 2, 1)

#ifdef RD_DESCRIBE
RD_DECLARE_SAMPLERS

static randd_status prepare(rd_plan *plan, rd_error *error)
{
    (void)error;
    if (plan->dtype == RD_U32)
        RD_USE(plan, bits_u32);
    else
        RD_USE(plan, bits_u64);
    return RANDD_OK;
}

const rd_distribution rd_distribution_bits = {
    .name = "bits",
    .summary = "The engine's words. In u64 the earlier word is the low half.",
    .reach = "Every value, but mrg32k3a never gives 210 of the 2^32 words.",
    .dtypes = {RD_U32, RD_U64},
    .prepare = prepare,
};
#endif
