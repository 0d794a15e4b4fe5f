/* The instruction sets that the CPU's loops are built for. All give the same bytes. */
#ifndef RD_CORE_CPU_ISA_H
#define RD_CORE_CPU_ISA_H

#include "core/error.h"

#include <stdbool.h>

typedef enum rd_isa {
    RD_ISA_PORTABLE,
    RD_ISA_AVX2,
    RD_ISA_AVX512,
    RD_ISA_COUNT
} rd_isa;

const char *rd_isa_name(rd_isa isa);
bool rd_isa_available(rd_isa isa);
/* The one that $RANDD_ISA names, else the best available. Ask once and keep the answer.
 * Errors: INVALID (no such name), UNSUPPORTED (not on this CPU). */
randd_status rd_isa_choose(rd_isa *isa, rd_error *error);

#endif
