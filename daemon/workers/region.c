#include "daemon/workers/region.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* Pinning holds up everyone's launches. So of the rings that clients size, the large are not
 * pinned, nor the small, of which there may be tens of thousands. */
enum {
    MIN_PINNED_BYTES = 1 << 20,
    MAX_PINNED_BYTES = 32 << 20
};

static randd_status open_on_device(rd_region *region, const rd_capabilities *caps, rd_error *error)
{
    if (!rd_has_gpu(caps))
        return rd_fail(error, RANDD_ERR_SERVER, "no GPU memory: the daemon's GPU has failed");
    rd_cuda_shared shared;
    if (rd_cuda_share(region->device, region->bytes, &shared, error) != RANDD_OK)
        return error->status;
    region->base = shared.pointer;
    region->bytes = shared.bytes;
    region->descriptor = shared.descriptor;
    region->memory = RD_MEMORY_DEVICE;
    return RANDD_OK;
}

/* The seals keep the client from shrinking the file, which would be SIGBUS in a worker. */
static void *map_sealed(int descriptor, size_t bytes)
{
    if (ftruncate(descriptor, (off_t)bytes) != 0 ||
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0)
        return MAP_FAILED;
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

static bool is_worth_pinning(const rd_capabilities *caps, size_t bytes)
{
    uint64_t usual = caps->ring_slots * roundup(caps->ring_slot_bytes, (uint64_t)getpagesize());
    return rd_has_gpu(caps) && bytes >= MIN(MIN_PINNED_BYTES, usual) &&
           bytes <= MAX(MAX_PINNED_BYTES, usual);
}

static bool pin(const rd_capabilities *caps, char *memory, size_t bytes)
{
    /* The driver would fault the pages in with its lock held. */
    for (size_t at = 0; at < bytes; at += (size_t)getpagesize())
        memory[at] = 0;
    rd_error ignored;
    return rd_cuda_pin(caps->devices, memory, bytes, &ignored) == RANDD_OK;
}

static randd_status open_on_host(rd_region *region, const rd_capabilities *caps, rd_error *error)
{
    int descriptor = memfd_create("randd-ring", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *base = descriptor < 0 ? MAP_FAILED : map_sealed(descriptor, region->bytes);
    if (base == MAP_FAILED) {
        rd_error_set(error, errno == ENOMEM ? RANDD_ERR_NO_MEMORY : RANDD_ERR_LIMIT,
                     "cannot make %zu bytes of shared memory: %s", region->bytes, strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return error->status;
    }
    /* Memory that is not pinned still works, by way of a copy. */
    bool pinned = is_worth_pinning(caps, region->bytes) && pin(caps, base, region->bytes);
    region->base = base;
    region->descriptor = descriptor;
    region->memory = pinned ? RD_MEMORY_PINNED : RD_MEMORY_PAGEABLE;
    return RANDD_OK;
}

randd_status rd_region_open(rd_region *region, const rd_capabilities *caps, rd_error *error)
{
    return region->device ? open_on_device(region, caps, error) : open_on_host(region, caps, error);
}

randd_status rd_region_close(rd_region *region, const rd_capabilities *caps, rd_error *error)
{
    /* A lost GPU's driver may never answer, so what it holds waits for the process to end. */
    bool has_gpu = rd_has_gpu(caps);
    if (region->device) {
        rd_cuda_shared shared = {.pointer = region->base,
                                 .bytes = region->bytes,
                                 .descriptor = -1,
                                 .ordinal = region->device->ordinal};
        return has_gpu ? rd_cuda_unshare(&shared, error) : RANDD_OK;
    }
    if (has_gpu && region->memory == RD_MEMORY_PINNED &&
        rd_cuda_unpin(caps->devices, region->base, error) != RANDD_OK)
        return error->status;
    munmap(region->base, region->bytes);
    return RANDD_OK;
}
