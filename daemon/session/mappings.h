/* Memory that the client maps, and who has each slot of it. */
#ifndef RD_DAEMON_SESSION_MAPPINGS_H
#define RD_DAEMON_SESSION_MAPPINGS_H

#include "daemon/session/decode.h"
#include "daemon/session/peer.h"
#include "daemon/workers/region.h"

typedef enum rd_slot_state {
    RD_SLOT_FREE,
    RD_SLOT_FILLING,
    RD_SLOT_HELD /* by the client */
} rd_slot_state;

typedef struct rd_mapping {
    rd_job job; /* opens it, and later closes it */
    LIST_ENTRY(rd_mapping) entry;
    const rd_session_host *host;
    uint64_t id;
    rd_region region;
    rd_shared_memory shared; /* listed while the mapping is, if it is in host memory */
    uint64_t reserve;        /* that it must leave of its budget */
    rd_loan loan;            /* what its tenant is charged */
    unsigned slots;
    size_t slot_bytes;
    uint64_t free_slots, held_slots; /* bit masks */
    unsigned refs;                   /* its requests, and the list */
} rd_mapping;

/* A connection's open mappings. It starts zeroed, except for the first field. */
typedef struct rd_mappings {
    rd_origin *origin;
    LIST_HEAD(, rd_mapping) list;
    size_t count;
} rd_mappings;

/* Starts the job that opens, lists and announces a mapping. NULL, with error, if it is refused. */
rd_job *rd_mapping_open(rd_peer *peer, uint64_t id, const rd_map_spec *spec, rd_error *error);
/* Takes a job whose route is RD_ROUTE_MAPPER. */
void rd_mappings_job_done(rd_mappings *mappings, rd_peer *peer, rd_job *job);
rd_mapping *rd_mappings_find(const rd_mappings *mappings, uint64_t id);
/* Drops the list's reference. Returns what rd_mapping_unref does. */
rd_job *rd_mappings_remove(rd_mappings *mappings, rd_peer *peer, rd_mapping *mapping);
/* The client releases a slot. False if it does not hold it. */
bool rd_mappings_release(const rd_mappings *mappings, uint64_t id, uint64_t slot);

void rd_mapping_ref(rd_mapping *mapping);
/* After the last reference, starts the job that closes the mapping and returns it; else NULL. */
rd_job *rd_mapping_unref(rd_peer *peer, rd_mapping *mapping);
void rd_mapping_set_slot(rd_mapping *mapping, unsigned slot, rd_slot_state state);

#endif
