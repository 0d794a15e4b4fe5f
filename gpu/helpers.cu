/* The kernels that do not depend on the distribution. Long vectors need them. */
#include "gpu/tile.cuh"

namespace
{

__global__ __launch_bounds__(RD_BLOCK_THREADS) void store_words(const rd_word_source source,
                                                                const rd_tiling tiling, void *out)
{
    for_each_tile(source, tiling, [&](const tile &made) {
        store_lines(reinterpret_cast<uint4 *>(destination_of(tiling, made, out)), made.lanes(),
                    [&](uint32_t lane) { return made.words(lane); });
    });
}

__global__ void copy(uint32_t *to, const uint32_t *from, uint32_t units)
{
    uint32_t unit = blockIdx.x * RD_BLOCK_THREADS + threadIdx.x;
    if (unit < units)
        to[unit] = from[unit];
}

} // namespace

const rd_gpu_helpers rd_gpu_helper_kernels = {reinterpret_cast<const void *>(store_words),
                                              reinterpret_cast<const void *>(copy)};
