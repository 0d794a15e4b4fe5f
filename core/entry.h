/* Makes the catalogue's entry for one distribution: see core/sampler.h. */
#include "core/catalogue.h"

_Static_assert(sizeof(RD_OF(constants)) <= RD_CONSTANTS_BYTES, "the constants do not fit a plan");

static rd_choice setup(void *constants, rd_inputs in)
{
    return RD_OF(setup)(constants, in);
}

const rd_entry RD_OF(entry) = {&RD_OF(distribution), setup, RD_OF(reach)};
