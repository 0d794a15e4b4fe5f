/* For tests only: RANDD_TEST_FAULT=trap:N or hang:N breaks the Nth block, counting from 1.
 * With chunk- or copy- before it, that counts the chunks of launches, or the copies out of them.
 * With fail:N its launch is refused, which leaves the GPU usable. */
extern "C" {
#include "daemon/backend/cuda/fault.h"
}

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace
{

__global__ void trap()
{
    __trap();
}

/* Far past a test's deadline, yet bounded so that a test cannot wedge a GPU. */
__global__ void hang()
{
    for (int milliseconds = 0; milliseconds < 10000; milliseconds++)
        __nanosleep(1000000);
}

std::atomic<unsigned long> calls;

} // namespace

cudaError_t rd_cuda_inject_fault(const char *place, cudaStream_t stream)
{
    const char *fault = getenv("RANDD_TEST_FAULT");
    if (!fault || strncmp(fault, place, strlen(place)) != 0)
        return cudaSuccess;
    fault += strlen(place);
    bool traps = strncmp(fault, "trap:", 5) == 0, hangs = strncmp(fault, "hang:", 5) == 0;
    bool fails = strncmp(fault, "fail:", 5) == 0;
    if (!(traps || hangs || fails) || ++calls != strtoul(fault + 5, nullptr, 10))
        return cudaSuccess;
    auto kernel = traps ? trap : hang;
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), 1, fails ? 1 << 20 : 1, nullptr,
                            0, stream);
}
