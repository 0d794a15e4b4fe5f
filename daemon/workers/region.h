/* Memory that one client maps: a sealed memfd, or memory on a GPU. These calls can block. */
#ifndef RD_DAEMON_WORKERS_REGION_H
#define RD_DAEMON_WORKERS_REGION_H

#include "daemon/workers/capabilities.h"

typedef struct rd_region {
    const rd_cuda_device *device; /* NULL: host memory */
    size_t bytes;                 /* opening may round it up */

    unsigned char *base;
    rd_memory memory;
    int descriptor; /* the opener's to close */
} rd_region;

/* Takes a region that is zeroed except for its first two fields. Errors: NO_MEMORY, LIMIT,
 * UNSUPPORTED, SERVER, DEVICE. */
randd_status rd_region_open(rd_region *region, const rd_capabilities *caps, rd_error *error);
/* What a client has mapped stays valid. Errors: DEVICE, after which it may be called again. */
randd_status rd_region_close(rd_region *region, const rd_capabilities *caps, rd_error *error);

#endif
