/* A thread follows items through the rounds. A block that lies in one permutation shares its keys.
 */
#include "gpu/joint.cuh"

#include <randd/sample/distributions/permutation.h>

namespace
{

constexpr uint32_t items_at_once = 4; /* which share each load of a key */

template <uint32_t items>
__device__ __forceinline__ void run_round(const rd_permutation_constants &c, rd_round_kind kind,
                                          const uint32_t *keys, uint32_t round, rd_grid_place *at)
{
    const uint32_t key = keys[round];
    RD_UNROLL
    for (uint32_t i = 0; i < items; i++)
        at[i] = rd_permutation_round(&c, kind, round, key, at[i]);
}

template <bool inverse, uint32_t items>
__device__ __forceinline__ void run_rounds(rd_permutation_constants c, const uint32_t *keys,
                                           rd_grid_place *at)
{
    c.inverse = 0 - uint32_t(inverse);
    if (rd_kind_of_round(&c, 0) == RD_SWAP_ROUND) {
#pragma unroll 1
        for (uint32_t done = 0; done < c.rounds; done++)
            run_round<items>(c, RD_SWAP_ROUND, keys, rd_round_after(&c, done), at);
        return;
    }
#pragma unroll 1
    for (uint32_t done = 0; done < c.rounds; done += 2) {
        run_round<items>(c, inverse ? RD_ROW_ROUND : RD_COLUMN_ROUND, keys,
                         rd_round_after(&c, done), at);
        run_round<items>(c, inverse ? RD_COLUMN_ROUND : RD_ROW_ROUND, keys,
                         rd_round_after(&c, done + 1), at);
    }
}

template <bool inverse>
__device__ __forceinline__ void permute_with(const rd_permutation_constants &c,
                                             const rd_joint_work &work, const block_share &mine,
                                             const uint32_t *keys, uint64_t first_item)
{
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < mine.count; i += items_at_once * RD_BLOCK_THREADS) {
        rd_grid_place at[items_at_once];
        RD_UNROLL
        for (uint32_t n = 0; n < items_at_once; n++)
            at[n] = rd_grid_place_of(&c, first_item + (i + n * RD_BLOCK_THREADS));
        run_rounds<inverse, items_at_once>(c, keys, at);
        RD_UNROLL
        for (uint32_t n = 0; n < items_at_once; n++) {
            if (i + n * RD_BLOCK_THREADS >= mine.count)
                break;
            while (RD_UNLIKELY(rd_grid_index(&c, at[n]) >= c.n))
                run_rounds<inverse, 1>(c, keys, &at[n]);
            store_element<false>(work, mine.first + i + n * RD_BLOCK_THREADS,
                                 rd_integer(rd_grid_index(&c, at[n])));
        }
    }
}

struct item : place {
    uint64_t epoch, index;

    __device__ __forceinline__ item(const rd_joint_work &work, uint32_t number, uint64_t n)
        : place(work, number), epoch(value < n ? 0 : value / n), index(value - epoch * n)
    {
    }
};

template <bool inverse>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void permute(const rd_permutation_constants c,
                                                            const RD_IN_PLACE rd_joint_work work)
{
    __shared__ rd_quad keys[RD_MAX_ROUNDS / 4];
    const block_share mine(work);
    const item first(work, mine.first, c.n);
    if (mine.count <= min(first.rest, c.n - first.index)) {
        if (threadIdx.x < RD_MAX_ROUNDS / 4)
            keys[threadIdx.x] =
                rd_branch(rd_permutation_draw(&c, draw_at(work.source, first.stream, first.epoch)),
                          threadIdx.x);
        __syncthreads();
        permute_with<inverse>(c, work, mine, reinterpret_cast<const uint32_t *>(keys), first.index);
        return;
    }
    rd_permutation_constants known = c;
    known.inverse = 0 - uint32_t(inverse);
#pragma unroll 1
    for (uint32_t i = mine.first + threadIdx.x; i < mine.first + mine.count;
         i += RD_BLOCK_THREADS) {
        const item own(work, i, c.n);
        const rd_quad draw = draw_at(work.source, own.stream, own.epoch);
        store_element<false>(work, i, rd_integer(rd_permute(&known, draw, own.index)));
    }
}

rd_gpu_joint describe(const rd_plan *plan)
{
    const bool inverse =
        reinterpret_cast<const rd_permutation_constants &>(plan->constants).inverse;
    constexpr uint32_t least = items_at_once * RD_BLOCK_THREADS;
    /* With short rows, a smaller block lies in one of them more often. */
    const bool is_long = plan->layout.row_values >= 1 << 16 && plan->epoch >= 1 << 16;
    return {reinterpret_cast<const void *>(inverse ? permute<true> : permute<false>), 0, least,
            is_long ? 8 * least : least, 1};
}

} // namespace

extern "C" const rd_gpu_kernels rd_permutation_kernels = {nullptr, describe};
