#include "tests/client/lib/cuda/trap.h"

static __global__ void trap()
{
    __trap();
}

const void *const trap_kernel = reinterpret_cast<const void *>(trap);
