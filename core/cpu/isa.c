/* Chooses an instruction set and finds a plan's loops for it. */
#include "core/cpu/tile.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are written in memory order");

#ifdef __x86_64__
#define FOR_EACH_ISA(prefix) prefix##_portable, prefix##_avx2, prefix##_avx512
#else
#define FOR_EACH_ISA(prefix) prefix##_portable
#endif

typedef const rd_cpu_sampler sampler_list[];
#define RD_DISTRIBUTION(name) extern sampler_list FOR_EACH_ISA(rd_samplers_##name);
#include "core/catalogue.def"
#undef RD_DISTRIBUTION

static const rd_cpu_sampler *const samplers[][RD_ISA_COUNT] = {
#define RD_DISTRIBUTION(name) {FOR_EACH_ISA(rd_samplers_##name)},
#include "core/catalogue.def"
#undef RD_DISTRIBUTION
};

rd_cpu_kernels rd_cpu_kernels_for(const rd_plan *plan, rd_isa isa)
{
    static const rd_cpu_philox *const philox[RD_ISA_COUNT] = {FOR_EACH_ISA(&rd_philox)};
    static const size_t steps[RD_ISA_COUNT] = {FOR_EACH_ISA(RD_STEP)};
    return (rd_cpu_kernels){&samplers[plan->catalogue_index][isa][plan->sampler], philox[isa],
                            &plan->constants, steps[isa]};
}

const char *rd_isa_name(rd_isa isa)
{
    static const char *const names[RD_ISA_COUNT] = {"portable", "avx2", "avx512"};
    return names[isa];
}

bool rd_isa_available(rd_isa isa)
{
#ifdef __x86_64__
    __builtin_cpu_init();
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    if (isa == RD_ISA_AVX2)
        return avx2;
    if (isa == RD_ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
#endif
    return isa == RD_ISA_PORTABLE;
}

randd_status rd_isa_choose(rd_isa *isa, rd_error *error)
{
    const char *forced = getenv("RANDD_ISA");
    bool is_forced = forced && *forced;
    for (int candidate = RD_ISA_COUNT - 1; candidate >= 0; candidate--) {
        *isa = (rd_isa)candidate;
        if (is_forced && strcmp(forced, rd_isa_name(*isa)) != 0)
            continue;
        if (rd_isa_available(*isa))
            return RANDD_OK;
        if (is_forced)
            return rd_fail(error, RANDD_ERR_UNSUPPORTED, "RANDD_ISA is %s, which this CPU lacks",
                           forced);
    }
    return rd_fail(error, RANDD_ERR_INVALID,
                   "RANDD_ISA is '%.32s'; it must be portable, avx2 or avx512", forced);
}
