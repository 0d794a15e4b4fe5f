#include "client/lib/wire/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_RING_BYTES = 1 << 30,
    GPU_SLACK_BYTES = 8 << 20
};

rd_mapping *rd_mappings_add(rd_mappings *mappings, rd_wire_outbox *outbox, uint64_t id,
                            const rd_gpu *gpu)
{
    rd_mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return NULL;
    *mapping = (rd_mapping){.outbox = outbox, .id = id, .on_gpu = gpu != NULL};
    if (gpu)
        mapping->gpu = *gpu;
    LIST_INSERT_HEAD(mappings, mapping, entry);
    return mapping;
}

static void free_unreferenced(rd_mapping *mapping)
{
    if (mapping->outbox || mapping->references[RD_MAPPING_BUSY] > 0)
        return;
    if (mapping->references[RD_MAPPING_PINNED] > 0) {
        /* Zeros keep the addresses readable at no cost. On failure the ring itself stays. */
        (void)mmap(mapping->ring, mapping->bytes, PROT_READ,
                   MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        return;
    }
    if (mapping->ring)
        munmap(mapping->ring, mapping->bytes);
    randd_device_release(mapping->array);
    free(mapping);
}

void rd_mapping_ref(rd_mapping *mapping, rd_mapping_use use)
{
    mapping->references[use]++;
}

void rd_mapping_unref(rd_mapping *mapping, rd_mapping_use use)
{
    mapping->references[use]--;
    free_unreferenced(mapping);
}

void rd_mapping_detach(rd_mapping *mapping)
{
    LIST_REMOVE(mapping, entry);
    mapping->outbox = NULL;
    free_unreferenced(mapping);
}

static void unmap(rd_mapping *mapping)
{
    Randd__Unmap message = RANDD__UNMAP__INIT;
    message.mapping = mapping->id;
    rd_wire_queue(mapping->outbox, RD_MESSAGE(UNMAP, unmap, &message));
    rd_mapping_detach(mapping);
}

static randd_status open_ring(rd_mapping *mapping, int descriptor, rd_error *error)
{
    /* Reading past the end of a file is SIGBUS, so it must be long enough and unable to shrink. */
    struct stat facts;
    int seals = fcntl(descriptor, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(descriptor, &facts) != 0 ||
        (size_t)facts.st_size < mapping->bytes)
        return rd_fail(error, RANDD_ERR_PROTOCOL,
                       "the server sent a ring that is not sealed at its size");
    if (mapping->bytes > MAX_RING_BYTES || mapping->slot_bytes % alignof(max_align_t) != 0)
        return rd_fail(error, RANDD_ERR_PROTOCOL,
                       "the server sent a ring that is oversized or misaligned");
    int access = mapping->is_upload ? PROT_READ | PROT_WRITE : PROT_READ;
    void *ring = mmap(NULL, mapping->bytes, access, MAP_SHARED | MAP_POPULATE, descriptor, 0);
    if (ring == MAP_FAILED)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot map shared memory: %s", strerror(errno));
    mapping->ring = ring;
    return RANDD_OK;
}

static randd_status open_array(rd_mapping *mapping, const Randd__Mapping *message, int descriptor,
                               rd_error *error)
{
    if (message->slots != 1 || message->device_uuid.len != RD_GPU_UUID_BYTES ||
        memcmp(message->device_uuid.data, mapping->gpu.uuid, RD_GPU_UUID_BYTES) != 0)
        return rd_fail(error, RANDD_ERR_PROTOCOL,
                       "the server sent other GPU memory than was asked for");
    return rd_array_import(&mapping->gpu, descriptor, mapping->bytes, &mapping->array, error);
}

randd_status rd_mapping_open(rd_mapping *mapping, const Randd__Mapping *message, int descriptor,
                             rd_error *error)
{
    randd_status status;
    mapping->slots = message->slots;
    mapping->slot_bytes = message->slot_bytes;
    mapping->bytes = message->bytes;
    if (descriptor < 0) {
        status = rd_fail(error, RANDD_ERR_SYSTEM,
                         "a mapping's descriptor did not arrive: are too many files open?");
    } else {
        status = mapping->on_gpu ? open_array(mapping, message, descriptor, error)
                                 : open_ring(mapping, descriptor, error);
        close(descriptor);
    }
    if (status != RANDD_OK)
        unmap(mapping);
    return status;
}

void rd_mapping_hold_slot(rd_mapping *mapping, uint32_t slot)
{
    mapping->held |= UINT64_C(1) << slot;
}

void rd_mapping_release_slot(rd_mapping *mapping, uint32_t slot)
{
    Randd__Release release = RANDD__RELEASE__INIT;
    release.mapping = mapping->id;
    release.slot = slot;
    mapping->held &= ~(UINT64_C(1) << slot);
    if (mapping->outbox)
        rd_wire_queue(mapping->outbox, RD_MESSAGE(RELEASE, release, &release));
}

static bool is_idle(const rd_mapping *mapping)
{
    return mapping->references[RD_MAPPING_BUSY] == 0 &&
           !(mapping->array && rd_array_is_lent(mapping->array));
}

static bool is_ring(const rd_mapping *mapping)
{
    return !mapping->on_gpu && !mapping->is_upload;
}

static bool suits(const rd_mapping *mapping, const rd_gpu *gpu, size_t bytes)
{
    if (!gpu)
        return is_ring(mapping) && mapping->slot_bytes >= bytes;
    /* A small array must not pin a large allocation. */
    return mapping->on_gpu && mapping->gpu.ordinal == gpu->ordinal &&
           mapping->slot_bytes >= bytes && mapping->slot_bytes / 2 <= bytes + GPU_SLACK_BYTES;
}

rd_mapping *rd_mappings_find_idle(const rd_mappings *mappings, const rd_gpu *gpu, size_t bytes)
{
    rd_mapping *best = NULL;
    for (rd_mapping *mapping = LIST_FIRST(mappings); mapping; mapping = LIST_NEXT(mapping, entry))
        if (is_idle(mapping) && suits(mapping, gpu, bytes) &&
            (!best || mapping->bytes < best->bytes))
            best = mapping;
    return best;
}

size_t rd_mappings_count_rings(const rd_mappings *mappings)
{
    size_t count = 0;
    for (rd_mapping *mapping = LIST_FIRST(mappings); mapping; mapping = LIST_NEXT(mapping, entry))
        count += is_ring(mapping);
    return count;
}

rd_mapping *rd_mappings_find_upload(const rd_mappings *mappings)
{
    rd_mapping *mapping = LIST_FIRST(mappings);
    while (mapping && !mapping->is_upload)
        mapping = LIST_NEXT(mapping, entry);
    return mapping;
}

static bool trim(rd_mappings *mappings, size_t keep, bool keep_upload)
{
    size_t idle = 0;
    for (rd_mapping *mapping = LIST_FIRST(mappings), *next; mapping; mapping = next) {
        next = LIST_NEXT(mapping, entry);
        if (is_idle(mapping) && !(keep_upload && mapping->is_upload) && ++idle > keep)
            unmap(mapping);
    }
    return idle > keep;
}

void rd_mappings_trim(rd_mappings *mappings, size_t keep)
{
    trim(mappings, keep, true);
}

bool rd_mappings_unmap_idle(rd_mappings *mappings)
{
    return trim(mappings, 0, false);
}
