#include "core/cpu/counters.h"

static void store(rd_quad quad, size_t lane, rd_planes out)
{
    for (int word = 0; word < 4; word++)
        rd_plane(out, word)[lane] = quad.w[word];
}

static void sequence(uint64_t seed, uint64_t stream, uint64_t block, size_t lanes, rd_planes out,
                     rd_destination destination)
{
    (void)destination;
    for (size_t lane = 0; lane < lanes; lane++)
        store(rd_philox(rd_philox_counter(stream, block + lane), (uint32_t)seed,
                        (uint32_t)(seed >> 32)),
              lane, out);
}

static void encrypt_lanes(rd_planes counters, uint32_t key0, uint32_t key1, size_t lanes,
                          rd_planes out)
{
    for (size_t lane = 0; lane < lanes; lane++) {
        rd_quad counter = {{rd_plane(counters, 0)[lane], rd_plane(counters, 1)[lane],
                            rd_plane(counters, 2)[lane], rd_plane(counters, 3)[lane]}};
        store(rd_philox(counter, key0, key1), lane, out);
    }
}

const rd_cpu_philox rd_philox_portable = {sequence, count_rows, encrypt_lanes};
