/* For tests only: RANDD_TEST_FAULT=trap:N or hang:N breaks the Nth block, counting from 1. */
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

std::atomic<unsigned long> blocks;

} // namespace

cudaError_t rd_cuda_before_block(cudaStream_t stream)
{
    const char *fault = getenv("RANDD_TEST_FAULT");
    const char *colon = fault ? strchr(fault, ':') : nullptr;
    if (!colon || ++blocks != strtoul(colon + 1, nullptr, 10))
        return cudaSuccess;
    auto kernel = strncmp(fault, "trap:", 5) == 0 ? trap : hang;
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), 1, 1, nullptr, 0, stream);
}
