#include "core/cpu/isa.h"

#include <stdlib.h>
#include <string.h>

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
