/* Memory that a daemon fills and this process maps: a ring in shared memory, or one slot on a GPU.
 * It serves one request at a time, and is kept for the next. */
#ifndef RD_CLIENT_WIRE_MAPPING_H
#define RD_CLIENT_WIRE_MAPPING_H

#include "client/lib/gpu/array.h"
#include "client/lib/wire/replies.h"

typedef struct rd_wire_mapping {
    LIST_ENTRY(rd_wire_mapping) entry;
    struct rd_wire_connection *connection; /* NULL once that is gone; the memory stays valid */
    uint64_t id;
    size_t users; /* a call, and blocks in slots */
    size_t pins;  /* transfers whose old blocks must stay readable */
    rd_slots slots;
    size_t bytes;
    unsigned char *ring;
    randd_device_array *array;
    bool on_gpu;
    rd_gpu gpu;
} rd_wire_mapping;

/* gpu is NULL for a ring. Returns NULL when out of memory. */
rd_wire_mapping *rd_wire_mapping_new(const rd_gpu *gpu);
/* Frees as much of the mapping as nothing refers to. */
void rd_wire_mapping_collect(rd_wire_mapping *mapping);
/* Takes it from its connection, without telling the daemon. */
void rd_wire_mapping_disown(rd_wire_mapping *mapping);

/* Maps what the server sent, and closes descriptor. Errors: PROTOCOL, SYSTEM, DEVICE, NO_MEMORY. */
randd_status rd_wire_mapping_open(rd_wire_mapping *mapping, const Randd__Mapping *message,
                                  int descriptor, rd_error *error);

bool rd_wire_mapping_is_idle(const rd_wire_mapping *mapping);

#endif
