/* Samples the distribution RD_NAME with its header alone, one draw at a time and with no plan. */
#include "tests/include/job.h"

#ifndef LOCAL_COPY
#ifdef __cplusplus
#define LOCAL_COPY constexpr
#else
#define LOCAL_COPY const
#endif
#endif

RD_FUNCTION rd_result RD_OF(with_retries)(const RD_OF(constants) * c, uint32_t index,
                                          rd_variant variant, rd_quad draw, uint32_t group)
{
    for (uint32_t attempt = 0; attempt < RD_MAX_ATTEMPTS; attempt++) {
        uint32_t w[RD_MAX_ATTEMPT_WORDS] = {0};
        for (size_t n = 0; n < rd_blocks_of(variant); n++) {
            rd_quad block = rd_attempt_block(variant, draw, group, attempt, (uint32_t)n);
            memcpy(w + 4 * n, &block, sizeof block);
        }
        rd_attempt a = {index, group, w, NULL};
        rd_result result = RD_OF(attempt)(c, a);
        if (result.accepted)
            return result;
    }
#if RD_CAN_REJECT
    return RD_OF(fallback)(c, index);
#else
    return rd_real(0);
#endif
}

#if RD_HAS_VECTORS
RD_FUNCTION void RD_OF(vector)(const RD_OF(constants) * c, rd_choice choice, rd_variant variant,
                               rd_quad draw, const caller_job *job, unsigned char *out)
{
    double raw[JOB_MAX_DIMS] = {0};
    for (uint32_t i = 0; i < choice.dims; i++)
        raw[i] = RD_OF(with_retries)(c, choice.variant, variant, draw, i / variant.elements)
                     .real[i % variant.elements];
    for (uint32_t j = 0; j < choice.dims; j++) {
        uint32_t folded = RD_OF(terms)(c, j) ? j : 0;
        rd_fold fold = {0, 0};
        for (uint32_t i = 0; i < RD_OF(terms)(c, folded); i++) {
            rd_term term = {choice.variant, folded, i, raw[i]};
            fold = RD_OF(fold)(c, term, fold);
        }
        rd_term own = {choice.variant, j, j, raw[j]};
        rd_store(job->dtype, rd_real(RD_OF(finish)(c, own, fold)), 1,
                 out + (size_t)j * job->element_bytes);
    }
}
#endif

RD_FUNCTION void RD_OF(caller)(caller_job *job)
{
    LOCAL_COPY rd_distribution distribution = RD_OF(distribution);
    for (int i = 0; i < RD_MAX_PARAMETERS; i++)
        job->arguments[i].array = job->arrays[i];
    rd_inputs in = {job->arguments, job->dtype, false};
    RD_OF(constants) c;
    memset(&c, 0xA5, sizeof c); /* an attempt must read only what the set-up wrote */
    rd_choice choice = RD_OF(setup)(&c, in);
    if (distribution.tabulate) {
        const void *table = job->table;
        rd_choice last = rd_unfinished();
        while (last.verdict == RD_UNFINISHED)
            last = distribution.tabulate(in, job->table, job->scratch);
        choice.variant = last.variant;
        memcpy(&c, &table, sizeof c < sizeof table ? 0 : sizeof table);
    }
    rd_variant variant = distribution.variants[choice.variant];
    uint32_t words = variant.words < 4 ? variant.words : 4;
    uint32_t elements = variant.kind == RD_VECTOR ? choice.dims : variant.elements;
    for (uint32_t n = 0; n < JOB_DRAWS; n++) {
        rd_quad block = rd_philox(rd_philox_counter(job->stream, n * words / 4),
                                  (uint32_t)job->seed, (uint32_t)(job->seed >> 32));
        rd_quad draw = {{0}};
        memcpy(draw.w, block.w + n * words % 4, words * sizeof *draw.w);
        unsigned char *out = (unsigned char *)job->out + (size_t)n * elements * job->element_bytes;
#if RD_HAS_VECTORS
        if (variant.kind == RD_VECTOR) {
            RD_OF(vector)(&c, choice, variant, draw, job, out);
            continue;
        }
#endif
        rd_store(job->dtype, RD_OF(with_retries)(&c, choice.variant, variant, draw, 0), elements,
                 out);
    }
}

#undef RD_NAME
#undef RD_CAN_REJECT
#undef RD_HAS_VECTORS
