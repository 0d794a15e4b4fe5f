#include "client/lib/wire/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_RING_BYTES = 1 << 30
};

rd_wire_mapping *rd_wire_mapping_new(const rd_gpu *gpu)
{
    rd_wire_mapping *mapping = calloc(1, sizeof *mapping);
    if (mapping && gpu) {
        mapping->on_gpu = true;
        mapping->gpu = *gpu;
    }
    return mapping;
}

void rd_wire_mapping_collect(rd_wire_mapping *mapping)
{
    if (mapping->connection || mapping->users > 0)
        return;
    if (mapping->pins > 0) {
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

void rd_wire_mapping_disown(rd_wire_mapping *mapping)
{
    LIST_REMOVE(mapping, entry);
    mapping->connection = NULL;
    rd_wire_mapping_collect(mapping);
}

static randd_status open_ring(rd_wire_mapping *mapping, int descriptor, rd_error *error)
{
    /* Reading past the end of a file is SIGBUS, so it must be long enough and unable to shrink. */
    struct stat facts;
    int seals = fcntl(descriptor, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(descriptor, &facts) != 0 ||
        (size_t)facts.st_size < mapping->bytes)
        return rd_fail(error, RANDD_ERR_PROTOCOL,
                       "the server sent a ring that is not sealed at its size");
    if (mapping->bytes > MAX_RING_BYTES || mapping->slots.bytes % alignof(max_align_t) != 0)
        return rd_fail(error, RANDD_ERR_PROTOCOL,
                       "the server sent a ring that is oversized or misaligned");
    void *ring = mmap(NULL, mapping->bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor, 0);
    if (ring == MAP_FAILED)
        return rd_fail(error, RANDD_ERR_SYSTEM, "cannot map shared memory: %s", strerror(errno));
    mapping->ring = ring;
    return RANDD_OK;
}

static randd_status open_array(rd_wire_mapping *mapping, const Randd__Mapping *message,
                               int descriptor, rd_error *error)
{
    if (message->slots != 1 || message->device_uuid.len != RD_GPU_UUID_BYTES ||
        memcmp(message->device_uuid.data, mapping->gpu.uuid, RD_GPU_UUID_BYTES) != 0)
        return rd_fail(error, RANDD_ERR_PROTOCOL,
                       "the server sent other GPU memory than was asked for");
    return rd_array_import(&mapping->gpu, descriptor, mapping->bytes, &mapping->array, error);
}

randd_status rd_wire_mapping_open(rd_wire_mapping *mapping, const Randd__Mapping *message,
                                  int descriptor, rd_error *error)
{
    if (descriptor < 0)
        return rd_fail(error, RANDD_ERR_SYSTEM,
                       "a mapping's descriptor did not arrive: are too many files open?");
    mapping->slots = (rd_slots){.count = message->slots, .bytes = message->slot_bytes};
    mapping->bytes = message->bytes;
    randd_status status = mapping->on_gpu ? open_array(mapping, message, descriptor, error)
                                          : open_ring(mapping, descriptor, error);
    close(descriptor);
    return status;
}

bool rd_wire_mapping_is_idle(const rd_wire_mapping *mapping)
{
    return mapping->users == 0 && !(mapping->array && rd_array_is_lent(mapping->array));
}
