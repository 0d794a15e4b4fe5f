#include "bench/peers/bare_ring.h"

#include "bench/gpu/gpu.h"
#include "bench/harness/failure.h"
#include "bench/harness/readers.h"
#include "bench/harness/sockets.h"
#include "bench/harness/threads.h"

#include <string.h>
#include <sys/mman.h>

#define LARGEST_SLOT (16 * RD_MIB)

enum {
    SLOTS = 2
};

static const uint64_t slot_sizes[] = {4 * RD_MIB, RD_MIB, 2 * RD_MIB, LARGEST_SLOT};
static const char *const slot_names[RD_LENGTH(slot_sizes) + 1] = {"4 MiB slots", "1 MiB slots",
                                                                  "2 MiB slots", "16 MiB slots"};

typedef struct ring {
    char *slots;
    const void *ready;
    bool from_gpu;
    int ends[2];
    uint64_t slot_bytes, blocks;
    rd_checksum checksum;
} ring;

static char *slot_of(const ring *bare, uint64_t block)
{
    return bare->slots + block % SLOTS * bare->slot_bytes;
}

static void produce(const ring *bare)
{
    char token = 0;
    for (uint64_t block = 0; block < bare->blocks + SLOTS; block++) {
        if (block >= SLOTS)
            rd_receive_all(bare->ends[0], &token, 1);
        if (block >= bare->blocks)
            continue;
        if (bare->from_gpu)
            rd_gpu_copy_to_host(slot_of(bare, block), bare->ready, bare->slot_bytes);
        else
            memcpy(slot_of(bare, block), bare->ready, bare->slot_bytes);
        rd_send_all(bare->ends[0], &token, 1);
    }
}

static void consume(ring *bare)
{
    char token = 0;
    for (uint64_t block = 0; block < bare->blocks; block++) {
        rd_receive_all(bare->ends[1], &token, 1);
        rd_checksum_add(&bare->checksum, slot_of(bare, block), bare->slot_bytes, 0);
        rd_send_all(bare->ends[1], &token, 1);
    }
}

static void produce_or_consume(void *self, unsigned index)
{
    if (index == 0)
        produce(self);
    else
        consume(self);
}

static rd_trial run_ring(void *self, uint64_t units, unsigned variant)
{
    ring *bare = self;
    if (bare->from_gpu)
        bare->ready = rd_gpu_scratch(LARGEST_SLOT);
    bare->slot_bytes = slot_sizes[variant];
    bare->blocks = (units * RD_READ_UNIT + bare->slot_bytes - 1) / bare->slot_bytes;
    return rd_throughput(bare->blocks * bare->slot_bytes,
                         rd_run_together(2, produce_or_consume, bare));
}

rd_side rd_bare_ring(void)
{
    static ring bare;
    if (!bare.slots) {
        bare.slots = mmap(NULL, SLOTS * LARGEST_SLOT, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        rd_require(bare.slots != MAP_FAILED, "mmap");
        bare.from_gpu = !rd_gpu_missing();
        if (bare.from_gpu)
            rd_gpu_pin(bare.slots, SLOTS * LARGEST_SLOT);
        else
            bare.ready = rd_allocate(LARGEST_SLOT);
        rd_socket_pair(false, bare.ends);
    }
    return (rd_side){.run = run_ring, .self = &bare, .variants = slot_names};
}
