/* A tile's values, out of shared memory: trimmed, narrowed, and in whole lines. */
#ifndef RD_GPU_STORE_CUH
#define RD_GPU_STORE_CUH

#include "gpu/tile.cuh"

namespace
{

/* What is wanted of a tile, in units. */
struct wanted {
    uint64_t first; /* in the output */
    uint32_t head, units;

    __device__ __forceinline__ wanted(const rd_tiling &tiling, const tile &made)
    {
        head = made.quad == 0 ? tiling.row_trim.head : tiling.seam_trim.head;
        bool ends_row = made.quad + made.size.quads == tiling.whole.quads;
        uint32_t tail = ends_row ? tiling.row_trim.tail : tiling.seam_trim.tail;
        units = made.size.rows * (made.size.quads * tiling.quad_units - head - tail);
        first = made.row * tiling.row_units +
                (uint64_t(made.quad) * tiling.quad_units + head - tiling.row_trim.head);
    }

    /* Where wanted unit i lies among all of the tile's. */
    template <bool general = true>
    __device__ __forceinline__ uint32_t find(const rd_tiling &tiling, const tile &made,
                                             uint32_t i) const
    {
        uint32_t segment = divide(i, tiling.segment_reciprocal);
        uint32_t shift =
            general && tiling.ragged ? made.at<uint8_t>(tiling.shifts_offset)[segment] : 0;
        return head + i + segment * tiling.gap_units - shift;
    }
};

__device__ __forceinline__ uint32_t *destination_of(const rd_tiling &tiling, const tile &made,
                                                    void *out)
{
    return static_cast<uint32_t *>(out) + wanted(tiling, made).first;
}

/* Two units as narrow elements, the first in the low bits. */
__device__ __forceinline__ uint32_t narrow_pair(rd_narrowing to, uint32_t first, uint32_t second)
{
    if (to.dtype != RD_F16 && to.dtype != RD_BF16)
        return to.bytes == 1 ? (first & 0xFF) | (second & 0xFF) << 8
                             : (first & 0xFFFF) | second << 16;
    float low = rd_keep_within(rd_from_bitsf(first), to.ends);
    float high = rd_keep_within(rd_from_bitsf(second), to.ends);
#if __CUDA_ARCH__ >= 800
    uint32_t pair;
    if (to.dtype == RD_F16)
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    else
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return to.dtype == RD_F16 ? rd_f16_bits(low) | rd_f16_bits(high) << 16
                              : rd_bf16_bits(low) | rd_bf16_bits(high) << 16;
#endif
}

/* The warp writes to[i] = value(i) for i below count, a line of 128 bytes or four at a time. */
template <typename T, typename Value>
__device__ __forceinline__ void store_lines(T *to, int32_t count, Value value)
{
    int32_t i = int32_t(thread_in_warp()) - int32_t(uintptr_t(to) % 128 / sizeof(T));
    if (i >= 0 && i < count)
        to[i] = value(i);
#pragma unroll 2
    for (i += RD_WARP_THREADS; i < count; i += RD_WARP_THREADS)
        to[i] = value(i);
}

/* The same for narrow elements, of which a thread writes four bytes where it can. */
template <typename Value>
__device__ __forceinline__ void store_narrow(rd_narrowing narrowing, unsigned char *to,
                                             int32_t count, Value value)
{
    const int32_t halved = narrowing.bytes / 2, bytes = count << halved;
#pragma unroll 1
    for (int32_t at = int32_t(4 * thread_in_warp()) - int32_t(uintptr_t(to) % 128); at < bytes;
         at += 4 * RD_WARP_THREADS) {
        auto pair = [&](int32_t i) {
            return narrow_pair(narrowing, value(min(max(i, 0), count - 1)),
                               value(min(max(i + 1, 0), count - 1)));
        };
        uint32_t word = pair(at >> halved);
        if (!halved)
            word |= pair(at + 2) << 16;
        if (at >= 0 && at + 4 <= bytes) {
            *reinterpret_cast<uint32_t *>(to + at) = word;
            continue;
        }
#pragma unroll 1
        for (int32_t i = max(at, 0); i < min(at + 4, bytes); i++)
            to[i] = word >> 8 * (i - at);
    }
}

/* Writes units value(0) on, from unit first of the output. They are from[0] on, unless that is
 * null. */
template <typename Value>
__device__ __forceinline__ void store_units(rd_narrowing narrowing, void *out, uint64_t first,
                                            uint32_t units, const uint4 *from, Value value)
{
    uint32_t *to = static_cast<uint32_t *>(out) + first;
    __syncwarp();
    unsigned char *narrow = static_cast<unsigned char *>(out) + first * narrowing.bytes;
    if (narrowing.bytes == 2 && from && units % 4 == 0 && uintptr_t(narrow) % 8 == 0)
        store_lines(reinterpret_cast<uint2 *>(narrow), units / 4, [&](uint32_t i) {
            uint4 four = from[i];
            return make_uint2(narrow_pair(narrowing, four.x, four.y),
                              narrow_pair(narrowing, four.z, four.w));
        });
    else if (narrowing.bytes)
        store_narrow(narrowing, narrow, units, value);
    else if (from && units % 4 == 0 && uintptr_t(to) % 16 == 0)
        store_lines(reinterpret_cast<uint4 *>(to), units / 4, [&](uint32_t i) { return from[i]; });
    else
        store_lines(to, units, value);
}

template <bool general>
__device__ __forceinline__ void store_tile(const rd_tiling &tiling, const tile &made, void *out)
{
    const wanted part(tiling, made);
    const uint32_t *values = made.at<uint32_t>(tiling.values_offset);
    bool dense = tiling.gap_units == 0 && part.head % 4 == 0 && !(general && tiling.ragged);
    store_units(general ? tiling.narrowing : rd_narrowing{}, out, part.first, part.units,
                dense ? reinterpret_cast<const uint4 *>(values + part.head) : nullptr,
                [&](uint32_t i) { return values[part.find<general>(tiling, made, i)]; });
}

} // namespace

#endif
