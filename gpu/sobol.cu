/* Sobol points. One kernel scrambles each stream's direction numbers, and another makes points from
 * them. There a thread keeps to one dimension, and takes every stride-th point: those differ by two
 * direction numbers. */
#define RD_DESCRIPTIONS
#include "core/quantiles.h"
#include "gpu/bridge.cuh"

namespace
{

constexpr uint32_t stride_bits = 7, stride = 1 << stride_bits;
static_assert(stride == RD_BLOCK_THREADS,
              "so that a stride of points takes a block for each dimension");

__global__ __launch_bounds__(RD_BLOCK_THREADS) void scramble(const RD_IN_PLACE rd_joint_work work,
                                                             const rd_scramble_work all)
{
    const uint32_t index = blockIdx.x * RD_BLOCK_THREADS + threadIdx.x;
    if (index >= all.numbers)
        return;
    const uint32_t dimension = index % work.dims, rows = work.points.bits + 1;
    const uint32_t row = index / work.dims % rows;
    const uint64_t plain = row ? all.directions[(row - 1) * work.dims + dimension] : 0;
    if (!all.scrambled) {
        work.points.numbers[index] = plain;
        return;
    }
    const rd_layout *layout = &work.source.layout;
    const uint64_t position =
        (work.points.first_stream + index / work.dims / rows) * layout->stream_values;
    uint64_t rest, digits = 0;
    const uint64_t stream = work.source.stream + rd_layout_place(layout, position, &rest).stream;
#pragma unroll 1
    for (uint32_t n = 0; n <= row; n += 2) {
        const rd_quad words = rd_philox(rd_scramble_counter(stream, dimension, n / 2),
                                        work.source.seed, work.source.seed >> 32);
        const uint64_t even = rd_scramble_number(words.w[0], words.w[1]);
        if (row == 0)
            digits = even;
        if (n > 0)
            digits ^= rd_scramble_digit(plain, n - 1, even);
        if (n < row)
            digits ^= rd_scramble_digit(plain, n, rd_scramble_number(words.w[2], words.w[3]));
    }
    work.points.numbers[index] = digits;
}

struct point {
    const uint64_t *numbers; /* of its stream */
    uint64_t number;

    __device__ __forceinline__ point(const rd_joint_work &work, uint32_t value, const place &own)
        : number(own.value)
    {
        const uint64_t position = work.first + value, each = work.source.layout.stream_values;
        const uint32_t stream = position < each ? 0 : position / each - work.points.first_stream;
        numbers = work.points.numbers + stream * (work.points.bits + 1) * work.dims;
    }

    __device__ __forceinline__ uint64_t direction(uint32_t dims, uint32_t bit, uint32_t j) const
    {
        return __ldg(&numbers[(bit + 1) * dims + j]);
    }

    __device__ __forceinline__ uint64_t digits(uint32_t dims, uint32_t j) const
    {
        uint64_t sum = __ldg(&numbers[j]), code = rd_gray_code(number);
#pragma unroll 1
        for (uint32_t half = 0; half < 64; half += 32) {
#pragma unroll 1
            for (uint32_t bits = code >> half; bits; bits &= bits - 1)
                sum ^= direction(dims, half + __ffs(bits) - 1, j);
        }
        return sum;
    }
};

template <typename Quantile>
__global__ __launch_bounds__(RD_BLOCK_THREADS) void sample_points(
    const RD_IN_PLACE typename Quantile::constants c, const RD_IN_PLACE rd_joint_work work)
{
    const uint32_t dims = work.dims, chunk = blockIdx.x / dims;
    const uint32_t element = (blockIdx.x - chunk * dims) * RD_BLOCK_THREADS + threadIdx.x;
    const uint32_t j = element % dims, end = min((chunk + 1) * work.block_values, work.count);
#pragma unroll 1
    for (uint32_t value = chunk * work.block_values + element / dims; value < end;) {
        const place own(work, value);
        const point first(work, value, own);
        /* The run ends with its row, or where the number's low word would carry. */
        uint32_t number = first.number;
        const uint32_t run_end = value + min(own.rest, uint64_t(min(end - value - 1, ~number)) + 1);
        uint64_t digits = first.digits(dims, j);
        const uint64_t low =
            value + stride < run_end ? first.direction(dims, stride_bits - 1, j) : 0;
        const uint64_t *mine = first.numbers + j;
#pragma unroll 1
        do {
            const uint32_t index = value * dims + j;
            value += stride;
            number += stride;
            /* The load is early, so that the quantile hides its latency. */
            const uint64_t high =
                __ldg(&mine[value < run_end ? __ffs(number & -stride) * dims : 0]);
            store_element<Quantile::is_real>(work, index,
                                             Quantile::invert(c, rd_sobol_uniform(digits)));
            digits ^= low ^ high;
        } while (value < run_end);
    }
}

#define RD_QUANTILE(name)                                                                \
    struct name##_quantile {                                                             \
        using constants = rd_##name##_constants;                                         \
        static constexpr bool is_real = rd_##name##_distribution.dtypes[0] == RD_F64;    \
        static __device__ __forceinline__ rd_result invert(const constants &c, double u) \
        {                                                                                \
            return rd_##name##_invert(&c, u);                                            \
        }                                                                                \
    };
#include "core/quantiles.def"
#undef RD_QUANTILE

__global__
__launch_bounds__(RD_BLOCK_THREADS) void sample_paths(const rd_bridge c,
                                                      const RD_IN_PLACE rd_joint_work work)
{
    const bridges<point> mine(
        c, work, [&](uint32_t value) { return point(work, value, place(work, value)); });
    mine.for_each(c.dims, [&](uint32_t v, uint32_t g) {
        mine.put_normal(c, v, g,
                        rd_normal_quantile(rd_sobol_uniform(mine.sources[v].digits(c.dims, g))));
    });
    mine.finish_paths(c);
}

rd_gpu_joint describe(const rd_plan *plan)
{
    const void *const kernels[] = {
#define RD_QUANTILE(name) reinterpret_cast<const void *>(sample_points<name##_quantile>),
#include "core/quantiles.def"
#undef RD_QUANTILE
    };
    if (plan->sobol.entry == RD_QUANTILE_COUNT)
        return describe_bridge(sample_paths, plan);
    return {kernels[plan->sobol.entry], 0, stride, 128 * stride, plan->dims};
}

} // namespace

extern "C" const rd_gpu_kernels rd_sobol_kernels = {nullptr, describe};
extern "C" const void *const rd_gpu_scramble_kernel = reinterpret_cast<const void *>(scramble);
