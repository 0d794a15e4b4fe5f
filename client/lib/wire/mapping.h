/* Memory that a daemon fills and this process maps: a ring in shared memory, or one slot on a GPU.
 * It serves one request at a time, and is kept for the next. It stays valid for as long as it has
 * references, even after its connection has gone.
 *
 * An upload is shared memory that goes the other way: each slot takes the slices of one piece. */
#ifndef RD_CLIENT_WIRE_MAPPING_H
#define RD_CLIENT_WIRE_MAPPING_H

#include "client/lib/gpu/array.h"
#include "client/lib/wire/outbox.h"

#include <sys/queue.h>

typedef enum rd_mapping_use {
    RD_MAPPING_BUSY,  /* by a call, or by a block in one of its slots */
    RD_MAPPING_PINNED /* by a read, whose old blocks must stay readable */
} rd_mapping_use;

typedef struct rd_mapping {
    LIST_ENTRY(rd_mapping) entry;
    rd_wire_outbox *outbox; /* NULL once it has left its connection */
    uint64_t id;
    size_t references[RD_MAPPING_PINNED + 1];
    uint32_t slots;
    uint64_t held; /* a bit for each slot that is the client's, or of an upload, that is taken */
    size_t slot_bytes, bytes;
    unsigned char *ring;
    randd_device_array *array;
    bool on_gpu, is_upload;
    rd_gpu gpu;
} rd_mapping;

typedef LIST_HEAD(rd_mappings, rd_mapping) rd_mappings;

/* Adds one that is yet to be opened: a ring, or on gpu if that is set. NULL when out of memory. */
rd_mapping *rd_mappings_add(rd_mappings *mappings, rd_wire_outbox *outbox, uint64_t id,
                            const rd_gpu *gpu);
/* The smallest idle one of that kind whose slots hold bytes, or NULL. */
rd_mapping *rd_mappings_find_idle(const rd_mappings *mappings, const rd_gpu *gpu, size_t bytes);
size_t rd_mappings_count_rings(const rd_mappings *mappings);
/* A connection has at most one. It may not be open yet. */
rd_mapping *rd_mappings_find_upload(const rd_mappings *mappings);
/* Unmaps the idle ones, except for the upload and the first keep. */
void rd_mappings_trim(rd_mappings *mappings, size_t keep);
/* Unmaps all the idle ones, and returns whether there were any. */
bool rd_mappings_unmap_idle(rd_mappings *mappings);

/* Maps what the server sent, and closes descriptor. Errors, after which it is unmapped: PROTOCOL,
 * SYSTEM, DEVICE, NO_MEMORY. */
randd_status rd_mapping_open(rd_mapping *mapping, const Randd__Mapping *message, int descriptor,
                             rd_error *error);
/* Takes it from its connection, without telling the daemon. */
void rd_mapping_detach(rd_mapping *mapping);
void rd_mapping_ref(rd_mapping *mapping, rd_mapping_use use);
void rd_mapping_unref(rd_mapping *mapping, rd_mapping_use use);

void rd_mapping_hold_slot(rd_mapping *mapping, uint32_t slot);
/* Lets the daemon fill the slot again. */
void rd_mapping_release_slot(rd_mapping *mapping, uint32_t slot);

#endif
